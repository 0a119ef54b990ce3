//! A compiled shader, as plain data.
//!
//! The built-in shaders are statics, and the frame log points into them. So that both kinds are one type, a shader that
//! is compiled at run time is never freed either.

use super::Need;
use crate::analysis::data_type::ElementType;

/// A shader's SPIR-V, and what that declares.
#[derive(Clone, Copy)]
pub struct Shader {
    /// For a built-in shader this is its path below `glsl/`, such as `gem/trace.comp`.
    pub(crate) name: &'static str,
    pub(crate) stage: ShaderStage,
    /// The names of the files that it was compiled from: its own, and then all that it includes.
    pub(crate) files: &'static [&'static str],
    /// The block of push constants that it declares.
    pub(crate) push_constants: Option<&'static ElementType>,
    /// The size of that block, or zero if `main` never reaches it.
    pub(crate) push_bytes: usize,
    /// All that the source declares, used or not, since those shape the descriptor set layouts.
    pub(crate) bindings: &'static [Binding],
    pub(crate) constants: &'static [DeclaredConstant],
    pub(crate) inputs: &'static [Varying],
    pub(crate) outputs: &'static [Varying],
    /// How much it takes of each of a device's limits.
    pub(crate) needs: &'static [Need],
    pub(crate) build: Build,
    /// The build with the workarounds of `glsl/lib/lavapipe.glsl`, for a built-in shader that uses any.
    pub(crate) cpu_driver_build: Option<Build>,
}

/// What may differ between a shader's build for a GPU and its build for a CPU driver.
#[derive(Clone, Copy)]
pub(crate) struct Build {
    pub spirv: &'static [u8],
    /// The workgroup's size along x and y. A vertex or fragment shader counts as one invocation.
    pub workgroup: [u32; 2],
}

/// The pipeline stage that a shader is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderStage {
    Compute,
    Vertex,
    Fragment,
}

impl ShaderStage {
    /// The stage that a file's extension names. A file that is only included has none.
    pub fn of_file(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1 {
            "comp" => Some(Self::Compute),
            "vert" => Some(Self::Vertex),
            "frag" => Some(Self::Fragment),
            _ => None,
        }
    }
}

/// One descriptor that a shader declares.
pub struct Binding {
    /// A block of one member goes by that member's name. Any other goes by its instance name, or else its block name.
    pub name: &'static str,
    pub set: usize,
    pub index: u32,
    pub kind: DescriptorKind,
    pub usage: BindingUse,
    /// The size of a block without its runtime array, or zero.
    pub min_bytes: usize,
    /// For a storage block this is the element of its runtime array, and for a uniform block its one member. A block of
    /// several members is one element, unless it ends in a runtime array. Images and texel buffers have none.
    pub element: Option<&'static ElementType>,
    /// The GLSL type of an image or a texel buffer, such as `sampler2D` or `rgba8 image2D`.
    pub image_type: Option<&'static str>,
}

/// The types of descriptor that `src/gpu` can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DescriptorKind {
    UniformBuffer,
    StorageBuffer,
    UniformTexelBuffer,
    StorageImage,
    CombinedImageSampler,
}

/// What a shader does with a binding. For storage, the qualifiers `readonly` and `writeonly` decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingUse {
    /// `main` never reaches it.
    Unused,
    Read,
    Write,
    ReadWrite,
}

/// One specialization constant.
#[derive(Debug, PartialEq, Eq)]
pub struct DeclaredConstant {
    pub name: &'static str,
    /// The `constant_id` in the GLSL.
    pub id: u32,
    pub kind: ConstantType,
}

/// The GLSL type of a specialization constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConstantType {
    /// `bool`.
    Bool,
    /// `int` or `uint`.
    Integer,
    /// `float`.
    Float,
}

/// An input or an output that has a location: a vertex attribute, an interpolated value or a fragment's colour.
#[derive(Debug, PartialEq, Eq)]
pub struct Varying {
    pub name: &'static str,
    pub location: u32,
    /// Its type in GLSL.
    pub ty: &'static str,
}
