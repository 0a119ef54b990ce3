//! The noise textures that clouds are modelled from. They are baked once, and then both queues only read them.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec3;

use super::blue_noise::{BLUE_NOISE, SIDE};
use crate::gpu::bake::{bake, upload};
use crate::gpu::{
    Buffer, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Pipeline, Sampler,
    shaders,
};

/// A volume is an array, in which a texel holds its own slice and the next. `glsl/clouds/model.glsl` says why.
const SLICE_PAIRS: Format = Format::R8G8_UNORM;

pub(super) struct NoiseTextures {
    weather_quads: Image,
    shape: Image,
    detail: Image,
    turbulence: Image,
    pub blue_noise: Image,
}

impl NoiseTextures {
    pub fn bake(commands: &mut Commands) -> Result<Self> {
        let device = commands.gpu();
        let map_pipeline = |is_weather: bool| {
            let constants = Constants::default().with("IS_WEATHER", is_weather);
            Pipeline::specialized(&device, &shaders::CLOUDS_NOISE_2D_COMP, &constants)
        };
        let volume_pipeline = |is_shape: bool| {
            let constants = Constants::default().with("IS_SHAPE", is_shape);
            Pipeline::specialized(&device, &shaders::CLOUDS_NOISE_3D_COMP, &constants)
        };
        let weather = map_pipeline(true)?;
        let turbulence = map_pipeline(false)?;
        let shape = volume_pipeline(true)?;
        let detail = volume_pipeline(false)?;
        let weather =
            bake_texture(commands, "clouds.weather", &weather, UVec3::new(512, 512, 1), Format::R8G8B8A8_UNORM)?;
        Ok(Self {
            weather_quads: bake_weather_quads(commands, &weather)?,
            shape: bake_texture(commands, "clouds.shape", &shape, UVec3::splat(128), SLICE_PAIRS)?,
            detail: bake_texture(commands, "clouds.detail", &detail, UVec3::splat(32), SLICE_PAIRS)?,
            turbulence: bake_texture(
                commands,
                "clouds.turbulence",
                &turbulence,
                UVec3::new(128, 128, 1),
                Format::R8G8B8A8_UNORM,
            )?,
            blue_noise: upload_blue_noise(commands)?,
        })
    }

    /// Makes set 2 of `glsl/clouds/model.glsl`, which keeps the textures alive.
    pub fn model_set(&self, device: &Rc<Device>, uniforms: &Buffer) -> Result<DescriptorSet> {
        let descriptors = [
            ("clouds", Descriptor::Buffer(uniforms.whole())),
            ("weather_quads", Descriptor::Sampled(self.weather_quads.whole(), Sampler::Nearest)),
            ("shape_noise", Descriptor::Sampled(self.shape.whole(), Sampler::Tiled)),
            ("detail_noise", Descriptor::Sampled(self.detail.whole(), Sampler::Tiled)),
            ("turbulence_noise", Descriptor::Sampled(self.turbulence.whole(), Sampler::Tiled)),
            ("blue_noise", Descriptor::Sampled(self.blue_noise.whole(), Sampler::Nearest)),
        ];
        DescriptorSet::new(device, &shaders::CLOUDS_MARCH_COMP, 2, &descriptors)
    }
}

/// Each invocation fills one column.
fn bake_texture(
    commands: &mut Commands,
    name: &'static str,
    pipeline: &Pipeline,
    size: UVec3,
    format: Format,
) -> Result<Image> {
    let image = Image::shared(&commands.gpu(), name, size, format, ImageUsage::SAMPLED | ImageUsage::STORAGE)?;
    let set = pipeline.set(1, &[("baked", Descriptor::Storage(image.whole()))])?;
    bake(commands, name, pipeline, &[&set], &(), image.whole(), size.truncate());
    Ok(image)
}

/// `glsl/clouds/weather_quads.comp` describes the result.
fn bake_weather_quads(commands: &mut Commands, weather: &Image) -> Result<Image> {
    let device = commands.gpu();
    let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE;
    let quads = Image::shared(&device, "clouds.weather-quads", weather.extent().extend(4), weather.format, usage)?;
    let pipeline = Pipeline::compute(&device, &shaders::CLOUDS_WEATHER_QUADS_COMP)?;
    let descriptors = [
        ("weather", Descriptor::Sampled(weather.whole(), Sampler::Nearest)),
        ("baked", Descriptor::Storage(quads.whole())),
    ];
    let set = pipeline.set(1, &descriptors)?;
    bake(commands, "clouds.weather-quads", &pipeline, &[&set], &(), quads.whole(), quads.extent());
    Ok(quads)
}

fn upload_blue_noise(commands: &mut Commands) -> Result<Image> {
    let size = UVec3::new(SIDE as u32, SIDE as u32, 1);
    let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
    let image = Image::shared(&commands.gpu(), "clouds.blue-noise", size, Format::R32_SFLOAT, usage)?;
    upload(commands, "clouds.blue-noise", &BLUE_NOISE, image.whole())?;
    Ok(image)
}
