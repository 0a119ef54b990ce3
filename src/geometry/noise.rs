//! Random numbers and noise for the shapes that are generated on the host.

use glam::{DVec3, IVec3};

/// A number from 0 to 1 for a point of a lattice, by the finalizer of Steele, Lea and Flood 2014, "Fast Splittable
/// Pseudorandom Number Generators".
pub fn lattice_random(cell: IVec3, seed: u32) -> f64 {
    let mix = |state: u64, word: i32| {
        let z = (state ^ u64::from(word as u32)).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    };
    let hash = cell.to_array().into_iter().fold(u64::from(seed) << 32, mix);
    // An f64 holds the top 53 bits exactly.
    (hash >> 11) as f64 / (1u64 << 53) as f64
}

/// Value noise from -1 to 1.
pub fn value_noise(point: DVec3, seed: u32) -> f64 {
    let cell = point.floor().as_ivec3();
    let fraction = point - point.floor();
    let eased = fraction * fraction * (3.0 - 2.0 * fraction);
    let mut sum = 0.0;
    for index in 0..8 {
        let corner = IVec3::new(index & 1, index >> 1 & 1, index >> 2);
        let weight = (1.0 - corner.as_dvec3() - eased).abs().element_product();
        sum += weight * lattice_random(cell + corner, seed);
    }
    2.0 * sum - 1.0
}

/// Fractal Brownian motion (fBm). Each octave has twice the frequency and half the amplitude of the one before, and is
/// rotated so that the lattice does not show.
pub fn fbm(point: DVec3, octaves: u32, seed: u32) -> f64 {
    let octave = |index: u32| {
        let frequency = f64::from(1 << index);
        value_noise(point.rotate_y(0.9 * f64::from(index + 1)) * frequency, seed.wrapping_add(index)) / frequency
    };
    (0..octaves).map(octave).sum::<f64>() / 2.0
}

/// GLSL's `smoothstep`: it is 0 up to `from`, 1 from `to` on, and a cubic between them.
pub fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
