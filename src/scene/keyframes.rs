//! Smooth motion through keyframes.

use anyhow::{Result, ensure};
use glam::DVec3;

pub(super) fn check_order(times: impl Iterator<Item = f64>) -> Result<()> {
    ensure!(times.is_sorted_by(|a, b| a < b), "keys must be in rising order of time");
    Ok(())
}

/// The value at `time` of the keys that have one; `None` if none has.
///
/// A cubic Hermite spline whose slopes are the harmonic mean of the neighbouring secants, so that it never
/// overshoots and a repeated value holds still (Fritsch and Butland 1984, "A Method for Constructing Local
/// Monotone Piecewise Cubic Interpolants"). Two keys give constant speed.
pub(super) fn interpolate(keys: impl Iterator<Item = (f64, Option<DVec3>)>, time: f64) -> Option<DVec3> {
    let keys: Vec<_> = keys.filter_map(|(time, value)| Some((time, value?))).collect();
    let next = keys.partition_point(|key| key.0 <= time);
    if next == 0 || next == keys.len() {
        return keys.get(next.saturating_sub(1)).map(|key| key.1);
    }
    let secant = |from: usize| (keys[from + 1].1 - keys[from].1) / (keys[from + 1].0 - keys[from].0);
    let slope = |index: usize| {
        let (before, after) = (secant(index.saturating_sub(1)), secant(index.min(keys.len() - 2)));
        DVec3::select((before * after).cmpgt(DVec3::ZERO), 2.0 * before * after / (before + after), DVec3::ZERO)
    };
    let ((start, from), (end, to)) = (keys[next - 1], keys[next]);
    let u = (time - start) / (end - start);
    let bulge = (slope(next - 1) * (1.0 - u) - slope(next) * u) * (end - start) * u * (1.0 - u);
    Some(from.lerp(to, u * u * (3.0 - 2.0 * u)) + bulge)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(keys: &[(f64, f64)], time: f64) -> f64 {
        interpolate(keys.iter().map(|&(time, value)| (time, Some(DVec3::splat(value)))), time).unwrap().x
    }

    #[test]
    fn two_keys_move_evenly_and_hold_beyond_their_ends() {
        let keys = [(1.0, 10.0), (3.0, 30.0)];
        assert_eq!([0.0, 1.5, 2.0, 9.0].map(|time| at(&keys, time)), [10.0, 15.0, 20.0, 30.0]);
    }

    #[test]
    fn motion_comes_to_rest_without_overshoot() {
        let keys = [(0.0, 0.0), (1.0, 1.0), (2.0, 1.0), (3.0, 5.0)];
        assert!((0..=100).map(|step| at(&keys, f64::from(step) * 0.03)).is_sorted());
        assert_eq!(at(&keys, 1.5), 1.0);
        assert!(1.0 - at(&keys, 0.99) < 1e-3);
    }
}
