//! Turns on the Khronos validation layer with everything that synchronization validation needs, and collects
//! its messages. None is filtered.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::vk;

pub(super) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

#[derive(Clone, Debug, Default)]
pub struct Validation {
    /// Instruments shaders to catch accesses out of bounds.
    pub gpu_assisted: bool,
    /// Adds the layer's advice on performance and style.
    pub best_practices: bool,
    pub messages: Messages,
}

/// The layer's warnings and errors. A clone outlives the instance, and so sees its teardown.
#[derive(Clone, Debug, Default)]
pub struct Messages(Arc<Mutex<Vec<String>>>);

impl Messages {
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Validation {
    /// For layers with `VK_EXT_layer_settings`.
    pub(super) fn settings(&self) -> Vec<vk::LayerSettingEXT<'static>> {
        static ON: vk::Bool32 = vk::TRUE;
        // Without the heuristic the layer sees no shader access at all. Releases differ in which of these
        // they accept as a setting, and warn of the rest, but all take them as variables.
        set_variable("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "true");
        set_variable("VK_KHRONOS_VALIDATION_SYNCVAL_LOAD_OP_AFTER_STORE_OP_VALIDATION", "true");
        let switches = [
            (c"validate_sync", true),
            (c"gpuav_enable", self.gpu_assisted),
            (c"validate_best_practices", self.best_practices),
        ];
        let setting = |(name, _)| vk::LayerSettingEXT {
            value_count: 1,
            p_values: (&raw const ON).cast(),
            ..vk::LayerSettingEXT::default().layer_name(LAYER).setting_name(name).ty(vk::LayerSettingTypeEXT::BOOL32)
        };
        switches.into_iter().filter(|(_, on)| *on).map(setting).collect()
    }

    /// For older layers, such as Debian 12's. Their check across submissions has no switch but a variable.
    pub(super) fn legacy_features(&self) -> Vec<vk::ValidationFeatureEnableEXT> {
        set_variable("VK_LAYER_ENABLES", "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT");
        let features = [
            (vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION, true),
            (vk::ValidationFeatureEnableEXT::GPU_ASSISTED, self.gpu_assisted),
            (vk::ValidationFeatureEnableEXT::BEST_PRACTICES, self.best_practices),
        ];
        features.into_iter().filter(|(_, on)| *on).map(|(feature, _)| feature).collect()
    }

    /// The instance must keep a clone of `self` for as long as a messenger made from this lives.
    pub(super) fn messenger(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(collect))
            .user_data(Arc::as_ptr(&self.messages.0).cast_mut().cast())
    }
}

fn set_variable(name: &str, value: &str) {
    if std::env::var_os(name).is_none_or(|old| old != value) {
        // SAFETY: this runs once, under the lock that instance creation takes, so no driver or layer is
        // reading the environment; Rust's own readers take the standard library's lock.
        unsafe { std::env::set_var(name, value) };
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan keeps `data` valid during the call, and the instance keeps `messages` alive.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Mutex<Vec<String>>>()) };
    let text = text.unwrap_or_default().to_string_lossy().into_owned();
    messages.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    vk::FALSE
}
