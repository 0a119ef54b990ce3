//! The frame that the panels show. It changes a few times a second, so that its numbers can be read.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::analysis::log::FrameLog;
use crate::analysis::timing::FrameTimes;
use crate::gpu::FRAMES_IN_FLIGHT;

const REFRESH: Duration = Duration::from_millis(250);

pub struct Snapshot {
    pub log: FrameLog,
    pub times: FrameTimes,
    /// The mean time between frames since the snapshot before.
    pub wall_ms: f64,
}

#[derive(Default)]
pub struct Timings {
    pub shown: Option<Snapshot>,
    /// A frame's times come in a few frames after its log.
    recent_logs: VecDeque<FrameLog>,
    /// When the snapshot was taken, and of which frame.
    taken: Option<(Instant, u64)>,
}

impl Timings {
    pub fn add(&mut self, log: &FrameLog, finished: Vec<FrameTimes>) {
        self.recent_logs.push_front(log.clone());
        self.recent_logs.truncate(FRAMES_IN_FLIGHT + 1);
        let (since, first) = *self.taken.get_or_insert((Instant::now(), log.number));
        let Some(times) = finished.into_iter().next_back() else { return };
        let Some(logged) = self.recent_logs.iter().find(|log| log.number == times.number) else { return };
        if log.number > first && (self.shown.is_none() || since.elapsed() >= REFRESH) {
            let wall_ms = since.elapsed().as_secs_f64() * 1e3 / (log.number - first) as f64;
            self.shown = Some(Snapshot { log: logged.clone(), times, wall_ms });
            self.taken = Some((Instant::now(), log.number));
        }
    }
}
