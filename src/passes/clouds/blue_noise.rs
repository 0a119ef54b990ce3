//! Blue noise, after Ulichney 1993, "The Void-and-Cluster Method for Dither Array Generation".

use std::sync::LazyLock;

/// The width and the height of the tile.
pub(super) const SIDE: usize = 64;
const TEXELS: usize = SIDE * SIDE;

/// A tile, row by row, that has each of its values from 0 to 1 once. Like values lie as far apart as they can.
pub(super) static BLUE_NOISE: LazyLock<Vec<f32>> = LazyLock::new(fill_voids);

/// Gives each value in turn to the texel that the earlier ones crowd the least.
fn fill_voids() -> Vec<f32> {
    let falloff: Vec<f32> = (0..SIDE).map(gaussian_falloff).collect();
    // A faint, irregular start breaks ties, which would otherwise grow into a lattice.
    let tie_breaker = |texel: u32| (texel * texel).wrapping_mul(2_654_435_761) as f32 * 1e-11;
    let mut crowding: Vec<f32> = (0..TEXELS as u32).map(tie_breaker).collect();
    let mut values = vec![0.0; TEXELS];
    for rank in 0..TEXELS {
        let void = (0..TEXELS).min_by(|&a, &b| crowding[a].total_cmp(&crowding[b])).expect("there are texels");
        values[void] = (rank as f32 + 0.5) / TEXELS as f32;
        crowding[void] = f32::INFINITY;
        for (y, row) in crowding.chunks_mut(SIDE).enumerate() {
            let row_falloff = falloff[(y + SIDE - void / SIDE) % SIDE];
            for (x, texel) in row.iter_mut().enumerate() {
                *texel += row_falloff * falloff[(x + SIDE - void % SIDE) % SIDE];
            }
        }
    }
    values
}

/// How much a texel crowds one that is `offset` texels away along one axis. The distance wraps round the tile.
fn gaussian_falloff(offset: usize) -> f32 {
    const SIGMA: f32 = 1.9;
    let distance = offset.min(SIDE - offset);
    (-(distance.pow(2) as f32) / (2.0 * SIGMA * SIGMA)).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean of the 4 x 4 texels that start at `corner`, and wrap round the edges.
    fn block_mean(corner: usize) -> f32 {
        let texel = |index: usize| BLUE_NOISE[(corner / SIDE + index / 4) % SIDE * SIDE + (corner + index % 4) % SIDE];
        (0..16).map(texel).sum::<f32>() / 16.0
    }

    #[test]
    fn it_is_even_and_has_next_to_no_low_frequencies() {
        let mut sorted = BLUE_NOISE.clone();
        sorted.sort_by(f32::total_cmp);
        assert!(sorted.iter().enumerate().all(|(rank, value)| (value * TEXELS as f32) as usize == rank));
        // The mean of 16 values of white noise has a variance of 1 / 192.
        let variance = (0..TEXELS).map(|corner| (block_mean(corner) - 0.5).powi(2)).sum::<f32>() / TEXELS as f32;
        assert!(variance < 0.25 / 192.0, "{variance}");
    }
}
