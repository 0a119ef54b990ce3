//! Smooth motion through keyframes.

use anyhow::{Result, ensure};
use glam::DVec3;

/// Refuses keyframes whose times do not rise.
pub(super) fn check_order(times: impl Iterator<Item = f64>) -> Result<()> {
    ensure!(times.is_sorted_by(|earlier, later| earlier < later), "keys must be in rising order of time");
    Ok(())
}

/// A point that the spline passes through.
#[derive(Clone, Copy)]
struct Knot {
    time: f64,
    value: DVec3,
}

/// Interpolates one property at `time`. Each key is a time and the property's value then, if the key sets it.
/// Returns `None` if no key does.
///
/// The curve is a cubic Hermite spline whose slopes are the harmonic mean of the neighbouring secants, so that it never
/// overshoots and a repeated value holds still (Fritsch and Butland 1984, "A Method for Constructing Local
/// Monotone Piecewise Cubic Interpolants"). Two keys give constant speed.
pub(super) fn interpolate(keys: impl Iterator<Item = (f64, Option<DVec3>)>, time: f64) -> Option<DVec3> {
    let knots: Vec<Knot> = keys.filter_map(|(time, value)| Some(Knot { time, value: value? })).collect();
    let next = knots.partition_point(|knot| knot.time <= time);
    if next == 0 || next == knots.len() {
        // The first and the last value hold beyond the ends.
        return knots.get(next.saturating_sub(1)).map(|knot| knot.value);
    }
    let from = knots[next - 1];
    let to = knots[next];
    let duration = to.time - from.time;
    let t = (time - from.time) / duration;
    // A Hermite segment is a smoothstep between its two values, plus a term for its two slopes.
    let value_term = from.value.lerp(to.value, t * t * (3.0 - 2.0 * t));
    let slope_term = (slope(&knots, next - 1) * (1.0 - t) - slope(&knots, next) * t) * duration * t * (1.0 - t);
    Some(value_term + slope_term)
}

/// The slope at a knot. It is zero in each component that turns round there, or stands still on one side.
fn slope(knots: &[Knot], index: usize) -> DVec3 {
    let secant = |from: usize| (knots[from + 1].value - knots[from].value) / (knots[from + 1].time - knots[from].time);
    let before = secant(index.saturating_sub(1));
    let after = secant(index.min(knots.len() - 2));
    let keeps_its_direction = (before * after).cmpgt(DVec3::ZERO);
    let harmonic_mean = 2.0 * before * after / (before + after);
    DVec3::select(keeps_its_direction, harmonic_mean, DVec3::ZERO)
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
