//! A window's `VkSurfaceKHR`. It is created before the device, so that the device can be one that presents to it.

use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::Instance;

/// What Vulkan knows of a window.
pub struct Surface {
    pub(super) raw: vk::SurfaceKHR,
    pub(super) functions: khr::surface::Instance,
    pub(super) instance: Arc<Instance>,
    _window: Rc<dyn HasWindowHandle>,
}

impl Surface {
    /// `instance` must be the one for the window's display.
    pub fn new(instance: Arc<Instance>, window: Rc<impl HasDisplayHandle + HasWindowHandle + 'static>) -> Result<Self> {
        let display = window.display_handle()?.as_raw();
        let handle = window.window_handle()?.as_raw();
        // SAFETY: the surface keeps the window and the instance alive until it has been destroyed.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }?;
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, functions, instance, _window: window })
    }

    /// Whether a queue family of a device can present to this surface.
    pub(super) fn is_supported_by(&self, device: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: a query on a live surface and a device of its instance. A driver that fails it cannot present.
        unsafe { self.functions.get_physical_device_surface_support(device, family, self.raw) }.unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain owns its surface, and so has been destroyed before it.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
