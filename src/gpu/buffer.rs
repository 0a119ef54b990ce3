//! Buffers, and ranges of them.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::barrier::Subject;
use super::handle::{Owned, OwnedMemory, Tiling};
use super::lab::NewResource;
use super::{BufferUsage, Device, Format, ScopeBuilder};
use crate::analysis::log::{Region, ResourceKind};
use crate::analysis::texels::TexelLayout;

/// Where a buffer's memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Only the device uses it.
    Device,
    /// Only the device uses it, and both queues do so without an ownership transfer.
    SharedDevice,
    /// The host writes it, and both queues read it without an ownership transfer.
    Upload,
    /// The host writes it, and a copy reads it once.
    Staging,
    /// The device writes it, and the host reads it.
    Readback,
}

/// A `VkBuffer` with its memory. Whatever names the buffer shares this, and so keeps it alive.
pub(super) struct BufferStorage {
    pub raw: Owned<vk::Buffer>,
    pub usage: BufferUsage,
    pub kind: Memory,
    pub memory: RefCell<OwnedMemory>,
}

/// A buffer.
pub struct Buffer {
    whole: Slice,
}

/// A range of a buffer, which it keeps alive.
#[derive(Clone)]
pub struct Slice {
    pub(super) storage: Rc<BufferStorage>,
    pub(super) region: Region,
}

impl Slice {
    /// Its length in bytes.
    pub fn bytes(&self) -> usize {
        (self.region.range.end - self.region.range.start) as usize
    }

    /// A range of it, counted in elements of `T` from its own start.
    pub(super) fn part<T>(&self, elements: Range<usize>) -> Self {
        let offset = |element: usize| self.region.range.start + (element * size_of::<T>()) as u64;
        Self { storage: self.storage.clone(), region: self.region.part(offset(elements.start)..offset(elements.end)) }
    }

    /// The buffer's handle. Panics unless it was created for `usage`.
    pub(super) fn raw_for(&self, usage: BufferUsage) -> vk::Buffer {
        assert!(self.storage.usage.contains(usage), "{} was not created for {usage:?}", self.region);
        *self.storage.raw
    }

    pub(super) fn subject(&self) -> Subject {
        Subject::Buffer(self.storage.clone())
    }

