//! What each physical device offers, and which one to use.

use std::ffi::{CStr, CString};

use anyhow::{Context, Result, bail, ensure};
use ash::vk;
use serde::Serialize;

use super::advice::no_driver;
use super::features::Features;
use super::requirements::{missing_formats, missing_limits};
use super::{Instance, Surface};

#[derive(Clone, Debug, Serialize)]
pub struct QueueFamily {
    pub index: u32,
    pub queues: u32,
    pub graphics: bool,
    pub compute: bool,
    /// Zero where the family has no timestamps.
    pub timestamp_bits: u32,
    /// Whether it can present to the window. Without a window, every family counts as able to.
    #[serde(skip)]
    presents: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Adapter {
    pub index: usize,
    pub name: String,
    /// `discrete`, `integrated`, `virtual`, `other` or `cpu`.
    pub kind: &'static str,
    pub driver: String,
    pub vulkan: String,
    pub families: Vec<QueueFamily>,
    /// What the renderer needs and this device lacks.
    pub missing: Vec<String>,
    #[serde(skip)]
    pub(super) raw: vk::PhysicalDevice,
    #[serde(skip)]
    pub(super) properties: vk::PhysicalDeviceProperties,
    #[serde(skip)]
    pub(super) features: Features,
    #[serde(skip)]
    extensions: Vec<CString>,
}

/// In order of preference.
const KINDS: [(vk::PhysicalDeviceType, &str); 5] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual"),
    (vk::PhysicalDeviceType::OTHER, "other"),
    (vk::PhysicalDeviceType::CPU, "cpu"),
];

impl Adapter {
    /// Describes every device. With a `surface`, being able to present to it is among the requirements.
    pub fn all(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        // SAFETY: a query on a live instance.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.with_context(no_driver)?;
        ensure!(!devices.is_empty(), no_driver());
        devices.into_iter().enumerate().map(|(index, raw)| Self::describe(instance, surface, index, raw)).collect()
    }

    /// The best device among those that `wanted` names, by its index or by part of its name.
    pub fn choose(adapters: Vec<Self>, wanted: Option<&str>) -> Result<Self> {
        let is_wanted = |adapter: &&Self| {
            wanted.is_none_or(|wanted| match wanted.parse::<usize>() {
                Ok(index) if index < adapters.len() => index == adapter.index,
                _ => wanted.len() > 1 && adapter.name.to_lowercase().contains(&wanted.to_lowercase()),
            })
        };
        let rank =
            |adapter: &&Self| (!adapter.missing.is_empty(), KINDS.iter().position(|kind| kind.1 == adapter.kind));
        let Some(best) = adapters.iter().filter(is_wanted).min_by_key(rank) else {
            let known: Vec<_> =
                adapters.iter().map(|adapter| format!("{} ({})", adapter.index, adapter.name)).collect();
            bail!("no device matches `{}`; the devices are {}", wanted.unwrap_or_default(), known.join(", "));
        };
        ensure!(
            best.missing.is_empty(),
            "{} lacks {}. Update its driver, or pick another device with --device (see `spellglass devices`)",
            best.name,
            best.missing.join(", ")
        );
        Ok(best.clone())
    }

    pub fn is_cpu(&self) -> bool {
        self.kind == "cpu"
    }

    pub(super) fn is_discrete(&self) -> bool {
        self.kind == "discrete"
    }

    pub(super) fn has_statistics(&self) -> bool {
        self.features.v10.pipeline_statistics_query == vk::TRUE
    }

    pub fn graphics_family(&self) -> Option<&QueueFamily> {
        self.families.iter().find(|family| family.graphics && family.compute && family.presents)
    }

    /// A family that computes and cannot draw, whose work can overlap that of the graphics queue.
    pub fn compute_family(&self) -> Option<&QueueFamily> {
        self.families.iter().find(|family| family.compute && !family.graphics)
    }

