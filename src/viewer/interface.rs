//! egui: it takes the window's input, lays the panels out, and gives the camera what they leave.

use egui::{Color32, Context, TexturesDelta, ViewportId, Visuals};
use glam::UVec2;
use winit::event::WindowEvent;
use winit::window::Window;

use super::browser::Browser;
use super::controls::{Controls, Glow};
use super::document::Document;
use super::frame_panel::{Choices, FramePanel};
use super::inspector::Inspector;
use super::timings::Timings;
use super::{help, status_panel, timeline};
use crate::gpu::{Adapter, BarrierMode, PresentMode, QueueMode};
use crate::passes::overlay::Panels;
use crate::scene::Time;
use crate::usage::remark;

pub struct Interface {
    pub timings: Timings,
    /// Why a file cannot be shown.
    pub fault: Option<String>,
    pub notice: String,
    /// The render scale of the moment.
    pub percent: u32,
    pub inspector: Inspector,
    browser: Browser,
    input: egui_winit::State,
    frame_panel: FramePanel,
    /// Texture changes from frames that could not be presented.
    unpainted: TexturesDelta,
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
            percent: 100,
            inspector: Inspector::default(),
            browser: Browser::new(),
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
        // Escape closes a menu before it closes the window.
        self.input.on_window_event(window, event).consumed || egui::Popup::is_any_open(self.input.egui_ctx())
    }

    pub fn run(
        &mut self,
        window: &Window,
        controls: &mut Controls,
        document: &mut Document,
        (adapter, present_modes): (&Adapter, &[PresentMode]),
        elapsed: f64,
    ) -> Panels {
        let (context, frame) = (self.input.egui_ctx().clone(), self.timings.shown.as_ref());
        let choices = Choices { has_compute_family: adapter.compute_family().is_some(), present_modes };
        let size = UVec2::from(<[u32; 2]>::from(window.inner_size())).max(UVec2::ONE);
        let (loaded, mut notice) = (document.loaded.clone(), None);
        let own = loaded.pose(Time::from_seconds(controls.seconds), size);
        let output = context.run_ui(self.input.take_egui_input(window), |ui| {
            // The picture behind the panels is one widget, which can be dragged and scrolled.
            let picture = ui.interact(ui.max_rect(), ui.scope_id().with("picture"), egui::Sense::DRAG);
            controls.hand.watch(ui, &picture);
            if !controls.hand.is_busy() {
                controls.rig.steer(ui, &picture, own, elapsed);
            }
            if !controls.panels_hidden {
                status_panel::show(ui.ctx(), controls, &loaded, adapter, frame, (self.percent, &self.notice));
                self.frame_panel.show(ui.ctx(), controls, &choices, frame);
                self.browser.show(ui.ctx(), controls, &loaded.name);
                notice = self.inspector.show(ui.ctx(), controls, document, controls.rig.pose(own)).or(notice.take());
                timeline::show(ui.ctx(), controls, &loaded.scene);
            }
            status_panel::show_fault(ui.ctx(), &mut self.fault);
            help::show(ui.ctx(), &mut controls.help_open);
        });
        notice.into_iter().for_each(|notice| self.notify(notice));
        self.input.handle_platform_output(window, output.platform_output);
        let (mut textures, pixels_per_point) = (std::mem::take(&mut self.unpainted), output.pixels_per_point);
        textures.append(output.textures_delta);
        Panels { primitives: context.tessellate(output.shapes, pixels_per_point), textures, pixels_per_point }
    }

    pub fn keep_unpainted(&mut self, panels: Panels) {
        self.unpainted = panels.textures;
    }

    pub fn notify(&mut self, notice: String) {
        remark(&notice);
        self.notice = notice;
    }

    pub fn entitle(&mut self, window: &Window, document: &Document, controls: &Controls) {
        let parts = [
            Some(&*document.loaded.name),
            document.is_edited().then_some("edited"),
            controls.rig.is_flying.then_some("flying"),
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
