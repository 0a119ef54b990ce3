//! One frame, from top to bottom. Each step's passes and barriers are in its effect's folder of `src/passes`.

use anyhow::Result;

use super::frame_sets::{FrameSets, LightMaps};
use super::plan::{FramePlan, PlanInputs, ViewPlan};
use super::request::FrameKind;
use super::{Cutout, Renderer, Request, SkyLighting, Transmissive};
use crate::assets::LoadedScene;
use crate::gpu::{Commands, Frames, Queue, Signal, SplitBarrier};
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
    pub environment: EnvironmentMap,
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

impl Renderer {
    /// Records and submits one frame. Call it within [`Frames::frame`].
    pub fn draw(&mut self, frames: &mut Frames, request: &Request) -> Result<()> {
        self.follow_material_curves(frames, request.time)?;

        // The host works out what is due and from where, and writes that into this frame's tables and uniforms.
        let loaded = self.world.loaded.clone();
        let plan = self.plan(&loaded, request, FrameKind::Picture);
        self.write_tables(frames, &plan);
        let Self { world, targets, frame_sets, passes, custom_passes, .. } = self;
        let main = frame_sets.view(frames, &plan, &plan.main, targets);
        let reflection = plan.reflection.as_ref().map(|view| frame_sets.view(frames, &plan, view, targets));

        // The compute queue. Its work depends on nothing that is drawn, so it overlaps the frame before.
        let mut simulated = None;
        if let Some(particles) = &mut passes.particles {
            let mut commands = frames.commands("simulation", Queue::Compute)?;
            particles.simulate(&mut commands, world, request.time)?;
            simulated = Some(commands.submit()?);
        }

        // A few frames in each second also renew the clouds' shadow map, the sky's LUTs and the environment map there.
        let renewed = passes.renew_sky(frames, frame_sets, &plan)?;

        let mut commands = frames.commands("opaque", Queue::Graphics)?;
        SkyLighting::wait_for_renewal(&mut commands, renewed);
        world.skin(&mut commands, request.time);
        if let Some(transmissive) = &passes.transmissive {
            world.upload_deformed(&mut commands, &transmissive.deformed_bodies());
        }
        if let (Some(view), Some(view_plan)) = (&reflection, &plan.reflection) {
            // A mirror floor shows the whole scene, shadows and sprites included. That is drawn first, from under it.
            if let (Some(particles), Some(signal)) = (&mut passes.particles, simulated.take()) {
                particles.acquire(&mut commands, signal, &[view, &main], request.muted);
            }
            passes.draw_shadow_map(&mut commands, &main, world, &plan);
            passes.draw_reflection(&mut commands, view, world, &plan, view_plan)?;
        }

        // The backdrop needs the shadow map but not the visibility buffer, so a split barrier lets it run beside the
        // visibility pass. If clouds are marched next, the shadows wait, and run beside those.
        let clouds_come_first = plan.main.order.clouds_come_first;
        let marches_next = clouds_come_first && passes.clouds().is_some() && Cloudscape::marches_for(&main);
        let mut shadows_drawn = None;
        if passes.opaque.is_some() && reflection.is_none() && !marches_next {
            shadows_drawn = passes.start_shadow_map(&mut commands, &main, world, &plan);
        }
        let drawn = passes.rasterise(&mut commands, &main, world, &plan.poses, &plan.main);

        // The clouds' rays stop at what was just rasterised, and need nothing else of this frame. So the compute queue
        // marches them while this one draws the shadows and lights the scene.
        let mut marched = None;
        if let Some(clouds) = passes.clouds().filter(|_| marches_next) {
            clouds.prepare_march(&mut commands, &main, &loaded.scene, occluders(drawn.as_ref()))?;
            let prepared = commands.submit()?;
            marched = Some(clouds.march(frames, &main, prepared)?);
            commands = frames.commands("lighting", Queue::Graphics)?;
        }
        if reflection.is_some() {
            passes.backdrop.draw_over_reflection(&mut commands, &main);
        } else {
            match shadows_drawn {
                Some(split) => commands.wait_event(split),
                None => passes.draw_shadow_map(&mut commands, &main, world, &plan),
            }
            passes.backdrop.draw(&mut commands, &main);
        }
        passes.shade_surfaces(&mut commands, &main, world, &plan.poses, &plan.main, drawn)?;
        commands.submit()?;

        // A semaphore wait holds back its whole batch, so all that needs the compute queue is in a batch of its own.
        // A device with one queue needs no semaphore, and there `acquire` records a plain barrier.
        let mut commands = frames.commands("transmissive and post", Queue::Graphics)?;
        if let Some(particles) = &mut passes.particles {
            if let Some(signal) = simulated {
                particles.acquire(&mut commands, signal, &[&main], request.muted);
            }
            particles.prepare(&mut commands, &main);
        }
        if let Some(clouds) = passes.clouds().filter(|_| clouds_come_first) {
            clouds.draw(&mut commands, &main, marched)?;
        }
        passes.draw_back_to_front(&mut commands, &main, world, &plan.poses, &plan.main)?;

        // If cloud may lie in front of a transmissive object, the rays must stop at that too, and only start now.
        if let Some(clouds) = passes.clouds().filter(|_| !clouds_come_first) {
            if Cloudscape::marches_for(&main) {
                clouds.prepare_march(&mut commands, &main, &loaded.scene, Occluders::SceneDepth)?;
                let prepared = commands.submit()?;
                marched = Some(clouds.march(frames, &main, prepared)?);
                commands = frames.commands("post", Queue::Graphics)?;
            }
            clouds.draw(&mut commands, &main, marched)?;
        }
        if request.cutout == Some(Cutout::All) {
            passes.backdrop.cut_out(&mut commands, &main)?;
        }
        // Sprites write no depth to be blurred by, so they come after the blur.
        passes.post.defocus(&mut commands, &main)?;
        if request.cutout == Some(Cutout::Spells) {
            Backdrop::clear_color(&mut commands, &main);
        }
        passes.draw_sprites(&mut commands, &main, request)?;
        // A library user's own passes see the whole scene, while it is still linear radiance.
        custom_passes.draw(&mut commands, &main, &loaded.scene)?;
        passes.post.resolve_taa(&mut commands, &main, request.sampling.accumulation())?;
        if request.sampling.is_shown() {
            passes.post.bloom_and_tone_map(&mut commands, &main, request.bloom, request.cutout.is_some())?;
        }
        commands.submit()?;
        Ok(())
    }

