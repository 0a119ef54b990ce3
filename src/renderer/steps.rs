//! The effects of a scene, and those steps of a frame that take several of them or that more than one view takes.

use anyhow::Result;

use super::frame_sets::{FrameSets, LightMaps};
use super::plan::{FramePlan, ViewPlan};
use super::{Request, SkyLighting, Transmissive};
use crate::gpu::{Commands, Frames, Signal, SplitBarrier};
use crate::passes::RenderView;
use crate::passes::backdrop::Backdrop;
use crate::passes::clouds::{Cloudscape, Occluders};
use crate::passes::environment::EnvironmentMap;
use crate::passes::light::Light;
use crate::passes::opaque::{ObjectSet, Opaque, ShadowMap, shows_traced_light};
use crate::passes::particles::Particles;
use crate::passes::post::{MaskMoment, Post};
use crate::world::{ObjectPose, World};

/// The effects of a scene. Those that it does not use are `None`.
pub(super) struct Passes {
    /// The physical sky and its clouds.
    pub sky: Option<SkyLighting>,
    pub shadow_map: Option<ShadowMap>,
    pub backdrop: Backdrop,
    pub opaque: Option<Opaque>,
    /// Soft shadows, bounced light, caustics and reflections.
    pub light: Option<Light>,
    /// Gems, glass, water and all else that shows what is behind it.
    pub transmissive: Option<Transmissive>,
    pub particles: Option<Particles>,
    pub post: Post,
}

impl Passes {
    /// Submits the renewal of the sky's lighting, in a frame that has one.
    pub fn renew_sky(
        &mut self,
        frames: &mut Frames,
        frame_sets: &FrameSets,
        environment: &EnvironmentMap,
        plan: &FramePlan,
    ) -> Result<Option<Signal>> {
        let Some(sky) = self.sky.as_mut().filter(|_| plan.sky_renewal.is_some()) else { return Ok(None) };
        sky.renew(frames, frame_sets.for_sky_renewal(frames), environment).map(Some)
    }

    pub fn draw_shadow_map(&self, commands: &mut Commands, view: &RenderView, world: &World, plan: &FramePlan) {
        if let (Some(shadow_map), Some(cascades)) = (&self.shadow_map, &plan.cascades) {
            shadow_map.draw(commands, view, world, &plan.poses, cascades);
        }
    }

    pub fn start_shadow_map(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        plan: &FramePlan,
    ) -> Option<SplitBarrier> {
        Some(self.shadow_map.as_ref()?.start_drawing(commands, view, world, &plan.poses, plan.cascades.as_ref()?))
    }

    /// Draws the opaque objects into the visibility buffer, if the scene has any.
    pub fn rasterise(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        poses: &[ObjectPose],
        view_plan: &ViewPlan,
    ) -> Option<ObjectSet> {
        self.opaque.as_ref().map(|opaque| opaque.rasterise(commands, view, world, poses, view_plan.order.opaque()))
    }

    /// Shades the opaque objects that were rasterised as `drawn`, and lights them and the floor.
    pub fn shade_surfaces(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        poses: &[ObjectPose],
        view_plan: &ViewPlan,
        drawn: Option<ObjectSet>,
    ) -> Result<()> {
        if let (Some(opaque), Some(drawn)) = (&self.opaque, &drawn) {
            opaque.fill_gbuffer(commands, view, world, view_plan.order.opaque(), drawn);
        }

        let mut light = self.light.as_mut().filter(|_| shows_traced_light(view.diagnostic));
        let mut traced = None;
        if let Some(light) = &mut light {
            let object_pixels = drawn.as_ref().map(|drawn| drawn.pixels.clone());
            traced = Some(light.trace(commands, view, world, poses, object_pixels)?);
        }
        if let Some(opaque) = &mut self.opaque {
            opaque.light(commands, view, world, traced)?;
        }
        if let Some(traced) = traced {
            self.backdrop.shade_floor(commands, view, traced);
        }
        if let Some(light) = light {
            light.reflect(commands, view, world)?;
        }

        if let (Some(opaque), Some(drawn)) = (&mut self.opaque, &drawn) {
            opaque.draw_haze(commands, view, world, poses, drawn)?;
        }
        Ok(())
    }

    /// Draws the scene as a mirror floor shows it. The clouds in the mirror come from the environment map.
    pub fn draw_reflection(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        plan: &FramePlan,
        view_plan: &ViewPlan,
    ) -> Result<()> {
        let drawn = self.rasterise(commands, view, world, &plan.poses, view_plan);
        self.backdrop.draw(commands, view);
        self.shade_surfaces(commands, view, world, &plan.poses, view_plan, drawn)?;
        if let Some(particles) = &mut self.particles {
            particles.prepare(commands, view);
        }
        self.draw_back_to_front(commands, view, world, &plan.poses, view_plan)?;
        self.draw_sprites(commands, view, &plan.request)
    }

    /// Draws the particles, and shows TAA which pixels they change.
    pub fn draw_sprites(&mut self, commands: &mut Commands, view: &RenderView, request: &Request) -> Result<()> {
        let Some(particles) = &mut self.particles else { return Ok(()) };
        let accumulation = request.sampling.accumulation();
        self.post.mark_sprites(commands, view, accumulation, MaskMoment::BeforeSprites)?;
        particles.draw(commands, view)?;
        self.post.mark_sprites(commands, view, accumulation, MaskMoment::AfterSprites)
    }

    /// Draws the objects that show what is behind them.
    pub fn draw_back_to_front(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        poses: &[ObjectPose],
        view_plan: &ViewPlan,
    ) -> Result<()> {
        let arranged = match &mut self.transmissive {
            Some(transmissive) => transmissive.arrange(commands.frames, view, world, &view_plan.order),
            None => Vec::new(),
        };
        let mut transmissive_runs = arranged.iter();
        for run in view_plan.order.sorted_runs() {
            // A blended glTF material goes through the visibility buffer by itself.
            if run[0].material.uses_visibility_buffer() {
                let opaque = self.opaque.as_mut().expect("the scene has an opaque object");
                let drawn = opaque.rasterise(commands, view, world, poses, run);
                opaque.fill_gbuffer(commands, view, world, run, &drawn);
                opaque.light(commands, view, world, None)?;
            } else {
                let transmissive = self.transmissive.as_mut().expect("the scene has a transmissive object");
                transmissive.draw(commands, view, world, transmissive_runs.next().expect("each run was arranged"))?;
            }
        }
        Ok(())
    }

    pub fn clouds(&mut self) -> Option<&mut Cloudscape> {
        self.sky.as_mut()?.clouds.as_mut()
    }

    pub fn light_maps<'a>(&'a self, environment: &'a EnvironmentMap) -> LightMaps<'a> {
        LightMaps {
            environment,
            sky: self.sky.as_ref(),
            sun_shadow: self.shadow_map.as_ref().map(|shadow_map| &shadow_map.image),
        }
    }
}

/// What stops the clouds' rays, once the opaque objects have been rasterised.
pub(super) fn occluders(drawn: Option<&ObjectSet>) -> Occluders<'_> {
    drawn.map_or(Occluders::None, |drawn| Occluders::Rasterised {
        z_buffer: &drawn.z_buffer,
        pixels: drawn.pixels.clone(),
    })
}
