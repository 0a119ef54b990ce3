//! The main panel: scenes, glow, views and live pass times.

use egui::{Align, Align2, Color32, Context, Grid, Layout, ProgressBar, RichText, Ui};

use super::controls::{Controls, Glow, KEY_HELP};
use super::timings::Snapshot;
use crate::analysis::log::Queue;
use crate::assets::LoadedScene;
use crate::gpu::Adapter;
use crate::renderer::Renderer;
use crate::scene::catalogue;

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
    notice: &str,
) {
    let window = egui::Window::new(&loaded.name)
        .id(egui::Id::unique("status"))
        .default_pos([12.0, 12.0])
        .default_width(270.0)
        .resizable(false);
    window.show(context, |ui| {
        ui.horizontal(|ui| {
            ui.menu_button("scenes", |ui| {
                for (name, scene) in catalogue() {
                    if ui.button(name).on_hover_text(scene.about).clicked() {
                        controls.wants_scene = Some(name);
                    }
                }
            });
            ui.weak(format!("{}x", controls.speed()));
            ui.label("glow");
            for glow in Glow::ALL {
                ui.selectable_value(&mut controls.glow, glow, glow.name());
            }
        });
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut controls.view, None, "picture");
            for view in Renderer::views(&loaded.scene) {
                ui.selectable_value(&mut controls.view, Some(view), view.name).on_hover_text(view.about);
            }
        });
        ui.separator();
        if let Some(frame) = frame {
            pass_times(ui, frame);
        }
        ui.weak(format!("{}{}", adapter.name, if adapter.is_cpu() { ", a CPU" } else { "" }));
        ui.separator();
        ui.checkbox(&mut controls.frame_panel_open, "queues and barriers");
        ui.collapsing("keys", |ui| {
            Grid::new("keys").show(ui, |ui| {
                for (key, effect) in KEY_HELP {
                    ui.monospace(*key);
                    ui.label(*effect);
                    ui.end_row();
                }
            });
        });
        if !notice.is_empty() {
            ui.label(RichText::new(notice).strong());
        }
    });
}

/// Shown even while the panels are hidden.
pub fn show_fault(context: &Context, fault: &str) {
    let window = egui::Window::new("The last good version is still playing").collapsible(false).resizable(false);
    window.anchor(Align2::RIGHT_TOP, [-12.0, 12.0]).default_width(0.6 * context.content_rect().width()).show(
        context,
        |ui| {
            ui.label(RichText::new(fault).monospace().color(Color32::LIGHT_RED));
        },
    );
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
    Grid::new("passes").num_columns(3).spacing([8.0, 0.0]).show(ui, |ui| {
        for (name, queue, ms) in frame.times.pass_totals() {
            row(ui, name, ms, queue_color(queue));
        }
        row(ui, &format!("frame, {:.0} a second", 1e3 / frame.wall_ms), Some(frame.wall_ms), Color32::GRAY);
    });
}
