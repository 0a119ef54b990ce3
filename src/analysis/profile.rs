//! The report of a profiling run. Its JSON form is also the baseline file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::log::Queue;
use super::stats::Stats;
use super::timing::FrameTimes;

pub const FORMAT_VERSION: u32 = 1;

/// What was measured, and on what. Two reports compare only if these agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub scene: String,
    pub size: [u32; 2],
    pub time: f64,
    pub quality: String,
    /// The `--set` overrides, and the flags that change how a frame is recorded.
    pub options: Vec<String>,
    pub device: String,
    pub driver: String,
    pub device_is_cpu: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Missing {
    Unavailable,
}

/// Milliseconds by timestamps, which a queue may lack.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Timed {
    Measured(Stats),
    Missing(Missing),
}

impl Timed {
    fn of(samples: impl IntoIterator<Item = Option<f64>>) -> Self {
        let all: Option<Vec<f64>> = samples.into_iter().collect();
        all.and_then(Stats::of).map_or(Self::Missing(Missing::Unavailable), Self::Measured)
    }

    pub fn stats(self) -> Option<Stats> {
        match self {
            Self::Measured(stats) => Some(stats),
            Self::Missing(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Invocations {
    pub vertex: u64,
    pub fragment: u64,
    pub compute: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassProfile {
    pub name: String,
    pub queue: Queue,
    /// Summed over the passes of this name in a frame.
    pub ms: Timed,
    pub invocations: Option<Invocations>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub version: u32,
    #[serde(flatten)]
    pub subject: Subject,
    /// How timestamps were placed.
    pub method: String,
    pub wall_ms: Stats,
    pub gpu_ms: Timed,
    pub record_ms: Stats,
    pub passes: Vec<PassProfile>,
    pub counters: BTreeMap<String, f64>,
    /// Bytes of device memory, by resource.
    pub memory: BTreeMap<String, u64>,
    /// Allocations of device memory made during the timed frames.
    pub steady_allocations: u64,
}

impl Profile {
    /// Summarises one or more timed frames. `counted` is a frame that ran with pipeline statistics on.
    pub fn new(subject: Subject, method: &str, wall_ms: &[f64], frames: &[FrameTimes], counted: &FrameTimes) -> Self {
        let totals: Vec<_> = frames.iter().flat_map(FrameTimes::pass_totals).collect();
        let mut passes: Vec<PassProfile> = Vec::new();
        for &(name, queue, _) in &totals {
            if !passes.iter().any(|pass| (&*pass.name, pass.queue) == (name, queue)) {
                let ms = Timed::of(totals.iter().filter(|at| (at.0, at.1) == (name, queue)).map(|at| at.2));
                passes.push(PassProfile { name: name.into(), queue, ms, invocations: invocations(counted, name) });
            }
        }
        Self {
            version: FORMAT_VERSION,
            subject,
            method: method.into(),
            wall_ms: Stats::of(wall_ms.iter().copied()).expect("a run times at least one frame"),
            gpu_ms: Timed::of(frames.iter().map(FrameTimes::busy_ms)),
            record_ms: Stats::of(frames.iter().map(FrameTimes::record_ms)).expect("a run times at least one frame"),
            passes,
            counters: BTreeMap::new(),
            memory: BTreeMap::new(),
            steady_allocations: 0,
        }
    }
}

fn invocations(frame: &FrameTimes, name: &str) -> Option<Invocations> {
    let counts = frame.passes.iter().filter(|pass| pass.name == name).filter_map(|pass| pass.invocations);
    let [vertex, fragment, compute] = counts.reduce(|a, b| [0, 1, 2].map(|stage| a[stage] + b[stage]))?;
    Some(Invocations { vertex, fragment, compute })
}
