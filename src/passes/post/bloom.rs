//! Bloom: the picture is downsampled through one mip chain, and upsampled back through another.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::source::source_set;
use crate::gpu::blocks::BloomDownPush;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, ImageView, Layout, Pipeline,
    Sampler, Stage, shaders,
};

/// The coarsest level has about this many rows, so the glow has one size at any resolution.
const COARSEST_ROWS: u32 = 6;

pub(super) struct Bloom {
    downsample: Pipeline,
    upsample: Pipeline,
    chains: Chains,
}

struct Chains {
    /// Each level is the one before at half the size.
    halved: Image,
    /// Each level mixes a level of `halved` with all coarser ones. The coarsest has none, so this is a level shorter.
    mixed: Image,
    /// There is one for each level of `halved`.
    halved_sets: Vec<HalvedSets>,
    /// There is one for each level of `mixed`.
    upsample_sets: Vec<DescriptorSet>,
}

/// The sets that bind one level of the halved chain to the downsampling shader.
struct HalvedSets {
    as_source: DescriptorSet,
    as_output: DescriptorSet,
}

impl Bloom {
    pub fn new(device: &Rc<Device>, picture_size: UVec2) -> Result<Self> {
        Ok(Self {
            downsample: Pipeline::compute(device, &shaders::POST_BLOOM_DOWN_COMP)?,
            upsample: Pipeline::compute(device, &shaders::POST_BLOOM_UP_COMP)?,
            chains: Chains::new(device, picture_size)?,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, picture_size: UVec2) -> Result<()> {
        self.chains = Chains::new(device, picture_size)?;
        Ok(())
    }

    /// The blurred light at half size, with the exposure applied.
    pub fn result(&self) -> &ImageView {
        self.chains.mixed.mip(0)
    }

    /// Leaves [`Self::result`] ready to be sampled.
    pub fn draw(&self, commands: &mut Commands, source: &DescriptorSet, exposure: f32) {
        let Chains { halved, mixed, halved_sets, upsample_sets } = &self.chains;
        commands.barrier(
            "bloom.reuse-chains",
            "Every level is stored anew, once the frame before has finished sampling it.",
            [halved, mixed].map(|chain| {
                chain
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .layout(Layout::UNDEFINED, Layout::GENERAL)
            }),
        );

        let mut finer = source;
        for (level, sets) in halved_sets.iter().enumerate() {
            let output = halved.mip(level);
            // The first halving applies the exposure, and the later ones inherit it.
            let push = BloomDownPush { exposure: if level == 0 { exposure } else { 1.0 } };
            commands.dispatch("bloom.down", &self.downsample, &[finer, &sets.as_output], &push, output.extent);
            commands.barrier(
                "bloom.down-to-sample",
                "The next halving, and later the way back up, sample the level that was just stored.",
                [output
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
            );
            finer = &sets.as_source;
        }

        for (level, set) in upsample_sets.iter().enumerate().rev() {
            let output = mixed.mip(level);
            commands.dispatch("bloom.up", &self.upsample, &[set], &(), output.extent);
            commands.barrier(
                "bloom.up-to-sample",
                "The next finer mix, or at the top the tone map, samples the level that was just stored.",
                [output
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
            );
        }
    }
}

impl Chains {
    fn new(device: &Rc<Device>, picture_size: UVec2) -> Result<Self> {
        let size = (picture_size / 2).max(UVec2::splat(2));
        let levels = (size.y / COARSEST_ROWS).max(2).ilog2() + 1;
        let format = Format::R16G16B16A16_SFLOAT;
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
        let halved = Image::with_mips(device, "bloom.halved", size, levels, format, usage)?;
        let mixed = Image::with_mips(device, "bloom.mixed", size, levels - 1, format, usage)?;

        let mut halved_sets = Vec::new();
        for level in 0..halved.mips() {
            let output = [("halved", Descriptor::Storage(halved.mip(level)))];
            halved_sets.push(HalvedSets {
                as_source: source_set(device, halved.mip(level))?,
                as_output: DescriptorSet::new(device, &shaders::POST_BLOOM_DOWN_COMP, 1, &output)?,
            });
        }

        let mut upsample_sets = Vec::new();
        for level in 0..mixed.mips() {
            let coarser_chain = if level + 1 < mixed.mips() { &mixed } else { &halved };
            let descriptors = [
                ("coarser", Descriptor::Sampled(coarser_chain.mip(level + 1), Sampler::Linear)),
                ("level", Descriptor::Sampled(halved.mip(level), Sampler::Linear)),
                ("mixed", Descriptor::Storage(mixed.mip(level))),
            ];
            upsample_sets.push(DescriptorSet::new(device, &shaders::POST_BLOOM_UP_COMP, 1, &descriptors)?);
        }
        Ok(Self { halved, mixed, halved_sets, upsample_sets })
    }
}
