//! The clouds' diagnostic views, in the order of the constants in `glsl/clouds/views.glsl`.

use crate::passes::{DiagnosticView, Palette};

const fn view(name: &'static str, about: &'static str, palette: Palette) -> DiagnosticView {
    DiagnosticView { name, about, palette }
}

/// This many views, at the start of the list, show the reconstruction.
const RECONSTRUCTION_VIEW_COUNT: usize = 6;

/// What the clouds draw in a frame.
pub(super) enum Shown {
    /// The picture, or a view of its reconstruction. Both need the history.
    Reconstruction,
    /// A view of the model, of the march or of the shadows.
    Model,
    /// Another effect's view is up.
    Nothing,
}

impl Shown {
    pub fn during(diagnostic: Option<DiagnosticView>) -> Self {
        let Some(diagnostic) = diagnostic else { return Self::Reconstruction };
        match VIEWS.iter().position(|view| *view == diagnostic) {
            Some(index) if index < RECONSTRUCTION_VIEW_COUNT => Self::Reconstruction,
            Some(_) => Self::Model,
            None => Self::Nothing,
        }
    }
}

pub(crate) const VIEWS: &[DiagnosticView] = &[
    view("transmittance", "The share of light that passes the clouds", Palette::Colors),
    view("cloud-depth", "The representative distance, in metres", Palette::Heat(40e3)),
    view("velocity", "Pixels moved since the last frame", Palette::Channels(0.25)),
    view("history-uv", "Where the history is read", Palette::Colors),
    view("variance", "The width of the range that the history is held to", Palette::Channels(2.0)),
    view("rejection", "History dropped in red and clipped in green; the new sample's share in blue", Palette::Colors),
    view("weather", "The weather of each layer, where a ray enters the shell", Palette::Channels(1.0)),
    view("local-weather", "That weather after its exponent", Palette::Channels(1.0)),
    view("height-fraction", "The height within each layer", Palette::Channels(1.0)),
    view("height-scale", "The curve that rounds each layer's base and top", Palette::Channels(1.0)),
    view("coverage-factor", "The threshold that the weather must pass", Palette::Channels(1.0)),
    view("coverage", "Each layer's density before erosion", Palette::Channels(0.6)),
    view("shape", "The base shape noise", Palette::Heat(1.0)),
    view("erosion", "The detail modifier of each layer", Palette::Channels(0.6)),
    view("turbulence", "The displacement, in metres", Palette::Channels(200.0)),
    view("density", "Each layer's final density, per metre", Palette::Channels(0.03)),
    view("extinction", "Extinction in red and scattering in green, per metre", Palette::Heat(0.05)),
    view("sun-depth", "The optical depth towards the sun", Palette::Heat(40.0)),
    view("gaps", "Metres skipped as empty gaps in red, and metres marched in green", Palette::Channels(60e3)),
    view("interval", "The ray's near and far ends, and the distance to the scene", Palette::Channels(150e3)),
    view(
        "region",
        "Meets the ground; is cut short; camera below, within or above as 0, 0.5, 1; meets the shell",
        Palette::Channels(1.0),
    ),
    view("samples", "Samples in all, with shape, with light, and with detail", Palette::Channels(250.0)),
    view("shadow-map", "Front in km, extinction per km, optical depth and tail", Palette::Channels(80.0)),
    view("cascade", "The shadow cascade, from 1", Palette::Heat(3.0)),
    view("shadow-planes", "The normal of the planes that the shadow was sampled on", Palette::Directions),
];
