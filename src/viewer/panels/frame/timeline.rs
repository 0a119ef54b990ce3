//! One frame on a time axis: a lane for each queue, with a bar for each pass and a tick for each barrier.
//! The passes of the critical path are underlined, and a dashed line shows where a queue waits for its next batch.

use std::ops::Range;

use egui::{Align, Align2, Color32, Label, Layout, Painter, Pos2, Rangef, Rect, Response, RichText, Sense, Stroke};
use egui::{Shape, StrokeKind, Ui, pos2, vec2};

use super::graph::SCALE_WIDTH;
use super::labels::LabelRows;
use super::marks::{Mark, MarkKind};
use super::step::Selection;
use crate::analysis::log::Queue;
use crate::viewer::panels::ruler::Axis;
use crate::viewer::panels::style::{self, format_ms, queue_color};

const RULER_HEIGHT: f32 = 17.0;
/// The barriers have a strip of their own above the bars, so that they hide no short pass.
const TICK_HEIGHT: f32 = 8.0;
const BAR_HEIGHT: f32 = 19.0;
const LABEL_ROW_HEIGHT: f32 = 13.0;
const TEXT_PADDING: f32 = 4.0;
/// A tick or a short bar can be hit from this far away, in points.
const POINTER_REACH: f32 = 3.0;
const ZOOM_PER_WHEEL_POINT: f64 = 0.006;
/// The axis is never shorter than this, which is near the resolution of a timestamp.
const MIN_SPAN_MS: f64 = 1e-3;

#[derive(Default)]
pub struct Timeline {
    /// The times in sight, once the user has zoomed in. Until then the whole frame is.
    zoomed_to_ms: Option<Range<f64>>,
}

/// The room of one queue.
struct Lane<'a> {
    queue: Queue,
    top: f32,
    label_rows: usize,
    axis: &'a Axis,
    /// The queue's marks that are in sight.
    marks: Vec<&'a Mark>,
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, marks: &[Mark], selection: &mut Option<Selection>) {
        if marks.is_empty() {
            ui.weak("This device has no timestamps, so its passes cannot be placed in time.");
            return;
        }
        let (whole, _) = ui.allocate_exact_size(ui.available_size().max(egui::Vec2::ZERO), Sense::hover());
        // In a narrow dock, the row above may have pushed the right edge out of sight.
        let area = whole.with_min_x(whole.left() + SCALE_WIDTH).with_max_x(whole.right().min(ui.clip_rect().right()));
        // In a tiny window there is no room for an axis.
        if !area.shrink(POINTER_REACH).is_positive() {
            return;
        }
        let response = ui.interact(area, ui.scope_id().with("timeline"), Sense::click_and_drag());
        let frame_ms = marks.iter().map(|mark| mark.span_ms.end).fold(MIN_SPAN_MS, f64::max);
        let axis = self.steer(ui, &response, frame_ms);

        let painter = ui.painter_at(area);
        painter.rect_filled(area, 2, style::PLOT_FILL);
        for tick in axis.ticks("ms") {
            tick.paint(&painter, area.y_range());
        }
        let mut hovered = None;
        for lane in lay_out_lanes(area, &axis, marks) {
            let name_position = pos2(whole.left(), lane.bar_range().center());
            ui.painter().text(name_position, Align2::LEFT_CENTER, lane.queue.name(), style::PLOT_FONT, style::TEXT);
            lane.paint(&painter, *selection);
            hovered = hovered.or(response.hover_pos().and_then(|pointer| lane.mark_at(pointer)));
        }

        if let Some(mark) = hovered
            && response.on_hover_text_at_pointer(mark.describe()).clicked()
        {
            *selection = mark.selection().or(*selection);
        }
    }

    /// Tells how to zoom in, or offers to zoom out, at the right of a row.
    pub fn show_zoom_hint(&mut self, ui: &mut Ui) {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if self.zoomed_to_ms.is_none() {
                ui.add(Label::new(RichText::new("wheel to zoom").weak()).truncate());
            } else if ui.small_button("whole frame").clicked() {
                self.zoomed_to_ms = None;
            }
        });
    }

    /// Follows the wheel and the drag, and returns the axis that results. The time under the pointer stays there.
    fn steer(&mut self, ui: &Ui, response: &Response, frame_ms: f64) -> Axis {
        let x_range = response.rect.x_range().shrink(POINTER_REACH);
        let axis = Axis { x_range, times: self.zoomed_to_ms.clone().unwrap_or(0.0..frame_ms) };
        let wheel = if response.hovered() { ui.input(|input| input.smooth_scroll_delta) } else { egui::Vec2::ZERO };
        let pan_points = wheel.x + response.drag_delta().x;
        if wheel.y == 0.0 && pan_points == 0.0 {
            return axis;
        }

        let old_length_ms = axis.times.end - axis.times.start;
        let zoom = (-f64::from(wheel.y) * ZOOM_PER_WHEEL_POINT).exp();
        let length_ms = (old_length_ms * zoom).clamp(MIN_SPAN_MS, frame_ms);
        let pivot_ms = axis.time_at(response.hover_pos().map_or(x_range.center(), |pointer| pointer.x));
        let zoomed_start_ms = pivot_ms - (pivot_ms - axis.times.start) * length_ms / old_length_ms;
        let panned_start_ms = zoomed_start_ms - f64::from(pan_points) * axis.time_per_point();
        let start_ms = panned_start_ms.clamp(0.0, frame_ms - length_ms);

        let times = start_ms..start_ms + length_ms;
        self.zoomed_to_ms = (length_ms < frame_ms).then(|| times.clone());
        Axis { x_range, times }
    }
}

