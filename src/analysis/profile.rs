//! The report of a profiling run. Its JSON form is also the baseline file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::log::Queue;
use super::shader_cost::ShaderCost;
use super::stats::Stats;
use super::timing::Invocations;
use super::waiting::Waiting;
use super::window::Window;

/// The version of the JSON form that this release writes. A field that format 1 lacks has `#[serde(default)]`.
pub const FORMAT_VERSION: u32 = 2;
/// The name of the counter of living particles.
pub const PARTICLES_ALIVE: &str = "particles_alive";

/// What was measured, and on what. Two reports compare only if their scenes, sizes and devices agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// The name of the scene.
    pub scene: String,
    /// The width and height of the picture, in pixels.
    pub size: [u32; 2],
    /// The scene's time at the start, in seconds.
    pub time: f64,
    /// The frames that were timed. Format 1 has none.
    #[serde(default)]
    pub window: Option<Window>,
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
    pub(super) fn of(samples_ms: impl IntoIterator<Item = Option<f64>>) -> Self {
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

/// The cost of one pass on one queue. If a frame records the pass several times, they are summed as one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassProfile {
    /// The name of the pass.
    pub name: String,
    /// The queue that ran the pass.
    pub queue: Queue,
    /// The pass's time in a frame that runs it.
    pub ms: GpuTime,
    /// How many of the timed frames ran the pass.
    #[serde(default)]
    pub runs: usize,
    /// The pass's whole time over the number of timed frames. These add up, where the medians of `ms` do not.
    #[serde(default)]
    pub ms_per_frame: Option<f64>,
    /// How many times the pass is recorded in a frame that runs it, on average.
    #[serde(default)]
    pub repeats: f64,
    /// In how many of its runs the pass was on the critical path.
    #[serde(default)]
    pub critical_runs: usize,
    /// The pass's shader invocations in a frame that runs it, if the device counts them.
    pub invocations: Option<Invocations>,
    /// The recorder's estimate of the pass's work in such a frame, which also counts the turns of long loops.
    #[serde(default)]
    pub estimated_steps: f64,
    /// What the driver's compiler made of the pass's shaders, if it tells.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shaders: Vec<ShaderCost>,
    /// The pass's time in each timed frame that ran it and timed it. A baseline does not keep these.
    #[serde(skip)]
    pub frame_ms: Vec<Option<f64>>,
}

impl PassProfile {
    /// The part of the name before its dot.
    pub fn effect(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(effect, _step)| effect)
    }

    /// Whether the pass was on the critical path in most of its runs.
    pub fn is_critical(&self) -> bool {
        2 * self.critical_runs > self.runs
    }
}

/// The passes of one effect.
pub struct EffectProfile<'a> {
    /// The name of the effect.
    pub name: &'a str,
    /// The sum over its passes, if all of them were timed.
    pub ms_per_frame: Option<f64>,
    /// Its passes, the costliest first.
    pub passes: Vec<&'a PassProfile>,
}

/// One timed frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameProfile {
    /// The scene's time, in seconds.
    pub time: f64,
    /// The time from the end of the frame before to the end of this one.
    pub wall_ms: f64,
    /// How long at least one of its passes was running.
    pub gpu_ms: Option<f64>,
    /// The living particles, in the few frames whose work was counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub particles_alive: Option<usize>,
}

/// The frame that took longest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorstFrame {
    /// The scene's time, in seconds.
    pub time: f64,
    /// The time that it took.
    pub wall_ms: f64,
    /// What took longer there than it usually does, by how much longer.
    pub causes: Vec<Cause>,
}

/// A part of the worst frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// The name of a pass, or words for the time outside the passes.
    pub name: String,
    /// Its time in the worst frame.
    pub ms: f64,
    /// Its median time, in which a frame that does not run it counts as zero.
    pub usual_ms: f64,
}

/// How many commands a frame has, on average.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CommandCounts {
    /// The passes.
    pub passes: f64,
    /// The barriers that were not dropped.
    pub barriers: f64,
    /// The calls of `vkQueueSubmit2`.
    pub submissions: f64,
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
    /// A sentence for each thing that this device or this method cannot measure.
    #[serde(default)]
    pub unmeasured: Vec<String>,
    /// The time from one frame to the next.
    pub wall_ms: Stats,
    /// How long at least one pass was running in a frame.
    pub gpu_ms: GpuTime,
    /// The host's time in a frame, without its waits and submissions.
    pub record_ms: Stats,
    /// The passes, in order of first use.
    pub passes: Vec<PassProfile>,
    /// The timed frames, in order.
    #[serde(default)]
    pub frames: Vec<FrameProfile>,
    /// The one of those that took longest.
    #[serde(default)]
    pub worst_frame: WorstFrame,
    /// The queues, the gaps between passes and the critical path.
    #[serde(flatten)]
    pub waiting: Waiting,
    /// The commands of a frame. Format 1 has none.
    #[serde(default)]
    pub commands: Option<CommandCounts>,
    /// Measures of work that do not depend on the device, such as `particles_alive`.
    pub counters: BTreeMap<String, f64>,
    /// The bytes of device memory, by the resource's name.
    pub memory: BTreeMap<String, u64>,
    /// How many allocations of device memory were made during the timed frames.
    pub steady_allocations: u64,
    /// The device whose compiler gave the passes' `shaders`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compiler: Option<String>,
}

impl Profile {
    /// The first pass of this name.
    pub fn pass(&self, name: &str) -> Option<&PassProfile> {
        self.passes.iter().find(|pass| pass.name == name)
    }

    /// How many frames were timed.
    pub fn frame_count(&self) -> usize {
        self.record_ms.samples
    }

    /// The passes, the costliest first. Those without a time come last, in the order of their estimated work.
    pub fn passes_by_cost(&self) -> Vec<&PassProfile> {
        let mut passes = Vec::from_iter(&self.passes);
        passes.sort_by(|a, b| (b.estimated_steps * b.runs as f64).total_cmp(&(a.estimated_steps * a.runs as f64)));
        passes.sort_by(|a, b| b.ms_per_frame.unwrap_or(-1.0).total_cmp(&a.ms_per_frame.unwrap_or(-1.0)));
        passes
    }

    /// The passes in groups by their effect, the costliest group first.
    pub fn effects(&self) -> Vec<EffectProfile<'_>> {
        let mut effects: Vec<EffectProfile> = Vec::new();
        for pass in self.passes_by_cost() {
            match effects.iter_mut().find(|effect| effect.name == pass.effect()) {
                Some(effect) => effect.passes.push(pass),
                None => effects.push(EffectProfile { name: pass.effect(), ms_per_frame: None, passes: vec![pass] }),
            }
        }
        for effect in &mut effects {
            effect.ms_per_frame = effect.passes.iter().map(|pass| pass.ms_per_frame).sum();
        }
        effects.sort_by(|a, b| total_ms(&b.passes).total_cmp(&total_ms(&a.passes)));
        effects
    }

    /// A time in a frame as a share of the time of all the passes, from 0 to 1.
    pub fn share(&self, ms_per_frame: f64) -> f64 {
        ms_per_frame / total_ms(&Vec::from_iter(&self.passes)).max(f64::MIN_POSITIVE)
    }
}

/// The time in a frame of those of `passes` that were timed.
fn total_ms(passes: &[&PassProfile]) -> f64 {
    passes.iter().filter_map(|pass| pass.ms_per_frame).sum()
}
