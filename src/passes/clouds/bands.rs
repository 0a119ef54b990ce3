//! The bands of altitude that hold cloud. Between them are gaps, which rays skip.

use glam::Vec2;

/// Four layers leave at most three gaps.
const MAX_GAPS: usize = 3;
const FAR_BELOW_GROUND_M: f32 = -1e9;

/// A range of altitudes, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Altitudes {
    pub low: f32,
    pub high: f32,
}

impl From<Altitudes> for Vec2 {
    fn from(altitudes: Altitudes) -> Self {
        Self::new(altitudes.low, altitudes.high)
    }
}

/// Ranges of altitude that do not touch each other, from the lowest up.
pub(super) struct Bands(Vec<Altitudes>);

impl Bands {
    /// Merges the ranges that overlap or touch.
    pub fn merging(ranges: impl IntoIterator<Item = Altitudes>) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| range.low < range.high).collect();
        ranges.sort_by(|a, b| a.low.total_cmp(&b.low));
        let mut bands: Vec<Altitudes> = Vec::new();
        for range in ranges {
            match bands.last_mut() {
                Some(band) if range.low <= band.high => band.high = band.high.max(range.high),
                _ => bands.push(range),
            }
        }
        Self(bands)
    }

    /// The index of the band that one of the merged ranges became a part of.
    pub fn index_of(&self, range: Altitudes) -> usize {
        self.0.iter().rposition(|band| band.low <= range.low).expect("every merged range is in a band")
    }

    /// The altitude above which a point is nearer to this band than to the one below.
    pub fn start_of(&self, index: usize) -> f32 {
        match index.checked_sub(1) {
            Some(below) => self.0[below].high.midpoint(self.0[index].low),
            None => FAR_BELOW_GROUND_M,
        }
    }

    /// The altitudes from the base of the lowest band to the top of the highest.
    pub fn shell(&self) -> Altitudes {
        match (self.0.first(), self.0.last()) {
            (Some(lowest), Some(highest)) => Altitudes { low: lowest.low, high: highest.high },
            _ => Altitudes::default(),
        }
    }

    /// The gaps between the bands. Those that are not needed are empty, and lie at the top of the shell.
    pub fn gaps(&self) -> [Altitudes; MAX_GAPS] {
        let top = self.shell().high;
        std::array::from_fn(|index| match self.0.get(index + 1) {
            Some(above) => Altitudes { low: self.0[index].high, high: above.low },
            None => Altitudes { low: top, high: top },
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn between(low: f32, high: f32) -> Altitudes {
        Altitudes { low, high }
    }

    #[test]
    fn the_default_layers_leave_one_gap() {
        let bands = Bands::merging([between(750.0, 1400.0), between(1000.0, 2200.0), between(7500.0, 8000.0)]);
        let unused = between(8000.0, 8000.0);
        assert_eq!(bands.gaps(), [between(2200.0, 7500.0), unused, unused]);
    }

    fn any_layer() -> impl Strategy<Value = Altitudes> {
        (0..12u8, 0..5u8).prop_map(|(base, height)| between(base.into(), (base + height).into()))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn an_altitude_is_marched_just_when_a_layer_holds_it(layers in prop::collection::vec(any_layer(), 0..=4)) {
            let bands = Bands::merging(layers.iter().copied());
            for altitude in (0..18u8).map(|step| f32::from(step) + 0.5) {
                let holds = |range: Altitudes| (range.low..range.high).contains(&altitude);
                let is_marched = holds(bands.shell()) && !bands.gaps().into_iter().any(holds);
                prop_assert_eq!(is_marched, layers.iter().copied().any(holds));
            }
        }
    }
}
