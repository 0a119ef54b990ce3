//! One frame, top to bottom: which effect runs when, and on which queue.

mod exercise;
mod frame_set;
mod objects;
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
use objects::Objects;
pub use offscreen::Offscreen;
pub use profiler::{Profiler, Versus};
pub use readback::Readback;
pub use sampling::Sampling;
pub use setup::Setup;

use crate::assets::LoadedScene;
use crate::gpu::{Commands, Frames, Queue, Target};
use crate::passes::backdrop::Backdrop;
use crate::passes::environment::EnvironmentMap;
use crate::passes::particles::{self, Particles};
use crate::passes::post::Post;
use crate::passes::{DiagnosticView, Lens, Quality, Shot, Targets, gem, glass};
use crate::scene::{Floor, Material, Pose, Scene, Time};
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
    objects: Option<Objects>,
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
            let objects = Objects::new(&mut commands, &loaded, quality, &targets)?;
            let particles = Particles::new(&mut commands, scene, &targets)?;
            commands.submit()?;
            let (backdrop, post) =
                (Backdrop::new(&device, &scene.floor, &targets)?, Post::new(&device, &scene.picture, &targets)?);
            Ok(Self { loaded, targets, frame_set, backdrop, objects, particles, post })
        })
    }

    /// Records and submits the frame. Call it within [`Frames::frame`].
    pub fn draw(&mut self, frames: &mut Frames, request: &Request) -> Result<()> {
        let &Request { time, pose, view, sampling } = request;
        let lens = Lens::new(&pose.unwrap_or_else(|| self.loaded.pose(time, self.size())), self.size());
        let (loaded, scene) = (&*self.loaded, &self.loaded.scene);
        let mirrored = match &scene.floor {
            Floor::Mirror(floor) if view.is_none() && lens.eye.y > floor.height => Some(lens.mirrored(floor.height)),
            _ => None,
        };
        let reflection = mirrored.map(|lens| (self.frame_set.update(frames, scene, request, &lens, true), lens));
        let direct = (self.frame_set.update(frames, scene, request, &lens, false), lens);
        let (spectral_shift, targets) = (sampling.spectral_shift(), &self.targets);
        let shoot = |(slot, lens)| Shot {
            slot,
            time,
            lens,
            view,
            spectral_shift,
            frame_set: self.frame_set.set(slot),
            targets,
        };
        let shot = &shoot(direct);

        // The simulation depends on nothing that is drawn, so it overlaps the last frame and the start of this one.
        let mut simulated = None;
        if let Some(particles) = &mut self.particles {
            let mut commands = frames.commands("simulation", Queue::Compute)?;
            particles.simulate(&mut commands, time);
            simulated = Some(commands.submit()?);
        }
        let mut draw_objects = |commands: &mut Commands, shot: &Shot| {
            self.objects.iter_mut().try_for_each(|objects| objects.draw(commands, shot, loaded))
        };
        let mut draw_particles = |commands: &mut Commands, shot: &Shot| {
            let Some(particles) = &self.particles else { return };
            simulated.take().into_iter().for_each(|signal| particles.receive(commands, signal));
            particles.draw(commands, shot);
        };

        // A semaphore wait holds back its whole batch, so what need not wait goes in a batch of its own.
        let mut commands = frames.commands("solids", Queue::Graphics)?;
        if let Some(reflection) = &reflection.map(shoot) {
            self.backdrop.draw(&mut commands, reflection);
            draw_objects(&mut commands, reflection)?;
            draw_particles(&mut commands, reflection);
            self.backdrop.draw_over_reflection(&mut commands, shot);
        } else {
            self.backdrop.draw(&mut commands, shot);
        }
        draw_objects(&mut commands, shot)?;
        commands.submit()?;

        let mut commands = frames.commands("picture", Queue::Graphics)?;
        draw_particles(&mut commands, shot);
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
        self.objects.iter_mut().try_for_each(|objects| objects.resize(device, &self.targets))?;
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
        let effects = [
            (scene.uses(|material| matches!(material, Material::Gem(_))), gem::VIEWS),
            (scene.uses(|material| matches!(material, Material::Glass(_))), glass::VIEWS),
            (scene.layers().next().is_some(), particles::VIEWS),
        ];
        effects.into_iter().filter(|(is_used, _)| *is_used).flat_map(|(_, views)| views).copied().collect()
    }

    pub fn view_named(scene: &Scene, name: &str) -> Result<DiagnosticView, UsageError> {
        let views = Self::views(scene);
        let found = views.iter().find(|view| view.name == name).copied();
        found.ok_or_else(|| UsageError::unknown("view of this scene named", name, views.iter().map(|view| view.name)))
    }
}
