//! The simulation's buffers: the ping-pong state of the particles, and the constants of their emitters.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::ranges::{EmitterRange, SlotLayout};
use crate::gpu::blocks::EmitterConstants;
use crate::gpu::{
    Buffer, BufferUsage, Descriptor, DescriptorSet, Device, Format, Memory, PerFrame, TexelView, per_frame, shaders,
};

/// The distance between two emitters' constants. A uniform block may have to start on 256 bytes.
pub(super) const EMITTER_STRIDE: usize = size_of::<EmitterConstants>().next_multiple_of(256);

/// All that depends on the layout of the slots.
pub(super) struct StateBuffers {
    pub sides: [StateSide; 2],
    /// Each emitter range has a pair. In the first, side 0 is the new one, and in the second, side 1.
    pub state_sets: Vec<[StateSets; 2]>,
    pub emitters: PerFrame<EmitterUniforms>,
    pub newest_side: usize,
    /// The step that the newest side is at, if it holds any. The other side is one step behind.
    pub step: Option<i64>,
}

/// Set 1 of the two shaders that include `state.glsl`. Each reaches only one range's slots, so no layer can touch
/// another's state.
pub(super) struct StateSets {
    pub simulate: DescriptorSet,
    pub interpolate: DescriptorSet,
}

/// One side of the ping-pong state.
pub(super) struct StateSide {
    position_age: Buffer,
    velocity_life: Buffer,
    /// `None` if no range meets the scene.
    contacts: Option<Buffer>,
}

/// One frame's copy of the emitters' constants. An edit must not write the copy that a frame in flight is reading.
pub(super) struct EmitterUniforms {
    pub buffer: Buffer,
    /// Each emitter range has a set 0 with its own block.
    pub sets: Vec<DescriptorSet>,
    pub is_stale: bool,
}

impl StateBuffers {
    pub fn new(device: &Rc<Device>, ranges: &[Rc<EmitterRange>], layout: &SlotLayout) -> Result<Self> {
        let sides = [StateSide::new(device, ranges, layout, 0)?, StateSide::new(device, ranges, layout, 1)?];
        let mut state_sets = Vec::new();
        for (range, slots) in ranges.iter().zip(&layout.reserved) {
            let into_first = StateSets::new(device, &sides[1], &sides[0], range, slots)?;
            let into_second = StateSets::new(device, &sides[0], &sides[1], range, slots)?;
            state_sets.push([into_first, into_second]);
        }
        let emitters = per_frame(|frame_slot| EmitterUniforms::new(device, layout.reserved.len(), frame_slot))?;
        Ok(Self { sides, state_sets, emitters, newest_side: 0, step: None })
    }
}

impl StateSide {
    fn new(device: &Rc<Device>, ranges: &[Rc<EmitterRange>], layout: &SlotLayout, side: usize) -> Result<Self> {
        let bytes = layout.total_slots() * size_of::<[f32; 4]>();
        let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::UNIFORM_TEXEL_BUFFER;
        let buffer = |name: String| Buffer::new(device, &name, bytes, usage, Memory::Device);
        let has_contacts = ranges.iter().any(|range| range.meets_scene);
        Ok(Self {
            position_age: buffer(format!("particles.position-age[{side}]"))?,
            velocity_life: buffer(format!("particles.velocity-life[{side}]"))?,
            contacts: has_contacts.then(|| buffer(format!("particles.contacts[{side}]"))).transpose()?,
        })
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        [&self.position_age, &self.velocity_life].into_iter().chain(&self.contacts)
    }

    /// Views some slots of each of its buffers.
    fn texel_views(&self, slots: &Range<usize>) -> Result<Vec<TexelView>> {
        let formats = [Format::R32G32B32A32_SFLOAT, Format::R32G32B32A32_SFLOAT, Format::R32G32B32A32_UINT];
        let slices = self.buffers().map(|buffer| buffer.slice::<[f32; 4]>(slots.clone()));
        slices.zip(formats).map(|(slice, format)| TexelView::new(slice, format)).collect()
    }
}

impl StateSets {
    fn new(
        device: &Rc<Device>,
        old: &StateSide,
        new: &StateSide,
        range: &EmitterRange,
        slots: &Range<usize>,
    ) -> Result<Self> {
        let old_views = old.texel_views(slots)?;
        let new_views = new.texel_views(slots)?;
        let mut simulate = Vec::new();
        for (name, view) in ["old_position_age", "old_velocity_life", "old_contacts"].into_iter().zip(&old_views) {
            simulate.push((name, Descriptor::Texels(view)));
        }
        let mut interpolate = simulate.clone();
        let new_names = ["new_position_age", "new_velocity_life", "new_contacts"];
        for ((name, buffer), view) in new_names.into_iter().zip(new.buffers()).zip(&new_views) {
            simulate.push((name, Descriptor::Buffer(buffer.slice::<[f32; 4]>(slots.clone()))));
            interpolate.push((name, Descriptor::Texels(view)));
        }
        Ok(Self {
            simulate: DescriptorSet::choosing_from(device, range.simulation_shader(), 1, &simulate)?,
            interpolate: DescriptorSet::choosing_from(device, range.interpolation_shader(), 1, &interpolate)?,
        })
    }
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
