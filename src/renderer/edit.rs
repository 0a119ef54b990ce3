//! Live edits. Each part of the renderer takes an edited scene by writing to its tables. Only a part whose structure
//! has changed is built anew.

use std::rc::Rc;

use anyhow::Result;

use super::effects::{Effects, cloud_targets, new_light};
use super::frame_sets::FrameSets;
use super::{Renderer, SkyLighting, Transmissive};
use crate::assets::LoadedScene;
use crate::gpu::{Commands, Frames, Queue};
use crate::passes::environment::EnvironmentMap;
use crate::passes::opaque::{Opaque, ShadowMap};
use crate::passes::particles::Particles;
use crate::passes::{Targets, scene_constants};
use crate::scene::Time;
use crate::world::{RayUse, World};

impl Renderer {
    /// Takes another version of its scene, which [`LoadedScene::edited`] makes. This spends one frame on uploads.
    /// If it fails, the renderer must not be used again.
    pub fn edit(&mut self, frames: &mut Frames, edited: Rc<LoadedScene>) -> Result<()> {
        frames.frame(|frames| self.submit_edit(frames, edited))
    }

    /// Sets the materials to what their curves have at `time`. That is an edit, within the frame that draws it.
    pub(super) fn follow_material_curves(&mut self, frames: &mut Frames, time: Time) -> Result<()> {
        match self.world.loaded.with_materials_at(time)? {
            Some(edited) => self.submit_edit(frames, Rc::new(edited)),
            None => Ok(()),
        }
    }

    fn submit_edit(&mut self, frames: &mut Frames, edited: Rc<LoadedScene>) -> Result<()> {
        let mut commands = frames.commands("edit", Queue::Graphics)?;
        let earlier = self.world.loaded.clone();
        // These are compiled into the pipelines of every effect, and bound into their sets.
        let has_same_constants = scene_constants(&earlier.scene) == scene_constants(&edited.scene);
        let has_same_rays = self.world.layout.rays == RayUse::of(&edited);
        let mut outdated = None;
        if has_same_constants && has_same_rays && Targets::suit_both(&earlier.scene, &edited.scene) {
            let earlier_choices = self.shader_choices();
            let parts_are_kept = self.edit_parts(&mut commands, &earlier, &edited)?;
            if !parts_are_kept || self.shader_choices() != earlier_choices {
                outdated = Some(std::mem::take(&mut self.rehearsed));
            }
        } else {
            let rebuilt = Self::build(&mut commands, edited, self.size(), self.quality, Some(&self.world))?;
            let replaced = std::mem::replace(self, rebuilt);
            self.effects.custom_passes = replaced.effects.custom_passes;
            self.effects.custom_passes.detach();
            outdated = Some(replaced.rehearsed);
        }
        self.submit_load(commands)?;
        outdated.map_or(Ok(()), |outdated| self.rehearse_again(frames, outdated))
    }

    /// Returns false if any part has been built anew.
    fn edit_parts(&mut self, commands: &mut Commands, earlier: &LoadedScene, edited: &Rc<LoadedScene>) -> Result<bool> {
        let Self { quality, world, environment, effects: Effects { targets, frame_sets, passes, .. }, .. } = self;
        let quality = *quality;
        let device = commands.gpu();
        let scene = &edited.scene;
        let mut light_maps_changed = false;

        let world_is_kept = world.update(commands, edited)?;
        if !world_is_kept {
            *world = World::new(commands, edited.clone(), quality, Some(world))?;
            passes.opaque = Opaque::new(commands, world, targets)?;
            passes.light = new_light(&device, world, quality, targets, passes.opaque.as_ref())?;
            passes.resize_clouds(&device, targets)?;
        }
        let resolution = |loaded: &LoadedScene| loaded.scene.shadows.as_ref().map(|shadows| shadows.resolution);
        if !world_is_kept || resolution(earlier) != resolution(edited) {
            passes.shadow_map = ShadowMap::new(&device, world, quality, targets.color.extent())?;
            light_maps_changed = true;
        }

        let transmissive_is_kept = match &mut passes.transmissive {
            Some(transmissive) => world_is_kept && transmissive.update(commands, earlier, world)?,
            None => world_is_kept && !scene.uses(|material| !material.uses_visibility_buffer()),
        };
        if !transmissive_is_kept {
            passes.transmissive = Transmissive::new(commands, world, quality, targets)?;
        }

        let environment_is_kept = environment.update(commands, earlier, edited)?;
        if !environment_is_kept {
            *environment = EnvironmentMap::new(commands, edited, quality)?;
        }
        // A sky draws into the environment map, so a new map needs a new sky.
        let sky_is_kept = match &mut passes.sky {
            Some(sky) => environment_is_kept && sky.update(commands, &earlier.scene, scene)?,
            None => environment_is_kept,
        };
        if !sky_is_kept {
            let targets = cloud_targets(targets, passes.opaque.as_ref());
            passes.sky = SkyLighting::new(commands, scene, quality, targets, environment)?;
            light_maps_changed = true;
        }

        let particles_are_kept = match &mut passes.particles {
            Some(particles) if !world_is_kept && (particles.reads_objects() || scene.has_colliders()) => false,
            Some(particles) => particles.update(commands, earlier, world)?,
            None => scene.layers().next().is_none(),
        };
        if !particles_are_kept {
            passes.particles = Particles::new(commands, world, quality, targets)?;
        }

        passes.backdrop.update(scene);
        passes.post.update(&scene.picture);
        if light_maps_changed {
            *frame_sets = FrameSets::new(commands.frames, world, passes.light_maps(environment))?;
        }
        Ok(world_is_kept && transmissive_is_kept && sky_is_kept && particles_are_kept)
    }
}
