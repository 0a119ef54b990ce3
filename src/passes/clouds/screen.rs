//! The images that follow the size of the picture, and the sets that bind them.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::{Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Sampler, shaders};
use crate::passes::Targets;

const FOUR_HALVES: Format = Format::R16G16B16A16_SFLOAT;
/// The format of a struct that `glsl/clouds/screen.glsl` packs into one texel.
const PACKED: Format = Format::R32G32B32A32_UINT;

pub(super) struct Screen {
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

/// The images with one texel for each cell. Every frame overwrites them.
pub(super) struct CellImages {
    /// The radiance and the transmittance of the cell's ray.
    pub marched: Image,
    /// The same for the part of the ray that lies before the nearest surface round it.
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

/// The images with one texel for each pixel.
pub(super) struct HistoryImages {
    /// The reconstructed radiance and transmittance.
    pub history: Image,
    /// How many samples each pixel of the history is worth, and where a surface cut their rays short.
    pub history_info: Image,
}

/// One side of the ping-pong, with the sets for a frame that stores this side and reads the other.
pub(super) struct HistorySide {
    pub images: HistoryImages,
    pub bounds_set: DescriptorSet,
    pub resolve_set: DescriptorSet,
}

impl Screen {
    pub fn new(device: &Rc<Device>, targets: &Targets, cell_size: u32) -> Result<Self> {
        let pixels = targets.color.extent();
        let cells = CellImages::new(device, pixels.map(|side| side.div_ceil(cell_size)))?;
        let first = HistoryImages::new(device, pixels, 0)?;
        let second = HistoryImages::new(device, pixels, 1)?;
        let bounds_set_for_first = bounds_set(device, &cells, &second)?;
        let bounds_set_for_second = bounds_set(device, &cells, &first)?;
        let resolve_set_for_first = resolve_set(device, targets, &cells, &second, &first)?;
        let resolve_set_for_second = resolve_set(device, targets, &cells, &first, &second)?;

        let march_descriptors = [
            ("depth", fetched(&targets.depth)),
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
        })
    }

    /// Makes the history that the resolve has just stored the one that the next frame reads.
    pub fn swap_history(&mut self) {
        std::mem::swap(&mut self.old, &mut self.new);
        self.old_layout = Layout::GENERAL;
    }
}

impl CellImages {
    fn new(device: &Rc<Device>, size: UVec2) -> Result<Self> {
        Ok(Self {
            marched: new_image(device, "clouds.marched", size, FOUR_HALVES)?,
            foreground: new_image(device, "clouds.foreground", size, FOUR_HALVES)?,
            ray_info: new_image(device, "clouds.ray-info", size, PACKED)?,
            clip_box: new_image(device, "clouds.clip-box", size, PACKED)?,
            dilated_ray_info: new_image(device, "clouds.dilated-ray-info", size, PACKED)?,
            lag_correction: new_image(device, "clouds.lag-correction", size, FOUR_HALVES)?,
        })
    }
}

impl HistoryImages {
    fn new(device: &Rc<Device>, size: UVec2, side: usize) -> Result<Self> {
        Ok(Self {
            history: new_image(device, &format!("clouds.history[{side}]"), size, FOUR_HALVES)?,
            history_info: new_image(device, &format!("clouds.history-info[{side}]"), size, Format::R16G16_SFLOAT)?,
        })
    }
}

fn bounds_set(device: &Rc<Device>, cells: &CellImages, old: &HistoryImages) -> Result<DescriptorSet> {
    let descriptors = [
        ("marched", fetched(&cells.marched)),
        ("ray_info", fetched(&cells.ray_info)),
        ("clip_box", stored(&cells.clip_box)),
        ("dilated_ray_info", stored(&cells.dilated_ray_info)),
        ("old_history", filtered(&old.history)),
        ("lag_correction", stored(&cells.lag_correction)),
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
        ("marched", filtered(&cells.marched)),
        ("foreground", filtered(&cells.foreground)),
        ("clip_box", fetched(&cells.clip_box)),
        ("dilated_ray_info", fetched(&cells.dilated_ray_info)),
        ("old_history", filtered(&old.history)),
        ("old_history_info", fetched(&old.history_info)),
        ("new_history", stored(&new.history)),
        ("new_history_info", stored(&new.history_info)),
        ("color", stored(&targets.color)),
        ("lag_correction", filtered(&cells.lag_correction)),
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
