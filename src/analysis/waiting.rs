//! Where the frames of a profile wait: on each queue, at barriers and semaphores, and for passes that they do not need.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::log::Queue;
use super::overlap::{SerialPair, serial_pairs};
use super::timeline::Timeline;
use super::timing::{TimedFrame, duration, union_ms};

/// A profile lists this many pairs of passes at most.
const MAX_LISTED_PAIRS: usize = 24;

/// All the times are means over the timed frames. Each is `None` where the device cannot measure it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Waiting {
    /// The time of the costliest chain of dependent passes. No synchronization can make a frame's latency less.
    pub critical_path_ms: Option<f64>,
    /// The queues that ran a pass.
    pub queues: Vec<QueueProfile>,
    /// The gaps between passes, the longest first.
    pub gaps: Vec<GapProfile>,
    /// The passes that could overlap and do not, with most at stake first.
    pub could_overlap: Vec<MissedOverlap>,
}

/// How a queue spends a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueueProfile {
    /// The queue.
    pub name: Queue,
    /// How long it runs at least one pass.
    pub busy_ms: Option<f64>,
    /// The rest of the time from frame to frame.
    pub idle_ms: Option<f64>,
    /// The part of the busy time in which the other queue is busy too, with this frame or a neighbouring one.
    pub overlapped_ms: Option<f64>,
}

/// The time between two passes of a queue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GapProfile {
    /// `barrier`, `semaphore` or `submission`.
    pub kind: String,
    /// The barriers that stand in the gap, or the batch that starts there.
    pub name: String,
    /// The queue that waits.
    pub queue: Queue,
    /// The sum of these gaps, over the number of frames.
    pub ms_per_frame: Option<f64>,
}

/// Two passes that could overlap, and what that could save.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MissedOverlap {
    /// The passes, and what stops them.
    #[serde(flatten)]
    pub pair: SerialPair,
    /// The most that a frame could save, on a device with room for both passes at once.
    pub ms_per_frame: Option<f64>,
}

/// A sum of times, which is unknown once any of them is.
#[derive(Clone, Copy, Default)]
struct Total {
    ms: f64,
    is_incomplete: bool,
}

impl Total {
    fn add(&mut self, ms: Option<f64>) {
        self.ms += ms.unwrap_or(0.0);
        self.is_incomplete |= ms.is_none();
    }

    fn mean(self, frames: usize) -> Option<f64> {
        (!self.is_incomplete).then_some(self.ms / frames as f64)
    }
}

#[derive(Default)]
struct QueueTotals {
    busy: Total,
    overlapped: Total,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GapKey {
    kind: &'static str,
    name: String,
    queue: Queue,
}

/// The sums from which [`Waiting`] is made.
#[derive(Default)]
pub(super) struct WaitingTotals {
    frames: usize,
    wall_ms: f64,
    critical_path: Total,
    queues: BTreeMap<Queue, QueueTotals>,
    gaps: BTreeMap<GapKey, Total>,
    /// What is at stake for each pair. It is estimated work, and no time, if the critical path is untimed.
    stakes: BTreeMap<SerialPair, f64>,
}

impl WaitingTotals {
    pub fn add(&mut self, frame: &TimedFrame, timeline: &Timeline) {
        self.frames += 1;
        self.wall_ms += frame.wall_ms;
        self.critical_path.add(timeline.critical_path_ms);
        for queue in Queue::ALL {
            if frame.times.passes.iter().any(|pass| pass.queue == queue) {
                let totals = self.queues.entry(queue).or_default();
                totals.busy.add(frame.times.spans_on(queue).map(union_ms));
                totals.overlapped.add(overlapped_ms(frame, queue));
            }
        }
        for gap in &timeline.gaps {
            let key = GapKey { kind: gap.cause.kind(), name: gap.cause.name(), queue: gap.queue };
            self.gaps.entry(key).or_default().add(gap.span_ms.as_ref().map(duration));
        }
        for (pair, stake) in serial_pairs(&frame.log, &timeline.pass_costs()) {
            *self.stakes.entry(pair).or_default() += stake;
        }
    }

