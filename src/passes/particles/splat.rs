//! Many small additive sprites, counted into an integer image in compute.

use std::rc::Rc;

use anyhow::Result;
use glam::{UVec2, Vec3};

use super::drawing::Brush;
use super::look::style;
use super::plan::Stroke;
use super::textures::{self, Textures};
use crate::gpu::bake;
use crate::gpu::blocks::{SpritePush, TallyPush};
use crate::gpu::{
    Access, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout,
    STORAGE_READ_WRITE, Sampler, Stage, Target, Variants, Workload, shaders,
};
use crate::passes::Targets;
use crate::scene::Scene;

/// The counts are three times as wide and twice as high, and nearly every device stops at 16,384.
pub const WIDEST_PICTURE: u32 = 4096;

pub struct Splatter {
    splat: Variants,
    tally: Variants,
    /// The painter's are visible to the raster stages only.
    curves: Image,
    /// Something in the scene can hide a sprite.
    has_depth: bool,
    bound: Bound,
}

struct Bound {
    counts: Target,
    splat_sets: [DescriptorSet; 2],
    tally_set: DescriptorSet,
}

impl Splatter {
    pub fn new(commands: &mut Commands, scene: &Scene, textures: &Textures, targets: &Targets) -> Result<Self> {
        let device = commands.gpu();
        let (curves, texels) = textures::curves(&device, "particles.splat-curves", scene)?;
        bake::upload(commands, "particles.curves", &texels, curves.whole())?;
        Ok(Self {
            splat: Variants::new(&device, &shaders::PARTICLES_SPLAT_COMP),
            tally: Variants::new(&device, &shaders::PARTICLES_TALLY_COMP),
            bound: bind(&device, &curves, textures, targets)?,
            has_depth: scene.has_surfaces(),
            curves,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, textures: &Textures, targets: &Targets) -> Result<()> {
        self.bound = bind(device, &self.curves, textures, targets)?;
        Ok(())
    }

    pub fn draw(&mut self, commands: &mut Commands, Brush { shot, sprites }: &Brush, stroke: &Stroke) -> Result<()> {
        let (Bound { counts, splat_sets, tally_set }, Targets { color, depth, .. }) = (&self.bound, shot.targets);
        let layer = &stroke.band.layer;
        // No pixel can overflow, even with every sprite on it at its brightest. A float holds 24 bits.
        let per_sprite = (u32::MAX / stroke.band.slots.len() as u32 - 2).min(1 << 22) as f32;
        let brightest = layer.color.0.iter().map(|key| key.1.linear().max_element()).fold(0.0, f32::max);
        let unit = (brightest * (layer.intensity.peak() * layer.alpha.peak()) as f32 / per_sprite).max(1e-30);
        let first = layer.color.0[0].1;
        let (channels, hue) = if layer.color.0.iter().all(|key| key.1 == first) {
            (1, first.linear() / brightest.max(1e-30))
        } else {
            (3, Vec3::ONE)
        };

        let channel_constant = Constants::default().with::<u32>("CHANNELS", channels);

        commands.barrier(
            "particles.reuse-counts",
            "The counts are cleared, once the last tally has read them.",
            [counts.discard_for(Stage::CLEAR, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL)],
        );
        commands.clear_image("particles.clear", counts.whole());
        commands.barrier(
            "particles.before-splat",
            "An atomic addition both reads and writes the cleared counts. Sprites fade against the scene's depth.",
            [counts.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL), depth.sampled_in_compute()],
        );
        let (pipeline, push) = (
            self.splat.get(&channel_constant.clone().with("HAS_DEPTH", self.has_depth))?,
            SpritePush { unit, ..style(stroke, shot, color.extent()) },
        );
        let sets = [shot.frame_set, &splat_sets[0], &sprites[stroke.index], &splat_sets[1]];
        let work = Workload::row(stroke.slots.len() as u32, 16 + stroke.pixels_each * u64::from(channels));
        commands.compute_pass("particles.splat", |pass| pass.dispatch(pipeline, &sets, &push, work));
        commands.barrier(
            "particles.splat-to-tally",
            "The tally samples the finished counts, and adds their light to the colour.",
            [counts.sampled_in_compute(), color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL)],
        );
        let push = TallyPush { unit: unit * hue, per_sprite };
        commands.dispatch("particles.tally", self.tally.get(&channel_constant)?, &[tally_set], &push, color.extent());
        Ok(())
    }
}

fn bind(device: &Rc<Device>, curves: &Image, textures: &Textures, targets: &Targets) -> Result<Bound> {
    let size = UVec2::new(3 * targets.color.extent().x.min(WIDEST_PICTURE), 2 * targets.color.extent().y);
    let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
    let counts = Target::new(Image::new(device, "particles.counts", size, Format::R32_UINT, usage)?);
    let added_to = [("counts", Descriptor::Storage(counts.whole()))];
    let tallied = [
        ("counts", Descriptor::Sampled(counts.whole(), Sampler::Nearest)),
        ("color", Descriptor::Storage(targets.color.whole())),
    ];
    Ok(Bound {
        splat_sets: [
            textures.set(device, curves, targets)?,
            DescriptorSet::new(device, &shaders::PARTICLES_SPLAT_COMP, 3, &added_to)?,
        ],
        tally_set: DescriptorSet::new(device, &shaders::PARTICLES_TALLY_COMP, 0, &tallied)?,
        counts,
    })
}
