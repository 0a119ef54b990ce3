//! The main panel: scenes, glow, views and live pass times.

use std::path::Path;

use egui::{Align, Align2, Color32, ComboBox, Context, Grid, Layout, ProgressBar, RichText, ScrollArea, Ui};

use super::controls::{Controls, Glow};
use super::timings::Snapshot;
use crate::analysis::log::Queue;
use crate::assets::LoadedScene;
use crate::gpu::Adapter;
use crate::renderer::Renderer;
use crate::scene::Quality;

pub fn queue_color(queue: Queue) -> Color32 {
    match queue {
        Queue::Graphics => Color32::from_rgb(0x3d, 0x74, 0xb8),
        Queue::Compute => Color32::from_rgb(0x3f, 0x94, 0x6a),
    }
}

pub fn show(
    context: &Context,
    controls: &mut Controls,
    loaded: &LoadedScene,
    adapter: &Adapter,
    frame: Option<&Snapshot>,
    (percent, notice): (u32, &str),
) {
    let window = egui::Window::new(Path::new(&loaded.name).file_name().unwrap_or_default().to_string_lossy())
        .id(egui::Id::unique("status"))
        .default_pos([12.0, 12.0])
        .default_width(270.0)
        .resizable(false);
    window.show(context, |ui| {
        ui.horizontal(|ui| {
            ui.toggle_value(&mut controls.browser_open, "scenes");
            ui.toggle_value(&mut controls.inspector_open, "inspector");
            ui.toggle_value(&mut controls.frame_panel_open, "barriers");
            ui.toggle_value(&mut controls.help_open, "keys");
            ui.weak(format!("{}x", controls.speed()));
        });
        ui.separator();
        Grid::new("switches").num_columns(2).show(ui, |ui| switches(ui, controls, loaded, percent));
        ui.separator();
        if let Some(frame) = frame {
            pass_times(ui, frame);
        }
        ui.weak(format!("{}{}", adapter.name, if adapter.is_cpu() { ", a CPU" } else { "" }));
        if !notice.is_empty() {
            ui.label(RichText::new(notice).strong());
        }
    });
}

/// `percent` is the render scale of the moment.
fn switches(ui: &mut Ui, controls: &mut Controls, loaded: &LoadedScene, percent: u32) {
    fn row<T: PartialEq>(ui: &mut Ui, name: &str, chosen: &mut T, choices: impl IntoIterator<Item = (T, String)>) {
        ui.weak(name);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            choices.into_iter().for_each(|(choice, label)| _ = ui.selectable_value(chosen, choice, label));
        });
        ui.end_row();
    }
    ui.weak("view");
    ComboBox::from_id_salt("view")
        .height(400.0)
        .selected_text(controls.view.map_or("picture", |view| view.name))
        .show_ui(ui, |ui| {
            ui.selectable_value(&mut controls.view, None, "picture");
            for view in Renderer::views(&loaded.scene) {
                ui.selectable_value(&mut controls.view, Some(view), view.name).on_hover_text(view.about);
            }
        });
    ui.end_row();
    row(ui, "camera", &mut controls.rig.is_flying, [(false, "orbit".into()), (true, "fly".into())]);
    row(ui, "glow", &mut controls.glow, Glow::ALL.map(|glow| (glow, glow.name().into())));
    row(ui, "quality", &mut controls.quality, Quality::ALL.map(|it| (it, it.name().into())));
    let automatic = (None, if controls.render_scale.is_none() { format!("auto {percent}%") } else { "auto".into() });
    row(
        ui,
        "scale",
        &mut controls.render_scale,
        [automatic].into_iter().chain([100, 70, 50, 25].map(|it| (Some(it), it.to_string()))),
    );
}

/// Shown even while the panels are hidden.
pub fn show_fault(context: &Context, fault: &mut Option<String>) {
    let (Some(text), mut is_open) = (fault.as_deref(), true) else { return };
    let window = egui::Window::new("The last good scene is still playing")
        .open(&mut is_open)
        .collapsible(false)
        .resizable(false);
    window.anchor(Align2::RIGHT_TOP, [-12.0, 12.0]).default_width(0.6 * context.content_rect().width()).show(
        context,
        |ui| {
            ui.label(RichText::new(text).monospace().color(Color32::LIGHT_RED));
        },
    );
    fault.take_if(|_| !is_open);
}

fn pass_times(ui: &mut Ui, frame: &Snapshot) {
    let row = |ui: &mut Ui, name: &str, ms: Option<f64>, color: Color32| {
        ui.label(name);
        let share = ms.unwrap_or(0.0) / frame.wall_ms;
        ui.add(ProgressBar::new(share as f32).desired_width(64.0).desired_height(6.0).corner_radius(1).fill(color));
        let text = ms.map_or("unavailable".into(), |ms| format!("{ms:7.2} ms"));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.monospace(text));
        ui.end_row();
    };
    ScrollArea::vertical().max_height(0.3 * ui.ctx().content_rect().height()).show(ui, |ui| {
        Grid::new("passes").num_columns(3).spacing([8.0, 0.0]).show(ui, |ui| {
            row(ui, &format!("frame, {:.0} a second", 1e3 / frame.wall_ms), Some(frame.wall_ms), Color32::GRAY);
            for (name, queue, ms) in frame.times.pass_totals() {
                row(ui, name, ms, queue_color(queue));
            }
        });
    });
}
