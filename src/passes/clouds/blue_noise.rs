//! Blue noise, by Ulichney 1993, "The Void-and-Cluster Method for Dither Array Generation".

use std::sync::LazyLock;

pub const SIDE: usize = 64;

/// Every value from 0 to 1 once, in rows, with like values as far apart as they can be. It tiles.
pub static BLUE_NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    const SIGMA: f32 = 1.9;
    const TEXELS: usize = SIDE * SIDE;
    let apart = |offset: usize| offset.min(SIDE - offset).pow(2) as f32;
    let falloff: Vec<_> = (0..SIDE).map(|offset| (-apart(offset) / (2.0 * SIGMA * SIGMA)).exp()).collect();
    // A faint, irregular start breaks ties, which would otherwise grow into a lattice.
    let mut crowding: Vec<f32> =
        (0..TEXELS as u32).map(|at| (at * at).wrapping_mul(2_654_435_761) as f32 * 1e-11).collect();
    let mut ranks = vec![0.0; TEXELS];
    for rank in 0..TEXELS {
        let void = (0..TEXELS).min_by(|a, b| crowding[*a].total_cmp(&crowding[*b])).expect("there are texels");
        (ranks[void], crowding[void]) = ((rank as f32 + 0.5) / TEXELS as f32, f32::INFINITY);
        for (y, row) in crowding.chunks_mut(SIDE).enumerate() {
            let down = falloff[(y + SIDE - void / SIDE) % SIDE];
            row.iter_mut().enumerate().for_each(|(x, at)| *at += down * falloff[(x + SIDE - void % SIDE) % SIDE]);
        }
    }
    ranks
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_even_and_has_next_to_no_low_frequencies() {
        let mut sorted = BLUE_NOISE.clone();
        sorted.sort_by(f32::total_cmp);
        assert!(sorted.iter().enumerate().all(|(rank, value)| (value * 4096.0) as usize == rank));
        // The mean of 16 values of white noise has a variance of 1 / 192. These blocks wrap round the edges.
        let block = |at: usize| {
            (0..16).map(|i| BLUE_NOISE[(at / SIDE + i / 4) % SIDE * SIDE + (at + i % 4) % SIDE]).sum::<f32>() / 16.0
        };
        let variance = (0..SIDE * SIDE).map(|at| (block(at) - 0.5).powi(2)).sum::<f32>() / 4096.0;
        assert!(variance < 0.25 / 192.0, "{variance}");
    }
}
