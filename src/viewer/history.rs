//! The last few seconds of frames, each with its log and its times.

use std::collections::VecDeque;
use std::rc::Rc;

use glam::UVec2;

use crate::analysis::log::FrameLog;
use crate::analysis::timing::FrameTimes;

/// This many frames are kept, which is four seconds at 60 Hz.
pub const MAX_FRAMES: usize = 240;
/// Numbers that change in every frame cannot be read, so the panels take a new frame only this often.
const SNAPSHOT_PERIOD_MS: f64 = 250.0;

/// What the viewer knows about a frame, beyond its log and its timestamps.
#[derive(Clone, Copy, Default)]
pub struct FrameNotes {
    /// The time on the scene's clock.
    pub seconds: f64,
    /// The size that the scene was drawn at.
    pub size: UVec2,
    /// It goes up whenever the renderer is made anew or takes an edit, after which a frame may have other passes.
    pub scene_version: u64,
    /// Whether the lab was open. Its copies then add to the frame's times.
    pub is_in_lab: bool,
    /// The host's time for the panels and for recording the scene. Waiting for the GPU or the display is left out.
    pub host_ms: f64,
    /// The time from the start of the frame before to the start of this one.
    pub interval_ms: f64,
}

/// A frame that the GPU has finished.
pub struct PastFrame {
    pub log: FrameLog,
    pub times: FrameTimes,
    pub notes: FrameNotes,
    /// How long at least one pass was running. It is `None` if a queue has no timestamps.
    pub gpu_ms: Option<f64>,
}

/// A frame that was submitted. Its timestamps can be read only once the GPU has finished it.
struct FrameInFlight {
    log: FrameLog,
    notes: FrameNotes,
}

/// A recent frame that stays the same for long enough to be read.
pub struct Snapshot {
    pub frame: Rc<PastFrame>,
    /// The mean time between frames since the snapshot before.
    pub interval_ms: f64,
}

#[derive(Default)]
pub struct History {
    /// The finished frames, from the oldest.
    pub frames: VecDeque<Rc<PastFrame>>,
    pub snapshot: Option<Snapshot>,
    in_flight: VecDeque<FrameInFlight>,
    frames_since_snapshot: u32,
    ms_since_snapshot: f64,
}

impl History {
    /// Takes the frame that was just submitted.
    pub fn add_submitted(&mut self, log: FrameLog, notes: FrameNotes) {
        self.in_flight.push_back(FrameInFlight { log, notes });
    }

    /// Takes the times of a frame that has finished. A frame that only loaded a scene was never added, and is ignored.
    pub fn add_times(&mut self, times: FrameTimes) {
        // Frames finish in order, so an older frame that is still here will get no times.
        self.in_flight.retain(|frame| frame.log.number >= times.number);
        let finished = self.in_flight.pop_front_if(|frame| frame.log.number == times.number);
        let Some(FrameInFlight { log, notes }) = finished else { return };

        let frame = Rc::new(PastFrame { gpu_ms: times.busy_ms(), log, times, notes });
        self.renew_snapshot(&frame);
        self.frames.push_back(frame);
        if self.frames.len() > MAX_FRAMES {
            self.frames.pop_front();
        }
    }

    fn renew_snapshot(&mut self, frame: &Rc<PastFrame>) {
        self.frames_since_snapshot += 1;
        self.ms_since_snapshot += frame.notes.interval_ms;
        if self.snapshot.is_some() && self.ms_since_snapshot < SNAPSHOT_PERIOD_MS {
            return;
        }
        let interval_ms = self.ms_since_snapshot / f64::from(self.frames_since_snapshot);
        self.snapshot = Some(Snapshot { frame: frame.clone(), interval_ms });
        self.frames_since_snapshot = 0;
        self.ms_since_snapshot = 0.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_that_arrive_late_meet_their_own_frame() {
        let mut history = History::default();
        // Frame 3 loaded a scene, and the times of frame 1 never come.
        for number in [1, 2, 4] {
            let notes = FrameNotes { seconds: number as f64, interval_ms: 300.0, ..FrameNotes::default() };
            history.add_submitted(FrameLog { number, ..FrameLog::default() }, notes);
        }
        for number in [2, 3, 4] {
            history.add_times(FrameTimes { number, ..FrameTimes::default() });
        }
        let seconds: Vec<f64> = history.frames.iter().map(|frame| frame.notes.seconds).collect();
        assert_eq!(seconds, [2.0, 4.0]);
        assert_eq!(history.snapshot.unwrap().frame.times.number, 4);
    }
}
