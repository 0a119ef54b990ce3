//! One frame, top to bottom: which effect runs when, and on which queue.

mod exercise;
mod frame_set;
mod objects;
mod offscreen;
mod outdoors;
mod profiler;
mod readback;
mod sampling;
mod setup;
mod sky_schedule;

use std::rc::Rc;

use anyhow::Result;
pub use exercise::{Exercise, exercise};
use frame_set::FrameSet;
use glam::UVec2;
use objects::Objects;
pub use offscreen::Offscreen;
use outdoors::Outdoors;
pub use profiler::{Profiler, Versus};
pub use readback::Readback;
pub use sampling::Sampling;
pub use setup::Setup;

use crate::assets::LoadedScene;
use crate::gpu::{Commands, Frames, Queue, Target};
use crate::passes::backdrop::Backdrop;
use crate::passes::environment::EnvironmentMap;
use crate::passes::particles::{self, Muted, Particles, Purpose};
use crate::passes::post::Post;
use crate::passes::surface::{self, Surfaces};
use crate::passes::{
    Camera, DiagnosticView, RenderView, Targets, bubbles, clouds, foil, gem, glass, jelly, lava, water,
};
use crate::physics::replay::Ray;
use crate::scene::{Floor, Material, Pose, Quality, Scene, Time};
use crate::usage::UsageError;

/// What to draw in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub time: Time,
    /// In place of the scene's own camera.
    pub pose: Option<Pose>,
    pub view: Option<DiagnosticView>,
    pub sampling: Sampling,
    pub muted: Muted,
    /// In place of the scene's own.
    pub bloom: Option<f64>,
    /// Only the spells are drawn, over nothing. The rest of the scene still lights them and hides them.
    pub is_cutout: bool,
    /// The frame is drawn only to fill the clouds' history, and stops there.
    pub is_warm_up: bool,
    /// The device is too slow for the clock, so the sky's light is renewed only now and then.
    pub is_hurried: bool,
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
    outdoors: Option<Outdoors>,
    objects: Objects,
    particles: Option<Particles>,
    post: Post,
}

impl Renderer {
    /// Spends one frame on uploads and baking, and does not wait for it.
    pub fn new(frames: &mut Frames, loaded: Rc<LoadedScene>, size: UVec2, quality: Quality) -> Result<Self> {
        frames.frame(|frames| {
            let (device, scene) = (frames.device.clone(), &loaded.scene);
            let targets = Targets::new(&device, scene, size)?;
            let mut commands = frames.commands("load", Queue::Graphics)?;
            let environment = EnvironmentMap::new(&mut commands, &loaded, quality)?;
            let mut outdoors = Outdoors::new(&mut commands, scene, quality, &targets, &environment)?;
            let objects = Objects::new(&mut commands, &loaded, quality, &targets)?;
            let shadow_map = objects.surfaces.as_ref().and_then(Surfaces::shadow_map);
            let frame_set = FrameSet::new(&device, environment, outdoors.as_ref(), shadow_map)?;
            let particles = Particles::new(&mut commands, scene, quality, &targets)?;
            let loading = commands.submit()?;
            outdoors.iter_mut().for_each(|outdoors| outdoors.loading = Some(loading));
            let (backdrop, post) =
                (Backdrop::new(&device, scene, &targets)?, Post::new(&device, &scene.picture, &targets)?);
            Ok(Self { loaded, targets, frame_set, backdrop, outdoors, objects, particles, post })
        })
    }

