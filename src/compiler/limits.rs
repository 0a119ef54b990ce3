//! The limits of a device that a shader counts towards.

/// One of the members of `VkPhysicalDeviceLimits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    Sets,
    Invocations,
    WorkgroupWidth,
    WorkgroupHeight,
    WorkgroupDepth,
    SharedBytes,
    SampledImages,
    Samplers,
    StorageBuffers,
    StorageImages,
    UniformBuffers,
    PushBytes,
    UniformBytes,
}

/// How much of one limit a shader takes.
#[derive(Debug)]
pub struct Need {
    pub limit: Limit,
    pub amount: u32,
}

impl Limit {
    /// The limit's name in the specification.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sets => "maxBoundDescriptorSets",
            Self::Invocations => "maxComputeWorkGroupInvocations",
            Self::WorkgroupWidth => "maxComputeWorkGroupSize[0]",
            Self::WorkgroupHeight => "maxComputeWorkGroupSize[1]",
            Self::WorkgroupDepth => "maxComputeWorkGroupSize[2]",
            Self::SharedBytes => "maxComputeSharedMemorySize",
            Self::SampledImages => "maxPerStageDescriptorSampledImages",
            Self::Samplers => "maxPerStageDescriptorSamplers",
            Self::StorageBuffers => "maxPerStageDescriptorStorageBuffers",
            Self::StorageImages => "maxPerStageDescriptorStorageImages",
            Self::UniformBuffers => "maxPerStageDescriptorUniformBuffers",
            Self::PushBytes => "maxPushConstantsSize",
            Self::UniformBytes => "maxUniformBufferRange",
        }
    }
}
