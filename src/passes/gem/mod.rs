//! Gems: closed, faceted stones, ray traced through a BVH in compute.

mod hierarchy;

use std::collections::BTreeMap;

use anyhow::Result;
use hierarchy::Hierarchy;

use super::body::{Canvas, Placement, Spectrum};
use super::{DiagnosticView, Palette, RenderView};
use crate::gpu::blocks::GemPush;
use crate::gpu::{Commands, Frames, Layout, STORAGE_READ_WRITE, Stage, Variants, shaders};
use crate::scene::{Gem, Material, Quality};
use crate::world::World;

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
    /// By the index of each object that is a gem.
    hierarchies: BTreeMap<usize, Hierarchy>,
    pipelines: Variants,
    quality: Quality,
}

impl GemTracer {
    pub fn new(frames: &mut Frames, world: &World, quality: Quality) -> Result<Self> {
        let mut hierarchies = BTreeMap::new();
        for (index, object) in world.loaded.scene.objects.iter().enumerate() {
            if let Material::Gem(_) = object.material {
                hierarchies.insert(index, Hierarchy::new(frames, world.bvh(index))?);
            }
        }
        Ok(Self { hierarchies, pipelines: Variants::new(&frames.device, &shaders::GEM_TRACE_COMP), quality })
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
        let hierarchy = &self.hierarchies[&at.object];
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
            let work = super::body::workload(at, u64::from(push.bounces) * super::body::steps_per_ray(at));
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
