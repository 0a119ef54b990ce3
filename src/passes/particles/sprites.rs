//! The buffer that the simulation writes and the draws read, and its copy to the host.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::ranges::{EmitterRange, SlotLayout};
use crate::gpu::blocks::Sprite;
use crate::gpu::{
    Access, Buffer, BufferUsage, Descriptor, DescriptorSet, Device, Format, Frames, Memory, PerFrame, Queue, Slice,
    Stage, TexelView, per_frame, shaders,
};
use crate::scene::Time;

/// One frame's sprites.
pub(super) struct SpriteBuffer {
    pub buffer: Buffer,
    /// Each emitter range has a set 2 through which the interpolation stores its own slots.
    pub output_sets: Vec<DescriptorSet>,
    /// Each also has one through which the draws fetch them.
    pub sets: Vec<DescriptorSet>,
    /// This set 2 reaches all the slots.
    pub whole_set: DescriptorSet,
    /// The slot at which each emitter range starts.
    pub first_slots: Vec<u32>,
}

impl SpriteBuffer {
    pub fn per_frame(device: &Rc<Device>, layout: &SlotLayout) -> Result<PerFrame<Self>> {
        per_frame(|frame_slot| {
            let name = format!("particles.sprites[{frame_slot}]");
            let bytes = layout.total_slots() * size_of::<Sprite>();
            let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::UNIFORM_TEXEL_BUFFER | BufferUsage::TRANSFER_SRC;
            let buffer = Buffer::new(device, &name, bytes, usage, Memory::Device)?;
            let slices = || layout.reserved.iter().map(|slots| buffer.slice::<Sprite>(slots.clone()));
            Ok(Self {
                output_sets: slices().map(|slice| output_set(device, slice)).collect::<Result<_>>()?,
                sets: slices().map(|slice| input_set(device, slice)).collect::<Result<_>>()?,
                whole_set: input_set(device, buffer.whole())?,
                first_slots: layout.reserved.iter().map(|slots| slots.start as u32).collect(),
                buffer,
            })
        })
    }

    /// Returns the living sprites of each layer, with positions in the world. `reader_stages` have just drawn them.
    pub fn read_back(
        &self,
        frames: &mut Frames,
        ranges: &[Rc<EmitterRange>],
        layout: &SlotLayout,
        reader_stages: Stage,
        time: Time,
    ) -> Result<Vec<Vec<Sprite>>> {
        let mut live_slots = Vec::new();
        for (range, reserved) in ranges.iter().zip(&layout.reserved) {
            let live = range.live_slots(time, time);
            live_slots.push(reserved.start + live.start as usize..reserved.start + live.end as usize);
        }
        let copied = self.copy_to_host(frames, &live_slots, reader_stages)?;

        let mut layers = vec![Vec::new(); ranges.last().map_or(0, |last| last.layer_index + 1)];
        for (range, slots) in ranges.iter().zip(live_slots) {
            let origin = range.origin(time).as_vec3();
            for sprite in copied[slots].iter().filter(|sprite| (0.0..1.0).contains(&sprite.age)) {
                layers[range.layer_index].push(Sprite { position: sprite.position + origin, ..*sprite });
            }
        }
        Ok(layers)
    }

    /// Returns an array as long as the buffer, in which only the slots of `wanted` are defined.
    fn copy_to_host(&self, frames: &mut Frames, wanted: &[Range<usize>], reader_stages: Stage) -> Result<Vec<Sprite>> {
        let usage = BufferUsage::TRANSFER_DST;
        let copy = Buffer::new(&frames.device, "particles.readback", self.buffer.bytes(), usage, Memory::Readback)?;
        let mut commands = frames.commands("particles readback", Queue::Graphics)?;
        commands.barrier(
            "particles.sprites-to-copy",
            "The sprites are visible only to the stages that drew them. Chaining from those makes them visible to the \
             copy too.",
            [self.buffer.barrier().src(reader_stages, Access::NONE).dst(Stage::COPY, Access::TRANSFER_READ)],
        );
        for slots in wanted.iter().filter(|slots| !slots.is_empty()) {
            let source = self.buffer.slice::<Sprite>(slots.clone());
            commands.copy_buffer("particles.readback", &source, &copy.slice::<Sprite>(slots.clone()));
        }
        commands.barrier(
            "particles.copy-to-host",
            "A fence alone does not make the copy's writes visible to the host.",
            [copy.barrier().src(Stage::COPY, Access::TRANSFER_WRITE).dst(Stage::HOST, Access::HOST_READ)],
        );
        commands.submit()?;
        frames.wait_for_submitted()?;
        Ok(frames.read(&copy))
    }
}

fn output_set(device: &Rc<Device>, slice: Slice) -> Result<DescriptorSet> {
    DescriptorSet::new(device, &shaders::PARTICLES_INTERPOLATE_COMP, 2, &[("sprites", Descriptor::Buffer(slice))])
}

fn input_set(device: &Rc<Device>, slice: Slice) -> Result<DescriptorSet> {
    let view = TexelView::new(slice, Format::R32G32B32A32_UINT)?;
    DescriptorSet::new(device, &shaders::PARTICLES_DRAW_VERT, 2, &[("sprites", Descriptor::Texels(&view))])
}
