//! The frame panel: one frame's passes and barriers on each queue, and switches that change them.

use std::ops::Range;

use egui::{Align2, Color32, Context, FontId, Painter, Rect, RichText, ScrollArea, Sense, Ui, Window, pos2, vec2};

use super::controls::Controls;
use super::status_panel::queue_color;
use super::timings::Snapshot;
use crate::analysis::explain::{barrier_details, operands};
use crate::analysis::log::{Command, Queue};
use crate::gpu::{BarrierMode, PresentMode, QueueMode};

const BARRIER_COLOR: Color32 = Color32::from_rgb(0xf0, 0xb8, 0x5a);
const LANE_HEIGHT: f32 = 26.0;
/// The room for a queue's name at the left of its lane.
const LABEL_WIDTH: f32 = 62.0;
const RIGHT_MARGIN: f32 = 4.0;
const FONT: FontId = FontId::proportional(12.0);

/// What the device and the display allow the switches to choose.
pub struct Capabilities<'a> {
    pub has_compute_family: bool,
    pub present_modes: &'a [PresentMode],
}

#[derive(Default)]
pub struct FramePanel {
    /// The name of the pass or the barrier whose details are shown.
    selected: Option<&'static str>,
}

impl FramePanel {
    pub fn show(
        &mut self,
        context: &Context,
        controls: &mut Controls,
        capabilities: &Capabilities,
        frame: Option<&Snapshot>,
    ) {
        let mut is_open = controls.frame_panel_open;
        let window = Window::new("frame").anchor(Align2::RIGHT_BOTTOM, [-12.0, -12.0]).default_size([780.0, 300.0]);
        window.open(&mut is_open).collapsible(false).show(context, |ui| {
            ui.horizontal_wrapped(|ui| show_switches(ui, controls, capabilities));
            if !capabilities.has_compute_family {
                ui.weak("This device has no compute family, so both queue modes use one queue.");
            }
            let steps = frame.map(steps_of).unwrap_or_default();
            self.show_lanes(ui, &steps);
            ui.separator();
            ui.horizontal_top(|ui| {
                self.show_list(ui, &steps);
                ui.separator();
                self.show_details(ui, &steps);
            });
        });
        controls.frame_panel_open = is_open;
    }

    /// Shows a lane for each queue, with a bar for each pass and a tick for each barrier.
    fn show_lanes(&mut self, ui: &mut Ui, steps: &[Step]) {
        let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 2.0 * LANE_HEIGHT), Sense::hover());
        let lanes = Lanes::fit(area, steps);
        let painter = ui.painter_at(area);
        for queue in Queue::ALL {
            let label_position = pos2(area.left(), lanes.top(queue) + LANE_HEIGHT / 2.0);
            painter.text(label_position, Align2::LEFT_CENTER, queue.name(), FONT, ui.visuals().text_color());
        }

        // The barriers come last, so that they are painted over the passes and can be clicked.
        let passes = steps.iter().enumerate().filter(|(_, step)| is_pass(step.command));
        let barriers = steps.iter().enumerate().filter(|(_, step)| !is_pass(step.command));
        for (index, step) in passes.chain(barriers) {
            let Some(bar) = lanes.bar(step) else { continue };
            self.paint_bar(&painter, bar, step);
            let clickable = bar.expand2(vec2(2.0, 0.0));
            let response = ui.interact(clickable, ui.scope_id().with(index), Sense::click());
            if response.on_hover_text(step.name()).clicked() {
                self.selected = Some(step.name());
            }
        }
    }

    fn paint_bar(&self, painter: &Painter, bar: Rect, step: &Step) {
        let is_selected = self.selected == Some(step.name());
        let fill = if is_selected { Color32::WHITE } else { step.color() };
        let text_color = if is_selected { Color32::BLACK } else { Color32::WHITE };
        painter.rect_filled(bar, 1.0, fill);
        let text_position = bar.left_center() + vec2(5.0, 0.0);
        painter.with_clip_rect(bar).text(text_position, Align2::LEFT_CENTER, step.name(), FONT, text_color);
    }

    fn show_list(&mut self, ui: &mut Ui, steps: &[Step]) {
        let area = ScrollArea::vertical().id_salt("steps").max_width(200.0).min_scrolled_height(200.0);
        area.auto_shrink(false).show(ui, |ui| {
            ui.vertical(|ui| {
                for step in steps {
                    let label = RichText::new(step.name()).color(step.color().lerp_to_gamma(Color32::WHITE, 0.35));
                    ui.selectable_value(&mut self.selected, Some(step.name()), label);
                }
            });
        });
    }

    fn show_details(&self, ui: &mut Ui, steps: &[Step]) {
        let selected = steps.iter().find(|step| Some(step.name()) == self.selected);
        ScrollArea::vertical().id_salt("details").min_scrolled_height(200.0).auto_shrink(false).show(ui, |ui| {
            ui.vertical(|ui| describe(ui, selected.map(|step| step.command)));
        });
    }
}

