//! Chooses how each of the viewer's frames is anti-aliased.

use crate::renderer::Accumulation;
use crate::renderer::Muted;
use crate::renderer::{Request, Sampling};
use crate::scene::{Pose, Time};

/// The jitter repeats after this many frames, and a still picture has converged.
const LONGEST_RUN: u32 = 1024;

#[derive(Default)]
pub struct Smoothing {
    /// The last picture's moment, camera and layers.
    last: Option<(Time, Option<Pose>, Muted)>,
    index: u32,
    /// How many samples of that very picture the history is worth.
    samples: u32,
}

impl Smoothing {
    /// A diagnostic view is shown raw. `elapsed` is the real time since the last frame.
    pub fn next(&mut self, request: &Request, elapsed: f64) -> Sampling {
        let (view, shown) = (request.view, (request.time, request.pose, request.muted));
        let last = std::mem::replace(&mut self.last, view.is_none().then_some(shown));
        let (accumulation, samples) = match last {
            _ if view.is_some() => return Sampling::Centre,
            None => (Accumulation::Still(0), 1),
            Some(last) if last == shown => (Accumulation::Still(self.samples), (self.samples + 1).min(LONGEST_RUN)),
            Some(_) => (Accumulation::moving(elapsed), 1),
        };
        (self.index, self.samples) = ((self.index + 1) % LONGEST_RUN, samples);
        Sampling::Running { index: self.index, accumulation }
    }
}
