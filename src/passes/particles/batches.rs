//! Plans a view's draws: the order of the emitter ranges, and the path that each takes to the picture.
//! `docs/figures.md` has the measurements behind the thresholds.

use std::ops::Range;
use std::rc::Rc;

use super::ranges::EmitterRange;
use super::sprites::SpriteBuffer;
use super::views::VIEWS;
use crate::gpu::{Adapter, Stage};
use crate::passes::RenderView;
use crate::scene::{Blend, Facing, Quality, SpriteShape, limits};

/// With fewer sprites than these, the splat image and its resolve cost more than splatting saves.
const MIN_SPLAT_SPRITES: u32 = 2048;
/// The resolve goes over the whole picture, so sprites must save the rasteriser at least this much for each pixel.
/// The unit is the cost of one fragment.
const MIN_SAVING_PER_PIXEL: f64 = 0.5;
/// What the rasteriser spends on a sprite before its first fragment, in that unit.
const SETUP_COST: f64 = 64.0;
/// On a CPU driver the splat saves only that setup, which hardly counts beside this many pixels. A GPU's atomics keep
/// up with its blending at any width, so there is no limit there.
const MAX_SPLAT_PIXELS_ON_CPU: f64 = 48.0 * 48.0;
/// A range must cover the picture this many times to pay for being upsampled.
const MIN_HALF_RESOLUTION_OVERDRAW: f64 = 1.5;
/// A coarse image, such as the refraction source, takes no more than these of a swarm of small sprites.
const MAX_SAMPLED_SPRITES: u32 = 16_384;

/// The layers to leave out, by their index through all the spells of the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Muted {
    bits: [u64; limits::LAYERS / 64],
}

impl Muted {
    /// Whether the layer with this index is left out.
    pub fn contains(self, layer: usize) -> bool {
        self.bits[layer / 64] & (1 << (layer % 64)) != 0
    }
}

impl FromIterator<usize> for Muted {
    fn from_iter<I: IntoIterator<Item = usize>>(layers: I) -> Self {
        let mut muted = Self::default();
        for layer in layers {
            muted.bits[layer / 64] |= 1 << (layer % 64);
        }
        muted
    }
}

/// How a batch reaches the picture. The paths are taken in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum DrawPath {
    /// The sprites write their depth, and are then rasterised into the picture.
    Solid,
    /// The sprites are summed, and the sums are blended over the picture.
    Smoke,
    /// The same is done with sums at half resolution.
    HalfResolutionSmoke,
    /// The sprites are rasterised into the picture.
    Direct,
    /// The sprites are rasterised at half resolution, and upsampled.
    HalfResolution,
    /// A compute shader adds the sprites to an integer image.
    Splat,
    /// The sprites are rasterised as the thickness of a lens, which the picture is then seen through.
    Distortion,
}

impl DrawPath {
    pub fn is_smoke(self) -> bool {
        matches!(self, Self::Smoke | Self::HalfResolutionSmoke)
    }
}

/// What the choice of a path depends on, besides the range and the view.
#[derive(Clone, Copy)]
pub(super) struct PathRules {
    pub quality: Quality,
    /// The most pixels that a splatted sprite may cover.
    max_splat_pixels: f64,
}

impl PathRules {
    pub fn new(adapter: &Adapter, quality: Quality) -> Self {
        Self { quality, max_splat_pixels: if adapter.is_cpu() { MAX_SPLAT_PIXELS_ON_CPU } else { f64::INFINITY } }
    }

    /// Whether round sparks of this width cost less to splat than to rasterise.
    fn splat_pays(self, width: f64, sprites_per_pixel: f64) -> bool {
        let pixels = width * width;
        pixels <= self.max_splat_pixels && sprites_per_pixel * (SETUP_COST + pixels) >= MIN_SAVING_PER_PIXEL
    }
}

