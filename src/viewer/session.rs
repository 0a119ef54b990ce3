//! An open window, and the frame that it draws again and again.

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
use super::interface::Interface;
use super::smoothing::Smoothing;
use super::watch::Watch;
use super::{Options, Record, screenshot};
use crate::assets::output::PictureKind;
use crate::assets::{LoadedScene, SceneSource};
use crate::gpu::{BarrierMode, Frames, Swapchain, Timing};
use crate::passes::overlay::Overlay;
use crate::renderer::{Readback, Renderer, Request, Setup};
use crate::scene::Time;

/// A stall, such as a scene loading, moves the clock no further than this.
const LONGEST_FRAME_SECONDS: f64 = 0.25;

pub struct Session {
    setup: Setup,
    watch: Watch,
    frames: Frames,
    swapchain: Swapchain,
    renderer: Renderer,
    overlay: Overlay,
    interface: Interface,
    controls: Controls,
    smoothing: Smoothing,
    record: Record,
    screenshot: Option<Readback>,
    frames_drawn: u64,
    last_frame: Option<Instant>,
    window: Rc<Window>,
}

impl Session {
    pub fn open(events: &ActiveEventLoop, options: &Options, watch: Watch, scene: Rc<LoadedScene>) -> Result<Self> {
        let setup = options.setup.clone();
        let mut frames = setup.open(Some(events.display_handle()?.as_raw()))?;
        Setup::check_submits(&frames)?;
        (frames.keep_logs, frames.timing) = (true, Timing { timestamps: true, ..Timing::default() });
        let attributes = Window::default_attributes()
            .with_title("spellglass")
            .with_inner_size(PhysicalSize::new(setup.size.x, setup.size.y));
        let window = Rc::new(events.create_window(attributes).context("cannot open a window")?);
        window.request_redraw();

        let swapchain = Swapchain::new(&frames.device, window.clone())?;
        let renderer = setup.renderer(&mut frames, scene)?;
        let mut overlay = Overlay::new(&frames.device, swapchain.format)?;
        overlay.show(renderer.display())?;
        let (seconds, present_mode) = (options.start.seconds(), options.present_mode);
        Ok(Self {
            controls: Controls {
                seconds,
                barriers: setup.barriers,
                queues: setup.queues,
                present_mode,
                ..Controls::default()
            },
            interface: Interface::new(&window),
            smoothing: Smoothing::default(),
            record: Record::default(),
            screenshot: None,
            frames_drawn: 0,
            last_frame: None,
            setup,
            watch,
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
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.controls.wants_to_quit = true,
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, repeat: false, .. },
                ..
            } if !is_taken => {
                self.controls.press(logical_key.as_ref(), &self.renderer.loaded);
            }
            // A window with no area asks for no more frames, so drawing starts again here.
            WindowEvent::Resized(_) => self.window.request_redraw(),
            WindowEvent::RedrawRequested => self.redraw()?,
            _ => {}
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

        let (now, loaded) = (Instant::now(), self.renderer.loaded.clone());
        let elapsed =
            self.last_frame.replace(now).map_or(0.0, |last| (now - last).as_secs_f64().min(LONGEST_FRAME_SECONDS));
        self.controls.advance(elapsed, loaded.scene.duration);
        let mut panels = self.interface.run(
            &self.window,
            &mut self.controls,
            &loaded,
            &self.frames.device.adapter,
            &self.swapchain.supported_modes,
        );
        let time = Time::from_seconds(self.controls.seconds);
        let pose = self.controls.orbit.apply(loaded.pose(time, size));
        self.controls.hand.act(&mut self.renderer, &pose);
        let mut request = Request {
            pose: Some(pose),
            view: self.controls.view,
            muted: self.controls.mixer.left_out(&loaded.scene),
            bloom: Some(self.controls.glow.bloom(loaded.scene.picture.bloom)),
            ..Request::at(time)
        };
        request.sampling = self.smoothing.next(&request, elapsed);

        // A screenshot is collected when its slot comes round again, which costs no stall.
        if self.screenshot.as_ref().is_some_and(|readback| readback.slot() != self.frames.slot()) {
            self.save_screenshot()?;
        }
        let drawn = self.frames.frame(|frames| {
            self.renderer.draw(frames, &request)?;
            self.swapchain.present(frames, |commands, image| {
                self.overlay.paint(commands, self.renderer.display(), &mut panels, image)
            })?;
            if self.screenshot.is_none() && std::mem::take(&mut self.controls.wants_screenshot) {
                self.screenshot = Some(Readback::start(frames, &self.renderer, PictureKind::Display, None)?);
            }
            Ok(())
        });
        self.interface.keep_unpainted(panels);
        drawn.and_then(|()| self.take_stock())
    }

