//! A window's swapchain.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};
use glam::UVec2;

use super::handle::Owned;
use super::image::Shape;
use super::{
    Commands, Device, Format, Frames, Image, ImageUsage, ImageView, PerFrame, Queue, Signal, Stage, Surface, per_frame,
};
use crate::analysis::log::{Event, Semaphore};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum PresentMode {
    /// Waits for the display
    #[default]
    Fifo,
    /// Runs freely, and shows the newest frame
    Mailbox,
    /// Runs freely, and may tear
    Immediate,
}

impl PresentMode {
    const ALL: [(Self, vk::PresentModeKHR); 3] = [
        (Self::Fifo, vk::PresentModeKHR::FIFO),
        (Self::Mailbox, vk::PresentModeKHR::MAILBOX),
        (Self::Immediate, vk::PresentModeKHR::IMMEDIATE),
    ];

    pub fn name(self) -> &'static str {
        ["fifo", "mailbox", "immediate"][self as usize]
    }
}

pub struct Swapchain {
    pub format: Format,
    pub supported_modes: Vec<PresentMode>,
    raw: vk::SwapchainKHR,
    swapchains: khr::swapchain::Device,
    /// A present has no fence, so its semaphore is known to be free only when its image is acquired again.
    images: Vec<(Image, Owned<vk::Semaphore>)>,
    acquire_semaphores: PerFrame<Owned<vk::Semaphore>>,
    /// The window size and mode that the images were made for; `None` once they are out of date.
    made_for: Option<(UVec2, PresentMode)>,
    device: Rc<Device>,
    surface: Surface,
}

impl Swapchain {
    /// `device` must have been opened for `surface`. The images are made by [`Self::fit`].
    pub fn new(device: &Rc<Device>, surface: Surface) -> Result<Self> {
        let adapter = &device.adapter;
        let can_present = surface.is_supported_by(adapter.raw, device.queues[0].family.index);
        ensure!(can_present, "{} was not opened for this window", adapter.name);
        // SAFETY: a query on a live surface that the device supports.
        let formats = unsafe { surface.functions.get_physical_device_surface_formats(adapter.raw, surface.raw) }?;
        // SAFETY: as above.
        let modes = unsafe { surface.functions.get_physical_device_surface_present_modes(adapter.raw, surface.raw) }?;
        // The picture arrives encoded as sRGB, and egui blends in that encoding.
        let is_plain = |offer: &&vk::SurfaceFormatKHR| {
            offer.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR
                && [Format::B8G8R8A8_UNORM, Format::R8G8B8A8_UNORM].contains(&offer.format)
        };
        let supported_modes = PresentMode::ALL.iter().filter(|(_, raw)| modes.contains(raw));
        Ok(Self {
            format: formats.iter().find(is_plain).context("the display offers no 8-bit UNORM format")?.format,
            supported_modes: supported_modes.map(|(mode, _)| *mode).collect(),
            raw: vk::SwapchainKHR::null(),
            swapchains: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            images: Vec::new(),
            acquire_semaphores: per_frame(|slot| semaphore(device, &format!("acquire {slot}")))?,
            made_for: None,
            device: device.clone(),
            surface,
        })
    }

    /// Makes the images fit the window, and returns their size; `None` while the window has no area.
    /// Wayland never reports a resize as out of date, so the size is compared on every frame.
    pub fn fit(&mut self, frames: &mut Frames, window: UVec2, mode: PresentMode) -> Result<Option<UVec2>> {
        if self.made_for != Some((window, mode)) {
            // SAFETY: a query on a live surface.
            let limits = unsafe {
                self.surface
                    .functions
                    .get_physical_device_surface_capabilities(self.device.adapter.raw, self.surface.raw)
            }?;
            let size = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
            let extent = match size(limits.current_extent) {
                UVec2::MAX => window.max(size(limits.min_image_extent)).min(size(limits.max_image_extent)),
                fixed => fixed,
            };
            if extent.min(window).min_element() == 0 {
                return Ok(None);
            }
            frames.finish()?;
            self.recreate(&limits, extent, mode)?;
            self.made_for = Some((window, mode));
        }
        Ok(Some(self.images[0].0.extent()))
    }

