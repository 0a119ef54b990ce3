//! The fixed-step simulation. Its ping-pong state never leaves the compute queue.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::UVec2;

use super::constants::{meets_objects, shader_features};
use super::ranges::{EmitterRange, SlotLayout};
use super::scene_tables::SceneTables;
use super::state::{EMITTER_STRIDE, StateBuffers};
use crate::gpu::blocks::{EmitterConstants, InterpolatePush, RangeInScene, SimulatePush};
use crate::gpu::{Access, Commands, Constants, DescriptorSet, Device, Pipeline, Stage, Workload, shaders};
use crate::scene::Time;
use crate::world::World;

/// A seek takes many steps in one dispatch, but not so many that a single workgroup would run for long.
const MAX_STEPS_PER_DISPATCH: i64 = 64;
/// A step that sweeps a particle through the scene's BVHs counts as this many others.
const COST_OF_COLLIDING: i64 = 8;
/// An estimate of the work of moving one particle by one step, curl noise included.
const WORK_PER_STEP: u64 = 16;

pub(super) struct Simulation {
    buffers: StateBuffers,
    /// The constants of all the emitters, as each frame's uniform buffer must hold them.
    emitter_bytes: Vec<u8>,
    /// There is one for each emitter range.
    kernels: Vec<RangeKernel>,
    /// No particle's state depends on more steps than these.
    history_steps: i64,
    step_pipelines: BTreeMap<Constants, Pipeline>,
    interpolate_pipeline: Pipeline,
    /// `None` if no range meets the scene.
    scene: Option<InScene>,
}

/// How one emitter range is stepped.
struct RangeKernel {
    /// The key in `step_pipelines`.
    features: Constants,
    /// Where the scene's tables have what concerns the range, if it meets the scene.
    in_scene: Option<RangeInScene>,
}

/// What only the ranges that meet the scene need.
struct InScene {
    tables: SceneTables,
    interpolate_pipeline: Pipeline,
}

impl Simulation {
    pub fn new(device: &Rc<Device>, world: &World, ranges: &[Rc<EmitterRange>], layout: &SlotLayout) -> Result<Self> {
        let mut scene = None;
        if ranges.iter().any(|range| range.meets_scene) {
            let interpolate_pipeline = Pipeline::compute(device, &shaders::PARTICLES_INTERPOLATE_IN_SCENE_COMP)?;
            scene = Some(InScene { tables: SceneTables::new(device, world)?, interpolate_pipeline });
        }
        let mut simulation = Self {
            buffers: StateBuffers::new(device, ranges, layout)?,
            emitter_bytes: Vec::new(),
            kernels: Vec::new(),
            history_steps: 0,
            step_pipelines: BTreeMap::new(),
            interpolate_pipeline: Pipeline::compute(device, &shaders::PARTICLES_INTERPOLATE_COMP)?,
            scene,
        };
        simulation.set_emitters(device, ranges)?;
        Ok(simulation)
    }

    /// Makes the buffers anew for another layout, and keeps the pipelines.
    pub fn reallocate(&mut self, device: &Rc<Device>, ranges: &[Rc<EmitterRange>], layout: &SlotLayout) -> Result<()> {
        self.buffers = StateBuffers::new(device, ranges, layout)?;
        Ok(())
    }

    /// Takes an edit of the objects or the stages. The next frame replays the simulation among them.
    pub fn set_world(&mut self, device: &Rc<Device>, world: &World) -> Result<()> {
        self.forget_state();
        self.scene.as_mut().map_or(Ok(()), |scene| scene.tables.update(device, world))
    }

