//! When things ran, on the host and on each queue.

use std::ops::{Add, Range};

use serde::{Deserialize, Serialize};

use super::log::{FrameLog, Queue};
use crate::scene::Time;

/// Turns a queue's timestamps into time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    /// The device's `timestampPeriod`: the length of one tick.
    pub period_ns: f64,
    /// The queue family's `timestampValidBits`: the width of the counter.
    pub valid_bits: u32,
}

impl Clock {
    /// The shorter way from `from` to `to` round the counter, which may wrap in between.
    /// The subtraction is done in integers, where a large timestamp loses no precision.
    pub fn elapsed_ms(self, from: u64, to: u64) -> f64 {
        // The two shifts drop the invalid bits and extend the sign.
        let invalid_bits = 64 - self.valid_bits;
        let ticks = (to.wrapping_sub(from) << invalid_bits) as i64 >> invalid_bits;
        ticks as f64 * self.period_ns * 1e-6
    }
}

/// How many times each shader stage ran, by a pipeline statistics query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Invocations {
    /// The number of vertex shader invocations.
    pub vertex: u64,
    /// The number of fragment shader invocations.
    pub fragment: u64,
    /// The number of compute shader invocations.
    pub compute: u64,
}

impl Invocations {
    /// The sum over the three stages.
    pub fn total(self) -> u64 {
        self.vertex + self.fragment + self.compute
    }

    /// The mean of several counts, rounded down. It is `None` if there are none.
    pub(super) fn mean(counts: &[Self]) -> Option<Self> {
        let sum = counts.iter().copied().reduce(Add::add)?;
        let length = counts.len() as u64;
        Some(Self { vertex: sum.vertex / length, fragment: sum.fragment / length, compute: sum.compute / length })
    }
}

impl Add for Invocations {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            vertex: self.vertex + other.vertex,
            fragment: self.fragment + other.fragment,
            compute: self.compute + other.compute,
        }
    }
}

/// The measurements of one run of a pass.
#[derive(Clone, Debug)]
pub struct PassTime {
    /// The name of the pass.
    pub name: &'static str,
    /// The queue that ran the pass.
    pub queue: Queue,
    /// When the pass ran. It is `None` where the queue has no timestamps.
    pub span_ms: Option<Range<f64>>,
    /// The shader invocations, where they were counted.
    pub invocations: Option<Invocations>,
}

/// The time of all the runs of one pass on one queue, in one frame.
#[derive(Clone, Copy, Debug)]
pub struct PassTotal {
    /// The name of the pass.
    pub name: &'static str,
    /// The queue that ran the pass.
    pub queue: Queue,
    /// The sum of the runs' times. It is `None` if any run has no timestamps.
    pub ms: Option<f64>,
}

/// The host's time in one call of `vkQueueSubmit2`.
#[derive(Clone, Debug)]
pub struct SubmitTime {
    /// The name of the batch that was submitted.
    pub batch: &'static str,
    /// When the call ran.
    pub span_ms: Range<f64>,
}

/// The times of one frame. The host's spans count from the creation of the frames in flight.
#[derive(Clone, Debug, Default)]
pub struct FrameTimes {
    /// The number of the frame.
    pub number: u64,
    /// Whether the passes' spans are on the host's clock. If not, each queue counts from its first timestamp.
    pub calibrated: bool,
    /// Whether each pass is timed from the end of the one before it in its batch, so that no gap between them can show.
    pub passes_abut: bool,
    /// When the host waited for this frame's slot to come free.
    pub wait_ms: Range<f64>,
    /// When the host recorded and submitted.
    pub host_ms: Range<f64>,
    /// When the host found that the frame had finished, by its fences.
    pub finished_ms: f64,
    /// The parts of `host_ms` that were spent in submitting.
    pub submits: Vec<SubmitTime>,
    /// The passes, in the order in which they were recorded.
    pub passes: Vec<PassTime>,
}

/// A frame that was timed in the steady state, with a frame in flight on either side of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct TimedFrame {
    /// The scene's time.
    pub time: Time,
    /// The time from the end of the frame before to the end of this one, as the host saw their fences.
    pub wall_ms: f64,
    pub log: FrameLog,
    pub times: FrameTimes,
    pub previous: FrameTimes,
    pub next: FrameTimes,
}

pub(super) fn duration(span: &Range<f64>) -> f64 {
    span.end - span.start
}

impl FrameTimes {
    /// The host's time in the frame, without its waits and submissions.
    pub fn record_ms(&self) -> f64 {
        let submit_ms: f64 = self.submits.iter().map(|submit| duration(&submit.span_ms)).sum();
        duration(&self.host_ms) - submit_ms
    }

    /// How long at least one pass was running, or `None` if a pass has no timestamps.
    /// Without calibration the queues have no common clock, and are taken not to overlap.
    pub fn busy_ms(&self) -> Option<f64> {
        let graphics = self.spans_on(Queue::Graphics)?;
        let compute = self.spans_on(Queue::Compute)?;
        Some(if self.calibrated {
            union_ms([graphics, compute].concat())
        } else {
            union_ms(graphics) + union_ms(compute)
        })
    }

    /// The spans of the passes on one queue, or `None` if one of them has no timestamps.
    pub(super) fn spans_on(&self, queue: Queue) -> Option<Vec<Range<f64>>> {
        self.passes.iter().filter(|pass| pass.queue == queue).map(|pass| pass.span_ms.clone()).collect()
    }

    /// The total time of each pass, in order of first use.
    pub fn totals_by_pass(&self) -> Vec<PassTotal> {
        let mut totals: Vec<PassTotal> = Vec::new();
        for pass in &self.passes {
            let ms = pass.span_ms.as_ref().map(duration);
            match totals.iter_mut().find(|total| total.name == pass.name && total.queue == pass.queue) {
                Some(total) => total.ms = total.ms.zip(ms).map(|(sum, ms)| sum + ms),
                None => totals.push(PassTotal { name: pass.name, queue: pass.queue, ms }),
            }
        }
        totals
    }
}

/// The length of the union of spans, which must be on one clock.
pub(super) fn union_ms(mut spans: Vec<Range<f64>>) -> f64 {
    spans.sort_by(|a, b| a.start.total_cmp(&b.start));
    let mut total_ms = 0.0;
    let mut counted_until = f64::MIN;
    for span in spans {
        let start = span.start.max(counted_until);
        total_ms += (span.end - start).max(0.0);
        counted_until = counted_until.max(span.end);
    }
    total_ms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_survive_a_wrap_and_a_huge_origin() {
        let narrow = Clock { period_ns: 1000.0, valid_bits: 36 };
        assert_eq!(narrow.elapsed_ms((1 << 36) - 400, 600), 1.0);
        assert_eq!(narrow.elapsed_ms(600, (1 << 36) - 400), -1.0);
        assert_eq!(Clock { period_ns: 1e6, valid_bits: 64 }.elapsed_ms(u64::MAX - 5, u64::MAX - 2), 3.0);
    }

    #[test]
    fn overlapping_queues_count_once() {
        let pass = |queue, span_ms| PassTime { name: "pass", queue, span_ms, invocations: None };
        let passes = vec![pass(Queue::Compute, Some(0.0..3.0)), pass(Queue::Graphics, Some(2.0..4.0))];
        let mut times = FrameTimes { calibrated: true, passes, ..FrameTimes::default() };
        assert_eq!(times.busy_ms(), Some(4.0));
        times.calibrated = false;
        assert_eq!(times.busy_ms(), Some(5.0));
        times.passes.push(pass(Queue::Compute, None));
        assert_eq!(times.busy_ms(), None);
    }
}
