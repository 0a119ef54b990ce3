//! The report of a profiling run. Its JSON form is also the baseline file.

use std::collections::BTreeMap;
use std::ops::Add;

use serde::{Deserialize, Serialize};

use super::log::Queue;
use super::stats::Stats;
use super::timing::{FrameTimes, Invocations, PassTotal};

/// The version of the JSON form that this release writes.
pub const FORMAT_VERSION: u32 = 1;

/// What was measured, and on what. Two reports compare only if their scenes, sizes and devices agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// The name of the scene.
    pub scene: String,
    /// The width and height of the picture, in pixels.
    pub size: [u32; 2],
    /// The scene's time at the start, in seconds.
    pub time: f64,
    /// The quality, as `--quality` spells it.
    pub quality: String,
    /// The `--set` overrides, and the flags that change how a frame is recorded.
    pub options: Vec<String>,
    /// The name of the physical device.
    pub device: String,
    /// The name and version of its driver.
    pub driver: String,
    /// Whether the device is a software rasteriser, whose times say little about a GPU's.
    pub device_is_cpu: bool,
}

/// Why a time is missing. JSON has this word in place of the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Missing {
    /// The queue has no timestamps, or they were turned off.
    Unavailable,
}

/// A time that is measured by timestamps, which a queue may lack.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum GpuTime {
    /// The time in milliseconds.
    Measured(Stats),
    /// At least one frame has no such time.
    Missing(Missing),
}

impl GpuTime {
    fn of(samples_ms: impl IntoIterator<Item = Option<f64>>) -> Self {
        let complete: Option<Vec<f64>> = samples_ms.into_iter().collect();
        match complete.and_then(Stats::of) {
            Some(stats) => Self::Measured(stats),
            None => Self::Missing(Missing::Unavailable),
        }
    }

    /// The time in milliseconds, if it was measured.
    pub fn stats(self) -> Option<Stats> {
        match self {
            Self::Measured(stats) => Some(stats),
            Self::Missing(_) => None,
        }
    }
}

/// The cost of one pass on one queue. If a frame runs the pass several times, its runs are summed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassProfile {
    /// The name of the pass.
    pub name: String,
    /// The queue that ran the pass.
    pub queue: Queue,
    /// The pass's time in a frame.
    pub ms: GpuTime,
    /// The pass's shader invocations in a frame, if the device counts them.
    pub invocations: Option<Invocations>,
}

/// All that one profiling run measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The [`FORMAT_VERSION`] of the release that made the report.
    pub version: u32,
    /// What was measured.
    #[serde(flatten)]
    pub subject: Subject,
    /// How the timestamps were placed, in words.
    pub method: String,
    /// The time from one frame to the next.
    pub wall_ms: Stats,
    /// How long at least one pass was running in a frame.
    pub gpu_ms: GpuTime,
    /// The host's time in a frame, without its waits and submissions.
    pub record_ms: Stats,
    /// The passes, in order of first use.
    pub passes: Vec<PassProfile>,
    /// Measures of work that do not depend on the device, such as `particles_alive`.
    pub counters: BTreeMap<String, f64>,
    /// The bytes of device memory, by the resource's name.
    pub memory: BTreeMap<String, u64>,
    /// How many allocations of device memory were made during the timed frames.
    pub steady_allocations: u64,
}

impl Profile {
    /// Summarises one or more timed frames. `counted` is a frame that ran with pipeline statistics on.
    pub(crate) fn new(
        subject: Subject,
        method: &str,
        wall_ms: &[f64],
        frames: &[FrameTimes],
        counted: &FrameTimes,
    ) -> Self {
        Self {
            version: FORMAT_VERSION,
            subject,
            method: method.into(),
            wall_ms: Stats::of(wall_ms.iter().copied()).expect("a run times at least one frame"),
            gpu_ms: GpuTime::of(frames.iter().map(FrameTimes::busy_ms)),
            record_ms: Stats::of(frames.iter().map(FrameTimes::record_ms)).expect("a run times at least one frame"),
            passes: pass_profiles(frames, counted),
            counters: BTreeMap::new(),
            memory: BTreeMap::new(),
            steady_allocations: 0,
        }
    }

    /// The first pass of this name.
    pub fn pass(&self, name: &str) -> Option<&PassProfile> {
        self.passes.iter().find(|pass| pass.name == name)
    }
}

fn pass_profiles(frames: &[FrameTimes], counted: &FrameTimes) -> Vec<PassProfile> {
    let totals: Vec<PassTotal> = frames.iter().flat_map(FrameTimes::totals_by_pass).collect();
    let mut passes: Vec<PassProfile> = Vec::new();
    for &PassTotal { name, queue, .. } in &totals {
        if passes.iter().any(|pass| pass.name == name && pass.queue == queue) {
            continue;
        }
        let samples = totals.iter().filter(|total| total.name == name && total.queue == queue);
        let ms = GpuTime::of(samples.map(|total| total.ms));
        let counted_runs = counted.passes.iter().filter(|pass| pass.name == name);
        let invocations = counted_runs.filter_map(|pass| pass.invocations).reduce(Add::add);
        passes.push(PassProfile { name: name.into(), queue, ms, invocations });
    }
    passes
}
