//! Tile binning, which spares a dense swarm of sparks most of its atomic additions to the image.
//! `glsl/particles/splat_bins.glsl` describes the four passes.

use std::cell::Cell;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::batches::DrawBatch;
use crate::gpu::blocks::{AllocateBinsPush, BinChunk, BinPlace, BinTotals, FillBinsPush, SpritePush};
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Constants, Descriptor, DescriptorSet, Device, Image, Layout, Memory,
    Pipeline, STORAGE_READ_WRITE, ScopeBuilder, Stage, Workload, shaders,
};

/// These two are the same in `glsl/particles/splat_bins.glsl`.
const BIN_SIDE: u32 = 16;
const SPLATS_PER_CHUNK: u32 = 512;
/// A longer range is binned in several rounds, so that the lists take 12 MB whatever the scene.
const MAX_SPLATS_PER_ROUND: u32 = 1 << 20;
const MAX_WORKGROUPS: u32 = 16_384;
/// One invocation sums a splat of up to this many pixels. A larger one is not binned.
const MAX_BINNED_PIXELS: f32 = 1024.0;

/// Wider sparks would reach out of the window in shared memory.
const MAX_MEAN_PIXELS: u64 = 24 * 24;
/// Binning saves only the additions that fall on the same pixel, so the sparks must cover the picture this often.
const MIN_OVERDRAW: u64 = 2;
/// Fewer additions than these take a GPU less time than three more passes and their barriers would.
const MIN_ADDITIONS: u64 = 4 << 20;

/// Whether a batch in a picture of this size is dense enough to be binned.
pub(super) fn binning_pays(batch: &DrawBatch, picture_size: UVec2) -> bool {
    let additions = batch.slots.len() as u64 * batch.pixels_per_sprite;
    let is_dense = additions >= MIN_OVERDRAW * picture_size.as_u64vec2().element_product();
    is_dense && additions >= MIN_ADDITIONS && batch.pixels_per_sprite <= MAX_MEAN_PIXELS
}

pub(super) struct BinPipelines {
    count: Pipeline,
    allocate: Pipeline,
    fill: Pipeline,
    splat: Pipeline,
}

impl BinPipelines {
    /// `shape` has the constants of `glsl/particles/splat_shape.glsl`.
    pub fn new(device: &Rc<Device>, shape: &Constants) -> Result<Self> {
        let count = shape.clone().with("COPIES", 1).with("MAX_PIXELS_PER_INVOCATION", MAX_BINNED_PIXELS);
        let splat = shape.clone().with("MAX_WORKGROUPS", MAX_WORKGROUPS);
        Ok(Self {
            count: Pipeline::specialized(device, &shaders::PARTICLES_COUNT_BINS_COMP, &count)?,
            allocate: Pipeline::compute(device, &shaders::PARTICLES_ALLOCATE_BINS_COMP)?,
            fill: Pipeline::compute(device, &shaders::PARTICLES_FILL_BINS_COMP)?,
            splat: Pipeline::specialized(device, &shaders::PARTICLES_SPLAT_BINS_COMP, &splat)?,
        })
    }
}

/// One batch, as both routes of the splat take it.
pub(super) struct SplatJob<'a> {
    /// The image that it is added to, which must be ready.
    pub counts: &'a Image,
    /// The sets of the frame, the textures and the sprites.
    pub sets: [&'a DescriptorSet; 3],
    pub push: SpritePush,
    /// An estimate of the steps that one sprite takes.
    pub steps_per_sprite: u64,
}

impl<'a> SplatJob<'a> {
    pub fn sets_with(&self, own_set: &'a DescriptorSet) -> [&'a DescriptorSet; 4] {
        let [frame_set, texture_set, sprite_set] = self.sets;
        [frame_set, texture_set, sprite_set, own_set]
    }

    pub fn sprite_count(&self) -> u32 {
        self.push.slots.y - self.push.slots.x
    }
}

/// The buffers of the counting sort, for one size of picture.
pub(super) struct Bins {
    bin_count: u32,
    bin_counts: Buffer,
    /// New counts are zeroed before their first use. From then on each allocation leaves them at zero.
    is_new: Cell<bool>,
    bin_starts: Buffer,
    places: Buffer,
    sorted_slots: Buffer,
    chunks: Buffer,
    totals: Buffer,
    count_set: DescriptorSet,
    allocate_set: DescriptorSet,
    fill_set: DescriptorSet,
    splat_set: DescriptorSet,
}

