//! What `view --validate` keeps of a run.

use crate::analysis::audit::Audit;
use crate::analysis::log::FrameLog;
use crate::gpu::{BarrierMode, BarrierPolicy};

/// Some checks of barrier masks need whole frame logs. The logs of this many frames are kept for them.
const MAX_OPENING_FRAMES: usize = 120;

/// What the barrier audit saw while the window was open. It stays empty unless the run is validated.
#[derive(Default)]
pub struct Record {
    /// The audit, which has replayed every frame.
    pub audit: Audit,
    /// The logs of the first frames. They end before the barriers are widened, or are broken in the window.
    pub opening: Vec<FrameLog>,
    /// The number of frames that were drawn.
    pub frames: usize,
    /// Whether any frame ran as the lab's worst case, where the device gets even a broken barrier as it is written.
    pub has_run_worst_case: bool,
    first_policy: Option<BarrierPolicy>,
    opening_is_over: bool,
}

impl Record {
    /// Adds the logs of one frame, which was drawn with these `barriers`.
    pub(super) fn add(&mut self, logs: &[FrameLog], barriers: &BarrierPolicy) {
        for log in logs {
            self.audit.replay(log);
        }
        self.has_run_worst_case |= barriers.worst_case;
        let first = self.first_policy.get_or_insert_with(|| barriers.clone());
        let has_changed = barriers.dropped != first.dropped || barriers.edits != first.edits;
        if barriers.mode != BarrierMode::Precise || has_changed || self.frames >= MAX_OPENING_FRAMES {
            self.opening_is_over = true;
        }
        if !self.opening_is_over {
            self.opening.extend_from_slice(logs);
        }
        self.frames += 1;
    }
}
