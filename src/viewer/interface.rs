//! egui: it takes the window's input, steers the camera with what the panels leave, and lays the panels out.

use egui::{Color32, Context, PointerButton, TexturesDelta, ViewportId, Visuals};
use glam::{DVec2, UVec2};
use winit::event::WindowEvent;
use winit::window::Window;

use super::controls::{Controls, Glow};
use super::frame_panel::{Choices, FramePanel};
use super::timings::Timings;
use super::{status_panel, timeline};
use crate::assets::LoadedScene;
use crate::gpu::{Adapter, BarrierMode, PresentMode, QueueMode};
use crate::passes::overlay::Panels;
use crate::scene::{Pose, Time};

pub struct Interface {
    pub timings: Timings,
    /// Why the file, as it was last saved, cannot be shown.
    pub fault: Option<String>,
    input: egui_winit::State,
    frame_panel: FramePanel,
    /// Texture changes from frames that could not be presented.
    unpainted: TexturesDelta,
    notice: String,
    title: String,
}

impl Interface {
    pub fn new(window: &Window) -> Self {
        let context = Context::default();
        context.set_theme(egui::Theme::Dark);
        context
            .set_visuals(Visuals { window_fill: Color32::from_rgba_unmultiplied(18, 19, 23, 235), ..Visuals::dark() });
        Self {
            timings: Timings::default(),
            fault: None,
            input: egui_winit::State::new(
                context,
                ViewportId::ROOT,
                window,
                Some(window.scale_factor() as f32),
                None,
                None,
            ),
            frame_panel: FramePanel::default(),
            unpainted: TexturesDelta::default(),
            notice: String::new(),
            title: String::new(),
        }
    }

    /// Returns whether a panel has taken the event for itself.
    pub fn offer(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.input.on_window_event(window, event).consumed
    }

    pub fn run(
        &mut self,
        window: &Window,
        controls: &mut Controls,
        loaded: &LoadedScene,
        adapter: &Adapter,
        present_modes: &[PresentMode],
    ) -> Panels {
        let (context, frame) = (self.input.egui_ctx().clone(), self.timings.shown.as_ref());
        let choices = Choices { has_compute_family: adapter.compute_family().is_some(), present_modes };
        let size = UVec2::from(<[u32; 2]>::from(window.inner_size())).max(UVec2::ONE);
        let output = context.run_ui(self.input.take_egui_input(window), |ui| {
            steer(ui, controls, loaded.pose(Time::from_seconds(controls.seconds), size));
            if !controls.panels_hidden {
                status_panel::show(ui.ctx(), controls, loaded, adapter, frame, &self.notice);
                self.frame_panel.show(ui.ctx(), controls, &choices, frame);
                timeline::show(ui.ctx(), controls, &loaded.scene);
            }
            self.fault.iter().for_each(|fault| status_panel::show_fault(ui.ctx(), fault));
        });
        self.input.handle_platform_output(window, output.platform_output);
        let (mut textures, pixels_per_point) = (std::mem::take(&mut self.unpainted), output.pixels_per_point);
        textures.append(output.textures_delta);
        Panels { primitives: context.tessellate(output.shapes, pixels_per_point), textures, pixels_per_point }
    }

    pub fn keep_unpainted(&mut self, panels: Panels) {
        self.unpainted = panels.textures;
    }

    pub fn notify(&mut self, notice: String) {
        eprintln!("{notice}");
        self.notice = notice;
    }

    pub fn entitle(&mut self, window: &Window, scene: &str, controls: &Controls) {
        let parts = [
            Some(scene),
            controls.view.map(|view| view.name),
            controls.paused.then_some("paused"),
            (controls.glow != Glow::default()).then_some(controls.glow.name()),
            self.fault.is_some().then_some("broken file"),
            (controls.barriers == BarrierMode::Full).then_some("full barriers"),
            (controls.queues == QueueMode::Single).then_some("one queue"),
            (controls.present_mode != PresentMode::Fifo).then_some(controls.present_mode.name()),
        ];
        let title = format!("{} - spellglass", parts.into_iter().flatten().collect::<Vec<_>>().join(", "));
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
    }
}

impl Drop for Interface {
    fn drop(&mut self) {
        self.unpainted.clear();
    }
}

/// The picture behind the panels is one widget, which can be dragged and scrolled.
fn steer(ui: &mut egui::Ui, controls: &mut Controls, pose: Pose) {
    let picture = ui.interact(ui.max_rect(), ui.scope_id().with("picture"), egui::Sense::DRAG);
    let drag =
        DVec2::new(picture.drag_delta().x.into(), picture.drag_delta().y.into()) / f64::from(picture.rect.height());
    controls.hand.watch(ui, &picture);
    if controls.hand.is_busy() {
        return;
    }
    if picture.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
        controls.orbit.turn(drag, pose);
    } else if picture.dragged() {
        controls.orbit.pan(drag, pose);
    }
    if picture.hovered() {
        controls.orbit.zoom(ui.input(|input| input.smooth_scroll_delta.y).into());
    }
}
