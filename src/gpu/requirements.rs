//! The limits and the image formats that a device must have. Its features are in `features.rs`.

use std::collections::BTreeMap;

use ash::vk::{self, FormatFeatureFlags as Feature};

use super::{Format, ImageUsage, Shader};
use crate::compiler::{Limit, Need};

/// Each format that an image is made in, and what is done with it beyond copying and unfiltered sampling.
const FORMATS: &[(Format, &[Feature])] = &[
    (Format::R8_UNORM, &[Feature::STORAGE_IMAGE, Feature::SAMPLED_IMAGE_FILTER_LINEAR]),
    (Format::R8G8_UNORM, &[Feature::STORAGE_IMAGE, Feature::SAMPLED_IMAGE_FILTER_LINEAR]),
    (Format::R8G8B8A8_UNORM, BLENDED_AND_FILTERED),
    (Format::R8G8B8A8_SRGB, &[Feature::COLOR_ATTACHMENT, Feature::SAMPLED_IMAGE_FILTER_LINEAR]),
    (Format::R16_SFLOAT, BLENDED_AND_FILTERED),
    (Format::R16G16_SFLOAT, BLENDED_AND_FILTERED),
    (Format::R16G16B16A16_SFLOAT, BLENDED_AND_FILTERED),
    (Format::R32_UINT, &[Feature::STORAGE_IMAGE, Feature::STORAGE_IMAGE_ATOMIC, Feature::COLOR_ATTACHMENT]),
    (Format::R32_SFLOAT, &[Feature::STORAGE_IMAGE, Feature::COLOR_ATTACHMENT, Feature::COLOR_ATTACHMENT_BLEND]),
    (Format::R32G32_UINT, &[Feature::STORAGE_IMAGE, Feature::COLOR_ATTACHMENT]),
    (Format::R32G32_SFLOAT, BLENDED_AND_FILTERED),
    (Format::R32G32B32A32_UINT, &[Feature::STORAGE_IMAGE, Feature::COLOR_ATTACHMENT]),
    (Format::R32G32B32A32_SFLOAT, BLENDED_AND_FILTERED),
    (Format::D32_SFLOAT, &[Feature::DEPTH_STENCIL_ATTACHMENT]),
];

const BLENDED_AND_FILTERED: &[Feature] = &[
    Feature::STORAGE_IMAGE,
    Feature::COLOR_ATTACHMENT,
    Feature::COLOR_ATTACHMENT_BLEND,
    Feature::SAMPLED_IMAGE_FILTER_LINEAR,
];

/// Describes each limit that is too low for one of these shaders.
pub(super) fn missing_limits(limits: &vk::PhysicalDeviceLimits, shaders: &[&Shader]) -> Vec<String> {
    let mut greatest_needs = BTreeMap::new();
    for &Need { limit, amount } in shaders.iter().flat_map(|shader| shader.needs) {
        let greatest = greatest_needs.entry(limit).or_insert(amount);
        *greatest = amount.max(*greatest);
    }
    let mut missing = Vec::new();
    for (limit, needed) in greatest_needs {
        let offered = offered(limit, limits);
        if offered < needed {
            missing.push(format!("a {} of {needed} (it has {offered})", limit.name()));
        }
    }
    missing
}

fn offered(limit: Limit, limits: &vk::PhysicalDeviceLimits) -> u32 {
    match limit {
        Limit::Sets => limits.max_bound_descriptor_sets,
        Limit::Invocations => limits.max_compute_work_group_invocations,
        Limit::WorkgroupWidth => limits.max_compute_work_group_size[0],
        Limit::WorkgroupHeight => limits.max_compute_work_group_size[1],
        Limit::WorkgroupDepth => limits.max_compute_work_group_size[2],
        Limit::SharedBytes => limits.max_compute_shared_memory_size,
        Limit::SampledImages => limits.max_per_stage_descriptor_sampled_images,
        Limit::Samplers => limits.max_per_stage_descriptor_samplers,
        Limit::StorageBuffers => limits.max_per_stage_descriptor_storage_buffers,
        Limit::StorageImages => limits.max_per_stage_descriptor_storage_images,
        Limit::UniformBuffers => limits.max_per_stage_descriptor_uniform_buffers,
        Limit::PushBytes => limits.max_push_constants_size,
        Limit::UniformBytes => limits.max_uniform_buffer_range,
    }
}

/// Describes each format that cannot do all that it must.
pub(super) fn missing_formats(instance: &ash::Instance, device: vk::PhysicalDevice) -> Vec<String> {
    let mut missing = Vec::new();
    for (format, features) in FORMATS {
        // SAFETY: a query on a device of this instance.
        let offered = unsafe { instance.get_physical_device_format_properties(device, *format) };
        for feature in features.iter().chain([&Feature::SAMPLED_IMAGE]) {
            if !offered.optimal_tiling_features.contains(*feature) {
                missing.push(format!("{feature:?} for {format:?}"));
            }
        }
    }
    missing
}

/// Whether the table above covers an image, so that every device that was opened can make it.
pub(super) fn covers(format: Format, usage: ImageUsage) -> bool {
    let Some((_, features)) = FORMATS.iter().find(|(listed, _)| *listed == format) else { return false };
    let needs = [
        (ImageUsage::STORAGE, Feature::STORAGE_IMAGE),
        (ImageUsage::COLOR_ATTACHMENT, Feature::COLOR_ATTACHMENT),
        (ImageUsage::DEPTH_STENCIL_ATTACHMENT, Feature::DEPTH_STENCIL_ATTACHMENT),
    ];
    needs.iter().all(|(used_as, feature)| !usage.contains(*used_as) || features.contains(feature))
}
