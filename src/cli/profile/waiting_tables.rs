//! The tables that say where a frame waits.

use std::io::Write;

use anyhow::Result;

use super::cells::{measured_ms, milliseconds, percent};
use crate::analysis::overlap::SerialPair;
use crate::analysis::profile::Profile;
use crate::cli::report::table;

/// The JSON has the rest.
const MAX_ROWS: usize = 6;

pub(super) fn print(out: &mut impl Write, profile: &Profile) -> Result<()> {
    print_queues(out, profile)?;
    print_gaps(out, profile)?;
    print_overlaps(out, profile)
}

fn print_queues(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let mut rows = Vec::new();
    for queue in &profile.waiting.queues {
        let mut row = vec![queue.name.name().to_string()];
        row.extend([queue.busy_ms, queue.idle_ms, queue.overlapped_ms].map(measured_ms));
        rows.push(row);
    }
    writeln!(out)?;
    table(out, &["queue, ms/frame", "busy", "idle", "overlapped"], 1, rows)
}

/// Only the gaps that were measured are listed. The heading says why others were not.
fn print_gaps(out: &mut impl Write, profile: &Profile) -> Result<()> {
    let measured: Vec<_> = profile.waiting.gaps.iter().filter_map(|gap| Some((gap, gap.ms_per_frame?))).collect();
    if measured.is_empty() {
        return Ok(());
    }
    let (listed, unlisted) = measured.split_at(measured.len().min(MAX_ROWS));
    let mut rows = Vec::new();
    for (gap, ms) in listed {
        rows.push([gap.kind.clone(), gap.name.replace(" + ", " +\n"), gap.queue.name().into(), milliseconds(*ms)]);
    }
    if !unlisted.is_empty() {
        let ms = unlisted.iter().map(|(_, ms)| ms).sum();
        rows.push([format!("{} more", unlisted.len()), String::new(), String::new(), milliseconds(ms)]);
    }
    writeln!(out)?;
    table(out, &["gap at", "", "queue", "ms/frame"], 3, rows)
}

fn print_overlaps(out: &mut impl Write, profile: &Profile) -> Result<()> {
    writeln!(out)?;
    match profile.waiting.critical_path_ms {
        Some(ms) => {
            let share = percent(profile.share(ms));
            writeln!(out, "The critical path through the passes' dependencies is {ms:.3} ms, {share} of their time.")?;
        }
        None => writeln!(out, "Without timestamps, the critical path and these pairs go by estimated work.")?,
    }
    if profile.waiting.could_overlap.is_empty() {
        writeln!(out, "Nothing holds a pass back for another that it does not depend on.")?;
        return Ok(());
    }
    let mut rows = Vec::new();
    for overlap in profile.waiting.could_overlap.iter().take(MAX_ROWS) {
        let SerialPair { first, second, .. } = &overlap.pair;
        let obstacle = overlap.pair.obstacle();
        rows.push([format!("{first} and {second}\n  stopped by {obstacle}"), measured_ms(overlap.ms_per_frame)]);
    }
    table(out, &["could overlap, ms/frame", "at stake"], 1, rows)
}
