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

/// One image is shown, one waits to be shown, and one is drawn.
const WANTED_IMAGES: u32 = 3;

/// A `VkPresentModeKHR`: how finished frames reach the display.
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
    const ALL: [Self; 3] = [Self::Fifo, Self::Mailbox, Self::Immediate];

    /// The mode as `--present-mode` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fifo => "fifo",
            Self::Mailbox => "mailbox",
            Self::Immediate => "immediate",
        }
    }

    fn raw(self) -> vk::PresentModeKHR {
        match self {
            Self::Fifo => vk::PresentModeKHR::FIFO,
            Self::Mailbox => vk::PresentModeKHR::MAILBOX,
            Self::Immediate => vk::PresentModeKHR::IMMEDIATE,
        }
    }
}

/// A presentable image, with the semaphore that says that it is drawn. A present has no fence, so the semaphore is
/// known to be free only when its image is acquired again. That is why it goes with the image, and not with the frame.
struct SwapchainImage {
    image: Image,
    present_semaphore: Owned<vk::Semaphore>,
}

/// What a swapchain's images were made for.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Configuration {
    window_size: UVec2,
    mode: PresentMode,
}

/// A `VkSwapchainKHR`, which is made again whenever its window or its present mode changes.
pub struct Swapchain {
    /// The format of the images.
    pub format: Format,
    /// The present modes that the display offers.
    pub supported_modes: Vec<PresentMode>,
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    images: Vec<SwapchainImage>,
    acquire_semaphores: PerFrame<Owned<vk::Semaphore>>,
    /// This is `None` until there are images, and again once they are out of date.
    configuration: Option<Configuration>,
    device: Rc<Device>,
    surface: Surface,
}

impl Swapchain {
    /// `device` must have been opened for `surface`. The images are made by [`Self::fit`].
    pub fn new(device: &Rc<Device>, surface: Surface) -> Result<Self> {
        let adapter = &device.adapter;
        let can_present = surface.is_supported_by(adapter.raw, device.queues[Queue::Graphics as usize].family.index);
        ensure!(can_present, "{} was not opened for this window", adapter.name);
        // SAFETY: the surface is alive, and the device supports it.
        let formats = unsafe { surface.functions.get_physical_device_surface_formats(adapter.raw, surface.raw) }?;
        // SAFETY: the surface is alive, and the device supports it.
        let modes = unsafe { surface.functions.get_physical_device_surface_present_modes(adapter.raw, surface.raw) }?;
        // The picture arrives encoded as sRGB, and egui blends in that encoding, so the format must not encode again.
        let is_unorm = |offer: &&vk::SurfaceFormatKHR| {
            offer.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR
                && [Format::B8G8R8A8_UNORM, Format::R8G8B8A8_UNORM].contains(&offer.format)
        };
        Ok(Self {
            format: formats.iter().find(is_unorm).context("the display offers no 8-bit UNORM format")?.format,
            supported_modes: PresentMode::ALL.into_iter().filter(|mode| modes.contains(&mode.raw())).collect(),
            raw: vk::SwapchainKHR::null(),
            functions: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            images: Vec::new(),
            acquire_semaphores: per_frame(|slot| binary_semaphore(device, &format!("acquire {slot}")))?,
            configuration: None,
            device: device.clone(),
            surface,
        })
    }

    /// Makes the images fit the window, and returns their size. It returns `None` while the window has no area.
    /// Wayland never reports a resize as out of date, so the size is compared on every frame.
    pub fn fit(&mut self, frames: &mut Frames, window_size: UVec2, mode: PresentMode) -> Result<Option<UVec2>> {
        let wanted = Configuration { window_size, mode };
        if self.configuration != Some(wanted) {
            let functions = &self.surface.functions;
            let physical_device = self.device.adapter.raw;
            // SAFETY: the surface is alive, and the device supports it.
            let capabilities =
                unsafe { functions.get_physical_device_surface_capabilities(physical_device, self.surface.raw) }?;
            let extent = choose_extent(&capabilities, window_size);
            if extent.min_element() == 0 || window_size.min_element() == 0 {
                return Ok(None);
            }
            frames.finish()?;
            self.recreate(&capabilities, extent, mode)?;
            self.configuration = Some(wanted);
        }
        Ok(Some(self.images[0].image.extent()))
    }

