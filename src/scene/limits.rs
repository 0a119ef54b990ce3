//! The limits on a scene's totals, and the range of every number in it.
//!
//! A number is checked as it is read, so that an error points at it.

use serde::de::{Deserialize, Deserializer, Error};

use super::numbers::Numbers;
use super::{Curve, FORMAT_VERSION, Scale};

/// The most objects that a scene file may list.
pub const OBJECTS: usize = 65_536;
/// The most objects that a scene may have once each part of a model has become one.
pub const PARTS: usize = 262_144;
/// The most distinct materials in one scene file, or in one glTF file.
pub const MATERIALS: usize = 4096;
/// The most objects that are not opaque, such as gems and glass. Each of their instances counts.
pub const TRANSMISSIVE_BODIES: usize = 4096;
/// The most entries that the `instances` of all a scene's objects may list or scatter.
pub const INSTANCES: usize = 100_000;
/// The most instances that a scene may draw. Each node of a model counts, in each copy of its object.
pub const PLACED_INSTANCES: usize = 25_600_000;
/// The most triangles that a scene may draw. A mesh counts once for each of its instances.
pub const DRAWN_TRIANGLES: usize = 2_000_000_000;
/// The most layers in all a scene's spells.
pub const LAYERS: usize = 256;
/// The most particles in all a scene's spells.
pub const PARTICLES: usize = 4_000_000;
/// The most emitter ranges in a scene. Each layer counts once for each of its lobes, its ancestors' lobes, and the
/// rounds of its volley.
pub const EMITTER_RANGES: usize = 2048;
/// The longest chain of layers in which each is the parent of the next.
pub const GENERATIONS: usize = 4;
/// The most lights in all the rounds of a scene's spells.
pub const LIGHTS: usize = 256;
/// The most `changes` in all a scene's objects.
pub const CHANGES: usize = 128;
/// The most lamps in a studio.
pub const LAMPS: usize = 128;
/// The most points in the profile of a lathed shape.
pub const PROFILE_POINTS: usize = 64;
/// The latest time, which is a day. Particle clocks are 32-bit, and tick in steps of 8 ms by then.
pub const SECONDS: f64 = 86_400.0;
/// The shortest `duration` of a scene, in seconds.
pub(crate) const MIN_DURATION: f64 = 0.01;

/// Defines a `deserialize_with` function for each range, from a list of `name: minimum, maximum;`.
macro_rules! ranges {
    ($($name:ident: $min:expr, $max:expr;)*) => {$(
        pub(super) fn $name<'de, D: Deserializer<'de>, T: Numbers>(from: D) -> Result<T, D::Error> {
            within(from, $min, $max)
        }
    )*};
}

ranges! {
    whole: 0.0, u32::MAX.into();
    share: 0.0, 1.0;
    stops: -30.0, 30.0;
    intensity: 0.0, 1e6;
    seconds: 0.0, SECONDS;
    start: -SECONDS, SECONDS;
    duration: MIN_DURATION, SECONDS;
    coordinate: -1e9, 1e9;
    length: 1e-6, 1e9;
    angle: -1e6, 1e6;
    half_turn: 0.0, 180.0;
    elevation: -90.0, 90.0;
    fill: 0.05, 4.0;
    fov_y: 0.1, 170.0;
    aperture: 0.0, 1e3;
    f_stop: 0.01, 1e3;
    blur_angle: 0.1, 90.0;
    lamp_size: 0.5, 160.0;
    ior: 1.0, 4.0;
    abbe: 5.0, 200.0;
    bounces: 1.0, 64.0;
    light_bounces: 0.0, 64.0;
    segments: 1.0, 32.0;
    wavelengths: 1.0, 32.0;
    wavelengths_per_path: 1.0, 4.0;
    table: 0.3, 0.8;
    crown: 15.0, 50.0;
    pavilion: 30.0, 55.0;
    tube: 0.002, 0.98;
    flutes: 0.0, 32.0;
    flute_depth: 0.0, 0.5;
    twist: -720.0, 720.0;
    sky_intensity: 0.001, 1e6;
    haze: 0.0, 100.0;
    wind: -500.0, 500.0;
    altitude: 0.0, 30e3;
    tile: 10.0, 1e7;
    coefficient: 0.0, 10.0;
    exponent: 0.05, 20.0;
    profile_term: -20.0, 20.0;
    cloud_step: 1.0, 5000.0;
    cloud_steps: 8.0, 2000.0;
    sun_steps: 1.0, 8.0;
    history_weight: 0.0, 0.99;
    shadow_resolution: 16.0, 2048.0;
    update_rate: 0.1, 1000.0;
    count: 1.0, PARTICLES as f64;
    life: 0.02, 60.0;
    spell_signed: -1e4, 1e4;
    spell_positive: 0.0, 1e4;
    rate: 1e-3, 1e9;
    factor: 1e-3, 1e4;
    ease: 1.0, 8.0;
    edge: 1e-3, 1.0;
    signed_share: -1.0, 1.0;
    storms: 0.0, 16.0;
    kelvins: 900.0, 3000.0;
    cells: 1.0, 1024.0;
    voxels: 4.0, 256.0;
    instances: 1.0, INSTANCES as f64;
    lamp_kelvins: 1500.0, 20e3;
    pitch: 400.0, 10e3;
    groove_relief: 0.0, 300.0;
    coherence: 1.0, 1000.0;
    disorder: 0.0, 0.3;
    bubbles: 1.0, 32.0;
    bubble_radius: 0.003, 0.3;
    film_thickness: 10.0, 5000.0;
    film_ior: 1.05, 1.7;
    surface_tension: 0.015, 0.075;
    warmth: 0.0, 60.0;
    breeze: -10.0, 10.0;
    modulus: 10.0, 1e8;
    density: 100.0, 5000.0;
    damping: 0.0, 50.0;
    petals: 0.0, 12.0;
}

