//! The graph of frame times, with the newest frame at the right. A click picks a frame.

use std::rc::Rc;

use egui::{Align2, Color32, CursorIcon, Painter, Pos2, Rect, Sense, Stroke, Ui, pos2, vec2};

use crate::analysis::log::Queue;
use crate::analysis::stats::Stats;
use crate::viewer::history::{History, MAX_FRAMES, PastFrame};
use crate::viewer::panels::ruler::round_up;
use crate::viewer::panels::style::{self, format_ms, queue_color};

/// The graph takes this share of the height that it shares with the timeline.
const HEIGHT_SHARE: f32 = 0.28;
/// The room at the left for the scale and the legend.
pub const SCALE_WIDTH: f32 = 58.0;
/// A spike is only a few points wide, so the pointer finds the tallest frame within this distance.
const POINTER_REACH: f32 = 4.0;
/// The scale ends at this many times the median, so that one frame that compiled a shader does not flatten the rest.
const MAX_SCALE_IN_MEDIANS: f64 = 10.0;
const MIN_SCALE_MS: f64 = 0.1;
/// A lower graph has no room for its legend under its scale.
const MIN_LEGEND_HEIGHT: f32 = 42.0;
const LAB_COLOR: Color32 = Color32::from_rgb(0x9a, 0x72, 0x34);
const HOST_COLOR: Color32 = Color32::from_rgb(0xd8, 0x8a, 0xd0);

#[derive(Default)]
pub struct Graph {
    /// The frames that are drawn, from the oldest.
    frames: Vec<Rc<PastFrame>>,
}

/// Maps frames and times to positions.
struct Plot {
    area: Rect,
    frame_count: usize,
    top_ms: f64,
}

impl Graph {
    /// Returns the frame that was clicked.
    pub fn show(&mut self, ui: &mut Ui, history: &History, pinned: Option<&PastFrame>) -> Option<Rc<PastFrame>> {
        let size = vec2(ui.available_width(), HEIGHT_SHARE * ui.available_height()).max(egui::Vec2::ZERO);
        let (whole, _) = ui.allocate_exact_size(size, Sense::hover());
        let (scale_area, area) = whole.split_left_right_at_x(whole.left() + SCALE_WIDTH);
        let response = ui.interact(area, ui.scope_id().with("graph"), Sense::click());

        // The graph stands still under the pointer, so that a spike can be hit, and while one of its frames is pinned.
        let is_held = response.hovered() || pinned.is_some();
        if !is_held || self.frames.is_empty() {
            self.frames = history.frames.iter().cloned().collect();
        }
        let plot = Plot::new(area, &self.frames);
        let hovered = response.hover_pos().and_then(|pointer| self.tallest_near(&plot, pointer));

        paint_scale(ui.painter(), scale_area, plot.top_ms);
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 2, style::PLOT_FILL);
        painter.hline(area.x_range(), area.center().y, Stroke::new(1.0, style::GRID_LINE));
        for (index, frame) in self.frames.iter().enumerate() {
            let is_marked = hovered == Some(index) || pinned.is_some_and(|pinned| std::ptr::eq(pinned, &**frame));
            if is_marked {
                painter.rect_filled(plot.column(index).expand2(vec2(1.0, 0.0)), 0, style::GRID_LINE);
            }
            let color = if is_marked { Color32::WHITE } else { bar_color(frame) };
            painter.rect_filled(plot.column(index).with_min_y(plot.y(frame.gpu_ms.unwrap_or(0.0))), 0, color);
        }
        self.paint_host_times(&painter, &plot);

        let frame = &self.frames[hovered?];
        let response = response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text_at_pointer(describe(frame));
        response.clicked().then(|| frame.clone())
    }

    fn tallest_near(&self, plot: &Plot, pointer: Pos2) -> Option<usize> {
        let is_near = |index: &usize| plot.column(*index).x_range().expand(POINTER_REACH).contains(pointer.x);
        let height = |index: &usize| longer_ms(&self.frames[*index]);
        (0..self.frames.len()).filter(is_near).max_by(|a, b| height(a).total_cmp(&height(b)))
    }

    fn paint_host_times(&self, painter: &Painter, plot: &Plot) {
        let mut points = Vec::new();
        for (index, frame) in self.frames.iter().enumerate() {
            points.push(pos2(plot.column(index).center().x, plot.y(frame.notes.host_ms)));
        }
        painter.line(points, Stroke::new(1.0, HOST_COLOR));
    }
}

impl Plot {
    fn new(area: Rect, frames: &[Rc<PastFrame>]) -> Self {
        let gpu = Stats::of(frames.iter().filter_map(|frame| frame.gpu_ms));
        let host = Stats::of(frames.iter().map(|frame| frame.notes.host_ms));
        let top_of = |stats: Stats| stats.max.min(MAX_SCALE_IN_MEDIANS * stats.median);
        let top_ms = round_up(gpu.into_iter().chain(host).map(top_of).fold(MIN_SCALE_MS, f64::max));
        Self { area, frame_count: frames.len(), top_ms }
    }

    /// The room of one frame, at the graph's full height.
    fn column(&self, index: usize) -> Rect {
        let width = self.area.width() / MAX_FRAMES as f32;
        let left = self.area.right() - width * (self.frame_count - index) as f32;
        Rect::from_x_y_ranges(left..=left + width, self.area.y_range())
    }

    /// A time beyond the scale is drawn at its top.
    fn y(&self, ms: f64) -> f32 {
        self.area.bottom() - self.area.height() * (ms / self.top_ms).min(1.0) as f32
    }
}

/// Frames in the lab are told apart, since its copies make them slower.
fn bar_color(frame: &PastFrame) -> Color32 {
    if frame.notes.is_in_lab { LAB_COLOR } else { queue_color(Queue::Graphics) }
}

/// The host and the GPU work on different frames at once, so the slower of them sets the frame rate.
fn longer_ms(frame: &PastFrame) -> f64 {
    frame.notes.host_ms.max(frame.gpu_ms.unwrap_or(0.0))
}

fn paint_scale(painter: &Painter, area: Rect, top_ms: f64) {
    let top = format!("{} ms", top_ms as f32);
    painter.text(area.right_top() - vec2(4.0, 0.0), Align2::RIGHT_TOP, top, style::PLOT_FONT, style::WEAK_TEXT);
    if area.height() < MIN_LEGEND_HEIGHT {
        return;
    }
    let host = painter.text(area.left_bottom(), Align2::LEFT_BOTTOM, "host", style::PLOT_FONT, HOST_COLOR);
    let gpu_color = queue_color(Queue::Graphics).lerp_to_gamma(Color32::WHITE, 0.3);
    painter.text(host.left_top(), Align2::LEFT_BOTTOM, "GPU", style::PLOT_FONT, gpu_color);
}

fn describe(frame: &PastFrame) -> String {
    let mut lines = vec![format!("frame {} at {:.2} s", frame.log.number, frame.notes.seconds)];
    lines.extend(frame.gpu_ms.map(|ms| format!("GPU {}", format_ms(ms))));
    lines.push(format!("host {}", format_ms(frame.notes.host_ms)));
    if frame.notes.is_in_lab {
        lines.push("The lab was open, which slows a frame.".into());
    }
    lines.push("Click to show this frame.".into());
    lines.join("\n")
}
