//! Compiled shaders, as `build.rs` reflects them from their SPIR-V.

use ash::vk::DescriptorType;

use super::{Access, ConstantType, Stage};

/// One shader of `glsl/`: its SPIR-V, and what that declares.
pub struct Shader {
    pub(super) name: &'static str,
    pub(super) stage: Stage,
    pub(super) workgroup: [u32; 2],
    pub(super) push_bytes: usize,
    pub(super) bindings: &'static [Binding],
    pub(super) constants: &'static [DeclaredConstant],
    pub(super) spirv: &'static [u8],
    /// The build with the workarounds of `glsl/lib/lavapipe.glsl`, for a shader that uses any.
    pub(super) cpu_driver_spirv: Option<&'static [u8]>,
}

pub(super) struct Binding {
    pub name: &'static str,
    pub set: usize,
    pub index: u32,
    pub kind: DescriptorType,
    /// It comes from the `readonly` and `writeonly` qualifiers, and is `NONE` if `main` never reaches the binding.
    pub access: Access,
    /// The size of a uniform block, or zero.
    pub min_bytes: usize,
}

pub(super) struct DeclaredConstant {
    pub name: &'static str,
    pub id: u32,
    pub kind: ConstantType,
}

/// One static for each shader in `glsl/`.
pub mod shaders {
    use super::*;
    use crate::gpu::STORAGE_READ_WRITE;

    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

/// A Rust struct for each GLSL struct and push-constant block that the host fills.
pub mod blocks {
    include!(concat!(env!("OUT_DIR"), "/blocks.rs"));
}
