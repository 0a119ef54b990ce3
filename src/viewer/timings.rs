//! The frame whose passes and times the panels show. It changes only a few times a second, so that it can be read.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::analysis::log::FrameLog;
use crate::analysis::timing::FrameTimes;
use crate::gpu::FRAMES_IN_FLIGHT;

const REFRESH_PERIOD: Duration = Duration::from_millis(250);

/// One frame's commands, with their times on the GPU.
pub struct Snapshot {
    pub log: FrameLog,
    pub times: FrameTimes,
    /// The mean time between frames since the snapshot before.
    pub wall_ms: f64,
}

/// The start of the run of frames that `Snapshot::wall_ms` is the mean over.
#[derive(Clone, Copy)]
struct PeriodStart {
    instant: Instant,
    frame_number: u64,
}

#[derive(Default)]
pub struct Timings {
    pub shown: Option<Snapshot>,
    /// A frame's timestamps can be read only once the GPU has finished it, so its log waits here, the newest first.
    recent_logs: VecDeque<FrameLog>,
    period_start: Option<PeriodStart>,
}

impl Timings {
    /// Takes the log of the frame that was just submitted, and the times of earlier frames that have now finished.
    pub fn add(&mut self, submitted: &FrameLog, mut finished: Vec<FrameTimes>) {
        self.recent_logs.push_front(submitted.clone());
        self.recent_logs.truncate(FRAMES_IN_FLIGHT + 1);
        let now = PeriodStart { instant: Instant::now(), frame_number: submitted.number };
        let start = *self.period_start.get_or_insert(now);
        let elapsed = now.instant - start.instant;
        let is_due = self.shown.is_none() || elapsed >= REFRESH_PERIOD;
        if !is_due || now.frame_number <= start.frame_number {
            return;
        }

        let Some(times) = finished.pop() else { return };
        let Some(log) = self.recent_logs.iter().find(|log| log.number == times.number) else { return };
        let wall_ms = elapsed.as_secs_f64() * 1e3 / (now.frame_number - start.frame_number) as f64;
        self.shown = Some(Snapshot { log: log.clone(), times, wall_ms });
        self.period_start = Some(now);
    }
}
