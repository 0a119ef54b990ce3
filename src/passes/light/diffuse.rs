//! Finds the cells' surfaces, and traces their rays.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::cells::{Cells, fetched, sampled_to_overwritten, stored, stored_to_sampled};
use super::photons::Photons;
use crate::gpu::blocks::{BouncePush, CellSurfacesPush, ShadowRaysPush};
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Image, Layout, STORAGE_READ_WRITE, Stage, Variants, Workload,
    shaders,
};
use crate::passes::traced_light::GBuffer;
use crate::passes::{RenderView, Targets, scene_constants};
use crate::scene::{Environment, Object, Scene};
use crate::world::{ObjectPose, World};

pub(super) struct DiffuseTracer {
    surfaces: Variants,
    shadows: Variants,
    bounce: Variants,
    photons: Photons,
    sets: Sets,
}

struct Sets {
    surfaces: DescriptorSet,
    /// Set 3 of `glsl/light/surfaces.comp`. It is `None` in a scene with no opaque object.
    gbuffer: Option<DescriptorSet>,
    shadows: DescriptorSet,
    bounce: DescriptorSet,
}

impl DiffuseTracer {
    pub fn new(
        device: &Rc<Device>,
        world: &World,
        cells: &Cells,
        targets: &Targets,
        gbuffer: Option<GBuffer>,
    ) -> Result<Self> {
        let surfaces =
            if gbuffer.is_some() { &shaders::LIGHT_SURFACES_COMP } else { &shaders::LIGHT_FLOOR_SURFACES_COMP };
        Ok(Self {
            surfaces: Variants::new(device, surfaces),
            shadows: Variants::new(device, &shaders::LIGHT_SHADOWS_COMP),
            bounce: Variants::new(device, &shaders::LIGHT_BOUNCE_COMP),
            photons: Photons::new(device, world, cells)?,
            sets: Sets::new(device, cells, targets, gbuffer)?,
        })
    }

    pub fn resize(
        &mut self,
        device: &Rc<Device>,
        cells: &Cells,
        targets: &Targets,
        gbuffer: Option<GBuffer>,
    ) -> Result<()> {
        self.sets = Sets::new(device, cells, targets, gbuffer)?;
        self.photons.resize(device, cells)
    }

