//! The two kinds of lookup table (LUT) of the atmosphere, each with the compute shader that fills it.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::bake::bake;
use crate::gpu::blocks::AirPush;
use crate::gpu::{
    Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Pipeline, Sampler, Shader,
    shaders,
};

/// A LUT that depends only on the air.
pub(crate) struct AirLut {
    pub image: Image,
    name: &'static str,
    pipeline: Pipeline,
    set: DescriptorSet,
}

pub(super) struct AirLutInfo<'a> {
    /// The name of both the image and the pass.
    pub name: &'static str,
    pub shader: &'static Shader,
    pub format: Format,
    pub size: UVec2,
    /// The other LUTs that the shader samples from set 1, by their names in GLSL.
    pub inputs: Vec<(&'static str, Descriptor<'a>)>,
}

impl AirLut {
    pub(super) fn new(device: &Rc<Device>, info: AirLutInfo) -> Result<Self> {
        let image = lut_image(device, info.name, info.size, info.format)?;
        let pipeline = Pipeline::compute(device, info.shader)?;
        let mut descriptors = info.inputs;
        descriptors.push(("lut", Descriptor::Storage(image.whole())));
        let set = pipeline.set(1, &descriptors)?;
        Ok(Self { image, name: info.name, pipeline, set })
    }

    pub(super) fn sampled(&self) -> Descriptor<'_> {
        Descriptor::Sampled(self.image.whole(), Sampler::Linear)
    }

    pub(super) fn bake(&self, commands: &mut Commands, air: &AirPush) {
        bake(commands, self.name, &self.pipeline, &[&self.set], air, self.image.whole(), self.image.extent());
    }
}

/// A LUT that follows the camera's altitude and the sun.
pub(crate) struct ViewLut {
    /// A renewal draws one, while frames in flight read the other.
    pub sides: [Image; 2],
    name: &'static str,
    slice_size: UVec2,
    pipeline: Pipeline,
    sets: [DescriptorSet; 2],
}

pub(super) struct ViewLutInfo {
    /// The name of both the images and the pass.
    pub name: &'static str,
    pub slice_size: UVec2,
    /// Slices lie side by side in the image, one for each distance. One invocation fills the same texel in all of them.
    pub slices: u32,
}

impl ViewLut {
    pub(super) fn new(device: &Rc<Device>, info: ViewLutInfo, multiple_scattering: &AirLut) -> Result<Self> {
        let ViewLutInfo { name, slice_size, slices } = info;
        let size = slice_size * UVec2::new(slices, 1);
        let new_image = || lut_image(device, name, size, Format::R16G16B16A16_SFLOAT);
        let sides = [new_image()?, new_image()?];
        let constants = Constants::default().with("IS_AERIAL_PERSPECTIVE", slices > 1);
        let pipeline = Pipeline::specialized(device, &shaders::SKY_VIEW_LUT_COMP, &constants)?;
        let new_set = |image: &Image| {
            let descriptors =
                [("multiple_scattering", multiple_scattering.sampled()), ("lut", Descriptor::Storage(image.whole()))];
            pipeline.set(1, &descriptors)
        };
        let sets = [new_set(&sides[0])?, new_set(&sides[1])?];
        Ok(Self { sides, name, slice_size, pipeline, sets })
    }

    /// Stores one side, which must be in the layout `GENERAL`. The shader finds the transmittance LUT in set 0.
    pub(super) fn draw(&self, commands: &mut Commands, sky_frame_set: &DescriptorSet, side: usize, air: &AirPush) {
        commands.dispatch(self.name, &self.pipeline, &[sky_frame_set, &self.sets[side]], air, self.slice_size);
    }
}

/// Both queues read the LUTs at the same time, which only concurrent sharing allows.
fn lut_image(device: &Rc<Device>, name: &str, size: UVec2, format: Format) -> Result<Image> {
    Image::shared(device, name, size.extend(1), format, ImageUsage::SAMPLED | ImageUsage::STORAGE)
}
