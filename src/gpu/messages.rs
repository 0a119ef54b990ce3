//! Collects the validation layer's warnings and errors. None is filtered.

use std::ffi::{CStr, c_void};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::{self, ThreadId};

use ash::vk;

/// The IDs under which the layer comments on its own settings.
const SETTINGS_NOTICES: [&str; 2] = ["VALIDATION-SETTINGS", "WARNING-Setting-Limit-Adjusted"];

/// One warning or error from the validation layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayerMessage {
    /// The name of the rule, such as `SYNC-HAZARD-READ-AFTER-WRITE` or a VUID of the specification.
    pub id: String,
    /// The Vulkan objects that it is about, each by its type and its debug name.
    pub objects: Vec<String>,
    /// What the layer says.
    pub text: String,
    /// Whether the layer rates it as an error, and not as a warning.
    pub is_error: bool,
}

impl LayerMessage {
    /// Whether this is a warning about the layer's own settings, which says nothing about the program.
    pub fn is_settings_notice(&self) -> bool {
        !self.is_error && SETTINGS_NOTICES.contains(&self.id.as_str())
    }
}

impl fmt::Display for LayerMessage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "[{}]", self.id)?;
        if !self.objects.is_empty() {
            write!(f, " on {}", self.objects.join(", "))?;
        }
        write!(f, ": {}", self.text)
    }
}

/// Where the layer's messages gather. Clones share one list, which outlives a device and so sees its teardown.
#[derive(Clone, Debug, Default)]
pub struct Messages(Arc<Mutex<Vec<LayerMessage>>>);

impl Messages {
    /// Removes and returns the messages that have arrived since the last call.
    pub fn take(&self) -> Vec<LayerMessage> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

struct Listener {
    thread: ThreadId,
    messages: Weak<Mutex<Vec<LayerMessage>>>,
}

/// Those who want the messages of one instance.
///
/// A device stays on the thread that opened it, and the layer reports from within the call that it objects to. So a
/// message goes to the listeners of the thread that it arrives on. One from any other thread, such as a worker
/// that compiles pipelines, goes to all.
#[derive(Default)]
pub(super) struct Listeners(Mutex<Vec<Listener>>);

impl Listeners {
    /// Has the messages about this thread's calls gather in `messages`, for as long as that lives.
    pub fn add(&self, messages: &Messages) {
        let new = Listener { thread: thread::current().id(), messages: Arc::downgrade(&messages.0) };
        let mut listeners = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        listeners.retain(|old| old.messages.strong_count() > 0);
        if !listeners.iter().any(|old| old.thread == new.thread && old.messages.ptr_eq(&new.messages)) {
            listeners.push(new);
        }
    }

    /// A messenger that is made from this points to `self`, which must neither move nor be dropped while it lives.
    pub fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(receive))
            .user_data(std::ptr::from_ref(self).cast_mut().cast())
    }

    fn deliver(&self, message: &LayerMessage) {
        let mut listeners = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        listeners.retain(|listener| listener.messages.strong_count() > 0);
        let thread = thread::current().id();
        let is_from_a_listener = listeners.iter().any(|listener| listener.thread == thread);
        for listener in listeners.iter().filter(|listener| listener.thread == thread || !is_from_a_listener) {
            if let Some(messages) = listener.messages.upgrade() {
                messages.lock().unwrap_or_else(PoisonError::into_inner).push(message.clone());
            }
        }
    }
}

/// The callback of every messenger.
unsafe extern "system" fn receive(
    severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    listeners: *mut c_void,
) -> vk::Bool32 {
    let text = |text: Option<&CStr>| text.unwrap_or_default().to_string_lossy().into_owned();
    // SAFETY: Vulkan keeps `data`, and all that it points to, valid during the call. The instance keeps the listeners.
    unsafe {
        let data = &*data;
        let mut objects = Vec::new();
        for index in 0..data.object_count as usize {
            let object = &*data.p_objects.add(index);
            objects.push(match object.object_name_as_c_str() {
                Some(name) => format!("{:?} {name:?}", object.object_type),
                None => format!("{:?}", object.object_type),
            });
        }
        let message = LayerMessage {
            id: text(data.message_id_name_as_c_str()),
            objects,
            text: text(data.message_as_c_str()),
            is_error: severity.contains(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR),
        };
        (*listeners.cast::<Listeners>()).deliver(&message);
    }
    vk::FALSE
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warning(id: &str) -> LayerMessage {
        LayerMessage { id: id.into(), objects: vec!["IMAGE \"color\"".into()], text: "text".into(), is_error: false }
    }

    #[test]
    fn a_message_reaches_its_own_thread_or_else_everyone() {
        let listeners = Listeners::default();
        let [mine, theirs] = [Messages::default(), Messages::default()];
        listeners.add(&mine);
        listeners.add(&mine);
        thread::scope(|scope| scope.spawn(|| listeners.add(&theirs)).join().unwrap());
        listeners.deliver(&warning("mine"));
        thread::scope(|scope| scope.spawn(|| listeners.deliver(&warning("nobody's"))).join().unwrap());
        assert_eq!(mine.take(), [warning("mine"), warning("nobody's")]);
        assert_eq!(theirs.take(), [warning("nobody's")]);
    }

    #[test]
    fn only_a_warning_about_settings_is_a_notice() {
        assert!(warning("VALIDATION-SETTINGS").is_settings_notice());
        assert!(!LayerMessage { is_error: true, ..warning("VALIDATION-SETTINGS") }.is_settings_notice());
        assert!(!warning("SYNC-HAZARD-READ-AFTER-WRITE").is_settings_notice());
        assert_eq!(warning("ID").to_string(), "[ID] on IMAGE \"color\": text");
    }
}
