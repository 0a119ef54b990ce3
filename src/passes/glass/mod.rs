//! Glass: objects of any shape, traced in image space through their depth layers, and through the BVHs where those
//! cannot answer.

use std::rc::Rc;

use anyhow::Result;

use super::transmissive::{ClearBody, DrawContext, LoadContext, Prevalence, Spectrum, TracePasses, TransmissiveEffect};
use super::{DiagnosticView, Palette};
use crate::gpu::blocks::Interior;
use crate::gpu::{Commands, Constants, Device, Variants, shaders};
use crate::physics::optics::D_LINE_NM;
use crate::scene::{Glass, GlassMethod, Material, Quality};
use crate::world::{Placement, SHEET_THICKNESS, World};

pub(crate) const SEGMENTS_VIEW: DiagnosticView = DiagnosticView {
    name: "segments",
    about: "Stretches of path followed inside the glass",
    palette: Palette::Heat(10.0),
};

pub(crate) const VIEWS: &[DiagnosticView] = &[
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
    DiagnosticView {
        name: "method",
        about: "The share of the surfaces inside that the BVH found in red, and that the depth layers found in green",
        palette: Palette::Colors,
    },
];

/// An estimate of the steps that the search for the end of one segment takes.
const STEPS_PER_SEGMENT: u32 = 64;

pub(crate) struct GlassEffect {
    list: Variants,
    trace: Variants,
    convex_bodies: Prevalence,
    quality: Quality,
}

impl GlassEffect {
    pub fn new(device: &Rc<Device>, context: &LoadContext) -> Self {
        let bodies = context.objects_of(|material| matches!(material, Material::Glass(_)));
        Self {
            list: Variants::new(device, &shaders::GLASS_LIST_TILES_COMP),
            trace: Variants::new(device, &shaders::GLASS_TRACE_COMP),
            convex_bodies: context.convex_among(&bodies),
            quality: context.quality,
        }
    }

    fn grouping(&self, world: &World, object: usize) -> Grouping {
        let material = &world.loaded.scene.objects[object].material;
        let glass = as_glass(material);
        let spectrum = Spectrum::new(glass.medium(), glass.wavelengths.unwrap_or(self.quality.pick([3, 6, 8, 16])));
        // The wavelengths of one ray meet the same surfaces. Along the edges of facets they part, and make fringes.
        let has_traced_facets = material.traces_the_scene() && !world.bvh(object).facets.is_empty();
        let bands_per_ray = if has_traced_facets { 4 } else { 8 };
        let groups = spectrum.wavelengths.div_ceil(bands_per_ray).next_power_of_two();
        Grouping { spectrum, bands_per_ray, groups }
    }

    fn constants(&self, world: &World, object: usize, grouping: Grouping) -> Constants {
        let method: u32 = match as_glass(&world.loaded.scene.objects[object].material).method {
            GlassMethod::Auto => 0,
            GlassMethod::ImageSpace => 1,
            GlassMethod::Traced => 2,
        };
        let surface = &world.loaded.meshes[object].surface;
        Constants::default()
            .with("GROUPS", grouping.groups)
            .with("CONVEX_BODIES", self.convex_bodies)
            .with("IS_CLOSED", surface.open_edges == 0)
            .with("BANDS_PER_RAY", grouping.bands_per_ray)
            .with("METHOD", method)
    }
}

/// How a pixel's wavelengths are shared among invocations.
#[derive(Clone, Copy)]
struct Grouping {
    spectrum: Spectrum,
    bands_per_ray: u32,
    /// This must divide a workgroup.
    groups: u32,
}

fn as_glass(material: &Material) -> &Glass {
    let Material::Glass(glass) = material else { unreachable!("the object is glass") };
    glass
}

impl TransmissiveEffect for GlassEffect {
    fn variant(&self, world: &World, object: usize) -> Constants {
        self.constants(world, object, self.grouping(world, object))
    }

    fn clear_body(&self, world: &World, placement: &Placement) -> Option<ClearBody> {
        let glass = as_glass(placement.material);
        let surface = &placement.mesh.surface;
        let grouping = self.grouping(world, placement.object);
        let Grouping { spectrum, bands_per_ray, groups } = grouping;
        let interior = Interior {
            max_segments: glass.segments.unwrap_or(self.quality.pick([3, 5, 8, 16])),
            first_plane: 0,
            half_extent: placement.mesh.mesh.half_extent().as_vec3(),
            min_thickness: if surface.open_edges > 0 { (SHEET_THICKNESS * placement.size()) as f32 } else { 0.0 },
            roughness_cone: glass.roughness.powi(2) as f32,
            ior: spectrum.medium.law.index(D_LINE_NM) as f32,
        };
        let variant = self.constants(world, placement.object, grouping);
        let steps = u64::from(interior.max_segments * (STEPS_PER_SEGMENT + spectrum.wavelengths.min(bands_per_ray)));
        Some(ClearBody { spectrum, interior, variant, invocations_per_pixel: groups, steps })
    }

    fn draw(&mut self, commands: &mut Commands, context: &mut DrawContext) -> Result<()> {
        let view = context.view;
        let passes = TracePasses {
            list_name: "glass.list-tiles",
            list: self.list.get(context.constants)?,
            trace_name: "glass.trace",
            resume_name: "glass.resume-paths",
            trace: self.trace.get(&context.constants.clone().with("IS_DIAGNOSTIC", view.diagnostic.is_some()))?,
            effect_set: context.draw_depth_layers(commands),
            views: VIEWS,
        };
        context.trace_covered_tiles(commands, passes)
    }
}
