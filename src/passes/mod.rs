//! One folder an effect, with its resources, pipelines, barriers and views. `glsl/` mirrors it.
//! Effects know nothing of each other: all that they share is in `transmissive` and in this folder's own files.

pub mod backdrop;
pub mod bubbles;
pub mod clouds;
pub mod environment;
pub mod foil;
pub mod gem;
pub mod glass;
pub mod jelly;
pub mod lava;
pub mod light;
pub mod opaque;
pub mod overlay;
pub mod particles;
pub mod post;
pub mod sky;
pub mod transmissive;
pub mod water;

mod pre_exposure;
mod render_view;
pub(crate) mod traced_light;
mod views;

pub(crate) use pre_exposure::pre_exposure;
pub(crate) use render_view::{RefractionSource, RenderView, Targets, depth_quantiles_buffer, scene_constants};
pub use views::{DiagnosticView, Palette};

/// The sun's irradiance above the air. It exposes a day well with no change of exposure.
const SUN_IRRADIANCE: f32 = 7.0;
/// Daylight is divided by this in half floats, which then hold it from noon to late twilight.
const DAYLIGHT_SCALE: f32 = SUN_IRRADIANCE / 1024.0;
