//! Shaders that are compiled at run time: a library user's own, and edited copies that replace the built-in ones.
//!
//! Passes always name a built-in shader. When a pipeline is made, the device looks whether its [`ShaderSources`] change
//! one of that shader's files, and only then compiles it.

mod interface;
mod own;
mod replacements;
mod sources;

pub(super) use interface::check_stages;
pub(super) use replacements::Replacements;
pub use sources::ShaderSources;

use anyhow::{Result, ensure};

use super::requirements::missing_limits;
use super::{Adapter, Shader};
use crate::compiler::{self, SourceFile};

/// Compiles a shader for one device, which must meet its needs.
fn compile_for(
    adapter: &Adapter,
    main: SourceFile,
    find_include: &dyn Fn(&str) -> Result<SourceFile>,
) -> Result<Shader> {
    let path = main.path.clone();
    let shader = compiler::compile(main, adapter.driver(), find_include)?;
    let missing = missing_limits(&adapter.properties.limits, &[&shader]);
    ensure!(missing.is_empty(), "{path}: {} lacks {}", adapter.name, missing.join(", and "));
    Ok(shader)
}
