//! One frame, top to bottom: which effect runs when, and on which queue.

mod exercise;
mod frame_set;
mod offscreen;
mod profiler;
mod readback;
mod sampling;
mod setup;

use std::rc::Rc;

use anyhow::Result;
pub use exercise::{Exercise, exercise};
use frame_set::FrameSet;
use glam::UVec2;
pub use offscreen::Offscreen;
pub use profiler::{Profiler, Versus};
pub use readback::Readback;
pub use sampling::Sampling;
pub use setup::Setup;

use crate::assets::LoadedScene;
use crate::gpu::{Frames, Queue, Target};
use crate::passes::backdrop::Backdrop;
use crate::passes::environment::EnvironmentMap;
use crate::passes::gem::{self, Gems};
use crate::passes::particles::{self, Particles};
use crate::passes::post::Post;
use crate::passes::{DiagnosticView, Lens, Quality, Shot, Targets};
use crate::scene::{Pose, Scene, Time};
use crate::usage::UsageError;

/// What to draw in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub time: Time,
    /// In place of the scene's own camera.
    pub pose: Option<Pose>,
    pub view: Option<DiagnosticView>,
    pub sampling: Sampling,
}

impl Request {
    pub fn at(time: Time) -> Self {
        Self { time, ..Self::default() }
    }
}

/// A scene on the device. Only the effects that it uses are built.
pub struct Renderer {
    pub loaded: Rc<LoadedScene>,
    targets: Targets,
    frame_set: FrameSet,
    backdrop: Backdrop,
    gems: Option<Gems>,
    particles: Option<Particles>,
    post: Post,
}

impl Renderer {
    /// Spends one frame on uploads and baking, and does not wait for it.
    pub fn new(frames: &mut Frames, loaded: Rc<LoadedScene>, size: UVec2, quality: Quality) -> Result<Self> {
        frames.frame(|frames| {
            let (device, scene) = (frames.device.clone(), &loaded.scene);
            let targets = Targets::new(&device, size)?;
            let mut commands = frames.commands("load", Queue::Graphics)?;
            let frame_set = FrameSet::new(&device, EnvironmentMap::new(&mut commands, &loaded)?)?;
            let gems = Gems::new(&mut commands, &loaded, quality, &targets)?;
            let particles = Particles::new(&mut commands, scene, &targets)?;
            commands.submit()?;
            let (backdrop, post) =
                (Backdrop::new(&device, &scene.floor, &targets)?, Post::new(&device, &scene.picture, &targets)?);
            Ok(Self { loaded, targets, frame_set, backdrop, gems, particles, post })
        })
    }

    /// Records and submits the frame. Call it within [`Frames::frame`].
    pub fn draw(&mut self, frames: &mut Frames, request: &Request) -> Result<()> {
        let &Request { time, pose, view, sampling } = request;
        let lens = Lens::new(&pose.unwrap_or_else(|| self.loaded.pose(time, self.size())), self.size());
        let frame_set = self.frame_set.update(frames, &self.loaded.scene, time, &lens, sampling);
        let shot =
            &Shot { time, lens, view, spectral_shift: sampling.spectral_shift(), frame_set, targets: &self.targets };

        // The simulation depends on nothing that is drawn, so it overlaps the last frame and the start of this one.
        let mut simulated = None;
        if let Some(particles) = &mut self.particles {
            let mut commands = frames.commands("simulation", Queue::Compute)?;
            particles.simulate(&mut commands, time);
            simulated = Some((particles, commands.submit()?));
        }

        // A semaphore wait holds back its whole batch, so what need not wait goes in a batch of its own.
        let mut commands = frames.commands("solids", Queue::Graphics)?;
        self.backdrop.draw(&mut commands, shot);
        if let Some(gems) = &mut self.gems {
            gems.draw(&mut commands, shot)?;
        }
        commands.submit()?;

        let mut commands = frames.commands("picture", Queue::Graphics)?;
        if let Some((particles, signal)) = simulated {
            particles.draw(&mut commands, shot, signal);
        }
        self.post.accumulate(&mut commands, shot, sampling.accumulation())?;
        if sampling.is_shown() {
            self.post.develop(&mut commands, shot)?;
        }
        commands.submit()?;
        Ok(())
    }

    pub fn resize(&mut self, frames: &Frames, size: UVec2) -> Result<()> {
        let device = &frames.device;
        self.targets = Targets::new(device, size)?;
        self.backdrop.resize(&self.targets)?;
        self.gems.iter_mut().try_for_each(|gems| gems.resize(device, &self.targets))?;
        self.particles.iter_mut().try_for_each(|particles| particles.resize(device, &self.targets))?;
        self.post.resize(device, &self.targets)
    }

    pub fn size(&self) -> UVec2 {
        self.targets.color.extent()
    }

    /// The last frame as it is displayed.
    pub fn display(&self) -> &Target {
        self.post.display()
    }

    /// The diagnostic views that show something in `scene`.
    pub fn views(scene: &Scene) -> Vec<DiagnosticView> {
        let effects = [(!scene.objects.is_empty(), gem::VIEWS), (scene.layers().next().is_some(), particles::VIEWS)];
        effects.into_iter().filter(|(is_used, _)| *is_used).flat_map(|(_, views)| views).copied().collect()
    }

    pub fn view_named(scene: &Scene, name: &str) -> Result<DiagnosticView, UsageError> {
        let views = Self::views(scene);
        let found = views.iter().find(|view| view.name == name).copied();
        found.ok_or_else(|| UsageError::unknown("view of this scene named", name, views.iter().map(|view| view.name)))
    }
}
