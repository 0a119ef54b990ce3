//! An open window, and the frame that it draws again and again.

mod changes;

use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result};
use glam::UVec2;
use raw_window_handle::HasDisplayHandle;
use winit::dpi::PhysicalSize;
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::controls::Controls;
use super::document::{Change, Document};
use super::governor::{Governor, scaled};
use super::interface::Interface;
use super::smoothing::Smoothing;
use super::{Options, Record, screenshot};
use crate::assets::output::PictureKind;
use crate::gpu::{BarrierMode, Frames, Instance, Surface, Swapchain, Timing};
use crate::passes::overlay::Overlay;
use crate::renderer::{Readback, Renderer, Request, Setup};
use crate::scene::Time;

/// A stall, such as a scene loading, moves the clock no further than this.
const LONGEST_FRAME_SECONDS: f64 = 0.25;
/// Where the scale has been lowered, a screenshot waits for this many frames at full size, with the clock held.
const SETTLING_FRAMES: u32 = 8;

pub struct Session {
    setup: Setup,
    document: Document,
    frames: Frames,
    swapchain: Swapchain,
    renderer: Renderer,
    overlay: Overlay,
    interface: Interface,
    controls: Controls,
    smoothing: Smoothing,
    governor: Governor,
    /// Since the renderer was made or resized.
    frames_at_this_size: u32,
    has_control_key: bool,
    /// Of quitting with the edits as they now are.
    has_warned: bool,
    last_input: Instant,
    record: Record,
    screenshot: Option<Readback>,
    frames_drawn: u64,
    last_frame: Option<Instant>,
    window: Rc<Window>,
}