    /// Writes its start from the host. No frame in flight may be using it.
    pub(super) fn write_mapped(&self, bytes: &[u8]) {
        assert!(bytes.len() <= self.bytes(), "{} has no room for {} bytes", self.region, bytes.len());
        let mut memory = self.storage.memory.borrow_mut();
        let mapping = memory.allocation.mapped_slice_mut().expect("the host can write only to upload buffers");
        mapping[self.region.range.start as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Reads it on the host. The frame that wrote it must have finished.
    pub(super) fn read_mapped<T: Pod>(&self) -> Vec<T> {
        let memory = self.storage.memory.borrow();
        let mapping = memory.allocation.mapped_slice().expect("the host can read only readback buffers");
        bytemuck::pod_collect_to_vec(&mapping[self.region.range.start as usize..][..self.bytes()])
    }
}

impl Buffer {
    /// Creates a buffer, under the name that the frame log and debuggers will show.
    pub fn new(device: &Rc<Device>, name: &str, bytes: usize, usage: BufferUsage, memory: Memory) -> Result<Self> {
        if !device.is_lab_open() {
            return Self::outside_lab(device, name, bytes, usage, memory);
        }
        let usage = usage | BufferUsage::TRANSFER_SRC | BufferUsage::TRANSFER_DST;
        let buffer = Self::outside_lab(device, name, bytes, usage, memory)?;
        // The host may leave a part unwritten, and a dump of that should be the same in every run.
        if memory == Memory::Upload {
            buffer.whole.write_mapped(&vec![0; bytes]);
        }
        device.offer_to_lab(NewResource::new(&buffer.whole.subject(), &buffer.whole.region));
        Ok(buffer)
    }

    /// Creates a buffer that the barrier lab does not follow.
    pub(super) fn outside_lab(
        device: &Rc<Device>,
        name: &str,
        bytes: usize,
        usage: BufferUsage,
        memory: Memory,
    ) -> Result<Self> {
        assert!(bytes > 0, "{name} would be empty");
        let families = device.family_indices();
        let mut info = vk::BufferCreateInfo::default().size(bytes as u64).usage(usage);
        let (location, kind) = match memory {
            Memory::Device => (MemoryLocation::GpuOnly, ResourceKind::Buffer),
            Memory::SharedDevice => (MemoryLocation::GpuOnly, ResourceKind::SharedBuffer),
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
        let owned = OwnedMemory::new(device, name, requirements, location, Tiling::Linear)?;
        // SAFETY: the buffer is new and unbound, and the allocation meets its requirements.
        unsafe { device.raw.bind_buffer_memory(*raw, owned.allocation.memory(), owned.allocation.offset()) }?;
        let storage = Rc::new(BufferStorage { raw, usage, kind: memory, memory: RefCell::new(owned) });
        Ok(Self { whole: Slice { storage, region: Region::new(name, kind, bytes as u64) } })
    }

    /// Room for one `T` that the host writes and shaders read as a uniform block.
    pub fn uniform<T>(device: &Rc<Device>, name: &str) -> Result<Self> {
        Self::new(device, name, size_of::<T>(), BufferUsage::UNIFORM_BUFFER, Memory::Upload)
    }

    /// Makes a storage buffer for one `T`, which the host writes.
    pub fn host_table<T>(device: &Rc<Device>, name: &str) -> Result<Self> {
        Self::new(device, name, size_of::<T>(), BufferUsage::STORAGE_BUFFER, Memory::Upload)
    }

    /// Its length in bytes.
    pub fn bytes(&self) -> usize {
        self.whole.bytes()
    }

    /// All of it.
    pub fn whole(&self) -> Slice {
        self.whole.clone()
    }

    /// A range of it, counted in elements of `T`. Panics if that is empty or runs past the end.
    pub fn slice<T>(&self, elements: Range<usize>) -> Slice {
        self.whole.part::<T>(elements)
    }

    /// Starts its share of a barrier.
    pub fn barrier(&self) -> ScopeBuilder {
        ScopeBuilder::new(self.whole.subject(), &self.whole.region)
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

/// A `VkBufferView`: a range of a buffer that shaders fetch texels from. Scattered reads of these go through the
/// texture cache on a GPU, and are several times faster than storage reads on a CPU driver.
#[derive(Clone)]
pub struct TexelView {
    pub(super) raw: Rc<Owned<vk::BufferView>>,
    pub(super) slice: Slice,
    pub(super) layout: TexelLayout,
}

impl TexelView {
    /// Views a slice as texels of `format`.
    pub fn new(slice: Slice, format: Format) -> Result<Self> {
        let device = &slice.storage.raw.device;
        let limits = &device.adapter.properties.limits;
        let name = slice.region.name();
        let layout = TexelLayout::of(format);
        let max_bytes = limits.max_texel_buffer_elements as usize * layout.bytes();
        ensure!(
            slice.bytes() <= max_bytes,
            "{name} needs {} MB, and {} allows {} MB",
            slice.bytes() >> 20,
            device.adapter.name,
            max_bytes >> 20
        );
        let offset = slice.region.range.start;
        assert!(offset.is_multiple_of(limits.min_texel_buffer_offset_alignment), "{} is misaligned", slice.region);
        assert!(slice.bytes().is_multiple_of(layout.bytes()), "{} ends within a texel", slice.region);
        let info = vk::BufferViewCreateInfo::default()
            .buffer(slice.raw_for(BufferUsage::UNIFORM_TEXEL_BUFFER))
            .format(format)
            .offset(offset)
            .range(slice.bytes() as u64);
        Ok(Self { raw: Rc::new(Owned::new(device, name, &info)?), slice, layout })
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
