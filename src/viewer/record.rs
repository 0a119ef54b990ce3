//! What `view --validate` keeps of a run.

use crate::analysis::audit::Audit;
use crate::analysis::log::FrameLog;

/// Masks and covers are judged on whole logs, of which this many are kept.
const OPENING_FRAMES: usize = 120;

#[derive(Default)]
pub struct Record {
    /// Has followed every frame.
    pub audit: Audit,
    /// The first frames, up to the first with full barriers.
    pub opening: Vec<FrameLog>,
    pub frames: usize,
    opening_is_over: bool,
}

impl Record {
    pub(super) fn add(&mut self, logs: Vec<FrameLog>, has_precise_masks: bool) {
        logs.iter().for_each(|log| self.audit.replay(log));
        self.opening_is_over |= !has_precise_masks || self.frames >= OPENING_FRAMES;
        if !self.opening_is_over {
            self.opening.extend(logs);
        }
        self.frames += 1;
    }
}
