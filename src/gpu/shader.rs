//! Compiled shaders, as `build.rs` reflects them from their SPIR-V.

use ash::vk::DescriptorType;

use super::{Access, Stage};

pub struct Shader {
    pub(super) name: &'static str,
    pub(super) stage: Stage,
    pub(super) workgroup: [u32; 2],
    pub(super) push_bytes: usize,
    pub(super) bindings: &'static [Binding],
    pub(super) spirv: &'static [u8],
}

pub(super) struct Binding {
    pub name: &'static str,
    pub set: usize,
    pub index: u32,
    pub kind: DescriptorType,
    /// From the `readonly` and `writeonly` qualifiers; `NONE` if `main` never reaches the binding.
    pub access: Access,
}

/// One static for each shader in `glsl/`.
pub mod shaders {
    use super::*;
    use crate::gpu::STORAGE_READ_WRITE;

    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

/// The host's twin of each GLSL struct and push-constant block. The GLSL documents the fields.
pub mod blocks {
    include!(concat!(env!("OUT_DIR"), "/blocks.rs"));
}
