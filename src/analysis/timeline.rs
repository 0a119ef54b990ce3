//! One frame's log paired with its times: when each pass ran, where each queue waited, and which passes decide how long
//! the frame must take.

use std::ops::Range;

use super::dependencies::Dependencies;
use super::log::{Batch, Command, FrameLog, Queue, Semaphore};
use super::timing::{FrameTimes, duration};

/// The passes and barriers of one frame, in time.
#[derive(Clone, Debug, Default)]
pub struct Timeline<'a> {
    /// The commands of all the batches, in submission order.
    pub steps: Vec<Step<'a>>,
    /// The waits between one pass and the next on the same queue.
    pub gaps: Vec<Gap>,
    /// The sum of the times of the passes on the critical path. It is `None` if any pass has no timestamps.
    pub critical_path_ms: Option<f64>,
}

/// A pass or a barrier, with where and when it ran.
#[derive(Clone, Debug)]
pub struct Step<'a> {
    /// The entry in the log.
    pub command: &'a Command,
    /// The queue that ran it.
    pub queue: Queue,
    /// It is `None` on a queue without timestamps. Only passes are timed, so a barrier is given the gap between the
    /// passes on either side of it, which may be empty. Barriers that stand together have the same span.
    pub span_ms: Option<Range<f64>>,
    /// Whether this is a pass on the critical path: the costliest chain of passes whose accesses conflict. However the
    /// frame were synchronized, those would run one after another. Without timestamps, estimated work is the cost.
    pub is_critical: bool,
}

impl Step<'_> {
    /// The name of the pass or the barrier.
    pub fn name(&self) -> &'static str {
        match self.command {
            Command::Pass(pass) => pass.name,
            Command::Barrier(barrier) => barrier.name,
        }
    }

    /// Whether this is a pass, and not a barrier.
    pub fn is_pass(&self) -> bool {
        matches!(self.command, Command::Pass(_))
    }

    /// The length of the span.
    pub fn ms(&self) -> Option<f64> {
        self.span_ms.as_ref().map(duration)
    }
}

/// The time in which a queue runs no pass, between two that it does run.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    /// The queue that waits.
    pub queue: Queue,
    /// What stands between the two passes.
    pub cause: GapCause,
    /// It is `None` where the device cannot measure it, and for a semaphore before a queue's first pass of the frame.
    pub span_ms: Option<Range<f64>>,
}

/// What stands between two passes on one queue.
#[derive(Clone, Debug, PartialEq)]
pub enum GapCause {
    /// One or more barriers, within a batch.
    Barriers(Vec<&'static str>),
    /// The start of a batch that waits for a semaphore.
    Semaphore {
        /// The name of the batch.
        batch: &'static str,
        /// What it waits for.
        semaphore: Semaphore,
    },
    /// The start of the batch of this name, which waits for nothing but the host.
    Submission(&'static str),
}

impl GapCause {
    /// `barrier`, `semaphore` or `submission`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Barriers(_) => "barrier",
            Self::Semaphore { .. } => "semaphore",
            Self::Submission(_) => "submission",
        }
    }

    /// The names of the barriers, or of the batch and what it waits for. It is the same from frame to frame.
    pub fn name(&self) -> String {
        match self {
            Self::Barriers(names) => names.join(" + "),
            Self::Semaphore { batch, semaphore: Semaphore::Timeline(queue) } => {
                format!("`{batch}` waits for {}", queue.name())
            }
            Self::Semaphore { batch, .. } => format!("`{batch}` waits for the swapchain"),
            Self::Submission(batch) => format!("`{batch}` starts"),
        }
    }
}

/// What a queue has met since its last pass.
#[derive(Default)]
struct SinceLastPass {
    /// The index of that pass among the steps.
    pass: Option<usize>,
    /// The indices of the barriers since then, in the current batch.
    barriers: Vec<usize>,
    /// The start of a batch since then.
    batch_start: Option<GapCause>,
}

impl<'a> Timeline<'a> {
    /// Pairs a frame's log with the times of the same frame.
    pub fn new(log: &'a FrameLog, times: &FrameTimes) -> Self {
        let mut timeline = Self::default();
        // The times are in the order of the log's passes.
        let mut pass_spans = times.passes.iter().map(|pass| pass.span_ms.clone());
        let mut queues: [SinceLastPass; 2] = Default::default();
        for batch in log.batches() {
            let since = &mut queues[batch.queue as usize];
            since.begin_batch(batch);
            for command in &batch.commands {
                let index = timeline.steps.len();
                let mut step = Step { command, queue: batch.queue, span_ms: None, is_critical: false };
                if step.is_pass() {
                    step.span_ms = pass_spans.next().flatten();
                    timeline.close_gap(since, &step, times);
                    *since = SinceLastPass { pass: Some(index), ..SinceLastPass::default() };
                } else {
                    since.barriers.push(index);
                }
                timeline.steps.push(step);
            }
            // The barriers that end a batch, such as a release, are placed at the end of its last pass.
            let end_ms = timeline.end_of(since.pass);
            for barrier in since.barriers.drain(..) {
                timeline.steps[barrier].span_ms = end_ms.map(|end| end..end);
            }
        }
        timeline.mark_critical_path(&Dependencies::of(log));
        timeline
    }

