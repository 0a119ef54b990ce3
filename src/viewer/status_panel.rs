//! The main panel, with the switches for the picture and the live pass times, and the panel that reports a broken file.

use std::path::Path;

use egui::{
    Align, Align2, Color32, ComboBox, Context, Grid, Id, Layout, ProgressBar, RichText, ScrollArea, Ui, Window,
};

use super::controls::{Controls, Glow};
use super::timings::Snapshot;
use crate::analysis::log::Queue;
use crate::assets::LoadedScene;
use crate::gpu::Adapter;
use crate::renderer::Renderer;
use crate::scene::Quality;

/// The render scales that the panel offers, in per cent.
const FIXED_SCALES: [u32; 4] = [100, 70, 50, 25];

/// What the main panel reports.
pub struct Status<'a> {
    pub loaded: &'a LoadedScene,
    pub adapter: &'a Adapter,
    pub frame: Option<&'a Snapshot>,
    /// The render scale that is in use, in per cent of the window's sides.
    pub scale_percent: u32,
    /// The last thing that the viewer had to say, such as where it saved a file.
    pub notice: &'a str,
}

/// The colour that stands for a queue in all panels.
pub fn queue_color(queue: Queue) -> Color32 {
    match queue {
        Queue::Graphics => Color32::from_rgb(0x3d, 0x74, 0xb8),
        Queue::Compute => Color32::from_rgb(0x3f, 0x94, 0x6a),
    }
}

pub fn show(context: &Context, controls: &mut Controls, status: &Status) {
    let title = Path::new(&status.loaded.name).file_name().unwrap_or_default().to_string_lossy();
    // The panel has an id of its own, so that it stays where it was put when its title changes.
    let window = Window::new(title).id(Id::unique("status")).default_pos([12.0, 12.0]).default_width(270.0);
    window.resizable(false).show(context, |ui| {
        ui.horizontal(|ui| {
            ui.toggle_value(&mut controls.browser_open, "scenes");
            ui.toggle_value(&mut controls.inspector_open, "inspector");
            ui.toggle_value(&mut controls.frame_panel_open, "barriers");
            ui.toggle_value(&mut controls.help_open, "keys");
            ui.weak(format!("{}x", controls.speed()));
        });
        ui.separator();
        Grid::new("switches").num_columns(2).show(ui, |ui| show_switches(ui, controls, status));
        ui.separator();
        if let Some(frame) = status.frame {
            show_pass_times(ui, frame);
        }
        let kind = if status.adapter.is_cpu() { ", a CPU" } else { "" };
        ui.weak(format!("{}{kind}", status.adapter.name));
        if !status.notice.is_empty() {
            ui.label(RichText::new(status.notice).strong());
        }
    });
}

fn show_switches(ui: &mut Ui, controls: &mut Controls, status: &Status) {
    show_view_menu(ui, controls, status.loaded);
    show_switch_row(ui, "camera", |ui| {
        ui.selectable_value(&mut controls.camera.is_flying, false, "orbit");
        ui.selectable_value(&mut controls.camera.is_flying, true, "fly");
    });
    show_switch_row(ui, "glow", |ui| {
        for glow in Glow::ALL {
            ui.selectable_value(&mut controls.glow, glow, glow.name());
        }
    });
    show_switch_row(ui, "quality", |ui| {
        for quality in Quality::ALL {
            ui.selectable_value(&mut controls.quality, quality, quality.name());
        }
    });
    show_switch_row(ui, "scale", |ui| {
        let is_dynamic = controls.render_scale.is_none();
        let dynamic_label = if is_dynamic { format!("auto {}%", status.scale_percent) } else { "auto".into() };
        ui.selectable_value(&mut controls.render_scale, None, dynamic_label);
        for percent in FIXED_SCALES {
            ui.selectable_value(&mut controls.render_scale, Some(percent), percent.to_string());
        }
    });
}

fn show_view_menu(ui: &mut Ui, controls: &mut Controls, loaded: &LoadedScene) {
    ui.weak("view");
    let shown = controls.view.map_or("picture", |view| view.name);
    ComboBox::from_id_salt("view").height(400.0).selected_text(shown).show_ui(ui, |ui| {
        ui.selectable_value(&mut controls.view, None, "picture");
        for view in Renderer::views(&loaded.scene) {
            ui.selectable_value(&mut controls.view, Some(view), view.name).on_hover_text(view.about);
        }
    });
    ui.end_row();
}

fn show_switch_row(ui: &mut Ui, name: &str, show_choices: impl FnOnce(&mut Ui)) {
    ui.weak(name);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        show_choices(ui);
    });
    ui.end_row();
}

fn show_pass_times(ui: &mut Ui, frame: &Snapshot) {
    let max_height = 0.3 * ui.ctx().content_rect().height();
    ScrollArea::vertical().max_height(max_height).show(ui, |ui| {
        Grid::new("passes").num_columns(3).spacing([8.0, 0.0]).show(ui, |ui| {
            let whole_frame = format!("frame, {:.0} a second", 1e3 / frame.wall_ms);
            show_time_row(ui, &whole_frame, Some(frame.wall_ms), frame, Color32::GRAY);
            for pass in frame.times.totals_by_pass() {
                show_time_row(ui, pass.name, pass.ms, frame, queue_color(pass.queue));
            }
        });
    });
}

/// Shows a time as a number, and as a bar for its share of the frame. A queue without timestamps gives no time.
fn show_time_row(ui: &mut Ui, name: &str, ms: Option<f64>, frame: &Snapshot, color: Color32) {
    ui.label(name);
    let share = ms.unwrap_or(0.0) / frame.wall_ms;
    ui.add(ProgressBar::new(share as f32).desired_width(64.0).desired_height(6.0).corner_radius(1).fill(color));
    let text = ms.map_or("unavailable".into(), |ms| format!("{ms:7.2} ms"));
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.monospace(text));
    ui.end_row();
}

/// Shows why a file could not be opened. Closing the panel clears the error.
pub fn show_file_error(context: &Context, error: &mut Option<String>) {
    let Some(text) = error.as_deref() else { return };
    let mut is_open = true;
    let window = Window::new("The last good scene is still playing")
        .open(&mut is_open)
        .collapsible(false)
        .resizable(false)
        .anchor(Align2::RIGHT_TOP, [-12.0, 12.0])
        .default_width(0.6 * context.content_rect().width());
    window.show(context, |ui| {
        ui.label(RichText::new(text).monospace().color(Color32::LIGHT_RED));
    });
    if !is_open {
        *error = None;
    }
}
