//! The window: its event loop, input and panels.

mod browser;
mod controls;
mod document;
mod field_tree;
mod frame_panel;
mod governor;
mod hand;
mod help;
mod inspector;
mod interface;
mod mixer;
mod orbit;
mod record;
mod rig;
mod screenshot;
mod session;
mod smoothing;
mod status_panel;
mod timeline;
mod timings;
mod value_editor;
mod watch;

use anyhow::{Result, anyhow};
use document::Document;
pub use record::Record;
use session::Session;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::assets::SceneSource;
use crate::gpu::PresentMode;
use crate::renderer::Setup;
use crate::scene::Time;

pub struct Options {
    pub source: SceneSource,
    pub setup: Setup,
    pub start: Time,
    pub present_mode: PresentMode,
    /// Per cent of the window's sides, or `None` to have it chosen.
    pub render_scale: Option<u32>,
    pub most_frames: Option<u64>,
}

/// Runs until the window closes. By then the device is gone, so the layer has seen its teardown.
pub fn run(options: Options) -> Result<Record> {
    let document = Document::open(options.source.clone())?;
    document.loaded.print_warnings();
    let mut builder = EventLoop::builder();
    // The Quit item of winit's menu takes Cmd+Q and ends the process, before we could ask about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let events = builder.build().map_err(|_| {
        anyhow!("no display was found to open a window on. `spellglass render` and `spellglass profile` need none")
    })?;
    let mut app = App { options, unopened: Some(document), session: None, outcome: Ok(Record::default()) };
    events.run_app(&mut app)?;
    app.outcome
}

struct App {
    options: Options,
    /// The scene, until there is a window for it.
    unopened: Option<Document>,
    session: Option<Session>,
    outcome: Result<Record>,
}

impl App {
    fn stop(&mut self, events: &ActiveEventLoop, reason: Result<()>) {
        let session = self.session.take();
        self.outcome = reason.and_then(|()| session.map_or(Ok(Record::default()), Session::close));
        events.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(document) = self.unopened.take() {
            match Session::open(events, &self.options, document) {
                Ok(session) => self.session = Some(session),
                Err(error) => self.stop(events, Err(error)),
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(session) = &mut self.session else { return };
        let handled = session.handle(&event);
        if handled.is_err() || session.is_over(self.options.most_frames) {
            self.stop(events, handled);
        }
    }
}
