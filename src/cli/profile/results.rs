//! The results of `profile`, and the tables that show them.

use std::cmp::Reverse;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use crate::analysis::baseline::Comparison;
use crate::analysis::profile::{GpuTime, Profile};
use crate::analysis::stats::Stats;
use crate::cli::report::{Outcome, table};
use crate::harness::Versus;

const BYTES_PER_MEGABYTE: f64 = (1 << 20) as f64;
/// Smaller resources are summed in one row.
const MIN_LISTED_BYTES: u64 = 1 << 18;

/// A profile, with the comparison that was asked for.
#[derive(Serialize)]
pub(super) struct Results {
    #[serde(flatten)]
    pub profile: Profile,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub versus: Option<Versus>,
}

impl Results {
    /// Only a regression against the baseline is a finding.
    pub fn outcome(&self) -> Outcome {
        match &self.baseline {
            Some(comparison) if comparison.regressed() => Outcome::Findings,
            _ => Outcome::Clean,
        }
    }

    /// `versus_label` names the second configuration, if there is one.
    pub fn print(&self, out: &mut impl Write, versus_label: &str) -> Result<()> {
        print_heading(out, &self.profile)?;
        if let Some(versus) = &self.versus {
            return print_versus(out, &self.profile, versus, versus_label);
        }
        if let Some(comparison) = &self.baseline {
            return print_baseline(out, comparison);
        }
        print_times(out, &self.profile)?;
        writeln!(out)?;
        print_counters(out, &self.profile)?;
        writeln!(out)?;
        print_memory(out, &self.profile)
    }
}

fn print_heading(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let subject = &profile.subject;
    let [width, height] = subject.size;
    let options: String = subject.options.iter().map(|option| format!(", {option}")).collect();
    let frames = profile.record_ms.samples;
    writeln!(out, "{} at {width}x{height}, {} quality{options}: {frames} frames", subject.scene, subject.quality)?;
    writeln!(out, "{}, {}", subject.device, subject.driver)?;
    if subject.device_is_cpu {
        writeln!(out, "This device is a CPU, so its times say little about a GPU's.")?;
    }
    writeln!(out, "Method: {}.\n", profile.method)?;
    Ok(())
}

fn print_times(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let mut rows = Vec::new();
    for pass in &profile.passes {
        let invocations = pass.invocations.map_or(String::new(), |invocations| invocations.total().to_string());
        rows.push(time_row(&pass.name, pass.queue.name(), pass.ms, invocations));
    }
    rows.push(vec![String::new()]);
    rows.push(time_row("GPU busy", "", profile.gpu_ms, String::new()));
    rows.push(time_row("CPU recording", "", GpuTime::Measured(profile.record_ms), String::new()));
    rows.push(time_row("whole frame", "", GpuTime::Measured(profile.wall_ms), String::new()));
    table(out, &["ms", "queue", "median", "mean", "min", "p95", "invocations"], 2, rows)
}

fn time_row(name: &str, queue: &str, ms: GpuTime, invocations: String) -> Vec<String> {
    let mut row = vec![name.to_string(), queue.to_string()];
    match ms.stats() {
        Some(Stats { median, mean, min, p95, .. }) => row.extend([median, mean, min, p95].map(milliseconds)),
        None => row.extend(["unavailable", "", "", ""].map(String::from)),
    }
    row.push(invocations);
    row
}

fn print_counters(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let mut rows = Vec::new();
    for (name, value) in &profile.counters {
        let decimals = if value.fract() == 0.0 { 0 } else { 1 };
        rows.push([name.clone(), format!("{value:.decimals$}")]);
    }
    table(out, &["work", ""], 1, rows)
}

fn print_memory(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let row = |name: &str, bytes: u64| [name.to_string(), format!("{:.1}", bytes as f64 / BYTES_PER_MEGABYTE)];
    let mut largest_first = Vec::from_iter(&profile.memory);
    largest_first.sort_by_key(|&(_, &bytes)| Reverse(bytes));

    let mut rows = Vec::new();
    let mut unlisted_bytes = 0;
    for (name, &bytes) in largest_first {
        if bytes >= MIN_LISTED_BYTES {
            rows.push(row(name, bytes));
        } else {
            unlisted_bytes += bytes;
        }
    }
    rows.push(row("the rest", unlisted_bytes));
    rows.push(row("total", profile.memory.values().sum()));
    table(out, &["memory", "MB"], 1, rows)?;
    writeln!(out, "Allocations during the timed frames: {}", profile.steady_allocations)?;
    Ok(())
}

fn print_versus(out: &mut impl Write, first: &Profile, versus: &Versus, label: &str) -> Result<()> {
    let second = &versus.profile;
    let only_in_second = second.passes.iter().filter(|pass| first.pass(&pass.name).is_none());
    let mut rows = Vec::new();
    for pass in first.passes.iter().chain(only_in_second) {
        rows.push([pass.name.clone(), median_cell(first, &pass.name), median_cell(second, &pass.name)]);
    }
    rows.push(["whole frame".into(), milliseconds(first.wall_ms.median), milliseconds(second.wall_ms.median)]);
    table(out, &["median ms", "as given", label], 1, rows)?;

    let Stats { median, spread, samples: rounds, .. } = versus.ratio;
    let noise = versus.ratio.noise();
    writeln!(out, "\nWith {label} a frame takes {median:.3} ± {noise:.3} times as long.")?;
    writeln!(
        out,
        "That is the median of {rounds} rounds with its 95 % interval; half of them lie within about {spread:.3} of it."
    )?;
    Ok(())
}

fn median_cell(profile: &Profile, pass_name: &str) -> String {
    let Some(pass) = profile.pass(pass_name) else { return "-".into() };
    match pass.ms.stats() {
        Some(stats) => milliseconds(stats.median),
        None => "unavailable".into(),
    }
}

fn print_baseline(out: &mut impl Write, comparison: &Comparison) -> Result<()> {
    let mut rows = Vec::new();
    for change in &comparison.changes {
        let growth_percent = 100.0 * (change.after_ms - change.before_ms) / change.before_ms;
        let noise_percent = 100.0 * change.noise_ms / change.before_ms;
        let flag = if change.regressed { "SLOWER" } else { "" };
        rows.push([
            change.name.clone(),
            milliseconds(change.before_ms),
            milliseconds(change.after_ms),
            format!("{growth_percent:+.1} %"),
            format!("± {noise_percent:.1} %"),
            flag.into(),
        ]);
    }
    table(out, &["median ms", "baseline", "now", "change", "noise", ""], 1, rows)?;

    let subject = if comparison.regressed() { "Something" } else { "Nothing" };
    writeln!(out, "\n{subject} is slower by more than both {} % and the noise.", comparison.threshold_percent)?;
    writeln!(
        out,
        "The noise is a 95 % interval from the scatter within the two runs. It does not cover drift between them."
    )?;
    Ok(())
}

fn milliseconds(ms: f64) -> String {
    format!("{ms:.3}")
}