impl Bins {
    pub fn new(device: &Rc<Device>, counts: &Image) -> Result<Self> {
        let bin_count = counts.extent().map(|side| side.div_ceil(BIN_SIDE)).element_product();
        let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::TRANSFER_DST;
        let list = |name, length: u32, entry_bytes| {
            Buffer::new(device, name, length as usize * entry_bytes, usage, Memory::Device)
        };
        let bin_counts = list("particles.bin-counts", bin_count, size_of::<u32>())?;
        let bin_starts = list("particles.bin-starts", bin_count, size_of::<u32>())?;
        let places = list("particles.bin-places", MAX_SPLATS_PER_ROUND, size_of::<BinPlace>())?;
        let sorted_slots = list("particles.sorted-slots", MAX_SPLATS_PER_ROUND, size_of::<u32>())?;
        let chunks = list("particles.bin-chunks", max_chunks(bin_count, MAX_SPLATS_PER_ROUND), size_of::<BinChunk>())?;
        let totals = list("particles.bin-totals", 1, size_of::<BinTotals>())?;

        let count_descriptors = [
            ("counts", Descriptor::Storage(counts.whole())),
            ("bin_counts", Descriptor::Buffer(bin_counts.whole())),
            ("places", Descriptor::Buffer(places.whole())),
            ("totals", Descriptor::Buffer(totals.whole())),
        ];
        let allocate_descriptors = [
            ("bin_counts", Descriptor::Buffer(bin_counts.whole())),
            ("totals", Descriptor::Buffer(totals.whole())),
            ("bin_starts", Descriptor::Buffer(bin_starts.whole())),
            ("chunks", Descriptor::Buffer(chunks.whole())),
        ];
        let fill_descriptors = [
            ("places", Descriptor::Buffer(places.whole())),
            ("bin_starts", Descriptor::Buffer(bin_starts.whole())),
            ("sorted_slots", Descriptor::Buffer(sorted_slots.whole())),
        ];
        let splat_descriptors = [
            ("counts", Descriptor::Storage(counts.whole())),
            ("totals", Descriptor::Buffer(totals.whole())),
            ("chunks", Descriptor::Buffer(chunks.whole())),
            ("sorted_slots", Descriptor::Buffer(sorted_slots.whole())),
        ];
        Ok(Self {
            count_set: DescriptorSet::new(device, &shaders::PARTICLES_COUNT_BINS_COMP, 3, &count_descriptors)?,
            allocate_set: DescriptorSet::new(device, &shaders::PARTICLES_ALLOCATE_BINS_COMP, 0, &allocate_descriptors)?,
            fill_set: DescriptorSet::new(device, &shaders::PARTICLES_FILL_BINS_COMP, 0, &fill_descriptors)?,
            splat_set: DescriptorSet::new(device, &shaders::PARTICLES_SPLAT_BINS_COMP, 3, &splat_descriptors)?,
            bin_count,
            bin_counts,
            is_new: Cell::new(true),
            bin_starts,
            places,
            sorted_slots,
            chunks,
            totals,
        })
    }

    /// Adds a batch to the counts by way of the bins.
    pub fn splat(&self, commands: &mut Commands, pipelines: &BinPipelines, job: &SplatJob) -> Result<()> {
        let slots = job.push.slots;
        for first in (slots.x..slots.y).step_by(MAX_SPLATS_PER_ROUND as usize) {
            let push = SpritePush { slots: UVec2::new(first, slots.y.min(first + MAX_SPLATS_PER_ROUND)), ..job.push };
            let round = SplatJob { push, ..*job };
            self.before_count(commands, (first > slots.x).then_some(job.counts))?;
            self.sort(commands, pipelines, &round);
            self.sum_chunks(commands, pipelines, &round);
        }
        Ok(())
    }

