//! The tables of one profile: its passes, frames, shaders, work and memory.

use std::cmp::Reverse;
use std::io::Write;

use anyhow::Result;

use super::cells::{UNAVAILABLE, count, measured_ms, milliseconds, percent, sparkline};
use crate::analysis::log::Queue;
use crate::analysis::profile::{PassProfile, Profile};
use crate::analysis::shader_cost::WorstCosts;
use crate::analysis::stats::Stats;
use crate::cli::report::table;

const BYTES_PER_MEGABYTE: f64 = (1 << 20) as f64;
/// The smaller resources are summed in one row.
const MAX_LISTED_RESOURCES: usize = 8;
/// With more frames than these, each bar of the sparkline is the longest of several.
const MAX_BARS: usize = 72;

pub(super) fn print_heading(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let subject = &profile.subject;
    let [width, height] = subject.size;
    let options: String = subject.options.iter().map(|option| format!(", {option}")).collect();
    writeln!(out, "{} at {width}x{height}, {} quality{options}", subject.scene, subject.quality)?;
    if let Some(window) = subject.window {
        writeln!(out, "{window}")?;
    }
    writeln!(out, "{}, {}", subject.device, subject.driver)?;
    writeln!(out, "Method: {}.", profile.method)?;
    if subject.device_is_cpu {
        writeln!(out, "This device is a CPU, so its times say little about a GPU's.")?;
    }
    for sentence in &profile.unmeasured {
        writeln!(out, "{sentence}")?;
    }
    Ok(())
}

pub(super) fn print_passes(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let cost_cells = |name: String, ms_per_frame: Option<f64>| {
        vec![name, measured_ms(ms_per_frame), ms_per_frame.map(|ms| percent(profile.share(ms))).unwrap_or_default()]
    };
    let mut rows = Vec::new();
    for effect in profile.effects() {
        // An effect with one pass needs no row of its own.
        let is_group = effect.passes.len() > 1;
        if is_group {
            rows.push(cost_cells(effect.name.into(), effect.ms_per_frame));
        }
        for pass in effect.passes {
            let indent = if is_group { "  " } else { "" };
            let mut row = cost_cells(format!("{indent}{}{}", pass.name, marks(pass)), pass.ms_per_frame);
            row.push(runs_cell(pass, profile.frame_count()));
            row.extend(match pass.ms.stats() {
                Some(Stats { median, p95, max, .. }) => [median, p95, max].map(milliseconds),
                None => Default::default(),
            });
            row.push(pass.invocations.map(|invocations| count(invocations.total() as f64)).unwrap_or_default());
            rows.push(row);
        }
    }
    writeln!(out)?;
    table(out, &["pass", "ms/frame", "share", "runs", "median", "p95", "max", "invocations"], 1, rows)?;

    writeln!(out, "A run is a frame that has the pass; the columns to its right are for one run.")?;
    let uses_compute_queue = profile.passes.iter().any(|pass| pass.queue == Queue::Compute);
    let queue_mark = if uses_compute_queue { "  c: on the compute queue" } else { "" };
    writeln!(out, "*: on the critical path  xN: recorded N times in a run{queue_mark}")?;
    Ok(())
}

fn marks(pass: &PassProfile) -> String {
    let critical = if pass.is_critical() { " *" } else { "" };
    let queue = if pass.queue == Queue::Compute { " c" } else { "" };
    format!("{critical}{queue}")
}

fn runs_cell(pass: &PassProfile, frames: usize) -> String {
    let repeats = pass.repeats.round();
    let repeats = if repeats > 1.0 { format!("x{repeats} ") } else { String::new() };
    format!("{repeats}{}/{frames}", pass.runs)
}

pub(super) fn print_frames(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let row = |name: &str, stats: Option<Stats>| {
        let mut row = vec![name.to_string()];
        match stats {
            Some(Stats { mean, median, min, p95, max, .. }) => {
                row.extend([mean, median, min, p95, max].map(milliseconds))
            }
            None => row.push(UNAVAILABLE.into()),
        }
        row
    };
    let rows = [
        row("whole frame", Some(profile.wall_ms)),
        row("GPU busy", profile.gpu_ms.stats()),
        row("CPU recording", Some(profile.record_ms)),
    ];
    writeln!(out)?;
    table(out, &["ms", "mean", "median", "min", "p95", "max"], 1, rows)?;

    let [first, .., last] = &profile.frames[..] else { return Ok(()) };
    let bars = profile.frames.chunks(profile.frames.len().div_ceil(MAX_BARS));
    let heights = bars.map(|frames| frames.iter().map(|frame| frame.wall_ms).fold(0.0, f64::max));
    writeln!(out, "\n{:.2} s {} {:.2} s", first.time, sparkline(heights, profile.wall_ms.max), last.time)?;

    let worst = &profile.worst_frame;
    let factor = worst.wall_ms / profile.wall_ms.median;
    writeln!(
        out,
        "The worst frame is at {:.3} s. It takes {:.3} ms, {factor:.1} times the median.",
        worst.time, worst.wall_ms
    )?;
    if !worst.causes.is_empty() {
        let rows = worst.causes.iter().map(|cause| {
            [
                cause.name.clone(),
                milliseconds(cause.ms),
                milliseconds(cause.usual_ms),
                format!("{:+.3}", cause.ms - cause.usual_ms),
            ]
        });
        table(out, &["what made it so", "ms", "usually", "more"], 1, rows)?;
    }
    Ok(())
}

pub(super) fn print_shaders(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let Some(compiler) = &profile.compiler else { return Ok(()) };
    let mut rows = Vec::new();
    for pass in profile.passes_by_cost().into_iter().filter(|pass| !pass.shaders.is_empty()) {
        let mut row = vec![pass.name.clone(), measured_ms(pass.ms_per_frame)];
        row.extend(WorstCosts::of(&pass.shaders).cells());
        rows.push(row);
    }
    writeln!(out, "\nThe worst of each pass's shaders, as compiled for {compiler}:")?;
    table(out, &[&["pass", "ms/frame"][..], &WorstCosts::HEADINGS].concat(), 1, rows)
}

pub(super) fn print_counters(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let mut rows = Vec::new();
    if let Some(commands) = profile.commands {
        rows.push(["passes".into(), count(commands.passes)]);
        rows.push(["barriers".into(), count(commands.barriers)]);
        rows.push(["submissions".into(), count(commands.submissions)]);
    }
    for (name, &value) in &profile.counters {
        rows.push([name.clone(), count(value)]);
    }
    writeln!(out)?;
    table(out, &["work in a frame", ""], 1, rows)
}

pub(super) fn print_memory(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let row = |name: &str, bytes: u64| [name.to_string(), format!("{:.1}", bytes as f64 / BYTES_PER_MEGABYTE)];
    let mut largest_first = Vec::from_iter(&profile.memory);
    largest_first.sort_by_key(|&(_, &bytes)| Reverse(bytes));
    let (listed, unlisted) = largest_first.split_at(largest_first.len().min(MAX_LISTED_RESOURCES));

    let mut rows: Vec<_> = listed.iter().map(|&(name, &bytes)| row(name, bytes)).collect();
    rows.push(row("the rest", unlisted.iter().map(|&(_, &bytes)| bytes).sum()));
    rows.push(row("total", profile.memory.values().sum()));
    writeln!(out)?;
    table(out, &["memory", "MB"], 1, rows)?;
    writeln!(out, "Allocations during the timed frames: {}", profile.steady_allocations)?;
    Ok(())
}
