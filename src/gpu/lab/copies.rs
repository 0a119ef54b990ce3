//! The lab's own commands: copies to and from snapshots, zeros, and poison.
//!
//! Each stands between two full barriers. Here that is the precise choice, since a copy may follow any pass and precede
//! any other. An image is copied in a transfer layout, and then goes back to the one that it had.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use ash::vk;
use glam::{UVec2, UVec3};

use super::resources::Tracked;
use crate::analysis::texels::{Component, TexelLayout};
use crate::gpu::barrier::Subject;
use crate::gpu::image::ImageStorage;
use crate::gpu::{Access, Buffer, BufferUsage, Device, Layout, Memory, Stage};

/// Poison covers every second square of a chequerboard with this many squares along the image's longer side. The
/// other squares keep their contents, which undefined memory may do too, so the picture still shows what was hit.
const POISON_SQUARES: u32 = 16;
/// This is magenta as a colour, and a valid depth. It is finite and positive, so it traps no loop that ends on a sum.
const POISON: [f32; 4] = [1.0, 0.02, 1.0, 1.0];
/// An integer may be an index or a count, and only zero is sure to be in range as either.
const INTEGER_POISON: [f32; 4] = [0.0; 4];

const READ_LAYOUT: Layout = Layout::TRANSFER_SRC_OPTIMAL;
const WRITE_LAYOUT: Layout = Layout::TRANSFER_DST_OPTIMAL;

/// A copy of some bytes of a buffer or some mip levels of an image. Levels follow each other as packed rows.
pub(super) struct Snapshot {
    pub buffer: Buffer,
    pub range: Range<u64>,
}

impl Snapshot {
    /// Makes room for a range of `subject`.
    pub fn new(device: &Rc<Device>, subject: &Subject, range: Range<u64>, memory: Memory) -> Result<Self> {
        let bytes = offset_of(subject, range.end) - offset_of(subject, range.start);
        let usage = BufferUsage::TRANSFER_SRC | BufferUsage::TRANSFER_DST;
        Ok(Self { buffer: Buffer::outside_lab(device, "lab.snapshot", bytes as usize, usage, memory)?, range })
    }

    /// Where the byte or the mip level `index` of `subject` lies in the snapshot.
    pub fn offset(&self, subject: &Subject, index: u64) -> u64 {
        offset_of(subject, index) - offset_of(subject, self.range.start)
    }

    fn raw(&self) -> vk::Buffer {
        self.buffer.whole().raw_for(BufferUsage::TRANSFER_SRC)
    }
}

/// Where a byte or a mip level would lie in a snapshot of all of `subject`. A copy must start on a whole texel.
fn offset_of(subject: &Subject, index: u64) -> u64 {
    match subject {
        Subject::Buffer(_) => index,
        Subject::Image(image) => (0..index as u32).map(|mip| image.shape.level_bytes(mip).next_multiple_of(16)).sum(),
    }
}

/// Issues the lab's commands into a command buffer that is recording, outside a render pass, for the graphics queue.
pub(super) struct Copier<'a> {
    pub device: &'a Rc<Device>,
    pub commands: vk::CommandBuffer,
}

