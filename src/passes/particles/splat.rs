//! Compute splatting. Many additive sparks are added to an integer image with atomics, in fixed point, and a second
//! pass resolves those counts into the picture.

use std::cell::Cell;
use std::rc::Rc;

use anyhow::Result;
use glam::Vec3;

use super::batches::{DrawBatch, DrawContext};
use super::curves::CurveLut;
use super::fixed_point::SplatGroup;
use super::splat_bins::{BinPipelines, Bins, SplatJob, between_additions, binning_pays};
use super::style::push_constants;
use super::textures::{SmokeVolume, TextureSets, Textures};
use crate::gpu::blocks::{SplatResolvePush, SpritePush};
use crate::gpu::{
    Access, Adapter, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout,
    Pipeline, STORAGE_READ_WRITE, ScopeBuilder, Stage, Workload, shaders,
};
use crate::passes::Targets;
use crate::scene::Scene;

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
    binned: Option<BinPipelines>,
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
    bins: Option<Bins>,
}

/// What depends on the class of the device. `glsl/particles/splat.glsl` explains the first two.
struct Tuning {
    copies: u32,
    max_pixels_per_invocation: f32,
    bins_dense_swarms: bool,
}

impl Tuning {
    fn of(adapter: &Adapter) -> Self {
        if adapter.is_cpu() {
            // Each core has its own cache, and two that add to the same counts would keep taking them from each other.
            // Its shared memory is the same memory as the image, so binning would save nothing.
            Self { copies: 2, max_pixels_per_invocation: 1024.0, bins_dense_swarms: false }
        } else {
            // A GPU adds in the one cache that all its cores share, and gains from additions that lie side by side.
            Self { copies: 1, max_pixels_per_invocation: 128.0, bins_dense_swarms: true }
        }
    }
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

    /// The counts' share of the barrier before [`Self::splat`]. An atomic addition both reads and writes what
    /// the last pass left there. A new image holds nothing, and so is cleared here.
    pub fn before_splat(&self, commands: &mut Commands) -> ScopeBuilder {
        if !self.counts.is_new.replace(false) {
            return between_additions(&self.counts.image);
        }
        self.counts.clear(commands);
        self.counts
            .image
            .barrier()
            .src(Stage::CLEAR, Access::TRANSFER_WRITE)
            .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE)
            .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::GENERAL)
    }

    /// Adds a batch of `group` to the counts, which must be ready.
    pub fn splat(
        &self,
        commands: &mut Commands,
        context: &DrawContext,
        group: &SplatGroup,
        batch: &DrawBatch,
    ) -> Result<()> {
        let Counts { image, texture_sets, splat_set, bins, .. } = &self.counts;
        let pipelines = self.pipelines_for(group);
        let radiance_per_count = group.fixed_point.radiance_per_count();
        let job = SplatJob {
            counts: image,
            sets: [context.view.frame_set, texture_sets.of(context), &context.sprites.sets[batch.range_index]],
            push: SpritePush { radiance_per_count, ..push_constants(batch, context, image.extent()) },
            steps_per_sprite: WORK_PER_SPRITE + batch.pixels_per_sprite * u64::from(pipelines.channels),
        };
        if let (Some(bins), Some(binned)) = (bins, &pipelines.binned)
            && binning_pays(batch, image.extent())
        {
            return bins.splat(commands, binned, &job);
        }
        let sets = job.sets_with(splat_set);
        let work = Workload::row(job.sprite_count(), job.steps_per_sprite);
        commands.compute_pass("particles.splat", |pass| pass.dispatch(&pipelines.splat, &sets, &job.push, work));
        Ok(())
    }

    /// Splats all the batches but the very first, which the caller has done, and resolves each group.
    pub fn finish(&self, commands: &mut Commands, context: &DrawContext, groups: &[SplatGroup]) -> Result<()> {
        for (index, group) in groups.iter().enumerate() {
            let already_splatted = usize::from(index == 0);
            for batch in &group.batches[already_splatted..] {
                let counts = self.before_splat(commands);
                commands.barrier(
                    "particles.between-splats",
                    "These sparks are added to the zeros that a resolve stored, or to the counts of the batch before. \
                     Atomics need no barrier between them, but the audit cannot tell them from other stores.",
                    [counts],
                );
                self.splat(commands, context, group, batch)?;
            }
            self.resolve(commands, context, group);
        }
        Ok(())
    }

    fn resolve(&self, commands: &mut Commands, context: &DrawContext, group: &SplatGroup) {
        let color = &context.view.targets.color;
        let Counts { image: counts, resolve_set, .. } = &self.counts;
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
        let radiance_per_count =
            group.fixed_point.radiance_per_count() * group.fixed_point.single_hue.unwrap_or(Vec3::ONE);
        let push = SplatResolvePush { pre_exposed_per_count: context.view.pre_exposure * radiance_per_count };
        let pipeline = &self.pipelines_for(group).resolve;
        commands.dispatch("particles.splat-resolve", pipeline, &[resolve_set], &push, color.extent());
    }

    fn pipelines_for(&self, group: &SplatGroup) -> &Pipelines {
        if group.fixed_point.single_hue.is_some() { &self.one_channel } else { &self.three_channels }
    }
}

impl Pipelines {
    fn new(device: &Rc<Device>, scene: &Scene, channels: u32) -> Result<Self> {
        let tuning = Tuning::of(&device.adapter);
        let shape_constants = Constants::default()
            .with("CHANNELS", channels)
            .with("HAS_DEPTH", scene.has_surfaces())
            .with("HAS_SMOKE", SmokeVolume::is_in(scene));
        let splat_constants = shape_constants
            .clone()
            .with("COPIES", tuning.copies)
            .with("MAX_PIXELS_PER_INVOCATION", tuning.max_pixels_per_invocation);
        let resolve_constants = Constants::default().with("CHANNELS", channels).with("COPIES", tuning.copies);
        Ok(Self {
            channels,
            splat: Pipeline::specialized(device, &shaders::PARTICLES_SPLAT_COMP, &splat_constants)?,
            binned: tuning.bins_dense_swarms.then(|| BinPipelines::new(device, &shape_constants)).transpose()?,
            resolve: Pipeline::specialized(device, &shaders::PARTICLES_SPLAT_RESOLVE_COMP, &resolve_constants)?,
        })
    }
}

impl Counts {
    fn new(device: &Rc<Device>, curves: &CurveLut, textures: &Textures, targets: &Targets) -> Result<Self> {
        let tuning = Tuning::of(&device.adapter);
        let size = targets.color.extent().extend(3 * tuning.copies);
        let usage = ImageUsage::STORAGE | ImageUsage::TRANSFER_DST;
        let image = Image::array(device, "particles.counts", size, 1, Format::R32_UINT, usage)?;
        let splat_descriptors = [("counts", Descriptor::Storage(image.whole()))];
        let resolve_descriptors =
            [("counts", Descriptor::Storage(image.whole())), ("color", Descriptor::Storage(targets.color.whole()))];
        Ok(Self {
            texture_sets: textures.sets(device, curves, targets)?,
            splat_set: DescriptorSet::new(device, &shaders::PARTICLES_SPLAT_COMP, 3, &splat_descriptors)?,
            resolve_set: DescriptorSet::new(device, &shaders::PARTICLES_SPLAT_RESOLVE_COMP, 0, &resolve_descriptors)?,
            bins: tuning.bins_dense_swarms.then(|| Bins::new(device, &image)).transpose()?,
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
