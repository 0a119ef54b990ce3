//! The material table. Each group has a range of it, which its shader sees as an array of its own struct.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::layout::WorldLayout;
use crate::gpu::blocks::MossControls;
use crate::gpu::{Buffer, BufferUsage, Descriptor, Device, Frames, Memory, PerFrame, per_frame};

/// A descriptor may have to start on 256 bytes.
const ALIGNMENT_BYTES: usize = 256;

/// The host writes the table directly, so there is a copy for each frame in flight and an edit needs no barrier.
pub(super) struct MaterialTable {
    device: Rc<Device>,
    groups: Vec<GroupRanges>,
    bytes: Vec<u8>,
    copies: PerFrame<TableCopy>,
}

/// Where a group's rows are, in bytes.
struct GroupRanges {
    controls: Range<usize>,
    mosses: Range<usize>,
}

struct TableCopy {
    buffer: Buffer,
    is_stale: bool,
}

impl MaterialTable {
    pub fn new(frames: &mut Frames, layout: &WorldLayout) -> Result<Self> {
        let mut end = 0usize;
        let mut reserve = |bytes: usize| {
            let start = end.next_multiple_of(ALIGNMENT_BYTES);
            end = start + bytes;
            start..end
        };
        let mut groups = Vec::new();
        for group in &layout.groups {
            let controls = reserve(group.capacity * group.rows[0].controls.len());
            groups.push(GroupRanges { controls, mosses: reserve(group.capacity * size_of::<MossControls>()) });
        }

        let device = frames.device.clone();
        let copies = per_frame(|slot| {
            let name = format!("world.materials[{slot}]");
            let buffer = Buffer::new(&device, &name, end, BufferUsage::STORAGE_BUFFER, Memory::Upload)?;
            Ok(TableCopy { buffer, is_stale: true })
        })?;
        let mut table = Self { device, groups, bytes: vec![0; end], copies };
        table.update(frames, layout);
        Ok(table)
    }

    /// Takes the rows of a layout with the same structure.
    pub fn update(&mut self, frames: &mut Frames, layout: &WorldLayout) {
        for (ranges, group) in self.groups.iter().zip(&layout.groups) {
            let controls: Vec<u8> = group.rows.iter().flat_map(|row| &row.controls).copied().collect();
            let mosses: Vec<MossControls> = group.rows.iter().map(|row| row.moss).collect();
            let mosses: &[u8] = bytemuck::cast_slice(&mosses);
            self.bytes[ranges.controls.clone()][..controls.len()].copy_from_slice(&controls);
            self.bytes[ranges.mosses.clone()][..mosses.len()].copy_from_slice(mosses);
        }
        self.mark_stale();
        self.refresh(frames);
    }

    /// Has each frame in flight write its copy again.
    pub fn mark_stale(&mut self) {
        for copy in &mut self.copies {
            copy.is_stale = true;
        }
    }

    /// Brings this frame's copy up to date. The other may still be read, and is written when its turn comes.
    pub fn refresh(&mut self, frames: &mut Frames) {
        let copy = &mut self.copies[frames.slot()];
        if std::mem::take(&mut copy.is_stale) {
            frames.write(&mut copy.buffer, &self.bytes);
        }
    }

    /// A group's two tables, under the names that its shaders declare them by.
    pub fn descriptors(&self, group: usize, frame_slot: usize) -> Vec<(&'static str, Descriptor<'_>)> {
        let GroupRanges { controls, mosses } = &self.groups[group];
        let buffer = &self.copies[frame_slot].buffer;
        vec![
            ("materials", Descriptor::Buffer(buffer.slice::<u8>(controls.clone()))),
            ("mosses", Descriptor::Buffer(buffer.slice::<u8>(mosses.clone()))),
        ]
    }

    pub fn device(&self) -> &Rc<Device> {
        &self.device
    }
}
