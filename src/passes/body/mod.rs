//! What the transmissive effects share.
//!
//! Their objects are drawn one at a time from back to front. Each is shaded into a canvas while it reads the scene
//! drawn so far, and is then copied into that scene, where the next one finds it.

mod canvas;
mod layers;

pub use canvas::{Canvas, Spectrum};
pub use layers::Layers;

use crate::gpu::Workload;
pub(crate) use crate::world::Placement;

/// A dispatch over an object's pixels, whose shader takes `own_steps` and also traces the screen for reflections.
pub fn workload(placement: &Placement, own_steps: u64) -> Workload {
    const SCREEN_TRACE_STEPS: u64 = 128;
    let box_tests = placement.rank.min(canvas::MAX_BOXES) as u64;
    Workload { invocations: placement.extent(), steps_each: own_steps + SCREEN_TRACE_STEPS + box_tests }
}

/// An estimate of the steps that one ray takes through the BVH of an object's mesh.
pub fn steps_per_ray(placement: &Placement) -> u64 {
    3 * u64::from(placement.mesh.surface.faces.len().max(2).ilog2())
}
