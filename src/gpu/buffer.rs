//! Buffers, and ranges of them.

use std::ops::Range;
use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::vk;
use gpu_allocator::MemoryLocation;

use super::barrier::Subject;
use super::handle::{Owned, OwnedMemory};
use super::{BufferUsage, Device, ScopeBuilder};
use crate::analysis::log::{Region, ResourceKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Device,
    /// Written by the host, and readable from both queues without an ownership transfer.
    Upload,
    Readback,
}

pub struct Buffer {
    pub(super) raw: Owned<vk::Buffer>,
    pub(super) memory: OwnedMemory,
    pub(super) region: Region,
}

#[derive(Clone)]
pub struct Slice {
    pub(super) raw: vk::Buffer,
    pub(super) region: Region,
}

impl Buffer {
    pub fn new(device: &Rc<Device>, name: &str, bytes: usize, usage: BufferUsage, memory: Memory) -> Result<Self> {
        let families = device.family_indices();
        let mut info = vk::BufferCreateInfo::default().size(bytes as u64).usage(usage);
        let (location, kind) = match memory {
            Memory::Device => (MemoryLocation::GpuOnly, ResourceKind::Buffer),
            Memory::Upload => (MemoryLocation::CpuToGpu, ResourceKind::SharedBuffer),
            Memory::Readback => (MemoryLocation::GpuToCpu, ResourceKind::Buffer),
        };
        if kind == ResourceKind::SharedBuffer && families.len() > 1 {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&families);
        }
        let raw = Owned::<vk::Buffer>::new(device, name, &info)?;
        // SAFETY: the buffer is new and unbound, and the allocation meets its requirements.
        let memory = unsafe {
            let memory =
                OwnedMemory::new(device, name, device.raw.get_buffer_memory_requirements(*raw), location, true)?;
            device.raw.bind_buffer_memory(*raw, memory.allocation.memory(), memory.allocation.offset())?;
            memory
        };
        Ok(Self { raw, memory, region: Region::new(name, kind, bytes as u64) })
    }

    /// Room for one `T` that the host writes and shaders read as a uniform block.
    pub fn uniform<T>(device: &Rc<Device>, name: &str) -> Result<Self> {
        Self::new(device, name, size_of::<T>(), BufferUsage::UNIFORM_BUFFER, Memory::Upload)
    }

    pub fn bytes(&self) -> usize {
        self.region.resource.length as usize
    }

    pub fn whole(&self) -> Slice {
        Slice { raw: *self.raw, region: self.region.clone() }
    }

    /// A range of the buffer, counted in elements of `T`.
    pub fn slice<T>(&self, elements: Range<usize>) -> Slice {
        let [start, end] = [elements.start, elements.end].map(|index| (index * size_of::<T>()) as u64);
        Slice { raw: *self.raw, region: self.region.part(start..end) }
    }

    pub fn barrier(&self) -> ScopeBuilder {
        ScopeBuilder::new(Subject::Buffer(*self.raw), &self.region)
    }
}

/// A buffer that shaders read as `vec4` texels. Scattered reads of these are several times
/// faster than storage reads on CPU drivers, and go through the texture cache on GPUs.
pub struct TexelBuffer {
    pub(super) view: Owned<vk::BufferView>,
    pub buffer: Buffer,
}

impl TexelBuffer {
    pub fn new(device: &Rc<Device>, name: &str, bytes: usize, memory: Memory) -> Result<Self> {
        let limit = device.adapter.properties.limits.max_texel_buffer_elements as usize * 16;
        ensure!(bytes <= limit, "{name} needs {} MB, and this device allows {} MB", bytes >> 20, limit >> 20);
        let usage = BufferUsage::UNIFORM_TEXEL_BUFFER | BufferUsage::TRANSFER_DST;
        let buffer = Buffer::new(device, name, bytes, usage, memory)?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(*buffer.raw)
            .format(vk::Format::R32G32B32A32_SFLOAT)
            .range(vk::WHOLE_SIZE);
        Ok(Self { view: Owned::new(device, name, &info)?, buffer })
    }
}
