//! How the light of splatted sprites is counted in integers, and which batches can share their counts.

use glam::Vec3;

use super::batches::DrawBatch;
use super::ranges::EmitterRange;

/// A float holds 24 bits, so one sprite's count leaves two of them for the dither.
const MAX_COUNT_PER_SPRITE: f64 = (1 << 22) as f64;
/// Batches share their counts only if the faintest keeps this many, which is the precision of a half float.
const MIN_SHARED_COUNT_PER_SPRITE: f64 = 2048.0;
/// This keeps a black layer from dividing by zero.
const MIN_RADIANCE: f32 = 1e-30;

/// Batches that are added to the same counts, and resolved at once.
pub(super) struct SplatGroup<'a> {
    pub batches: Vec<&'a DrawBatch>,
    pub fixed_point: FixedPoint,
}

impl<'a> SplatGroup<'a> {
    /// Puts each batch into the first group that it suits. A resolve goes over the whole picture, so fewer are better.
    pub fn all_of(batches: &'a [DrawBatch]) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        for batch in batches {
            let own = FixedPoint::of(&batch.range);
            let mut joinable = groups.iter_mut().filter_map(|group| Some((group.fixed_point.joined(own)?, group)));
            match joinable.next() {
                Some((fixed_point, group)) => {
                    group.fixed_point = fixed_point;
                    group.batches.push(batch);
                }
                None => groups.push(Self { batches: vec![batch], fixed_point: own }),
            }
        }
        groups
    }
}

/// The light that some sprites can give to one pixel, which sets what a count stands for.
#[derive(Clone, Copy)]
pub(super) struct FixedPoint {
    /// The colour of a ramp that has only one, scaled to a peak of 1. Such a ramp needs only one channel.
    pub single_hue: Option<Vec3>,
    sprite_count: f64,
    /// These are the sum, the least and the greatest of the sprites' peak radiances.
    total: f64,
    faintest: f64,
    brightest: f64,
}

impl FixedPoint {
    fn of(range: &EmitterRange) -> Self {
        let layer = &range.layer;
        let colors: Vec<Vec3> = layer.color.0.iter().map(|(_age, color)| color.linear()).collect();
        let peak_color = colors.iter().map(|color| color.max_element()).fold(MIN_RADIANCE, f32::max);
        let has_one_color = !range.is_tinted() && colors.iter().all(|color| *color == colors[0]);
        let peak = f64::from(peak_color) * layer.intensity.peak() * layer.alpha.peak();
        Self::new(has_one_color.then(|| colors[0] / peak_color), range.slot_count, peak)
    }

    fn new(single_hue: Option<Vec3>, sprite_count: u32, peak: f64) -> Self {
        let sprite_count = f64::from(sprite_count);
        Self { single_hue, sprite_count, total: sprite_count * peak, faintest: peak, brightest: peak }
    }

    /// The counts for the sprites of both, unless their hues differ, or the fainter would be counted too coarsely.
    fn joined(self, other: Self) -> Option<Self> {
        let both = Self {
            single_hue: self.single_hue,
            sprite_count: self.sprite_count + other.sprite_count,
            total: self.total + other.total,
            faintest: self.faintest.min(other.faintest),
            brightest: self.brightest.max(other.brightest),
        };
        let is_fine_enough = both.faintest >= MIN_SHARED_COUNT_PER_SPRITE * f64::from(both.radiance_per_count());
        (self.single_hue == other.single_hue && is_fine_enough).then_some(both)
    }

    /// No pixel can overflow, even with every sprite on it at its brightest and rounded up.
    pub fn radiance_per_count(self) -> f32 {
        let spare_counts = f64::from(u32::MAX) - 2.0 * self.sprite_count;
        let radiance = (self.total / spare_counts).max(self.brightest / MAX_COUNT_PER_SPRITE);
        (radiance as f32).max(MIN_RADIANCE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sprites_share_their_counts_only_in_one_hue_and_with_enough_precision() {
        let red = |count, peak| FixedPoint::new(Some(Vec3::X), count, peak);
        let both = red(100_000, 1.0).joined(red(50_000, 4.0)).unwrap();
        let greatest_sum = 300_000.0 / f64::from(both.radiance_per_count()) + 150_000.0;
        assert!((0.99..=1.0).contains(&(greatest_sum / f64::from(u32::MAX))));

        assert!(red(100_000, 1.0).joined(red(100_000, 1e-3)).is_none());
        assert!(red(3000, 1.0).joined(FixedPoint::new(Some(Vec3::Y), 3000, 1.0)).is_none());
        assert!(red(3000, 1.0).joined(FixedPoint::new(None, 3000, 1.0)).is_none());
    }
}
