//! Checks each shader against the limits that Vulkan 1.3 guarantees, and works out what a device must offer.

use std::collections::BTreeMap;

/// One of the members of `VkPhysicalDeviceLimits`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Limit {
    /// The limit's name in the specification.
    name: &'static str,
    /// The name of the same field in ash.
    field: &'static str,
    /// The most that a shader of this project may ask for.
    allowed: u32,
}

const fn limit(name: &'static str, field: &'static str, allowed: u32) -> Limit {
    Limit { name, field, allowed }
}

// These are the values of the specification's table "Required Limits".
pub const SAMPLERS: Limit = limit("maxPerStageDescriptorSamplers", "max_per_stage_descriptor_samplers", 16);
pub const SAMPLED_IMAGES: Limit =
    limit("maxPerStageDescriptorSampledImages", "max_per_stage_descriptor_sampled_images", 16);
pub const UNIFORM_BUFFERS: Limit =
    limit("maxPerStageDescriptorUniformBuffers", "max_per_stage_descriptor_uniform_buffers", 12);
pub const STORAGE_IMAGES: Limit =
    limit("maxPerStageDescriptorStorageImages", "max_per_stage_descriptor_storage_images", 4);
pub const SETS: Limit = limit("maxBoundDescriptorSets", "max_bound_descriptor_sets", 4);
pub const PUSH_BYTES: Limit = limit("maxPushConstantsSize", "max_push_constants_size", 128);
pub const UNIFORM_BYTES: Limit = limit("maxUniformBufferRange", "max_uniform_buffer_range", 16_384);
pub const INVOCATIONS: Limit = limit("maxComputeWorkGroupInvocations", "max_compute_work_group_invocations", 128);
pub const SHARED_BYTES: Limit = limit("maxComputeSharedMemorySize", "max_compute_shared_memory_size", 16_384);

/// This is the one exception: Vulkan guarantees 4, and the particles' interpolation alone reads two states of two
/// buffers each and writes a fifth. A device with too few is refused when the program starts.
pub const STORAGE_BUFFERS: Limit =
    limit("maxPerStageDescriptorStorageBuffers", "max_per_stage_descriptor_storage_buffers", 8);

/// How much of each limit some shaders use.
#[derive(Default)]
pub struct Needs {
    amounts: BTreeMap<Limit, u32>,
}

impl Needs {
    /// Counts `amount` more towards a limit.
    pub fn add(&mut self, limit: Limit, amount: u32) {
        *self.amounts.entry(limit).or_default() += amount;
    }

    /// Notes that a limit must be at least `amount`.
    pub fn raise(&mut self, limit: Limit, amount: u32) {
        let needed = self.amounts.entry(limit).or_default();
        *needed = amount.max(*needed);
    }

    /// Takes in the needs of one shader, and stops the build if they are too great.
    pub fn include(&mut self, shader: &str, needs: &Self) {
        for (&limit, &needed) in &needs.amounts {
            let Limit { name, allowed, .. } = limit;
            assert!(needed <= allowed, "glsl/{shader} needs {name} to be {needed}, and may ask for only {allowed}");
            self.raise(limit, needed);
        }
    }

    /// A Rust array of `NeededLimit`, for `src/gpu/requirements.rs`.
    pub fn to_rust(&self) -> String {
        let mut rows = String::new();
        for (Limit { name, field, .. }, needed) in &self.amounts {
            rows += &format!("NeededLimit {{ name: {name:?}, needed: {needed}, offered: |limits| limits.{field} }},\n");
        }
        format!("&[{rows}]")
    }
}
