//! The logical device, with its queues, allocator and caches.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::ffi::{CStr, CString};
use std::mem::ManuallyDrop;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use anyhow::{Context, Result};
use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::adapter::{Adapter, QueueFamily};
use super::compilation::{Compilation, CompilationKey};
use super::descriptors::Pools;
use super::features::Features;
use super::host_heap::keep_freed_memory;
use super::image::Sampler;
use super::lab::NewResource;
use super::run_time::Replacements;
use super::{Instance, KeptPipelines, Queue, Recipe, Surface, pipeline_cache};
use crate::analysis::log::PipelineId;

/// The sizes of the blocks of device memory and of host-visible memory that the allocator divides up.
const DEVICE_BLOCK_BYTES: u64 = 64 << 20;
const HOST_BLOCK_BYTES: u64 = 32 << 20;

/// Destroys one object, once the GPU is done with it.
pub(super) type Destructor = Box<dyn FnOnce(&Device)>;

pub(super) struct DeviceQueue {
    pub raw: vk::Queue,
    pub family: QueueFamily,
}

/// What a device is opened for, which decides its extensions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Drawing,
    Presenting,
    /// Compiling pipelines to read their statistics.
    Statistics,
}

/// A `VkDevice`. Every object that is made on it holds an `Rc` of it, so it is destroyed last.
pub struct Device {
    /// The physical device.
    pub adapter: Adapter,
    pub(super) raw: ash::Device,
    pub(super) debug: ext::debug_utils::Device,
    /// The functions of `VK_EXT_calibrated_timestamps`, if they can read the device's clock.
    pub(super) calibration: Option<ext::calibrated_timestamps::Device>,
    /// The graphics queue, and then the compute queue if the device has a family for it.
    pub(super) queues: Vec<DeviceQueue>,
    pub(super) allocator: ManuallyDrop<RefCell<Allocator>>,
    pub(super) memory_types: Vec<vk::MemoryType>,
    pub(super) allocations_made: Cell<u64>,
    pub(super) pipelines_made: Cell<u64>,
    pub(super) recipes: RefCell<BTreeMap<PipelineId, Recipe>>,
    /// The pipelines that are alive, so that an equal one is not compiled again.
    pub(super) compilations: RefCell<HashMap<CompilationKey, Weak<Compilation>>>,
    /// Why a pipeline that is about to be bound did not compile. The recorder takes this, and fails its batch.
    pub(super) compile_failure: Cell<Option<anyhow::Error>>,
    /// It is `None` unless frames are being rehearsed.
    pub(super) rehearsal: RefCell<Option<KeptPipelines>>,
    /// The flags that every pipeline is created with.
    pub(super) pipeline_flags: vk::PipelineCreateFlags,
    pub(super) descriptor_pools: Pools,
    pub(super) pipeline_cache: vk::PipelineCache,
    /// The shaders that run in the place of the built-in ones.
    pub(super) replacements: RefCell<Replacements>,
    /// One sampler of each kind, in the order of `Sampler::ALL`.
    pub(super) samplers: Vec<vk::Sampler>,
    /// The objects that were dropped since the last frame ended. The next frame to end takes them, and destroys them
    /// once its fences have signalled.
    pub(super) retired: RefCell<Vec<Destructor>>,
    /// The resources that the barrier lab has yet to take up. It is `None` unless the lab is open.
    pub(super) new_resources: RefCell<Option<Vec<NewResource>>>,
    pub(super) instance: Arc<Instance>,
}

impl Device {
    /// Opens the best device, or the one that `wanted` names, for drawing without a window.
    pub fn headless(instance: Arc<Instance>, wanted: Option<&str>) -> Result<Rc<Self>> {
        let adapter = Adapter::choose(Adapter::all(&instance, None)?, wanted)?;
        Self::open(instance, adapter, Purpose::Drawing)
    }

    /// Opens the best device that can present to `surface`, or the one that `wanted` names.
    pub fn presenting_to(surface: &Surface, wanted: Option<&str>) -> Result<Rc<Self>> {
        let adapter = Adapter::choose(Adapter::all(&surface.instance, Some(surface))?, wanted)?;
        Self::open(surface.instance.clone(), adapter, Purpose::Presenting)
    }

    /// Opens a device that keeps the statistics of its pipelines. The adapter must report shader costs.
    pub(super) fn for_statistics(instance: Arc<Instance>, adapter: Adapter) -> Result<Rc<Self>> {
        Self::open(instance, adapter, Purpose::Statistics)
    }

