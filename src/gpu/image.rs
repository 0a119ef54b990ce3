//! Images, their views and the samplers that read them.

use std::ops::Range;
use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::vk;
use glam::{UVec2, UVec3};
use gpu_allocator::MemoryLocation;

use super::barrier::Subject;
use super::handle::{Owned, OwnedMemory, Tiling};
use super::lab::NewResource;
use super::{Adapter, Device, Format, ImageUsage, ScopeBuilder, requirements};
use crate::analysis::log::{Region, ResourceKind};
use crate::analysis::texels::TexelLayout;

/// The format of every depth attachment.
pub const DEPTH_FORMAT: Format = Format::D32_SFLOAT;

/// Vulkan guarantees this depth of a volume, and this many layers of an array.
const MAX_DEPTH_OR_LAYERS: u32 = 256;

/// A `VkImage`. Its views share this, and so keep it alive.
pub(super) struct ImageStorage {
    pub raw: vk::Image,
    pub aspect: vk::ImageAspectFlags,
    pub shape: Shape,
    pub usage: ImageUsage,
    /// A swapchain's images belong to the swapchain, and have none.
    _owner: Option<(Owned<vk::Image>, OwnedMemory)>,
}

/// An image, with a view of the whole and one of each mip level.
pub struct Image {
    whole: ImageView,
    levels: Vec<ImageView>,
    /// The format of its texels.
    pub format: Format,
}

/// Some mip levels of an image, which it keeps alive.
#[derive(Clone)]
pub struct ImageView {
    pub(super) raw: Rc<Owned<vk::ImageView>>,
    pub(super) storage: Rc<ImageStorage>,
    pub(super) region: Region,
    /// The size of its first level, in texels.
    pub extent: UVec2,
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// The third is a volume's depth, or an array's layers.
    extent: UVec3,
    view_type: vk::ImageViewType,
    mips: u32,
    pub format: Format,
    kind: ResourceKind,
}

impl Shape {
    pub fn flat(extent: UVec2, mips: u32, format: Format) -> Self {
        let view_type = vk::ImageViewType::TYPE_2D;
        Self { extent: extent.extend(1), view_type, mips, format, kind: ResourceKind::Image }
    }

    pub fn layers(&self) -> u32 {
        if self.view_type == vk::ImageViewType::TYPE_2D_ARRAY { self.extent.z } else { 1 }
    }

    pub fn depth(&self) -> u32 {
        self.extent.z / self.layers()
    }

    /// The width and height of a level, and its layers or slices. Only a flat image or an array has several levels.
    pub fn level_size(&self, mip: u32) -> UVec3 {
        (self.extent.truncate() >> mip).max(UVec2::ONE).extend(self.extent.z)
    }

    /// The size of a level, as tightly packed rows.
    pub fn level_bytes(&self, mip: u32) -> u64 {
        self.level_size(mip).as_u64vec3().element_product() * TexelLayout::of(self.format).bytes() as u64
    }
}

impl Image {
    /// Creates a 2D image of one level, under the name that the frame log and debuggers will show.
    pub fn new(device: &Rc<Device>, name: &str, extent: UVec2, format: Format, usage: ImageUsage) -> Result<Self> {
        Self::with_mips(device, name, extent, 1, format, usage)
    }

    /// Creates a 2D image with `mips` levels, or as many as it takes to reach one texel.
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

    /// Creates an array of `extent.z` such images.
    pub fn array(
        device: &Rc<Device>,
        name: &str,
        extent: UVec3,
        mips: u32,
        format: Format,
        usage: ImageUsage,
    ) -> Result<Self> {
        let shape =
            Shape { extent, view_type: vk::ImageViewType::TYPE_2D_ARRAY, mips, format, kind: ResourceKind::Image };
        Self::create(device, name, shape, usage)
    }

    /// Creates an image that both queues read without an ownership transfer. With a depth above 1 it is an array.
    pub fn shared(device: &Rc<Device>, name: &str, extent: UVec3, format: Format, usage: ImageUsage) -> Result<Self> {
        let view_type = if extent.z > 1 { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D };
        Self::create(device, name, Shape { extent, view_type, mips: 1, format, kind: ResourceKind::SharedImage }, usage)
    }

