//! Prefilters an environment map: a mip chain for rough reflections, and an irradiance map for diffuse light.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::bake::bake;
use crate::gpu::{Commands, Descriptor, DescriptorSet, Device, Image, Pipeline, Sampler, shaders};

pub(super) const IRRADIANCE_SIZE: UVec2 = UVec2::new(64, 32);

pub(super) struct Prefilter {
    downsample: Pipeline,
    /// The set at index `i` reads mip level `i`, and writes level `i + 1`.
    downsample_sets: Vec<DescriptorSet>,
    convolve: Pipeline,
    convolve_set: DescriptorSet,
}

impl Prefilter {
    /// The irradiance will be convolved from the first mip level that fits within `max_convolved_size`.
    pub fn new(device: &Rc<Device>, panorama: &Image, irradiance: &Image, max_convolved_size: UVec2) -> Result<Self> {
        let downsample = Pipeline::compute(device, &shaders::ENVIRONMENT_DOWNSAMPLE_COMP)?;
        let mut downsample_sets = Vec::new();
        for level in 1..panorama.mips() {
            let descriptors = [
                ("finer", Descriptor::Sampled(panorama.mip(level - 1), Sampler::Nearest)),
                ("baked", Descriptor::Storage(panorama.mip(level))),
            ];
            downsample_sets.push(downsample.set(1, &descriptors)?);
        }

        let mut levels = (0..panorama.mips()).map(|level| panorama.mip(level));
        let coarse = levels.find(|level| level.extent.cmple(max_convolved_size).all());
        let descriptors = [
            ("coarse", Descriptor::Sampled(coarse.expect("the last level is one texel"), Sampler::Nearest)),
            ("baked", Descriptor::Storage(irradiance.whole())),
        ];
        let convolve = Pipeline::compute(device, &shaders::ENVIRONMENT_IRRADIANCE_COMP)?;
        let convolve_set = convolve.set(1, &descriptors)?;
        Ok(Self { downsample, downsample_sets, convolve, convolve_set })
    }

    /// The images must be those that [`Self::new`] was given.
    pub fn run(&self, commands: &mut Commands, panorama: &Image, irradiance: &Image) {
        for (finer, set) in self.downsample_sets.iter().enumerate() {
            let level = panorama.mip(finer + 1);
            bake(commands, "environment.downsample", &self.downsample, &[set], &(), level, level.extent);
        }
        let sets = [&self.convolve_set];
        bake(commands, "environment.irradiance", &self.convolve, &sets, &(), irradiance.whole(), IRRADIANCE_SIZE);
    }
}