    fn open(instance: Arc<Instance>, adapter: Adapter, purpose: Purpose) -> Result<Rc<Self>> {
        if adapter.is_cpu() {
            keep_freed_memory();
        }
        let optional_extensions = [ext::calibrated_timestamps::NAME, khr::portability_subset::NAME];
        let mut extensions: Vec<_> =
            optional_extensions.into_iter().filter(|name| adapter.has_extension(name)).collect();
        let mut pipeline_flags = vk::PipelineCreateFlags::empty();
        match purpose {
            Purpose::Drawing => {}
            Purpose::Presenting => extensions.push(khr::swapchain::NAME),
            Purpose::Statistics => {
                extensions.push(khr::pipeline_executable_properties::NAME);
                pipeline_flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
            }
        }
        let families: Vec<_> = [adapter.graphics_family(), adapter.compute_family()].into_iter().flatten().collect();
        let raw = create_logical_device(&instance, &adapter, &families, &extensions)
            .with_context(|| format!("cannot open {}", adapter.name))?;
        let allocator = create_allocator(&instance, &adapter, &raw)?;
        let mut queues = Vec::new();
        // Vulkan wants a queue even of a device that only compiles. That one may have no hardware, so it is left alone.
        for family in families.into_iter().filter(|_| purpose != Purpose::Statistics) {
            // SAFETY: the device was created with one queue of each of these families.
            let queue = unsafe { raw.get_device_queue(family.index, 0) };
            queues.push(DeviceQueue { raw: queue, family: family.clone() });
        }
        // SAFETY: the physical device belongs to this instance.
        let memory = unsafe { instance.raw.get_physical_device_memory_properties(adapter.raw) };
        let device = Self {
            debug: ext::debug_utils::Device::new(&instance.raw, &raw),
            calibration: can_read_device_clock(&instance, &adapter)
                .then(|| ext::calibrated_timestamps::Device::new(&instance.raw, &raw)),
            queues,
            allocator: ManuallyDrop::new(RefCell::new(allocator)),
            memory_types: memory.memory_types_as_slice().to_vec(),
            allocations_made: Cell::new(0),
            pipelines_made: Cell::new(0),
            recipes: RefCell::default(),
            compilations: RefCell::default(),
            compile_failure: Cell::default(),
            rehearsal: RefCell::default(),
            pipeline_flags,
            descriptor_pools: Pools::default(),
            pipeline_cache: pipeline_cache::load(&raw, &adapter)?,
            replacements: RefCell::default(),
            samplers: Sampler::create_all(&raw, &adapter)?,
            retired: RefCell::default(),
            new_resources: RefCell::default(),
            adapter,
            raw,
            instance,
        };
        device.name(device.pipeline_cache, "pipeline cache");
        for (kind, &sampler) in Sampler::ALL.iter().zip(&device.samplers) {
            device.name(sampler, &format!("{kind:?}"));
        }
        Ok(Rc::new(device))
    }

    /// One of its queues. A device with no compute family has the graphics queue in its place.
    pub(super) fn queue(&self, queue: Queue) -> &DeviceQueue {
        self.queues.get(queue as usize).unwrap_or(&self.queues[0])
    }

    /// The family of each queue, which a resource with concurrent sharing must list.
    pub(super) fn family_indices(&self) -> Vec<u32> {
        self.queues.iter().map(|queue| queue.family.index).collect()
    }

    /// The bytes of memory in use, by the resource's name.
    pub fn memory_by_resource(&self) -> BTreeMap<String, u64> {
        let mut bytes = BTreeMap::new();
        for allocation in self.allocator.borrow().generate_report().allocations {
            *bytes.entry(allocation.name).or_default() += allocation.size;
        }
        bytes
    }

    /// How many allocations of memory have been made so far, freed ones included.
    pub fn allocations_made(&self) -> u64 {
        self.allocations_made.get()
    }

    /// How many pipelines have been compiled so far, or are being compiled.
    pub fn pipelines_made(&self) -> u64 {
        self.pipelines_made.get()
    }

    /// Whether timestamps can be put on the host's clock.
    pub fn has_calibrated_timestamps(&self) -> bool {
        self.calibration.is_some()
    }

    /// Names an object for debuggers and validation messages.
    pub(super) fn name(&self, handle: impl vk::Handle, name: &str) {
        name_object(&self.debug, handle, name);
    }

