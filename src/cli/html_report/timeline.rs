//! The frame in time: a lane for each queue, and under those a row for each pass.

use std::ops::Range;

use maud::{Markup, html};

use super::chart::Axis;
use super::frame::{count_runs, step_anchor};
use crate::analysis::log::Queue;
use crate::analysis::timeline::{Step, Timeline};

/// A step that has a time, with the link to its card.
struct Bar<'a> {
    step: &'a Step<'a>,
    span_ms: &'a Range<f64>,
    anchor: String,
}

pub fn render(timeline: &Timeline, is_calibrated: bool) -> Markup {
    let mut bars = Vec::new();
    for (step, run) in timeline.steps.iter().zip(count_runs(timeline.steps.iter().map(Step::name))) {
        if let Some(span_ms) = &step.span_ms {
            bars.push(Bar { step, span_ms, anchor: step_anchor(step.name(), run) });
        }
    }
    let Some(start) = bars.iter().map(|bar| bar.span_ms.start).reduce(f64::min) else {
        return html! { p.note { "This device has no timestamps." } };
    };
    let axis = Axis::new(start..bars.iter().map(|bar| bar.span_ms.end).fold(start, f64::max));

    let mut pass_names: Vec<&str> = Vec::new();
    for bar in bars.iter().filter(|bar| bar.step.is_pass()) {
        if !pass_names.contains(&bar.step.name()) {
            pass_names.push(bar.step.name());
        }
    }
    let has_queue = |queue: &Queue| bars.iter().any(|bar| bar.step.queue == *queue);
    html! {
        p.note {
            "This is one frame, with its barriers as they are written. A tick is a barrier. The bright passes are on "
            "the critical path: each needs the one before, whatever the barriers are. Every bar is a link."
            @if !is_calibrated { " This device cannot put its queues on one clock, so each starts at zero." }
        }
        div.chart {
            (axis.marks())
            @for queue in Queue::ALL.into_iter().filter(has_queue) {
                (row(&format!("{} queue", queue.name()), "lane", &axis, bars.iter().filter(|bar| bar.step.queue == queue)))
            }
            @for name in pass_names { (row(name, "", &axis, bars.iter().filter(|bar| bar.step.name() == name))) }
        }
    }
}

fn row<'a>(label: &str, class: &str, axis: &Axis, bars: impl Iterator<Item = &'a Bar<'a>>) -> Markup {
    html! {
        div class={ "row " (class) } {
            span.label { (label) }
            div.track {
                @for Bar { step, span_ms, anchor } in bars {
                    @if step.is_pass() {
                        @let title = format!("{}: {:.3} ms", step.name(), span_ms.end - span_ms.start);
                        @let class = format!("bar {} {}", step.queue.name(), if step.is_critical { "critical" } else { "" });
                        a class=(class) href={ "#" (anchor) } title=(title) style=(axis.place(span_ms)) {}
                    } @else {
                        a.tick href={ "#" (anchor) } title=(step.name()) style=(axis.place(&(span_ms.end..span_ms.end))) {}
                    }
                }
            }
        }
    }
}
