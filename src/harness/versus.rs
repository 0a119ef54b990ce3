//! Times two configurations of a scene in turns.
//!
//! Two things make equal configurations differ. The machine's speed drifts, so the two take turns at the same short
//! burst. And each load of a scene is a little faster or slower for good, by where its memory and code have landed. So
//! each round loads both anew, which makes the rounds independent samples of the ratio.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::profiler::{Job, Measurements, Profiler, TimedBurst};
use crate::analysis::profile::Profile;
use crate::analysis::stats::{MIN_INTERVAL_SAMPLES, Stats, median_interval};
use crate::analysis::window::{Burst, Window};

/// A longer window puts several bursts into each round.
const MAX_ROUNDS: usize = 15;
/// A fast device repeats a round's turns for this long, which averages its noise and brings its clocks up.
const MIN_ROUND_TIME: Duration = Duration::from_millis(200);

/// A second configuration, which was timed in turns with the first.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Versus {
    /// The second's frame time over the first's, with one sample for each round.
    pub ratio: Stats,
    /// A 95 % interval for the median of that ratio.
    pub interval: [f64; 2],
    /// The profile of the second configuration.
    pub profile: Profile,
}

/// The indices, among a window's short bursts, of those that each round times. A short window is gone through again.
fn rounds(window: &Window) -> Vec<Vec<usize>> {
    let burst_count = window.short_bursts().len();
    let round_count = burst_count.clamp(MIN_INTERVAL_SAMPLES, MAX_ROUNDS);
    let mut rounds = Vec::new();
    for round in 0..round_count {
        let first = round * burst_count / round_count;
        let end = ((round + 1) * burst_count / round_count).max(first + 1);
        rounds.push(Vec::from_iter(first..end));
    }
    rounds
}

/// How many times [`run_in_turns`] calls `progress`.
pub(crate) fn round_count(window: &Window) -> usize {
    rounds(window).len()
}

/// Returns the first job's profile, and the second's with the ratio. Their windows must have equally many frames.
/// `progress` is called after each round.
pub(crate) fn run_in_turns(jobs: [&Job; 2], progress: &dyn Fn()) -> Result<(Profile, Versus)> {
    let mut measurements: [Measurements; 2] = Default::default();
    let mut ratios = Vec::new();
    let mut next_new_burst = 0;
    let mut last_sides = None;
    for (round, indices) in rounds(&jobs[0].window).into_iter().enumerate() {
        drop(last_sides.take());
        // The two take turns at being loaded first, and at going first.
        let leader = round % 2;
        let mut sides = [Side::load(jobs[leader], &indices)?, Side::load(jobs[1 - leader], &indices)?];
        sides.rotate_left(leader);
        ratios.push(take_turns(&mut sides, leader)?);

        if indices[0] == next_new_burst {
            next_new_burst += indices.len();
            for (side, measurements) in sides.iter().zip(&mut measurements) {
                for burst in &side.latest {
                    measurements.add(burst);
                }
            }
        }
        last_sides = Some(sides);
        progress();
    }

    let [first, second] = last_sides.expect("there are several rounds");
    let [first_measurements, second_measurements] = measurements;
    let versus = Versus {
        interval: median_interval(&ratios),
        ratio: Stats::of(ratios).expect("there are several rounds"),
        profile: second.profiler.report(second_measurements)?,
    };
    Ok((first.profiler.report(first_measurements)?, versus))
}

/// One configuration in one round.
struct Side<'a> {
    profiler: Profiler<'a>,
    bursts: Vec<Burst>,
    /// The latest turn at each of those bursts.
    latest: Vec<TimedBurst>,
}

impl<'a> Side<'a> {
    fn load(job: &'a Job, indices: &[usize]) -> Result<Self> {
        let mut profiler = Profiler::new(job)?;
        // The load bakes tables on the device, which must not run beside the other side's first turn.
        profiler.offscreen.frames.finish()?;
        let all_bursts = job.window.short_bursts();
        let bursts = indices.iter().map(|&index| all_bursts[index]).collect();
        Ok(Self { profiler, bursts, latest: Vec::new() })
    }

    fn latest_ms(&self) -> f64 {
        self.latest.iter().flat_map(|burst| &burst.frames).map(|frame| frame.wall_ms).sum()
    }
}

/// Runs one round, and returns the second side's time over the first's.
fn take_turns(sides: &mut [Side; 2], mut leader: usize) -> Result<f64> {
    let start = Instant::now();
    let mut ratios = Vec::new();
    while ratios.is_empty() || start.elapsed() < MIN_ROUND_TIME {
        for side in &mut *sides {
            side.latest.clear();
        }
        for index in 0..sides[0].bursts.len() {
            for turn in [leader, 1 - leader] {
                let side = &mut sides[turn];
                side.latest.push(side.profiler.time(side.bursts[index], &|| {})?);
            }
            leader = 1 - leader;
        }
        ratios.push(sides[1].latest_ms() / sides[0].latest_ms());
    }
    Ok(Stats::of(ratios).expect("both sides had a turn").median)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_are_enough_rounds_for_an_interval_and_they_hold_every_burst() {
        let rounds_of = |frames| rounds(&Window { start: 0.0, end: None, frames, warm_up: 3 });
        assert_eq!(rounds_of(8), [[0], [0], [0], [1], [1], [1]]);
        assert_eq!(rounds_of(48).len(), 8);
        assert_eq!(rounds_of(600).len(), MAX_ROUNDS);
        assert_eq!(rounds_of(600).concat(), Vec::from_iter(0..100));
    }
}
