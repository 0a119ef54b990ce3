//! A profile, for people.

use std::io::Write;

use anyhow::Result;

use super::Results;
use crate::analysis::baseline::{Change, Comparison};
use crate::analysis::profile::{Invocations, Profile, Timed};
use crate::analysis::stats::Stats;
use crate::cli::report::table;
use crate::harness::Versus;

const MEGABYTE: f64 = (1 << 20) as f64;
/// Smaller resources are summed in one row.
const MIN_LISTED_BYTES: u64 = 1 << 18;

pub fn print(out: &mut impl Write, results: &Results, rival: &[String]) -> Result<()> {
    let Profile { subject, method, record_ms, .. } = &results.profile;
    let ([width, height], options) =
        (subject.size, subject.options.iter().map(|option| format!(", {option}")).collect::<String>());
    writeln!(
        out,
        "{} at {width}x{height}, {} quality{options}: {} frames",
        subject.scene, subject.quality, record_ms.samples
    )?;
    writeln!(out, "{}, {}", subject.device, subject.driver)?;
    if subject.device_is_cpu {
        writeln!(out, "This device is a CPU, so its times say little about a GPU's.")?;
    }
    writeln!(out, "Method: {method}.\n")?;
    match (&results.versus, &results.baseline) {
        (Some(versus), _) => print_versus(out, &results.profile, versus, &rival.join(" ")),
        (_, Some(comparison)) => print_baseline(out, comparison),
        _ => print_profile(out, &results.profile),
    }
}

fn print_profile(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let row = |name: &str, queue: &str, ms: Timed, invocations: Option<Invocations>| {
        let times = match ms.stats() {
            Some(Stats { median, mean, min, p95, .. }) => [median, mean, min, p95].map(|ms| format!("{ms:.3}")),
            None => ["unavailable", "", "", ""].map(String::from),
        };
        let shaded =
            invocations.map_or(String::new(), |count| (count.vertex + count.fragment + count.compute).to_string());
        [[name, queue].map(String::from).as_slice(), &times, &[shaded]].concat()
    };
    let passes = profile.passes.iter().map(|pass| row(&pass.name, pass.queue.name(), pass.ms, pass.invocations));
    let totals = [
        row("GPU busy", "", profile.gpu_ms, None),
        row("CPU recording", "", Timed::Measured(profile.record_ms), None),
        row("whole frame", "", Timed::Measured(profile.wall_ms), None),
    ];
    table(
        out,
        &["ms", "queue", "median", "mean", "min", "p95", "invocations"],
        2,
        passes.chain([vec![String::new()]]).chain(totals),
    )?;

    writeln!(out)?;
    let counter =
        |(name, value): (&String, &f64)| [name.clone(), format!("{value:.0$}", usize::from(value.fract() != 0.0))];
    table(out, &["work", ""], 1, profile.counters.iter().map(counter))?;

    writeln!(out)?;
    let (mut large, small): (Vec<_>, Vec<_>) =
        profile.memory.iter().partition(|(_, bytes)| **bytes >= MIN_LISTED_BYTES);
    large.sort_by_key(|(_, bytes)| std::cmp::Reverse(**bytes));
    let sums = [("the rest", small.iter().map(|(_, bytes)| **bytes).sum()), ("total", profile.memory.values().sum())];
    let memory = large.into_iter().map(|(name, bytes)| (name.as_str(), *bytes)).chain(sums);
    table(
        out,
        &["memory", "MB"],
        1,
        memory.map(|(name, bytes)| [name.into(), format!("{:.1}", bytes as f64 / MEGABYTE)]),
    )?;
    Ok(writeln!(out, "Allocations during the timed frames: {}", profile.steady_allocations)?)
}

fn print_versus(
    out: &mut impl Write,
    first: &Profile,
    Versus { ratio, profile: second }: &Versus,
    rival: &str,
) -> Result<()> {
    let median = |profile: &Profile, name: &str| {
        let pass = profile.passes.iter().find(|pass| pass.name == name);
        pass.map_or("-".into(), |pass| {
            pass.ms.stats().map_or("unavailable".into(), |stats| format!("{:.3}", stats.median))
        })
    };
    let only_second = second.passes.iter().filter(|pass| first.passes.iter().all(|known| known.name != pass.name));
    let passes = first
        .passes
        .iter()
        .chain(only_second)
        .map(|pass| [pass.name.clone(), median(first, &pass.name), median(second, &pass.name)]);
    let frame = ["whole frame".into(), format!("{:.3}", first.wall_ms.median), format!("{:.3}", second.wall_ms.median)];
    table(out, &["median ms", "as given", rival], 1, passes.chain([frame]))?;
    let (median, noise, spread, rounds) = (ratio.median, ratio.noise(), ratio.spread, ratio.samples);
    writeln!(out, "\nWith {rival} a frame takes {median:.3} ± {noise:.3} times as long.")?;
    Ok(writeln!(
        out,
        "That is the median of {rounds} rounds with its 95 % interval; half of them lie within about {spread:.3} of it."
    )?)
}

fn print_baseline(out: &mut impl Write, comparison: &Comparison) -> Result<()> {
    let row = |Change { name, before_ms, after_ms, noise_ms, regressed }: &Change| {
        let percent = |ms: f64| 100.0 * ms / before_ms;
        let (change, noise) =
            (format!("{:+.1} %", percent(after_ms - before_ms)), format!("± {:.1} %", percent(*noise_ms)));
        [
            name.clone(),
            format!("{before_ms:.3}"),
            format!("{after_ms:.3}"),
            change,
            noise,
            if *regressed { "SLOWER" } else { "" }.into(),
        ]
    };
    table(out, &["median ms", "baseline", "now", "change", "noise", ""], 1, comparison.changes.iter().map(row))?;
    let verdict = if comparison.regressed() { "Something is" } else { "Nothing is" };
    writeln!(out, "\n{verdict} slower by more than both {} % and the noise.", comparison.threshold_percent)?;
    Ok(writeln!(
        out,
        "The noise is a 95 % interval from the scatter within the two runs. It does not cover drift between them."
    )?)
}
