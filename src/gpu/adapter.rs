//! What each physical device offers, and which one to use.

use std::ffi::{CStr, CString};
use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use ash::vk;
use serde::{Serialize, Serializer};

use super::advice::no_driver;
use super::features::Features;
use super::requirements::{missing_formats, missing_limits};
use super::{Instance, Surface, shaders};
use crate::compiler::Driver;

/// One of a physical device's queue families.
#[derive(Clone, Debug, Serialize)]
pub struct QueueFamily {
    /// The number by which Vulkan names the family.
    pub index: u32,
    /// How many queues the family has.
    pub queues: u32,
    /// Whether its queues can draw.
    pub graphics: bool,
    /// Whether its queues can dispatch compute shaders.
    pub compute: bool,
    /// How many bits of a timestamp are valid. It is zero where the family has no timestamps.
    pub timestamp_bits: u32,
    /// Whether it can present to the window. Without a window, every family counts as able to.
    #[serde(skip)]
    presents: bool,
}

/// A `VkPhysicalDeviceType`. The variants are in order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AdapterKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A GPU that a virtual machine provides.
    Virtual,
    /// A device that is none of the other kinds.
    Other,
    /// A software rasteriser, such as lavapipe.
    Cpu,
}

impl AdapterKind {
    fn from_raw(raw: vk::PhysicalDeviceType) -> Self {
        match raw {
            vk::PhysicalDeviceType::DISCRETE_GPU => Self::Discrete,
            vk::PhysicalDeviceType::INTEGRATED_GPU => Self::Integrated,
            vk::PhysicalDeviceType::VIRTUAL_GPU => Self::Virtual,
            vk::PhysicalDeviceType::CPU => Self::Cpu,
            _ => Self::Other,
        }
    }
}

impl fmt::Display for AdapterKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Discrete => "discrete",
            Self::Integrated => "integrated",
            Self::Virtual => "virtual",
            Self::Other => "other",
            Self::Cpu => "cpu",
        })
    }
}

impl Serialize for AdapterKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A physical device, and what it offers.
#[derive(Clone, Debug, Serialize)]
pub struct Adapter {
    /// The device's place in the instance's list, which `--device` takes.
    pub index: usize,
    /// The name that the driver gives the device.
    pub name: String,
    /// What sort of device it is.
    pub kind: AdapterKind,
    /// The name and version of the driver.
    pub driver: String,
    /// The version of Vulkan that the device supports, such as `1.3.230`.
    pub vulkan: String,
    /// The queue families, in the order of their indices.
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

impl Adapter {
    /// Describes every device. With a `surface`, being able to present to it is among the requirements.
    pub fn all(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.with_context(no_driver)?;
        ensure!(!devices.is_empty(), no_driver());
        devices.into_iter().enumerate().map(|(index, raw)| Self::describe(instance, surface, index, raw)).collect()
    }

    /// The best device among those that `wanted` names, by its index or by part of its name. It must lack nothing.
    pub fn choose(adapters: Vec<Self>, wanted: Option<&str>) -> Result<Self> {
        let best = Self::best(&adapters, wanted)?;
        ensure!(
            best.missing.is_empty(),
            "{} lacks {}. Update its driver, or pick another device with --device (see `spellglass devices`)",
            best.name,
            best.missing.join(", ")
        );
        Ok(best.clone())
    }

