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
    /// Written by the host, and read once by a copy.
    Staging,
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
            Memory::Staging => (MemoryLocation::CpuToGpu, ResourceKind::Buffer),
            Memory::Readback => (MemoryLocation::GpuToCpu, ResourceKind::Buffer),
        };
        if kind == ResourceKind::SharedBuffer && families.len() > 1 {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&families);
        }
        let raw = Owned::<vk::Buffer>::new(device, name, &info)?;
        // SAFETY: a query on a live buffer.
        let mut requirements = unsafe { device.raw.get_buffer_memory_requirements(*raw) };
        if memory == Memory::Staging {
            requirements.memory_type_bits = staging_types(&device.memory_types, requirements.memory_type_bits);
        }
        let memory = OwnedMemory::new(device, name, requirements, location, true)?;
        // SAFETY: the buffer is new and unbound, and the allocation meets its requirements.
        unsafe { device.raw.bind_buffer_memory(*raw, memory.allocation.memory(), memory.allocation.offset()) }?;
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

/// Narrows the memory types that a staging buffer is `allowed` to those in the host's own memory, if there are any.
///
/// Without resizable BAR, the device-local memory that the host can write is a heap of about 256 MB. The uniforms that
/// every frame reads belong there, and a large upload would crowd them out.
fn staging_types(types: &[vk::MemoryType], allowed: u32) -> u32 {
    use vk::MemoryPropertyFlags as Property;
    let mut on_host = 0;
    for (index, memory_type) in types.iter().enumerate() {
        let is_mappable = memory_type.property_flags.contains(Property::HOST_VISIBLE | Property::HOST_COHERENT);
        if is_mappable && !memory_type.property_flags.contains(Property::DEVICE_LOCAL) {
            on_host |= 1 << index;
        }
    }
    if allowed & on_host == 0 { allowed } else { allowed & on_host }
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

#[cfg(test)]
mod tests {
    use vk::MemoryPropertyFlags as Property;

    use super::*;

    #[test]
    fn staging_keeps_out_of_device_local_memory_unless_there_is_no_other() {
        let mappable = Property::HOST_VISIBLE | Property::HOST_COHERENT;
        let discrete = [Property::DEVICE_LOCAL, mappable, mappable | Property::DEVICE_LOCAL]
            .map(|property_flags| vk::MemoryType { property_flags, heap_index: 0 });
        assert_eq!(staging_types(&discrete, 0b111), 0b010);
        assert_eq!(staging_types(&discrete, 0b101), 0b101);
        assert_eq!(staging_types(&discrete[2..], 0b1), 0b1);
    }
}
