//! The frame panel: one frame's passes and barriers on each queue, and switches that change them.

use egui::{Align2, Color32, Context, FontId, Rect, RichText, ScrollArea, Sense, Ui, pos2, vec2};

use super::controls::Controls;
use super::status_panel::queue_color;
use super::timings::Snapshot;
use crate::analysis::explain::{barrier_details, operands};
use crate::analysis::log::{Command, Queue};
use crate::gpu::{BarrierMode, PresentMode, QueueMode};

const BARRIER_COLOR: Color32 = Color32::from_rgb(0xf0, 0xb8, 0x5a);
const LANE_HEIGHT: f32 = 26.0;
const LABEL_WIDTH: f32 = 62.0;

/// What the device and the display allow.
pub struct Choices<'a> {
    pub has_compute_family: bool,
    pub present_modes: &'a [PresentMode],
}

#[derive(Default)]
pub struct FramePanel {
    /// The step whose details are shown.
    selected: Option<&'static str>,
}

/// A command, with when it ran. A barrier stands at the start of the pass after it, or at the end of its batch.
struct Step<'a> {
    command: &'a Command,
    queue: Queue,
    span_ms: Option<[f64; 2]>,
}

impl FramePanel {
    pub fn show(&mut self, context: &Context, controls: &mut Controls, choices: &Choices, frame: Option<&Snapshot>) {
        let mut open = controls.frame_panel_open;
        let window =
            egui::Window::new("frame").anchor(Align2::RIGHT_BOTTOM, [-12.0, -12.0]).default_size([780.0, 300.0]);
        window.open(&mut open).collapsible(false).show(context, |ui| {
            ui.horizontal_wrapped(|ui| switches(ui, controls, choices));
            if !choices.has_compute_family {
                ui.weak("This device has no compute family, so both queue modes use one queue.");
            }
            let steps = frame.map(steps).unwrap_or_default();
            self.timeline(ui, &steps);
            ui.separator();
            ui.horizontal_top(|ui| {
                self.list(ui, &steps);
                ui.separator();
                self.details(ui, &steps);
            });
        });
        controls.frame_panel_open = open;
    }