/// Gives a lane to each queue that the frame uses. The height that is left over becomes rows for labels, of which the
/// graphics queue gets the most, since it has the most passes.
fn lay_out_lanes<'a>(area: Rect, axis: &'a Axis, marks: &'a [Mark]) -> Vec<Lane<'a>> {
    let is_used = |queue: &Queue| marks.iter().any(|mark| mark.queue == *queue);
    let queues: Vec<Queue> = Queue::ALL.into_iter().filter(is_used).collect();
    let spare_height = area.height() - RULER_HEIGHT - queues.len() as f32 * (TICK_HEIGHT + BAR_HEIGHT);
    let spare_rows = (spare_height / LABEL_ROW_HEIGHT) as usize;
    let compute_rows = if queues.len() > 1 { spare_rows.div_ceil(4) } else { 0 };

    let mut lanes = Vec::new();
    let mut top = area.top() + RULER_HEIGHT;
    for queue in queues {
        let label_rows = if lanes.is_empty() { spare_rows - compute_rows } else { compute_rows };
        let is_in_sight = |mark: &&Mark| mark.span_ms.start <= axis.times.end && axis.times.start <= mark.span_ms.end;
        let marks = marks.iter().filter(|mark| mark.queue == queue).filter(is_in_sight).collect();
        lanes.push(Lane { queue, top, label_rows, axis, marks });
        top += TICK_HEIGHT + BAR_HEIGHT + label_rows as f32 * LABEL_ROW_HEIGHT;
    }
    lanes
}

impl<'a> Lane<'a> {
    fn bar_range(&self) -> Rangef {
        Rangef::new(self.top + TICK_HEIGHT, self.top + TICK_HEIGHT + BAR_HEIGHT)
    }

    /// The part of a mark that is in sight. It is at least a point wide.
    fn rect(&self, mark: &Mark) -> Rect {
        let sight = self.axis.x_range.expand(POINTER_REACH);
        let left = sight.clamp(self.axis.x(mark.span_ms.start));
        let right = sight.clamp(self.axis.x(mark.span_ms.end)).max(left + 1.0);
        let y_range = match mark.kind {
            MarkKind::Pass { .. } | MarkKind::Wait(_) => self.bar_range(),
            MarkKind::Barrier { .. } => Rangef::new(self.top, self.top + TICK_HEIGHT),
        };
        Rect::from_x_y_ranges(left..=right, y_range)
    }