    /// The steps that are passes, in the order of [`FrameLog::passes`].
    pub fn passes(&self) -> impl Iterator<Item = &Step<'a>> {
        self.steps.iter().filter(|step| step.is_pass())
    }

    /// The cost of each pass: its time, or its estimated work if any pass has no timestamps.
    pub(super) fn pass_costs(&self) -> Vec<f64> {
        let times: Option<Vec<f64>> = self.passes().map(Step::ms).collect();
        let estimates = self.steps.iter().filter_map(|step| match step.command {
            Command::Pass(pass) => Some(pass.steps as f64),
            Command::Barrier(_) => None,
        });
        times.unwrap_or_else(|| estimates.collect())
    }

    fn end_of(&self, step: Option<usize>) -> Option<f64> {
        self.steps[step?].span_ms.as_ref().map(|span| span.end)
    }

    /// Notes the gap before the pass `next`, and places the barriers that stand in it.
    fn close_gap(&mut self, since: &SinceLastPass, next: &Step, times: &FrameTimes) {
        let start_ms = next.span_ms.as_ref().map(|span| span.start);
        // Two passes that overlap have an empty gap.
        let gap_ms = self.end_of(since.pass).zip(start_ms).map(|(end, start)| end.min(start)..start);
        let mut barrier_names = Vec::new();
        for &index in &since.barriers {
            let barrier = &mut self.steps[index];
            barrier.span_ms = gap_ms.clone().or(start_ms.map(|start| start..start));
            // The set of a split barrier holds nothing back.
            if matches!(barrier.command, Command::Barrier(barrier) if !barrier.dropped && barrier.has_second_scope()) {
                barrier_names.push(barrier.name());
            }
        }

        let queue = next.queue;
        match since.batch_start.clone() {
            // What came before a queue's first pass belongs to another frame.
            Some(GapCause::Submission(_)) if since.pass.is_none() => {}
            Some(cause) => self.gaps.push(Gap { queue, cause, span_ms: gap_ms }),
            None if barrier_names.is_empty() => {}
            None => {
                let span_ms = gap_ms.filter(|_| !times.passes_abut);
                self.gaps.push(Gap { queue, cause: GapCause::Barriers(barrier_names), span_ms });
            }
        }
    }

    fn mark_critical_path(&mut self, dependencies: &Dependencies) {
        let costs = self.pass_costs();
        let path = dependencies.critical_path(&costs);
        let is_timed = self.passes().all(|pass| pass.span_ms.is_some());
        self.critical_path_ms = is_timed.then(|| path.iter().map(|&pass| costs[pass]).sum());
        let mut passes: Vec<&mut Step> = self.steps.iter_mut().filter(|step| step.is_pass()).collect();
        for pass in path {
            passes[pass].is_critical = true;
        }
    }
}

impl SinceLastPass {
    fn begin_batch(&mut self, batch: &Batch) {
        if let Some(wait) = batch.waits.first() {
            self.batch_start = Some(GapCause::Semaphore { batch: batch.name, semaphore: wait.signal.semaphore });
        } else if !matches!(self.batch_start, Some(GapCause::Semaphore { .. })) {
            // A wait in a batch without passes holds back the next pass just the same, so it stays the cause.
            self.batch_start = Some(GapCause::Submission(batch.name));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixtures::*;
    use crate::analysis::log::SemaphoreOperation;
    use crate::analysis::masks::Stage;

    /// The compute queue simulates. The graphics queue draws a backdrop and blurs it, and then reads the simulation.
    fn two_queues() -> FrameLog {
        let sprites = buffer("sprites");
        let color = buffer("color");
        let wait = SemaphoreOperation { signal: timeline(Queue::Compute, 1), stage: Stage::COMPUTE_SHADER };
        let simulation = [pass("simulate", &sprites, WRITE), barrier("release", &sprites, WRITE, NOTHING)];
        let backdrop =
            [pass("draw", &color, WRITE), barrier("to-blur", &color, WRITE, READ), pass("blur", &color, READ)];
        let events = [
            batch(Queue::Compute, 1, &[], simulation),
            graphics(1, backdrop),
            batch(Queue::Graphics, 2, &[wait], [pass("sprites", &sprites, READ)]),
        ];
        frame(events).remove(0)
    }

    fn critical_names(timeline: &Timeline) -> Vec<&'static str> {
        timeline.steps.iter().filter(|step| step.is_critical).map(Step::name).collect()
    }

    #[test]
    fn barriers_and_semaphores_get_the_gaps_between_passes() {
        let log = two_queues();
        let timeline = Timeline::new(&log, &times_of(&log, [0.0..6.0, 0.0..2.0, 2.5..4.0, 7.0..8.0]));
        let spans: Vec<_> = timeline.steps.iter().map(|step| step.span_ms.clone().unwrap()).collect();
        assert_eq!(spans, [0.0..6.0, 6.0..6.0, 0.0..2.0, 2.0..2.5, 2.5..4.0, 7.0..8.0]);
        let gaps: Vec<_> = timeline.gaps.iter().map(|gap| (gap.cause.name(), gap.span_ms.clone())).collect();
        assert_eq!(gaps, [("to-blur".into(), Some(2.0..2.5)), ("`batch` waits for compute".into(), Some(4.0..7.0))]);
        assert_eq!(critical_names(&timeline), ["simulate", "sprites"]);
        assert_eq!(timeline.critical_path_ms, Some(7.0));
    }

    #[test]
    fn what_was_not_measured_is_not_given_as_zero() {
        let log = two_queues();
        let mut times = times_of(&log, [0.0..1.0, 1.0..3.0, 3.0..4.0, 4.5..5.0]);
        times.passes_abut = true;
        let gaps: Vec<_> = Timeline::new(&log, &times).gaps.into_iter().map(|gap| gap.span_ms).collect();
        assert_eq!(gaps, [None, Some(4.0..4.5)]);

        times.passes[0].span_ms = None;
        let timeline = Timeline::new(&log, &times);
        assert_eq!(timeline.critical_path_ms, None);
        assert_eq!(critical_names(&timeline).len(), 2);
    }
}
