//! The window: its event loop, input and panels.

mod controls;
mod frame_panel;
mod hand;
mod interface;
mod mixer;
mod orbit;
mod record;
mod screenshot;
mod session;
mod smoothing;
mod status_panel;
mod timeline;
mod timings;
mod watch;

use std::rc::Rc;

use anyhow::{Result, anyhow};
pub use record::Record;
use session::Session;
use watch::Watch;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::assets::{LoadedScene, SceneSource};
use crate::gpu::PresentMode;
use crate::renderer::Setup;
use crate::scene::Time;

pub struct Options {
    pub source: SceneSource,
    pub setup: Setup,
    pub start: Time,
    pub present_mode: PresentMode,
    pub most_frames: Option<u64>,
}

/// Runs until the window closes. By then the device is gone, so the layer has seen its teardown.
pub fn run(options: Options) -> Result<Record> {
    let watch = Watch::new(options.source.clone());
    let unopened = Some((watch, Rc::new(options.source.load()?)));
    let events = EventLoop::new().map_err(|_| {
        anyhow!("no display was found to open a window on. `spellglass render` and `spellglass profile` need none")
    })?;
    let mut app = App { options, unopened, session: None, outcome: Ok(Record::default()) };
    events.run_app(&mut app)?;
    app.outcome
}

struct App {
    options: Options,
    /// The scene, until there is a window for it.
    unopened: Option<(Watch, Rc<LoadedScene>)>,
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
        if let Some((watch, scene)) = self.unopened.take() {
            match Session::open(events, &self.options, watch, scene) {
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
