//! A library user's own shaders.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::compile_for;
use crate::compiler::SourceFile;
use crate::gpu::{Device, Shader};

impl Shader {
    /// Compiles GLSL for a device. `name` stands for it in errors and in the frame log, and its ending gives the stage:
    /// `.comp`, `.vert` or `.frag`. The text may include any file of `glsl/`, as in `#include "lib/noise.glsl"`.
    ///
    /// The frame log points into a shader, so it is never freed. Compile it once, and not in every frame.
    pub fn compile(device: &Device, name: &str, text: &str) -> Result<&'static Self> {
        ensure!(!name.contains('/'), "{name}: only a built-in shader's name has a folder in it");
        let main = SourceFile { name: name.into(), path: name.into(), text: text.into() };
        let sources = device.shader_sources();
        compile_for(&device.adapter, main, &|include| sources.file(include)).map(keep)
    }

    /// Does the same with a file, and takes its file name as `name`. Includes are looked for beside it first.
    pub fn compile_file(device: &Device, path: impl AsRef<Path>) -> Result<&'static Self> {
        let path = path.as_ref();
        let main = read(&path.file_name().unwrap_or_default().to_string_lossy(), path)?;
        let sources = device.shader_sources();
        let find_include = |name: &str| {
            let beside = path.with_file_name(name);
            if beside.is_file() { read(name, &beside) } else { sources.file(name) }
        };
        compile_for(&device.adapter, main, &find_include).map(keep)
    }
}

fn read(name: &str, path: &Path) -> Result<SourceFile> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(SourceFile { name: name.into(), path: path.display().to_string(), text })
}

/// Its author gives a shader the push constants that it declares, even while no code reads them.
fn keep(shader: Shader) -> &'static Shader {
    let push_bytes = shader.push_constants.map_or(0, |block| block.stride);
    Box::leak(Box::new(Shader { push_bytes, ..shader }))
}