    /// A device that lacks something is the best only if no other is wanted, so that an error can name what it lacks.
    pub(super) fn best<'a>(adapters: &'a [Self], wanted: Option<&str>) -> Result<&'a Self> {
        let is_wanted = |adapter: &&Self| wanted.is_none_or(|wanted| adapter.is_named_by(wanted, adapters.len()));
        let best = adapters.iter().filter(is_wanted).min_by_key(|adapter| (!adapter.missing.is_empty(), adapter.kind));
        let Some(best) = best else {
            let known: Vec<_> =
                adapters.iter().map(|adapter| format!("{} ({})", adapter.index, adapter.name)).collect();
            bail!("no device matches `{}`; the devices are {}", wanted.unwrap_or_default(), known.join(", "));
        };
        Ok(best)
    }

    /// A number is an index if there is such a device. Otherwise it is part of a name, as in "4090".
    fn is_named_by(&self, text: &str, adapter_count: usize) -> bool {
        match text.parse::<usize>() {
            Ok(index) if index < adapter_count => index == self.index,
            _ => text.len() > 1 && self.name.to_lowercase().contains(&text.to_lowercase()),
        }
    }

    /// Whether the device is a software rasteriser.
    pub fn is_cpu(&self) -> bool {
        self.kind == AdapterKind::Cpu
    }

    /// Which build of each shader it gets.
    pub(super) fn driver(&self) -> Driver {
        if self.is_cpu() { Driver::Cpu } else { Driver::Gpu }
    }

    /// Whether its samplers are to filter anisotropically. For a CPU driver the shaders take the taps themselves.
    pub(super) fn filters_anisotropically(&self) -> bool {
        self.features.v10.sampler_anisotropy == vk::TRUE && !self.is_cpu()
    }

    pub(super) fn is_discrete(&self) -> bool {
        self.kind == AdapterKind::Discrete
    }

    pub(super) fn has_events(&self) -> bool {
        self.features.portability.is_none_or(|subset| subset.events == vk::TRUE)
    }

    pub(super) fn has_statistics(&self) -> bool {
        self.features.v10.pipeline_statistics_query == vk::TRUE
    }

    /// Whether the driver tells the registers, spills and instructions of the shaders that it compiles.
    pub fn reports_shader_costs(&self) -> bool {
        let can_be_opened = self.properties.api_version >= vk::API_VERSION_1_3 && self.features.missing().is_empty();
        can_be_opened && self.has_extension(ash::khr::pipeline_executable_properties::NAME)
    }

    /// The first family that can draw, compute and present.
    pub fn graphics_family(&self) -> Option<&QueueFamily> {
        self.families.iter().find(|family| family.graphics && family.compute && family.presents)
    }

    /// A family that computes and cannot draw, whose work can overlap that of the graphics queue.
    pub fn compute_family(&self) -> Option<&QueueFamily> {
        self.families.iter().find(|family| family.compute && !family.graphics)
    }

    pub(super) fn has_extension(&self, extension: &CStr) -> bool {
        self.extensions.iter().any(|offered| offered.as_c_str() == extension)
    }

    fn describe(instance: &Instance, surface: Option<&Surface>, index: usize, raw: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the physical device belongs to this instance.
        let properties = unsafe { instance.raw.get_physical_device_properties(raw) };
        // SAFETY: the physical device belongs to this instance.
        let extensions = unsafe { instance.raw.enumerate_device_extension_properties(raw) }?;
        let extension_names = extensions.iter().filter_map(|extension| extension.extension_name_as_c_str().ok());
        let extensions: Vec<CString> = extension_names.map(CString::from).collect();
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut features = Features::default();
        if properties.api_version >= vk::API_VERSION_1_3 {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            // SAFETY: a device of this version knows the structure in the chain.
            unsafe { instance.raw.get_physical_device_properties2(raw, &mut chain) };
            features = Features::offered_by(&instance.raw, raw, &extensions);
        }
        let text = |name: Result<&CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
        let major = vk::api_version_major(properties.api_version);
        let minor = vk::api_version_minor(properties.api_version);
        let patch = vk::api_version_patch(properties.api_version);
        let mut adapter = Self {
            index,
            name: text(properties.device_name_as_c_str()),
            kind: AdapterKind::from_raw(properties.device_type),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            vulkan: format!("{major}.{minor}.{patch}"),
            families: queue_families(instance, surface, raw),
            missing: Vec::new(),
            raw,
            properties,
            features,
            extensions,
        };
        adapter.missing = adapter.find_missing(instance, surface);
        Ok(adapter)
    }

    fn find_missing(&self, instance: &Instance, surface: Option<&Surface>) -> Vec<String> {
        if self.properties.api_version < vk::API_VERSION_1_3 {
            return vec!["Vulkan 1.3".into()];
        }
        let mut missing: Vec<String> = self.features.missing().into_iter().map(String::from).collect();
        missing.extend(missing_limits(&self.properties.limits, shaders::ALL));
        missing.extend(missing_formats(&instance.raw, self.raw));
        // With RADV_FORCE_FAMILY, AMD's driver offers a device that compiles shaders, and crashes if it is given a
        // command.
        if self.name.starts_with("Null hardware") {
            missing.push("hardware to draw with".into());
        }
        let can_present = self.graphics_family().is_some() && self.has_extension(ash::khr::swapchain::NAME);
        if !self.families.iter().any(|family| family.graphics && family.compute) {
            missing.push("a queue for graphics and compute".into());
        } else if surface.is_some() && !can_present {
            missing.push("a queue that presents to this window".into());
        }
        missing
    }
}

fn queue_families(instance: &Instance, surface: Option<&Surface>, device: vk::PhysicalDevice) -> Vec<QueueFamily> {
    // SAFETY: the physical device belongs to this instance.
    let properties = unsafe { instance.raw.get_physical_device_queue_family_properties(device) };
    let mut families = Vec::new();
    for (index, family) in (0..).zip(properties) {
        families.push(QueueFamily {
            index,
            queues: family.queue_count,
            graphics: family.queue_flags.contains(vk::QueueFlags::GRAPHICS),
            compute: family.queue_flags.contains(vk::QueueFlags::COMPUTE),
            timestamp_bits: family.timestamp_valid_bits,
            presents: surface.is_none_or(|surface| surface.is_supported_by(device, index)),
        });
    }
    families
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usable_discrete_gpu_is_preferred_and_any_device_can_be_named() {
        let real = Adapter::all(&Instance::shared(None, None).unwrap(), None).unwrap().remove(0);
        let usable =
            |index, name: &str, kind| Adapter { index, name: name.into(), kind, missing: Vec::new(), ..real.clone() };
        let adapters = [
            usable(0, "llvmpipe", AdapterKind::Cpu),
            Adapter { missing: vec!["Vulkan 1.3".into()], ..usable(1, "Old 780", AdapterKind::Discrete) },
            usable(2, "Iris", AdapterKind::Integrated),
            usable(3, "Fast 4090", AdapterKind::Discrete),
        ];
        let choose = |wanted| Adapter::choose(adapters.to_vec(), wanted);
        for (wanted, index) in [(None, 3), (Some("0"), 0), (Some("iris"), 2), (Some("4090"), 3)] {
            assert_eq!(choose(wanted).unwrap().index, index);
        }
        assert!(choose(Some("old")).unwrap_err().to_string().contains("lacks Vulkan 1.3"));
        assert!(choose(Some("9")).unwrap_err().to_string().contains("2 (Iris)"));
    }

    /// Lavapipe 22.3 notes each uniform that a branch tests at eight times the right offset. From the eighth block on,
    /// that is outside its own allocation, and the heap is corrupted.
    #[test]
    fn no_shader_has_more_uniform_blocks_than_lavapipe_survives() {
        for shader in shaders::ALL {
            let types = shader.bindings.iter().map(|binding| binding.descriptor_type());
            assert!(types.filter(|kind| *kind == vk::DescriptorType::UNIFORM_BUFFER).count() <= 7, "{}", shader.name);
        }
    }
}
