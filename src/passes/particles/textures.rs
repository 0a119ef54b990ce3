//! The textures that all sprites share: a tile of billow noise, and a light probe.

use std::rc::Rc;

use anyhow::Result;
use glam::{DVec3, UVec2};

use super::curves::CurveLut;
use crate::gpu::blocks::SpriteProbePush;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Pipeline, Sampler, Stage,
    shaders,
};
use crate::passes::{RenderView, Targets, scene_constants};
use crate::scene::Scene;

pub(super) const RASTER_STAGES: Stage =
    Stage::from_raw(Stage::VERTEX_SHADER.as_raw() | Stage::FRAGMENT_SHADER.as_raw());

const NOISE_SIZE: UVec2 = UVec2::splat(512);
const PROBE_SIZE: UVec2 = UVec2::splat(32);

pub(super) struct Textures {
    billow_noise: Image,
    /// A small copy of the scene's light. The scene's own light maps are visible only to compute shaders.
    light_probe: Image,
    probe_pipeline: Pipeline,
    probe_set: DescriptorSet,
}

impl Textures {
    pub fn new(commands: &mut Commands, scene: &Scene) -> Result<Self> {
        let device = commands.gpu();
        let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE;
        let light_probe = Image::new(&device, "particles.light-probe", PROBE_SIZE, Format::R32G32B32A32_SFLOAT, usage)?;
        let constants = scene_constants(scene);
        let probe_pipeline = Pipeline::specialized(&device, &shaders::PARTICLES_LIGHT_PROBE_COMP, &constants)?;
        let probe_set = probe_pipeline.set(1, &[("light_probe", Descriptor::Storage(light_probe.whole()))])?;
        Ok(Self { billow_noise: bake_billow_noise(commands)?, light_probe, probe_pipeline, probe_set })
    }

    /// Makes set 1 of `style.glsl`.
    pub fn set(&self, device: &Rc<Device>, curves: &CurveLut, targets: &Targets) -> Result<DescriptorSet> {
        let descriptors = [
            ("curves", Descriptor::Sampled(curves.image.whole(), Sampler::Linear)),
            ("billows", Descriptor::Sampled(self.billow_noise.whole(), Sampler::Tiled)),
            ("depth", Descriptor::Sampled(targets.depth.whole(), Sampler::Nearest)),
            ("light_probe", Descriptor::Sampled(self.light_probe.whole(), Sampler::Tiled)),
        ];
        DescriptorSet::new(device, &shaders::PARTICLES_DRAW_FRAG, 1, &descriptors)
    }

    /// Fills the probe with the light of the environment, and that of the sun as it reaches `position`.
    pub fn capture_light_probe(&self, commands: &mut Commands, view: &RenderView, position: DVec3) {
        commands.barrier(
            "particles.reuse-light-probe",
            "The light probe is overwritten, once the sprites that were drawn before have sampled it.",
            [self
                .light_probe
                .barrier()
                .src(RASTER_STAGES, Access::NONE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .layout(Layout::UNDEFINED, Layout::GENERAL)],
        );
        let sets = [view.lit_frame_set, &self.probe_set];
        let push = SpriteProbePush { position: (position - view.camera.eye).as_vec3() };
        commands.dispatch("particles.light-probe", &self.probe_pipeline, &sets, &push, PROBE_SIZE);
        commands.barrier(
            "particles.light-probe-to-draw",
            "Smoke samples the new light probe in the vertex stage, and surfaces sample it in the fragment stage.",
            [self
                .light_probe
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(RASTER_STAGES, Access::SHADER_SAMPLED_READ)
                .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
    }
}

fn bake_billow_noise(commands: &mut Commands) -> Result<Image> {
    let device = commands.gpu();
    let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE;
    let noise = Image::new(&device, "particles.billows", NOISE_SIZE, Format::R16G16B16A16_SFLOAT, usage)?;
    let pipeline = Pipeline::compute(&device, &shaders::PARTICLES_BILLOWS_COMP)?;
    let set = pipeline.set(1, &[("billows", Descriptor::Storage(noise.whole()))])?;
    commands.barrier(
        "particles.before-bake",
        "The new noise texture has no layout, and storing to it needs GENERAL. Nothing has used it, so nothing is \
         waited for.",
        [noise
            .barrier()
            .src(Stage::NONE, Access::NONE)
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            .layout(Layout::UNDEFINED, Layout::GENERAL)],
    );
    commands.dispatch("particles.billows", &pipeline, &[&set], &(), NOISE_SIZE);
    commands.barrier(
        "particles.bake-to-draw",
        "The sprites' fragment shaders sample the noise that was just stored.",
        [noise
            .barrier()
            .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            .dst(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ)
            .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
    );
    Ok(noise)
}
