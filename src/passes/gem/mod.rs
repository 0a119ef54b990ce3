//! Gems: closed, faceted stones, ray traced in compute.

mod cuts;

use anyhow::Result;
use bytemuck::Zeroable;
use cuts::Cuts;

use super::transmissive::{
    ClearBody, DrawContext, LoadContext, Prevalence, Spectrum, TracePasses, TransmissiveEffect, bvh_steps_per_ray,
};
use super::{DiagnosticView, Palette};
use crate::gpu::blocks::Interior;
use crate::gpu::{Commands, Constants, Frames, Variants, shaders};
use crate::scene::{Gem, Material, Quality};
use crate::world::{Placement, World};

pub(crate) const NODES_VIEW: DiagnosticView = DiagnosticView {
    name: "nodes",
    about: "BVH nodes visited in red, triangles tested in green and rays traced in blue, for one group of wavelengths",
    palette: Palette::Heat(600.0),
};

pub(crate) const VIEWS: &[DiagnosticView] = &[
    DiagnosticView { name: "normal", about: "The world normal of the first facet", palette: Palette::Directions },
    DiagnosticView { name: "bounces", about: "Facets met inside the stone", palette: Palette::Heat(16.0) },
    NODES_VIEW,
];

pub(crate) struct GemEffect {
    list: Variants,
    trace: Variants,
    cuts: Cuts,
    convex_bodies: Prevalence,
    quality: Quality,
}

impl GemEffect {
    pub fn new(frames: &mut Frames, context: &LoadContext) -> Result<Self> {
        let stones = context.objects_of(|material| matches!(material, Material::Gem(_)));
        Ok(Self {
            list: Variants::new(&frames.device, &shaders::GEM_LIST_TILES_COMP),
            trace: Variants::new(&frames.device, &shaders::GEM_TRACE_COMP),
            cuts: Cuts::new(frames, context.world, &stones)?,
            convex_bodies: context.convex_among(&stones),
            quality: context.quality,
        })
    }

    fn grouping(&self, gem: &Gem) -> Grouping {
        let spectrum = Spectrum::new(gem.medium(), gem.wavelengths.unwrap_or(self.quality.pick([3, 4, 8, 16])));
        let max_bands_per_path = gem.wavelengths_per_path.unwrap_or(self.quality.pick([4, 4, 4, 2]));
        Grouping { spectrum, groups: spectrum.wavelengths.div_ceil(max_bands_per_path).next_power_of_two() }
    }

    fn constants(&self, Grouping { spectrum, groups }: Grouping) -> Constants {
        let constants = self.cuts.constants.clone().with("CONVEX_BODIES", self.convex_bodies);
        constants.with("GROUPS", groups).with("BANDS", spectrum.wavelengths.div_ceil(groups))
    }
}

/// How a pixel's wavelengths are shared among invocations.
#[derive(Clone, Copy)]
struct Grouping {
    spectrum: Spectrum,
    /// This must divide a workgroup.
    groups: u32,
}

fn as_gem(material: &Material) -> &Gem {
    let Material::Gem(gem) = material else { unreachable!("the object is a gem") };
    gem
}

impl TransmissiveEffect for GemEffect {
    fn variant(&self, world: &World, object: usize) -> Constants {
        self.constants(self.grouping(as_gem(&world.loaded.scene.objects[object].material)))
    }

    fn clear_body(&self, _world: &World, placement: &Placement) -> Option<ClearBody> {
        let gem = as_gem(placement.material);
        let grouping = self.grouping(gem);
        let bounces = gem.bounces.unwrap_or_else(|| default_bounces(self.quality, placement.mesh.surface.faces.len()));
        let first_plane = self.cuts.first_plane(placement.object);
        Some(ClearBody {
            spectrum: grouping.spectrum,
            interior: Interior { max_segments: bounces, first_plane, ..Zeroable::zeroed() },
            variant: self.constants(grouping),
            invocations_per_pixel: grouping.groups,
            steps: u64::from(bounces) * bvh_steps_per_ray(placement),
        })
    }

    fn draw(&mut self, commands: &mut Commands, context: &mut DrawContext) -> Result<()> {
        let passes = TracePasses {
            list_name: "gem.list-tiles",
            list: self.list.get(context.constants)?,
            trace_name: "gem.trace",
            resume_name: "gem.resume-paths",
            trace: self.trace.get(context.constants)?,
            effect_set: &self.cuts.set,
            views: VIEWS,
        };
        context.trace_covered_tiles(commands, passes)
    }
}

/// A finer mesh gets fewer bounces. The smaller its facets, the sooner the pattern of bounces is finer than a pixel,
/// and from there on following it gives only noise round the average that the shader uses for the rest of the light.
fn default_bounces(quality: Quality, triangle_count: usize) -> u32 {
    const MAX_TRIANGLES_OF_A_CUT: f64 = 2000.0;
    const MIN_BOUNCES: f64 = 4.0;
    let share = (MAX_TRIANGLES_OF_A_CUT / triangle_count as f64).cbrt().min(1.0);
    let bounces = quality.pick([6.0, 12.0, 40.0, 64.0]) * share;
    bounces.max(MIN_BOUNCES) as u32
}
