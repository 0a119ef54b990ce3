//! Brings a finished picture to the host.

use anyhow::Result;
use glam::UVec2;

use super::Renderer;
use crate::assets::output::{Picture, PictureKind};
use crate::gpu::{Access, Buffer, BufferUsage, Frames, Layout, Memory, Queue, Stage};

/// A copy of a picture to host memory, which may still be running. Once it is collected, its buffer can be reused.
pub struct Readback {
    buffer: Buffer,
    kind: PictureKind,
    size: UVec2,
    /// The frame in flight that makes the copy.
    slot: usize,
}

impl Readback {
    /// Copies what `renderer` has just drawn in this frame, into `spare`'s buffer if that fits.
    pub fn start(frames: &mut Frames, renderer: &Renderer, kind: PictureKind, spare: Option<Self>) -> Result<Self> {
        let source = match kind {
            PictureKind::Display => renderer.display(),
            PictureKind::Linear => renderer.radiance(),
        };
        let texel_bytes = match kind {
            PictureKind::Display => size_of::<[u8; 4]>(),
            PictureKind::Linear => size_of::<[f32; 4]>(),
        };
        let size = source.extent();
        let bytes = size.element_product() as usize * texel_bytes;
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
        Ok(Self { buffer, kind, size, slot: frames.slot() })
    }

    /// The slot of the frame that makes the copy.
    pub(crate) fn slot(&self) -> usize {
        self.slot
    }

    /// Waits for the copy, and returns the picture. Call it outside [`Frames::frame`].
    pub fn collect(&self, frames: &mut Frames) -> Result<Picture> {
        frames.wait_for_slot(self.slot)?;
        Ok(match self.kind {
            PictureKind::Display => Picture::Display(self.size, frames.read(&self.buffer)),
            PictureKind::Linear => Picture::Linear(self.size, frames.read(&self.buffer)),
        })
    }
}
