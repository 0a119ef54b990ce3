//! The images that smoke is summed in, which are the two attachments of `smoke.frag`.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::ranges::EmitterRange;
use crate::gpu::{Device, Format, Image, ImageUsage, ImageView};
use crate::passes::Targets;
use crate::scene::Blend;

/// The most sprites of smoke that a scene may have for [`SumLayout::Compact`].
const MAX_COMPACT_SPRITES: u32 = 4096;

/// How the sums are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SumLayout {
    /// They are half floats, and the four quadrants of the picture take turns in one image. That is a fifth of the
    /// memory, for shading each vertex four times, which costs little while sprites are few.
    Compact,
    /// They are floats, for the whole picture. A half float would stop growing under thousands of faint sprites.
    Whole,
}

impl SumLayout {
    pub fn of(ranges: &[Rc<EmitterRange>]) -> Self {
        let smoke = ranges.iter().filter(|range| range.layer.blend == Blend::Alpha);
        let sprite_count: u32 = smoke.map(|range| range.slot_count).sum();
        if sprite_count <= MAX_COMPACT_SPRITES { Self::Compact } else { Self::Whole }
    }

    /// The formats of the light and of the optical depth.
    pub fn formats(self) -> &'static [Format; 2] {
        match self {
            Self::Compact => &[Targets::COLOR_FORMAT, Format::R16_SFLOAT],
            Self::Whole => &[Format::R32G32B32A32_SFLOAT, Format::R32_SFLOAT],
        }
    }
}

/// The sums at one resolution.
pub(super) struct Sums {
    pub light: Image,
    pub depth_sum: Image,
}

impl Sums {
    pub fn full_resolution(device: &Rc<Device>, layout: SumLayout, picture_size: UVec2) -> Result<Self> {
        let size = match layout {
            SumLayout::Compact => (picture_size + 1) / 2,
            SumLayout::Whole => picture_size,
        };
        Self::new(device, "smoke", layout, size)
    }

    pub fn half_resolution(device: &Rc<Device>, layout: SumLayout, picture_size: UVec2) -> Result<Self> {
        Self::new(device, "half-smoke", layout, (picture_size + 1) / 2)
    }

    fn new(device: &Rc<Device>, name: &str, layout: SumLayout, size: UVec2) -> Result<Self> {
        let usage = ImageUsage::SAMPLED | ImageUsage::COLOR_ATTACHMENT;
        let [light_format, depth_format] = *layout.formats();
        Ok(Self {
            light: Image::new(device, &format!("particles.{name}-light"), size, light_format, usage)?,
            depth_sum: Image::new(device, &format!("particles.{name}-depth-sum"), size, depth_format, usage)?,
        })
    }

    pub fn attachments(&self) -> [&ImageView; 2] {
        [self.light.whole(), self.depth_sum.whole()]
    }
}
