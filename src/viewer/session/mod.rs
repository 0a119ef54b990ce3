//! An open window, with the device and the renderer that draw in it.
//!
//! `events` handles the window's events, `frame` draws one frame, and `changes` keeps the renderer up to date.
//! `lab` does the same for the barrier lab.

mod changes;
mod events;
mod frame;
mod lab;
mod shader_reload;
mod thumbnail;

use std::rc::Rc;
use std::thread::JoinHandle;
use std::time::Instant;

use anyhow::{Context, Result};
use raw_window_handle::HasDisplayHandle;
use shader_reload::ShaderWatch;
use thumbnail::PendingThumbnail;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;
use winit::window::Window;

use super::controls::Controls;
use super::document::Document;
use super::dynamic_resolution::DynamicResolution;
use super::gui::Gui;
use super::history::History;
use super::lab::{Auditor, Breakage, Capturer, LabControls};
use super::options::Options;
use super::record::Record;
use super::taa_control::TaaControl;
use crate::gpu::{Frames, Instance, Surface, Swapchain, Timing};
use crate::passes::overlay::Overlay;
use crate::renderer::{Readback, Renderer, Setup};

pub struct Session {
    /// The settings of the renderer. Its size is the window's, times the render scale.
    setup: Setup,
    document: Document,
    shader_watch: Option<ShaderWatch>,
    frames: Frames,
    swapchain: Swapchain,
    renderer: Renderer,
    /// The pass that draws the renderer's picture and the panels into a swapchain image.
    overlay: Overlay,
    gui: Gui,
    controls: Controls,
    history: History,
    /// It goes up whenever the renderer is made anew or takes an edit.
    scene_version: u64,
    auditor: Auditor,
    capturer: Capturer,
    /// Whether a barrier was broken while the scene was loaded. Only loading it again repairs what that damaged.
    has_baked_damage: bool,
    /// How many more frames run with every barrier in place, after an experiment has ended.
    healing_frames: u32,
    taa: TaaControl,
    dynamic_resolution: DynamicResolution,
    /// The render scale that is in use, in per cent of the window's sides. A screenshot is at full size in spite of it.
    scale_percent: u32,
    /// The number of frames since the renderer was made, resized or edited.
    frames_since_change: u32,
    frames_drawn: u64,
    last_frame_start: Option<Instant>,
    last_input: Instant,
    modifiers: ModifiersState,
    /// Whether the user has been warned that quitting drops the unsaved edits. A further edit clears this.
    has_warned_of_edits: bool,
    /// A screenshot that the GPU is still copying.
    pending_screenshot: Option<Readback>,
    pending_thumbnail: Option<PendingThumbnail>,
    /// The thread that stores the last thumbnail.
    thumbnail_writer: Option<JoinHandle<()>>,
    record: Record,
    window: Rc<Window>,
}

impl Session {
    /// Opens a window, chooses a device that can present to it, and loads the scene onto that device.
    pub fn open(event_loop: &ActiveEventLoop, options: &Options, document: Document) -> Result<Self> {
        let setup = options.setup.clone();
        // The display decides which surface extension the instance needs.
        let display = event_loop.display_handle()?.as_raw();
        let instance = Instance::shared(setup.validation.as_ref(), Some(display))?;
        let attributes = Window::default_attributes()
            .with_title("spellglass")
            .with_inner_size(PhysicalSize::new(setup.size.x, setup.size.y));
        let window = Rc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        window.request_redraw();

        let surface = Surface::new(instance, window.clone())?;
        let shader_watch = setup.shaders.as_deref().map(ShaderWatch::new);
        let mut frames = setup.open_for(&surface)?;
        Setup::check_submits(&frames)?;
        // The panels show the log and the pass times of live frames.
        frames.keep_logs = true;
        frames.timing = Timing { timestamps: true, ..Timing::default() };
        let swapchain = Swapchain::new(&frames.device, surface)?;
        let mut renderer = setup.renderer(&mut frames, document.loaded.clone())?;
        renderer.prepare_views(&mut frames)?;
        let mut overlay = Overlay::new(&frames.device, swapchain.format)?;
        overlay.show(renderer.display())?;

        let breakage = Breakage { dropped: setup.dropped.clone(), edits: setup.edits.clone() };
        let controls = Controls {
            seconds: options.start.seconds(),
            quality: setup.quality,
            render_scale: options.render_scale,
            barriers: setup.barriers,
            queues: setup.queues,
            present_mode: options.present_mode,
            frame_panel_open: setup.worst_case || !breakage.is_empty(),
            lab: LabControls::new(breakage, setup.worst_case),
            ..Controls::default()
        };
        let mut session = Self {
            setup,
            document,
            shader_watch,
            frames,
            swapchain,
            renderer,
            overlay,
            gui: Gui::new(&window),
            controls,
            history: History::default(),
            scene_version: 0,
            auditor: Auditor::default(),
            capturer: Capturer::default(),
            has_baked_damage: false,
            healing_frames: 0,
            taa: TaaControl::default(),
            dynamic_resolution: DynamicResolution::default(),
            scale_percent: 100,
            frames_since_change: 0,
            frames_drawn: 0,
            last_frame_start: None,
            last_input: Instant::now(),
            modifiers: ModifiersState::default(),
            has_warned_of_edits: false,
            pending_screenshot: None,
            pending_thumbnail: None,
            thumbnail_writer: None,
            record: Record::default(),
            window,
        };
        session.want_thumbnail_if_outdated();
        Ok(session)
    }

    /// Whether the user has quit, or `max_frames` have been drawn.
    pub fn is_over(&self, max_frames: Option<u64>) -> bool {
        self.controls.wants_to_quit || max_frames.is_some_and(|max| self.frames_drawn >= max)
    }

    /// Waits for the frames in flight, and then destroys the device and the window.
    pub fn close(mut self) -> Result<Record> {
        self.save_pending_screenshot()?;
        self.store_pending_thumbnail()?;
        if let Some(writer) = self.thumbnail_writer.take() {
            _ = writer.join();
        }
        self.frames.finish()?;
        Ok(self.record)
    }
}
