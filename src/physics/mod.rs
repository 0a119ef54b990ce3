//! Physical constants and models that the host works out for the shaders.

pub mod bubbles;
pub mod jelly;
pub mod optics;
pub mod planet;
pub mod replay;
pub mod spectrum;

mod run_ahead;
mod simulation;
