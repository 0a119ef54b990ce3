//! The fixed-step simulation. Its ping-pong state never leaves the compute queue.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::constants::shader_features;
use super::ranges::{EmitterRange, SlotLayout};
use crate::gpu::blocks::{EmitterConstants, InterpolatePush, SimulatePush};
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Constants, Descriptor, DescriptorSet, Device, Memory, PerFrame, Pipeline,
    Stage, Workload, per_frame, shaders,
};
use crate::scene::Time;

/// A seek takes many steps in one dispatch, but not so many that a single workgroup would run for long.
const MAX_STEPS_PER_DISPATCH: i64 = 64;
/// An estimate of the work of moving one particle by one step, curl noise included.
const WORK_PER_STEP: u64 = 16;
/// The distance between two emitters' constants. A uniform block may have to start on 256 bytes.
const EMITTER_STRIDE: usize = size_of::<EmitterConstants>().next_multiple_of(256);

pub(super) struct Simulation {
    buffers: Buffers,
    /// The constants of all the emitters, as each frame's uniform buffer must hold them.
    emitter_bytes: Vec<u8>,
    /// The key in `step_pipelines` of each emitter range.
    features: Vec<Constants>,
    /// No particle's state depends on more steps than these.
    history_steps: i64,
    step_pipelines: BTreeMap<Constants, Pipeline>,
    interpolate_pipeline: Pipeline,
}

/// All that depends on the layout of the slots.
struct Buffers {
    sides: [StateSide; 2],
    /// Each emitter range has two sets 1. The first steps into side 0, and the second into side 1.
    state_sets: Vec<[DescriptorSet; 2]>,
    emitters: PerFrame<EmitterUniforms>,
    newest_side: usize,
    /// The step that the newest side is at, if it holds any. The other side is one step behind.
    step: Option<i64>,
}

/// One side of the ping-pong state.
struct StateSide {
    position_age: Buffer,
    velocity_life: Buffer,
}

/// One frame's copy of the emitters' constants. An edit must not write the copy that a frame in flight is reading.
struct EmitterUniforms {
    buffer: Buffer,
    /// Each emitter range has a set 0 with its own block.
    sets: Vec<DescriptorSet>,
    is_stale: bool,
}

impl Simulation {
    pub fn new(device: &Rc<Device>, ranges: &[EmitterRange], layout: &SlotLayout) -> Result<Self> {
        let mut simulation = Self {
            buffers: Buffers::new(device, layout)?,
            emitter_bytes: Vec::new(),
            features: Vec::new(),
            history_steps: 0,
            step_pipelines: BTreeMap::new(),
            interpolate_pipeline: Pipeline::compute(device, &shaders::PARTICLES_INTERPOLATE_COMP)?,
        };
        simulation.set_emitters(device, ranges)?;
        Ok(simulation)
    }

    /// Makes the buffers anew for another layout, and keeps the pipelines.
    pub fn reallocate(&mut self, device: &Rc<Device>, layout: &SlotLayout) -> Result<()> {
        self.buffers = Buffers::new(device, layout)?;
        Ok(())
    }

    /// Takes the constants of `ranges`. If they have changed, the next frame replays the simulation from them.
    /// It compiles a pipeline only for a mix of features that no emitter has had before.
    pub fn set_emitters(&mut self, device: &Rc<Device>, ranges: &[EmitterRange]) -> Result<()> {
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

        self.features = ranges.iter().map(|range| shader_features(&range.constants)).collect();
        for features in &self.features {
            if !self.step_pipelines.contains_key(features) {
                let pipeline = Pipeline::specialized(device, &shaders::PARTICLES_SIMULATE_COMP, features)?;
                self.step_pipelines.insert(features.clone(), pipeline);
            }
        }
        Ok(())
    }

    pub fn forget_state(&mut self) {
        self.buffers.step = None;
    }

