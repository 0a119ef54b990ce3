//! The images that follow the size of the picture, and the sets that bind them.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::{
    Access, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Sampler, ScopeBuilder, Stage, Target,
    shaders,
};
use crate::passes::Targets;

const FOUR_HALVES: Format = Format::R16G16B16A16_SFLOAT;
/// The format of a struct that `glsl/clouds/screen.glsl` packs into one texel.
const PACKED: Format = Format::R32G32B32A32_UINT;

/// The images of other effects that the clouds bind.
#[derive(Clone, Copy)]
pub(crate) struct CloudTargets<'a> {
    pub targets: &'a Targets,
    /// `None` in a scene with no opaque object.
    pub z_buffer: Option<&'a Target>,
}

/// What the sizes of the images follow, besides the picture.
#[derive(Clone, Copy)]
pub(super) struct ScreenLayout {
    pub cell_size: u32,
    pub has_occluders: bool,
}

pub(super) struct Screen {
    /// `None` in a scene with no occluders.
    pub depth_ranges: Option<DepthRanges>,
    pub cells: CellImages,
    /// The side of the ping-pong that the last frame stored, and that this frame reads.
    pub old: HistorySide,
    /// The side that this frame stores.
    pub new: HistorySide,
    /// The layout that the old side's images are in. It is `UNDEFINED` until a frame has stored them.
    pub old_layout: Layout,
    pub march_set: DescriptorSet,
    pub inspect_set: DescriptorSet,
}

/// The least and the greatest depth round each cell's ray, and the sets that find them.
pub(super) struct DepthRanges {
    pub image: Image,
    /// This set reads the opaque objects' z-buffer.
    pub z_buffer_set: DescriptorSet,
    pub scene_depth_set: DescriptorSet,
}

/// The images with one texel for each cell. Every frame overwrites them.
pub(super) struct CellImages {
    /// The radiance and the transmittance of the cell's ray.
    pub marched: Image,
    /// The same for the part of the ray that lies before the nearest surface round it. Without occluders it has
    /// one texel, which only fills its bindings.
    pub foreground: Image,
    /// The distances and the wind along the ray.
    pub ray_info: Image,
    /// The box in radiance and transmittance that the history is clipped to.
    pub clip_box: Image,
    /// The distance and the wind of the nearest cloud in the 3 x 3 cells, by which the history is reprojected.
    pub dilated_ray_info: Image,
    /// What is added to a history that has fallen behind.
    pub lag_correction: Image,
}

/// The images that the next frame reads.
pub(super) struct HistoryImages {
    /// The reconstructed radiance and transmittance of each pixel.
    pub history: Image,
    /// How many samples each pixel of the history is worth.
    pub sample_counts: Image,
    /// Where a surface cut each cell's ray short.
    pub limits: Image,
}

/// One side of the ping-pong, with the sets for a frame that stores this side and reads the other.
pub(super) struct HistorySide {
    pub images: HistoryImages,
    pub bounds_set: DescriptorSet,
    pub resolve_set: DescriptorSet,
}

impl Screen {
    /// `placeholder` is any image that is ready to be sampled.
    pub fn new(device: &Rc<Device>, bound: CloudTargets, layout: ScreenLayout, placeholder: &Image) -> Result<Self> {
        let targets = bound.targets;
        let pixels = targets.color.extent();
        let cell_count = pixels.map(|side| side.div_ceil(layout.cell_size));
        let foreground_size = if layout.has_occluders { cell_count } else { UVec2::ONE };
        let cells = CellImages::new(device, cell_count, foreground_size)?;
        let first = HistoryImages::new(device, pixels, cell_count, 0)?;
        let second = HistoryImages::new(device, pixels, cell_count, 1)?;
        let bounds_set_for_first = bounds_set(device, &cells, &second, &first)?;
        let bounds_set_for_second = bounds_set(device, &cells, &first, &second)?;
        let resolve_set_for_first = resolve_set(device, targets, &cells, &second, &first)?;
        let resolve_set_for_second = resolve_set(device, targets, &cells, &first, &second)?;

        let depth_ranges =
            layout.has_occluders.then(|| DepthRanges::new(device, cell_count, bound, placeholder)).transpose()?;
        let depth_range = depth_ranges.as_ref().map(|ranges| ranges.image.whole());
        let march_descriptors = [
            ("depth_range", Descriptor::sampled_or(depth_range, Sampler::Nearest, placeholder.whole())),
            ("marched", stored(&cells.marched)),
            ("ray_info", stored(&cells.ray_info)),
            ("foreground", stored(&cells.foreground)),
        ];
        let inspect_descriptors = [("depth", fetched(&targets.depth)), ("color", stored(&targets.color))];
        Ok(Self {
            march_set: DescriptorSet::new(device, &shaders::CLOUDS_MARCH_COMP, 1, &march_descriptors)?,
            inspect_set: DescriptorSet::new(device, &shaders::CLOUDS_INSPECT_COMP, 1, &inspect_descriptors)?,
            old: HistorySide { images: first, bounds_set: bounds_set_for_first, resolve_set: resolve_set_for_first },
            new: HistorySide { images: second, bounds_set: bounds_set_for_second, resolve_set: resolve_set_for_second },
            old_layout: Layout::UNDEFINED,
            cells,
            depth_ranges,
        })
    }

    pub fn has_occluders(&self) -> bool {
        self.depth_ranges.is_some()
    }

