//! A time axis, for the scene's clock and for the timeline of a frame.

use std::ops::Range;

use egui::{Painter, Rangef, Stroke, pos2};

use super::style;

/// Ticks are at least this many points apart.
const MIN_TICK_SPACING: f64 = 64.0;

/// Maps times, in any unit, to horizontal positions.
#[derive(Clone)]
pub struct Axis {
    /// The positions of the two ends, in points.
    pub x_range: Rangef,
    /// The times at the two ends.
    pub times: Range<f64>,
}

pub struct Tick {
    pub x: f32,
    pub label: String,
}

impl Axis {
    pub fn x(&self, time: f64) -> f32 {
        self.x_range.min + ((time - self.times.start) / self.time_per_point()) as f32
    }

    pub fn time_at(&self, x: f32) -> f64 {
        self.times.start + f64::from(x - self.x_range.min) * self.time_per_point()
    }

    pub fn time_per_point(&self) -> f64 {
        (self.times.end - self.times.start) / f64::from(self.x_range.span().max(1.0))
    }

    /// The round times on the axis. Each label has just the decimals that tell it from the next.
    pub fn ticks(&self, unit: &str) -> Vec<Tick> {
        let step = round_up(MIN_TICK_SPACING * self.time_per_point());
        let decimals = (-step.log10()).ceil().max(0.0) as usize;
        let first = (self.times.start / step).ceil() as i64;
        let end = (self.times.end / step).ceil() as i64;
        let times = (first..end).map(|index| index as f64 * step);
        times.map(|time| Tick { x: self.x(time), label: format!("{time:.decimals$} {unit}") }).collect()
    }
}

impl Tick {
    /// Paints the tick's line over `y_range`, and its label beside the top of that.
    pub fn paint(&self, painter: &Painter, y_range: Rangef) {
        painter.vline(self.x, y_range, Stroke::new(1.0, style::GRID_LINE));
        let label = painter.layout_no_wrap(self.label.clone(), style::PLOT_FONT, style::WEAK_TEXT);
        let corner = pos2(self.x + 4.0, y_range.min + 2.0);
        // A number that is cut short would read as another.
        if corner.x + label.size().x <= painter.clip_rect().right() {
            painter.galley(corner, label, style::WEAK_TEXT);
        }
    }
}

/// The least number of the form 1, 2 or 5 times a power of ten that is at least `min`.
pub fn round_up(min: f64) -> f64 {
    let power_of_ten = 10f64.powf(min.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * power_of_ten);
    steps.into_iter().find(|step| *step >= min).unwrap_or(10.0 * power_of_ten)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zoomed_axis_has_round_ticks_that_can_be_told_apart() {
        let axis = Axis { x_range: Rangef::new(100.0, 400.0), times: 12.31..12.38 };
        let ticks = axis.ticks("ms");
        let labels: Vec<&str> = ticks.iter().map(|tick| tick.label.as_str()).collect();
        assert_eq!(labels[..3], ["12.32 ms", "12.34 ms", "12.36 ms"]);
        assert!((axis.time_at(ticks[1].x) - 12.34).abs() < 1e-6);
    }
}
