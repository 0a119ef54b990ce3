//! Compiles GLSL to SPIR-V, with shaderc.

use std::path::Path;
use std::{env, fs, process};

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

use super::spirv::Module;

/// The pipeline stage that a shader is written for.
#[derive(Clone, Copy)]
pub enum ShaderStage {
    Compute,
    Vertex,
    Fragment,
}

impl ShaderStage {
    /// The stage that a file's extension names. A file that is only included has none.
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "comp" => Some(Self::Compute),
            "vert" => Some(Self::Vertex),
            "frag" => Some(Self::Fragment),
            _ => None,
        }
    }

    /// The name of the stage's bit in `VkPipelineStageFlags2`.
    pub fn flag_name(self) -> &'static str {
        match self {
            Self::Compute => "COMPUTE_SHADER",
            Self::Vertex => "VERTEX_SHADER",
            Self::Fragment => "FRAGMENT_SHADER",
        }
    }

    fn shaderc_kind(self) -> ShaderKind {
        match self {
            Self::Compute => ShaderKind::Compute,
            Self::Vertex => ShaderKind::Vertex,
            Self::Fragment => ShaderKind::Fragment,
        }
    }

    /// A built-in input that is never negative, and whose value a driver cannot know when it compiles the shader.
    fn any_index(self) -> &'static str {
        match self {
            Self::Compute => "gl_WorkGroupID.x",
            Self::Vertex => "gl_VertexIndex",
            Self::Fragment => "gl_FragCoord.y",
        }
    }
}

/// Which build of a shader to make. `glsl/lib/lavapipe.glsl` has the differences.
#[derive(Clone, Copy, PartialEq)]
pub enum Driver {
    Gpu,
    Cpu,
}

/// Compiles one file, or prints its errors and stops the build.
/// The SPIR-V is left unoptimised: reflection needs its names, and drivers optimise it themselves.
pub fn compile(path: &Path, stage: ShaderStage, driver: Driver) -> Module {
    let mut options = CompileOptions::new().unwrap();
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_warnings_as_errors();
    if driver == Driver::Cpu {
        options.add_macro_definition("CPU_DRIVER", None);
        options.add_macro_definition("ANY_INDEX", Some(stage.any_index()));
    }
    if env::var("PROFILE").unwrap() == "debug" {
        options.set_generate_debug_info();
    }
    options.set_include_callback(|name, _, _, _| read_include(name));

    let source = fs::read_to_string(path).unwrap();
    let name = path.to_string_lossy();
    match Compiler::new().unwrap().compile_into_spirv(&source, stage.shaderc_kind(), &name, "main", Some(&options)) {
        Ok(artifact) => Module { words: artifact.as_binary().to_vec() },
        Err(error) => {
            eprintln!("{error}");
            process::exit(1);
        }
    }
}

/// Every include is named from the top of `glsl/`, whichever file it is in.
fn read_include(name: &str) -> Result<ResolvedInclude, String> {
    let path = Path::new("glsl").join(name);
    let content = fs::read_to_string(&path).map_err(|error| error.to_string())?;
    Ok(ResolvedInclude { resolved_name: path.display().to_string(), content })
}