    /// Makes the history that the resolve has just stored the one that the next frame reads.
    pub fn swap_history(&mut self) {
        std::mem::swap(&mut self.old, &mut self.new);
        self.old_layout = Layout::GENERAL;
    }
}

impl DepthRanges {
    fn new(device: &Rc<Device>, size: UVec2, bound: CloudTargets, placeholder: &Image) -> Result<Self> {
        let image = new_image(device, "clouds.depth-range", size, Format::R32G32_SFLOAT)?;
        let set = |depth| {
            let descriptors = [("depth", depth), ("depth_range", stored(&image))];
            DescriptorSet::new(device, &shaders::CLOUDS_DEPTH_RANGE_COMP, 1, &descriptors)
        };
        let z_buffer =
            Descriptor::sampled_or(bound.z_buffer.map(|it| it.whole()), Sampler::Nearest, placeholder.whole());
        Ok(Self { z_buffer_set: set(z_buffer)?, scene_depth_set: set(fetched(&bound.targets.depth))?, image })
    }
}

impl CellImages {
    fn new(device: &Rc<Device>, size: UVec2, foreground_size: UVec2) -> Result<Self> {
        Ok(Self {
            marched: new_image(device, "clouds.marched", size, FOUR_HALVES)?,
            foreground: new_image(device, "clouds.foreground", foreground_size, FOUR_HALVES)?,
            ray_info: new_image(device, "clouds.ray-info", size, PACKED)?,
            clip_box: new_image(device, "clouds.clip-box", size, PACKED)?,
            dilated_ray_info: new_image(device, "clouds.dilated-ray-info", size, FOUR_HALVES)?,
            lag_correction: new_image(device, "clouds.lag-correction", size, FOUR_HALVES)?,
        })
    }
}

impl HistoryImages {
    fn new(device: &Rc<Device>, pixels: UVec2, cell_count: UVec2, side: usize) -> Result<Self> {
        Ok(Self {
            history: new_image(device, &format!("clouds.history[{side}]"), pixels, FOUR_HALVES)?,
            sample_counts: new_image(device, &format!("clouds.sample-counts[{side}]"), pixels, Format::R8_UNORM)?,
            limits: new_image(device, &format!("clouds.limits[{side}]"), cell_count, Format::R16_SFLOAT)?,
        })
    }
}

fn bounds_set(
    device: &Rc<Device>,
    cells: &CellImages,
    old: &HistoryImages,
    new: &HistoryImages,
) -> Result<DescriptorSet> {
    let descriptors = [
        ("marched", fetched(&cells.marched)),
        ("ray_info", fetched(&cells.ray_info)),
        ("clip_box", stored(&cells.clip_box)),
        ("dilated_ray_info", stored(&cells.dilated_ray_info)),
        ("old_history", filtered(&old.history)),
        ("lag_correction", stored(&cells.lag_correction)),
        ("limits", stored(&new.limits)),
    ];
    DescriptorSet::new(device, &shaders::CLOUDS_BOUNDS_COMP, 1, &descriptors)
}

fn resolve_set(
    device: &Rc<Device>,
    targets: &Targets,
    cells: &CellImages,
    old: &HistoryImages,
    new: &HistoryImages,
) -> Result<DescriptorSet> {
    let descriptors = [
        ("depth", fetched(&targets.depth)),
        ("marched", fetched(&cells.marched)),
        ("foreground", filtered(&cells.foreground)),
        ("clip_box", fetched(&cells.clip_box)),
        ("dilated_ray_info", fetched(&cells.dilated_ray_info)),
        ("lag_correction", fetched(&cells.lag_correction)),
        ("old_history", stored(&old.history)),
        ("old_sample_counts", fetched(&old.sample_counts)),
        ("old_limits", fetched(&old.limits)),
        ("new_history", stored(&new.history)),
        ("new_sample_counts", stored(&new.sample_counts)),
        ("new_limits", fetched(&new.limits)),
        ("color", stored(&targets.color)),
    ];
    DescriptorSet::new(device, &shaders::CLOUDS_RESOLVE_COMP, 1, &descriptors)
}

fn new_image(device: &Rc<Device>, name: &str, size: UVec2, format: Format) -> Result<Image> {
    Image::new(device, name, size, format, ImageUsage::STORAGE | ImageUsage::SAMPLED)
}

fn fetched(image: &Image) -> Descriptor<'_> {
    Descriptor::Sampled(image.whole(), Sampler::Nearest)
}

fn filtered(image: &Image) -> Descriptor<'_> {
    Descriptor::Sampled(image.whole(), Sampler::Linear)
}

fn stored(image: &Image) -> Descriptor<'_> {
    Descriptor::Storage(image.whole())
}

/// A read after a write: the stored texels must be made available, and then visible to sampling.
pub(super) fn stored_to_sampled(image: &Image, old_layout: Layout) -> ScopeBuilder {
    image
        .barrier()
        .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
        .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
        .layout(old_layout, Layout::SHADER_READ_ONLY_OPTIMAL)
}

/// A write after a read: the readers need only to have finished, and the old texels are discarded.
pub(super) fn sampled_to_overwritten(image: &Image) -> ScopeBuilder {
    image
        .barrier()
        .src(Stage::COMPUTE_SHADER, Access::NONE)
        .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
        .layout(Layout::UNDEFINED, Layout::GENERAL)
}
