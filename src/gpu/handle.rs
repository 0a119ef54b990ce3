//! Owners of Vulkan objects and memory. Dropping one retires it, and it is destroyed after the fences of
//! every frame that could have used it.

use std::ops::Deref;
use std::rc::Rc;

use anyhow::{Context, Result};
use ash::prelude::VkResult;
use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::Device;

/// A kind of Vulkan object that a device creates from one structure.
pub(super) trait Object: vk::Handle + Copy + 'static {
    /// The `Vk*CreateInfo` structure.
    type Info<'a>;

    /// # Safety
    /// `info` must meet the valid usage rules of its `vkCreate` command.
    unsafe fn create(device: &ash::Device, info: &Self::Info<'_>) -> VkResult<Self>;

    /// # Safety
    /// The GPU must be done with the object.
    unsafe fn destroy(self, device: &ash::Device);
}

/// Implements `Object` for each row, which names a handle, its create info, and the two functions of ash.
macro_rules! objects {
    ($($object:ident: $info:ident, $create:ident, $destroy:ident;)*) => {$(
        impl Object for vk::$object {
            type Info<'a> = vk::$info<'a>;

            unsafe fn create(device: &ash::Device, info: &Self::Info<'_>) -> VkResult<Self> {
                // SAFETY: the caller promises that `info` is valid.
                unsafe { device.$create(info, None) }
            }

            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller promises that the GPU is done with the object.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

objects! {
    Buffer: BufferCreateInfo, create_buffer, destroy_buffer;
    BufferView: BufferViewCreateInfo, create_buffer_view, destroy_buffer_view;
    CommandPool: CommandPoolCreateInfo, create_command_pool, destroy_command_pool;
    DescriptorSetLayout: DescriptorSetLayoutCreateInfo, create_descriptor_set_layout, destroy_descriptor_set_layout;
    Event: EventCreateInfo, create_event, destroy_event;
    Fence: FenceCreateInfo, create_fence, destroy_fence;
    Image: ImageCreateInfo, create_image, destroy_image;
    ImageView: ImageViewCreateInfo, create_image_view, destroy_image_view;
    PipelineLayout: PipelineLayoutCreateInfo, create_pipeline_layout, destroy_pipeline_layout;
    QueryPool: QueryPoolCreateInfo, create_query_pool, destroy_query_pool;
    Semaphore: SemaphoreCreateInfo, create_semaphore, destroy_semaphore;
}

/// The one owner of a Vulkan object. It dereferences to the raw handle.
pub(super) struct Owned<T: Object> {
    raw: T,
    pub device: Rc<Device>,
}

impl<T: Object> Owned<T> {
    /// Creates a named object. Callers in this folder build `info` from live objects of the same device.
    pub fn new(device: &Rc<Device>, name: &str, info: &T::Info<'_>) -> Result<Self> {
        // SAFETY: the callers build a valid `info`, which the tests check under the validation layer.
        let raw = unsafe { T::create(&device.raw, info) }.with_context(|| format!("cannot create {name}"))?;
        device.name(raw, name);
        Ok(Self { raw, device: device.clone() })
    }
}

impl<T: Object> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.raw
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        let raw = self.raw;
        // SAFETY: retired objects are destroyed only after the fences of the frames that used them.
        self.device.retire(move |device| unsafe { raw.destroy(&device.raw) });
    }
}

/// How a resource lies in its memory. Linear and optimal resources must be kept `bufferImageGranularity` bytes apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tiling {
    /// A buffer's bytes lie in order.
    Linear,
    /// An image's texels lie as the driver sees fit.
    Optimal,
}

/// The one owner of a buffer's or an image's part of a block of memory.
pub(super) struct OwnedMemory {
    pub allocation: Allocation,
    device: Rc<Device>,
}

impl OwnedMemory {
    pub fn new(
        device: &Rc<Device>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        tiling: Tiling,
    ) -> Result<Self> {
        let wanted = AllocationCreateDesc {
            name,
            requirements,
            location,
            linear: tiling == Tiling::Linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let allocation = device.allocator.borrow_mut().allocate(&wanted).with_context(|| {
            format!("cannot allocate {} MB for {name}; try a smaller size or scene", requirements.size >> 20)
        })?;
        device.allocations_made.update(|count| count + 1);
        Ok(Self { allocation, device: device.clone() })
    }
}

impl Drop for OwnedMemory {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        self.device.retire(|device| device.allocator.borrow_mut().free(allocation).expect("memory is freed once"));
    }
}
