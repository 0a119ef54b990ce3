//! Drawing without a window.

use std::rc::Rc;

use anyhow::Result;

use crate::assets::LoadedScene;
use crate::assets::output::{Picture, PictureKind};
use crate::gpu::Frames;
use crate::gpu::blocks::Sprite;
use crate::renderer::{Readback, Renderer, Request, Sampling, Setup};
use crate::scene::Time;

/// After this many frames the next is a steady one: another is in flight before it, and its simulations take one step.
const LEAD_IN_FRAMES: i64 = 2;

/// A scene on a device of its own, which draws pictures into host memory.
pub struct Offscreen {
    /// The device's frames in flight, with their logs and times.
    pub frames: Frames,
    /// The scene as it is loaded on the device.
    pub renderer: Renderer,
    /// The last readback that was collected, whose buffer the next one reuses.
    spare_readback: Option<Readback>,
    /// Whether any picture has been started.
    has_started: bool,
}

impl Offscreen {
    /// Opens the device that `setup` names, and loads the scene onto it.
    pub fn new(setup: &Setup, loaded: Rc<LoadedScene>) -> Result<Self> {
        Self::with_frames(setup.open()?, setup, loaded)
    }

    /// Loads the scene onto a device that is open already, so that the caller can first set how frames are logged.
    pub fn with_frames(mut frames: Frames, setup: &Setup, loaded: Rc<LoadedScene>) -> Result<Self> {
        let renderer = setup.renderer(&mut frames, loaded)?;
        Ok(Self { frames, renderer, spare_readback: None, has_started: false })
    }

    /// Draws a frame, and does not read it back.
    pub fn draw(&mut self, request: &Request) -> Result<()> {
        self.frames.frame(|frames| self.renderer.draw(frames, request))
    }

    /// Submits a picture of `samples` samples a pixel. The next can be started before this one is collected.
    /// `on_sample` is called once for each sample, to show progress.
    pub fn start(
        &mut self,
        request: Request,
        samples: u32,
        kind: PictureKind,
        on_sample: impl Fn(),
    ) -> Result<Readback> {
        if self.frames.barriers.worst_case {
            self.rehearse(request, samples, kind)?;
        }
        // Some hazards lie between two frames in flight, so an experiment needs frames before its picture.
        let starts_experiment = self.frames.barriers.breaks_barriers() && !self.has_started;
        if self.frames.barriers.worst_case || starts_experiment {
            self.lead_in(request)?;
        }
        self.has_started = true;
        for earlier in self.renderer.warm_up(&request) {
            self.frames.frame(|frames| self.renderer.draw_warm_up(frames, &earlier))?;
        }
        self.submit_samples(request, samples, kind, on_sample)
    }

    /// Draws the frame that `explain`, `dump` and `report` are about, which is a steady one, and returns its picture.
    pub fn steady_picture(&mut self, request: Request) -> Result<Picture> {
        self.approach(request)?;
        self.still(request, 1, PictureKind::Display)
    }

    /// Draws the pictures just before that one. In the worst case, each picture has its own frames before it.
    pub(super) fn approach(&mut self, request: Request) -> Result<()> {
        if !self.frames.barriers.worst_case {
            self.has_started = true;
            for ticks in -LEAD_IN_FRAMES..0 {
                self.start(request.ticks_later(ticks), 1, PictureKind::Display, || {})?;
            }
        }
        Ok(())
    }

    /// Draws the picture and the frame after it, so that the lab learns which writes may overtake the picture's reads.
    fn rehearse(&mut self, request: Request, samples: u32, kind: PictureKind) -> Result<()> {
        self.frames.forget_takes();
        self.lead_in(request)?;
        self.submit_samples(request, samples, kind, || {})?;
        self.draw(&request.ticks_later(1))
    }

    /// Draws the frames just before a picture. They leave no trace in it, unless a hazard does.
    fn lead_in(&mut self, request: Request) -> Result<()> {
        self.renderer.forget_history();
        for ticks in -LEAD_IN_FRAMES..0 {
            self.draw(&request.ticks_later(ticks))?;
        }
        self.renderer.forget_sky();
        Ok(())
    }

    fn submit_samples(
        &mut self,
        request: Request,
        samples: u32,
        kind: PictureKind,
        on_sample: impl Fn(),
    ) -> Result<Readback> {
        self.frames.begin_take();
        let mut requests: Vec<_> = Sampling::summed(samples).map(|sampling| Request { sampling, ..request }).collect();
        let last = requests.pop().unwrap_or(request);
        for request in &requests {
            self.draw(request)?;
            on_sample();
        }
        // The last sample shares its frame with the copy to the host.
        on_sample();
        self.frames.frame(|frames| {
            self.renderer.draw(frames, &last)?;
            Readback::start(frames, &self.renderer, kind, self.spare_readback.take())
        })
    }

    /// Waits for a picture that [`Self::start`] submitted, and returns it.
    pub fn collect(&mut self, readback: Readback) -> Result<Picture> {
        let picture = readback.collect(&mut self.frames);
        self.spare_readback = Some(readback);
        picture
    }

    /// Draws a picture of `samples` samples a pixel, and waits for it.
    pub fn still(&mut self, request: Request, samples: u32, kind: PictureKind) -> Result<Picture> {
        let readback = self.start(request, samples, kind, || {})?;
        self.collect(readback)
    }

    /// Draws the frame at `time`, and reads back the living particles of each layer.
    pub fn particles(&mut self, time: Time) -> Result<Vec<Vec<Sprite>>> {
        self.frames.frame(|frames| {
            self.renderer.draw(frames, &Request::at(time))?;
            self.renderer.read_particles(frames, time)
        })
    }
}
