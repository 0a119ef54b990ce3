//! Physical constants and models that the host works out for the shaders.

pub mod optics;
pub mod planet;
pub mod spectrum;