/// The live slots of one emitter range, which are one draw or one dispatch.
#[derive(Clone)]
pub(super) struct DrawBatch {
    pub range: Rc<EmitterRange>,
    pub range_index: usize,
    pub slots: Range<u32>,
    /// One slot in this many is drawn.
    pub stride: u32,
    pub path: DrawPath,
    /// An estimate of the pixels that one sprite covers.
    pub pixels_per_sprite: u64,
    /// The mean radius of its sprites, in metres.
    pub mean_radius: f64,
}

impl DrawBatch {
    /// The same with a stride that leaves a sample of its sprites, each of which the shaders make stronger.
    fn sampled(&self) -> Self {
        let stride = self.range.slot_count.div_ceil(MAX_SAMPLED_SPRITES);
        // The sample must keep to the same slots as the first live slot moves on.
        Self { stride, slots: self.slots.start.next_multiple_of(stride)..self.slots.end, ..self.clone() }
    }
}

/// What every draw path needs.
pub(super) struct DrawContext<'a> {
    pub view: &'a RenderView<'a>,
    /// This frame's sprites.
    pub sprites: &'a SpriteBuffer,
    /// Whether the view has any smoke, which then dims the sprites behind it.
    pub is_among_smoke: bool,
    /// The stage in which its splatted sprites look that smoke up, or `NONE` if it splats none.
    pub splat_stage: Stage,
}

impl<'a> DrawContext<'a> {
    pub fn new(view: &'a RenderView<'a>, sprites: &'a SpriteBuffer, batches: &[DrawBatch]) -> Self {
        let is_among_smoke = batches.iter().any(|batch| batch.path.is_smoke());
        let splat_stage =
            if on_path(batches, DrawPath::Splat).is_empty() { Stage::NONE } else { Stage::COMPUTE_SHADER };
        Self { view, sprites, is_among_smoke, splat_stage }
    }
}

/// Lists the batches by their paths. Within a path the sprites only add up or test their depth, so their order has
/// no effect on what hides what.
pub(super) fn plan(ranges: &[Rc<EmitterRange>], view: &RenderView, rules: PathRules, muted: Muted) -> Vec<DrawBatch> {
    let shows_another_effect = view.diagnostic.is_some_and(|diagnostic| !VIEWS.contains(&diagnostic));
    if shows_another_effect {
        return Vec::new();
    }
    let mut batches = Vec::new();
    for (range_index, range) in ranges.iter().enumerate() {
        let slots = range.live_slots(view.time, view.time);
        if slots.is_empty() || muted.contains(range.layer_index) {
            continue;
        }
        let distance = view.camera.eye.distance(range.whereabouts(view.time));
        let metres_per_pixel = distance * view.camera.pixel_angle();
        let width = mean_width_pixels(range, view, metres_per_pixel);
        let area = width * width * range.layer.length();
        batches.push(DrawBatch {
            range: range.clone(),
            range_index,
            slots,
            stride: 1,
            path: choose_path(range, view, rules, width),
            pixels_per_sprite: (area.ceil() as u64).min(view.camera.size.element_product().into()),
            mean_radius: 0.5 * width * metres_per_pixel,
        });
    }
    batches.sort_by_key(|batch| batch.path);
    batches
}

/// Those of a view's batches that take one path. They follow each other, since [`plan`] has sorted them.
pub(super) fn on_path(batches: &[DrawBatch], path: DrawPath) -> &[DrawBatch] {
    let start = batches.partition_point(|batch| batch.path < path);
    let end = batches.partition_point(|batch| batch.path <= path);
    &batches[start..end]
}

/// A sample of a view's smoke, from which its slices and its optical depths are found.
pub(super) fn for_smoke_volume(batches: &[DrawBatch]) -> Vec<DrawBatch> {
    let smoke = batches.iter().filter(|batch| batch.path.is_smoke());
    // A ribbon's quads join each slot to the next, so none of them can be left out.
    smoke.map(|batch| if batch.range.layer.strand() == 1 { batch.sampled() } else { batch.clone() }).collect()
}

