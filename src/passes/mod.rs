//! One folder an effect, with its resources, pipelines, barriers and views. `glsl/` mirrors it.
//! Effects know nothing of each other: all that they share is in `body` and in this folder's own files.

pub mod backdrop;
pub mod body;
pub mod environment;
pub mod gem;
pub mod glass;
pub mod lit;
pub mod overlay;
pub mod particles;
pub mod post;

mod quality;
mod shot;
mod views;

pub use quality::Quality;
pub use shot::{Lens, PerShot, Shot, Targets, floor_constant, per_shot};
pub use views::{DiagnosticView, Palette};
