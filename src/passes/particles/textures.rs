//! What sprites sample: the layers' curves, a tile of noise, and a small copy of the scene's light.

use std::rc::Rc;

use anyhow::Result;
use glam::{DVec3, UVec2};

use super::look::{CURVE_LENGTH, baked_curves};
use crate::gpu::blocks::SurroundingsPush;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Pipeline, Sampler, Stage,
    Target, shaders,
};
use crate::passes::{RenderView, Targets, scene_constants};
use crate::scene::Scene;

const RASTER_STAGES: Stage = Stage::from_raw(Stage::VERTEX_SHADER.as_raw() | Stage::FRAGMENT_SHADER.as_raw());

pub struct Textures {
    pub curves: Image,
    billows: Image,
    surroundings: Target,
    probe: (Pipeline, DescriptorSet),
}

/// An image for the curves of every layer, and the texels to fill it with.
pub fn curves(device: &Rc<Device>, name: &str, scene: &Scene) -> Result<(Image, Vec<[f32; 4]>)> {
    let texels: Vec<_> = scene.layers().flat_map(|(_, layer)| baked_curves(layer)).collect();
    let size = UVec2::new(CURVE_LENGTH as u32, (texels.len() / CURVE_LENGTH) as u32);
    let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
    Ok((Image::new(device, name, size, Format::R32G32B32A32_SFLOAT, usage)?, texels))
}

impl Textures {
    pub fn new(commands: &mut Commands, scene: &Scene) -> Result<Self> {
        let device = commands.gpu();
        let computed = |name, side, format| {
            Image::new(&device, name, UVec2::splat(side), format, ImageUsage::SAMPLED | ImageUsage::STORAGE)
        };
        let (curves, texels) = curves(&device, "particles.curves", scene)?;
        let billows = computed("particles.billows", 512, Format::R16G16B16A16_SFLOAT)?;
        let surroundings = Target::new(computed("particles.surroundings", 32, Format::R32G32B32A32_SFLOAT)?);
        let probe = Pipeline::specialized(&device, &shaders::PARTICLES_SURROUNDINGS_COMP, &scene_constants(scene))?;
        let probe_set = probe.set(1, &[("surroundings", Descriptor::Storage(surroundings.whole()))])?;
        let pipeline = Pipeline::compute(&device, &shaders::PARTICLES_BILLOWS_COMP)?;
        let set = pipeline.set(1, &[("billows", Descriptor::Storage(billows.whole()))])?;

        commands.barrier(
            "particles.before-bake",
            "The new textures have no layout, and each needs the one that it is written in.",
            [
                curves
                    .barrier()
                    .dst(Stage::COPY, Access::TRANSFER_WRITE)
                    .layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL),
                billows
                    .barrier()
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .layout(Layout::UNDEFINED, Layout::GENERAL),
            ],
        );
        commands.upload_image("particles.curves", &texels, curves.whole())?;
        commands.dispatch("particles.billows", &pipeline, &[&set], &(), billows.extent());
        commands.barrier(
            "particles.bake-to-draw",
            "Both drawing stages sample the curves, and the fragment stage the billows.",
            [
                curves
                    .barrier()
                    .src(Stage::COPY, Access::TRANSFER_WRITE)
                    .dst(RASTER_STAGES, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL),
                billows
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL),
            ],
        );
        Ok(Self { curves, billows, surroundings, probe: (probe, probe_set) })
    }

    /// Set 1 of `style.glsl`.
    pub fn set(&self, device: &Rc<Device>, curves: &Image, targets: &Targets) -> Result<DescriptorSet> {
        let images = [
            ("curves", Descriptor::Sampled(curves.whole(), Sampler::Linear)),
            ("billows", Descriptor::Sampled(self.billows.whole(), Sampler::Tiled)),
            ("depth", Descriptor::Sampled(targets.depth.whole(), Sampler::Nearest)),
            ("surroundings", Descriptor::Sampled(self.surroundings.whole(), Sampler::Tiled)),
        ];
        DescriptorSet::new(device, &shaders::PARTICLES_DRAW_FRAG, 1, &images)
    }

    /// Takes the light of the environment, and that of the sun as it reaches `place`.
    pub fn look_round(&self, commands: &mut Commands, shot: &RenderView, place: DVec3) {
        let ((pipeline, set), map) = (&self.probe, &self.surroundings);
        commands.barrier(
            "particles.reuse-surroundings",
            "The map is overwritten, once the sprites of the frame before have been lit by it.",
            [map.overwritten_in_compute()],
        );
        let push = SurroundingsPush { place: (place - shot.camera.eye).as_vec3() };
        commands.dispatch("particles.surroundings", pipeline, &[shot.lit_frame_set, set], &push, map.extent());
        commands.barrier(
            "particles.surroundings-to-draw",
            "Smoke is lit in the vertex stage, and surfaces in the fragment stage.",
            [map.next_use(RASTER_STAGES, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
    }
}
