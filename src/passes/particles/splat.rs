//! Compute splatting. Many small additive sprites are added to an integer image with atomics, in fixed point, and a
//! second pass resolves those counts into the picture.

use std::cell::Cell;
use std::rc::Rc;

use anyhow::Result;
use glam::{UVec2, Vec3};

use super::batches::{DrawBatch, DrawContext, MAX_SPLAT_PICTURE_WIDTH};
use super::curves::CurveLut;
use super::ranges::EmitterRange;
use super::style::push_constants;
use super::textures::{SmokeVolume, TextureSets, Textures};
use crate::gpu::blocks::{SplatResolvePush, SpritePush};
use crate::gpu::{
    Access, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Pipeline,
    STORAGE_READ_WRITE, Stage, Workload, shaders,
};
use crate::passes::Targets;
use crate::scene::Scene;

/// A float holds 24 bits, so one sprite's count leaves two of them for the dither.
const MAX_COUNT_PER_SPRITE: u32 = 1 << 22;
/// An estimate of the work of projecting one sprite.
const WORK_PER_SPRITE: u64 = 16;

pub(super) struct Splatter {
    /// The rasteriser's table is visible only to the raster stages, so the compute stage has one of its own.
    pub curves: CurveLut,
    /// Whether the pipelines read the scene's depth, which they do only if something can hide a sprite.
    pub tests_depth: bool,
    /// Both kinds are built at once, because an edit of a colour can move a layer from one to the other.
    one_channel: Pipelines,
    three_channels: Pipelines,
    counts: Counts,
}

struct Pipelines {
    channels: u32,
    splat: Pipeline,
    resolve: Pipeline,
}

/// The integer image, and the sets that change with the size of the picture.
struct Counts {
    image: Image,
    /// A new image is cleared before its first use. From then on each resolve leaves it at zero.
    is_new: Cell<bool>,
    texture_sets: TextureSets,
    splat_set: DescriptorSet,
    resolve_set: DescriptorSet,
}

/// How one range's light is turned into counts.
struct FixedPoint {
    radiance_per_count: f32,
    /// The colour of a ramp that has only one, scaled to a peak of 1. Such a ramp needs only one channel.
    single_hue: Option<Vec3>,
}

impl Splatter {
    pub fn new(device: &Rc<Device>, scene: &Scene, textures: &Textures, targets: &Targets) -> Result<Self> {
        let curves = CurveLut::new(device, "particles.splat-curves", scene, Stage::COMPUTE_SHADER)?;
        Ok(Self {
            tests_depth: scene.has_surfaces(),
            one_channel: Pipelines::new(device, scene, 1)?,
            three_channels: Pipelines::new(device, scene, 3)?,
            counts: Counts::new(device, &curves, textures, targets)?,
            curves,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, textures: &Textures, targets: &Targets) -> Result<()> {
        self.counts = Counts::new(device, &self.curves, textures, targets)?;
        Ok(())
    }

    pub fn draw(&self, commands: &mut Commands, context: &DrawContext, batch: &DrawBatch) {
        let Targets { color, depth, .. } = context.view.targets;
        let Counts { image: counts, texture_sets, splat_set, resolve_set, .. } = &self.counts;
        let FixedPoint { radiance_per_count, single_hue } = FixedPoint::of(&batch.range);
        let pipelines = if single_hue.is_some() { &self.one_channel } else { &self.three_channels };

        let zeroed = if self.counts.is_new.replace(false) {
            self.counts.clear(commands);
            counts
                .barrier()
                .src(Stage::CLEAR, Access::TRANSFER_WRITE)
                .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::GENERAL)
        } else {
            counts
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .layout(Layout::GENERAL, Layout::GENERAL)
        };
        commands.barrier(
            "particles.before-splat",
            "An atomic addition both reads and writes the counts, which the last resolve or the first clear left at \
             zero. Sprites fade against the scene's depth.",
            [
                zeroed.dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE),
                depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            ],
        );
        let sets =
            [context.view.frame_set, texture_sets.of(context), &context.sprites.sets[batch.range_index], splat_set];
        let push = SpritePush { radiance_per_count, ..push_constants(batch, context, color.extent()) };
        let atomics_per_sprite = batch.pixels_per_sprite * u64::from(pipelines.channels);
        let work = Workload::row(batch.slots.len() as u32, WORK_PER_SPRITE + atomics_per_sprite);
        commands.compute_pass("particles.splat", |pass| pass.dispatch(&pipelines.splat, &sets, &push, work));

        commands.barrier(
            "particles.splat-to-resolve",
            "The resolve loads the finished counts and stores zeros over them, and adds their light to the colour.",
            [
                counts
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE)
                    .layout(Layout::GENERAL, Layout::GENERAL),
                color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
            ],
        );
        let hue = single_hue.unwrap_or(Vec3::ONE);
        let push = SplatResolvePush { pre_exposed_per_count: context.view.pre_exposure * radiance_per_count * hue };
        commands.dispatch("particles.splat-resolve", &pipelines.resolve, &[resolve_set], &push, color.extent());
    }
}

