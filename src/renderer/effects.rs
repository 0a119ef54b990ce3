//! Builds and resizes the part of a renderer that has a size and remembers its frames.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::custom_pass::CustomPasses;
use super::frame_sets::FrameSets;
use super::sky_lighting::SkyLighting;
use super::steps::Passes;
use super::transmissive::Transmissive;
use crate::gpu::{Commands, Device, Frames};
use crate::passes::Targets;
use crate::passes::backdrop::Backdrop;
use crate::passes::clouds::CloudTargets;
use crate::passes::environment::EnvironmentMap;
use crate::passes::light::Light;
use crate::passes::opaque::{Opaque, ShadowMap};
use crate::passes::particles::Particles;
use crate::passes::post::Post;
use crate::passes::traced_light::LightBudget;
use crate::scene::Quality;
use crate::world::World;

/// The effects of a scene, with the targets and the descriptor sets that they share.
pub(super) struct Effects {
    pub targets: Targets,
    pub frame_sets: FrameSets,
    pub passes: Passes,
    pub custom_passes: CustomPasses,
}

impl Effects {
    pub fn new(
        commands: &mut Commands,
        world: &World,
        environment: &EnvironmentMap,
        size: UVec2,
        quality: Quality,
    ) -> Result<Self> {
        let device = commands.gpu();
        let scene = &world.loaded.scene;
        let targets = Targets::new(&device, scene, size)?;
        let opaque = Opaque::new(commands, world, &targets)?;
        let passes = Passes {
            sky: SkyLighting::new(commands, scene, quality, cloud_targets(&targets, opaque.as_ref()), environment)?,
            shadow_map: ShadowMap::new(&device, world, quality, size)?,
            backdrop: Backdrop::new(&device, world, &targets)?,
            light: new_light(&device, world, quality, &targets, opaque.as_ref())?,
            opaque,
            transmissive: Transmissive::new(commands, world, quality, &targets)?,
            particles: Particles::new(commands, world, quality, &targets)?,
            post: Post::new(&device, &scene.picture, &targets)?,
        };
        let frame_sets = FrameSets::new(commands.frames, world, passes.light_maps(environment))?;
        Ok(Self { targets, frame_sets, passes, custom_passes: CustomPasses::default() })
    }

    /// Makes the images anew for another size of picture.
    pub fn resize(&mut self, frames: &mut Frames, world: &World, size: UVec2, quality: Quality) -> Result<()> {
        let device = frames.device.clone();
        self.targets = Targets::new(&device, &world.loaded.scene, size)?;
        self.custom_passes.detach();
        let Self { targets, passes, .. } = self;
        passes.backdrop.resize(&device, targets)?;
        if let Some(opaque) = &mut passes.opaque {
            opaque.resize(frames, world, targets)?;
        }
        if let Some(light) = &mut passes.light {
            let budget = LightBudget::new(&world.loaded.scene, quality, size);
            light.resize(&device, &budget, targets, passes.opaque.as_ref().map(Opaque::gbuffer))?;
        }
        if let Some(transmissive) = &mut passes.transmissive {
            transmissive.resize(&device, targets)?;
        }
        passes.resize_clouds(&device, targets)?;
        if let Some(particles) = &mut passes.particles {
            particles.resize(&device, targets)?;
        }
        passes.post.resize(&device, targets)
    }
}

pub(super) fn new_light(
    device: &Rc<Device>,
    world: &World,
    quality: Quality,
    targets: &Targets,
    opaque: Option<&Opaque>,
) -> Result<Option<Light>> {
    let budget = LightBudget::new(&world.loaded.scene, quality, targets.color.extent());
    Light::new(device, world, &budget, targets, opaque.map(Opaque::gbuffer))
}

pub(super) fn cloud_targets<'a>(targets: &'a Targets, opaque: Option<&'a Opaque>) -> CloudTargets<'a> {
    CloudTargets { targets, z_buffer: opaque.map(Opaque::z_buffer) }
}

impl Passes {
    /// Has the clouds bind new targets, or the z-buffer of new opaque objects.
    pub fn resize_clouds(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        match self.sky.as_mut().and_then(|sky| sky.clouds.as_mut()) {
            Some(clouds) => clouds.resize(device, cloud_targets(targets, self.opaque.as_ref())),
            None => Ok(()),
        }
    }
}
