//! Images, their views and the samplers that read them.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::barrier::Subject;
use super::handle::{Owned, OwnedMemory};
use super::{Device, Format, ImageUsage, ScopeBuilder};
use crate::analysis::log::{Region, ResourceKind};

/// The format of every depth attachment.
pub const DEPTH_FORMAT: Format = Format::D32_SFLOAT;

/// A two-dimensional image. Fields drop in order: views, image, memory.
pub struct Image {
    /// The whole image, and then each mip level if there are several.
    views: Vec<(View, Owned<vk::ImageView>)>,
    _storage: Option<(Owned<vk::Image>, OwnedMemory)>,
    pub format: Format,
}

/// Some mip levels of an image.
#[derive(Clone)]
pub struct View {
    pub(super) raw: vk::ImageView,
    pub(super) image: vk::Image,
    pub(super) region: Region,
    pub(super) aspect: vk::ImageAspectFlags,
    pub extent: UVec2,
}

impl Image {
    pub fn new(device: &Rc<Device>, name: &str, extent: UVec2, format: Format, usage: ImageUsage) -> Result<Self> {
        Self::with_mips(device, name, extent, 1, format, usage)
    }

    /// Has `mips` levels, or as many as it takes to reach one texel.
    pub fn with_mips(
        device: &Rc<Device>,
        name: &str,
        extent: UVec2,
        mips: u32,
        format: Format,
        usage: ImageUsage,
    ) -> Result<Self> {
        let (side, limit) = (extent.max_element(), device.adapter.properties.limits.max_image_dimension2_d);
        ensure!(side <= limit, "{name} would be {side} pixels long, and {} allows {limit}", device.adapter.name);
        let mips = mips.min(side.ilog2() + 1);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: extent.x, height: extent.y, depth: 1 })
            .mip_levels(mips)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        let raw = Owned::<vk::Image>::new(device, name, &info)?;
        // SAFETY: the image is new and unbound, and the allocation meets its requirements.
        let memory = unsafe {
            let requirements = device.raw.get_image_memory_requirements(*raw);
            let memory = OwnedMemory::new(device, name, requirements, MemoryLocation::GpuOnly, false)?;
            device.raw.bind_image_memory(*raw, memory.allocation.memory(), memory.allocation.offset())?;
            memory
        };
        let image = Self::borrowed(device, name, *raw, extent, mips, format)?;
        Ok(Self { _storage: Some((raw, memory)), ..image })
    }

    /// Views an image that something else owns, such as a swapchain.
    pub(super) fn borrowed(
        device: &Rc<Device>,
        name: &str,
        image: vk::Image,
        extent: UVec2,
        mips: u32,
        format: Format,
    ) -> Result<Self> {
        let whole = Region::new(name, ResourceKind::Image, mips.into());
        let levels = (0..u64::from(mips)).filter(|_| mips > 1).map(|mip| whole.part(mip..mip + 1));
        let aspect = if format == DEPTH_FORMAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let view = |region: Region| {
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(subresources(&region, aspect));
            let raw = Owned::new(device, &region.to_string(), &info)?;
            let extent = (extent >> region.range.start).max(UVec2::ONE);
            Ok((View { raw: *raw, image, region, aspect, extent }, raw))
        };
        let views = [whole.clone()].into_iter().chain(levels).map(view).collect::<Result<_>>()?;
        Ok(Self { views, _storage: None, format })
    }

    pub fn whole(&self) -> &View {
        &self.views[0].0
    }

    pub fn mip(&self, level: usize) -> &View {
        &self.views[level + usize::from(self.mips() > 1)].0
    }

    pub fn mips(&self) -> usize {
        self.whole().region.resource.length as usize
    }

    pub fn extent(&self) -> UVec2 {
        self.whole().extent
    }

    pub fn barrier(&self) -> ScopeBuilder {
        self.whole().barrier()
    }
}

impl View {
    pub fn barrier(&self) -> ScopeBuilder {
        ScopeBuilder::new(Subject::Image(self.image, self.aspect), &self.region)
    }
}

pub(super) fn subresources(region: &Region, aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .base_mip_level(region.range.start as u32)
        .level_count((region.range.end - region.range.start) as u32)
        .layer_count(1)
}

#[derive(Clone, Copy, Debug)]
pub enum Sampler {
    Nearest,
    /// Bilinear, clamped to the edge.
    Linear,
    /// Bilinear, repeating.
    Tiled,
    /// Trilinear. Longitude wraps, and the poles do not.
    Panorama,
}

impl Sampler {
    pub(super) const ALL: [Self; 4] = [Self::Nearest, Self::Linear, Self::Tiled, Self::Panorama];

    pub(super) fn create_all(device: &ash::Device) -> Result<Vec<vk::Sampler>> {
        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let nearest = vk::SamplerCreateInfo::default().address_mode_u(edge).address_mode_v(edge);
        let linear = nearest.mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR);
        let tiled =
            linear.address_mode_u(vk::SamplerAddressMode::REPEAT).address_mode_v(vk::SamplerAddressMode::REPEAT);
        let panorama =
            tiled.address_mode_v(edge).mipmap_mode(vk::SamplerMipmapMode::LINEAR).max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: these samplers use no optional feature.
        [nearest, linear, tiled, panorama]
            .iter()
            .map(|info| Ok(unsafe { device.create_sampler(info, None) }?))
            .collect()
    }
}
