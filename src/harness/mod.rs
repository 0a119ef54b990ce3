//! Runs the renderer without a window: for pictures, for timing, and under the validation layer.

mod exercise;
mod offscreen;
mod profiler;

pub use exercise::{Exercise, exercise};
pub use offscreen::Offscreen;
pub use profiler::{Profiler, Versus};
