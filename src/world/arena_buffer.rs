//! One buffer of the mesh arena, while the host fills it.

use std::ops::Range;

use anyhow::Result;
use bytemuck::Pod;

use crate::gpu::{Buffer, BufferUsage, Commands, Memory};

/// A descriptor may have to start on 256 bytes, so every mesh and every BVH does.
const ALIGNMENT_BYTES: usize = 256;

pub(super) struct ArenaBuffer<T> {
    /// How many elements come before `added`. They are copied from the start of an earlier arena's buffer.
    kept: usize,
    added: Vec<T>,
}

impl<T> Default for ArenaBuffer<T> {
    fn default() -> Self {
        Self { kept: 0, added: Vec::new() }
    }
}

impl<T: Pod> ArenaBuffer<T> {
    /// A buffer of these elements alone.
    pub fn of(elements: Vec<T>) -> Self {
        Self { kept: 0, added: elements }
    }

    pub fn len(&self) -> usize {
        self.kept + self.added.len()
    }

    /// Takes the elements up to `end` from the earlier buffer. Nothing may have been added yet.
    pub fn keep_until(&mut self, end: usize) {
        self.kept = self.kept.max(end);
    }

    /// Appends `elements`, and returns where they are.
    pub fn append(&mut self, mut elements: Vec<T>) -> Range<usize> {
        let start = self.len();
        // The first mesh is often the largest, and is not copied.
        if self.added.is_empty() {
            self.added = elements;
        } else {
            self.added.append(&mut elements);
        }
        start..self.len()
    }

    /// Does the same at the next aligned place.
    pub fn append_aligned(&mut self, elements: Vec<T>) -> Range<usize> {
        let start = self.len().next_multiple_of(ALIGNMENT_BYTES / size_of::<T>());
        self.added.resize(start - self.kept, T::zeroed());
        self.append(elements)
    }

    /// The one path by which geometry reaches the device. No frame in flight may be using `earlier`.
    pub fn upload(
        mut self,
        commands: &mut Commands,
        name: &str,
        usage: BufferUsage,
        memory: Memory,
        earlier: Option<&Buffer>,
    ) -> Result<Buffer> {
        // A buffer cannot be empty, even if it is never read.
        if self.len() == 0 {
            self.added.push(T::zeroed());
        }
        let length = self.len();
        let usage = usage | BufferUsage::UNIFORM_TEXEL_BUFFER | BufferUsage::TRANSFER_SRC | BufferUsage::TRANSFER_DST;
        let buffer = Buffer::new(&commands.gpu(), name, length * size_of::<T>(), usage, memory)?;
        if self.kept > 0 {
            let earlier = earlier.expect("the earlier arena has what is kept");
            commands.copy_buffer("world.keep", &earlier.slice::<T>(0..self.kept), &buffer.slice::<T>(0..self.kept));
        }
        if self.kept < length {
            commands.upload_buffer_in_bands("world.upload", self.added, &buffer.slice::<T>(self.kept..length))?;
        }
        Ok(buffer)
    }
}
