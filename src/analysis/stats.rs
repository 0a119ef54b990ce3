//! Summaries of noisy samples.

use serde::{Deserialize, Serialize};

/// A summary of some samples, in their unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// The middle sample, or the mean of the middle two.
    pub median: f64,
    /// The arithmetic mean.
    pub mean: f64,
    /// The smallest sample.
    pub min: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// Half the interquartile range.
    pub spread: f64,
    /// How many samples there were.
    pub samples: usize,
}

impl Stats {
    /// Summarises the samples. It returns `None` if there are none.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<f64> = samples.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let quantile = |share: f64| {
            let rank = share * last as f64;
            let below = sorted[rank.floor() as usize];
            let above = sorted[rank.ceil() as usize];
            below + (above - below) * rank.fract()
        };
        Some(Self {
            median: quantile(0.5),
            mean: sorted.iter().sum::<f64>() / sorted.len() as f64,
            min: sorted[0],
            p95: quantile(0.95),
            spread: (quantile(0.75) - quantile(0.25)) / 2.0,
            samples: sorted.len(),
        })
    }

    /// Half the width of a 95 % interval for the median: 1.58 IQR / √n, the notch of a box plot
    /// (McGill, Tukey and Larsen 1978, "Variations of Box Plots").
    pub fn noise(&self) -> f64 {
        1.58 * 2.0 * self.spread / (self.samples as f64).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summarises_a_ramp() {
        let stats = Stats::of((0..=100).rev().map(f64::from)).unwrap();
        assert_eq!(stats, Stats { median: 50.0, mean: 50.0, min: 0.0, p95: 95.0, spread: 25.0, samples: 101 });
        assert_eq!(Stats::of([1.0, 2.0]).unwrap().median, 1.5);
        assert_eq!(Stats::of([]), None);
    }
}
