//! A copy of `glsl/`, whose files replace the built-in shaders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::assets::Inputs;
use crate::assets::shader_folder::{list_files, read_files};
use crate::compiler::is_glsl_file;
use crate::gpu::ShaderSources;

/// The path of each file of GLSL in the folder, by its name.
pub(crate) fn list_shaders(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    list_files(folder, is_glsl_file)
}

/// Reads the folder as it is now, and records its files in `inputs`.
pub(crate) fn read_shaders(folder: &Path, inputs: &Inputs) -> Result<ShaderSources> {
    ShaderSources::new(folder, read_files(folder, is_glsl_file, inputs)?)
}
