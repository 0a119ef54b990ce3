//! What the charts share: an axis of milliseconds, along which bars are placed by per cent.

use std::ops::Range;

use maud::{Markup, html};

/// About this many numbers stand on an axis.
const AXIS_MARKS: f64 = 8.0;

/// Maps values to places along a row.
pub struct Axis {
    range: Range<f64>,
}

impl Axis {
    pub fn new(range: Range<f64>) -> Self {
        // A frame's passes may take no measurable time at all.
        Self { range: range.start..range.end.max(range.start + 1e-6) }
    }

    fn percent(&self, length: f64) -> f64 {
        100.0 * length / (self.range.end - self.range.start)
    }

    /// The style of an element that covers `span`.
    pub fn place(&self, span: &Range<f64>) -> String {
        format!(
            "left:{:.3}%;width:{:.3}%",
            self.percent(span.start - self.range.start),
            self.percent(span.end - span.start)
        )
    }

    /// Round numbers of milliseconds, which count from the start.
    pub fn marks(&self) -> Markup {
        let length = self.range.end - self.range.start;
        let power = 10f64.powf((length / AXIS_MARKS).log10().floor());
        let step =
            [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power).into_iter().find(|step| length / step <= AXIS_MARKS);
        let step = step.unwrap_or(length);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let values = (0..).map(|index| f64::from(index) * step).take_while(|value| *value < 0.97 * length);
        html! {
            div.row.axis {
                span.label { "ms" }
                div.track {
                    @for value in values {
                        span style=(format!("left:{:.3}%", self.percent(value))) { (format!("{value:.decimals$}")) }
                    }
                }
            }
        }
    }
}
