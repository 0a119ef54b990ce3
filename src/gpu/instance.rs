//! The Vulkan loader, and the instance that a process keeps.
//!
//! The loader loads every driver when an instance is created, and unloads it when the instance is destroyed. NVIDIA's
//! driver survives that only about 30 times in one process. So an instance outlives its devices, and the next device
//! that needs the same layer and extensions is opened on it again.

use std::ffi::{CStr, c_char};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use ash::{ext, khr, vk};
use raw_window_handle::RawDisplayHandle;

use super::advice::{InstallAdvice, no_driver};
use super::messages::Listeners;
use super::validation::{LAYER, LayerChecks, Validation};

/// The instances of this process. There is more than one only if they need different layer settings or extensions.
static INSTANCES: Mutex<Vec<Arc<Instance>>> = Mutex::new(Vec::new());

/// What cannot be changed once an instance has been created.
#[derive(Clone, PartialEq, Eq)]
struct Configuration {
    layer_checks: Option<LayerChecks>,
    surface_extensions: Vec<&'static CStr>,
}

/// A `VkInstance`, which all the devices of a process share.
pub struct Instance {
    pub(super) entry: ash::Entry,
    pub(super) raw: ash::Instance,
    configuration: Configuration,
    /// The layer's callback holds the address of these, so they are boxed.
    listeners: Box<Listeners>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
}

impl Instance {
    /// Returns the process's instance, and creates it if this is the first call for such a one.
    /// With a `display`, its devices can present to windows on that display.
    pub fn shared(validation: Option<&Validation>, display: Option<RawDisplayHandle>) -> Result<Arc<Self>> {
        let configuration = Configuration {
            layer_checks: validation.map(Validation::checks),
            surface_extensions: display.map(surface_extensions).transpose()?.unwrap_or_default(),
        };
        let mut instances = lock_instances();
        if let Some(instance) = instances.iter().find(|instance| instance.configuration == configuration) {
            if let Some(validation) = validation {
                instance.listeners.add(&validation.messages);
            }
            return Ok(instance.clone());
        }
        let instance = Arc::new(Self::create(configuration, validation)?);
        instances.push(instance.clone());
        Ok(instance)
    }

    /// Destroys the instances that no device uses. A run under validation ends with this, so that the layer also
    /// checks the teardown of the instance.
    pub fn destroy_unused() {
        lock_instances().retain(|instance| Arc::strong_count(instance) > 1);
    }

    /// The checks of the validation layer, if it is on.
    pub(super) fn layer_checks(&self) -> Option<LayerChecks> {
        self.configuration.layer_checks
    }

    fn create(configuration: Configuration, validation: Option<&Validation>) -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted, and `entry` outlives everything made from it.
        let entry = unsafe { ash::Entry::load() }
            .with_context(|| format!("the Vulkan loader is not installed. {}", InstallAdvice::here().loader))?;
        let listeners = Box::<Listeners>::default();
        if let Some(validation) = validation {
            listeners.add(&validation.messages);
        }
        let raw = create_instance(&entry, &configuration, &listeners)?;
        let mut instance = Self { entry, raw, configuration, listeners, messenger: None };
        if validation.is_some() {
            let info = instance.listeners.messenger_info();
            // SAFETY: the instance destroys the messenger before it drops the listeners that `info` points to.
            instance.messenger = Some(unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) }?);
        }
        Ok(instance)
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

fn lock_instances() -> MutexGuard<'static, Vec<Arc<Instance>>> {
    INSTANCES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn surface_extensions(display: RawDisplayHandle) -> Result<Vec<&'static CStr>> {
    let names = ash_window::enumerate_required_extensions(display)?;
    // SAFETY: ash-window returns pointers to its own constant strings.
    Ok(names.iter().map(|name| unsafe { CStr::from_ptr(*name) }).collect())
}

fn create_instance(entry: &ash::Entry, configuration: &Configuration, listeners: &Listeners) -> Result<ash::Instance> {
    let mut info = vk::InstanceCreateInfo::default();
    let mut extensions = vec![ext::debug_utils::NAME];
    extensions.extend(&configuration.surface_extensions);
    if offers(entry, None, khr::portability_enumeration::NAME) {
        extensions.push(khr::portability_enumeration::NAME);
        info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }

    // `info` will point to these, so they are declared outside the branch that fills them.
    let layers = [LAYER.as_ptr()];
    let (settings, features, mut settings_info, mut features_info, mut messenger_info);
    if let Some(checks) = configuration.layer_checks {
        ensure!(
            offers(entry, Some(LAYER), ext::debug_utils::NAME),
            "the Khronos validation layer is not installed. {}",
            InstallAdvice::here().validation_layer
        );
        // This messenger hears only the creation and the destruction of the instance.
        messenger_info = listeners.messenger_info();
        info = info.enabled_layer_names(&layers).push_next(&mut messenger_info);
        if offers(entry, Some(LAYER), ext::layer_settings::NAME) {
            extensions.extend(knows_layer_settings(entry).then_some(ext::layer_settings::NAME));
            settings = checks.settings();
            settings_info = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
            info = info.push_next(&mut settings_info);
        } else {
            extensions.push(ext::validation_features::NAME);
            features = checks.legacy_features();
            features_info = vk::ValidationFeaturesEXT::default().enabled_validation_features(&features);
            info = info.push_next(&mut features_info);
        }
    }

    let application = vk::ApplicationInfo::default().application_name(c"spellglass").api_version(vk::API_VERSION_1_3);
    let extensions: Vec<*const c_char> = extensions.iter().map(|name| name.as_ptr()).collect();
    let info = info.application_info(&application).enabled_extension_names(&extensions);
    // SAFETY: all that `info` points to is alive, and the caller keeps the listeners as long as the instance.
    match unsafe { entry.create_instance(&info, None) } {
        Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => bail!(no_driver()),
        created => created.context("the Vulkan loader refused to start; VK_LOADER_DEBUG=error makes it say why"),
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
        // SAFETY: devices and surfaces hold an `Arc` of the instance, so none is left.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
