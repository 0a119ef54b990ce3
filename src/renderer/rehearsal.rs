//! Starts to compile the pipelines of a scene's frames before they are recorded, so that they compile side by side.
//!
//! A rehearsal records each kind of frame and issues nothing. It runs on stand-ins for the effects, since those remember
//! the frames that they record. One is held at load, after an edit that calls for other pipelines, and for each new look.

use anyhow::Result;
use glam::UVec2;

use super::effects::Effects;
use super::{Accumulation, Cutout, DiagnosticView, Quality, Renderer, Request, Sampling, Transmissive};
use crate::gpu::{Constants, Frames, KeptPipelines, Queue};
use crate::passes::environment::EnvironmentMap;
use crate::passes::light::has_clear_casters;
use crate::scene::ToneMap;
use crate::world::World;

/// The stand-ins' images are never drawn into, so they are small.
const STAND_IN_SIZE: UVec2 = UVec2::new(128, 72);

/// The part of a request that calls for pipelines of its own. The default is the plain picture.
#[derive(Clone, Copy, Default, PartialEq)]
struct Look {
    view: Option<DiagnosticView>,
    cutout: Option<Cutout>,
}

/// The looks that have been rehearsed, with their pipelines.
#[derive(Default)]
pub(super) struct Rehearsed {
    looks: Vec<Look>,
    pipelines: Vec<KeptPipelines>,
}

/// What picks the specializations of shaders, and can be edited without any effect being built anew.
#[derive(PartialEq)]
pub(super) struct ShaderChoices {
    tone_map: ToneMap,
    has_lens: bool,
    has_clear_casters: bool,
    clouds: Vec<Constants>,
    transmissive: Vec<Constants>,
}

impl Renderer {
    /// Starts to compile what each diagnostic view of the scene needs. A program that will show several calls this once.
    /// Otherwise a view is rehearsed just before its first frame.
    pub fn prepare_views(&mut self, frames: &mut Frames) -> Result<()> {
        let views = Self::views(&self.world.loaded.scene);
        self.rehearse_new(frames, views.into_iter().map(|view| Look { view: Some(view), cutout: None }))
    }

    /// Starts to compile what frames like `request` need, unless that has been done. [`Self::draw`] calls it too.
    pub fn prepare(&mut self, frames: &mut Frames, request: &Request) -> Result<()> {
        self.rehearse_new(frames, [Look { view: request.view, cutout: request.cutout }])
    }

    /// Makes a renderer whose effects are only stand-ins, and rehearses the plain picture with them.
    pub(super) fn rehearse_at_load(
        frames: &mut Frames,
        world: World,
        environment: EnvironmentMap,
        quality: Quality,
    ) -> Result<Self> {
        let looks = vec![Look::default()];
        let (renderer, pipelines) = frames.rehearse(|frames| {
            let effects = stand_ins(frames, &world, &environment, quality)?;
            let mut renderer = Self { quality, world, environment, effects, rehearsed: Rehearsed::default() };
            renderer.draw_each_kind_of_frame(frames, &looks)?;
            Ok(renderer)
        })?;
        Ok(Self { rehearsed: Rehearsed { looks, pipelines: vec![pipelines] }, ..renderer })
    }

    /// Rehearses the looks of `earlier` again, for an edited scene. Its pipelines stay alive until then, so those that are
    /// still needed are not compiled twice.
    pub(super) fn rehearse_again(&mut self, frames: &mut Frames, earlier: Rehearsed) -> Result<()> {
        let views = Self::views(&self.world.loaded.scene);
        let looks = earlier.looks.iter().filter(|look| look.view.is_none_or(|view| views.contains(&view)));
        self.rehearse_new(frames, looks.copied())
    }

    pub(super) fn shader_choices(&self) -> ShaderChoices {
        let scene = &self.world.loaded.scene;
        let passes = &self.effects.passes;
        let clouds = passes.sky.as_ref().and_then(|sky| sky.clouds.as_ref());
        let variants = |transmissive: &Transmissive| transmissive.variants(&self.world);
        ShaderChoices {
            tone_map: scene.picture.tone_map,
            has_lens: scene.camera.has_lens(),
            has_clear_casters: has_clear_casters(scene),
            clouds: clouds.map_or(Vec::new(), |clouds| clouds.variants()),
            transmissive: passes.transmissive.as_ref().map_or(Vec::new(), variants),
        }
    }

    fn rehearse_new(&mut self, frames: &mut Frames, looks: impl IntoIterator<Item = Look>) -> Result<()> {
        let looks: Vec<Look> = looks.into_iter().filter(|look| !self.rehearsed.looks.contains(look)).collect();
        if looks.is_empty() {
            return Ok(());
        }
        let ((), pipelines) = frames.rehearse(|frames| {
            let stand_ins = stand_ins(frames, &self.world, &self.environment, self.quality)?;
            let effects = std::mem::replace(&mut self.effects, stand_ins);
            let outcome = self.draw_each_kind_of_frame(frames, &looks);
            self.effects = effects;
            outcome
        })?;
        self.rehearsed.looks.extend(looks);
        self.rehearsed.pipelines.push(pipelines);
        Ok(())
    }

    fn draw_each_kind_of_frame(&mut self, frames: &mut Frames, looks: &[Look]) -> Result<()> {
        let running = (0..2).map(|index| Sampling::Running { index, accumulation: Accumulation::Moving(0.2) });
        let samplings: Vec<_> = [Sampling::Centre].into_iter().chain(Sampling::summed(2)).chain(running).collect();
        for &Look { view, cutout } in looks {
            for (ticks, &sampling) in (0..).zip(&samplings) {
                self.record(frames, &Request { sampling, view, cutout, ..Request::default() }.ticks_later(ticks))?;
            }
        }
        self.world.forget_frames();
        Ok(())
    }
}

fn stand_ins(frames: &mut Frames, world: &World, environment: &EnvironmentMap, quality: Quality) -> Result<Effects> {
    let mut commands = frames.commands("rehearsal", Queue::Graphics)?;
    let effects = Effects::new(&mut commands, world, environment, STAND_IN_SIZE, quality)?;
    commands.submit()?;
    Ok(effects)
}
