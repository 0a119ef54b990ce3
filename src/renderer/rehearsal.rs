//! Starts to compile the pipelines of a scene's frames while the scene loads, so that they compile side by side.

use anyhow::Result;
use glam::UVec2;

use super::{Accumulation, Quality, Renderer, Request, Sampling};
use crate::gpu::{Frames, Queue, RehearsedPipelines};
use crate::passes::environment::EnvironmentMap;
use crate::world::World;

/// The stand-in's images are never drawn into, so they are small.
const STAND_IN_SIZE: UVec2 = UVec2::new(128, 72);

/// What costs too much to load twice. The stand-in borrows these from the renderer that is being built.
pub(super) struct SharedParts {
    pub world: World,
    pub environment: EnvironmentMap,
}

impl Renderer {
    /// Rehearses each kind of frame with a stand-in for the effects, since those remember the frames that they record.
    /// A diagnostic view is left out: a scene may have dozens, and few are ever shown.
    pub(super) fn rehearse(
        frames: &mut Frames,
        shared: SharedParts,
        quality: Quality,
    ) -> Result<(SharedParts, RehearsedPipelines)> {
        frames.rehearse(|frames| {
            let mut commands = frames.commands("rehearsal", Queue::Graphics)?;
            let mut stand_in = Self::with_effects(&mut commands, shared, STAND_IN_SIZE, quality)?;
            commands.submit()?;

            let running = (0..2).map(|index| Sampling::Running { index, accumulation: Accumulation::Moving(0.2) });
            let samplings = [Sampling::Centre].into_iter().chain(Sampling::summed(2)).chain(running);
            for (ticks, sampling) in (0..).zip(samplings) {
                stand_in.draw(frames, &Request { sampling, ..Request::default() }.ticks_later(ticks))?;
            }

            let Self { mut world, passes, .. } = stand_in;
            world.forget_frames();
            Ok(SharedParts { world, environment: passes.environment })
        })
    }
}
