//! Compiles one shader, and writes what its SPIR-V says about it as a `gpu::Shader`.

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};
use spirq::prelude::*;
use spirq::spirv::{ExecutionMode, Op};

pub struct Compiled {
    /// The path below `glsl/`, such as `gem/trace.comp`.
    name: String,
    stage: &'static str,
    words: Vec<u32>,
    /// Everything the source declares, which shapes the set layouts.
    pub declared: EntryPoint,
    /// What `main` can reach, which is all that the frame log counts.
    used: EntryPoint,
}

impl Compiled {
    /// `None` for a file that is only included.
    pub fn new(path: &Path) -> Option<Self> {
        let (kind, stage) = match path.extension()?.to_str()? {
            "comp" => (ShaderKind::Compute, "COMPUTE_SHADER"),
            "vert" => (ShaderKind::Vertex, "VERTEX_SHADER"),
            "frag" => (ShaderKind::Fragment, "FRAGMENT_SHADER"),
            _ => return None,
        };
        let words = compile(path, kind);
        let interface = without_specialization_arithmetic(&words);
        let reflect = |all| ReflectConfig::new().spv(&interface[..]).ref_all_rscs(all).reflect().unwrap().remove(0);
        let name = path.strip_prefix("glsl").unwrap().to_string_lossy().replace('\\', "/");
        Some(Self { name, stage, declared: reflect(true), used: reflect(false), words })
    }

    pub fn to_rust(&self) -> String {
        let Self { name, stage, words, .. } = self;
        let constant = name.replace(['/', '.'], "_").to_uppercase();
        let bindings: String = self.declared.vars.iter().filter_map(|variable| self.binding(variable)).collect();
        let push_bytes = self.used.vars.iter().find_map(|variable| match variable {
            Variable::PushConstant { ty, .. } => ty.nbyte(),
            _ => None,
        });
        let local_size = self.used.exec_modes.iter().find(|mode| mode.exec_mode == ExecutionMode::LocalSize);
        let workgroup = [0, 1].map(|axis| match local_size.map(|mode| &mode.operands[axis].value) {
            Some(ConstantValue::U32(invocations)) => *invocations,
            None => 1,
            Some(other) => panic!("{name}: the workgroup size is {other:?}"),
        });
        format!(
            "/// `glsl/{name}`\n\
             pub static {constant}: Shader = Shader {{ name: {name:?}, stage: Stage::{stage}, \
             workgroup: {workgroup:?}, push_bytes: {}, bindings: &[{bindings}], words: &{words:?} }};\n",
            push_bytes.unwrap_or(0)
        )
    }

    fn binding(&self, variable: &Variable) -> Option<String> {
        let Variable::Descriptor { name, desc_bind, desc_ty, ty, .. } = variable else {
            return None;
        };
        let storage = |access: &AccessType| match access {
            AccessType::ReadOnly => "Access::SHADER_STORAGE_READ",
            AccessType::WriteOnly => "Access::SHADER_STORAGE_WRITE",
            AccessType::ReadWrite => "STORAGE_READ_WRITE",
        };
        let (kind, access) = match desc_ty {
            DescriptorType::UniformBuffer() => ("UNIFORM_BUFFER", "Access::UNIFORM_READ"),
            DescriptorType::UniformTexelBuffer() => ("UNIFORM_TEXEL_BUFFER", "Access::SHADER_SAMPLED_READ"),
            DescriptorType::CombinedImageSampler() => ("COMBINED_IMAGE_SAMPLER", "Access::SHADER_SAMPLED_READ"),
            DescriptorType::StorageBuffer(access) => ("STORAGE_BUFFER", storage(access)),
            DescriptorType::StorageImage(access) => ("STORAGE_IMAGE", storage(access)),
            other => panic!("{}: src/gpu has no descriptor for {other:?}", self.name),
        };
        let is_this = |used: &Variable| matches!(used, Variable::Descriptor { desc_bind: at, .. } if at == desc_bind);
        let access = if self.used.vars.iter().any(is_this) { access } else { "Access::NONE" };
        // A block is anonymous, and goes by the name of its one member.
        let name = ty.as_struct().map_or(name, |block| &block.members[0].name).as_ref().unwrap();
        let (set, index) = desc_bind.into_inner();
        Some(format!(
            "Binding {{ name: {name:?}, set: {set}, index: {index}, kind: DescriptorType::{kind}, access: {access} }},"
        ))
    }
}

/// spirq insists on evaluating expressions over specialization constants, and knows few operators.
/// None of them shapes an interface here.
fn without_specialization_arithmetic(words: &[u32]) -> Vec<u32> {
    const HEADER_WORDS: usize = 5;
    let (mut kept, mut rest) = (words[..HEADER_WORDS].to_vec(), &words[HEADER_WORDS..]);
    while let Some(first) = rest.first() {
        let (opcode, instruction) = (first & 0xffff, rest.split_off(..(first >> 16) as usize).unwrap());
        if ![Op::SpecConstantOp as u32, Op::SpecConstantComposite as u32].contains(&opcode) {
            kept.extend(instruction);
        }
    }
    kept
}

/// The SPIR-V is left unoptimised: reflection needs its names, and drivers optimise it themselves.
fn compile(path: &Path, kind: ShaderKind) -> Vec<u32> {
    let mut options = CompileOptions::new().unwrap();
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_warnings_as_errors();
    // For `unforeseen` in `glsl/lib/common.glsl`.
    let index = match kind {
        ShaderKind::Vertex => "gl_VertexIndex",
        ShaderKind::Fragment => "gl_FragCoord.y",
        _ => "gl_WorkGroupID.x",
    };
    options.add_macro_definition("ANY_INDEX", Some(index));
    if env::var("PROFILE").unwrap() == "debug" {
        options.set_generate_debug_info();
    }
    options.set_include_callback(|name, _, _, _| {
        let file = PathBuf::from("glsl").join(name);
        let content = fs::read_to_string(&file).map_err(|error| error.to_string())?;
        Ok(ResolvedInclude { resolved_name: file.display().to_string(), content })
    });
    let (source, name) = (fs::read_to_string(path).unwrap(), path.to_string_lossy());
    match Compiler::new().unwrap().compile_into_spirv(&source, kind, &name, "main", Some(&options)) {
        Ok(artifact) => artifact.as_binary().to_vec(),
        Err(error) => {
            eprintln!("{error}");
            process::exit(1);
        }
    }
}
