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

pub(super) struct NoiseTextures {
    weather: Image,
    shape: Image,
    detail: Image,
    turbulence: Image,
    blue_noise: Image,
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
        Ok(Self {
            weather: bake_texture(commands, "clouds.weather", &weather, UVec3::new(512, 512, 1))?,
            shape: bake_texture(commands, "clouds.shape", &shape, UVec3::splat(128))?,
            detail: bake_texture(commands, "clouds.detail", &detail, UVec3::splat(32))?,
            turbulence: bake_texture(commands, "clouds.turbulence", &turbulence, UVec3::new(128, 128, 1))?,
            blue_noise: upload_blue_noise(commands)?,
        })
    }

    /// Makes set 2 of `glsl/clouds/model.glsl`, which keeps the textures alive.
    pub fn model_set(&self, device: &Rc<Device>, uniforms: &Buffer) -> Result<DescriptorSet> {
        let descriptors = [
            ("clouds", Descriptor::Buffer(uniforms.whole())),
            ("weather_map", Descriptor::Sampled(self.weather.whole(), Sampler::Tiled)),
            ("shape_noise", Descriptor::Sampled(self.shape.whole(), Sampler::Tiled)),
            ("detail_noise", Descriptor::Sampled(self.detail.whole(), Sampler::Tiled)),
            ("turbulence_noise", Descriptor::Sampled(self.turbulence.whole(), Sampler::Tiled)),
            ("blue_noise", Descriptor::Sampled(self.blue_noise.whole(), Sampler::Nearest)),
        ];
        DescriptorSet::new(device, &shaders::CLOUDS_MARCH_COMP, 2, &descriptors)
    }
}

/// A 2D texture has four channels, and a 3D texture has one. Each invocation fills one column.
fn bake_texture(commands: &mut Commands, name: &'static str, pipeline: &Pipeline, size: UVec3) -> Result<Image> {
    let format = if size.z == 1 { Format::R16G16B16A16_SFLOAT } else { Format::R16_SFLOAT };
    let image = Image::shared(&commands.gpu(), name, size, format, ImageUsage::SAMPLED | ImageUsage::STORAGE)?;
    let set = pipeline.set(1, &[("baked", Descriptor::Storage(image.whole()))])?;
    bake(commands, name, pipeline, &[&set], &(), image.whole(), size.truncate());
    Ok(image)
}

/// The shadow pass never reads the blue noise. It does bind it with the rest of set 2, on the compute queue, so this
/// image too is shared between the queue families.
fn upload_blue_noise(commands: &mut Commands) -> Result<Image> {
    let size = UVec3::new(SIDE as u32, SIDE as u32, 1);
    let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
    let image = Image::shared(&commands.gpu(), "clouds.blue-noise", size, Format::R32_SFLOAT, usage)?;
    upload(commands, "clouds.blue-noise", &BLUE_NOISE, image.whole())?;
    Ok(image)
}