    /// Creates a 2D image that both queues use, with mip levels as [`Self::with_mips`] gives them.
    pub fn shared_with_mips(
        device: &Rc<Device>,
        name: &str,
        extent: UVec2,
        mips: u32,
        format: Format,
        usage: ImageUsage,
    ) -> Result<Self> {
        let shape = Shape { kind: ResourceKind::SharedImage, ..Shape::flat(extent, mips, format) };
        Self::create(device, name, shape, usage)
    }

    fn create(device: &Rc<Device>, name: &str, mut shape: Shape, mut usage: ImageUsage) -> Result<Self> {
        let Shape { extent, format, .. } = shape;
        let is_supported = requirements::covers(format, usage);
        ensure!(is_supported, "{name} cannot be {format:?} for {usage:?}; src/gpu/requirements.rs lists the formats");
        assert!(extent.min_element() > 0 && extent.z <= MAX_DEPTH_OR_LAYERS, "{name} cannot be {extent} texels");
        let side = extent.truncate().max_element();
        let limit = device.adapter.properties.limits.max_image_dimension2_d;
        ensure!(side <= limit, "{name} would be {side} pixels long, and {} allows {limit}", device.adapter.name);
        shape.mips = shape.mips.clamp(1, side.ilog2() + 1);
        if device.is_lab_open() {
            usage |= ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
        }

        let families = device.family_indices();
        let mut info = vk::ImageCreateInfo::default()
            .image_type(if shape.depth() > 1 { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(format)
            .extent(vk::Extent3D { width: extent.x, height: extent.y, depth: shape.depth() })
            .mip_levels(shape.mips)
            .array_layers(shape.layers())
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        if shape.kind == ResourceKind::SharedImage && families.len() > 1 {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&families);
        }
        let raw = Owned::<vk::Image>::new(device, name, &info)?;
        // SAFETY: a query on a live image.
        let requirements = unsafe { device.raw.get_image_memory_requirements(*raw) };
        let memory = OwnedMemory::new(device, name, requirements, MemoryLocation::GpuOnly, Tiling::Optimal)?;
        // SAFETY: the image is new and unbound, and the allocation meets its requirements.
        unsafe { device.raw.bind_image_memory(*raw, memory.allocation.memory(), memory.allocation.offset()) }?;
        let aspect = if format == DEPTH_FORMAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let storage = ImageStorage { raw: *raw, aspect, shape, usage, _owner: Some((raw, memory)) };
        let image = Self::with_views(device, name, storage)?;
        device.offer_to_lab(NewResource::new(&image.whole.subject(), &image.whole.region));
        Ok(image)
    }

    /// Views an image that a swapchain owns. The swapchain must outlive the result and every clone of its views.
    pub(super) fn of_swapchain(device: &Rc<Device>, name: &str, raw: vk::Image, shape: Shape) -> Result<Self> {
        let aspect = vk::ImageAspectFlags::COLOR;
        Self::with_views(
            device,
            name,
            ImageStorage { raw, aspect, shape, usage: ImageUsage::COLOR_ATTACHMENT, _owner: None },
        )
    }

    fn with_views(device: &Rc<Device>, name: &str, storage: ImageStorage) -> Result<Self> {
        let Shape { view_type, mips, format, kind, .. } = storage.shape;
        let storage = Rc::new(storage);
        let view = |region: Region| {
            let info = vk::ImageViewCreateInfo::default()
                .image(storage.raw)
                .view_type(view_type)
                .format(format)
                .subresource_range(storage.subresources(&region));
            let raw = Rc::new(Owned::new(device, &region.to_string(), &info)?);
            let extent = storage.shape.level_size(region.range.start as u32).truncate();
            Ok(ImageView { raw, storage: storage.clone(), region, extent })
        };
        let all_levels = Region::new(name, kind, mips.into());
        let whole = view(all_levels.clone())?;
        let levels = match mips {
            1 => vec![whole.clone()],
            _ => (0..u64::from(mips)).map(|mip| view(all_levels.part(mip..mip + 1))).collect::<Result<_>>()?,
        };
        Ok(Self { whole, levels, format })
    }

    /// The view of all its levels.
    pub fn whole(&self) -> &ImageView {
        &self.whole
    }

    /// The view of one level.
    pub fn mip(&self, level: usize) -> &ImageView {
        &self.levels[level]
    }

    /// The number of its levels.
    pub fn mips(&self) -> usize {
        self.levels.len()
    }

    /// The size of its first level, in texels.
    pub fn extent(&self) -> UVec2 {
        self.whole.extent
    }

    /// Starts the share of a barrier for all its levels.
    pub fn barrier(&self) -> ScopeBuilder {
        self.whole.barrier()
    }
}

impl ImageView {
    /// Starts the share of a barrier for these levels.
    pub fn barrier(&self) -> ScopeBuilder {
        ScopeBuilder::new(self.subject(), &self.region)
    }

