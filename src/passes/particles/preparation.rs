//! The small dispatches that come before any sprite of a view is drawn: the light probe, the smoke's slices, and the
//! slabs of the refraction source. None needs another, so all stand between the same two barriers.

use std::rc::Rc;

use anyhow::Result;
use glam::DVec3;

use super::batches::{DrawBatch, DrawContext};
use super::quantiles::{Division, QuantileFinder, Weighting};
use super::ranges::EmitterRange;
use super::textures::{RASTER_STAGES, Textures};
use crate::gpu::blocks::SpriteProbePush;
use crate::gpu::{Access, Commands, Descriptor, DescriptorSet, Device, Layout, Pipeline, Stage, shaders};
use crate::passes::{Targets, scene_constants};
use crate::scene::{Blend, Quality, Scene};

/// Twelve borders lie round eleven slices.
const SLICES: Division =
    Division { row_count: 3, share_per_row: 4.0 / 11.0, share_per_column: 1.0 / 11.0, weighting: Weighting::ByCover };

pub(super) struct Preparation {
    probe_pipeline: Pipeline,
    probe_set: DescriptorSet,
    /// `None` in a scene without smoke.
    slice_finder: Option<QuantileFinder>,
    /// The stages that read the slices last.
    slice_readers: Stage,
    /// `None` if the targets have no refraction source.
    slab_finder: Option<QuantileFinder>,
}

/// What one view needs prepared.
pub(super) struct Wanted<'a> {
    /// Where the probe takes the sunlight, if any sprite is rasterised.
    pub probe_position: Option<DVec3>,
    pub smoke: &'a [DrawBatch],
    /// The batches of the refraction source, if there is one.
    pub refracted: Option<&'a [DrawBatch]>,
}

impl Preparation {
    pub fn new(
        device: &Rc<Device>,
        scene: &Scene,
        quality: Quality,
        textures: &Textures,
        targets: &Targets,
    ) -> Result<Self> {
        let probe_pipeline =
            Pipeline::specialized(device, &shaders::PARTICLES_LIGHT_PROBE_COMP, &scene_constants(scene))?;
        let probe_set = probe_pipeline.set(1, &[("light_probe", Descriptor::Storage(textures.light_probe.whole()))])?;
        let mut slice_finder = None;
        if let Some(volume) = &textures.smoke {
            slice_finder = Some(QuantileFinder::new(device, "particles.smoke-samples", SLICES, &volume.slices)?);
        }
        let mut slab_finder = None;
        if targets.refraction_source.is_some() {
            let output = &targets.particle_slabs;
            slab_finder = Some(QuantileFinder::new(device, "particles.slab-samples", slabs(quality), output)?);
        }
        Ok(Self { probe_pipeline, probe_set, slice_finder, slice_readers: Stage::NONE, slab_finder })
    }

    pub fn resize(&mut self, textures: &Textures, targets: &Targets) -> Result<()> {
        if let (Some(slice_finder), Some(volume)) = (&mut self.slice_finder, &textures.smoke) {
            slice_finder.set_output(&volume.slices)?;
            self.slice_readers = Stage::NONE;
        }
        if let Some(slab_finder) = &mut self.slab_finder {
            slab_finder.set_output(&targets.particle_slabs)?;
        }
        Ok(())
    }

    pub fn record(
        &mut self,
        commands: &mut Commands,
        context: &DrawContext,
        textures: &Textures,
        ranges: &[Rc<EmitterRange>],
        wanted: &Wanted,
    ) {
        let view = context.view;
        let probe = wanted.probe_position.map(|_| &textures.light_probe);
        let slices = textures.smoke.as_ref().filter(|_| context.is_among_smoke).map(|volume| &volume.slices);
        let slabs = wanted.refracted.map(|_| &view.targets.particle_slabs);
        // Smoke is rasterised, so a view that needs no probe has no slices either.
        if probe.is_none() && slabs.is_none() {
            return;
        }

        let before = [
            probe.map(|probe| {
                probe.barrier().src(RASTER_STAGES, Access::NONE).layout(Layout::UNDEFINED, Layout::GENERAL)
            }),
            slices.map(|slices| slices.barrier().src(self.slice_readers, Access::NONE)),
            slabs.map(|slabs| slabs.barrier().src(Stage::COMPUTE_SHADER, Access::NONE)),
        ];
        commands.barrier(
            "particles.before-preparation",
            "The light probe and the depths of the slices and slabs are overwritten, once the shaders of the view \
             before have read them.",
            before.into_iter().flatten().map(|scope| scope.dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)),
        );

        if let Some(position) = wanted.probe_position {
            let sets = [view.lit_frame_set, &self.probe_set];
            let push = SpriteProbePush { position: (position - view.camera.eye).as_vec3() };
            let extent = textures.light_probe.extent();
            commands.dispatch("particles.light-probe", &self.probe_pipeline, &sets, &push, extent);
        }
        if let (Some(slice_finder), Some(_)) = (&mut self.slice_finder, slices) {
            let smoke_ranges = ranges.iter().filter(|range| range.layer.blend == Blend::Alpha).count();
            slice_finder.find(commands, context, wanted.smoke, smoke_ranges);
            self.slice_readers = Stage::VERTEX_SHADER | context.splat_stage;
        }
        if let (Some(slab_finder), Some(refracted)) = (&mut self.slab_finder, wanted.refracted) {
            slab_finder.find(commands, context, refracted, ranges.len());
        }

        let after = [
            probe.map(|probe| {
                probe
                    .barrier()
                    .dst(RASTER_STAGES, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)
            }),
            slices.map(|slices| slices.barrier().dst(self.slice_readers, Access::SHADER_STORAGE_READ)),
            slabs.map(|slabs| slabs.barrier().dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ)),
        ];
        commands.barrier(
            "particles.preparation-to-draw",
            "Smoke samples the new light probe in the vertex stage, and surfaces in the fragment stage. Sprites are \
             placed among the new slices, and refracted rays among the new slabs.",
            after.into_iter().flatten().map(|scope| scope.src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)),
        );
    }
}

/// Each slab has a row with its front, its middle and its back.
fn slabs(quality: Quality) -> Division {
    let row_count = quality.pick([1, 2, 3, 3]);
    Division {
        row_count,
        share_per_row: 1.0 / row_count as f32,
        share_per_column: 0.5 / row_count as f32,
        weighting: Weighting::ByRange,
    }
}
