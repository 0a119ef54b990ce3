//! The Vulkan loader and instance.

use std::ffi::{CStr, c_char};
use std::rc::Rc;
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use ash::{ext, khr, vk};
use raw_window_handle::RawDisplayHandle;

use super::advice::{InstallAdvice, no_driver};
use super::validation::{LAYER, Validation};

pub struct Instance {
    pub(super) entry: ash::Entry,
    pub(super) raw: ash::Instance,
    pub(super) presents: bool,
    validation: Option<(Validation, vk::DebugUtilsMessengerEXT)>,
}

impl Instance {
    /// With a `display`, its devices can present to windows on it.
    pub fn new(validation: Option<Validation>, display: Option<RawDisplayHandle>) -> Result<Rc<Self>> {
        static CREATING: Mutex<()> = Mutex::new(());
        let _one_at_a_time = CREATING.lock();

        // SAFETY: the system's Vulkan loader is trusted, and `entry` outlives everything made from it.
        let entry = unsafe { ash::Entry::load() }
            .with_context(|| format!("the Vulkan loader is not installed. {}", InstallAdvice::here().loader))?;
        let mut info = vk::InstanceCreateInfo::default();
        let mut extensions: Vec<*const c_char> = vec![ext::debug_utils::NAME.as_ptr()];
        if let Some(display) = display {
            extensions.extend(ash_window::enumerate_required_extensions(display)?);
        }
        if offers(&entry, None, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }

        let layers = [LAYER.as_ptr()];
        let (settings, features, mut settings_info, mut features_info, mut messenger_info);
        if let Some(validation) = &validation {
            ensure!(
                offers(&entry, Some(LAYER), ext::debug_utils::NAME),
                "the Khronos validation layer is not installed. {}",
                InstallAdvice::here().validation_layer
            );
            messenger_info = validation.messenger();
            info = info.enabled_layer_names(&layers).push_next(&mut messenger_info);
            if offers(&entry, Some(LAYER), ext::layer_settings::NAME) {
                extensions.extend(knows_layer_settings(&entry).then_some(ext::layer_settings::NAME.as_ptr()));
                settings = validation.settings();
                settings_info = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
                info = info.push_next(&mut settings_info);
            } else {
                extensions.push(ext::validation_features::NAME.as_ptr());
                features = validation.legacy_features();
                features_info = vk::ValidationFeaturesEXT::default().enabled_validation_features(&features);
                info = info.push_next(&mut features_info);
            }
        }

        let application =
            vk::ApplicationInfo::default().application_name(c"spellglass").api_version(vk::API_VERSION_1_3);
        let info = info.application_info(&application).enabled_extension_names(&extensions);
        // SAFETY: all that `info` points to is alive, and the instance will hold the messenger's messages.
        let raw = match unsafe { entry.create_instance(&info, None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => bail!(no_driver()),
            created => created.context("the Vulkan loader refused to start; VK_LOADER_DEBUG=error makes it say why")?,
        };
        let mut instance = Self { entry, raw, presents: display.is_some(), validation: None };
        if let Some(validation) = validation {
            // SAFETY: as above.
            let messenger = unsafe { instance.debug().create_debug_utils_messenger(&validation.messenger(), None) }?;
            instance.validation = Some((validation, messenger));
        }
        Ok(Rc::new(instance))
    }

    fn debug(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

fn offers(entry: &ash::Entry, layer: Option<&CStr>, extension: &CStr) -> bool {
    // SAFETY: a query with no preconditions. It fails for a layer that is not installed.
    let offered = unsafe { entry.enumerate_instance_extension_properties(layer) }.unwrap_or_default();
    offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(extension))
}

/// An older loader refuses the extension's name, though it passes the settings on to the layer.
fn knows_layer_settings(entry: &ash::Entry) -> bool {
    // SAFETY: a query with no preconditions.
    let version = unsafe { entry.try_enumerate_instance_version() };
    version.is_ok_and(|version| version >= Some(vk::make_api_version(0, 1, 3, 272)))
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: devices and surfaces hold an `Rc` of the instance, so none is left.
        unsafe {
            if let Some((_, messenger)) = &self.validation {
                self.debug().destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
