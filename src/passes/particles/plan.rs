//! In what order a frame's bands are drawn, and by which route. `docs/figures.md` has the measurements behind the limits.

use std::ops::Range;

use super::VIEWS;
use super::bands::Band;
use super::splat::WIDEST_PICTURE;
use crate::passes::RenderView;
use crate::scene::Quality;
use crate::scene::{Blend, Facing, SpriteShape, limits};

/// With fewer sprites than these, in all and for the picture's size, clearing and tallying cost more than is saved.
const MIN_SPLATS: usize = 2048;
const MAX_PIXELS_A_SPLAT: f64 = 128.0;
/// The rasteriser's cost lies in setting up each sprite, and the splat's in its pixels.
const WIDEST_SPLAT_PIXELS: f64 = 16.0;
/// How many times a band must cover the picture to pay for being enlarged.
const MIN_COARSE_COVER: f64 = 1.5;

/// The layers to leave out, by their index through all the spells of the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Muted([u64; limits::LAYERS / 64]);

impl Muted {
    pub fn contains(self, layer: usize) -> bool {
        self.0[layer / 64] >> (layer % 64) & 1 == 1
    }
}

impl FromIterator<usize> for Muted {
    fn from_iter<I: IntoIterator<Item = usize>>(layers: I) -> Self {
        let mut muted = Self::default();
        layers.into_iter().for_each(|layer| muted.0[layer / 64] |= 1 << (layer % 64));
        muted
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Rasterised into the picture.
    Direct,
    /// Rasterised at half size, and enlarged.
    Coarse,
    /// Counted into an integer image, in compute.
    Splat,
    /// Rasterised at half size as a lens, which the picture is then seen through.
    Haze,
}

/// The live slots of one band.
pub struct Stroke<'a> {
    pub index: usize,
    pub band: &'a Band,
    pub slots: Range<u32>,
    /// One slot in this many is drawn.
    pub stride: u32,
    pub route: Route,
    /// An estimate of the pixels that one sprite covers.
    pub pixels_each: u64,
}

/// Solids come first and haze last. Between them, far spells come before near ones, layers in the order of the file,
/// and sprites in the order of their slots. No particle's motion can change that order, so nothing flickers.
pub fn plan<'a>(bands: &'a [Band], shot: &RenderView, quality: Quality, muted: Muted) -> Vec<Stroke<'a>> {
    if shot.diagnostic.is_some_and(|view| !VIEWS.contains(&view)) {
        return Vec::new();
    }
    let stroke = |(index, band): (usize, &'a Band)| {
        let route = if shot.diagnostic.is_some() { Route::Direct } else { route(band, shot, quality) };
        let area = mean_width(band, shot).powi(2) * band.layer.length();
        let pixels_each = (area.ceil() as u64).min(shot.camera.size.element_product().into());
        Stroke { index, band, slots: band.live(shot.time, shot.time), stride: 1, route, pixels_each }
    };
    let mut strokes: Vec<_> = bands.iter().enumerate().map(stroke).collect();
    strokes.retain(|stroke| !stroke.slots.is_empty() && !muted.contains(stroke.band.layer_index));

    let rank = |Stroke { band, .. }: &Stroke| {
        let flight = bands[bands.partition_point(|other| other.spell_index < band.spell_index)].flight;
        let distance = shot.camera.eye.distance(flight.cast + flight.to_target);
        (band.layer.blend != Blend::Solid, band.layer.blend == Blend::Distort, std::cmp::Reverse(distance.to_bits()))
    };
    strokes.sort_by_cached_key(rank);
    strokes
}

/// What of a plan the bodies see. Of a swarm of sparks they see a sample, made brighter.
pub fn glimpsed<'a>(mut strokes: Vec<Stroke<'a>>, shot: &RenderView) -> Vec<Stroke<'a>> {
    const MAX_SPARKS: usize = 16_384;
    strokes.retain(|stroke| stroke.route != Route::Haze && shot.diagnostic.is_none());
    for stroke in strokes.iter_mut().filter(|stroke| may_splat(stroke.band)) {
        stroke.stride = stroke.band.slots.len().div_ceil(MAX_SPARKS) as u32;
        stroke.slots.start = stroke.slots.start.next_multiple_of(stroke.stride);
    }
    strokes
}

/// Whatever the picture and the camera.
pub fn may_splat(band: &Band) -> bool {
    let layer = &band.layer;
    let is_round = layer.facing() == Facing::Camera && layer.length() == 1.0;
    layer.sprite == SpriteShape::Capsule && layer.blend == Blend::Additive && is_round && band.slots.len() >= MIN_SPLATS
}

/// The least width in pixels at which a band loses nothing that matters at half size.
pub fn coarse_from(band: &Band, quality: Quality) -> Option<f64> {
    let is_soft = matches!(band.layer.blend, Blend::Additive | Blend::Alpha) && band.layer.facing() == Facing::Camera;
    match band.layer.sprite {
        SpriteShape::Glow if is_soft => quality.pick([Some(16.0), Some(32.0), Some(64.0), None]),
        SpriteShape::Mist if is_soft => quality.pick([Some(16.0), Some(40.0), Some(80.0), None]),
        SpriteShape::Puff if is_soft => quality.pick([Some(16.0), Some(80.0), Some(240.0), None]),
        _ => None,
    }
}

/// The width of a band's sprites in pixels, as a mean over their life, at the distance of their emitter.
fn mean_width(band: &Band, shot: &RenderView) -> f64 {
    let layer = &band.layer;
    let lens = &shot.camera;
    let distance = lens.eye.distance(band.flight.position(band.anchor, shot.time));
    let pixels = if layer.screen_sized { lens.size.y.into() } else { (distance * lens.pixel_angle()).recip() };
    pixels * band.lobe.scale * layer.size.middle() * layer.growth.mean()
}

/// It goes by a band's whole life, so that the route holds still while the band grows and dies.
fn route(band: &Band, shot: &RenderView, quality: Quality) -> Route {
    let (layer, lens) = (&band.layer, &shot.camera);
    let width = mean_width(band, shot);
    let per_pixel = band.slots.len() as f64 * layer.share_alive() / f64::from(lens.size.element_product());
    let splat_pays = width <= WIDEST_SPLAT_PIXELS && per_pixel * MAX_PIXELS_A_SPLAT >= 1.0;
    let coarse_pays = per_pixel * width * width >= MIN_COARSE_COVER;
    if layer.blend == Blend::Distort {
        Route::Haze
    } else if may_splat(band) && splat_pays && lens.size.x <= WIDEST_PICTURE {
        Route::Splat
    } else if coarse_from(band, quality).is_some_and(|least| width >= least) && coarse_pays {
        Route::Coarse
    } else {
        Route::Direct
    }
}
