//! One lookup table (LUT) of the atmosphere, with the compute shader that fills it.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::bake::bake;
use crate::gpu::blocks::AirPush;
use crate::gpu::{
    Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Pipeline, Sampler, Shader,
};

pub(super) struct LutInfo<'a> {
    /// The name of both the image and the pass.
    pub name: &'static str,
    pub shader: &'static Shader,
    pub constants: Constants,
    pub format: Format,
    pub slice_size: UVec2,
    /// Slices lie side by side in the image. One invocation fills the same texel in all of them.
    pub slices: u32,
    /// The other LUTs that the shader samples from set 1, by their names in GLSL.
    pub inputs: Vec<(&'static str, Descriptor<'a>)>,
}

pub(crate) struct Lut {
    pub image: Image,
    name: &'static str,
    slice_size: UVec2,
    pipeline: Pipeline,
    set: DescriptorSet,
}

impl Lut {
    pub(super) fn new(device: &Rc<Device>, info: LutInfo) -> Result<Self> {
        let size = info.slice_size * UVec2::new(info.slices, 1);
        let image = Image::new(device, info.name, size, info.format, ImageUsage::SAMPLED | ImageUsage::STORAGE)?;
        let pipeline = Pipeline::specialized(device, info.shader, &info.constants)?;
        let mut descriptors = info.inputs;
        descriptors.push(("lut", Descriptor::Storage(image.whole())));
        let set = pipeline.set(1, &descriptors)?;
        Ok(Self { image, name: info.name, slice_size: info.slice_size, pipeline, set })
    }

    pub(super) fn sampled(&self) -> Descriptor<'_> {
        Descriptor::Sampled(self.image.whole(), Sampler::Linear)
    }

    /// Fills the image. Only a LUT that follows the camera needs set 0.
    pub(super) fn bake(&self, commands: &mut Commands, lit_frame_set: Option<&DescriptorSet>, air: &AirPush) {
        let sets: Vec<_> = lit_frame_set.into_iter().chain([&self.set]).collect();
        bake(commands, self.name, &self.pipeline, &sets, air, self.image.whole(), self.slice_size);
    }
}
