//! The table of passes, for a spreadsheet.

use anyhow::Result;
use serde::Serialize;

use super::results::Results;
use crate::analysis::log::Queue;
use crate::analysis::profile::{PassProfile, Profile};
use crate::analysis::shader_cost::WorstCosts;

/// One pass of one profile. What was not measured is an empty field.
#[derive(Serialize)]
struct Row<'a> {
    scene: &'a str,
    /// `first`, or `second` for the configuration of `--versus`.
    configuration: &'a str,
    effect: &'a str,
    pass: &'a str,
    queue: Queue,
    ms_per_frame: Option<f64>,
    share: Option<f64>,
    frames: usize,
    runs: usize,
    critical_runs: usize,
    median_ms: Option<f64>,
    mean_ms: Option<f64>,
    min_ms: Option<f64>,
    p95_ms: Option<f64>,
    max_ms: Option<f64>,
    invocations: Option<u64>,
    registers: Option<u64>,
    spills: Option<u64>,
    scratch_bytes: Option<u64>,
    instructions: Option<u64>,
}

impl<'a> Row<'a> {
    fn new(configuration: &'a str, profile: &'a Profile, pass: &'a PassProfile) -> Self {
        let ms = pass.ms.stats();
        let WorstCosts { registers, spills, scratch_bytes, instructions } = WorstCosts::of(&pass.shaders);
        Self {
            scene: &profile.subject.scene,
            configuration,
            effect: pass.effect(),
            pass: &pass.name,
            queue: pass.queue,
            ms_per_frame: pass.ms_per_frame,
            share: pass.ms_per_frame.map(|ms| profile.share(ms)),
            frames: profile.frame_count(),
            runs: pass.runs,
            critical_runs: pass.critical_runs,
            median_ms: ms.map(|ms| ms.median),
            mean_ms: ms.map(|ms| ms.mean),
            min_ms: ms.map(|ms| ms.min),
            p95_ms: ms.map(|ms| ms.p95),
            max_ms: ms.map(|ms| ms.max),
            invocations: pass.invocations.map(|invocations| invocations.total()),
            registers,
            spills,
            scratch_bytes,
            instructions,
        }
    }
}

pub(super) fn table_of_passes(all_results: &[Results]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for results in all_results {
        let second = results.versus.as_ref().map(|versus| ("second", &versus.profile));
        for (configuration, profile) in [("first", &results.profile)].into_iter().chain(second) {
            for pass in profile.passes_by_cost() {
                writer.serialize(Row::new(configuration, profile, pass))?;
            }
        }
    }
    Ok(writer.into_inner()?)
}
