//! Compiles GLSL to SPIR-V, with shaderc.

use std::cell::RefCell;

use anyhow::{Result, anyhow, bail, ensure};
use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

use super::ShaderStage;
use super::spirv::Module;

/// Includes that are nested this deep are taken to go round in a circle.
const MAX_INCLUDE_DEPTH: usize = 32;
/// The first error is often the cause of the rest.
const MAX_ERRORS_SHOWN: usize = 5;

/// One file of GLSL.
pub struct SourceFile {
    /// The name that an `#include` gives it.
    pub name: String,
    /// Where an error says that it is.
    pub path: String,
    pub text: String,
}

/// Which build of a shader to make. `glsl/lib/lavapipe.glsl` has the differences.
#[derive(Clone, Copy, PartialEq)]
pub enum Driver {
    Gpu,
    Cpu,
}

pub(super) struct Compiled {
    pub module: Module,
    /// The shader's own file, and then each that it includes.
    pub files: Vec<SourceFile>,
}

/// The SPIR-V is left unoptimised: reflection needs its names, and drivers optimise it themselves.
pub(super) fn compile(
    main: SourceFile,
    stage: ShaderStage,
    driver: Driver,
    find_include: &dyn Fn(&str) -> Result<SourceFile>,
) -> Result<Compiled> {
    let name = main.name.clone();
    let text = text_for_shaderc(&main)?;
    // Given an old version or none, glslang fails on its own built-in functions, and prints all of them.
    let mut versions = text.lines().filter_map(|line| line.trim_start().strip_prefix("#version"));
    let version = versions.next().and_then(|rest| rest.split_whitespace().next());
    ensure!(matches!(version, Some("450" | "460")), "{}:1: a shader must start with `#version 460`", main.path);
    let files = RefCell::new(vec![main]);
    let include = |name: &str, depth: usize| {
        ensure!(depth < MAX_INCLUDE_DEPTH, "{name} includes itself, and needs an include guard");
        let file = find_include(name)?;
        let content = text_for_shaderc(&file)?;
        let mut files = files.borrow_mut();
        if files.iter().all(|known| known.name != name) {
            files.push(file);
        }
        Ok(ResolvedInclude { resolved_name: name.into(), content })
    };

    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_warnings_as_errors();
    if driver == Driver::Cpu {
        options.add_macro_definition("CPU_DRIVER", None);
        options.add_macro_definition("ANY_INDEX", Some(any_index(stage)));
    }
    if cfg!(debug_assertions) {
        options.set_generate_debug_info();
    }
    options.set_include_callback(|name, _, _, depth| include(name, depth).map_err(|error| format!("{error:#}")));
    let outcome = Compiler::new()?.compile_into_spirv(&text, shaderc_kind(stage), &name, "main", Some(&options));
    let files = files.take();
    match outcome {
        Ok(artifact) => Ok(Compiled { module: Module { words: artifact.as_binary().to_vec() }, files }),
        Err(shaderc::Error::CompilationError(_, messages)) => Err(anyhow!(describe_errors(&messages, &files))),
        Err(other) => Err(anyhow!(other).context(files[0].path.clone())),
    }
}

/// shaderc takes C strings, and no byte-order mark.
fn text_for_shaderc(file: &SourceFile) -> Result<String> {
    if let Some(index) = file.text.lines().position(|line| line.contains('\0')) {
        bail!("{}:{}: a NUL character cannot stand in GLSL", file.path, index + 1);
    }
    Ok(file.text.trim_start_matches('\u{feff}').into())
}

fn shaderc_kind(stage: ShaderStage) -> ShaderKind {
    match stage {
        ShaderStage::Compute => ShaderKind::Compute,
        ShaderStage::Vertex => ShaderKind::Vertex,
        ShaderStage::Fragment => ShaderKind::Fragment,
    }
}

/// A built-in input that is never negative, and whose value a driver cannot know when it compiles the shader.
fn any_index(stage: ShaderStage) -> &'static str {
    match stage {
        ShaderStage::Compute => "gl_WorkGroupID.x",
        ShaderStage::Vertex => "gl_VertexIndex",
        ShaderStage::Fragment => "gl_FragCoord.y",
    }
}

/// Gives each of shaderc's messages the path of its file, and quotes the line that it is about.
fn describe_errors(messages: &str, files: &[SourceFile]) -> String {
    let mut described = Vec::new();
    for message in messages.lines().filter(|line| !line.is_empty()).take(MAX_ERRORS_SHOWN) {
        let located = files.iter().find_map(|file| describe_error_in(file, message));
        described.push(located.unwrap_or_else(|| format!("{}: {message}", files[0].path)));
    }
    described.join("\n")
}

/// A message has the form `NAME:LINE: error: TEXT`, but one about a whole file has no line.
fn describe_error_in(file: &SourceFile, message: &str) -> Option<String> {
    let after_name = message.strip_prefix(&file.name)?.strip_prefix(':')?;
    let mut described = format!("{}:{}", file.path, after_name.replacen(" error:", "", 1));
    if let Some((number, _)) = after_name.split_once(':')
        && let Ok(number @ 1..) = number.parse::<usize>()
        && let Some(line) = file.text.lines().nth(number - 1)
    {
        described += &format!("\n{number:5} | {line}");
    }
    Some(described)
}
