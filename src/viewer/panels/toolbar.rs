//! The bar along the top: the buttons that open the panels, the switches for the picture, and the frame rate.

use std::path::Path;

use egui::scroll_area::ScrollBarVisibility;
use egui::{Align, ComboBox, Label, Layout, Panel, RichText, ScrollArea, Ui};

use super::style;
use crate::assets::LoadedScene;
use crate::renderer::Renderer;
use crate::scene::Quality;
use crate::viewer::controls::{Controls, Glow};

/// The render scales that the bar offers, in per cent.
const FIXED_SCALES: [u32; 4] = [100, 70, 50, 25];

/// What the bar reports.
pub struct Status<'a> {
    pub loaded: &'a LoadedScene,
    pub device_name: &'a str,
    pub is_cpu: bool,
    /// The mean time between recent frames.
    pub interval_ms: Option<f64>,
    /// The render scale that is in use, in per cent of the window's sides.
    pub scale_percent: u32,
}

pub fn show(ui: &mut Ui, controls: &mut Controls, status: &Status) {
    Panel::top("toolbar").frame(style::bar_frame()).show(ui, |ui| {
        // In a narrow window the wheel scrolls the bar sideways.
        ui.style_mut().always_scroll_the_only_direction = true;
        ScrollArea::horizontal().scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.toggle_value(&mut controls.browser_open, "scenes");
                ui.toggle_value(&mut controls.inspector_open, "inspector");
                ui.toggle_value(&mut controls.frame_panel_open, "frame")
                    .on_hover_text("The frame's times, and the lab: look inside a pass, or break a barrier");
                ui.toggle_value(&mut controls.help_open, "keys");
                ui.separator();
                show_switches(ui, controls, status);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| show_status(ui, status));
            });
        });
    });
}

fn show_switches(ui: &mut Ui, controls: &mut Controls, status: &Status) {
    show_menu(ui, "view", controls.view.map_or("picture", |view| view.name), |ui| {
        ui.selectable_value(&mut controls.view, None, "picture");
        for view in Renderer::views(&status.loaded.scene) {
            ui.selectable_value(&mut controls.view, Some(view), view.name).on_hover_text(view.about);
        }
    });
    show_menu(ui, "camera", if controls.camera.is_flying { "fly" } else { "orbit" }, |ui| {
        ui.selectable_value(&mut controls.camera.is_flying, false, "orbit");
        ui.selectable_value(&mut controls.camera.is_flying, true, "fly");
    });
    show_menu(ui, "glow", controls.glow.name(), |ui| {
        for glow in Glow::ALL {
            ui.selectable_value(&mut controls.glow, glow, glow.name());
        }
    });
    show_menu(ui, "quality", controls.quality.name(), |ui| {
        for quality in Quality::ALL {
            ui.selectable_value(&mut controls.quality, quality, quality.name());
        }
    });
    let mode = if controls.render_scale.is_none() { "auto, " } else { "" };
    show_menu(ui, "scale", &format!("{mode}{} %", status.scale_percent), |ui| {
        ui.selectable_value(&mut controls.render_scale, None, "auto");
        for percent in FIXED_SCALES {
            ui.selectable_value(&mut controls.render_scale, Some(percent), format!("{percent} %"));
        }
    });
}

fn show_menu(ui: &mut Ui, name: &str, chosen: &str, show_choices: impl FnOnce(&mut Ui)) {
    ui.weak(name);
    ComboBox::from_id_salt(name).width(0.0).height(400.0).selected_text(chosen).show_ui(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        show_choices(ui);
    });
}

/// Shows the frame rate, the scene and the device, from the right. The last are cut short if there is no room.
fn show_status(ui: &mut Ui, status: &Status) {
    let mut parts = Vec::new();
    // The first frame follows no other.
    if let Some(interval_ms) = status.interval_ms.filter(|interval_ms| *interval_ms > 0.0) {
        parts.push(RichText::new(format!("{:5.1} frames/s", 1e3 / interval_ms)).monospace());
    }
    let file_name = Path::new(&status.loaded.name).file_name().unwrap_or_default();
    parts.push(RichText::new(file_name.to_string_lossy()).strong());
    let kind = if status.is_cpu { "CPU: " } else { "" };
    parts.push(RichText::new(format!("{kind}{}", status.device_name)).weak());

    for part in parts {
        if ui.available_width() > ui.spacing().interact_size.x {
            ui.add(Label::new(part).truncate());
        }
    }
}