impl Copier<'_> {
    /// Copies `range` of a resource into a snapshot that has room for it.
    pub fn save(&self, resource: &Tracked, range: &Range<u64>, snapshot: &Snapshot) {
        let Some(subject) = resource.subject() else { return };
        let raw = &self.device.raw;
        match &subject {
            Subject::Buffer(buffer) => self.between_barriers(|| {
                let back = buffer_copy(snapshot, range);
                let copy = vk::BufferCopy { src_offset: back.dst_offset, dst_offset: back.src_offset, ..back };
                // SAFETY: the buffer was made for transfers, and the copy keeps within it and the snapshot.
                unsafe { raw.cmd_copy_buffer(self.commands, *buffer.raw, snapshot.raw(), &[copy]) };
            }),
            Subject::Image(image) => self.for_each_level(resource, image, range, READ_LAYOUT, |mip| {
                let copy = [level_copy(snapshot, image, mip)];
                // SAFETY: the image was made for transfers, and the snapshot has room for the level.
                unsafe { raw.cmd_copy_image_to_buffer(self.commands, image.raw, READ_LAYOUT, snapshot.raw(), &copy) };
            }),
        }
    }

    /// Copies `range` back from a snapshot that it was saved in.
    pub fn restore(&self, resource: &Tracked, range: &Range<u64>, snapshot: &Snapshot) {
        let Some(subject) = resource.subject() else { return };
        let raw = &self.device.raw;
        match &subject {
            Subject::Buffer(buffer) => self.between_barriers(|| {
                let copy = buffer_copy(snapshot, range);
                // SAFETY: as in `save`.
                unsafe { raw.cmd_copy_buffer(self.commands, snapshot.raw(), *buffer.raw, &[copy]) };
            }),
            Subject::Image(image) => self.for_each_level(resource, image, range, WRITE_LAYOUT, |mip| {
                let copy = [level_copy(snapshot, image, mip)];
                // SAFETY: as in `save`.
                unsafe { raw.cmd_copy_buffer_to_image(self.commands, snapshot.raw(), image.raw, WRITE_LAYOUT, &copy) };
            }),
        }
    }

    pub fn zero(&self, resource: &Tracked, range: &Range<u64>) {
        let Some(subject) = resource.subject() else { return };
        let raw = &self.device.raw;
        // A fill works in whole words.
        let start = range.start.next_multiple_of(4);
        let bytes = range.end.saturating_sub(start) / 4 * 4;
        match &subject {
            Subject::Buffer(_) if bytes == 0 => {}
            Subject::Buffer(buffer) => self.between_barriers(|| {
                // SAFETY: the buffer was made for transfers, and the range is part of it.
                unsafe { raw.cmd_fill_buffer(self.commands, *buffer.raw, start, bytes, 0) };
            }),
            Subject::Image(image) => {
                self.for_each_level(resource, image, range, WRITE_LAYOUT, |mip| self.clear_level(image, mip))
            }
        }
    }

    fn clear_level(&self, image: &ImageStorage, mip: u32) {
        let raw = &self.device.raw;
        let level = [image.levels(mip..mip + 1)];
        if image.aspect == vk::ImageAspectFlags::DEPTH {
            let far = vk::ClearDepthStencilValue::default();
            // SAFETY: the image was made for transfers, and `for_each_level` has put the level in this layout.
            unsafe { raw.cmd_clear_depth_stencil_image(self.commands, image.raw, WRITE_LAYOUT, &far, &level) };
        } else {
            let black = vk::ClearColorValue::default();
            // SAFETY: as above.
            unsafe { raw.cmd_clear_color_image(self.commands, image.raw, WRITE_LAYOUT, &black, &level) };
        }
    }

    /// Stands for undefined contents. A buffer becomes zeros, since any of its words may be an index.
    pub fn poison(&self, resource: &Tracked, range: &Range<u64>) -> Result<()> {
        let Some(Subject::Image(image)) = resource.subject() else {
            self.zero(resource, range);
            return Ok(());
        };
        let layout = TexelLayout::of(image.shape.format);
        let texel = layout.encode(if layout.component == Component::Integer { INTEGER_POISON } else { POISON });
        let sizes = (range.start as u32..range.end as u32).map(|mip| image.shape.level_size(mip));
        let largest_square = sizes.map(|size| square_side(size).pow(2) * size.z).max().unwrap_or(1);
        let square = texel.repeat(largest_square as usize);
        let source =
            Buffer::outside_lab(self.device, "lab.poison", square.len(), BufferUsage::TRANSFER_SRC, Memory::Staging)?;
        source.whole().write_mapped(&square);

        let source = source.whole().raw_for(BufferUsage::TRANSFER_SRC);
        let raw = &self.device.raw;
        self.for_each_level(resource, &image, range, WRITE_LAYOUT, |mip| {
            let squares = poisoned_squares(&image, mip);
            // SAFETY: each square lies within its level, and is no larger than the source, which outlives the frame.
            unsafe { raw.cmd_copy_buffer_to_image(self.commands, source, image.raw, WRITE_LAYOUT, &squares) };
        });
        Ok(())
    }

    /// Runs `issue` for each level in `range`, while that is in the layout `during`. A level with no layout yet cannot
    /// hold anything, and is left out.
    fn for_each_level(
        &self,
        resource: &Tracked,
        image: &ImageStorage,
        range: &Range<u64>,
        during: Layout,
        issue: impl Fn(u32),
    ) {
        for mip in range.start as u32..range.end as u32 {
            let layout = resource.parts[mip as usize].layout;
            if layout != Layout::UNDEFINED {
                self.transition(image, mip, layout, during);
                self.between_barriers(|| issue(mip));
                self.transition(image, mip, during, layout);
            }
        }
    }

    fn transition(&self, image: &ImageStorage, mip: u32, old: Layout, new: Layout) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)
            .old_layout(old)
            .new_layout(new)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image.raw)
            .subresource_range(image.levels(mip..mip + 1))];
        self.barrier(&vk::DependencyInfo::default().image_memory_barriers(&barriers));
    }

    /// The barriers include the host's reads, which a capture ends in.
    fn between_barriers(&self, issue: impl FnOnce()) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS | Stage::HOST)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)];
        let full = vk::DependencyInfo::default().memory_barriers(&barriers);
        self.barrier(&full);
        issue();
        self.barrier(&full);
    }

    fn barrier(&self, dependency: &vk::DependencyInfo) {
        // SAFETY: the command buffer is recording, outside a render pass.
        unsafe { self.device.raw.cmd_pipeline_barrier2(self.commands, dependency) };
    }
}

