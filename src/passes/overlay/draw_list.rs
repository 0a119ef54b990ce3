//! Joins all of a frame's egui meshes into one vertex buffer and one index buffer.

use std::ops::Range;

use anyhow::Result;
use bytemuck::NoUninit;
use egui::epaint::{Mesh, Vertex};
use egui::{Pos2, Rect, TextureId};
use glam::{UVec2, Vec2};

use crate::gpu::{Buffer, BufferUsage, Frames, Memory};

const MIN_BUFFER_BYTES: usize = 256 << 10;

pub(super) struct DrawList {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub draws: Vec<Draw>,
    window_size: UVec2,
    pixels_per_point: f32,
}

pub(super) struct Draw {
    pub texture: TextureId,
    /// The scissor rectangle, in pixels.
    pub scissor: Range<UVec2>,
    pub indices: Range<u32>,
}

impl DrawList {
    pub fn new(window_size: UVec2, pixels_per_point: f32) -> Self {
        Self { vertices: Vec::new(), indices: Vec::new(), draws: Vec::new(), window_size, pixels_per_point }
    }

    /// Adds a draw. The mesh and `clip` are in egui's points.
    pub fn add(&mut self, mesh: &Mesh, clip: Rect) {
        let first_vertex = self.vertices.len() as u32;
        let first_index = self.indices.len() as u32;
        self.vertices.extend_from_slice(&mesh.vertices);
        self.indices.extend(mesh.indices.iter().map(|index| first_vertex + index));
        self.draws.push(Draw {
            texture: mesh.texture_id,
            scissor: self.pixel_at(clip.min)..self.pixel_at(clip.max),
            indices: first_index..self.indices.len() as u32,
        });
    }

    fn pixel_at(&self, point: Pos2) -> UVec2 {
        (Vec2::new(point.x, point.y) * self.pixels_per_point).round().as_uvec2().min(self.window_size)
    }
}

/// A buffer that the host fills anew for each frame, and that is replaced by a larger one when it is outgrown.
pub(super) struct GrowingBuffer {
    name: &'static str,
    usage: BufferUsage,
    buffer: Option<Buffer>,
}

impl GrowingBuffer {
    pub fn new(name: &'static str, usage: BufferUsage) -> Self {
        Self { name, usage, buffer: None }
    }

    /// No frame in flight may be reading the buffer.
    pub fn write(&mut self, frames: &mut Frames, data: &[impl NoUninit]) -> Result<&Buffer> {
        let bytes = size_of_val(data);
        let buffer = match self.buffer.take() {
            Some(buffer) if buffer.bytes() >= bytes => buffer,
            _ => Buffer::new(&frames.device, self.name, (2 * bytes).max(MIN_BUFFER_BYTES), self.usage, Memory::Upload)?,
        };
        let buffer = self.buffer.insert(buffer);
        frames.write(buffer, data);
        Ok(buffer)
    }
}
