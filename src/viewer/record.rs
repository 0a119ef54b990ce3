//! What `view --validate` keeps of a run.

use crate::analysis::audit::Audit;
use crate::analysis::log::FrameLog;
use crate::gpu::BarrierMode;

/// Some checks of barrier masks need whole frame logs. The logs of this many frames are kept for them.
const MAX_OPENING_FRAMES: usize = 120;

/// What the barrier audit saw while the window was open. It stays empty unless the run is validated.
#[derive(Default)]
pub struct Record {
    /// The audit, which has replayed every frame.
    pub audit: Audit,
    /// The logs of the first frames. They end before the first frame with full barriers, whose masks are not precise.
    pub opening: Vec<FrameLog>,
    /// The number of frames that were drawn.
    pub frames: usize,
    opening_is_over: bool,
}

impl Record {
    /// Adds the logs of one frame, which was drawn with these `barriers`.
    pub(super) fn add(&mut self, logs: &[FrameLog], barriers: BarrierMode) {
        for log in logs {
            self.audit.replay(log);
        }
        if barriers != BarrierMode::Precise || self.frames >= MAX_OPENING_FRAMES {
            self.opening_is_over = true;
        }
        if !self.opening_is_over {
            self.opening.extend_from_slice(logs);
        }
        self.frames += 1;
    }
}
