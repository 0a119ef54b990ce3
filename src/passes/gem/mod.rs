//! Gems: closed, faceted stones, ray traced through a BVH in compute.

mod hierarchy;

use std::rc::Rc;

use anyhow::Result;
pub use hierarchy::Hierarchy;

use super::body::{Canvas, Placement, Spectrum, per_mesh};
use super::{DiagnosticView, Palette, RenderView};
use crate::assets::{LoadedMesh, LoadedScene};
use crate::gpu::blocks::GemPush;
use crate::gpu::{Commands, Layout, STORAGE_READ_WRITE, Stage, Variants, shaders};
use crate::scene::{Gem, Material, Quality};

pub const NODES_VIEW: DiagnosticView = DiagnosticView {
    name: "nodes",
    about: "BVH nodes visited in red, triangles tested in green and rays traced in blue, for one group of wavelengths",
    palette: Palette::Heat(600.0),
};

pub const VIEWS: &[DiagnosticView] = &[
    DiagnosticView { name: "normal", about: "The world normal of the first facet", palette: Palette::Directions },
    DiagnosticView { name: "bounces", about: "Facets met inside the stone", palette: Palette::Heat(16.0) },
    NODES_VIEW,
];

pub struct GemTracer {
    /// For each object that is a gem.
    hierarchies: Vec<Option<Rc<Hierarchy>>>,
    pipelines: Variants,
    quality: Quality,
}

impl GemTracer {
    pub fn new(commands: &mut Commands, loaded: &LoadedScene, quality: Quality) -> Result<Self> {
        let upload = |at: &LoadedMesh| Hierarchy::upload(commands, &at.surface.triangles(&at.mesh), at.surface.convex);
        let hierarchies = per_mesh(loaded, |material| matches!(material, Material::Gem(_)), upload)?;
        Ok(Self { hierarchies, pipelines: Variants::new(&commands.gpu(), &shaders::GEM_TRACE_COMP), quality })
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        shot: &RenderView,
        canvas: &mut Canvas,
        at: &Placement,
        gem: &Gem,
    ) -> Result<()> {
        let spectrum = Spectrum::new(gem.medium(), gem.wavelengths.unwrap_or(self.quality.pick([3, 4, 8, 16])));
        let per_path = gem.wavelengths_per_path.unwrap_or(self.quality.pick([4, 4, 4, 2]));
        let hierarchy = self.hierarchies[at.index].as_ref().expect("it is a gem");
        canvas.begin(commands, shot, at, Some(spectrum), STORAGE_READ_WRITE);

        let traced = if shot.diagnostic.is_some() { 1 } else { spectrum.wavelengths };
        for first_band in (0..traced).step_by(per_path as usize) {
            if first_band > 0 {
                commands.barrier(
                    "gem.between-wavelengths",
                    "This group of wavelengths adds its light to what the last group stored.",
                    [canvas.image.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL)],
                );
            }
            let push = GemPush {
                to_world: at.transform.matrix3.as_mat3(),
                centre: at.transform.translation.as_vec3(),
                first_band,
                bounces: gem.bounces.unwrap_or_else(|| default_bounces(self.quality, at.mesh.surface.faces.len())),
                view: DiagnosticView::code(shot.diagnostic, VIEWS),
            };
            let constants = canvas
                .constants
                .clone()
                .with("CONVEX", at.mesh.surface.convex)
                .with("BANDS", per_path.min(spectrum.wavelengths - first_band))
                .with("FACETS", hierarchy.facets);
            let pipeline = self.pipelines.get(&constants)?;
            let work = at.workload(u64::from(push.bounces) * at.steps_per_ray());
            commands.dispatch("gem.trace", pipeline, &canvas.sets(shot, at, &hierarchy.set), &push, work);
        }
        Ok(())
    }
}

/// The smaller the facets, the sooner the pattern of bounces is finer than a pixel. From there on, following it
/// gives only noise round the average that the residual takes.
fn default_bounces(quality: Quality, triangles: usize) -> u32 {
    const CUT_STONE: f64 = 2000.0;
    let bounces = quality.pick([6.0, 12.0, 40.0, 64.0]) * (CUT_STONE / triangles as f64).cbrt().min(1.0);
    bounces.max(4.0) as u32
}
