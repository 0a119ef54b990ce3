//! One folder an effect, with its resources, pipelines, barriers and views. `glsl/` mirrors it.
//! Effects know nothing of each other: all that they share is in this folder's own files.

pub mod backdrop;
pub mod environment;
pub mod gem;
pub mod overlay;
pub mod particles;
pub mod post;

mod quality;
mod shot;
mod spectrum;
mod views;

pub use quality::Quality;
pub use shot::{Lens, Shot, Targets};
pub use spectrum::Spectrum;
pub use views::{DiagnosticView, Palette};
