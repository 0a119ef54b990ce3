//! One frame: which effect runs when, and on which queue. Start reading at `frame.rs`.

mod custom_pass;
mod edit;
mod effects;
mod frame;
mod frame_sets;
mod plan;
mod readback;
mod rehearsal;
mod request;
mod sampling;
mod setup;
mod shader_folder;
mod sky_lighting;
mod sky_schedule;
mod steps;
mod transmissive;
mod views;
mod warm_up;

use std::rc::Rc;

use anyhow::Result;
pub use custom_pass::{CustomPass, FrameInputs, SceneTargets};
use effects::Effects;
use glam::UVec2;
pub use readback::Readback;
use rehearsal::Rehearsed;
pub use request::{Cutout, Request};
pub use sampling::Sampling;
pub use setup::Setup;
pub(crate) use shader_folder::{list_shaders, read_shaders};
use sky_lighting::SkyLighting;
use transmissive::Transmissive;

use crate::assets::LoadedScene;
use crate::gpu::blocks::Sprite;
use crate::gpu::{Commands, Frames, Queue, Target};
// The runner belongs to the layer above. It is named here too, since this is its documented path.
#[doc(no_inline)]
pub use crate::harness::Offscreen;
use crate::passes::environment::EnvironmentMap;
pub use crate::passes::particles::Muted;
pub use crate::passes::post::Accumulation;
pub use crate::passes::{DiagnosticView, Palette};
use crate::physics::replay::Ray;
pub use crate::scene::Quality;
use crate::scene::Time;
use crate::world::{FIRST_CACHE_SLOT, ObjectPose, World};

/// A scene on the device, with the effects that it uses.
pub struct Renderer {
    quality: Quality,
    world: World,
    environment: EnvironmentMap,
    effects: Effects,
    rehearsed: Rehearsed,
}

impl Renderer {
    /// Spends one frame on uploads and baking, and does not wait for it.
    pub fn new(frames: &mut Frames, loaded: Rc<LoadedScene>, size: UVec2, quality: Quality) -> Result<Self> {
        frames.frame(|frames| {
            let mut commands = frames.commands("load", Queue::Graphics)?;
            let mut renderer = Self::build(&mut commands, loaded, size, quality, None)?;
            renderer.submit_load(commands)?;
            Ok(renderer)
        })
    }

    fn build(
        commands: &mut Commands,
        loaded: Rc<LoadedScene>,
        size: UVec2,
        quality: Quality,
        earlier: Option<&World>,
    ) -> Result<Self> {
        let world = World::new(commands, loaded.clone(), quality, earlier)?;
        let environment = EnvironmentMap::new(commands, &loaded, quality)?;
        // The rehearsal comes first, so that the frames' pipelines compile while the real effects bake.
        let mut renderer = Self::rehearse_at_load(commands.frames, world, environment, quality)?;
        renderer.effects = Effects::new(commands, &renderer.world, &renderer.environment, size, quality)?;
        Ok(renderer)
    }

    /// Submits a batch that has built or changed the effects. The compute queue must wait for what it baked.
    fn submit_load(&mut self, mut commands: Commands) -> Result<()> {
        self.fill_surface_cache(&mut commands);
        let loaded = commands.submit()?;
        if let Some(sky) = &mut self.effects.passes.sky {
            sky.wait_for_load(loaded);
        }
        if let Some(particles) = self.effects.passes.particles.as_mut().filter(|_| self.world.layout.rays.has_colliders)
        {
            particles.wait_for_load(loaded);
        }
        Ok(())
    }

    /// Runs the materials over the objects as they stand at time 0, for the rays to read.
    fn fill_surface_cache(&mut self, commands: &mut Commands) {
        let Self { world, effects: Effects { frame_sets, passes, .. }, .. } = self;
        let Some(opaque) = passes.opaque.as_ref().filter(|_| world.surface_cache().is_some()) else { return };
        let poses = ObjectPose::all_as_loaded(&world.objects, &world.loaded);
        let slot = commands.frames.slot();
        world.write_materials(commands.frames);
        world.write_objects(commands.frames, FIRST_CACHE_SLOT + slot, world.anchor(), &poses);
        let frame_set = frame_sets.for_surface_cache(commands.frames);
        opaque.fill_surface_cache(commands, frame_set, world);
    }

    /// Adds a pass of your own to every later frame, after those that were added before it.
    pub fn add_pass(&mut self, pass: impl CustomPass + 'static) {
        self.effects.custom_passes.add(Box::new(pass));
    }

    /// Makes the images anew for another size of picture.
    pub fn resize(&mut self, frames: &mut Frames, size: UVec2) -> Result<()> {
        self.effects.resize(frames, &self.world, size, self.quality)
    }

    /// Makes the next frame independent of those before it: the clouds start a new history, the sky's lighting is
    /// renewed, and the particles are replayed.
    pub fn forget_history(&mut self) {
        self.forget_sky();
        if let Some(particles) = &mut self.effects.passes.particles {
            particles.forget_state();
        }
    }

    /// Does that for the sky and its clouds alone.
    pub(crate) fn forget_sky(&mut self) {
        if let Some(sky) = &mut self.effects.passes.sky {
            sky.schedule.forget();
        }
        if let Some(clouds) = self.effects.passes.clouds() {
            clouds.forget_history();
        }
    }

    /// The scene that it draws.
    pub fn loaded(&self) -> &Rc<LoadedScene> {
        &self.world.loaded
    }

    /// The size of the picture, in pixels.
    pub fn size(&self) -> UVec2 {
        self.effects.targets.color.extent()
    }

    /// The last frame as it is displayed.
    pub fn display(&self) -> &Target {
        self.effects.passes.post.display()
    }

    /// The factor from the last frame's radiance to what [`Self::radiance`] holds. It is a power of two.
    pub fn pre_exposure(&self) -> f32 {
        self.effects.passes.post.pre_exposure()
    }

    /// The last frame's linear radiance, pre-exposed. A sum of samples has 32-bit floats, and all else half floats.
    pub fn radiance(&self) -> &Target {
        self.effects.passes.post.radiance(&self.effects.targets)
    }

    /// Bursts the bubble or takes hold of the jelly on a ray, as they were last drawn. Returns whether there was one.
    pub fn press(&mut self, ray: Ray) -> bool {
        self.effects.passes.transmissive.as_mut().is_some_and(|transmissive| transmissive.press(ray))
    }

    /// Moves what is held to a new ray, or with `None` lets go.
    pub fn drag(&mut self, ray: Option<Ray>) {
        if let Some(transmissive) = &mut self.effects.passes.transmissive {
            transmissive.drag(ray);
        }
    }

    /// Reads back the living particles of each layer, in the frame that has just drawn them at `time`.
    /// It waits for the GPU, so it is for counters and tests.
    pub fn read_particles(&self, frames: &mut Frames, time: Time) -> Result<Vec<Vec<Sprite>>> {
        match &self.effects.passes.particles {
            Some(particles) => particles.read_back(frames, time),
            None => Ok(Vec::new()),
        }
    }
}
