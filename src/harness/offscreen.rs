//! Drawing without a window.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;

use crate::assets::LoadedScene;
use crate::assets::output::{Picture, PictureKind};
use crate::gpu::Frames;
use crate::gpu::blocks::Sprite;
use crate::passes::{DiagnosticView, clouds, gem, glass};
use crate::renderer::{Readback, Renderer, Request, Sampling, Setup};
use crate::scene::Time;

/// A scene on a device of its own.
pub struct Offscreen {
    pub frames: Frames,
    pub renderer: Renderer,
    spare: Option<Readback>,
}

impl Offscreen {
    pub fn new(setup: &Setup, loaded: Rc<LoadedScene>) -> Result<Self> {
        Self::with_frames(setup.open()?, setup, loaded)
    }

    pub fn with_frames(mut frames: Frames, setup: &Setup, loaded: Rc<LoadedScene>) -> Result<Self> {
        Ok(Self { renderer: setup.renderer(&mut frames, loaded)?, frames, spare: None })
    }

    /// Draws a frame that nobody looks at.
    pub fn draw(&mut self, request: &Request) -> Result<()> {
        self.frames.frame(|frames| self.renderer.draw(frames, request))
    }

    /// Submits a picture of `samples` samples a pixel. The next can be started before this one is collected.
    pub fn start(
        &mut self,
        request: Request,
        samples: u32,
        kind: PictureKind,
        on_sample: impl Fn(),
    ) -> Result<Readback> {
        for earlier in self.renderer.warm_up(&request) {
            self.frames.frame(|frames| self.renderer.draw_warm_up(frames, &earlier))?;
        }
        let mut requests: Vec<_> = Sampling::summed(samples).map(|sampling| Request { sampling, ..request }).collect();
        let last = requests.pop().unwrap_or(request);
        requests.iter().try_for_each(|request| self.draw(request).map(|()| on_sample()))?;
        on_sample();
        self.frames.frame(|frames| {
            self.renderer.draw(frames, &last)?;
            Readback::start(frames, &self.renderer, kind, self.spare.take())
        })
    }

    pub fn collect(&mut self, readback: Readback) -> Result<Picture> {
        self.spare.insert(readback).collect(&mut self.frames)
    }

    pub fn still(&mut self, request: Request, samples: u32, kind: PictureKind) -> Result<Picture> {
        let readback = self.start(request, samples, kind, || {})?;
        self.collect(readback)
    }

    /// The living particles of each layer at `time`.
    pub fn particles(&mut self, time: Time) -> Result<Vec<Vec<Sprite>>> {
        self.frames.frame(|frames| {
            self.renderer.draw(frames, &Request::at(time))?;
            self.renderer.read_particles(frames, time)
        })
    }

    /// Measures of the work at `time` that do not depend on the device. They come from frames of
    /// their own, so counting costs the timed frames nothing.
    pub fn counters(&mut self, time: Time) -> Result<BTreeMap<String, f64>> {
        let alive: usize = self.particles(time)?.iter().map(Vec::len).sum();
        let mut counters = BTreeMap::from([("particles_alive".to_string(), alive as f64)]);
        if let Some(work) = self.raw_view(gem::NODES_VIEW, time)? {
            let [nodes, triangles, rays] =
                [0, 1, 2].map(|channel| work.iter().map(|pixel| f64::from(pixel[channel])).sum::<f64>());
            let pixels = work.iter().filter(|pixel| pixel[2] > 0.0).count() as f64;
            let ratios = [
                ("nodes_per_ray", nodes, rays),
                ("triangles_per_ray", triangles, rays),
                ("rays_per_path", rays, pixels),
            ];
            counters.extend(ratios.map(|(name, total, among)| (name.into(), total / among.max(1.0))));
            counters.insert("gem_pixels".into(), pixels);
        }
        if let Some(work) = self.raw_view(glass::SEGMENTS_VIEW, time)? {
            let pixels = work.iter().filter(|pixel| pixel[0] > 0.0).count() as f64;
            let segments: f64 = work.iter().map(|pixel| f64::from(pixel[0])).sum();
            counters
                .extend([("glass_pixels".into(), pixels), ("segments_per_path".into(), segments / pixels.max(1.0))]);
        }
        if let Some(work) = self.raw_view(clouds::SAMPLES_VIEW, time)? {
            let mean =
                |channel: usize| work.iter().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / work.len() as f64;
            counters.extend([("samples_per_ray".into(), mean(0)), ("lit_samples_per_ray".into(), mean(2))]);
        }
        Ok(counters)
    }

    /// `None` if the scene has no such view.
    fn raw_view(&mut self, view: DiagnosticView, time: Time) -> Result<Option<Vec<[f32; 4]>>> {
        if !Renderer::views(&self.renderer.loaded().scene).contains(&view) {
            return Ok(None);
        }
        let request = Request { view: Some(view), ..Request::at(time) };
        let Picture::Linear(_, pixels) = self.still(request, 1, PictureKind::Linear)? else { unreachable!() };
        Ok(Some(pixels))
    }
}