    /// Waits until no queue has work left, and destroys all that was retired. Debian 12's validation layer
    /// crashes in `vkDeviceWaitIdle` after a present from one of two queues, so each queue is waited for by itself.
    pub(crate) fn drain(&self) {
        for queue in &self.queues {
            // SAFETY: only this thread uses the queue. If the wait fails the device is lost, and has no work either.
            let _ = unsafe { self.raw.queue_wait_idle(queue.raw) };
        }
        for destroy in self.retired.take() {
            destroy(self);
        }
    }

    /// Puts off the destruction of an object until no frame in flight can be using it.
    pub(super) fn retire(&self, destructor: impl FnOnce(&Self) + 'static) {
        self.retired.borrow_mut().push(Box::new(destructor));
    }
}

pub(super) fn name_object(debug: &ext::debug_utils::Device, handle: impl vk::Handle, name: &str) {
    let name = CString::new(name).unwrap_or_default();
    let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
    // SAFETY: the handle is alive, and belongs to this device. A failure only costs the name.
    let _ = unsafe { debug.set_debug_utils_object_name(&info) };
}

fn create_logical_device(
    instance: &Instance,
    adapter: &Adapter,
    families: &[&QueueFamily],
    extensions: &[&CStr],
) -> Result<ash::Device> {
    let mut queues = Vec::new();
    for family in families {
        queues.push(vk::DeviceQueueCreateInfo::default().queue_family_index(family.index).queue_priorities(&[1.0]));
    }
    let extension_names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let mut features = Features::required();
    features.v10.pipeline_statistics_query = adapter.features.v10.pipeline_statistics_query;
    features.v10.sampler_anisotropy = adapter.filters_anisotropically().into();
    if instance.layer_checks().is_some_and(|checks| checks.gpu_assisted) {
        features.add_for_gpu_assisted_validation(&adapter.features);
    }
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extension_names)
        .enabled_features(&features.v10)
        .push_next(&mut features.v11)
        .push_next(&mut features.v12)
        .push_next(&mut features.v13);
    // A device with the portability subset allows only those parts of it that are enabled, so all that it has are.
    if let Some(offered) = adapter.features.portability {
        let unchained = vk::PhysicalDevicePortabilitySubsetFeaturesKHR { p_next: std::ptr::null_mut(), ..offered };
        info = info.push_next(features.portability.insert(unchained));
    }
    // Every device that has this extension has its one feature.
    let mut executables =
        vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
    if extensions.contains(&khr::pipeline_executable_properties::NAME) {
        info = info.push_next(&mut executables);
    }
    // SAFETY: the adapter was checked for each feature and extension.
    Ok(unsafe { instance.raw.create_device(adapter.raw, &info, None) }?)
}

fn create_allocator(instance: &Instance, adapter: &Adapter, device: &ash::Device) -> Result<Allocator> {
    let allocator = Allocator::new(&AllocatorCreateDesc {
        instance: instance.raw.clone(),
        device: device.clone(),
        physical_device: adapter.raw,
        debug_settings: Default::default(),
        buffer_device_address: false,
        allocation_sizes: AllocationSizes::new(DEVICE_BLOCK_BYTES, HOST_BLOCK_BYTES),
    })?;
    Ok(allocator)
}

/// The extension does not promise that the device's own clock is among its time domains.
fn can_read_device_clock(instance: &Instance, adapter: &Adapter) -> bool {
    if !adapter.has_extension(ext::calibrated_timestamps::NAME) {
        return false;
    }
    let calibration = ext::calibrated_timestamps::Instance::new(&instance.entry, &instance.raw);
    // SAFETY: the physical device belongs to this instance, and has the extension.
    let domains = unsafe { calibration.get_physical_device_calibrateable_time_domains(adapter.raw) };
    domains.is_ok_and(|domains| domains.contains(&vk::TimeDomainKHR::DEVICE))
}

impl Drop for Device {
    fn drop(&mut self) {
        self.drain();
        // SAFETY: every object held an `Rc` of the device, so all were retired, and are gone now.
        // The allocator frees its blocks through the device, so it goes first.
        unsafe {
            pipeline_cache::save(self);
            self.raw.destroy_pipeline_cache(self.pipeline_cache, None);
            for &sampler in &self.samplers {
                self.raw.destroy_sampler(sampler, None);
            }
            self.descriptor_pools.destroy(&self.raw);
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}