    /// Brings the two sides to the steps just before and just after `time`. Every particle alive then was born within
    /// `history_steps`, so a seek or a replay starts that far back, whatever the buffers hold.
    pub fn advance(&mut self, commands: &mut Commands, ranges: &[EmitterRange], time: Time) {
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
            // The last step goes alone, which leaves the one before it on the other side.
            let next = if step + 1 == target { target } else { (step + MAX_STEPS_PER_DISPATCH).min(target - 1) };
            self.take_steps(commands, ranges, step..next);
            step = next;
        }
        self.buffers.step = Some(target);
    }

    fn take_steps(&mut self, commands: &mut Commands, ranges: &[EmitterRange], steps: Range<i64>) {
        self.buffers.newest_side = 1 - self.buffers.newest_side;
        let Buffers { sides, state_sets, emitters, newest_side, .. } = &self.buffers;
        let emitter_sets = &emitters[commands.frames.slot()].sets;
        let written = [&sides[*newest_side].position_age, &sides[*newest_side].velocity_life];

        commands.barrier(
            "particles.reuse-state",
            "This step overwrites the older side, once the last step and the last interpolation have read it. \
             A range that nothing read since it was written needs that write made visible too.",
            written.map(|buffer| {
                buffer
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            }),
        );

        // A margin of two steps leaves both sides defined whenever a slot is drawn.
        let from = Time::from_ticks(steps.start - 2);
        let to = Time::from_ticks(steps.end + 2);
        let work_per_slot = WORK_PER_STEP * (steps.end - steps.start) as u64;
        commands.compute_pass("particles.simulate", |pass| {
            for (index, range) in ranges.iter().enumerate() {
                let slots = range.live_slots(from, to);
                if slots.is_empty() {
                    continue;
                }
                let pipeline = &self.step_pipelines[&self.features[index]];
                let sets = [&emitter_sets[index], &state_sets[index][*newest_side]];
                let push = SimulatePush {
                    slots: UVec2::new(slots.start, slots.end),
                    old_step: steps.start as i32,
                    new_step: steps.end as i32,
                };
                pass.dispatch(pipeline, &sets, &push, Workload::row(slots.len() as u32, work_per_slot));
            }
        });

        commands.barrier(
            "particles.simulate-to-read",
            "The interpolation and the next step read the state that this step stored.",
            written.map(|buffer| {
                buffer
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ)
            }),
        );
    }

    /// Writes the sprites that are live at `time`. `sprite_sets` has a set for each range.
    pub fn interpolate(
        &self,
        commands: &mut Commands,
        ranges: &[EmitterRange],
        sprite_sets: &[DescriptorSet],
        time: Time,
    ) {
        let seconds_to_new_step = (Time::from_ticks(time.next_tick()).seconds() - time.seconds()) as f32;
        commands.compute_pass("particles.interpolate", |pass| {
            for (index, range) in ranges.iter().enumerate() {
                let slots = range.live_slots(time, time);
                if slots.is_empty() {
                    continue;
                }
                let sets = [&self.buffers.state_sets[index][self.buffers.newest_side], &sprite_sets[index]];
                let push = InterpolatePush {
                    slots: UVec2::new(slots.start, slots.end),
                    seed: range.seed(),
                    strand_length: range.layer.strand(),
                    seconds_to_new_step,
                };
                let work = Workload::row(slots.len() as u32, WORK_PER_STEP);
                pass.dispatch(&self.interpolate_pipeline, &sets, &push, work);
            }
        });
    }
}

impl Buffers {
    fn new(device: &Rc<Device>, layout: &SlotLayout) -> Result<Self> {
        let sides = [StateSide::new(device, layout, 0)?, StateSide::new(device, layout, 1)?];
        let mut state_sets = Vec::new();
        for slots in &layout.reserved {
            let into_first = state_set(device, &sides[1], &sides[0], slots)?;
            let into_second = state_set(device, &sides[0], &sides[1], slots)?;
            state_sets.push([into_first, into_second]);
        }
        let emitters = per_frame(|frame_slot| EmitterUniforms::new(device, layout.reserved.len(), frame_slot))?;
        Ok(Self { sides, state_sets, emitters, newest_side: 0, step: None })
    }
}

impl StateSide {
    fn new(device: &Rc<Device>, layout: &SlotLayout, side: usize) -> Result<Self> {
        let bytes = layout.total_slots() * size_of::<[f32; 4]>();
        let buffer = |name: String| Buffer::new(device, &name, bytes, BufferUsage::STORAGE_BUFFER, Memory::Device);
        Ok(Self {
            position_age: buffer(format!("particles.position-age[{side}]"))?,
            velocity_life: buffer(format!("particles.velocity-life[{side}]"))?,
        })
    }
}

/// Makes set 1 of `state.glsl`. It reaches only one range's slots, so no layer can touch another's state.
fn state_set(device: &Rc<Device>, old: &StateSide, new: &StateSide, slots: &Range<usize>) -> Result<DescriptorSet> {
    let slice_of = |buffer: &Buffer| Descriptor::Buffer(buffer.slice::<[f32; 4]>(slots.clone()));
    let descriptors = [
        ("old_position_age", slice_of(&old.position_age)),
        ("old_velocity_life", slice_of(&old.velocity_life)),
        ("new_position_age", slice_of(&new.position_age)),
        ("new_velocity_life", slice_of(&new.velocity_life)),
    ];
    DescriptorSet::new(device, &shaders::PARTICLES_INTERPOLATE_COMP, 1, &descriptors)
}

impl EmitterUniforms {
    fn new(device: &Rc<Device>, range_count: usize, frame_slot: usize) -> Result<Self> {
        let name = format!("particles.emitters[{frame_slot}]");
        let bytes = range_count * EMITTER_STRIDE;
        let buffer = Buffer::new(device, &name, bytes, BufferUsage::UNIFORM_BUFFER, Memory::Upload)?;
        let mut sets = Vec::new();
        for index in 0..range_count {
            let block = Descriptor::Buffer(buffer.slice::<[u8; EMITTER_STRIDE]>(index..index + 1));
            sets.push(DescriptorSet::new(device, &shaders::PARTICLES_SIMULATE_COMP, 0, &[("emitter", block)])?);
        }
        Ok(Self { buffer, sets, is_stale: true })
    }
}