impl Session {
    pub fn open(events: &ActiveEventLoop, options: &Options, document: Document) -> Result<Self> {
        let setup = options.setup.clone();
        let instance = Instance::shared(setup.validation.as_ref(), Some(events.display_handle()?.as_raw()))?;
        let attributes = Window::default_attributes()
            .with_title("spellglass")
            .with_inner_size(PhysicalSize::new(setup.size.x, setup.size.y));
        let window = Rc::new(events.create_window(attributes).context("cannot open a window")?);
        window.request_redraw();

        let surface = Surface::new(instance, window.clone())?;
        let mut frames = setup.open_for(&surface)?;
        Setup::check_submits(&frames)?;
        frames.keep_logs = true;
        frames.timing = Timing { timestamps: true, ..Timing::default() };
        let swapchain = Swapchain::new(&frames.device, surface)?;
        let renderer = setup.renderer(&mut frames, document.loaded.clone())?;
        let mut overlay = Overlay::new(&frames.device, swapchain.format)?;
        overlay.show(renderer.display())?;
        let (seconds, present_mode) = (options.start.seconds(), options.present_mode);
        Ok(Self {
            controls: Controls {
                seconds,
                quality: setup.quality,
                render_scale: options.render_scale,
                barriers: setup.barriers,
                queues: setup.queues,
                present_mode,
                ..Controls::default()
            },
            interface: Interface::new(&window),
            smoothing: Smoothing::default(),
            governor: Governor::default(),
            frames_at_this_size: 0,
            has_control_key: false,
            has_warned: false,
            last_input: Instant::now(),
            record: Record::default(),
            screenshot: None,
            frames_drawn: 0,
            last_frame: None,
            setup,
            document,
            frames,
            swapchain,
            renderer,
            overlay,
            window,
        })
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        let is_taken = self.interface.offer(&self.window, event);
        match event {
            WindowEvent::CloseRequested => self.controls.wants_to_quit = true,
            WindowEvent::Destroyed => (self.controls.wants_to_quit, self.has_warned) = (true, true),
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, repeat: false, .. },
                // A key that is down when the window gains focus is reported once more.
                is_synthetic: false,
                ..
            } if !is_taken || Controls::works_while_typing(logical_key.as_ref(), self.has_control_key) => {
                self.controls.press(logical_key.as_ref(), self.has_control_key, self.renderer.loaded());
            }
            WindowEvent::ModifiersChanged(keys) => {
                self.has_control_key = keys.state().control_key() || keys.state().super_key()
            }
            // Several may be dropped at once, such as a mesh and its panorama.
            WindowEvent::DroppedFile(path) => self.make(Change::Open(path.to_string_lossy().into())),
            // A window with no area asks for no more frames, so drawing starts again here.
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => self.window.request_redraw(),
            WindowEvent::RedrawRequested => self.redraw()?,
            _ => {}
        }
        use WindowEvent::{CursorMoved, KeyboardInput, MouseInput, MouseWheel, Resized};
        if matches!(
            event,
            CursorMoved { .. } | KeyboardInput { .. } | MouseInput { .. } | MouseWheel { .. } | Resized(_)
        ) {
            self.last_input = Instant::now();
        }
        if self.controls.wants_to_quit && self.document.is_edited() && !std::mem::replace(&mut self.has_warned, true) {
            (self.controls.wants_to_quit, self.controls.panels_hidden) = (false, false);
            self.interface
                .notify("There are edits that no file has. Ctrl+S saves them; quit again to drop them.".into());
        }
        Ok(())
    }

    pub fn is_over(&self, most_frames: Option<u64>) -> bool {
        self.controls.wants_to_quit || most_frames.is_some_and(|most| self.frames_drawn >= most)
    }

    pub fn close(mut self) -> Result<Record> {
        self.save_screenshot()?;
        self.frames.finish()?;
        Ok(self.record)
    }

    fn redraw(&mut self) -> Result<()> {
        let window_size = UVec2::from(<[u32; 2]>::from(self.window.inner_size()));
        let Some(size) = self.swapchain.fit(&mut self.frames, window_size, self.controls.present_mode)? else {
            return Ok(());
        };
        self.window.request_redraw();
        self.follow_controls(size)?;

        let (now, loaded) = (Instant::now(), self.renderer.loaded().clone());
        let taken = self.last_frame.replace(now).map_or(0.0, |last| (now - last).as_secs_f64());
        let elapsed = taken.min(LONGEST_FRAME_SECONDS);
        if !self.controls.wants_screenshot {
            self.controls.advance(elapsed, loaded.scene.duration);
        }
        if self.frames_at_this_size > 0 && self.renderer.size() == scaled(size, self.governor.percent()) {
            self.governor.observe(taken);
        }
        let device = (&self.frames.device.adapter, &self.swapchain.supported_modes[..]);
        let mut panels = self.interface.run(&self.window, &mut self.controls, &mut self.document, device, elapsed);
        let time = Time::from_seconds(self.controls.seconds);
        let pose = self.controls.rig.pose(loaded.pose(time, size));
        self.controls.hand.act(&mut self.renderer, &pose);
        let mut request = Request {
            pose: Some(pose),
            view: self.controls.view,
            muted: self.controls.mixer.left_out(&loaded.scene),
            bloom: Some(self.controls.glow.bloom(loaded.scene.picture.bloom)),
            is_hurried: self.renderer.size() != size,
            ..Request::at(time)
        };
        request.sampling = self.smoothing.next(&request, elapsed);

        // A screenshot is collected when its slot comes round again, which costs no stall.
        if self.screenshot.as_ref().is_some_and(|readback| readback.slot() != self.frames.slot()) {
            self.save_screenshot()?;
        }
        let is_settled = self.renderer.size() == size
            && (self.interface.percent == 100 || self.frames_at_this_size >= SETTLING_FRAMES);
        let drawn = self.frames.frame(|frames| {
            self.renderer.draw(frames, &request)?;
            self.swapchain.present(frames, |commands, image| {
                self.overlay.paint(commands, self.renderer.display(), &mut panels, image)
            })?;
            if is_settled && self.screenshot.is_none() && std::mem::take(&mut self.controls.wants_screenshot) {
                self.screenshot = Some(Readback::start(frames, &self.renderer, PictureKind::Display, None)?);
            }
            Ok(())
        });
        self.interface.keep_unpainted(panels);
        drawn.and_then(|()| self.take_stock())
    }

    fn save_screenshot(&mut self) -> Result<()> {
        if let Some(readback) = self.screenshot.take() {
            let saved = screenshot::save(&readback.collect(&mut self.frames)?, &self.renderer.loaded().name);
            self.interface
                .notify(saved.map_or_else(|error| format!("{error:#}"), |path| format!("saved {}", path.display())));
        }
        Ok(())
    }

    /// Hands the frame's log and times to the panels, the title and the audit.
    fn take_stock(&mut self) -> Result<()> {
        let finished = self.frames.take_times();
        self.interface.timings.add(self.frames.log(), finished);
        self.interface.entitle(&self.window, &self.document, &self.controls);
        let logs = self.frames.take_logs();
        if self.frames_drawn == 0 {
            self.setup.check_dropped(&logs)?;
        }
        if self.setup.validation.is_some() {
            self.record.add(logs, self.controls.barriers == BarrierMode::Precise);
        }
        self.frames_drawn += 1;
        self.frames_at_this_size = self.frames_at_this_size.saturating_add(1);
        Ok(())
    }
}