    /// The earlier frames that fill the clouds' history, so that `request` looks as it would in a running film.
    /// Draw each with [`Self::draw_warm_up`].
    pub fn warm_up(&self, request: &Request) -> Vec<Request> {
        let Some(clouds) = self.passes.sky.as_ref().and_then(|sky| sky.clouds.as_ref()) else { return Vec::new() };
        let times = clouds.warm_up_times(request.time, request.view);
        times.into_iter().map(|time| Request { pose: request.pose, ..Request::at(time) }).collect()
    }

    /// Records and submits a frame that only adds to the clouds' history. Call it within [`Frames::frame`].
    /// The clouds stop at the scene's depth, so that is drawn, but nothing is shaded.
    pub fn draw_warm_up(&mut self, frames: &mut Frames, request: &Request) -> Result<()> {
        let loaded = self.world.loaded.clone();
        let plan = self.plan(&loaded, request, FrameKind::WarmUp);
        self.write_tables(frames, &plan);
        let Self { world, targets, frame_sets, passes, .. } = self;
        let main = frame_sets.view(frames, &plan, &plan.main, targets);
        let renewed = passes.renew_sky(frames, frame_sets, &plan)?;

        let mut commands = frames.commands("cloud warm-up", Queue::Graphics)?;
        SkyLighting::wait_for_renewal(&mut commands, renewed);
        world.skin(&mut commands, request.time);
        let drawn = passes.rasterise(&mut commands, &main, world, &plan.poses, &plan.main);
        // The plan has no casters, so this only clears the map that the backdrop samples.
        passes.draw_shadow_map(&mut commands, &main, world, &plan);
        passes.backdrop.draw(&mut commands, &main);
        if let (Some(opaque), Some(drawn)) = (&passes.opaque, &drawn) {
            opaque.classify(&mut commands, &main, world, drawn);
        }
        if let Some(clouds) = passes.clouds() {
            clouds.prepare_march(&mut commands, &main, &loaded.scene, occluders(drawn.as_ref()))?;
            let prepared = commands.submit()?;
            let marched = clouds.march(frames, &main, prepared)?;
            commands = frames.commands("cloud history", Queue::Graphics)?;
            clouds.draw(&mut commands, &main, Some(marched))?;
        }
        commands.submit()?;
        Ok(())
    }

