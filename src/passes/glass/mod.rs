//! Glass: bodies of any shape, traced in image space through their rasterised layers.

use std::rc::Rc;

use anyhow::Result;

use super::body::{Canvas, Layers, Placement, Spectrum};
use super::{DiagnosticView, Palette, RenderView};
use crate::gpu::blocks::GlassPush;
use crate::gpu::{Access, Commands, Device, Variants, shaders};
use crate::physics::optics::D_LINE_NM;
use crate::scene::{Glass, Quality};

pub const SEGMENTS_VIEW: DiagnosticView = DiagnosticView {
    name: "segments",
    about: "Stretches of path followed inside the glass",
    palette: Palette::Heat(10.0),
};

pub const VIEWS: &[DiagnosticView] = &[
    DiagnosticView {
        name: "thickness",
        about: "Glass along the line of sight: as a share of the body's diameter in red, and in metres in green",
        palette: Palette::Heat(1.0),
    },
    DiagnosticView {
        name: "back-normal",
        about: "The world normal of the farthest surface",
        palette: Palette::Directions,
    },
    DiagnosticView { name: "fresnel", about: "The reflectance of the first surface", palette: Palette::Heat(1.0) },
    SEGMENTS_VIEW,
    DiagnosticView {
        name: "fallback",
        about: "Red where a path ran off the screen, or to a surface that the camera does not see",
        palette: Palette::Colors,
    },
];

/// The thickness that an open sheet is given, as a share of its radius.
const SHEET: f64 = 0.03;

/// An estimate of the steps that the search for the end of one segment takes.
const STEPS_PER_SEGMENT: u32 = 64;

pub struct GlassTracer {
    pipelines: Variants,
    quality: Quality,
}

impl GlassTracer {
    pub fn new(device: &Rc<Device>, quality: Quality) -> Self {
        Self { pipelines: Variants::new(device, &shaders::GLASS_TRACE_COMP), quality }
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        (canvas, layers, world): (&mut Canvas, &Layers, &crate::world::World),
        at: &Placement,
        glass: &Glass,
    ) -> Result<()> {
        let surface = &at.mesh.surface;
        let spectrum = Spectrum::new(glass.medium(), glass.wavelengths.unwrap_or(self.quality.pick([3, 6, 8, 16])));
        let push = GlassPush {
            half_extent: at.mesh.mesh.half_extent().as_vec3(),
            least_wall: if surface.open_edges > 0 { (SHEET * at.size()) as f32 } else { 0.0 },
            frost: glass.roughness.powi(2) as f32,
            ior: spectrum.medium.law.index(D_LINE_NM) as f32,
            segments: glass.segments.unwrap_or(self.quality.pick([3, 5, 8, 16])),
            view: DiagnosticView::code(shot.diagnostic, VIEWS),
        };
        let pipeline = self.pipelines.get(&canvas.constants.clone().with("CONVEX", surface.convex))?;
        let layers = layers.draw(commands, shot, world, at);
        canvas.begin(commands, shot, at, Some(spectrum), Access::SHADER_STORAGE_WRITE);
        let work = super::body::workload(at, u64::from(push.segments * (STEPS_PER_SEGMENT + spectrum.wavelengths)));
        commands.dispatch("glass.trace", pipeline, &canvas.sets(shot, at, layers), &push, work);
        Ok(())
    }
}
