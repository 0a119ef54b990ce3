//! The limits and the image formats that a device must have. Its features are in `features.rs`.

use ash::vk::{self, FormatFeatureFlags as Feature};

use super::{Format, ImageUsage};

/// A limit, and the most of it that any shader uses.
struct NeededLimit {
    name: &'static str,
    needed: u32,
    offered: fn(&vk::PhysicalDeviceLimits) -> u32,
}

/// `build.rs` counts these in the SPIR-V.
const NEEDED_LIMITS: &[NeededLimit] = include!(concat!(env!("OUT_DIR"), "/limits.rs"));

/// Each format that an image is made in, and what is done with it beyond copying and unfiltered sampling.
const FORMATS: &[(Format, &[Feature])] = &[
    (Format::R8G8B8A8_UNORM, &[Feature::STORAGE_IMAGE, Feature::SAMPLED_IMAGE_FILTER_LINEAR]),
    (Format::R8G8B8A8_SRGB, &[Feature::SAMPLED_IMAGE_FILTER_LINEAR]),
    (Format::R16_SFLOAT, &[Feature::STORAGE_IMAGE, Feature::SAMPLED_IMAGE_FILTER_LINEAR]),
    (Format::R16G16_SFLOAT, &[Feature::STORAGE_IMAGE, Feature::SAMPLED_IMAGE_FILTER_LINEAR]),
    (Format::R16G16B16A16_SFLOAT, BLENDED_AND_FILTERED),
    (Format::R32_UINT, &[Feature::STORAGE_IMAGE, Feature::STORAGE_IMAGE_ATOMIC]),
    (Format::R32_SFLOAT, &[Feature::STORAGE_IMAGE, Feature::COLOR_ATTACHMENT, Feature::COLOR_ATTACHMENT_BLEND]),
    (Format::R32G32_UINT, &[Feature::STORAGE_IMAGE, Feature::COLOR_ATTACHMENT]),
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

/// Describes each limit that is too low.
pub(super) fn missing_limits(limits: &vk::PhysicalDeviceLimits) -> Vec<String> {
    let mut missing = Vec::new();
    for NeededLimit { name, needed, offered } in NEEDED_LIMITS {
        let offered = offered(limits);
        if offered < *needed {
            missing.push(format!("a {name} of {needed} (it has {offered})"));
        }
    }
    missing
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

/// The size of one texel of a format that images or texel buffers are made in.
pub(super) fn texel_bytes(format: Format) -> usize {
    match format {
        Format::R16_SFLOAT => 2,
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB | Format::B8G8R8A8_UNORM => 4,
        Format::R16G16_SFLOAT | Format::R32_UINT | Format::R32_SFLOAT | Format::D32_SFLOAT => 4,
        Format::R16G16B16A16_SFLOAT | Format::R32G32_UINT => 8,
        Format::R32G32B32A32_UINT | Format::R32G32B32A32_SFLOAT => 16,
        other => panic!("requirements.rs must list {other:?}"),
    }
}