    /// Steps what the host simulates, and plans the frame.
    fn plan<'a>(&mut self, loaded: &'a LoadedScene, request: &Request, kind: FrameKind) -> FramePlan<'a> {
        let size = self.size();
        let Passes { transmissive, sky, shadow_map, .. } = &mut self.passes;
        if let Some(transmissive) = transmissive {
            transmissive.seek(&loaded.scene, request.time);
        }
        let inputs = PlanInputs {
            loaded,
            deformed: &transmissive.as_ref().map_or(Vec::new(), Transmissive::deformed_bodies),
            quality: self.quality,
            objects: &self.world.objects,
            size,
            shadow_resolution: shadow_map.as_ref().map(ShadowMap::resolution),
            sky_schedule: sky.as_mut().map(|sky| &mut sky.schedule),
            transmissive_padding: &|object, pose| {
                transmissive.as_ref().map_or(0.0, |it| it.padding(loaded, object, pose))
            },
        };
        FramePlan::new(inputs, request, kind)
    }

    /// Writes all that the host gives the shaders of this frame.
    fn write_tables(&mut self, frames: &mut Frames, plan: &FramePlan) {
        let Self { world, frame_sets, passes, .. } = self;
        if let Some(sky) = &mut passes.sky {
            sky.advance(frames, plan);
        }
        world.write_materials(frames);
        for view in plan.views() {
            world.write_objects(frames, view.slot(frames), view.camera.eye, &plan.poses);
        }
        world.write_ray_instances(frames, &plan.poses);
        world.remember_poses(&plan.poses);
        frame_sets.write(frames, world, plan, passes.light_maps());
    }
}

impl Passes {
    /// Submits the renewal of the sky's lighting, in a frame that has one.
    fn renew_sky(&mut self, frames: &mut Frames, frame_sets: &FrameSets, plan: &FramePlan) -> Result<Option<Signal>> {
        let Some(sky) = self.sky.as_mut().filter(|_| plan.sky_renewal.is_some()) else { return Ok(None) };
        sky.renew(frames, frame_sets.for_sky_renewal(frames), &self.environment).map(Some)
    }

    fn draw_shadow_map(&self, commands: &mut Commands, view: &RenderView, world: &World, plan: &FramePlan) {
        if let (Some(shadow_map), Some(cascades)) = (&self.shadow_map, &plan.cascades) {
            shadow_map.draw(commands, view, world, &plan.poses, cascades);
        }
    }

    fn start_shadow_map(
        &self,
        commands: &mut Commands,
        view: &RenderView,
        world: &World,
        plan: &FramePlan,
    ) -> Option<SplitBarrier> {
        Some(self.shadow_map.as_ref()?.start_drawing(commands, view, world, &plan.poses, plan.cascades.as_ref()?))
    }

    /// Draws the opaque objects into the visibility buffer, if the scene has any.
    fn rasterise(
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
    fn shade_surfaces(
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
    fn draw_reflection(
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
    fn draw_sprites(&mut self, commands: &mut Commands, view: &RenderView, request: &Request) -> Result<()> {
        let Some(particles) = &mut self.particles else { return Ok(()) };
        let accumulation = request.sampling.accumulation();
        self.post.mark_sprites(commands, view, accumulation, MaskMoment::BeforeSprites)?;
        particles.draw(commands, view);
        self.post.mark_sprites(commands, view, accumulation, MaskMoment::AfterSprites)
    }

    /// Draws the objects that show what is behind them.
    fn draw_back_to_front(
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

    pub fn light_maps(&self) -> LightMaps<'_> {
        LightMaps {
            environment: &self.environment,
            sky: self.sky.as_ref(),
            sun_shadow: self.shadow_map.as_ref().map(|shadow_map| &shadow_map.image),
        }
    }
}

/// What stops the clouds' rays, once the opaque objects have been rasterised.
fn occluders(drawn: Option<&ObjectSet>) -> Occluders<'_> {
    drawn.map_or(Occluders::None, |drawn| Occluders::Rasterised {
        z_buffer: &drawn.z_buffer,
        pixels: drawn.pixels.clone(),
    })
}