    /// Takes the constants of `ranges`. If they have changed, the next frame replays the simulation from them.
    /// It compiles a pipeline only for a mix of features that no emitter has had before.
    pub fn set_emitters(&mut self, device: &Rc<Device>, ranges: &[Rc<EmitterRange>]) -> Result<()> {
        self.kernels = ranges.iter().map(|range| self.kernel_of(range)).collect();
        for (range, RangeKernel { features, .. }) in ranges.iter().zip(&self.kernels) {
            if !self.step_pipelines.contains_key(features) {
                let pipeline = Pipeline::specialized(device, range.simulation_shader(), features)?;
                self.step_pipelines.insert(features.clone(), pipeline);
            }
        }

        let mut bytes = vec![0; ranges.len() * EMITTER_STRIDE];
        for (block, range) in bytes.chunks_mut(EMITTER_STRIDE).zip(ranges) {
            block[..size_of::<EmitterConstants>()].copy_from_slice(bytemuck::bytes_of(&range.constants));
        }
        if bytes == self.emitter_bytes {
            return Ok(());
        }
        self.emitter_bytes = bytes;
        self.forget_state();
        for uniforms in &mut self.buffers.emitters {
            uniforms.is_stale = true;
        }

        let max_duration = ranges.iter().map(|range| range.constants.max_duration).fold(0.0, f32::max);
        self.history_steps = Time::from_seconds(max_duration.into()).next_tick() + 3;
        Ok(())
    }

    fn kernel_of(&self, range: &EmitterRange) -> RangeKernel {
        let features = shader_features(&range.constants);
        let Some(scene) = self.scene.as_ref().filter(|_| range.meets_scene) else {
            return RangeKernel { features, in_scene: None };
        };
        let colliders = &scene.tables.colliders;
        let starts_on_surface = range.eldest.emitter.surface().is_some();
        let collides = meets_objects(&range.constants);
        let reads_meshes = starts_on_surface || collides;
        let features = features
            .with("STARTS_ON_SURFACE", starts_on_surface)
            .with("MEETS_OBJECTS", collides)
            .with("HAS_DEFORMED_MESHES", reads_meshes && colliders.has_deformed_meshes())
            .with("HAS_HOLES", reads_meshes && colliders.has_holes);
        RangeKernel { features, in_scene: Some(colliders.describe(&range.flight, &range.eldest)) }
    }

    pub fn forget_state(&mut self) {
        self.buffers.step = None;
    }

    /// Brings the two sides to the steps just before and just after `time`. Every particle alive then was born within
    /// `history_steps`, so a seek or a replay starts that far back, whatever the buffers hold.
    pub fn advance(
        &mut self,
        commands: &mut Commands,
        world: &World,
        ranges: &[Rc<EmitterRange>],
        time: Time,
    ) -> Result<()> {
        if let Some(scene) = &mut self.scene {
            scene.tables.begin_frame(commands);
        }
        let uniforms = &mut self.buffers.emitters[commands.frames.slot()];
        if uniforms.is_stale {
            commands.frames.write(&mut uniforms.buffer, &self.emitter_bytes);
            uniforms.is_stale = false;
        }

        let target = time.next_tick();
        let replay_start = target - self.history_steps;
        let mut step = match self.buffers.step {
            Some(step) if (replay_start..=target).contains(&step) => step,
            _ => replay_start,
        };
        while step < target {
            let mut next = end_of_dispatch(ranges, step..target);
            let reads_tables = ranges.iter().any(|range| range.meets_scene && !slots_for(range, step..next).is_empty());
            if let Some(scene) = self.scene.as_mut().filter(|_| reads_tables) {
                next = next.min(scene.tables.cover(commands, world, step..target)?);
            }
            self.take_steps(commands, ranges, step..next, replay_start);
            step = next;
        }
        self.buffers.step = Some(target);
        Ok(())
    }