    pub(super) fn offers(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|offer| **offer == *extension)
    }

    fn describe(instance: &Instance, surface: Option<&Surface>, index: usize, raw: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: a query on a device of this instance, as are the next two.
        let properties = unsafe { instance.raw.get_physical_device_properties(raw) };
        // SAFETY: as above.
        let families = unsafe { instance.raw.get_physical_device_queue_family_properties(raw) };
        // SAFETY: as above.
        let extensions = unsafe { instance.raw.enumerate_device_extension_properties(raw) }?;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut features = Features::default();
        if properties.api_version >= vk::API_VERSION_1_3 {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            // SAFETY: a device of this version knows the structure in the chain.
            unsafe { instance.raw.get_physical_device_properties2(raw, &mut chain) };
            features = Features::offered_by(&instance.raw, raw);
        }
        let text = |name: Result<&CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
        let family = |(index, family): (u32, vk::QueueFamilyProperties)| QueueFamily {
            index,
            queues: family.queue_count,
            graphics: family.queue_flags.contains(vk::QueueFlags::GRAPHICS),
            compute: family.queue_flags.contains(vk::QueueFlags::COMPUTE),
            timestamp_bits: family.timestamp_valid_bits,
            presents: surface.is_none_or(|surface| surface.is_supported_by(raw, index)),
        };
        let version = [vk::api_version_major, vk::api_version_minor, vk::api_version_patch];
        let mut adapter = Self {
            index,
            name: text(properties.device_name_as_c_str()),
            kind: KINDS.iter().find(|kind| kind.0 == properties.device_type).map_or("other", |kind| kind.1),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            vulkan: version.map(|part| part(properties.api_version).to_string()).join("."),
            families: (0..).zip(families).map(family).collect(),
            missing: Vec::new(),
            raw,
            properties,
            features,
            extensions: extensions.iter().filter_map(|at| Some(at.extension_name_as_c_str().ok()?.into())).collect(),
        };
        adapter.missing = adapter.find_missing(instance, surface);
        Ok(adapter)
    }

    fn find_missing(&self, instance: &Instance, surface: Option<&Surface>) -> Vec<String> {
        if self.properties.api_version < vk::API_VERSION_1_3 {
            return vec!["Vulkan 1.3".into()];
        }
        let mut missing: Vec<String> = self.features.missing().into_iter().map(String::from).collect();
        missing.extend(missing_limits(&self.properties.limits));
        missing.extend(missing_formats(&instance.raw, self.raw));
        if !self.families.iter().any(|family| family.graphics && family.compute) {
            missing.push("a queue for graphics and compute".into());
        } else if surface.is_some() && (self.graphics_family().is_none() || !self.offers(ash::khr::swapchain::NAME)) {
            missing.push("a queue that presents to this window".into());
        }
        missing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usable_discrete_gpu_is_preferred_and_any_device_can_be_named() {
        let real = Adapter::all(&Instance::shared(None, None).unwrap(), None).unwrap().remove(0);
        let devices = [("llvmpipe", "cpu"), ("Old 780", "discrete"), ("Iris", "integrated"), ("Fast 4090", "discrete")];
        let adapter = |(index, (name, kind)): (usize, (&str, _))| {
            let missing = if index == 1 { vec!["Vulkan 1.3".into()] } else { vec![] };
            Adapter { index, name: name.into(), kind, missing, ..real.clone() }
        };
        let choose = |wanted| Adapter::choose(devices.into_iter().enumerate().map(adapter).collect(), wanted);
        for (wanted, index) in [(None, 3), (Some("0"), 0), (Some("iris"), 2), (Some("4090"), 3)] {
            assert_eq!(choose(wanted).unwrap().index, index);
        }
        assert!(choose(Some("old")).unwrap_err().to_string().contains("lacks Vulkan 1.3"));
        assert!(choose(Some("9")).unwrap_err().to_string().contains("2 (Iris)"));
    }
}