    /// `added_to` is the image, if the round before has just added to it.
    fn before_count(&self, commands: &mut Commands, added_to: Option<&Image>) -> Result<()> {
        let bin_counts = if self.is_new.replace(false) {
            commands.upload_buffer(
                "particles.zero-bins",
                &vec![0_u32; self.bin_count as usize],
                &self.bin_counts.whole(),
            )?;
            self.bin_counts.barrier().src(Stage::COPY, Access::TRANSFER_WRITE)
        } else {
            self.bin_counts.barrier().src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
        };
        let scopes = [
            bin_counts.dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE),
            read_to_overwritten(&self.places),
            read_to_overwritten(&self.totals),
        ];
        commands.barrier(
            "particles.before-count-bins",
            "The counting adds to the zeros that were left in the bins, and overwrites the places and the totals that \
             the last round has read.",
            scopes.into_iter().chain(added_to.map(between_additions)),
        );
        Ok(())
    }

    fn sort(&self, commands: &mut Commands, pipelines: &BinPipelines, job: &SplatJob) {
        let work = Workload::row(job.sprite_count(), job.steps_per_sprite);
        commands.dispatch("particles.count-bins", &pipelines.count, &job.sets_with(&self.count_set), &job.push, work);

        commands.barrier(
            "particles.count-to-allocate",
            "The allocation loads and zeroes the finished counts, and adds to the totals that were just zeroed. It \
             overwrites the starts and the chunks that the last round has read.",
            [
                stored_to(&self.bin_counts, STORAGE_READ_WRITE),
                stored_to(&self.totals, STORAGE_READ_WRITE),
                read_to_overwritten(&self.bin_starts),
                read_to_overwritten(&self.chunks),
            ],
        );
        let push = AllocateBinsPush { bin_count: self.bin_count };
        let work = Workload::row(self.bin_count, 1);
        commands.dispatch("particles.allocate-bins", &pipelines.allocate, &[&self.allocate_set], &push, work);

        commands.barrier(
            "particles.allocate-to-fill",
            "The filling loads each splat's place and its bin's start, and overwrites the last round's sorted list.",
            [
                stored_to(&self.places, Access::SHADER_STORAGE_READ),
                stored_to(&self.bin_starts, Access::SHADER_STORAGE_READ),
                read_to_overwritten(&self.sorted_slots),
            ],
        );
        let push = FillBinsPush { slots: job.push.slots };
        let work = Workload::row(job.sprite_count(), 1);
        commands.dispatch("particles.fill-bins", &pipelines.fill, &[&self.fill_set], &push, work);
    }

    fn sum_chunks(&self, commands: &mut Commands, pipelines: &BinPipelines, job: &SplatJob) {
        commands.barrier(
            "particles.fill-to-splat",
            "The splat loads the chunks, their number and the sorted list, and adds to the counts in which the large \
             sparks were drawn.",
            [
                stored_to(&self.totals, Access::SHADER_STORAGE_READ),
                stored_to(&self.chunks, Access::SHADER_STORAGE_READ),
                stored_to(&self.sorted_slots, Access::SHADER_STORAGE_READ),
                between_additions(job.counts),
            ],
        );
        // The host knows only the most chunks that there can be. A workgroup that finds none ends at once.
        let workgroups = max_chunks(self.bin_count, job.sprite_count()).min(MAX_WORKGROUPS);
        let invocations = workgroups * pipelines.splat.workgroup.x;
        let steps_each = (u64::from(job.sprite_count()) * job.steps_per_sprite).div_ceil(invocations.into());
        let work = Workload::row(invocations, steps_each);
        commands.dispatch("particles.splat-bins", &pipelines.splat, &job.sets_with(&self.splat_set), &job.push, work);
    }
}

/// Each bin that is not empty may end in a chunk that is not full.
fn max_chunks(bin_count: u32, splat_count: u32) -> u32 {
    bin_count.min(splat_count) + splat_count / SPLATS_PER_CHUNK
}

fn stored_to(buffer: &Buffer, next_access: Access) -> ScopeBuilder {
    buffer.barrier().src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE).dst(Stage::COMPUTE_SHADER, next_access)
}

/// A write after a read needs only an execution dependency.
fn read_to_overwritten(buffer: &Buffer) -> ScopeBuilder {
    buffer.barrier().src(Stage::COMPUTE_SHADER, Access::NONE).dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
}

/// The counts' scope between a pass that has stored or added to them and one that adds. Atomics need no barrier
/// between them, but the audit cannot tell them from other stores.
pub(super) fn between_additions(counts: &Image) -> ScopeBuilder {
    counts
        .barrier()
        .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
        .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE)
        .layout(Layout::GENERAL, Layout::GENERAL)
}