    pub fn means(self) -> Waiting {
        let frames = self.frames;
        let critical_path_ms = self.critical_path.mean(frames);

        let mut queues = Vec::new();
        for (name, totals) in self.queues {
            let busy_ms = totals.busy.mean(frames);
            let idle_ms = busy_ms.map(|busy_ms| (self.wall_ms / frames as f64 - busy_ms).max(0.0));
            queues.push(QueueProfile { name, busy_ms, idle_ms, overlapped_ms: totals.overlapped.mean(frames) });
        }

        let mut gaps = Vec::new();
        for (GapKey { kind, name, queue }, total) in self.gaps {
            gaps.push(GapProfile { kind: kind.into(), name, queue, ms_per_frame: total.mean(frames) });
        }
        gaps.sort_by(|a, b| b.ms_per_frame.unwrap_or(-1.0).total_cmp(&a.ms_per_frame.unwrap_or(-1.0)));

        let mut stakes = Vec::from_iter(self.stakes);
        stakes.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let mut could_overlap = Vec::new();
        for (pair, stake) in stakes.into_iter().take(MAX_LISTED_PAIRS) {
            let ms_per_frame = critical_path_ms.is_some().then_some(stake / frames as f64);
            could_overlap.push(MissedOverlap { pair, ms_per_frame });
        }
        Waiting { critical_path_ms, queues, gaps, could_overlap }
    }
}

/// How long the frame's passes on `queue` ran beside passes of the other queue. The compute queue's work mostly runs
/// beside the frame before, so both neighbours count.
fn overlapped_ms(frame: &TimedFrame, queue: Queue) -> Option<f64> {
    let other_queue = match queue {
        Queue::Graphics => Queue::Compute,
        Queue::Compute => Queue::Graphics,
    };
    let own = frame.times.spans_on(queue)?;
    let mut others: Vec<Range<f64>> = Vec::new();
    for times in [&frame.previous, &frame.times, &frame.next] {
        others.extend(times.spans_on(other_queue)?);
    }
    if others.is_empty() {
        return Some(0.0);
    }
    // Without calibration the two queues have no common clock.
    if !frame.times.calibrated {
        return None;
    }
    let either_ms = union_ms([own.as_slice(), others.as_slice()].concat());
    Some((union_ms(own) + union_ms(others) - either_ms).max(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixtures::*;

    fn waiting(frame: &TimedFrame) -> Waiting {
        let mut totals = WaitingTotals::default();
        totals.add(frame, &Timeline::new(&frame.log, &frame.times));
        totals.means()
    }

    #[test]
    fn a_simulation_overlaps_the_frame_before() {
        let simulation = batch(Queue::Compute, 1, &[], [pass("simulate", &buffer("sprites"), WRITE)]);
        let log = frame([simulation, graphics(1, [pass("draw", &buffer("color"), WRITE)])]).remove(0);
        let at = |start: f64| times_of(&log, [start - 3.0..start - 1.0, start..start + 8.0]);
        let mut frame = TimedFrame {
            wall_ms: 10.0,
            previous: at(0.0),
            times: at(10.0),
            next: at(20.0),
            log,
            ..TimedFrame::default()
        };

        let expected = [
            QueueProfile { name: Queue::Graphics, busy_ms: Some(8.0), idle_ms: Some(2.0), overlapped_ms: Some(1.0) },
            QueueProfile { name: Queue::Compute, busy_ms: Some(2.0), idle_ms: Some(8.0), overlapped_ms: Some(1.0) },
        ];
        assert_eq!(waiting(&frame).queues, expected);
        assert_eq!(waiting(&frame).critical_path_ms, Some(8.0));

        frame.times.calibrated = false;
        assert_eq!(waiting(&frame).queues[0], QueueProfile { overlapped_ms: None, ..expected[0].clone() });
    }
}
