//! A copy of `glsl/`, whose files replace the built-in shaders.

use std::path::Path;

use anyhow::Result;

use crate::assets::Inputs;
use crate::assets::shader_folder::read_files;
use crate::compiler::is_glsl_file;
use crate::gpu::ShaderSources;

/// Reads the folder as it is now, and records its files in `inputs`.
pub(crate) fn read_shaders(folder: &Path, inputs: &Inputs) -> Result<ShaderSources> {
    ShaderSources::new(folder, read_files(folder, is_glsl_file, inputs)?)
}
