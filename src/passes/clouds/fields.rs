//! The noise that clouds are modelled from, made once. Both queues read it, and none writes it again.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec3;

use super::blue_noise::{BLUE_NOISE, SIDE};
use crate::gpu::bake::{bake, upload};
use crate::gpu::{
    Buffer, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Pipeline, Sampler,
    shaders,
};

pub struct Fields {
    tiles: [Image; 4],
    blue_noise: Image,
}

impl Fields {
    pub fn new(commands: &mut Commands) -> Result<Self> {
        let device = commands.gpu();
        let flat = (&shaders::CLOUDS_FIELD_COMP, "IS_WEATHER", Format::R16G16B16A16_SFLOAT);
        let solid = (&shaders::CLOUDS_VOLUME_COMP, "IS_SHAPE", Format::R16_SFLOAT);
        let mut tile = |name, size: UVec3, (shader, constant, format), is_main: bool| {
            let image = Image::shared(&device, name, size, format, ImageUsage::SAMPLED | ImageUsage::STORAGE)?;
            let pipeline = Pipeline::specialized(&device, shader, &Constants::default().with(constant, is_main))?;
            let set = pipeline.set(1, &[("baked", Descriptor::Storage(image.whole()))])?;
            bake(commands, name, &pipeline, &[&set], &(), image.whole(), size.truncate());
            anyhow::Ok(image)
        };
        let tiles = [
            tile("clouds.weather", UVec3::new(512, 512, 1), flat, true)?,
            tile("clouds.shape", UVec3::splat(128), solid, true)?,
            tile("clouds.detail", UVec3::splat(32), solid, false)?,
            tile("clouds.turbulence", UVec3::new(128, 128, 1), flat, false)?,
        ];
        let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
        // The shadow pass never reads it, but binds it on the compute queue with the rest of the set.
        let size = UVec3::new(SIDE as u32, SIDE as u32, 1);
        let blue_noise = Image::shared(&device, "clouds.blue-noise", size, Format::R32_SFLOAT, usage)?;
        upload(commands, "clouds.blue-noise", &BLUE_NOISE, blue_noise.whole())?;
        Ok(Self { tiles, blue_noise })
    }

    /// Set 2 of `glsl/clouds/density.glsl`.
    pub fn bind(&self, device: &Rc<Device>, model: &Buffer) -> Result<DescriptorSet> {
        let [weather, shape, detail, turbulence] =
            self.tiles.each_ref().map(|tile| Descriptor::Sampled(tile.whole(), Sampler::Tiled));
        let descriptors = [
            ("model", Descriptor::Buffer(model.whole())),
            ("weather", weather),
            ("shape", shape),
            ("detail", detail),
            ("turbulence", turbulence),
            ("blue_noise", Descriptor::Sampled(self.blue_noise.whole(), Sampler::Nearest)),
        ];
        DescriptorSet::new(device, &shaders::CLOUDS_MARCH_COMP, 2, &descriptors)
    }
}
