//! When things ran, on the host and on each queue.

use std::ops::Range;

use super::log::Queue;

/// Turns a queue's timestamps into time.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub period_ns: f64,
    pub valid_bits: u32,
}

impl Clock {
    /// The shorter way from `from` to `to` round the counter, which may wrap in between.
    /// The subtraction is done in integers, where a large stamp loses no precision.
    pub fn elapsed_ms(self, from: u64, to: u64) -> f64 {
        let unused = 64 - self.valid_bits;
        let ticks = (to.wrapping_sub(from) << unused) as i64 >> unused;
        ticks as f64 * self.period_ns * 1e-6
    }
}

#[derive(Clone, Debug)]
pub struct PassTime {
    pub name: &'static str,
    pub queue: Queue,
    /// `None` where the queue has no timestamps.
    pub span_ms: Option<Range<f64>>,
    /// Vertex, fragment and compute shader invocations, where they were counted.
    pub invocations: Option<[u64; 3]>,
}

/// Spans count from the creation of the frames. Those of passes do so only if `calibrated`;
/// otherwise each queue counts from its first stamp in the frame.
#[derive(Clone, Debug, Default)]
pub struct FrameTimes {
    pub number: u64,
    pub calibrated: bool,
    /// The host waited for this frame's slot to come free.
    pub wait_ms: Range<f64>,
    /// The host recorded and submitted.
    pub host_ms: Range<f64>,
    /// The parts of `host_ms` spent in `vkQueueSubmit2`, by batch.
    pub submits_ms: Vec<(&'static str, Range<f64>)>,
    pub passes: Vec<PassTime>,
}

pub fn length(span: &Range<f64>) -> f64 {
    span.end - span.start
}

impl FrameTimes {
    pub fn record_ms(&self) -> f64 {
        length(&self.host_ms) - self.submits_ms.iter().map(|(_, span)| length(span)).sum::<f64>()
    }

    /// How long at least one pass was running. Uncalibrated queues are taken not to overlap.
    pub fn busy_ms(&self) -> Option<f64> {
        let timed = self.passes.iter().map(|pass| Some((pass.queue, pass.span_ms.clone()?)));
        let mut spans: Vec<_> = timed.collect::<Option<_>>()?;
        spans.sort_by(|a, b| a.1.start.total_cmp(&b.1.start));
        let (mut busy, mut reached) = (0.0, [f64::MIN; 2]);
        for (queue, span) in spans {
            let reached = &mut reached[if self.calibrated { 0 } else { queue as usize }];
            busy += (span.end - span.start.max(*reached)).max(0.0);
            *reached = reached.max(span.end);
        }
        Some(busy)
    }

    /// The total time of each pass name, in order of first use.
    pub fn pass_totals(&self) -> Vec<(&'static str, Queue, Option<f64>)> {
        let mut totals: Vec<(_, _, Option<f64>)> = Vec::new();
        for pass in &self.passes {
            let ms = pass.span_ms.as_ref().map(length);
            match totals.iter_mut().find(|(name, queue, _)| (*name, *queue) == (pass.name, pass.queue)) {
                Some((.., total)) => *total = total.zip(ms).map(|(total, ms)| total + ms),
                None => totals.push((pass.name, pass.queue, ms)),
            }
        }
        totals
    }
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
