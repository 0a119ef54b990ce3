//! The panel along the bottom: the clock, and a track for each layer.

use std::collections::BTreeSet;

use egui::{Align2, Color32, Context, FontId, Grid, Label, Rect, ScrollArea, Sense, Stroke, Ui, Window, pos2, vec2};

use super::controls::Controls;
use super::mixer::{LayerKey, tracks};
use crate::scene::{Scene, Span};

const MARGIN: f32 = 12.0;
const NAME_WIDTH: f32 = 170.0;
const MIN_LANE_WIDTH: f32 = 40.0;
const LANE_HEIGHT: f32 = 18.0;
/// The ruler's ticks are at least this many points apart.
const MIN_TICK_SPACING: f64 = 60.0;
const TRACK_COLOR: Color32 = Color32::from_rgb(0xc8, 0x7a, 0x3a);

/// The axis that all lanes share.
#[derive(Clone, Copy)]
struct TimeAxis {
    /// The width of a lane, in points.
    width: f32,
    /// The time at a lane's right end. Its left end is at 0.
    seconds: f64,
}

impl TimeAxis {
    /// Where a time is drawn in a lane. A time beyond the axis is drawn at its end.
    fn x(self, lane: Rect, seconds: f64) -> f32 {
        lane.left() + lane.width() * (seconds / self.seconds).min(1.0) as f32
    }
}

pub fn show(context: &Context, controls: &mut Controls, scene: &Scene) {
    let panel_width = context.content_rect().width() - 4.0 * MARGIN;
    let axis = TimeAxis {
        width: (panel_width - NAME_WIDTH - MARGIN).max(MIN_LANE_WIDTH),
        seconds: scene.duration.unwrap_or_else(|| open_ended_length(controls.seconds)),
    };
    let window =
        Window::new("timeline").title_bar(false).resizable(false).anchor(Align2::CENTER_BOTTOM, [0.0, -MARGIN]);
    window.show(context, |ui| {
        if controls.tracks_open {
            ScrollArea::vertical().max_height(0.25 * context.content_rect().height()).show(ui, |ui| {
                grid("tracks").show(ui, |ui| show_tracks(ui, controls, scene, axis));
            });
        }
        grid("clock").show(ui, |ui| show_clock(ui, controls, scene, axis));
    });
}

/// A scene that never starts again gets an axis of ten seconds, which doubles whenever the clock runs off it.
fn open_ended_length(clock_seconds: f64) -> f64 {
    const FIRST_LENGTH: f64 = 10.0;
    let doublings = (clock_seconds / FIRST_LENGTH).log2().ceil().max(0.0);
    FIRST_LENGTH * doublings.exp2()
}

fn grid(name: &str) -> Grid {
    Grid::new(name).min_col_width(NAME_WIDTH).min_row_height(0.0).spacing([MARGIN, 1.0])
}

fn show_tracks(ui: &mut Ui, controls: &mut Controls, scene: &Scene, axis: TimeAxis) {
    let left_out = controls.mixer.left_out(scene);
    for (index, track) in tracks(scene).iter().enumerate() {
        ui.horizontal(|ui| {
            show_switch(ui, &mut controls.mixer.muted, &track.key, "M", "Mute");
            show_switch(ui, &mut controls.mixer.soloed, &track.key, "S", "Solo");
            ui.add(Label::new(&track.key.name).truncate());
        });
        let color = if left_out.contains(index) { Color32::DARK_GRAY } else { TRACK_COLOR };
        let lane = show_lane(ui, controls, axis);
        paint_bar(ui, lane, axis, track.active, color);
        paint_playhead(ui, lane, axis, controls.seconds);
        ui.end_row();
    }
}

fn show_clock(ui: &mut Ui, controls: &mut Controls, scene: &Scene, axis: TimeAxis) {
    ui.horizontal(|ui| {
        ui.toggle_value(&mut controls.paused, "pause");
        if scene.layers().next().is_some() {
            ui.toggle_value(&mut controls.tracks_open, "layers");
        }
        ui.monospace(format!("{:.2} s", controls.seconds));
    });
    let lane = show_lane(ui, controls, axis);
    paint_ruler(ui, lane, axis);
    paint_playhead(ui, lane, axis, controls.seconds);
}

/// Shows a button that puts a layer into the set `chosen`, or takes it out.
fn show_switch(ui: &mut Ui, chosen: &mut BTreeSet<LayerKey>, key: &LayerKey, letter: &str, tooltip: &str) {
    let is_on = chosen.contains(key);
    if !ui.selectable_label(is_on, letter).on_hover_text(tooltip).clicked() {
        return;
    }
    if is_on {
        chosen.remove(key);
    } else {
        chosen.insert(key.clone());
    }
}

/// Shows an empty lane, and returns its rectangle. Pressing on it pauses, and puts the clock under the pointer.
fn show_lane(ui: &mut Ui, controls: &mut Controls, axis: TimeAxis) -> Rect {
    let (lane, response) = ui.allocate_exact_size(vec2(axis.width, LANE_HEIGHT), Sense::CLICK | Sense::DRAG);
    if let Some(pointer) = response.interact_pointer_pos() {
        let share = f64::from((pointer.x - lane.left()) / axis.width);
        controls.seconds = axis.seconds * share.clamp(0.0, 1.0);
        controls.paused = true;
    }
    ui.painter().rect_filled(lane, 2, ui.visuals().extreme_bg_color);
    lane
}

fn paint_playhead(ui: &Ui, lane: Rect, axis: TimeAxis, seconds: f64) {
    ui.painter().vline(axis.x(lane, seconds), lane.y_range(), Stroke::new(2.0, Color32::WHITE));
}

fn paint_bar(ui: &Ui, lane: Rect, axis: TimeAxis, active: Span, color: Color32) {
    let Span(start, end) = active;
    let bar = Rect::from_x_y_ranges(axis.x(lane, start)..=axis.x(lane, end), lane.shrink(4.0).y_range());
    ui.painter().rect_filled(bar, 2, color);
}

fn paint_ruler(ui: &Ui, lane: Rect, axis: TimeAxis) {
    let step = round_step(axis.seconds * MIN_TICK_SPACING / f64::from(lane.width()));
    let decimals = (-step.log10()).ceil().max(0.0) as usize;
    let painter = ui.painter_at(lane);
    let color = ui.visuals().weak_text_color();
    let ticks = (0..).map(|tick| step * f64::from(tick));
    for seconds in ticks.take_while(|seconds| *seconds < axis.seconds) {
        let x = axis.x(lane, seconds);
        painter.vline(x, lane.y_range(), Stroke::new(1.0, color));
        let label = format!("{seconds:.decimals$}");
        painter.text(pos2(x + 4.0, lane.center().y), Align2::LEFT_CENTER, label, FontId::monospace(10.0), color);
    }
}

/// The least step of 1, 2 or 5 times a power of ten that is at least `min_step`.
fn round_step(min_step: f64) -> f64 {
    let power_of_ten = 10f64.powf(min_step.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * power_of_ten);
    steps.into_iter().find(|step| *step >= min_step).unwrap_or(10.0 * power_of_ten)
}
