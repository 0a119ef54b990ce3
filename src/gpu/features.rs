//! The optional features of Vulkan that a device offers, and those that it is opened with.

use std::ffi::CString;

use ash::{khr, vk};

/// The core features, by the version of Vulkan that brought them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Features {
    pub v10: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
    /// The parts of Vulkan 1.0 that a layer over another API may lack. It is `None` for a device that has them all.
    pub portability: Option<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>>,
}

impl Features {
    /// Asks a device that has Vulkan 1.3 and these extensions.
    pub fn offered_by(instance: &ash::Instance, device: vk::PhysicalDevice, extensions: &[CString]) -> Self {
        let mut offered = Self::default();
        let mut chain = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut offered.v11)
            .push_next(&mut offered.v12)
            .push_next(&mut offered.v13);
        if extensions.iter().any(|name| name.as_c_str() == khr::portability_subset::NAME) {
            chain = chain.push_next(offered.portability.insert(Default::default()));
        }
        // SAFETY: a query on a device of this instance, which knows each structure in the chain.
        unsafe { instance.get_physical_device_features2(device, &mut chain) };
        offered.v10 = chain.features;
        offered
    }

    /// The features that the renderer cannot do without.
    pub fn required() -> Self {
        let mut required = Self::default();
        for (_, feature) in required.essentials() {
            *feature = vk::TRUE;
        }
        required
    }

    /// The names of the required features that are not among these.
    pub fn missing(mut self) -> Vec<&'static str> {
        self.essentials().into_iter().filter(|(_, feature)| **feature == vk::FALSE).map(|(name, _)| name).collect()
    }

    fn essentials(&mut self) -> [(&'static str, &mut vk::Bool32); 7] {
        [
            ("synchronization2", &mut self.v13.synchronization2),
            ("dynamicRendering", &mut self.v13.dynamic_rendering),
            ("timelineSemaphore", &mut self.v12.timeline_semaphore),
            ("hostQueryReset", &mut self.v12.host_query_reset),
            ("scalarBlockLayout", &mut self.v12.scalar_block_layout),
            ("shaderClipDistance", &mut self.v10.shader_clip_distance),
            ("shaderStorageImageExtendedFormats", &mut self.v10.shader_storage_image_extended_formats),
        ]
    }

    /// Adds the features that the layer's instrumented shaders use. It would otherwise force them on, with a warning.
    pub fn add_for_gpu_assisted_validation(&mut self, offered: &Self) {
        self.v10.fragment_stores_and_atomics = offered.v10.fragment_stores_and_atomics;
        self.v10.vertex_pipeline_stores_and_atomics = offered.v10.vertex_pipeline_stores_and_atomics;
        self.v10.shader_int64 = offered.v10.shader_int64;
        self.v11.storage_buffer16_bit_access = offered.v11.storage_buffer16_bit_access;
        self.v12.storage_buffer8_bit_access = offered.v12.storage_buffer8_bit_access;
        self.v12.buffer_device_address = offered.v12.buffer_device_address;
        self.v12.vulkan_memory_model = offered.v12.vulkan_memory_model;
        self.v12.vulkan_memory_model_device_scope = offered.v12.vulkan_memory_model_device_scope;
    }
}
