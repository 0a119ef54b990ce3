//! The panels, through egui. It gets the window's input first, and the camera gets what the panels leave.

use egui::{Color32, Context, Sense, TexturesDelta, Theme, Ui, ViewportId, Visuals};
use glam::UVec2;
use winit::event::WindowEvent;
use winit::window::Window;

use super::browser::Browser;
use super::controls::{Controls, Glow};
use super::document::Document;
use super::frame_panel::{Capabilities, FramePanel};
use super::inspector::Inspector;
use super::status_panel::{self, Status};
use super::timings::Timings;
use super::{help, timeline};
use crate::gpu::{Adapter, BarrierMode, PresentMode, QueueMode};
use crate::passes::overlay::Panels;
use crate::scene::{Pose, Time};
use crate::usage::remark;

/// What the panels need to know about the frame that they are drawn in.
pub struct FrameInfo<'a> {
    pub adapter: &'a Adapter,
    /// The modes that the window's surface supports.
    pub present_modes: &'a [PresentMode],
    /// The render scale that is in use, in per cent of the window's sides.
    pub scale_percent: u32,
    /// The real time since the last frame.
    pub elapsed_seconds: f64,
}

pub struct Gui {
    pub timings: Timings,
    /// Why the last file could not be opened or reloaded.
    pub file_error: Option<String>,
    /// The last thing that the viewer had to say, which the main panel shows.
    pub notice: String,
    pub inspector: Inspector,
    browser: Browser,
    frame_panel: FramePanel,
    /// It translates winit's events for egui, and owns egui's context.
    input: egui_winit::State,
    /// Changes to egui's textures that were not uploaded, because their frame could not be presented.
    pending_textures: TexturesDelta,
    /// The title that the window has now.
    title: String,
}

impl Gui {
    pub fn new(window: &Window) -> Self {
        let context = Context::default();
        context.set_theme(Theme::Dark);
        let window_fill = Color32::from_rgba_unmultiplied(18, 19, 23, 235);
        context.set_visuals(Visuals { window_fill, ..Visuals::dark() });
        let pixels_per_point = Some(window.scale_factor() as f32);
        Self {
            timings: Timings::default(),
            file_error: None,
            notice: String::new(),
            inspector: Inspector::default(),
            browser: Browser::new(),
            frame_panel: FramePanel::default(),
            input: egui_winit::State::new(context, ViewportId::ROOT, window, pixels_per_point, None, None),
            pending_textures: TexturesDelta::default(),
            title: String::new(),
        }
    }

    /// Hands an event to egui. Returns whether a panel has taken it for itself.
    pub fn offer_event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let is_consumed = self.input.on_window_event(window, event).consumed;
        // An open menu takes every key, so that Escape closes the menu and not the window.
        is_consumed || egui::Popup::is_any_open(self.input.egui_ctx())
    }

    /// Runs the panels for one frame, and returns their triangles and textures for the overlay pass.
    pub fn run(
        &mut self,
        window: &Window,
        controls: &mut Controls,
        document: &mut Document,
        frame: &FrameInfo,
    ) -> Panels {
        let size = window_size(window).max(UVec2::ONE);
        let scene_pose = document.loaded.pose(Time::from_seconds(controls.seconds), size);
        let context = self.input.egui_ctx().clone();
        let input = self.input.take_egui_input(window);
        let output = context.run_ui(input, |ui| {
            steer_with_the_pointer(ui, controls, scene_pose, frame.elapsed_seconds);
            if !controls.panels_hidden {
                self.show_panels(ui.ctx(), controls, document, frame, scene_pose);
            }
            // These are shown even while the panels are hidden.
            status_panel::show_file_error(ui.ctx(), &mut self.file_error);
            help::show_keys(ui.ctx(), &mut controls.help_open);
            help::show_drop_hint(ui.ctx());
        });
        self.input.handle_platform_output(window, output.platform_output);

        let mut textures = std::mem::take(&mut self.pending_textures);
        textures.append(output.textures_delta);
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);
        Panels { primitives, textures, pixels_per_point: output.pixels_per_point }
    }

    fn show_panels(
        &mut self,
        context: &Context,
        controls: &mut Controls,
        document: &mut Document,
        frame: &FrameInfo,
        scene_pose: Pose,
    ) {
        let snapshot = self.timings.shown.as_ref();
        let status = Status {
            loaded: &document.loaded,
            adapter: frame.adapter,
            frame: snapshot,
            scale_percent: frame.scale_percent,
            notice: &self.notice,
        };
        status_panel::show(context, controls, &status);

        let has_compute_family = frame.adapter.compute_family().is_some();
        let capabilities = Capabilities { has_compute_family, present_modes: frame.present_modes };
        self.frame_panel.show(context, controls, &capabilities, snapshot);
        self.browser.show(context, controls, &document.loaded.name);

        let pose = controls.camera.pose(scene_pose);
        if let Some(notice) = self.inspector.show(context, controls, document, pose) {
            self.notify(notice);
        }
        timeline::show(context, controls, &document.loaded.scene);
    }

    /// Takes back the texture changes that the overlay did not upload. egui sends each change only once.
    pub fn keep_pending_textures(&mut self, panels: Panels) {
        self.pending_textures = panels.textures;
    }

    /// Shows a notice in the main panel, and prints it.
    pub fn notify(&mut self, notice: String) {
        remark(&notice);
        self.notice = notice;
    }

    /// Puts the scene's name in the window's title, with each mode that differs from the default.
    pub fn update_title(&mut self, window: &Window, document: &Document, controls: &Controls) {
        let parts = [
            Some(&*document.loaded.name),
            document.is_edited().then_some("edited"),
            controls.camera.is_flying.then_some("flying"),
            controls.view.map(|view| view.name),
            controls.paused.then_some("paused"),
            (controls.glow != Glow::default()).then_some(controls.glow.name()),
            self.file_error.is_some().then_some("broken file"),
            (controls.barriers == BarrierMode::Full).then_some("full barriers"),
            (controls.queues == QueueMode::Single).then_some("one queue"),
            (controls.present_mode != PresentMode::Fifo).then_some(controls.present_mode.name()),
        ];
        let parts: Vec<&str> = parts.into_iter().flatten().collect();
        let title = format!("{} - spellglass", parts.join(", "));
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
    }
}

impl Drop for Gui {
    fn drop(&mut self) {
        // egui treats dropping texture changes as a mistake, unless they are cleared first.
        self.pending_textures.clear();
    }
}

/// The size of the window's inside, in pixels. It is zero while the window is minimised on some systems.
pub fn window_size(window: &Window) -> UVec2 {
    let size = window.inner_size();
    UVec2::new(size.width, size.height)
}

/// The picture behind the panels is one widget. A drag on it holds what it started on, or else moves the camera.
fn steer_with_the_pointer(ui: &Ui, controls: &mut Controls, scene_pose: Pose, elapsed_seconds: f64) {
    let picture = ui.interact(ui.max_rect(), ui.scope_id().with("picture"), Sense::DRAG);
    controls.picking.read_input(ui, &picture);
    if !controls.picking.has_hit() {
        controls.camera.steer(ui, &picture, scene_pose, elapsed_seconds);
    }
}