    fn mark_at(&self, pointer: Pos2) -> Option<&'a Mark> {
        let distance = |mark: &Mark| self.rect(mark).distance_to_pos(pointer);
        let nearest = self.marks.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        (distance(nearest) <= POINTER_REACH).then_some(nearest)
    }

    fn paint(&self, painter: &Painter, selection: Option<Selection>) {
        let selected_step = selection.map(|selection| selection.step);
        let is_selected = |mark: &Mark| mark.selection().is_some_and(|run| Some(run.step) == selected_step);
        let mut passes: Vec<&Mark> = Vec::new();
        for mark in &self.marks {
            let rect = self.rect(mark);
            match mark.kind {
                MarkKind::Pass { is_critical, .. } => {
                    // Every second bar is darker, so that neighbours can be told apart.
                    let darkening = if passes.len().is_multiple_of(2) { 0.0 } else { 0.25 };
                    painter.rect_filled(rect, 0, queue_color(self.queue).lerp_to_gamma(Color32::BLACK, darkening));
                    if is_critical {
                        painter.rect_filled(rect.with_min_y(rect.bottom() - 2.0), 0, style::CRITICAL_PATH);
                    }
                    passes.push(mark);
                }
                MarkKind::Barrier { is_broken, .. } => {
                    // A broken barrier is painted wider, so that its neighbours in the same gap do not hide it.
                    let growth = if is_broken { vec2(1.5, 0.0) } else { vec2(0.0, -1.0) };
                    painter.rect_filled(rect.expand2(growth), 0, if is_broken { style::ERROR } else { style::BARRIER });
                }
                MarkKind::Wait(_) => {
                    let ends = [rect.left_center(), rect.right_center()];
                    painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, style::WEAK_TEXT), 3.0, 3.0));
                }
            }
        }
        for mark in self.marks.iter().filter(|mark| is_selected(mark)) {
            let rect = self.rect(mark).with_max_y(self.bar_range().max);
            painter.rect_stroke(rect, 0, Stroke::new(1.0, Color32::WHITE), StrokeKind::Middle);
        }

        // The selected pass has the first choice of room for its name, and then the longest.
        passes.sort_by(|a, b| is_selected(b).cmp(&is_selected(a)).then(b.duration_ms().total_cmp(&a.duration_ms())));
        self.paint_names(painter, &passes);
    }

    /// A name is written whole or not at all: in its bar if it fits, and else under the lane if there is room.
    fn paint_names(&self, painter: &Painter, passes: &[&Mark]) {
        let mut rows = LabelRows::new(self.axis.x_range, self.label_rows);
        let mut named = Vec::new();
        let mut labels = Vec::new();
        for pass in passes {
            let Some(name) = pass.selection().map(|run| run.step.name()) else { continue };
            let bar = self.rect(pass);
            let lay_out = |text: String| painter.layout_no_wrap(text, style::PLOT_FONT, Color32::PLACEHOLDER);
            let plain = lay_out(name.into());
            let text_width = plain.size().x;
            if text_width + 2.0 * TEXT_PADDING <= bar.width() {
                let with_time = lay_out(format!("{name}  {}", format_ms(pass.duration_ms())));
                let text = if with_time.size().x + 2.0 * TEXT_PADDING <= bar.width() { with_time } else { plain };
                let corner = bar.left_center() + vec2(TEXT_PADDING, -0.5 * text.size().y);
                painter.galley(corner, text, Color32::WHITE);
                named.push(name);
            } else if !named.contains(&name)
                && let Some(placement) = rows.place(bar.center().x, text_width)
            {
                let row_top = bar.bottom() + placement.row as f32 * LABEL_ROW_HEIGHT;
                let leader = Rangef::new(bar.bottom(), row_top + 0.8 * LABEL_ROW_HEIGHT);
                painter.vline(placement.leader_x, leader, Stroke::new(1.0, style::WEAK_TEXT));
                let label = Rect::from_x_y_ranges(placement.text, row_top + 1.0..=row_top + LABEL_ROW_HEIGHT);
                labels.push(Shape::rect_filled(label, 0, style::PLOT_FILL));
                labels.push(Shape::galley(pos2(placement.text.min, row_top), plain, style::TEXT));
                named.push(name);
            }
        }
        // The labels come last, so that no line runs through one.
        painter.extend(labels);
    }
}
