//! Water: Gerstner waves over whatever has been drawn under them.

use std::f64::consts::TAU;
use std::rc::Rc;

use anyhow::Result;
use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};

use super::transmissive::{DrawContext, TransmissiveEffect};
use super::{DiagnosticView, Palette};
use crate::gpu::blocks::Wave;
use crate::gpu::{Commands, Device, Variants, shaders};
use crate::scene::{Material, Water};
use crate::world::uniform_block;

pub(crate) const VIEWS: &[DiagnosticView] = &[
    DiagnosticView {
        name: "wave-height",
        about: "In metres: red is the waves', green is that of the point found, and blue is below the level",
        palette: Palette::Colors,
    },
    DiagnosticView { name: "wave-normal", about: "Without the ripples", palette: Palette::Directions },
    DiagnosticView { name: "reflection", about: "The sky, the shore and the sun", palette: Palette::Colors },
    DiagnosticView { name: "refraction", about: "What comes up through the surface", palette: Palette::Colors },
    DiagnosticView { name: "absorption", about: "What is left of the bed's light", palette: Palette::Colors },
    DiagnosticView { name: "foam", about: "On the crests and along the shore", palette: Palette::Heat(1.0) },
];

/// An estimate of the work for one pixel, which marches the waves.
const STEPS_PER_PIXEL: u64 = 256;
const GRAVITY: f64 = 9.81;
/// The ripples jump once in this many metres of the camera's travel, which keeps their coordinates small.
const RIPPLE_PERIOD_M: f64 = 8192.0;

/// One wave of the sea, relative to the material's controls.
struct WaveComponent {
    /// Its wavelength, as a share of the longest.
    length_share: f64,
    degrees_off_heading: f64,
    steepness_share: f64,
}

/// No two lengths are in a simple ratio, so the sea does not visibly repeat.
const WAVE_SPECTRUM: [WaveComponent; 5] = [
    WaveComponent { length_share: 1.0, degrees_off_heading: 0.0, steepness_share: 0.26 },
    WaveComponent { length_share: 0.613, degrees_off_heading: 31.0, steepness_share: 0.22 },
    WaveComponent { length_share: 0.389, degrees_off_heading: -37.0, steepness_share: 0.2 },
    WaveComponent { length_share: 0.227, degrees_off_heading: 13.0, steepness_share: 0.17 },
    WaveComponent { length_share: 0.139, degrees_off_heading: -64.0, steepness_share: 0.15 },
];

pub(crate) struct WaterEffect {
    pipelines: Variants,
}

impl WaterEffect {
    pub fn new(device: &Rc<Device>) -> Self {
        Self { pipelines: Variants::new(device, &shaders::WATER_SHADE_COMP) }
    }
}

impl TransmissiveEffect for WaterEffect {
    fn draw(&mut self, commands: &mut Commands, context: &mut DrawContext) -> Result<()> {
        let DrawContext { view, placement, .. } = *context;
        let Material::Water(water) = placement.material else { unreachable!("the object is water") };
        let eye = view.camera.eye.xz();
        let seconds = view.time.seconds();
        let push = uniform_block!(WaterPush from water {
            absorption, scattering, ior, ripples, foam;
            waves: std::array::from_fn(|index| gerstner_wave(water, index, eye, seconds)),
            eye: (eye - RIPPLE_PERIOD_M * (eye / RIPPLE_PERIOD_M).round()).as_vec2(),
            object_row: context.first_row(),
            level: placement.span_along(DVec3::Y).end as f32,
            view: DiagnosticView::code(view.diagnostic, VIEWS)
        });
        let constants = context.constants.clone().changing("IS_SUBMERGED", placement.submerges_the_eye());
        let pipeline = self.pipelines.get(&constants)?;
        let workload = context.workload(STEPS_PER_PIXEL);

        let layers = context.draw_depth_layers(commands);
        context.begin_shading(commands);
        commands.dispatch("water.shade", pipeline, &context.sets(layers), &push, workload);
        Ok(())
    }
}

/// One wave of the spectrum. Its phase under the eye is found here, in double precision.
fn gerstner_wave(water: &Water, index: usize, eye: DVec2, seconds: f64) -> Wave {
    let component = &WAVE_SPECTRUM[index];
    let wavenumber = TAU / (component.length_share * water.wavelength);
    // A heading is measured from +Z towards +X.
    let direction = DVec2::from_angle((water.heading + component.degrees_off_heading).to_radians()).yx();
    // The dispersion relation of deep water is ω = √(g k).
    let angular_frequency = (GRAVITY * wavenumber).sqrt();
    // The last term keeps the crests from all meeting at the origin at time 0.
    let phase = wavenumber * direction.dot(eye) - angular_frequency * seconds + 2.4 * index as f64;
    Wave {
        wave_vector: (wavenumber * direction).as_vec2(),
        amplitude: (water.steepness * component.steepness_share / wavenumber) as f32,
        phase: phase.rem_euclid(TAU) as f32,
    }
}
