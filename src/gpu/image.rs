//! Images, their views and the samplers that read them.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::vk;
use glam::{UVec2, UVec3};
use gpu_allocator::MemoryLocation;

use super::barrier::Subject;
use super::handle::{Owned, OwnedMemory};
use super::{Device, Format, ImageUsage, ScopeBuilder, requirements};
use crate::analysis::log::{Region, ResourceKind};

/// The format of every depth attachment.
pub const DEPTH_FORMAT: Format = Format::D32_SFLOAT;

/// An image. Fields drop in order: views, image, memory.
pub struct Image {
    /// The whole image, and then each mip level if there are several.
    views: Vec<(ImageView, Owned<vk::ImageView>)>,
    _storage: Option<(Owned<vk::Image>, OwnedMemory)>,
    pub format: Format,
}

/// Some mip levels of an image.
#[derive(Clone)]
pub struct ImageView {
    pub(super) raw: vk::ImageView,
    pub(super) image: vk::Image,
    pub(super) region: Region,
    pub(super) aspect: vk::ImageAspectFlags,
    pub extent: UVec2,
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    extent: UVec3,
    mips: u32,
    format: Format,
    kind: ResourceKind,
}

impl Shape {
    pub fn flat(extent: UVec2, mips: u32, format: Format) -> Self {
        Self { extent: extent.extend(1), mips, format, kind: ResourceKind::Image }
    }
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
        Self::create(device, name, Shape::flat(extent, mips, format), usage)
    }

    /// One that both queues read without an ownership transfer. With a depth above 1 it is a volume.
    pub fn shared(device: &Rc<Device>, name: &str, extent: UVec3, format: Format, usage: ImageUsage) -> Result<Self> {
        Self::create(device, name, Shape { extent, mips: 1, format, kind: ResourceKind::SharedImage }, usage)
    }

    fn create(device: &Rc<Device>, name: &str, mut shape: Shape, usage: ImageUsage) -> Result<Self> {
        let Shape { extent, format, .. } = shape;
        assert!(requirements::covers(format, usage), "requirements.rs must list {format:?} for {usage:?}");
        let (side, limit) = (extent.max_element(), device.adapter.properties.limits.max_image_dimension2_d);
        ensure!(side <= limit, "{name} would be {side} pixels long, and {} allows {limit}", device.adapter.name);
        shape.mips = shape.mips.min(side.ilog2() + 1);
        let families = device.family_indices();
        let mut info = vk::ImageCreateInfo::default()
            .image_type(if extent.z > 1 { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(format)
            .extent(vk::Extent3D { width: extent.x, height: extent.y, depth: extent.z })
            .mip_levels(shape.mips)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        if shape.kind == ResourceKind::SharedImage && families.len() > 1 {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&families);
        }
        let raw = Owned::<vk::Image>::new(device, name, &info)?;
        // SAFETY: the image is new and unbound, and the allocation meets its requirements.
        let memory = unsafe {
            let requirements = device.raw.get_image_memory_requirements(*raw);
            let memory = OwnedMemory::new(device, name, requirements, MemoryLocation::GpuOnly, false)?;
            device.raw.bind_image_memory(*raw, memory.allocation.memory(), memory.allocation.offset())?;
            memory
        };
        let image = Self::borrowed(device, name, *raw, shape)?;
        Ok(Self { _storage: Some((raw, memory)), ..image })
    }

    /// Views an image that something else owns, such as a swapchain.
    pub(super) fn borrowed(
        device: &Rc<Device>,
        name: &str,
        image: vk::Image,
        Shape { extent, mips, format, kind }: Shape,
    ) -> Result<Self> {
        let whole = Region::new(name, kind, mips.into());
        let levels = (0..u64::from(mips)).filter(|_| mips > 1).map(|mip| whole.part(mip..mip + 1));
        let aspect = if format == DEPTH_FORMAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let view = |region: Region| {
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(if extent.z > 1 { vk::ImageViewType::TYPE_3D } else { vk::ImageViewType::TYPE_2D })
                .format(format)
                .subresource_range(subresources(&region, aspect));
            let raw = Owned::new(device, &region.to_string(), &info)?;
            let extent = (extent.truncate() >> region.range.start).max(UVec2::ONE);
            Ok((ImageView { raw: *raw, image, region, aspect, extent }, raw))
        };
        let views = [whole.clone()].into_iter().chain(levels).map(view).collect::<Result<_>>()?;
        Ok(Self { views, _storage: None, format })
    }

    pub fn whole(&self) -> &ImageView {
        &self.views[0].0
    }

    pub fn mip(&self, level: usize) -> &ImageView {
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

impl ImageView {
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
    /// Trilinear, repeating.
    Mipped,
}

impl Sampler {
    pub(super) const ALL: [Self; 5] = [Self::Nearest, Self::Linear, Self::Tiled, Self::Panorama, Self::Mipped];

    pub(super) fn create_all(device: &ash::Device) -> Result<Vec<vk::Sampler>> {
        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let nearest = vk::SamplerCreateInfo::default().address_mode_u(edge).address_mode_v(edge);
        let linear = nearest.mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR);
        let tiled =
            linear.address_mode_u(vk::SamplerAddressMode::REPEAT).address_mode_v(vk::SamplerAddressMode::REPEAT);
        let mipped = tiled.mipmap_mode(vk::SamplerMipmapMode::LINEAR).max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: these samplers use no optional feature.
        [nearest, linear, tiled, mipped.address_mode_v(edge), mipped]
            .iter()
            .map(|info| Ok(unsafe { device.create_sampler(info, None) }?))
            .collect()
    }
}