    fn take_steps(
        &mut self,
        commands: &mut Commands,
        ranges: &[Rc<EmitterRange>],
        steps: Range<i64>,
        replay_start: i64,
    ) {
        self.buffers.newest_side = 1 - self.buffers.newest_side;
        let StateBuffers { sides, state_sets, emitters, newest_side, .. } = &self.buffers;
        let frame_slot = commands.frames.slot();
        let written = &sides[*newest_side];

        commands.barrier(
            "particles.reuse-state",
            "This step overwrites the older side, once the last step and the last interpolation have read it. \
             A range that nothing read since it was written needs that write made visible too.",
            written.buffers().map(|buffer| {
                buffer
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            }),
        );

        let tables = self.scene.as_ref().map(|scene| &scene.tables);
        commands.compute_pass("particles.simulate", |pass| {
            for (index, range) in ranges.iter().enumerate() {
                let slots = slots_for(range, steps.clone());
                if slots.is_empty() {
                    continue;
                }
                let kernel = &self.kernels[index];
                let mut sets = vec![&emitters[frame_slot].sets[index], &state_sets[index][*newest_side].simulate];
                let mut push = SimulatePush {
                    slots: UVec2::new(slots.start, slots.end),
                    old_step: steps.start as i32,
                    new_step: steps.end as i32,
                    ..Zeroable::zeroed()
                };
                if let (Some(tables), Some(in_scene)) = (tables, kernel.in_scene) {
                    sets.push(&tables.of_frame(frame_slot).simulate_set);
                    push.replay_start = replay_start as i32;
                    push.first_block_step = tables.first_step() as i32;
                    push.tables = tables.colliders.layout;
                    push.range = in_scene;
                }
                let work_per_slot = WORK_PER_STEP * (step_cost(range) * (steps.end - steps.start)) as u64;
                let work = Workload::row(slots.len() as u32, work_per_slot);
                pass.dispatch(&self.step_pipelines[&kernel.features], &sets, &push, work);
            }
        });

        // The state is read as texel buffers, and such a fetch counts as a sampled read.
        commands.barrier(
            "particles.simulate-to-read",
            "The interpolation and the next step read the state that this step stored.",
            written.buffers().map(|buffer| {
                buffer
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
            }),
        );
    }

    /// Writes the sprites that are live at `time`. `sprite_sets` has a set for each range.
    pub fn interpolate(
        &self,
        commands: &mut Commands,
        ranges: &[Rc<EmitterRange>],
        sprite_sets: &[DescriptorSet],
        time: Time,
    ) {
        let seconds_to_new_step = (Time::from_ticks(time.next_tick()).seconds() - time.seconds()) as f32;
        let frame_slot = commands.frames.slot();
        commands.compute_pass("particles.interpolate", |pass| {
            for (index, range) in ranges.iter().enumerate() {
                let slots = range.live_slots(time, time);
                if slots.is_empty() {
                    continue;
                }
                let mut pipeline = &self.interpolate_pipeline;
                let state_sets = &self.buffers.state_sets[index][self.buffers.newest_side];
                let mut sets = vec![&state_sets.interpolate, &sprite_sets[index]];
                let mut push = InterpolatePush {
                    slots: UVec2::new(slots.start, slots.end),
                    seed: range.seed(),
                    strand_length: range.layer.strand(),
                    seconds_to_new_step,
                    first_sample: -1,
                };
                if let (Some(scene), Some(in_scene)) = (&self.scene, self.kernels[index].in_scene) {
                    pipeline = &scene.interpolate_pipeline;
                    sets.push(&scene.tables.of_frame(frame_slot).interpolate_set);
                    if range.is_tinted() {
                        push.first_sample = in_scene.first_sample;
                    }
                }
                let work = Workload::row(slots.len() as u32, WORK_PER_STEP);
                pass.dispatch(pipeline, &sets, &push, work);
            }
        });
    }
}

/// The slots that `steps` must move. A margin of two steps leaves both sides defined whenever a slot is drawn.
fn slots_for(range: &EmitterRange, steps: Range<i64>) -> Range<u32> {
    range.live_slots(Time::from_ticks(steps.start - 2), Time::from_ticks(steps.end + 2))
}

fn step_cost(range: &EmitterRange) -> i64 {
    if meets_objects(&range.constants) { COST_OF_COLLIDING } else { 1 }
}

/// The step at which a dispatch ends, if it starts on `steps`.
fn end_of_dispatch(ranges: &[Rc<EmitterRange>], steps: Range<i64>) -> i64 {
    // The last step goes alone, which leaves the one before it on the other side.
    if steps.start + 1 == steps.end {
        return steps.end;
    }
    let longest = steps.start..(steps.start + MAX_STEPS_PER_DISPATCH).min(steps.end - 1);
    let live = ranges.iter().filter(|range| !slots_for(range, longest.clone()).is_empty());
    let cost = live.map(|range| step_cost(range)).max().unwrap_or(1);
    longest.end.min(steps.start + MAX_STEPS_PER_DISPATCH / cost)
}
