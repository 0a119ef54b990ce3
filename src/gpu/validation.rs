//! Configures the Khronos validation layer, with everything that synchronization validation needs.

use std::ffi::CStr;

use ash::vk;

use super::Messages;

pub(super) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// A request to run under the validation layer. By default it checks the API's rules and synchronization.
#[derive(Clone, Debug, Default)]
pub struct Validation {
    /// Instruments shaders to catch accesses out of bounds. A current layer then leaves out its other checks, since it
    /// warns against having both, so a thorough run is made twice.
    pub gpu_assisted: bool,
    /// Adds the layer's advice on performance and style.
    pub best_practices: bool,
    /// Receives what the layer says.
    pub messages: Messages,
}

impl Validation {
    pub(super) fn checks(&self) -> LayerChecks {
        LayerChecks { gpu_assisted: self.gpu_assisted, best_practices: self.best_practices }
    }
}

/// The parts of the layer that an instance is created with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LayerChecks {
    pub gpu_assisted: bool,
    pub best_practices: bool,
}

/// Settings that only some releases of the layer know. A release warns of an unknown setting, but ignores an unknown
/// environment variable, so these are passed as variables.
const SYNCHRONIZATION_VARIABLES: [(&str, &str); 2] = [
    // Without the heuristic, the layer sees no shader access at all.
    ("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "true"),
    ("VK_KHRONOS_VALIDATION_SYNCVAL_LOAD_OP_AFTER_STORE_OP_VALIDATION", "true"),
];

/// These GPU-assisted checks are for features that the renderer does not use. The layer would warn that it has to turn
/// them off.
const GPU_ASSISTED_VARIABLES: [(&str, &str); 4] = [
    ("VK_KHRONOS_VALIDATION_GPUAV_VALIDATE_RAY_QUERY", "false"),
    ("VK_KHRONOS_VALIDATION_GPUAV_INDIRECT_TRACE_RAYS_BUFFERS", "false"),
    ("VK_KHRONOS_VALIDATION_GPUAV_ACCELERATION_STRUCTURES_BUILDS", "false"),
    ("VK_KHRONOS_VALIDATION_GPUAV_MESH_SHADING", "false"),
];

impl LayerChecks {
    /// The configuration for layers with `VK_EXT_layer_settings`.
    pub fn settings(self) -> Vec<vk::LayerSettingEXT<'static>> {
        let variables = if self.gpu_assisted { &GPU_ASSISTED_VARIABLES[..] } else { &SYNCHRONIZATION_VARIABLES };
        for (name, value) in variables {
            set_variable(name, value);
        }
        vec![
            switch(c"validate_core", !self.gpu_assisted),
            switch(c"validate_sync", !self.gpu_assisted),
            switch(c"gpuav_enable", self.gpu_assisted),
            switch(c"validate_best_practices", self.best_practices),
            // The layer would fall silent after the tenth message with one ID, for the rest of the instance's life.
            switch(c"enable_message_limit", false),
        ]
    }

    /// The configuration for older layers, such as Debian 12's.
    pub fn legacy_features(self) -> Vec<vk::ValidationFeatureEnableEXT> {
        // Their check across submissions has no switch but this variable.
        set_variable("VK_LAYER_ENABLES", "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT");
        let mut features = vec![vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        features.extend(self.gpu_assisted.then_some(vk::ValidationFeatureEnableEXT::GPU_ASSISTED));
        features.extend(self.best_practices.then_some(vk::ValidationFeatureEnableEXT::BEST_PRACTICES));
        features
    }
}

fn switch(name: &'static CStr, is_on: bool) -> vk::LayerSettingEXT<'static> {
    let value: &'static vk::Bool32 = if is_on { &vk::TRUE } else { &vk::FALSE };
    vk::LayerSettingEXT {
        value_count: 1,
        p_values: std::ptr::from_ref(value).cast(),
        ..vk::LayerSettingEXT::default().layer_name(LAYER).setting_name(name).ty(vk::LayerSettingTypeEXT::BOOL32)
    }
}

fn set_variable(name: &str, value: &str) {
    if std::env::var_os(name).is_none_or(|old| old != value) {
        // SAFETY: this runs once for a variable, under the lock that instance creation takes, so no driver or layer is
        // starting up and reading the environment. Rust's own readers take the standard library's lock.
        unsafe { std::env::set_var(name, value) };
    }
}
