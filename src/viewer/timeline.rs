//! The panel along the bottom: the clock, and a track for each layer.

use std::collections::BTreeSet;

use egui::{Align2, Color32, Context, FontId, Grid, Rect, ScrollArea, Sense, Stroke, Ui, vec2};

use super::controls::Controls;
use super::mixer::{LayerKey, tracks};
use crate::scene::{Scene, Span};

const MARGIN: f32 = 12.0;
const NAME_WIDTH: f32 = 170.0;
const TRACK_COLOR: Color32 = Color32::from_rgb(0xc8, 0x7a, 0x3a);

pub fn show(context: &Context, controls: &mut Controls, scene: &Scene) {
    // A scene that never starts again gets a ruler that doubles when the clock runs off it.
    let length = scene.duration.unwrap_or(((controls.seconds / 10.0).log2().ceil().max(0.0)).exp2() * 10.0);
    let width = context.content_rect().width() - 4.0 * MARGIN;
    let window =
        egui::Window::new("timeline").title_bar(false).resizable(false).anchor(Align2::CENTER_BOTTOM, [0.0, -MARGIN]);
    window.show(context, |ui| {
        let track_width = (width - NAME_WIDTH - MARGIN).max(40.0);
        let grid = |name| Grid::new(name).min_col_width(NAME_WIDTH).min_row_height(0.0).spacing([MARGIN, 1.0]);
        if controls.tracks_open {
            let left_out = controls.mixer.left_out(scene);
            ScrollArea::vertical().max_height(0.25 * context.content_rect().height()).show(ui, |ui| {
                grid("tracks").show(ui, |ui| {
                    for (index, (key, active)) in tracks(scene).enumerate() {
                        ui.horizontal(|ui| {
                            switch(ui, &mut controls.mixer.muted, &key, "M", "Mute");
                            switch(ui, &mut controls.mixer.soloed, &key, "S", "Solo");
                            ui.add(egui::Label::new(&key.1).truncate());
                        });
                        let color = if left_out.contains(index) { Color32::DARK_GRAY } else { TRACK_COLOR };
                        scrubber(ui, controls, (track_width, length), |ui, lane| bar(ui, lane, length, active, color));
                        ui.end_row();
                    }
                });
            });
        }
        grid("clock").show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.toggle_value(&mut controls.paused, "pause");
                if scene.layers().next().is_some() {
                    ui.toggle_value(&mut controls.tracks_open, "layers");
                }
                ui.monospace(format!("{:.2} s", controls.seconds));
            });
            scrubber(ui, controls, (track_width, length), |ui, lane| ruler(ui, lane, length));
        });
    });
}

fn switch(ui: &mut Ui, chosen: &mut BTreeSet<LayerKey>, key: &LayerKey, letter: &str, meaning: &str) {
    if ui.selectable_label(chosen.contains(key), letter).on_hover_text(meaning).clicked() && !chosen.remove(key) {
        chosen.insert(key.clone());
    }
}

/// A lane that spans `length` seconds. Pressing on it pauses, and puts the clock under the pointer.
fn scrubber(ui: &mut Ui, controls: &mut Controls, (width, length): (f32, f64), paint: impl FnOnce(&Ui, Rect)) {
    let (lane, response) = ui.allocate_exact_size(vec2(width, 18.0), Sense::CLICK | Sense::DRAG);
    if let Some(pointer) = response.interact_pointer_pos() {
        controls.seconds = length * f64::from((pointer.x - lane.left()) / width).clamp(0.0, 1.0);
        controls.paused = true;
    }
    ui.painter().rect_filled(lane, 2, ui.visuals().extreme_bg_color);
    paint(ui, lane);
    ui.painter().vline(x_of(lane, controls.seconds / length), lane.y_range(), Stroke::new(2.0, Color32::WHITE));
}

fn x_of(lane: Rect, share: f64) -> f32 {
    lane.left() + lane.width() * share.min(1.0) as f32
}

fn bar(ui: &Ui, lane: Rect, length: f64, active: Span, color: Color32) {
    let across = x_of(lane, active.0 / length)..=x_of(lane, active.1 / length);
    ui.painter().rect_filled(Rect::from_x_y_ranges(across, lane.shrink(4.0).y_range()), 2, color);
}

fn ruler(ui: &Ui, lane: Rect, length: f64) {
    let least = length * 60.0 / f64::from(lane.width());
    let decade = 10f64.powf(least.log10().floor());
    let step =
        [1.0, 2.0, 5.0].map(|factor| factor * decade).into_iter().find(|step| *step >= least).unwrap_or(10.0 * decade);
    let (painter, color) = (ui.painter_at(lane), ui.visuals().weak_text_color());
    for seconds in (0..).map(|tick| step * f64::from(tick)).take_while(|seconds| *seconds < length) {
        let (x, decimals) = (x_of(lane, seconds / length), (-step.log10()).ceil().max(0.0) as usize);
        painter.vline(x, lane.y_range(), Stroke::new(1.0, color));
        let place = egui::pos2(x + 4.0, lane.center().y);
        painter.text(place, Align2::LEFT_CENTER, format!("{seconds:.decimals$}"), FontId::monospace(10.0), color);
    }
}
