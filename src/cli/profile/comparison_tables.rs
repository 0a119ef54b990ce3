//! The tables that compare a profile with its baseline, or with a second configuration.

use std::io::Write;

use anyhow::Result;

use super::cells::{count, growth, measured_ms, milliseconds};
use crate::analysis::gate::Comparison;
use crate::analysis::profile::Profile;
use crate::cli::report::table;
use crate::harness::Versus;

pub(super) fn print_versus(out: &mut impl Write, first: &Profile, versus: &Versus, label: &str) -> Result<()> {
    let second = &versus.profile;
    let mut names: Vec<&str> = Vec::new();
    for pass in first.passes_by_cost().into_iter().chain(second.passes_by_cost()) {
        if !names.contains(&pass.name.as_str()) {
            names.push(&pass.name);
        }
    }
    let row = |name: &str, before: Option<f64>, after: Option<f64>| {
        let change = before.zip(after).map(|(before, after)| format!("{:+.3}", after - before));
        [name.to_string(), measured_ms(before), measured_ms(after), change.unwrap_or_default()]
    };
    let mut rows = Vec::new();
    for name in names {
        rows.push(row(name, ms_per_frame(first, name), ms_per_frame(second, name)));
    }
    rows.push(row("whole frame", Some(first.wall_ms.mean), Some(second.wall_ms.mean)));
    writeln!(out)?;
    table(out, &["ms/frame", "as given", "versus", "change"], 1, rows)?;

    let [low, high] = versus.interval;
    let rounds = versus.ratio.samples;
    writeln!(out, "\nWith {label} a frame takes {:.3} times as long.", versus.ratio.median)?;
    writeln!(out, "That is the median of {rounds} rounds, and its 95 % interval is from {low:.3} to {high:.3}.")?;
    if (low..=high).contains(&1.0) {
        writeln!(out, "The interval holds 1, so these rounds show no difference. More --frames narrow it.")?;
    }
    Ok(())
}

/// A pass that a profile lacks costs it nothing.
fn ms_per_frame(profile: &Profile, name: &str) -> Option<f64> {
    profile.passes.iter().filter(|pass| pass.name == name).try_fold(0.0, |sum, pass| Some(sum + pass.ms_per_frame?))
}

pub(super) fn print_gates(out: &mut impl Write, comparison: &Comparison) -> Result<()> {
    if !comparison.changes.is_empty() {
        print_time_gate(out, comparison)?;
    }
    if !comparison.work.is_empty() {
        print_work_gate(out, comparison)?;
    }
    Ok(())
}

fn print_time_gate(out: &mut impl Write, comparison: &Comparison) -> Result<()> {
    let mut changes = Vec::from_iter(&comparison.changes);
    changes.sort_by(|a, b| b.before_ms.total_cmp(&a.before_ms));
    // The whole frame comes first, even where a periodic pass takes longer than the median one.
    changes.sort_by_key(|change| change.name.contains('.'));
    let mut rows = Vec::new();
    for change in changes {
        rows.push([
            change.name.clone(),
            milliseconds(change.before_ms),
            milliseconds(change.after_ms),
            growth(change.before_ms, change.after_ms),
            milliseconds(change.noise_ms),
            if change.regressed { "SLOWER" } else { "" }.into(),
        ]);
    }
    writeln!(out)?;
    table(out, &["median ms", "baseline", "now", "change", "noise", ""], 1, rows)?;

    let Comparison { threshold_percent, measurements, .. } = comparison;
    if comparison.changes.iter().any(|change| change.regressed) {
        writeln!(out, "The time gate fails: something is slower by more than {threshold_percent} % and the noise.")?;
    } else {
        writeln!(
            out,
            "The time gate passes: nothing that matters is slower by more than {threshold_percent} % and the noise."
        )?;
    }
    if *measurements > 1 {
        writeln!(out, "The scene was measured {measurements} times, and each frame counts at its fastest.")?;
    }
    Ok(())
}

/// Lists only the counts that have changed.
fn print_work_gate(out: &mut impl Write, comparison: &Comparison) -> Result<()> {
    let mut rows = Vec::new();
    for change in
        comparison.work.iter().filter(|change| change.regressed || count(change.before) != count(change.after))
    {
        rows.push([
            change.name.clone(),
            count(change.before),
            count(change.after),
            growth(change.before, change.after),
            if change.regressed { "MORE" } else { "" }.into(),
        ]);
    }
    writeln!(out)?;
    if !rows.is_empty() {
        table(out, &["work in a frame", "baseline", "now", "change", ""], 1, rows)?;
    }
    let total = comparison.work.len();
    match comparison.work.iter().filter(|change| change.regressed).count() {
        0 => writeln!(out, "The work gate passes all {total} of its counts.")?,
        failed => writeln!(out, "The work gate fails {failed} of its {total} counts.")?,
    }
    Ok(())
}
