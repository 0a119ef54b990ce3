//! The list in which a trace parks the invocations whose paths live long, for a second dispatch to resume side by side.
//! `glsl/transmissive/long_paths.glsl` fills it.

use std::rc::Rc;

use anyhow::Result;

use crate::gpu::blocks::ParkedTrace;
use crate::gpu::{Access, Buffer, BufferUsage, Device, Memory, STORAGE_READ_WRITE, ScopeBuilder, Stage};

/// This is one invocation for every sixteen pixels at 1920x1080, and takes 44 MB. A pixel that finds the list full is
/// only slower. The number is a multiple of a workgroup's size, so a pixel's groups are never parted.
const CAPACITY: u32 = 1 << 17;

pub(super) struct ParkedTraces {
    pub count: Buffer,
    pub entries: Buffer,
    /// It is 0 where no path is parked.
    pub capacity: u32,
}

impl ParkedTraces {
    pub fn new(device: &Rc<Device>, has_paths: bool) -> Result<Self> {
        // A CPU driver runs only eight invocations in lockstep, so few of them wait, and parking has little to save.
        let capacity = if has_paths && !device.adapter.is_cpu() { CAPACITY } else { 0 };
        let buffer = |name, bytes| Buffer::new(device, name, bytes, BufferUsage::STORAGE_BUFFER, Memory::Device);
        Ok(Self {
            count: buffer("transmissive.parked-count", size_of::<u32>())?,
            // The shaders bind the list even where they leave it empty.
            entries: buffer("transmissive.parked", capacity.max(1) as usize * size_of::<ParkedTrace>())?,
            capacity,
        })
    }

    /// Its share of the barrier before the listing, which stores a zero over the last trace's count.
    pub fn for_listing(&self) -> ScopeBuilder {
        let count = self.count.barrier().src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE);
        count.dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
    }

    /// Its share of the barrier before each dispatch of a trace, whose one shader can both park and resume.
    pub fn for_tracing(&self) -> [ScopeBuilder; 2] {
        [&self.count, &self.entries].map(|buffer| {
            buffer
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE)
        })
    }
}