/// A copy of `range` from a snapshot to its buffer.
fn buffer_copy(snapshot: &Snapshot, range: &Range<u64>) -> vk::BufferCopy {
    assert!(snapshot.range.start <= range.start && range.end <= snapshot.range.end, "the snapshot lacks {range:?}");
    let src_offset = range.start - snapshot.range.start;
    vk::BufferCopy { src_offset, dst_offset: range.start, size: range.end - range.start }
}

/// A copy of one level between a snapshot and its image.
fn level_copy(snapshot: &Snapshot, image: &Rc<ImageStorage>, mip: u32) -> vk::BufferImageCopy {
    let offset = snapshot.offset(&Subject::Image(image.clone()), mip.into());
    assert!(offset + image.shape.level_bytes(mip) <= snapshot.buffer.bytes() as u64, "the snapshot lacks mip {mip}");
    image.level_copy(mip).buffer_offset(offset)
}

/// A level with too few texels for the chequerboard is one square, since each of them may be all that a shader reads.
fn square_side(level_size: UVec3) -> u32 {
    let longer_side = level_size.truncate().max_element();
    if longer_side < POISON_SQUARES { longer_side } else { longer_side.div_ceil(POISON_SQUARES) }
}

/// The copies that fill every second square of a level, through all its layers or slices.
fn poisoned_squares(image: &ImageStorage, mip: u32) -> Vec<vk::BufferImageCopy> {
    let size = image.shape.level_size(mip);
    let side = square_side(size);
    let mut squares = Vec::new();
    for row in 0..size.y.div_ceil(side) {
        for column in (row % 2..size.x.div_ceil(side)).step_by(2) {
            let corner = UVec2::new(column, row) * side;
            let extent = (size.truncate() - corner).min(UVec2::splat(side));
            let mut square = image.level_copy(mip);
            square.image_offset = vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z: 0 };
            square.image_extent.width = extent.x;
            square.image_extent.height = extent.y;
            squares.push(square);
        }
    }
    squares
}