    /// Acquires an image, submits what `draw` records for it, and presents it. The batch waits for the image, and
    /// signals that it is drawn, at `COLOR_ATTACHMENT_OUTPUT`. If the images are out of date, nothing happens.
    /// The view does not keep the swapchain alive, so `draw` must keep no clone of it.
    pub(crate) fn present(
        &mut self,
        frames: &mut Frames,
        draw: impl FnOnce(&mut Commands, &ImageView) -> Result<()>,
    ) -> Result<()> {
        let Some(index) = self.acquire(frames)? else { return Ok(()) };
        let SwapchainImage { image, present_semaphore } = &self.images[index as usize];
        let acquire_semaphore = &self.acquire_semaphores[frames.slot()];
        let region = &image.whole().region;
        let frame_number = frames.log().number;
        let free = Signal { semaphore: Semaphore::Acquire(frames.slot()), value: frame_number };
        let drawn = Signal { semaphore: Semaphore::Present(index as usize), value: frame_number };
        frames.log_event(Event::Acquire { image: region.clone(), signal: free });

        let mut commands = frames.commands("present", Queue::Graphics)?;
        commands.current.add_wait(**acquire_semaphore, free, Stage::COLOR_ATTACHMENT_OUTPUT);
        draw(&mut commands, image.whole())?;
        commands.current.add_signal(**present_semaphore, drawn, Stage::COLOR_ATTACHMENT_OUTPUT);
        commands.submit()?;

        frames.log_event(Event::Present { image: region.clone(), signal: drawn });
        self.queue_present(frames, index)
    }

    /// Returns the index of the next image, or `None` if the images are out of date.
    fn acquire(&mut self, frames: &Frames) -> Result<Option<u32>> {
        let semaphore = *self.acquire_semaphores[frames.slot()];
        // SAFETY: the batch that last waited on this slot's semaphore has finished.
        let acquired = unsafe { self.functions.acquire_next_image(self.raw, u64::MAX, semaphore, vk::Fence::null()) };
        if acquired == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            self.configuration = None;
            return Ok(None);
        }
        // A suboptimal image can still be drawn, and its present reports the same.
        let (index, _is_suboptimal) = frames.explain_failure(acquired)?;
        Ok(Some(index))
    }

    fn queue_present(&mut self, frames: &Frames, index: u32) -> Result<()> {
        let semaphores = [*self.images[index as usize].present_semaphore];
        let swapchains = [self.raw];
        let indices = [index];
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&semaphores).swapchains(&swapchains).image_indices(&indices);
        let queue = self.device.queues[Queue::Graphics as usize].raw;
        // SAFETY: the image is acquired, and the signal that the present waits for is submitted.
        let presented = unsafe { self.functions.queue_present(queue, &info) };
        let is_stale = match presented {
            Ok(is_suboptimal) => is_suboptimal,
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
            Err(_) => frames.explain_failure(presented)?,
        };
        if is_stale {
            self.configuration = None;
        }
        Ok(())
    }

    fn recreate(&mut self, capabilities: &vk::SurfaceCapabilitiesKHR, extent: UVec2, mode: PresentMode) -> Result<()> {
        ensure!(self.supported_modes.contains(&mode), "this display presents only in {:?}", self.supported_modes);
        // A maximum of zero means that there is no limit.
        let max_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        // The lowest bit on offer is taken, which is `OPAQUE` wherever that is supported.
        let alpha_bits = capabilities.supported_composite_alpha.as_raw();
        let composite_alpha = vk::CompositeAlphaFlagsKHR::from_raw(alpha_bits & alpha_bits.wrapping_neg());
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count(capabilities.min_image_count.max(WANTED_IMAGES).min(max_images))
            .image_format(self.format)
            .image_extent(vk::Extent2D { width: extent.x, height: extent.y })
            .image_array_layers(1)
            .image_usage(ImageUsage::COLOR_ATTACHMENT)
            .pre_transform(capabilities.current_transform)
            .composite_alpha(composite_alpha)
            .present_mode(mode.raw())
            .clipped(true)
            .old_swapchain(self.raw);
        // SAFETY: `info` keeps within what the surface reported.
        let raw = unsafe { self.functions.create_swapchain(&info, None) }.context("cannot create the swapchain")?;
        self.destroy_images();
        self.raw = raw;
        self.device.name(raw, "swapchain");
        // SAFETY: the swapchain was just created.
        let images = unsafe { self.functions.get_swapchain_images(raw) }?;
        for (index, image) in images.into_iter().enumerate() {
            self.device.name(image, &format!("swapchain image {index}"));
            let image = Image::of_swapchain(&self.device, "swapchain", image, Shape::flat(extent, 1, self.format))?;
            let present_semaphore = binary_semaphore(&self.device, &format!("present {index}"))?;
            self.images.push(SwapchainImage { image, present_semaphore });
        }
        Ok(())
    }

    fn destroy_images(&mut self) {
        self.images.clear();
        self.device.drain();
        // SAFETY: no queue uses the swapchain any more, and its views are gone.
        unsafe { self.functions.destroy_swapchain(self.raw, None) };
    }
}

/// A surface either fixes the size of its images, or reports `u32::MAX` to leave the choice to the swapchain.
fn choose_extent(capabilities: &vk::SurfaceCapabilitiesKHR, window_size: UVec2) -> UVec2 {
    let size = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
    match size(capabilities.current_extent) {
        UVec2::MAX => window_size.max(size(capabilities.min_image_extent)).min(size(capabilities.max_image_extent)),
        fixed => fixed,
    }
}

fn binary_semaphore(device: &Rc<Device>, name: &str) -> Result<Owned<vk::Semaphore>> {
    Owned::new(device, name, &vk::SemaphoreCreateInfo::default())
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy_images();
    }
}