    fn timeline(&mut self, ui: &mut Ui, steps: &[Step]) {
        let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 2.0 * LANE_HEIGHT), Sense::hover());
        let (painter, font) = (ui.painter_at(area), FontId::proportional(12.0));
        let lane_top = |queue: Queue| area.top() + LANE_HEIGHT * queue as usize as f32;
        for queue in Queue::ALL {
            let middle = pos2(area.left(), lane_top(queue) + LANE_HEIGHT / 2.0);
            painter.text(middle, Align2::LEFT_CENTER, queue.name(), font.clone(), ui.visuals().text_color());
        }
        let moments = steps.iter().filter_map(|step| step.span_ms).flatten();
        let (start, end) = moments.fold((f64::MAX, f64::MIN), |(start, end), ms| (start.min(ms), end.max(ms)));
        let x = |ms: f64| {
            area.left()
                + LABEL_WIDTH
                + (area.width() - LABEL_WIDTH - 4.0) * ((ms - start) / (end - start).max(1e-6)) as f32
        };

        let (passes, barriers): (Vec<_>, Vec<_>) =
            steps.iter().enumerate().partition(|(_, step)| matches!(step.command, Command::Pass(_)));
        for (index, step) in passes.into_iter().chain(barriers) {
            let Some([from, to]) = step.span_ms else { continue };
            let (top, name) = (lane_top(step.queue), name(step.command));
            let bar = match step.command {
                Command::Pass(_) => Rect::from_x_y_ranges(x(from)..=x(to), top + 4.0..=top + LANE_HEIGHT - 4.0),
                Command::Barrier(_) => {
                    Rect::from_x_y_ranges(x(from) - 1.0..=x(from) + 1.0, top + 1.0..=top + LANE_HEIGHT - 1.0)
                }
            };
            painter.rect_filled(bar, 1.0, if self.selected == Some(name) { Color32::WHITE } else { color(step) });
            let ink = if self.selected == Some(name) { Color32::BLACK } else { Color32::WHITE };
            painter.with_clip_rect(bar).text(
                bar.left_center() + vec2(5.0, 0.0),
                Align2::LEFT_CENTER,
                name,
                font.clone(),
                ink,
            );
            let response = ui.interact(bar.expand2(vec2(2.0, 0.0)), ui.scope_id().with(index), Sense::click());
            if response.on_hover_text(name).clicked() {
                self.selected = Some(name);
            }
        }
    }

    fn list(&mut self, ui: &mut Ui, steps: &[Step]) {
        ScrollArea::vertical().id_salt("steps").max_width(200.0).min_scrolled_height(200.0).auto_shrink(false).show(
            ui,
            |ui| {
                ui.vertical(|ui| {
                    for step in steps {
                        let name = name(step.command);
                        ui.selectable_value(
                            &mut self.selected,
                            Some(name),
                            RichText::new(name).color(color(step).lerp_to_gamma(Color32::WHITE, 0.35)),
                        );
                    }
                });
            },
        );
    }

    fn details(&self, ui: &mut Ui, steps: &[Step]) {
        let selected = steps.iter().map(|step| step.command).find(|command| Some(name(command)) == self.selected);
        ScrollArea::vertical().id_salt("details").min_scrolled_height(200.0).auto_shrink(false).show(ui, |ui| {
            ui.vertical(|ui| match selected {
                Some(Command::Barrier(barrier)) => {
                    ui.weak(barrier.source.to_string());
                    let lines = barrier_details(barrier);
                    ui.label(RichText::new(&lines[0]).strong());
                    ui.monospace(lines[1..].join("\n"));
                }
                Some(Command::Pass(pass)) => _ = ui.monospace(operands(pass).join("\n")),
                None => {
                    _ = ui.weak("Click a barrier for its reason and masks, or a pass for what it reads and writes.")
                }
            });
        });
    }
}

fn switches(ui: &mut Ui, controls: &mut Controls, choices: &Choices) {
    ui.weak("barriers");
    ui.selectable_value(&mut controls.barriers, BarrierMode::Precise, "precise");
    ui.selectable_value(&mut controls.barriers, BarrierMode::Full, "full");
    ui.separator();
    ui.weak("queues");
    ui.selectable_value(&mut controls.queues, QueueMode::Auto, "auto");
    ui.selectable_value(&mut controls.queues, QueueMode::Single, "single");
    ui.separator();
    ui.weak("present");
    for mode in choices.present_modes {
        ui.selectable_value(&mut controls.present_mode, *mode, mode.name());
    }
}

fn steps(frame: &Snapshot) -> Vec<Step<'_>> {
    let mut spans =
        frame.times.passes.iter().map(|pass| pass.span_ms.as_ref().map(|span| [span.start, span.end])).peekable();
    let mut steps = Vec::new();
    for batch in frame.log.batches() {
        let last_pass = batch.commands.iter().rposition(|command| matches!(command, Command::Pass(_)));
        let mut reached = None;
        for (index, command) in batch.commands.iter().enumerate() {
            let span_ms = match command {
                Command::Pass(_) => spans.next().flatten().inspect(|[_, end]| reached = Some([*end; 2])),
                Command::Barrier(_) if Some(index) < last_pass => {
                    spans.peek().copied().flatten().map(|[start, _]| [start; 2])
                }
                Command::Barrier(_) => reached,
            };
            steps.push(Step { command, queue: batch.queue, span_ms });
        }
    }
    steps
}

fn name(command: &Command) -> &'static str {
    match command {
        Command::Pass(pass) => pass.name,
        Command::Barrier(barrier) => barrier.name,
    }
}

fn color(step: &Step) -> Color32 {
    if matches!(step.command, Command::Pass(_)) { queue_color(step.queue) } else { BARRIER_COLOR }
}
