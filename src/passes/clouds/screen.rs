//! The images that follow the size of the picture, and the sets that bind them.

use std::rc::Rc;

use anyhow::Result;

use crate::gpu::{Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Sampler, Target, shaders};
use crate::passes::Targets;

/// One side of the ping-pong.
pub struct Side {
    pub history: Target,
    pub ledger: Target,
}

/// `glsl/clouds` says what each holds.
pub struct Screen {
    pub marched: Target,
    /// The part of each sample that lies before the nearest surface round it.
    pub foreground: Target,
    pub guide: Target,
    /// The range, the motion and the lag.
    pub bounds: [Target; 3],
    pub sides: [Side; 2],
    pub march_set: DescriptorSet,
    /// These two are for a frame that ends in each side.
    pub bounds_sets: [DescriptorSet; 2],
    pub resolve_sets: [DescriptorSet; 2],
    pub inspect_set: DescriptorSet,
}

impl Screen {
    pub fn new(device: &Rc<Device>, Targets { color, depth, .. }: &Targets, cell: u32) -> Result<Self> {
        let (pixels, usage) = (color.extent(), ImageUsage::STORAGE | ImageUsage::SAMPLED);
        let image = |name: &str, size, format| {
            Image::new(device, &format!("clouds.{name}"), size, format, usage).map(Target::new)
        };
        let cells = pixels.map(|side| side.div_ceil(cell));
        let by_cell = |name| image(name, cells, Format::R16G16B16A16_SFLOAT);
        let packed_by_cell = |name| image(name, cells, Format::R32G32B32A32_UINT);
        let side = |index| {
            let history = image(&format!("history[{index}]"), pixels, Format::R16G16B16A16_SFLOAT)?;
            anyhow::Ok(Side { history, ledger: image(&format!("ledger[{index}]"), pixels, Format::R16G16_SFLOAT)? })
        };
        let marched = by_cell("marched")?;
        let foreground = by_cell("foreground")?;
        let guide = packed_by_cell("guide")?;
        let sides = [side(0)?, side(1)?];
        let bounds = [packed_by_cell("range")?, packed_by_cell("motion")?, by_cell("lag")?];

        let [range, motion, lag] = &bounds;
        let set = |shader, images: &[_]| DescriptorSet::new(device, shader, 1, images);
        let resolve = |new: &Side, old: &Side| {
            let images = [
                fetched("depth", depth),
                filtered("marched", &marched),
                filtered("foreground", &foreground),
                fetched("range", range),
                fetched("motion", motion),
                filtered("old_history", &old.history),
                fetched("old_ledger", &old.ledger),
                stored("new_history", &new.history),
                stored("new_ledger", &new.ledger),
                stored("color", color),
                filtered("lag", lag),
            ];
            DescriptorSet::new(device, &shaders::CLOUDS_RESOLVE_COMP, 1, &images)
        };
        let summed = |old: &Side| {
            let images = [
                fetched("marched", &marched),
                fetched("guide", &guide),
                stored("range", range),
                stored("motion", motion),
                filtered("old_history", &old.history),
                stored("lag", lag),
            ];
            DescriptorSet::new(device, &shaders::CLOUDS_BOUNDS_COMP, 1, &images)
        };
        Ok(Self {
            march_set: set(
                &shaders::CLOUDS_MARCH_COMP,
                &[
                    fetched("depth", depth),
                    stored("marched", &marched),
                    stored("guide", &guide),
                    stored("foreground", &foreground),
                ],
            )?,
            bounds_sets: [summed(&sides[1])?, summed(&sides[0])?],
            resolve_sets: [resolve(&sides[0], &sides[1])?, resolve(&sides[1], &sides[0])?],
            inspect_set: set(&shaders::CLOUDS_INSPECT_COMP, &[fetched("depth", depth), stored("color", color)])?,
            marched,
            foreground,
            guide,
            bounds,
            sides,
        })
    }
}

fn fetched<'a>(name: &'static str, image: &'a Target) -> (&'static str, Descriptor<'a>) {
    (name, Descriptor::Sampled(image.whole(), Sampler::Nearest))
}

fn filtered<'a>(name: &'static str, image: &'a Target) -> (&'static str, Descriptor<'a>) {
    (name, Descriptor::Sampled(image.whole(), Sampler::Linear))
}

fn stored<'a>(name: &'static str, image: &'a Target) -> (&'static str, Descriptor<'a>) {
    (name, Descriptor::Storage(image.whole()))
}
