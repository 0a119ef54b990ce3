//! Bloom: the picture is downsampled through a mip chain, and each level is then mixed with the coarser ones, in place.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::source::source_set;
use crate::gpu::blocks::BloomDownPush;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, ImageView, Layout, Pipeline,
    STORAGE_READ_WRITE, Sampler, Stage, shaders,
};

/// The coarsest level has about this many rows, so the glow has one size at any resolution.
const COARSEST_ROWS: u32 = 6;

pub(super) struct Bloom {
    downsample: Pipeline,
    upsample: Pipeline,
    chain: Chain,
}

struct Chain {
    /// Each level is the one before at half the size.
    image: Image,
    /// There is one for each level.
    downsample_sets: Vec<DownsampleSets>,
    /// There is one for each level but the coarsest, which has nothing to be mixed with.
    upsample_sets: Vec<DescriptorSet>,
}

/// The sets that bind one level to the downsampling shader.
struct DownsampleSets {
    as_source: DescriptorSet,
    as_output: DescriptorSet,
}

impl Bloom {
    pub fn new(device: &Rc<Device>, picture_size: UVec2) -> Result<Self> {
        Ok(Self {
            downsample: Pipeline::compute(device, &shaders::POST_BLOOM_DOWN_COMP)?,
            upsample: Pipeline::compute(device, &shaders::POST_BLOOM_UP_COMP)?,
            chain: Chain::new(device, picture_size)?,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, picture_size: UVec2) -> Result<()> {
        self.chain = Chain::new(device, picture_size)?;
        Ok(())
    }

    /// The blurred light at half size, with the exposure applied.
    pub fn result(&self) -> &ImageView {
        self.chain.image.mip(0)
    }

    /// Leaves [`Self::result`] ready to be sampled.
    pub fn draw(&self, commands: &mut Commands, source: &DescriptorSet, exposure: f32) {
        let Chain { image, downsample_sets, upsample_sets } = &self.chain;
        let stored_to_sampled = |level: usize| {
            image
                .mip(level)
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)
        };
        let sampled_to_updated = |level: usize| {
            image
                .mip(level)
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::NONE)
                .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE)
                .layout(Layout::SHADER_READ_ONLY_OPTIMAL, Layout::GENERAL)
        };

        commands.barrier(
            "bloom.reuse-chain",
            "Every level is stored anew, once the frame before has finished sampling it.",
            [image
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::NONE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .layout(Layout::UNDEFINED, Layout::GENERAL)],
        );
        let mut finer = source;
        for (level, sets) in downsample_sets.iter().enumerate() {
            if level > 0 {
                commands.barrier(
                    "bloom.down-to-sample",
                    "The next halving samples the level that was just stored.",
                    [stored_to_sampled(level - 1)],
                );
            }
            // The first halving applies the exposure, and the later ones inherit it.
            let push = BloomDownPush { exposure: if level == 0 { exposure } else { 1.0 } };
            commands.dispatch(
                "bloom.down",
                &self.downsample,
                &[finer, &sets.as_output],
                &push,
                image.mip(level).extent,
            );
            finer = &sets.as_source;
        }

        for (level, set) in upsample_sets.iter().enumerate().rev() {
            commands.barrier(
                "bloom.before-up",
                "The mix samples the coarser level that was just stored, and updates its own level, which the way \
                 down must have finished sampling.",
                [stored_to_sampled(level + 1), sampled_to_updated(level)],
            );
            commands.dispatch("bloom.up", &self.upsample, &[set], &(), image.mip(level).extent);
        }
        commands.barrier(
            "bloom.up-to-sample",
            "The tone map samples the finest level, which was just stored.",
            [stored_to_sampled(0)],
        );
    }
}

impl Chain {
    fn new(device: &Rc<Device>, picture_size: UVec2) -> Result<Self> {
        let size = (picture_size / 2).max(UVec2::splat(2));
        let levels = (size.y / COARSEST_ROWS).max(2).ilog2() + 1;
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
        let image = Image::with_mips(device, "bloom.chain", size, levels, Format::R16G16B16A16_SFLOAT, usage)?;

        let mut downsample_sets = Vec::new();
        for level in 0..image.mips() {
            let output = [("halved", Descriptor::Storage(image.mip(level)))];
            downsample_sets.push(DownsampleSets {
                as_source: source_set(device, image.mip(level))?,
                as_output: DescriptorSet::new(device, &shaders::POST_BLOOM_DOWN_COMP, 1, &output)?,
            });
        }

        let mut upsample_sets = Vec::new();
        for level in 0..image.mips() - 1 {
            let descriptors = [
                ("coarser", Descriptor::Sampled(image.mip(level + 1), Sampler::Linear)),
                ("level", Descriptor::Storage(image.mip(level))),
            ];
            upsample_sets.push(DescriptorSet::new(device, &shaders::POST_BLOOM_UP_COMP, 1, &descriptors)?);
        }
        Ok(Self { image, downsample_sets, upsample_sets })
    }
}
