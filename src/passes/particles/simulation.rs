//! The ping-pong state, which never leaves the compute queue.

use std::ops::Range;

use anyhow::Result;
use bytemuck::Zeroable;

use super::layers::PlacedLayer;
use crate::gpu::blocks::{InterpolatePush, ParticleLayer, SimulatePush};
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Descriptor, DescriptorSet, Frames, Memory, Pipeline, Stage, shaders,
};
use crate::scene::Time;

/// A seek takes many steps in one dispatch, but not so many that a driver's watchdog would bite.
const MOST_STEPS_AT_ONCE: i64 = 64;

/// A uniform block may have to start on 256 bytes.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, Zeroable)]
struct AlignedLayer(ParticleLayer, [u32; (256 - size_of::<ParticleLayer>()) / 4]);

pub struct Simulation {
    /// Each side holds position and age, then velocity and lifespan.
    sides: [[Buffer; 2]; 2],
    /// For each layer, the set that steps into side 0 and the one that steps into side 1.
    sets: Vec<[DescriptorSet; 2]>,
    newest_side: usize,
    /// The step that the newest side is at. The other is one step behind.
    step: Option<i64>,
    /// No particle remembers more steps than these.
    memory: i64,
    simulate: Pipeline,
    interpolate: Pipeline,
    _constants: Buffer,
}

impl Simulation {
    pub fn new(frames: &mut Frames, layers: &[PlacedLayer], slots: usize) -> Result<Self> {
        let device = frames.device.clone();
        let buffer = |name: String| {
            Buffer::new(&device, &name, slots * size_of::<[f32; 4]>(), BufferUsage::STORAGE_BUFFER, Memory::Device)
        };
        let side = |side| {
            anyhow::Ok([
                buffer(format!("particles.position-age[{side}]"))?,
                buffer(format!("particles.velocity-life[{side}]"))?,
            ])
        };
        let sides = [side(0)?, side(1)?];

        let aligned: Vec<_> = layers.iter().map(|layer| AlignedLayer(layer.constants(), Zeroable::zeroed())).collect();
        let constants = frames.uniform("particles.layers", &aligned)?;
        let simulate = Pipeline::compute(&device, &shaders::PARTICLES_SIMULATE_COMP)?;
        // A set reaches only its own layer's slots, so no layer can touch another's state.
        let set = |index: usize, new: usize| {
            let slice = |side: usize, part: usize| {
                Descriptor::Buffer(sides[side][part].slice::<[f32; 4]>(layers[index].slots.clone()))
            };
            let descriptors = [
                ("layer", Descriptor::Buffer(constants.slice::<AlignedLayer>(index..index + 1))),
                ("old_position_age", slice(1 - new, 0)),
                ("old_velocity_life", slice(1 - new, 1)),
                ("new_position_age", slice(new, 0)),
                ("new_velocity_life", slice(new, 1)),
            ];
            simulate.set(1, &descriptors)
        };
        let longest_life = layers.iter().map(|placed| placed.layer.life.1).fold(0.0, f64::max);
        Ok(Self {
            sets: (0..layers.len()).map(|index| Ok([set(index, 0)?, set(index, 1)?])).collect::<Result<_>>()?,
            sides,
            newest_side: 0,
            step: None,
            memory: Time::from_seconds(longest_life).next_tick() + 3,
            simulate,
            interpolate: Pipeline::compute(&device, &shaders::PARTICLES_INTERPOLATE_COMP)?,
            _constants: constants,
        })
    }

    /// Brings the two sides to the steps on either side of `time`. Every particle alive then was born
    /// within `memory` steps, so a seek in either direction starts from there, whatever the buffers hold.
    pub fn advance(&mut self, commands: &mut Commands, layers: &[PlacedLayer], time: Time) {
        let target = time.next_tick();
        let recent = target - self.memory..=target;
        let mut step = self.step.filter(|step| recent.contains(step)).unwrap_or(*recent.start());
        while step < target {
            // The last step goes alone, which leaves the one before it on the other side.
            let next = (step + MOST_STEPS_AT_ONCE).min(target - 1).max(step + 1);
            self.take_steps(commands, layers, step..next);
            step = next;
        }
        self.step = Some(target);
    }

    fn take_steps(&mut self, commands: &mut Commands, layers: &[PlacedLayer], steps: Range<i64>) {
        self.newest_side = 1 - self.newest_side;
        let written = self.sides[self.newest_side].each_ref();
        commands.barrier(
            "particles.reuse-state",
            "This step overwrites the older side, which the last step and the last interpolation read. \
             A write after a read needs only an execution dependency.",
            written.map(|buffer| {
                buffer.barrier().src(Stage::COMPUTE_SHADER, Access::NONE).dst(Stage::COMPUTE_SHADER, Access::NONE)
            }),
        );
        let push = SimulatePush { first: steps.start as i32, last: steps.end as i32 };
        // With a margin, both sides are defined whenever a layer is drawn.
        let (from, to) = (Time::from_ticks(steps.start - 2), Time::from_ticks(steps.end + 2));
        commands.compute_pass("particles.simulate", |pass| {
            for (placed, sets) in layers.iter().zip(&self.sets).filter(|(placed, _)| placed.is_alive_during(from, to)) {
                pass.dispatch(&self.simulate, &[&sets[self.newest_side]], &push, placed.layer.count);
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

    /// Writes the sprites of the layers that are alive at `time`, through one of `outputs` each.
    pub fn interpolate(&self, commands: &mut Commands, layers: &[PlacedLayer], outputs: &[DescriptorSet], time: Time) {
        let push = InterpolatePush { lead: (Time::from_ticks(time.next_tick()).seconds() - time.seconds()) as f32 };
        commands.compute_pass("particles.interpolate", |pass| {
            for (index, placed) in layers.iter().enumerate().filter(|(_, placed)| placed.is_alive_during(time, time)) {
                let sets = [&self.sets[index][self.newest_side], &outputs[index]];
                pass.dispatch(&self.interpolate, &sets, &push, placed.layer.count);
            }
        });
    }
}