/// Those of a view's batches that transmissive objects see. Of a swarm of sparks they see a sample.
pub(super) fn for_refraction_source(view: &RenderView, batches: &[DrawBatch]) -> Vec<DrawBatch> {
    let seen = batches.iter().filter(|batch| view.diagnostic.is_none() && batch.path != DrawPath::Distortion);
    seen.map(|batch| if can_splat(&batch.range) { batch.sampled() } else { batch.clone() }).collect()
}

/// Whether some picture and camera could make a range take the splat path.
pub(super) fn can_splat(range: &EmitterRange) -> bool {
    let layer = &range.layer;
    let is_spark = layer.sprite == SpriteShape::Capsule && layer.blend == Blend::Additive;
    let is_round = layer.facing() == Facing::Camera && layer.length() == 1.0;
    is_spark && is_round && range.slot_count >= MIN_SPLAT_SPRITES
}

/// The smallest width in pixels at which a range's sprites lose nothing that matters at half resolution, if any.
pub(super) fn min_half_resolution_width(range: &EmitterRange, quality: Quality) -> Option<f64> {
    let layer = &range.layer;
    let is_soft = matches!(layer.blend, Blend::Additive | Blend::Alpha) && layer.facing() == Facing::Camera;
    match layer.sprite {
        SpriteShape::Glow if is_soft => quality.pick([Some(16.0), Some(32.0), Some(64.0), None]),
        SpriteShape::Mist if is_soft => quality.pick([Some(16.0), Some(40.0), Some(80.0), None]),
        SpriteShape::Puff if is_soft => quality.pick([Some(16.0), Some(80.0), Some(240.0), None]),
        _ => None,
    }
}

/// The width of a range's sprites, as a mean over their life, at the distance of their emitter.
fn mean_width_pixels(range: &EmitterRange, view: &RenderView, metres_per_pixel: f64) -> f64 {
    let layer = &range.layer;
    let pixels_per_unit =
        if layer.screen_sized { view.camera.size.y.into() } else { metres_per_pixel.max(1e-12).recip() };
    pixels_per_unit * range.lobe.scale * layer.size.middle() * layer.growth.mean()
}

/// The choice goes by a range's whole life, so that the path does not change while its particles grow and die.
fn choose_path(range: &EmitterRange, view: &RenderView, rules: PathRules, width: f64) -> DrawPath {
    let living_sprites = f64::from(range.slot_count) * range.layer.share_alive();
    let sprites_per_pixel = living_sprites / f64::from(view.camera.size.element_product());

    let suits_half_resolution =
        min_half_resolution_width(range, rules.quality).is_some_and(|min_width| width >= min_width);
    let overdraw = sprites_per_pixel * width * width;
    let can_splat_here = can_splat(range) && rules.splat_pays(width, sprites_per_pixel);
    let half_resolution_pays = suits_half_resolution && overdraw >= MIN_HALF_RESOLUTION_OVERDRAW;
    match range.layer.blend {
        Blend::Solid => DrawPath::Solid,
        _ if view.diagnostic.is_some() => DrawPath::Direct,
        Blend::Distort => DrawPath::Distortion,
        Blend::Alpha if half_resolution_pays => DrawPath::HalfResolutionSmoke,
        Blend::Alpha => DrawPath::Smoke,
        Blend::Additive if can_splat_here => DrawPath::Splat,
        Blend::Additive if half_resolution_pays => DrawPath::HalfResolution,
        Blend::Additive => DrawPath::Direct,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_splats_a_swarm_at_every_size_and_a_few_sparks_once_they_are_wide() {
        let gpu = PathRules { quality: Quality::High, max_splat_pixels: f64::INFINITY };
        for rows in [360.0, 1080.0, 2160.0, 4320.0, 8640.0] {
            let pixels = rows * rows * 16.0 / 9.0;
            assert!(gpu.splat_pays(rows / 120.0, 1e6 / pixels), "{rows}");
            assert!(gpu.splat_pays(rows / 8.0, 3000.0 / pixels), "{rows}");
        }
        assert!(!gpu.splat_pays(2.0, 3000.0 / (3840.0 * 2160.0)));
    }
}
