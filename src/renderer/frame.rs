//! One frame, from top to bottom. `steps.rs` has the steps that take several effects, and each effect's passes and
//! barriers are in its folder of `src/passes`.

use anyhow::Result;

use super::effects::Effects;
use super::plan::{FramePlan, PlanInputs};
use super::request::FrameKind;
use super::steps::{Passes, occluders};
use super::{Cutout, Renderer, Request, SkyLighting, Transmissive};
use crate::assets::LoadedScene;
use crate::gpu::{Frames, Queue};
use crate::passes::backdrop::Backdrop;
use crate::passes::clouds::{Cloudscape, Occluders};
use crate::passes::opaque::ShadowMap;

impl Renderer {
    /// Records and submits one frame. Call it within [`Frames::frame`].
    pub fn draw(&mut self, frames: &mut Frames, request: &Request) -> Result<()> {
        self.follow_material_curves(frames, request.time)?;
        self.prepare(frames, request)?;
        self.record(frames, request)
    }

    pub(super) fn record(&mut self, frames: &mut Frames, request: &Request) -> Result<()> {
        // The host works out what is due and from where, and writes that into this frame's tables and uniforms.
        let loaded = self.world.loaded.clone();
        let plan = self.plan(&loaded, request, FrameKind::of_picture(frames));
        self.write_tables(frames, &plan);
        let Self { world, environment, effects, .. } = self;
        let Effects { targets, frame_sets, passes, custom_passes } = effects;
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
        let renewed = passes.renew_sky(frames, frame_sets, environment, &plan)?;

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

    /// Steps what the host simulates, and plans the frame.
    pub(super) fn plan<'a>(&mut self, loaded: &'a LoadedScene, request: &Request, kind: FrameKind) -> FramePlan<'a> {
        let size = self.size();
        let Passes { transmissive, sky, shadow_map, .. } = &mut self.effects.passes;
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
    pub(super) fn write_tables(&mut self, frames: &mut Frames, plan: &FramePlan) {
        let Self { world, environment, effects: Effects { frame_sets, passes, .. }, .. } = self;
        if let Some(sky) = &mut passes.sky {
            sky.advance(frames, plan);
        }
        world.write_materials(frames);
        for view in plan.views() {
            world.write_objects(frames, view.slot(frames), view.camera.eye, &plan.poses);
        }
        world.write_ray_instances(frames, &plan.poses);
        world.remember_poses(&plan.poses);
        frame_sets.write(frames, world, plan, passes.light_maps(environment));
    }
}