    pub(super) fn subject(&self) -> Subject {
        Subject::Image(self.storage.clone())
    }

    /// The texels of its first level, in all its layers or slices.
    pub(super) fn texels(&self) -> u64 {
        self.extent.as_u64vec2().element_product() * u64::from(self.storage.shape.extent.z)
    }

    /// Panics unless its image was created for `usage`.
    pub(super) fn check_usage(&self, usage: ImageUsage) {
        assert!(self.storage.usage.contains(usage), "{} was not created for {usage:?}", self.region);
    }
}

impl ImageStorage {
    /// The mip levels of `region`, in every layer.
    pub fn subresources(&self, region: &Region) -> vk::ImageSubresourceRange {
        self.levels(region.range.start as u32..region.range.end as u32)
    }

    /// These mip levels, in every layer.
    pub fn levels(&self, mips: Range<u32>) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspect)
            .base_mip_level(mips.start)
            .level_count(mips.end - mips.start)
            .layer_count(self.shape.layers())
    }

    /// A copy of all of one level, to or from the start of a buffer.
    pub fn level_copy(&self, mip: u32) -> vk::BufferImageCopy {
        let level = vk::ImageSubresourceLayers::default()
            .aspect_mask(self.aspect)
            .mip_level(mip)
            .layer_count(self.shape.layers());
        let size = self.shape.level_size(mip);
        let extent = vk::Extent3D { width: size.x, height: size.y, depth: self.shape.depth() };
        vk::BufferImageCopy::default().image_subresource(level).image_extent(extent)
    }
}

/// The few samplers that every device has.
#[derive(Clone, Copy, Debug)]
pub enum Sampler {
    /// Unfiltered, clamped to the edge.
    Nearest,
    /// Bilinear, clamped to the edge.
    Linear,
    /// Bilinear, repeating.
    Tiled,
    /// Trilinear. Longitude wraps, and the poles do not.
    Panorama,
    /// Trilinear, repeating.
    Mipped,
    /// The same, with anisotropic filtering on a GPU that has it.
    Anisotropic,
}

impl Sampler {
    pub(super) const ALL: [Self; 6] =
        [Self::Nearest, Self::Linear, Self::Tiled, Self::Panorama, Self::Mipped, Self::Anisotropic];

    pub(super) fn create_all(device: &ash::Device, adapter: &Adapter) -> Result<Vec<vk::Sampler>> {
        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let nearest = vk::SamplerCreateInfo::default().address_mode_u(edge).address_mode_v(edge);
        let linear = nearest.mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR);
        let tiled =
            linear.address_mode_u(vk::SamplerAddressMode::REPEAT).address_mode_v(vk::SamplerAddressMode::REPEAT);
        let mipped = tiled.mipmap_mode(vk::SamplerMipmapMode::LINEAR).max_lod(vk::LOD_CLAMP_NONE);
        let anisotropic = mipped
            .anisotropy_enable(adapter.filters_anisotropically())
            .max_anisotropy(adapter.properties.limits.max_sampler_anisotropy.min(16.0));
        // SAFETY: anisotropy is the one optional feature here, and the device was opened with it if it is enabled.
        [nearest, linear, tiled, mipped.address_mode_v(edge), mipped, anisotropic]
            .iter()
            .map(|info| Ok(unsafe { device.create_sampler(info, None) }?))
            .collect()
    }
}
