//! Compiles GLSL to SPIR-V with shaderc, and reflects what the SPIR-V declares. Nothing here needs a device or a file.
//!
//! `build.rs` includes this folder to compile the built-in shaders, and the library uses it to compile those that
//! are given at run time. So it imports only `analysis::data_type`, which `build.rs` includes too.

mod glsl;
mod limits;
mod reflect;
mod shader;
mod spirv;

use anyhow::{Context, Result};
pub use glsl::{Driver, SourceFile};
pub use limits::{Limit, Need};
pub(crate) use shader::Build;
pub use shader::{Binding, BindingUse, ConstantType, DeclaredConstant, DescriptorKind, Shader, ShaderStage, Varying};

/// Compiles the file `main` for one kind of driver. `find_include` is given the name in each `#include`.
pub fn compile(main: SourceFile, driver: Driver, find_include: &dyn Fn(&str) -> Result<SourceFile>) -> Result<Shader> {
    let path = main.path.clone();
    let stage = ShaderStage::of_file(&main.name)
        .with_context(|| format!("{path}: a shader's name must end in .comp, .vert or .frag, which gives its stage"))?;
    let compiled = glsl::compile(main, stage, driver, find_include)?;
    reflect::reflect(stage, &compiled).context(path)
}

/// Whether a file's name is that of a shader, or of a file that shaders include.
pub fn is_glsl_file(name: &str) -> bool {
    ShaderStage::of_file(name).is_some() || name.ends_with(".glsl")
}

/// Whether two builds of a shader differ in more than their debug information.
#[allow(dead_code, reason = "only `build.rs` makes both builds")]
pub fn has_other_code(first: &Shader, second: &Shader) -> bool {
    spirv::Module::from_bytes(first.build.spirv).differs_from(&spirv::Module::from_bytes(second.build.spirv))
}