fn describe(ui: &mut Ui, command: Option<&Command>) {
    match command {
        Some(Command::Barrier(barrier)) => {
            ui.weak(barrier.source.to_string());
            // The first line is the barrier's reason, and the others are its masks.
            let lines = barrier_details(barrier);
            ui.label(RichText::new(&lines[0]).strong());
            ui.monospace(lines[1..].join("\n"));
        }
        Some(Command::Pass(pass)) => {
            ui.monospace(operands(pass).join("\n"));
        }
        None => {
            ui.weak("Click a barrier for its reason and masks, or a pass for what it reads and writes.");
        }
    }
}

fn show_switches(ui: &mut Ui, controls: &mut Controls, capabilities: &Capabilities) {
    ui.weak("barriers");
    ui.selectable_value(&mut controls.barriers, BarrierMode::Precise, "precise");
    ui.selectable_value(&mut controls.barriers, BarrierMode::Full, "full");
    ui.separator();
    ui.weak("queues");
    ui.selectable_value(&mut controls.queues, QueueMode::Auto, "auto");
    ui.selectable_value(&mut controls.queues, QueueMode::Single, "single");
    ui.separator();
    ui.weak("present");
    for mode in capabilities.present_modes {
        ui.selectable_value(&mut controls.present_mode, *mode, mode.name());
    }
}

/// Maps queues and times to positions in the panel.
struct Lanes {
    area: Rect,
    /// The times at the left and the right end of a lane.
    span_ms: Range<f64>,
}

impl Lanes {
    /// Makes the steps fill the width of `area`.
    fn fit(area: Rect, steps: &[Step]) -> Self {
        let mut start = f64::MAX;
        let mut end = f64::MIN;
        for span in steps.iter().filter_map(|step| step.span_ms.as_ref()) {
            start = start.min(span.start);
            end = end.max(span.end);
        }
        Self { area, span_ms: start..end }
    }

    fn top(&self, queue: Queue) -> f32 {
        self.area.top() + LANE_HEIGHT * queue as usize as f32
    }

    fn x(&self, ms: f64) -> f32 {
        // A frame's passes may take no measurable time at all.
        let length_ms = (self.span_ms.end - self.span_ms.start).max(1e-6);
        let share = (ms - self.span_ms.start) / length_ms;
        self.area.left() + LABEL_WIDTH + (self.area.width() - LABEL_WIDTH - RIGHT_MARGIN) * share as f32
    }

    /// A pass is as wide as it took. A barrier is a thin tick, a little taller than a pass.
    fn bar(&self, step: &Step) -> Option<Rect> {
        let span = step.span_ms.as_ref()?;
        let top = self.top(step.queue);
        let whole = Rect::from_x_y_ranges(self.x(span.start)..=self.x(span.end), top..=top + LANE_HEIGHT);
        let growth = if is_pass(step.command) { vec2(0.0, -4.0) } else { vec2(1.0, -1.0) };
        Some(whole.expand2(growth))
    }
}

/// A pass or a barrier, with where and when it ran.
struct Step<'a> {
    command: &'a Command,
    queue: Queue,
    /// It is `None` on a queue without timestamps.
    span_ms: Option<Range<f64>>,
}

impl Step<'_> {
    fn name(&self) -> &'static str {
        match self.command {
            Command::Pass(pass) => pass.name,
            Command::Barrier(barrier) => barrier.name,
        }
    }

    fn color(&self) -> Color32 {
        if is_pass(self.command) { queue_color(self.queue) } else { BARRIER_COLOR }
    }
}

fn is_pass(command: &Command) -> bool {
    matches!(command, Command::Pass(_))
}

/// Pairs the frame's commands with their times.
///
/// Only passes are timed. A barrier is placed at the start of the pass after it, or else at the end of its batch.
fn steps_of(frame: &Snapshot) -> Vec<Step<'_>> {
    // The times are in the order of the log's passes.
    let mut pass_spans = frame.times.passes.iter().map(|pass| pass.span_ms.clone()).peekable();
    let mut steps = Vec::new();
    for batch in frame.log.batches() {
        let mut last_end_ms = None;
        for (index, command) in batch.commands.iter().enumerate() {
            let span_ms = if is_pass(command) {
                let span = pass_spans.next().flatten();
                if let Some(span) = &span {
                    last_end_ms = Some(span.end);
                }
                span
            } else if batch.commands[index..].iter().any(is_pass) {
                let next_span = pass_spans.peek().cloned().flatten();
                next_span.map(|span| span.start..span.start)
            } else {
                last_end_ms.map(|end| end..end)
            };
            steps.push(Step { command, queue: batch.queue, span_ms });
        }
    }
    steps
}
