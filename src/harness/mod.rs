//! Runs the renderer without a window: for pictures, for timing, and under the validation layer.

mod counters;
mod exercise;
mod offscreen;
mod pipelines;
mod profiler;
mod survey;
mod versus;

pub(crate) use exercise::Exerciser;
pub use offscreen::Offscreen;
pub(crate) use pipelines::make_pipelines;
pub(crate) use profiler::{Job, Profiler};
pub(crate) use survey::{Omission, SteadyFrame, Survey};
pub(crate) use versus::{Versus, round_count, run_in_turns};