/// Defines such a function for curves that run from a particle's birth to its death.
macro_rules! over_life {
    ($($name:ident: $range:ident;)*) => {$(
        pub(super) fn $name<'de, D: Deserializer<'de>>(from: D) -> Result<Curve<f64>, D::Error> {
            within_life($range(from)?)
        }
    )*};
}

over_life! {
    share_over_life: share;
    signed_over_life: spell_signed;
    positive_over_life: spell_positive;
}

pub(super) fn over_life<'de, D: Deserializer<'de>, T: Copy + Deserialize<'de>>(from: D) -> Result<Curve<T>, D::Error> {
    within_life(Curve::deserialize(from)?)
}

fn within_life<T, E: Error>(curve: Curve<T>) -> Result<Curve<T>, E> {
    match curve.0.iter().find(|key| !(0.0..=1.0).contains(&key.0)) {
        Some((age, _)) => Err(E::custom(format!("there is a key at {age}, but this curve runs from 0 to 1"))),
        None => Ok(curve),
    }
}

pub(super) fn direction<'de, D: Deserializer<'de>, T: Numbers>(from: D) -> Result<T, D::Error> {
    let vector: T = spell_signed(from)?;
    if vector.numbers() == [0.0; 3] { Err(Error::custom("this direction has no length")) } else { Ok(vector) }
}

/// An instance's scale is positive along every axis. The `scale` of its object can mirror it.
pub(super) fn instance_scale<'de, D: Deserializer<'de>>(from: D) -> Result<Scale, D::Error> {
    let scale: Scale = length(from)?;
    if scale.0.min_element() > 0.0 { Ok(scale) } else { Err(Error::custom("an instance cannot be mirrored")) }
}

/// Refuses a total that is past its limit, in the words "the `whole` has `total` `what`".
pub(crate) fn check_total(whole: &str, what: &str, total: usize, limit: usize) -> anyhow::Result<()> {
    anyhow::ensure!(total <= limit, "the {whole} has {total} {what}, and the limit is {limit}");
    Ok(())
}

fn within<'de, D: Deserializer<'de>, T: Numbers>(from: D, min: f64, max: f64) -> Result<T, D::Error> {
    let value = T::read(from)?;
    match value.numbers().into_iter().find(|number| !(min..=max).contains(number)) {
        Some(number) => Err(Error::custom(format!("{number} is outside the range from {min} to {max}"))),
        None => Ok(value),
    }
}

/// The range that a refusal by `within` names. Serde carries an error only as its text.
pub(super) fn range_in_refusal(message: &str) -> Option<std::ops::RangeInclusive<f64>> {
    let (_, range) = message.split_once(" is outside the range from ")?;
    let (min, max) = range.split_once(" to ")?;
    Some(min.parse().ok()?..=max.parse().ok()?)
}

pub(super) fn version<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    match u32::read(from)? {
        version @ 1..=FORMAT_VERSION => Ok(version),
        0 => Err(Error::custom("format versions start at 1")),
        version => Err(Error::custom(format!("format version {version} needs a newer spellglass"))),
    }
}
