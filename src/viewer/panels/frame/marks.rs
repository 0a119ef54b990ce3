//! A frame's passes, barriers and waits, as the timeline draws them.

use std::collections::HashMap;
use std::ops::Range;

use super::step::{Selection, Step};
use crate::analysis::log::{Command, Queue};
use crate::analysis::timeline::{GapCause, Timeline};
use crate::viewer::history::PastFrame;
use crate::viewer::panels::style::format_ms;

/// All that was timed in one frame. What ran on a queue without timestamps is left out.
#[derive(Default)]
pub struct Marks {
    pub all: Vec<Mark>,
    pub critical_path_ms: Option<f64>,
}

pub struct Mark {
    pub kind: MarkKind,
    pub queue: Queue,
    /// The times count from the start of the frame's first pass.
    pub span_ms: Range<f64>,
}

pub enum MarkKind {
    Pass {
        run: Selection,
        is_critical: bool,
    },
    /// A barrier spans the gap between the passes on either side of it, which may be empty.
    Barrier {
        run: Selection,
        is_broken: bool,
    },
    /// The queue is idle before a batch.
    Wait(GapCause),
}

impl Marks {
    pub fn of(frame: &PastFrame) -> Self {
        let timeline = Timeline::new(&frame.log, &frame.times);
        let starts_ms = timeline.passes().filter_map(|pass| Some(pass.span_ms.as_ref()?.start));
        let origin_ms = starts_ms.fold(f64::MAX, f64::min);
        let mut all = Vec::new();
        let mut add = |kind, queue, span_ms: &Option<Range<f64>>| {
            if let Some(span_ms) = span_ms {
                all.push(Mark { kind, queue, span_ms: span_ms.start - origin_ms..span_ms.end - origin_ms });
            }
        };

        let waits: Vec<_> = timeline.gaps.iter().filter(|gap| !matches!(gap.cause, GapCause::Barriers(_))).collect();
        let mut earlier_runs = HashMap::new();
        for timed in &timeline.steps {
            let step = Step::of(timed.command);
            let count = earlier_runs.entry(step).or_default();
            let run = Selection { step, run: *count };
            *count += 1;
            let kind = match timed.command {
                Command::Pass(_) => MarkKind::Pass { run, is_critical: timed.is_critical },
                Command::Barrier(barrier) => {
                    MarkKind::Barrier { run, is_broken: barrier.dropped || barrier.unedited.is_some() }
                }
            };
            // The gap before a batch is the fault of the wait, and not of the barriers that start the batch.
            let is_in_wait = waits.iter().any(|wait| wait.queue == timed.queue && wait.span_ms == timed.span_ms);
            let span_ms = timed.span_ms.clone().map(|span| if is_in_wait { span.end..span.end } else { span });
            add(kind, timed.queue, &span_ms);
        }
        for gap in waits {
            add(MarkKind::Wait(gap.cause.clone()), gap.queue, &gap.span_ms);
        }
        Self { all, critical_path_ms: timeline.critical_path_ms }
    }
}

impl Mark {
    /// What a click on the mark selects.
    pub fn selection(&self) -> Option<Selection> {
        match self.kind {
            MarkKind::Pass { run, .. } | MarkKind::Barrier { run, .. } => Some(run),
            MarkKind::Wait(_) => None,
        }
    }

    pub fn duration_ms(&self) -> f64 {
        self.span_ms.end - self.span_ms.start
    }

    /// The text for the pointer's tooltip.
    pub fn describe(&self) -> String {
        let time = format!("{}, from {}", format_ms(self.duration_ms()), format_ms(self.span_ms.start));
        match &self.kind {
            MarkKind::Pass { run, is_critical: true } => format!("{}\n{time}\non the critical path", run.step.name()),
            MarkKind::Pass { run, is_critical: false } => format!("{}\n{time}", run.step.name()),
            MarkKind::Barrier { run, .. } if self.span_ms.is_empty() => format!("barrier {}", run.step.label()),
            MarkKind::Barrier { run, .. } => format!("barrier {}\nin a gap of {time}", run.step.label()),
            MarkKind::Wait(cause) => format!("waiting for a {}: {}\n{time}", cause.kind(), cause.name()),
        }
    }
}
