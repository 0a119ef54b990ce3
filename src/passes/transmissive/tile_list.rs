//! The list of the screen tiles that a batch of clear bodies covers. One indirect dispatch traces them all.
//! `glsl/transmissive/list_tiles.glsl` writes it.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use glam::{UVec2, UVec3};

use super::batches::Batch;
use super::parked_traces::ParkedTraces;
use crate::gpu::blocks::{CoveredTile, TileDispatch};
use crate::gpu::{Access, Buffer, BufferUsage, Commands, Device, Memory, STORAGE_READ_WRITE, ScopeBuilder, Stage};

/// The side of a tile, in pixels.
pub(super) const TILE_SIDE: u32 = 8;
pub(super) const PIXELS_PER_TILE: u64 = (TILE_SIDE * TILE_SIDE) as u64;

pub(super) struct TileList {
    pub entries: Buffer,
    /// The size of the dispatch over them, and their count.
    pub dispatch: Buffer,
    /// The invocations that the trace over these tiles leaves unfinished.
    pub parked: ParkedTraces,
    /// The entries that it has room for. A tile takes one for each body that shows in it.
    capacity: u64,
}

impl TileList {
    pub fn new(device: &Rc<Device>, picture_size: UVec2, stone_count: usize, has_paths: bool) -> Result<Self> {
        // A batch of glass fits into one atlas, but stones may be heaped. A batch that needs more room is cut.
        let entries_per_tile = stone_count.clamp(2, 8) as u64;
        let tile_count = area(&tiles_of(&(UVec2::ZERO..picture_size)));
        let capacity = (entries_per_tile * tile_count).max(PIXELS_PER_TILE);
        let bytes = capacity as usize * size_of::<CoveredTile>();
        let entries = Buffer::new(device, "transmissive.tiles", bytes, BufferUsage::STORAGE_BUFFER, Memory::Device)?;
        let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::INDIRECT_BUFFER | BufferUsage::TRANSFER_DST;
        let dispatch =
            Buffer::new(device, "transmissive.tile-dispatch", size_of::<TileDispatch>(), usage, Memory::Device)?;
        Ok(Self { entries, dispatch, parked: ParkedTraces::new(device, has_paths)?, capacity })
    }

    /// The rectangles of tiles to list and trace in turn. There is one, unless the batch may be too much for the list
    /// or for one submission.
    pub fn cut(&self, commands: &Commands, batch: &Batch, steps_per_tile: u64) -> Vec<Range<UVec2>> {
        let tiles = tiles_of(&batch.pixels);
        let max_entries = max_entries(batch, &tiles);
        let fits_one_submission = max_entries * steps_per_tile <= commands.frames.submission_budget;
        if max_entries <= self.capacity && fits_one_submission {
            return vec![tiles];
        }
        let max_entries_per_tile = PIXELS_PER_TILE.min(batch.placements.len() as u64);
        let max_tiles = if max_entries <= self.capacity { u64::MAX } else { self.capacity / max_entries_per_tile };
        let parts = commands.cut_to_budget(tiles.end - tiles.start, steps_per_tile, max_tiles);
        parts.into_iter().map(|part| tiles.start + part.start..tiles.start + part.end).collect()
    }

    /// Empties the list, and readies it for the pass that fills it. Each tile will take this many workgroups.
    pub fn empty(&self, commands: &mut Commands, workgroups_per_tile: u32) -> Result<()> {
        commands.barrier(
            "transmissive.reuse-tiles",
            "The counts are reset once the last trace has read them, as the size of its dispatch and in its shader.",
            [self
                .dispatch
                .barrier()
                .src(Stage::DRAW_INDIRECT | Stage::COMPUTE_SHADER, Access::NONE)
                .dst(Stage::COPY, Access::TRANSFER_WRITE)],
        );
        let empty = TileDispatch { workgroups: UVec3::new(0, 0, workgroups_per_tile), tile_count: 0 };
        commands.upload_buffer("transmissive.empty-tiles", &[empty], &self.dispatch.whole())?;
        commands.barrier(
            "transmissive.empty-to-list",
            "The listing counts up from the zeros that were just copied, and overwrites the last trace's tiles and \
             its count of parked paths.",
            [
                self.dispatch
                    .barrier()
                    .src(Stage::COPY, Access::TRANSFER_WRITE)
                    .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE),
                self.entries
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE),
                self.parked.for_listing(),
            ],
        );
        Ok(())
    }

    /// Its share of the barrier between the listing and the trace.
    pub fn for_tracing(&self) -> [ScopeBuilder; 4] {
        let dispatch = self.dispatch.barrier().src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE).dst(
            Stage::DRAW_INDIRECT | Stage::COMPUTE_SHADER,
            Access::INDIRECT_COMMAND_READ | Access::SHADER_STORAGE_READ,
        );
        let entries = self
            .entries
            .barrier()
            .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ);
        let [parked_count, parked_entries] = self.parked.for_tracing();
        [dispatch, entries, parked_count, parked_entries]
    }
}

/// The most entries that a batch can have in a rectangle of tiles.
pub(super) fn max_entries(batch: &Batch, within: &Range<UVec2>) -> u64 {
    let entries_of = |pixels: &Range<UVec2>| {
        let tiles = tiles_of(pixels);
        area(&(tiles.start.max(within.start)..tiles.end.min(within.end)))
    };
    batch.placements.iter().map(|placement| entries_of(&placement.pixels)).sum()
}

fn tiles_of(pixels: &Range<UVec2>) -> Range<UVec2> {
    pixels.start / TILE_SIDE..(pixels.end + TILE_SIDE - 1) / TILE_SIDE
}

pub(super) fn area(rectangle: &Range<UVec2>) -> u64 {
    rectangle.end.saturating_sub(rectangle.start).as_u64vec2().element_product()
}
