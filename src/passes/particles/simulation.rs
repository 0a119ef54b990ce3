//! The ping-pong state, which never leaves the compute queue.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use glam::UVec2;

use super::bands::Band;
use super::constants::features;
use crate::gpu::blocks::{InterpolatePush, ParticleBand, SimulatePush};
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Constants, Descriptor, DescriptorSet, Frames, Memory, Pipeline, Stage,
    Workload, shaders,
};
use crate::scene::Time;

/// A seek takes many steps in one dispatch, but not so many that a single workgroup would run for long.
const MAX_STEPS_AT_ONCE: i64 = 64;
/// An estimate of the work of moving one particle by one tick, curl noise included.
const WORK_PER_TICK: u64 = 16;

/// A uniform block may have to start on 256 bytes.
const BAND_BYTES: usize = size_of::<ParticleBand>().next_multiple_of(256);

pub struct Simulation {
    /// Each side holds position and age, then velocity and lifespan.
    sides: [[Buffer; 2]; 2],
    /// For each band, its features, and the sets that step into side 0 and into side 1.
    sets: Vec<(Constants, [DescriptorSet; 2])>,
    newest_side: usize,
    /// The step that the newest side is at. The other is one step behind.
    step: Option<i64>,
    /// No particle remembers more steps than these.
    memory: i64,
    simulate: BTreeMap<Constants, Pipeline>,
    interpolate: Pipeline,
    _constants: Buffer,
}

impl Simulation {
    pub fn new(frames: &mut Frames, bands: &[Band], slots: usize) -> Result<Self> {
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

        let mut bytes = vec![0; bands.len() * BAND_BYTES];
        for (block, band) in bytes.chunks_mut(BAND_BYTES).zip(bands) {
            block[..size_of::<ParticleBand>()].copy_from_slice(bytemuck::bytes_of(&band.constants));
        }
        let constants = frames.uniform("particles.bands", &bytes)?;
        let interpolate = Pipeline::compute(&device, &shaders::PARTICLES_INTERPOLATE_COMP)?;
        // A set reaches only its own band's slots, so no layer can touch another's state.
        let set = |index: usize, new: usize| {
            let slice = |side: usize, part: usize| {
                Descriptor::Buffer(sides[side][part].slice::<[f32; 4]>(bands[index].slots.clone()))
            };
            let descriptors = [
                ("band", Descriptor::Buffer(constants.slice::<[u8; BAND_BYTES]>(index..index + 1))),
                ("old_position_age", slice(1 - new, 0)),
                ("old_velocity_life", slice(1 - new, 1)),
                ("new_position_age", slice(new, 0)),
                ("new_velocity_life", slice(new, 1)),
            ];
            interpolate.set(1, &descriptors)
        };
        let sets = |(index, band): (usize, &Band)| Ok((features(&band.constants), [set(index, 0)?, set(index, 1)?]));
        let sets: Vec<_> = bands.iter().enumerate().map(sets).collect::<Result<_>>()?;
        let variants: BTreeSet<_> = sets.iter().map(|(features, _)| features.clone()).collect();
        let specialize = |features: Constants| {
            let pipeline = Pipeline::specialized(&device, &shaders::PARTICLES_SIMULATE_COMP, &features)?;
            Ok((features, pipeline))
        };
        let longest_span = bands.iter().map(|band| band.constants.span).fold(0.0, f32::max);
        Ok(Self {
            sets,
            sides,
            newest_side: 0,
            step: None,
            memory: Time::from_seconds(longest_span.into()).next_tick() + 3,
            simulate: variants.into_iter().map(specialize).collect::<Result<_>>()?,
            interpolate,
            _constants: constants,
        })
    }

    /// Brings the two sides to the steps on either side of `time`. Every particle alive then was born
    /// within `memory` steps, so a seek in either direction starts from there, whatever the buffers hold.
    pub fn advance(&mut self, commands: &mut Commands, bands: &[Band], time: Time) {
        let target = time.next_tick();
        let recent = target - self.memory..=target;
        let mut step = self.step.filter(|step| recent.contains(step)).unwrap_or(*recent.start());
        while step < target {
            // The last step goes alone, which leaves the one before it on the other side.
            let next = (step + MAX_STEPS_AT_ONCE).min(target - 1).max(step + 1);
            self.take_steps(commands, bands, step..next);
            step = next;
        }
        self.step = Some(target);
    }

    fn take_steps(&mut self, commands: &mut Commands, bands: &[Band], steps: Range<i64>) {
        self.newest_side = 1 - self.newest_side;
        let written = self.sides[self.newest_side].each_ref();
        commands.barrier(
            "particles.reuse-state",
            "This step overwrites the older side, once the last step and the last interpolation have read it. \
             A band that nothing read since it was written needs that write made visible too.",
            written.map(|buffer| {
                buffer
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            }),
        );
        let (first, last) = (steps.start as i32, steps.end as i32);
        // With a margin, both sides are defined whenever a slot is drawn.
        let (from, to) = (Time::from_ticks(steps.start - 2), Time::from_ticks(steps.end + 2));
        commands.compute_pass("particles.simulate", |pass| {
            for (index, slots) in live(bands, from, to) {
                let ((features, sets), push) = (&self.sets[index], SimulatePush { slots, first, last });
                let work = Workload::row(slots.y - slots.x, WORK_PER_TICK * (steps.end - steps.start) as u64);
                pass.dispatch(&self.simulate[features], &[&sets[self.newest_side]], &push, work);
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

    /// Writes the sprites that are live at `time`, through one of `outputs` for each band.
    pub fn interpolate(&self, commands: &mut Commands, bands: &[Band], outputs: &[DescriptorSet], time: Time) {
        let lead = (Time::from_ticks(time.next_tick()).seconds() - time.seconds()) as f32;
        commands.compute_pass("particles.interpolate", |pass| {
            for (index, slots) in live(bands, time, time) {
                let push =
                    InterpolatePush { slots, seed: bands[index].seed(), strand: bands[index].layer.strand(), lead };
                let sets = [&self.sets[index].1[self.newest_side], &outputs[index]];
                pass.dispatch(&self.interpolate, &sets, &push, Workload::row(slots.y - slots.x, WORK_PER_TICK));
            }
        });
    }
}

/// The index of each band that has live slots, and where they start and end.
fn live(bands: &[Band], from: Time, to: Time) -> impl Iterator<Item = (usize, UVec2)> {
    let ranges = bands.iter().map(move |band| band.live(from, to)).enumerate();
    ranges.filter(|(_, slots)| !slots.is_empty()).map(|(index, slots)| (index, UVec2::new(slots.start, slots.end)))
}