    /// Acquires an image, submits what `draw` records for it, and presents it. The batch waits for the
    /// image, and signals that it is drawn, at `COLOR_ATTACHMENT_OUTPUT`. If the images are out of date, it does nothing.
    /// The view does not keep the swapchain alive, so `draw` must keep no clone of it.
    pub(crate) fn present(
        &mut self,
        frames: &mut Frames,
        draw: impl FnOnce(&mut Commands, &ImageView) -> Result<()>,
    ) -> Result<()> {
        let (slot, value) = (frames.slot(), frames.log().number);
        let acquire = *self.acquire_semaphores[slot];
        // SAFETY: the batch that last waited on this slot's semaphore has finished.
        let index = match unsafe { self.swapchains.acquire_next_image(self.raw, u64::MAX, acquire, vk::Fence::null()) }
        {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.made_for = None;
                return Ok(());
            }
            acquired => frames.check(acquired)?.0,
        };
        let (image, drawn_semaphore) = &self.images[index as usize];
        let [free, drawn] =
            [Semaphore::Acquire(slot), Semaphore::Present(index as usize)].map(|semaphore| Signal { semaphore, value });
        frames.note(Event::Acquire { image: image.whole().region.clone(), signal: free });

        let mut commands = frames.commands("present", Queue::Graphics)?;
        commands.current.add_wait(acquire, free, Stage::COLOR_ATTACHMENT_OUTPUT);
        draw(&mut commands, image.whole())?;
        commands.current.add_signal(**drawn_semaphore, drawn, Stage::COLOR_ATTACHMENT_OUTPUT);
        commands.submit()?;

        frames.note(Event::Present { image: image.whole().region.clone(), signal: drawn });
        let (waits, swapchains, indices) = ([**drawn_semaphore], [self.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image is acquired, and the signal that the present waits for is submitted.
        match unsafe { self.swapchains.queue_present(self.device.queues[0].raw, &info) } {
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            presented => _ = frames.check(presented)?,
        }
        Ok(())
    }

    fn recreate(&mut self, limits: &vk::SurfaceCapabilitiesKHR, extent: UVec2, mode: PresentMode) -> Result<()> {
        ensure!(self.supported_modes.contains(&mode), "this display presents only in {:?}", self.supported_modes);
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let alpha = limits.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count(limits.min_image_count.max(3).min(most_images))
            .image_format(self.format)
            .image_extent(vk::Extent2D { width: extent.x, height: extent.y })
            .image_array_layers(1)
            .image_usage(ImageUsage::COLOR_ATTACHMENT)
            .pre_transform(limits.current_transform)
            // The lowest bit on offer, which is OPAQUE where that is one.
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha & alpha.wrapping_neg()))
            .present_mode(PresentMode::ALL[mode as usize].1)
            .clipped(true)
            .old_swapchain(self.raw);
        // SAFETY: `info` keeps within what the surface reported.
        let raw = unsafe { self.swapchains.create_swapchain(&info, None) }.context("cannot create the swapchain")?;
        self.destroy_images();
        self.raw = raw;
        self.device.name(raw, "swapchain");
        // SAFETY: a query on the new swapchain.
        for (index, image) in unsafe { self.swapchains.get_swapchain_images(raw) }?.into_iter().enumerate() {
            self.device.name(image, &format!("swapchain image {index}"));
            let image = Image::of_swapchain(&self.device, "swapchain", image, Shape::flat(extent, 1, self.format))?;
            self.images.push((image, semaphore(&self.device, &format!("present {index}"))?));
        }
        Ok(())
    }

    fn destroy_images(&mut self) {
        self.images.clear();
        self.device.drain();
        // SAFETY: no queue uses the swapchain any more, and its views are gone.
        unsafe { self.swapchains.destroy_swapchain(self.raw, None) };
    }
}

fn semaphore(device: &Rc<Device>, name: &str) -> Result<Owned<vk::Semaphore>> {
    Owned::new(device, name, &vk::SemaphoreCreateInfo::default())
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy_images();
    }
}