    /// Leaves the samples and the photon sums ready to be fetched in compute.
    pub fn trace(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        poses: &[ObjectPose],
        cells: &Cells,
        object_pixels: Option<Range<UVec2>>,
    ) -> Result<()> {
        self.find_surfaces(commands, view, world, cells, object_pixels)?;

        let photon_batches = self.photons.plan(commands.frames, view, world, poses);
        let sums_access = if photon_batches > 0 { STORAGE_READ_WRITE } else { Access::SHADER_SAMPLED_READ };
        commands.barrier(
            "light.surfaces-to-rays",
            "The rays start from the surfaces that were just stored, and the later steps fetch those too. They \
             overwrite the samples that the last filter has read. Photons and the list of glossy tiles add to the \
             zeros that were stored for them.",
            [
                stored_to_sampled(&cells.surfaces),
                stored_to_sampled(&cells.motion),
                sampled_to_overwritten(&cells.shadow_samples),
                sampled_to_overwritten(&cells.bounce_samples),
                cells
                    .photon_sums
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, sums_access),
                cells
                    .glossy_dispatch
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE),
            ],
        );

        let scene = &world.loaded.scene;
        let constants = scene_constants(scene);
        let steps_per_ray = world.steps_per_ray();
        let shadow_constants = constants.clone().with("HAS_CLEAR_CASTERS", has_clear_casters(scene));
        let sets = [view.ray_frame_set(), &self.sets.shadows];
        // A sky has no lamps, and the light of a spell is too small to need more than one ray.
        let has_lamps = !matches!(scene.environment, Environment::Sky(_));
        let push = ShadowRaysPush { count: if has_lamps { view.light_budget.shadow_rays } else { 1 } };
        let steps_each = u64::from(2 * push.count + 2) * steps_per_ray;
        let workload = Workload { invocations: cells.extent(), steps_each };
        commands.dispatch("light.shadows", self.shadows.get(&shadow_constants)?, &sets, &push, workload);

        // A diffuse path needs few rays to cross a clear body, since it takes one side of each surface.
        let bounces = view.light_budget.bounces;
        let push = BouncePush { bounces: bounces as i32, max_rays: bounces + view.light_budget.max_rays / 2 };
        let sets = [view.ray_frame_set(), &self.sets.bounce];
        let workload =
            Workload { invocations: cells.extent(), steps_each: u64::from(2 * push.max_rays) * steps_per_ray };
        commands.dispatch("light.bounce", self.bounce.get(&constants)?, &sets, &push, workload);

        let mut to_filter = vec![stored_to_sampled(&cells.shadow_samples), stored_to_sampled(&cells.bounce_samples)];
        if photon_batches > 0 {
            self.photons.send(commands, view, world, photon_batches)?;
            let sums = cells.photon_sums.barrier().src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE);
            to_filter.push(sums.dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ));
        }
        commands.barrier(
            "light.rays-to-filter",
            "The filter fetches what the rays of its neighbours found.",
            to_filter,
        );
        Ok(())
    }

    fn find_surfaces(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        cells: &Cells,
        object_pixels: Option<Range<UVec2>>,
    ) -> Result<()> {
        commands.barrier(
            "light.before-surfaces",
            "The cells take their positions from the finished depth. Their surfaces, the lobes, the photon sums and \
             the list of glossy tiles are overwritten, once the last view has used them.",
            [
                view.targets.depth.next_use(
                    Stage::COMPUTE_SHADER,
                    Access::SHADER_SAMPLED_READ,
                    Layout::SHADER_READ_ONLY_OPTIMAL,
                ),
                sampled_to_overwritten(&cells.surfaces),
                sampled_to_overwritten(&cells.motion),
                cells.lobes.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
                cells
                    .photon_sums
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE),
                cells
                    .glossy_dispatch
                    .barrier()
                    .src(Stage::DRAW_INDIRECT | Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE),
            ],
        );
        let pipeline = self.surfaces.get(&scene_constants(&world.loaded.scene))?;
        if let (Some(gbuffer_set), Some(pixels)) = (&self.sets.gbuffer, object_pixels) {
            let sets = [view.lit_frame_set, &self.sets.surfaces, world.table_set(view.slot), gbuffer_set];
            let push = CellSurfacesPush { pixel_start: pixels.start.as_ivec2(), pixel_end: pixels.end.as_ivec2() };
            commands.dispatch("light.surfaces", pipeline, &sets, &push, cells.extent());
        } else {
            commands.dispatch(
                "light.surfaces",
                pipeline,
                &[view.lit_frame_set, &self.sets.surfaces],
                &(),
                cells.extent(),
            );
        }
        Ok(())
    }
}

impl Sets {
    fn new(device: &Rc<Device>, cells: &Cells, targets: &Targets, gbuffer: Option<GBuffer>) -> Result<Self> {
        let surfaces = [
            ("depth", fetched(&targets.depth)),
            ("cell_surfaces", stored(&cells.surfaces)),
            ("cell_motion", stored(&cells.motion)),
            ("lobes", stored(&cells.lobes)),
            ("photon_sums", Descriptor::Buffer(cells.photon_sums.whole())),
            ("glossy_dispatch", Descriptor::Buffer(cells.glossy_dispatch.whole())),
        ];
        let gbuffer_set = |gbuffer: GBuffer| {
            let images = [("visibility", fetched(gbuffer.visibility)), ("gbuffer_normals", fetched(gbuffer.normals))];
            DescriptorSet::new(device, &shaders::LIGHT_SURFACES_COMP, 3, &images)
        };
        let ray_set = |found: &Image| {
            let images = [("cell_surfaces", fetched(&cells.surfaces)), ("found", stored(found))];
            DescriptorSet::new(device, &shaders::LIGHT_SHADOWS_COMP, 1, &images)
        };
        Ok(Self {
            surfaces: DescriptorSet::new(device, &shaders::LIGHT_SURFACES_COMP, 1, &surfaces)?,
            gbuffer: gbuffer.map(gbuffer_set).transpose()?,
            shadows: ray_set(&cells.shadow_samples)?,
            bounce: ray_set(&cells.bounce_samples)?,
        })
    }
}

/// Whether a shadow ray may meet something that lets light through.
pub(crate) fn has_clear_casters(scene: &Scene) -> bool {
    let lets_light_through = |object: &Object| object.material.is_clear() || object.material.is_blended();
    scene.objects.iter().any(|object| object.shades_rays() && lets_light_through(object))
}
