//! What each pass costs a frame. A pass that runs in one frame of six counts with a sixth of its time.

use super::step::Step;
use crate::analysis::log::Queue;
use crate::viewer::history::{History, PastFrame};

/// The mean is taken over at most this many frames, so that it follows the scene.
const MAX_FRAMES: usize = 60;

#[derive(Default)]
pub struct Costs {
    /// Every pass, from the dearest.
    pub passes: Vec<PassCost>,
    /// The barriers that the frames recorded.
    barriers: Vec<&'static str>,
    frame_count: usize,
}

pub struct PassCost {
    pub name: &'static str,
    pub queue: Queue,
    /// The mean time in a frame. It is `None` on a queue without timestamps.
    pub ms: Option<f64>,
    /// How often it ran in all the frames.
    run_count: usize,
    /// How many of the frames ran it.
    frame_count: usize,
}

impl Costs {
    /// The mean over the newest frames. It goes no further back than the last change of scene or of size.
    pub fn of_recent_frames(history: &History) -> Self {
        let Some(newest) = history.frames.back() else { return Self::default() };
        let is_comparable = |frame: &&PastFrame| {
            frame.notes.scene_version == newest.notes.scene_version && frame.notes.size == newest.notes.size
        };
        let newest_first = history.frames.iter().rev().map(|frame| &**frame);
        let frames: Vec<&PastFrame> = newest_first.take(MAX_FRAMES).take_while(is_comparable).collect();
        Self::of(&frames)
    }

    pub fn of(frames: &[&PastFrame]) -> Self {
        let mut passes: Vec<PassCost> = Vec::new();
        for run in frames.iter().flat_map(|frame| &frame.times.passes) {
            let ms = run.span_ms.as_ref().map(|span| span.end - span.start);
            match passes.iter_mut().find(|pass| pass.name == run.name) {
                Some(pass) => {
                    pass.ms = pass.ms.zip(ms).map(|(sum, ms)| sum + ms);
                    pass.run_count += 1;
                }
                None => passes.push(PassCost { name: run.name, queue: run.queue, ms, run_count: 1, frame_count: 0 }),
            }
        }
        let frame_count = frames.len();
        for pass in &mut passes {
            pass.ms = pass.ms.map(|sum| sum / frame_count as f64);
            let runs_it = |frame: &&&PastFrame| frame.times.passes.iter().any(|run| run.name == pass.name);
            pass.frame_count = frames.iter().filter(runs_it).count();
        }
        passes.sort_by(|a, b| b.ms.unwrap_or(0.0).total_cmp(&a.ms.unwrap_or(0.0)));

        let mut barriers = Vec::new();
        for barrier in frames.iter().flat_map(|frame| frame.log.barriers()) {
            if !barriers.contains(&barrier.name) {
                barriers.push(barrier.name);
            }
        }
        Self { passes, barriers, frame_count }
    }

    pub fn of_pass(&self, name: &str) -> Option<&PassCost> {
        self.passes.iter().find(|pass| pass.name == name)
    }

    /// Whether any of the frames ran `step`.
    pub fn has_run(&self, step: Step) -> bool {
        match step {
            Step::Pass(name) => self.of_pass(name).is_some(),
            Step::Barrier(name, _) => self.barriers.contains(&name),
        }
    }

    /// The time of the dearest pass, which the bars of the others are measured against.
    pub fn max_ms(&self) -> f64 {
        self.passes.first().and_then(|pass| pass.ms).unwrap_or(0.0)
    }

    /// Says what the times are of.
    pub fn caption(&self) -> String {
        match self.frame_count {
            0 => String::new(),
            1 => "times of one frame".into(),
            count => format!("mean of {count} frames"),
        }
    }

    /// How often a pass runs, unless that is once in each frame.
    pub fn frequency(&self, pass: &PassCost) -> Option<String> {
        let period = (self.frame_count as f64 / pass.frame_count as f64).round();
        let runs = (pass.run_count as f64 / pass.frame_count as f64).round();
        if period > 1.0 { Some(format!("1 in {period}")) } else { (runs > 1.0).then(|| format!("{runs}×")) }
    }
}
