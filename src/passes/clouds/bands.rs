//! The runs of altitude that hold cloud. Between them are gaps, which rays skip.

/// Merges ranges that overlap or touch, and sorts them.
pub fn merge(ranges: impl IntoIterator<Item = [f32; 2]>) -> Vec<[f32; 2]> {
    let mut ranges: Vec<_> = ranges.into_iter().filter(|[low, high]| low < high).collect();
    ranges.sort_by(|a, b| a[0].total_cmp(&b[0]));
    ranges.dedup_by(|next, band| {
        let joins = next[0] <= band[1];
        band[1] = if joins { band[1].max(next[1]) } else { band[1] };
        joins
    });
    ranges
}

/// From the base of the lowest band to the top of the highest.
pub fn shell(bands: &[[f32; 2]]) -> [f32; 2] {
    bands.first().zip(bands.last()).map_or([0.0; 2], |(first, last)| [first[0], last[1]])
}

/// Those that are not needed are empty, at the top of the shell.
pub fn gaps(bands: &[[f32; 2]]) -> [[f32; 2]; 3] {
    std::array::from_fn(|index| bands.get(index + 1).map_or([shell(bands)[1]; 2], |above| [bands[index][1], above[0]]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_default_layers_leave_one_gap() {
        let bands = merge([[750.0, 1400.0], [1000.0, 2200.0], [7500.0, 8000.0]]);
        assert_eq!(gaps(&bands), [[2200.0, 7500.0], [8000.0; 2], [8000.0; 2]]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn an_altitude_is_marched_just_when_a_layer_holds_it(layers in prop::collection::vec((0..12u8, 0..5u8), 0..=4)) {
            let layers: Vec<_> = layers.iter().map(|&(base, height)| [base, base + height].map(f32::from)).collect();
            let bands = merge(layers.iter().copied());
            for altitude in (0..18u8).map(|step| f32::from(step) + 0.5) {
                let holds = |[low, high]: [f32; 2]| (low..high).contains(&altitude);
                let is_marched = holds(shell(&bands)) && !gaps(&bands).into_iter().any(holds);
                prop_assert_eq!(is_marched, layers.iter().copied().any(holds));
            }
        }
    }
}
