//! The built-in shaders, and what a shader's declarations are in Vulkan's terms.

use ash::vk::DescriptorType;

use super::{Access, STORAGE_READ_WRITE, Shader, Stage};
use crate::compiler::{Binding, BindingUse, Build, DescriptorKind, Driver, ShaderStage};

/// One static for each shader in `glsl/`, which `build.rs` compiles.
pub mod shaders {
    use crate::analysis::data_type::*;
    use crate::compiler::*;

    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

/// A Rust struct for each GLSL struct and push-constant block that the host fills.
pub mod blocks {
    include!(concat!(env!("OUT_DIR"), "/blocks.rs"));
}

impl Shader {
    /// The build that a kind of driver gets.
    pub(super) fn build_for(&self, driver: Driver) -> Build {
        match driver {
            Driver::Gpu => self.build,
            Driver::Cpu => self.cpu_driver_build.unwrap_or(self.build),
        }
    }

    /// The name that it was compiled under. That of a built-in shader is its path below `glsl/`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub(super) fn pipeline_stage(&self) -> Stage {
        match self.stage {
            ShaderStage::Compute => Stage::COMPUTE_SHADER,
            ShaderStage::Vertex => Stage::VERTEX_SHADER,
            ShaderStage::Fragment => Stage::FRAGMENT_SHADER,
        }
    }
}

impl Binding {
    pub(super) fn descriptor_type(&self) -> DescriptorType {
        match self.kind {
            DescriptorKind::UniformBuffer => DescriptorType::UNIFORM_BUFFER,
            DescriptorKind::StorageBuffer => DescriptorType::STORAGE_BUFFER,
            DescriptorKind::UniformTexelBuffer => DescriptorType::UNIFORM_TEXEL_BUFFER,
            DescriptorKind::StorageImage => DescriptorType::STORAGE_IMAGE,
            DescriptorKind::CombinedImageSampler => DescriptorType::COMBINED_IMAGE_SAMPLER,
        }
    }

    /// How the shader accesses the binding, which is `NONE` if `main` never reaches it.
    pub(super) fn access(&self) -> Access {
        match (self.usage, self.kind) {
            (BindingUse::Unused, _) => Access::NONE,
            (_, DescriptorKind::UniformBuffer) => Access::UNIFORM_READ,
            // A uniform texel buffer is read as a sampled image is.
            (_, DescriptorKind::UniformTexelBuffer | DescriptorKind::CombinedImageSampler) => {
                Access::SHADER_SAMPLED_READ
            }
            (BindingUse::Read, _) => Access::SHADER_STORAGE_READ,
            (BindingUse::Write, _) => Access::SHADER_STORAGE_WRITE,
            (BindingUse::ReadWrite, _) => STORAGE_READ_WRITE,
        }
    }
}
