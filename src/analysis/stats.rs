//! Summaries of noisy samples.

use serde::{Deserialize, Serialize};

/// The share of runs in which an interval holds the truth.
const CONFIDENCE: f64 = 0.95;
/// Five samples all fall on one side of the median once in 16 times, so fewer than six can give no 95 % interval.
pub(crate) const MIN_INTERVAL_SAMPLES: usize = 6;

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
    /// The largest sample. A baseline of format 1 has none, and reads as zero.
    #[serde(default)]
    pub max: f64,
    /// Half the interquartile range.
    pub spread: f64,
    /// How many samples there were.
    pub samples: usize,
}

impl Stats {
    /// Summarises the samples. It returns `None` if there are none.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Option<Self> {
        let sorted = sorted(samples);
        let last = sorted.len().checked_sub(1)?;
        let quantile = |share: f64| {
            let rank = share * last as f64;
            lerp(sorted[rank.floor() as usize], sorted[rank.ceil() as usize], rank.fract())
        };
        Some(Self {
            median: quantile(0.5),
            mean: sorted.iter().sum::<f64>() / sorted.len() as f64,
            min: sorted[0],
            p95: quantile(0.95),
            max: sorted[last],
            spread: (quantile(0.75) - quantile(0.25)) / 2.0,
            samples: sorted.len(),
        })
    }
}

/// A 95 % interval for the median of whatever distribution the samples come from. They must be independent, and there
/// must be from [`MIN_INTERVAL_SAMPLES`] to about a thousand of them.
///
/// Each sample falls below the true median as a coin falls heads. So the binomial distribution gives the chance that
/// the median lies between the `rank`th smallest sample and the `rank`th largest.
pub(crate) fn median_interval(samples: &[f64]) -> [f64; 2] {
    let sorted = sorted(samples.iter().copied());
    let count = sorted.len();
    assert!(count >= MIN_INTERVAL_SAMPLES, "{count} samples give no interval");
    let coverage = |rank: usize| 1.0 - 2.0 * chance_of_fewer_heads(rank, count);
    let rank = (1..count).take_while(|&rank| coverage(rank) >= CONFIDENCE).last().expect("rank 1 covers enough");

    // That rank covers more than is asked, and the next covers less. Coverage falls slowly at first on the way from one
    // to the other, since it is lost only where the median lies between the two, and the weight allows for that.
    let surplus = (coverage(rank) - CONFIDENCE) / (coverage(rank) - coverage(rank + 1));
    let inner_weight = (count - rank) as f64 * surplus / (rank as f64 + (count - 2 * rank) as f64 * surplus);
    let low = lerp(sorted[rank - 1], sorted[rank], inner_weight);
    let high = lerp(sorted[count - rank], sorted[count - rank - 1], inner_weight);
    [low, high]
}

/// The chance of fewer than `limit` heads in `tosses` tosses of a fair coin.
fn chance_of_fewer_heads(limit: usize, tosses: usize) -> f64 {
    let mut chance_of_exactly = 0.5f64.powi(tosses as i32);
    let mut sum = 0.0;
    for heads in 0..limit {
        sum += chance_of_exactly;
        chance_of_exactly *= (tosses - heads) as f64 / (heads + 1) as f64;
    }
    sum
}

fn sorted(samples: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut sorted = Vec::from_iter(samples);
    sorted.sort_by(f64::total_cmp);
    sorted
}

fn lerp(from: f64, to: f64, weight: f64) -> f64 {
    from + (to - from) * weight
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::simulated_machine::Machine;

    #[test]
    fn summarises_a_ramp() {
        let stats = Stats::of((0..=100).rev().map(f64::from)).unwrap();
        let expected = Stats { median: 50.0, mean: 50.0, min: 0.0, p95: 95.0, max: 100.0, spread: 25.0, samples: 101 };
        assert_eq!(stats, expected);
        assert_eq!(Stats::of([1.0, 2.0]).unwrap().median, 1.5);
        assert_eq!(Stats::of([]), None);
    }

    /// The rounds are those of `--versus`: each loads both configurations, and they take turns at going first.
    #[test]
    fn the_interval_of_a_ratio_holds_the_truth_95_times_in_100() {
        const TRIALS: usize = 2000;
        const TRUTH: f64 = 1.1;
        for mut machine in [Machine::quiet(), Machine::busy()] {
            for rounds in [6, 7, 8, 10, 15] {
                let mut covered = 0;
                for _ in 0..TRIALS {
                    let mut ratios = Vec::new();
                    for round in 0..rounds {
                        let mut turn = |ms| machine.run(&[ms; 6]).iter().sum::<f64>();
                        let first_goes_first = round % 2 == 0;
                        let earlier = turn(if first_goes_first { 1.0 } else { TRUTH });
                        let later = turn(if first_goes_first { TRUTH } else { 1.0 });
                        ratios.push(if first_goes_first { later / earlier } else { earlier / later });
                    }
                    let [low, high] = median_interval(&ratios);
                    covered += usize::from((low..=high).contains(&TRUTH));
                }
                let coverage = covered as f64 / TRIALS as f64;
                println!("{rounds} rounds cover {coverage}");
                assert!((0.93..0.975).contains(&coverage), "{rounds} rounds cover {coverage}");
            }
        }
    }
}
