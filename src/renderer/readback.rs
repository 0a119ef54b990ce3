//! Brings a finished picture to the host.

use anyhow::Result;
use glam::UVec2;
use half::f16;

use super::Renderer;
use crate::assets::output::{Picture, PictureKind};
use crate::gpu::{Access, Buffer, BufferUsage, Frames, Layout, Memory, Queue, Stage};
use crate::passes::Targets;

/// A copy of a picture to host memory, which may still be running. Once it is collected, its buffer can be reused.
pub struct Readback {
    buffer: Buffer,
    texels: Texels,
    pre_exposure: f32,
    size: UVec2,
    /// The frame in flight that makes the copy.
    slot: usize,
}

/// What the copied image holds.
#[derive(Clone, Copy)]
enum Texels {
    Display,
    HalfFloats,
    Floats,
}

impl Texels {
    fn bytes(self) -> usize {
        match self {
            Self::Display => size_of::<[u8; 4]>(),
            Self::HalfFloats => size_of::<[f16; 4]>(),
            Self::Floats => size_of::<[f32; 4]>(),
        }
    }
}

impl Readback {
    /// Copies what `renderer` has just drawn in this frame, into `spare`'s buffer if that fits.
    pub fn start(frames: &mut Frames, renderer: &Renderer, kind: PictureKind, spare: Option<Self>) -> Result<Self> {
        let source = match kind {
            PictureKind::Display => renderer.display(),
            PictureKind::Linear => renderer.radiance(),
        };
        let size = source.extent();
        let texels = match kind {
            PictureKind::Display => Texels::Display,
            PictureKind::Linear if source.format == Targets::COLOR_FORMAT => Texels::HalfFloats,
            PictureKind::Linear => Texels::Floats,
        };
        let bytes = size.element_product() as usize * texels.bytes();
        let buffer = match spare {
            Some(spare) if spare.buffer.bytes() == bytes => spare.buffer,
            _ => Buffer::new(&frames.device, "readback", bytes, BufferUsage::TRANSFER_DST, Memory::Readback)?,
        };

        let mut commands = frames.commands("readback", Queue::Graphics)?;
        commands.barrier(
            "readback.picture-to-copy",
            "The copy reads the finished picture.",
            [source.next_use(Stage::COPY, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL)],
        );
        commands.copy_image_to_buffer("readback.copy", source.whole(), &buffer);
        commands.barrier(
            "readback.copy-to-host",
            "A fence says that the copy is done, but only a barrier makes its writes visible to the host.",
            [buffer.barrier().src(Stage::COPY, Access::TRANSFER_WRITE).dst(Stage::HOST, Access::HOST_READ)],
        );
        commands.submit()?;
        Ok(Self { buffer, texels, pre_exposure: renderer.pre_exposure(), size, slot: frames.slot() })
    }

    /// The slot of the frame that makes the copy.
    pub(crate) fn slot(&self) -> usize {
        self.slot
    }

    /// Waits for the copy, and returns the picture. Call it outside [`Frames::frame`].
    pub fn collect(&self, frames: &mut Frames) -> Result<Picture> {
        frames.wait_for_slot(self.slot)?;
        let mut pixels: Vec<[f32; 4]> = match self.texels {
            Texels::Display => return Ok(Picture::Display(self.size, frames.read(&self.buffer))),
            Texels::HalfFloats => {
                // Blending may have taken a texel past the greatest half float.
                let widen = |value: f16| value.min(f16::MAX).to_f32();
                frames.read::<[f16; 4]>(&self.buffer).into_iter().map(|texel| texel.map(widen)).collect()
            }
            Texels::Floats => frames.read(&self.buffer),
        };
        for channel in pixels.iter_mut().flat_map(|pixel| &mut pixel[..3]) {
            *channel /= self.pre_exposure;
        }
        Ok(Picture::Linear(self.size, pixels))
    }
}
