//! Plans a view's draws: the order of the emitter ranges, and the path that each takes to the picture.
//! `docs/figures.md` has the measurements behind the thresholds.

use std::cmp::Reverse;
use std::ops::Range;

use super::ranges::EmitterRange;
use super::views::VIEWS;
use crate::gpu::{Adapter, DescriptorSet};
use crate::passes::RenderView;
use crate::scene::{Blend, Facing, Quality, SpriteShape, limits};

/// With fewer sprites than these, clearing and resolving the splat image cost more than splatting saves.
const MIN_SPLAT_SPRITES: u32 = 2048;
/// The same holds when the picture has more pixels than these for each living sprite.
const MAX_PIXELS_PER_SPLAT: f64 = 128.0;
/// On a CPU driver the rasteriser's cost lies in setting up each sprite, and the splat's in its pixels, so only small
/// sprites gain.
const MAX_SPLAT_WIDTH_ON_CPU: f64 = 16.0;
/// A GPU adds atomically in its cache, which costs less than blending 32-bit floats. This is the widest that was timed.
const MAX_SPLAT_WIDTH_ON_GPU: f64 = 128.0;
/// The splat image is three times as wide as the picture, and nearly every device stops at 16,384 texels.
pub(super) const MAX_SPLAT_PICTURE_WIDTH: u32 = 4096;
/// A range must cover the picture this many times to pay for being upsampled.
const MIN_HALF_RESOLUTION_OVERDRAW: f64 = 1.5;
/// The refraction source takes no more than these of a range of sparks.
const MAX_REFRACTED_SPARKS: u32 = 16_384;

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

/// How a batch reaches the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DrawPath {
    /// The sprites are rasterised into the picture.
    Direct,
    /// The sprites are rasterised at half resolution, and upsampled.
    HalfResolution,
    /// A compute shader adds the sprites to an integer image.
    Splat,
    /// The sprites are rasterised as the thickness of a lens, which the picture is then seen through.
    Distortion,
}

/// What the choice of a path depends on, besides the range and the view.
#[derive(Clone, Copy)]
pub(super) struct PathRules {
    pub quality: Quality,
    /// In pixels.
    max_splat_width: f64,
}

impl PathRules {
    pub fn new(adapter: &Adapter, quality: Quality) -> Self {
        let max_splat_width = if adapter.is_cpu() { MAX_SPLAT_WIDTH_ON_CPU } else { MAX_SPLAT_WIDTH_ON_GPU };
        Self { quality, max_splat_width }
    }
}

/// The live slots of one emitter range, which are one draw or one dispatch.
pub(super) struct DrawBatch<'a> {
    pub range: &'a EmitterRange,
    pub range_index: usize,
    pub slots: Range<u32>,
    /// One slot in this many is drawn.
    pub stride: u32,
    pub path: DrawPath,
    /// An estimate of the pixels that one sprite covers.
    pub pixels_per_sprite: u64,
}

/// What every draw path needs.
pub(super) struct DrawContext<'a> {
    pub view: &'a RenderView<'a>,
    /// The set of each emitter range's sprites in this frame.
    pub sprite_sets: &'a [DescriptorSet],
}

/// Batches are drawn in the order of this key.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    phase: Phase,
    /// The bits of the distance to the spell's target. Positive floats sort as their bits do.
    far_to_near: Reverse<u64>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Solid,
    Blended,
    Distortion,
}

/// Solids come first and distortion last. Between them, far spells come before near ones, layers in the order of the
/// file, and sprites in the order of their slots. No particle's motion can change that order, so nothing flickers.
pub(super) fn plan<'a>(
    ranges: &'a [EmitterRange],
    view: &RenderView,
    rules: PathRules,
    muted: Muted,
) -> Vec<DrawBatch<'a>> {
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
        let path = if view.diagnostic.is_some() { DrawPath::Direct } else { choose_path(range, view, rules) };
        let area = mean_width_pixels(range, view).powi(2) * range.layer.length();
        let pixels_per_sprite = (area.ceil() as u64).min(view.camera.size.element_product().into());
        batches.push(DrawBatch { range, range_index, slots, stride: 1, path, pixels_per_sprite });
    }
    // The sort is stable, so the layers of one spell keep their order.
    batches.sort_by_cached_key(|batch| sort_key(batch.range, ranges, view));
    batches
}

fn sort_key(range: &EmitterRange, ranges: &[EmitterRange], view: &RenderView) -> SortKey {
    let phase = match range.layer.blend {
        Blend::Solid => Phase::Solid,
        Blend::Additive | Blend::Alpha => Phase::Blended,
        Blend::Distort => Phase::Distortion,
    };
    // Every round of a spell sorts by the target of the first.
    let first_of_spell = ranges.partition_point(|other| other.spell_index < range.spell_index);
    let flight = &ranges[first_of_spell].flight;
    let distance = view.camera.eye.distance(flight.cast + flight.to_target);
    SortKey { phase, far_to_near: Reverse(distance.to_bits()) }
}

/// Plans what transmissive objects see. Of a swarm of sparks they see a sample, which the shader makes brighter.
pub(super) fn plan_refraction_source<'a>(
    ranges: &'a [EmitterRange],
    view: &RenderView,
    rules: PathRules,
    muted: Muted,
) -> Vec<DrawBatch<'a>> {
    if view.diagnostic.is_some() {
        return Vec::new();
    }
    let mut batches = plan(ranges, view, rules, muted);
    batches.retain(|batch| batch.path != DrawPath::Distortion);
    for batch in &mut batches {
        if can_splat(batch.range) {
            batch.stride = batch.range.slot_count.div_ceil(MAX_REFRACTED_SPARKS);
            // The sample must keep to the same slots as the first live slot moves on.
            batch.slots.start = batch.slots.start.next_multiple_of(batch.stride);
        }
    }
    batches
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
fn mean_width_pixels(range: &EmitterRange, view: &RenderView) -> f64 {
    let layer = &range.layer;
    let camera = &view.camera;
    let distance = camera.eye.distance(range.flight.position(range.anchor, view.time));
    let pixels_per_unit =
        if layer.screen_sized { camera.size.y.into() } else { (distance * camera.pixel_angle()).recip() };
    pixels_per_unit * range.lobe.scale * layer.size.middle() * layer.growth.mean()
}

/// The choice goes by a range's whole life, so that the path does not change while its particles grow and die.
fn choose_path(range: &EmitterRange, view: &RenderView, rules: PathRules) -> DrawPath {
    let picture_size = view.camera.size;
    let width = mean_width_pixels(range, view);
    let living_sprites = f64::from(range.slot_count) * range.layer.share_alive();
    let sprites_per_pixel = living_sprites / f64::from(picture_size.element_product());

    let splat_pays = width <= rules.max_splat_width && sprites_per_pixel * MAX_PIXELS_PER_SPLAT >= 1.0;
    let suits_half_resolution =
        min_half_resolution_width(range, rules.quality).is_some_and(|min_width| width >= min_width);
    let overdraw = sprites_per_pixel * width * width;
    if range.layer.blend == Blend::Distort {
        DrawPath::Distortion
    } else if can_splat(range) && splat_pays && picture_size.x <= MAX_SPLAT_PICTURE_WIDTH {
        DrawPath::Splat
    } else if suits_half_resolution && overdraw >= MIN_HALF_RESOLUTION_OVERDRAW {
        DrawPath::HalfResolution
    } else {
        DrawPath::Direct
    }
}