    /// Records and submits the frame. Call it within [`Frames::frame`].
    pub fn draw(&mut self, frames: &mut Frames, request: &Request) -> Result<()> {
        let &Request { time, pose, view, sampling, muted, bloom, is_cutout, is_warm_up, .. } = request;
        let (loaded, scene) = (&*self.loaded, &self.loaded.scene);
        let lens = Camera::new(&pose.unwrap_or_else(|| loaded.pose(time, self.size())), self.size());
        let mirrored = match &scene.floor {
            Floor::Mirror(floor) if view.is_none() && !is_warm_up && !is_cutout && lens.eye.y > floor.height => {
                Some(lens.mirrored(floor.height))
            }
            _ => None,
        };
        let scene_eye = |time| loaded.pose(time, lens.size).position;
        let renewal = self.outdoors.as_mut().and_then(|sky| sky.advance(frames, request, lens.eye, scene_eye));
        if let (Some(outdoors), Some(renewal)) = (&self.outdoors, renewal) {
            self.frame_set.update_for_renewal(frames, scene, outdoors, renewal);
        }
        self.objects.seek(scene, time);
        let cascades = self.objects.surfaces.as_ref().and_then(|surfaces| surfaces.cascades(loaded, time, &lens));
        let world = (scene, self.outdoors.as_ref(), cascades.as_ref());
        let reflection = mirrored.map(|lens| (self.frame_set.update(frames, world, request, &lens, true), lens));
        let direct = (self.frame_set.update(frames, world, request, &lens, false), lens);
        let (spectral_shift, phase, targets) = (sampling.spectral_shift(), sampling.phase(time), &self.targets);
        let side = self.outdoors.as_ref().map_or(0, Outdoors::shadow_side);
        let shoot = |(slot, lens)| RenderView {
            slot,
            time,
            camera: lens,
            diagnostic: view,
            spectral_shift,
            phase,
            frame_set: self.frame_set.set(slot),
            lit_frame_set: self.frame_set.lit_set(slot, side),
            targets,
        };
        let (shot, reflection) = (&shoot(direct), reflection.map(shoot));
        let shots: Vec<_> = reflection.iter().chain([shot]).collect();

        // The simulation depends on nothing that is drawn, so it overlaps the last frame and the start of this one.
        let mut simulated = None;
        if let Some(particles) = self.particles.as_mut().filter(|_| !is_warm_up) {
            let mut commands = frames.commands("simulation", Queue::Compute)?;
            particles.simulate(&mut commands, time);
            simulated = Some(commands.submit()?);
        }
        if let (Some(outdoors), Some(_)) = (&mut self.outdoors, renewal) {
            outdoors.renew(frames, self.frame_set.renewal_sets(frames.slot(), side), &self.frame_set.environment)?;
        }

        // The first to draw sprites takes them over from the simulation.
        let mut sprites = |commands: &mut Commands, shot: &RenderView, purpose: Purpose| {
            let is_due = !is_warm_up && (purpose == Purpose::Picture || targets.glimpse.is_some());
            let Some(particles) = self.particles.as_mut().filter(|_| is_due) else { return Ok(()) };
            simulated.take().into_iter().for_each(|signal| particles.receive(commands, signal, &shots, muted));
            particles.draw(commands, shot, purpose, muted)
        };
        let mut clouds = self.outdoors.as_mut().and_then(|outdoors| outdoors.clouds.as_mut());

        let mut commands = frames.commands("solids", Queue::Graphics)?;
        if let Some((surfaces, cascades)) = self.objects.surfaces.as_ref().zip(cascades.as_ref()) {
            surfaces.cast_shadows(&mut commands, shot, loaded, cascades, is_warm_up);
        }
        if let Some(reflection) = &reflection {
            let order = self.objects.arrange(commands.frames, reflection, loaded);
            let (solids, bodies) = order.split();
            self.backdrop.draw(&mut commands, reflection);
            self.objects.draw(&mut commands, reflection, loaded, solids, false)?;
            sprites(&mut commands, reflection, Purpose::Glimpse)?;
            self.objects.draw(&mut commands, reflection, loaded, bodies, false)?;
            sprites(&mut commands, reflection, Purpose::Picture)?;
            self.backdrop.draw_over_reflection(&mut commands, shot);
        } else {
            self.backdrop.draw(&mut commands, shot);
        }
        let order = self.objects.arrange(commands.frames, shot, loaded);
        let (solids, bodies) = order.split();
        self.objects.draw(&mut commands, shot, loaded, solids, is_warm_up)?;
        if let Some(clouds) = clouds.take_if(|_| order.follows_clouds) {
            clouds.draw(&mut commands, shot)?;
        }
        commands.submit()?;
        if is_warm_up && clouds.is_none() {
            return Ok(());
        }

        // A semaphore wait holds back its whole batch, so all that may wait for the simulation is in this one.
        let mut commands = frames.commands("picture", Queue::Graphics)?;
        sprites(&mut commands, shot, Purpose::Glimpse)?;
        self.objects.draw(&mut commands, shot, loaded, bodies, is_warm_up)?;
        if let Some(clouds) = clouds {
            clouds.draw(&mut commands, shot)?;
        }
        if is_warm_up {
            return commands.submit().map(drop);
        }
        if is_cutout {
            Backdrop::remove(&mut commands, shot);
        }
        sprites(&mut commands, shot, Purpose::Picture)?;
        self.post.accumulate(&mut commands, shot, sampling.accumulation())?;
        if sampling.is_shown() {
            self.post.develop(&mut commands, shot, bloom, is_cutout)?;
        }
        commands.submit()?;
        Ok(())
    }

    /// The frames to draw before `request`, if it is to look as it would in a film that had been running.
    pub fn warm_up(&self, request: Request) -> Vec<Request> {
        let clouds = self.outdoors.iter().flat_map(|outdoors| &outdoors.clouds);
        let times = clouds.flat_map(|clouds| clouds.warm_up(request.time, request.view));
        times.map(|time| Request { pose: request.pose, is_warm_up: true, ..Request::at(time) }).collect()
    }

    /// Bursts the bubble or takes hold of the jelly on a ray, as they were last drawn. Returns whether there was one.
    pub fn press(&mut self, ray: Ray) -> bool {
        self.objects.press(ray)
    }

    /// Moves what is held to a new ray, or with `None` lets go.
    pub fn drag(&mut self, ray: Option<Ray>) {
        self.objects.drag(ray);
    }

    pub fn resize(&mut self, frames: &mut Frames, size: UVec2) -> Result<()> {
        let device = &frames.device.clone();
        self.targets = Targets::new(device, &self.loaded.scene, size)?;
        self.backdrop.resize(&self.targets)?;
        self.objects.resize(frames, &self.targets)?;
        let mut clouds = self.outdoors.iter_mut().flat_map(|outdoors| &mut outdoors.clouds);
        clouds.try_for_each(|clouds| clouds.resize(device, &self.targets))?;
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
            (scene.uses(|material| matches!(material, Material::Lava(_))), lava::VIEWS),
            (scene.uses(|material| matches!(material, Material::Water(_))), water::VIEWS),
            (scene.uses(|material| matches!(material, Material::Foil(_))), foil::VIEWS),
            (scene.uses(|material| matches!(material, Material::Bubbles(_))), bubbles::VIEWS),
            (scene.uses(|material| matches!(material, Material::Jelly(_))), jelly::VIEWS),
            (true, &surface::views(scene)),
            (scene.layers().next().is_some(), particles::VIEWS),
            (scene.clouds.is_some(), clouds::VIEWS),
        ];
        effects.into_iter().filter(|(is_used, _)| *is_used).flat_map(|(_, views)| views).copied().collect()
    }

    pub fn view_named(scene: &Scene, name: &str) -> Result<DiagnosticView, UsageError> {
        let views = Self::views(scene);
        let found = views.iter().find(|view| view.name == name).copied();
        found.ok_or_else(|| UsageError::unknown("view of this scene named", name, views.iter().map(|view| view.name)))
    }
}
