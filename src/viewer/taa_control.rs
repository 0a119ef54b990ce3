//! Drives temporal anti-aliasing (TAA) in the viewer: it chooses each frame's jitter, and how the history is blended.
//!
//! While the picture moves, old samples fade out. While it stands still, all samples count equally, so it converges.

use crate::renderer::{Accumulation, Muted, Request, Sampling};
use crate::scene::{Pose, Time};

/// The jitter repeats after this many frames, by when a still picture has converged.
const MAX_SAMPLES: u32 = 1024;

/// If two frames agree in all of this, they are samples of the same picture.
#[derive(PartialEq)]
struct PictureKey {
    time: Time,
    pose: Option<Pose>,
    muted: Muted,
}

/// What the viewer knows of the TAA history. The default is an empty history.
#[derive(Default)]
pub struct TaaControl {
    /// The picture that the history holds.
    last_picture: Option<PictureKey>,
    /// The last frame's index in the jitter sequence.
    jitter_index: u32,
    /// How many samples of `last_picture` the history is worth.
    samples: u32,
}

impl TaaControl {
    /// Chooses the sampling of the frame that `request` asks for, `elapsed_seconds` of real time after the last one.
    pub fn next(&mut self, request: &Request, elapsed_seconds: f64) -> Sampling {
        // A diagnostic view shows raw values, so it is neither jittered nor blended.
        if request.view.is_some() {
            self.last_picture = None;
            return Sampling::Centre;
        }
        let picture = PictureKey { time: request.time, pose: request.pose, muted: request.muted };
        let is_still = self.last_picture.as_ref() == Some(&picture);
        let accumulation = if is_still {
            Accumulation::Still(self.samples)
        } else if self.last_picture.is_some() {
            Accumulation::moving(elapsed_seconds)
        } else {
            Accumulation::Still(0)
        };
        self.last_picture = Some(picture);
        self.samples = if is_still { (self.samples + 1).min(MAX_SAMPLES) } else { 1 };
        self.jitter_index = (self.jitter_index + 1) % MAX_SAMPLES;
        Sampling::Running { index: self.jitter_index, accumulation }
    }
}
