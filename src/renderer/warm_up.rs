//! The frames before a still that only fill the clouds' history.

use anyhow::Result;

use super::effects::Effects;
use super::request::FrameKind;
use super::steps::occluders;
use super::{Renderer, Request, SkyLighting};
use crate::gpu::{Frames, Queue};

impl Renderer {
    /// The earlier frames that fill the clouds' history, so that `request` looks as it would in a running film.
    /// Draw each with [`Self::draw_warm_up`].
    pub fn warm_up(&self, request: &Request) -> Vec<Request> {
        let Some(clouds) = self.effects.passes.sky.as_ref().and_then(|sky| sky.clouds.as_ref()) else {
            return Vec::new();
        };
        let times = clouds.warm_up_times(request.time, request.view);
        times.into_iter().map(|time| Request { pose: request.pose, ..Request::at(time) }).collect()
    }

    /// Records and submits a frame that only adds to the clouds' history. Call it within [`Frames::frame`].
    /// The clouds stop at the scene's depth, so that is drawn, but nothing is shaded.
    pub fn draw_warm_up(&mut self, frames: &mut Frames, request: &Request) -> Result<()> {
        let loaded = self.world.loaded.clone();
        let plan = self.plan(&loaded, request, FrameKind::WarmUp);
        self.write_tables(frames, &plan);
        let Self { world, environment, effects: Effects { targets, frame_sets, passes, .. }, .. } = self;
        let main = frame_sets.view(frames, &plan, &plan.main, targets);
        let renewed = passes.renew_sky(frames, frame_sets, environment, &plan)?;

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
}