impl Pipelines {
    fn new(device: &Rc<Device>, scene: &Scene, channels: u32) -> Result<Self> {
        let resolve_constants = Constants::default().with("CHANNELS", channels);
        let splat_constants = resolve_constants
            .clone()
            .with("HAS_DEPTH", scene.has_surfaces())
            .with("HAS_SMOKE", SmokeVolume::is_in(scene));
        Ok(Self {
            channels,
            splat: Pipeline::specialized(device, &shaders::PARTICLES_SPLAT_COMP, &splat_constants)?,
            resolve: Pipeline::specialized(device, &shaders::PARTICLES_SPLAT_RESOLVE_COMP, &resolve_constants)?,
        })
    }
}

impl Counts {
    fn new(device: &Rc<Device>, curves: &CurveLut, textures: &Textures, targets: &Targets) -> Result<Self> {
        // A pixel's three channels lie side by side, and `splat.comp` fills two copies of the picture's rows.
        let picture_size = targets.color.extent();
        let size = UVec2::new(3 * picture_size.x.min(MAX_SPLAT_PICTURE_WIDTH), 2 * picture_size.y);
        let usage = ImageUsage::STORAGE | ImageUsage::TRANSFER_DST;
        let image = Image::new(device, "particles.counts", size, Format::R32_UINT, usage)?;
        let splat_descriptors = [("counts", Descriptor::Storage(image.whole()))];
        let resolve_descriptors =
            [("counts", Descriptor::Storage(image.whole())), ("color", Descriptor::Storage(targets.color.whole()))];
        Ok(Self {
            texture_sets: textures.sets(device, curves, targets)?,
            splat_set: DescriptorSet::new(device, &shaders::PARTICLES_SPLAT_COMP, 3, &splat_descriptors)?,
            resolve_set: DescriptorSet::new(device, &shaders::PARTICLES_SPLAT_RESOLVE_COMP, 0, &resolve_descriptors)?,
            image,
            is_new: Cell::new(true),
        })
    }

    fn clear(&self, commands: &mut Commands) {
        commands.barrier(
            "particles.before-clear",
            "The new image has no layout, and a clear needs one. Nothing has used it, so nothing is waited for.",
            [self
                .image
                .barrier()
                .src(Stage::NONE, Access::NONE)
                .dst(Stage::CLEAR, Access::TRANSFER_WRITE)
                .layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL)],
        );
        commands.clear_image("particles.clear", self.image.whole());
    }
}

impl FixedPoint {
    fn of(range: &EmitterRange) -> Self {
        let layer = &range.layer;
        // No pixel can overflow, even with every sprite on it at its brightest and rounded up.
        let max_count_per_sprite = (u32::MAX / range.slot_count - 2).min(MAX_COUNT_PER_SPRITE) as f32;
        let colors: Vec<Vec3> = layer.color.0.iter().map(|(_age, color)| color.linear()).collect();
        let peak_color = colors.iter().map(|color| color.max_element()).fold(0.0, f32::max);
        let peak_radiance = peak_color * (layer.intensity.peak() * layer.alpha.peak()) as f32;
        let has_one_color = !range.is_tinted() && colors.iter().all(|color| *color == colors[0]);
        // The lower bounds keep a black layer from dividing by zero.
        Self {
            radiance_per_count: (peak_radiance / max_count_per_sprite).max(1e-30),
            single_hue: has_one_color.then(|| colors[0] / peak_color.max(1e-30)),
        }
    }
}
