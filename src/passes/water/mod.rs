//! Water: Gerstner waves over whatever has been drawn under them.

use std::f64::consts::TAU;
use std::rc::Rc;

use anyhow::Result;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::body::{Canvas, Layers, Placement};
use super::{DiagnosticView, Palette, RenderView};
use crate::gpu::blocks::Wave;
use crate::gpu::{Access, Commands, Device, Variants, shaders};
use crate::scene::Water;
use crate::world::uniform_block;

/// An estimate of the work for one pixel, which marches the waves.
const STEPS_PER_PIXEL: u64 = 256;

pub const VIEWS: &[DiagnosticView] = &[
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

/// Each wave's length as a share of the longest, its degrees off the heading, and its share of the steepness.
/// No two lengths are in a simple ratio, so the sea does not visibly repeat.
const SPECTRUM: [(f64, f64, f64); 5] =
    [(1.0, 0.0, 0.26), (0.613, 31.0, 0.22), (0.389, -37.0, 0.2), (0.227, 13.0, 0.17), (0.139, -64.0, 0.15)];
const GRAVITY: f64 = 9.81;

pub struct WaterShading(Variants);

impl WaterShading {
    pub fn new(device: &Rc<Device>) -> Self {
        Self(Variants::new(device, &shaders::WATER_SHADE_COMP))
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        (canvas, layers, world): (&mut Canvas, &Layers, &crate::world::World),
        at: &Placement,
        water: &Water,
    ) -> Result<()> {
        // The ripples jump once in this many metres of the camera's travel, which keeps their coordinates small.
        const PERIOD: f64 = 8192.0;
        let (eye, time) = (shot.camera.eye.xz(), shot.time.seconds());
        let wave = |(index, (share, degrees, steepness)): (usize, (f64, f64, f64))| {
            let (number, way) =
                (TAU / (share * water.wavelength), DVec2::from_angle((water.heading + degrees).to_radians()));
            let way = DVec2::new(way.y, way.x);
            // Deep water's dispersion: ω = √(g k).
            let phase = number * way.dot(eye) - (GRAVITY * number).sqrt() * time + 2.4 * index as f64;
            let amplitude = water.steepness * steepness / number;
            Wave { number: (number * way).as_vec2(), amplitude: amplitude as f32, phase: phase.rem_euclid(TAU) as f32 }
        };
        let push = uniform_block!(WaterPush from water {
            absorption, scattering, ior, ripples, foam;
            waves: std::array::from_fn(|index| wave((index, SPECTRUM[index]))),
            eye: (eye - PERIOD * (eye / PERIOD).round()).as_vec2(),
            time: time as f32,
            level: at.span_along(DVec3::Y).end as f32,
            view: DiagnosticView::code(shot.diagnostic, VIEWS)
        });
        let (pipeline, layers) = (self.0.get(&canvas.constants)?, layers.draw(commands, shot, world, at));
        canvas.begin(commands, shot, at, None, Access::SHADER_STORAGE_WRITE);
        commands.dispatch(
            "water.shade",
            pipeline,
            &canvas.sets(shot, at, layers),
            &push,
            super::body::workload(at, STEPS_PER_PIXEL),
        );
        Ok(())
    }
}
