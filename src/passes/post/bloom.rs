//! Bloom: the picture is halved down one mip chain, and mixed back up another.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::blocks::BloomDownPush;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, ImageView, Layout, Pipeline,
    Sampler, Stage, shaders,
};

/// The coarsest level has about this many rows, so the glow has one size at any resolution.
const COARSEST_ROWS: u32 = 6;

pub struct Bloom {
    down: Pipeline,
    up: Pipeline,
    chains: Chains,
}

struct Chains {
    halved: Image,
    /// One level shorter: the coarsest level has nothing to be mixed with.
    mixed: Image,
    /// For each level of `halved`, the sets that read it and write it.
    halving: Vec<[DescriptorSet; 2]>,
    mixing: Vec<DescriptorSet>,
}

impl Bloom {
    pub fn new(device: &Rc<Device>, size: UVec2) -> Result<Self> {
        let down = Pipeline::compute(device, &shaders::POST_BLOOM_DOWN_COMP)?;
        let up = Pipeline::compute(device, &shaders::POST_BLOOM_UP_COMP)?;
        Ok(Self { chains: Chains::new(device, &down, &up, size)?, down, up })
    }

    pub fn resize(&mut self, device: &Rc<Device>, size: UVec2) -> Result<()> {
        self.chains = Chains::new(device, &self.down, &self.up, size)?;
        Ok(())
    }

    /// The scattered light, exposed, at half size.
    pub fn result(&self) -> &ImageView {
        self.chains.mixed.mip(0)
    }

    pub fn scatter(&self, commands: &mut Commands, source: &DescriptorSet, exposure: f32) {
        let Chains { halved, mixed, halving, mixing } = &self.chains;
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
        let stored_to_sampled = |level: &ImageView| {
            level
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)
        };

        let (mut finer, mut push) = (source, BloomDownPush { exposure });
        for (level, [read, write]) in halving.iter().enumerate() {
            commands.dispatch("bloom.down", &self.down, &[finer, write], &push, halved.mip(level).extent);
            let why = "The next halving, and later the way back up, sample the level that was just stored.";
            commands.barrier("bloom.down-to-sample", why, [stored_to_sampled(halved.mip(level))]);
            (finer, push) = (read, BloomDownPush { exposure: 1.0 });
        }
        for (level, set) in mixing.iter().enumerate().rev() {
            commands.dispatch("bloom.up", &self.up, &[set], &(), mixed.mip(level).extent);
            let why = "The next finer mix, or at the top the tone map, samples the level that was just stored.";
            commands.barrier("bloom.up-to-sample", why, [stored_to_sampled(mixed.mip(level))]);
        }
    }
}

impl Chains {
    fn new(device: &Rc<Device>, down: &Pipeline, up: &Pipeline, picture: UVec2) -> Result<Self> {
        let size = (picture / 2).max(UVec2::splat(2));
        let levels = (size.y / COARSEST_ROWS).max(2).ilog2() + 1;
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
        let chain = |name, levels| Image::with_mips(device, name, size, levels, Format::R16G16B16A16_SFLOAT, usage);
        let (halved, mixed) = (chain("bloom.halved", levels)?, chain("bloom.mixed", levels - 1)?);

        let sampled = |level| Descriptor::Sampled(level, Sampler::Linear);
        let halving = |level| {
            Ok([down.set(0, &[("source", sampled(level))])?, down.set(1, &[("halved", Descriptor::Storage(level))])?])
        };
        let mixing = |level: usize| {
            let coarser = if level + 1 < mixed.mips() { &mixed } else { &halved }.mip(level + 1);
            let result = ("mixed", Descriptor::Storage(mixed.mip(level)));
            up.set(1, &[("coarser", sampled(coarser)), ("level", sampled(halved.mip(level))), result])
        };
        let halving = (0..halved.mips()).map(|level| halving(halved.mip(level))).collect::<Result<_>>()?;
        let mixing = (0..mixed.mips()).map(mixing).collect::<Result<_>>()?;
        Ok(Self { halved, mixed, halving, mixing })
    }
}