    fn save_screenshot(&mut self) -> Result<()> {
        if let Some(readback) = self.screenshot.take() {
            let saved = screenshot::save(&readback.collect(&mut self.frames)?, &self.renderer.loaded.name);
            self.interface
                .notify(saved.map_or_else(|error| format!("{error:#}"), |path| format!("saved {}", path.display())));
        }
        Ok(())
    }

    /// Rebuilds whatever the window's size and the switches no longer fit.
    fn follow_controls(&mut self, size: UVec2) -> Result<()> {
        self.frames.barriers.mode = self.controls.barriers;
        if let Some(name) = self.controls.wants_scene.take() {
            let (controls, fresh) = (&mut self.controls, Controls::default());
            (controls.seconds, controls.orbit, controls.view) = (fresh.seconds, fresh.orbit, fresh.view);
            (controls.mixer, self.interface.fault) = (fresh.mixer, None);
            self.watch = Watch::new(SceneSource { name: name.into(), ..SceneSource::default() });
            self.load(Rc::new(self.watch.source.load()?), size)
        } else if self.watch.has_changed() {
            self.reload(size);
            self.follow_controls(size)
        } else if self.frames.queue_mode != self.controls.queues {
            self.load(self.renderer.loaded.clone(), size)
        } else if self.renderer.size() != size {
            self.renderer.resize(&mut self.frames, size)?;
            self.smoothing = Smoothing::default();
            self.overlay.show(self.renderer.display())
        } else {
            Ok(())
        }
    }

    /// The clock and the camera stay where they are. If the file is broken, so does the scene.
    fn reload(&mut self, size: UVec2) {
        match self.watch.source.load().and_then(|scene| self.load(Rc::new(scene), size)) {
            Ok(()) => {
                let LoadedScene { name, scene, .. } = &*self.renderer.loaded;
                self.controls.view.take_if(|view| !Renderer::views(scene).contains(view));
                self.interface.fault = None;
                let warnings = scene.warnings().into_iter().map(|warning| format!("\nwarning: {warning}"));
                self.interface.notify(format!("reloaded {name}{}", warnings.collect::<String>()));
            }
            Err(error) => {
                eprintln!("error: {error:#}");
                self.interface.fault = Some(format!("{error:#}"));
            }
        }
    }

    fn load(&mut self, scene: Rc<LoadedScene>, size: UVec2) -> Result<()> {
        self.frames.queue_mode = self.controls.queues;
        self.renderer = Renderer::new(&mut self.frames, scene, size, self.setup.quality)?;
        self.smoothing = Smoothing::default();
        self.overlay.show(self.renderer.display())
    }

    /// Hands the frame's log and times to the panels, the title and the audit.
    fn take_stock(&mut self) -> Result<()> {
        let finished = self.frames.take_times();
        self.interface.timings.add(self.frames.log(), finished);
        self.interface.entitle(&self.window, &self.renderer.loaded.name, &self.controls);
        let logs = self.frames.take_logs();
        if self.frames_drawn == 0 {
            self.setup.check_dropped(&logs)?;
        }
        if self.setup.validation.is_some() {
            self.record.add(logs, self.controls.barriers == BarrierMode::Precise);
        }
        self.frames_drawn += 1;
        Ok(())
    }
}
