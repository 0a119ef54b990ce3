//! Compiles one shader, and writes what its SPIR-V says about it as a `gpu::Shader`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};
use spirq::prelude::*;
use spirq::spirv::{Decoration, ExecutionMode, Op, StorageClass};

use super::limits::{self, Needs};

pub struct Compiled {
    /// The path below `glsl/`, such as `gem/trace.comp`.
    pub name: String,
    stage: &'static str,
    words: Vec<u32>,
    /// The build with `CPU_DRIVER` defined, if that makes a difference.
    cpu_driver_words: Option<Vec<u32>>,
    /// Everything the source declares, which shapes the set layouts.
    pub declared: EntryPoint,
    /// What `main` can reach, which is all that the frame log counts.
    used: EntryPoint,
    /// The set and the index of each binding that is handed to a function, which spirq takes for no use.
    passed: BTreeSet<(u32, u32)>,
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
        let words = compile(path, kind, Driver::Gpu);
        let cpu_driver_words = Some(compile(path, kind, Driver::Cpu)).filter(|cpu_words| differs(cpu_words, &words));
        let interface = without_specialization_arithmetic(&words);
        let reflect = |all| ReflectConfig::new().spv(&interface[..]).ref_all_rscs(all).reflect().unwrap().remove(0);
        let name = path.strip_prefix("glsl").unwrap().to_string_lossy().replace('\\', "/");
        Some(Self {
            name,
            stage,
            declared: reflect(true),
            used: reflect(false),
            passed: passed_bindings(&words),
            words,
            cpu_driver_words,
        })
    }

    /// Writes the SPIR-V to a file in `out`, and returns the Rust static that embeds it.
    pub fn to_rust(&self, out: &Path) -> String {
        let Self { name, stage, words, .. } = self;
        let constant = name.replace(['/', '.'], "_").to_uppercase();
        let embed = |suffix: &str, words: &[u32]| {
            let file = out.join(format!("{constant}{suffix}.spv"));
            fs::write(&file, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>()).unwrap();
            format!("include_bytes!({file:?})")
        };
        let spirv = embed("", words);
        let cpu_driver_spirv = match &self.cpu_driver_words {
            Some(words) => format!("Some({})", embed("_CPU", words)),
            None => "None".into(),
        };
        let constants = specialization_constants(words);
        let bindings: String = self.declared.vars.iter().filter_map(|variable| self.binding(variable)).collect();
        let workgroup = self.workgroup();
        format!(
            "/// `glsl/{name}`\n\
             pub static {constant}: Shader = Shader {{ name: {name:?}, stage: Stage::{stage}, \
             workgroup: {workgroup:?}, push_bytes: {}, bindings: &[{bindings}], constants: &[{constants}], \
             spirv: {spirv}, cpu_driver_spirv: {cpu_driver_spirv} }};\n",
            self.push_bytes()
        )
    }

    /// How much of each of the device's limits the shader takes. Its pipeline layout holds all that it declares.
    pub fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        for variable in &self.declared.vars {
            let Variable::Descriptor { desc_bind, desc_ty, ty, .. } = variable else { continue };
            needs.raise(limits::SETS, desc_bind.set() + 1);
            match desc_ty {
                DescriptorType::UniformBuffer() => {
                    needs.add(limits::UNIFORM_BUFFERS, 1);
                    needs.raise(limits::UNIFORM_BYTES, ty.nbyte().unwrap() as u32);
                }
                DescriptorType::CombinedImageSampler() => {
                    needs.add(limits::SAMPLERS, 1);
                    needs.add(limits::SAMPLED_IMAGES, 1);
                }
                DescriptorType::UniformTexelBuffer() => needs.add(limits::SAMPLED_IMAGES, 1),
                DescriptorType::StorageBuffer(_) => needs.add(limits::STORAGE_BUFFERS, 1),
                DescriptorType::StorageImage(_) => needs.add(limits::STORAGE_IMAGES, 1),
                other => panic!("{}: no limit is known for {other:?}", self.name),
            }
        }
        needs.raise(limits::PUSH_BYTES, self.push_bytes() as u32);
        needs.raise(limits::INVOCATIONS, self.workgroup().iter().product());
        needs.raise(limits::SHARED_BYTES, shared_bytes(&self.words));
        needs
    }

    fn push_bytes(&self) -> usize {
        let bytes = self.used.vars.iter().find_map(|variable| match variable {
            Variable::PushConstant { ty, .. } => ty.nbyte(),
            _ => None,
        });
        bytes.unwrap_or(0)
    }

    fn workgroup(&self) -> [u32; 2] {
        let local_size = self.used.exec_modes.iter().find(|mode| mode.exec_mode == ExecutionMode::LocalSize);
        [0, 1].map(|axis| match local_size.map(|mode| &mode.operands[axis].value) {
            Some(ConstantValue::U32(invocations)) => *invocations,
            None => 1,
            Some(other) => panic!("{}: the workgroup size is {other:?}", self.name),
        })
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
        let is_used = self.used.vars.iter().any(is_this) || self.passed.contains(&desc_bind.into_inner());
        let access = if is_used { access } else { "Access::NONE" };
        // A block is anonymous, and goes by the name of its one member.
        let name = ty.as_struct().map_or(name, |block| &block.members[0].name).as_ref().unwrap();
        let (set, index) = desc_bind.into_inner();
        let min_bytes = if kind == "UNIFORM_BUFFER" { ty.nbyte().unwrap() } else { 0 };
        Some(format!(
            "Binding {{ name: {name:?}, set: {set}, index: {index}, kind: DescriptorType::{kind}, access: {access}, \
             min_bytes: {min_bytes} }},"
        ))
    }
}

const HEADER_WORDS: usize = 5;

/// Each with its opcode.
fn instructions(words: &[u32]) -> impl Iterator<Item = (Op, &[u32])> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = rest.first()?;
        Some((Op::from_u32(first & 0xffff).unwrap(), rest.split_off(..(first >> 16) as usize)?))
    })
}

/// spirq insists on evaluating expressions over specialization constants, and knows few operators.
/// None of them shapes an interface here.
fn without_specialization_arithmetic(words: &[u32]) -> Vec<u32> {
    let kept = instructions(words).filter(|(op, _)| !matches!(op, Op::SpecConstantOp | Op::SpecConstantComposite));
    words[..HEADER_WORDS].iter().chain(kept.flat_map(|(_, instruction)| instruction)).copied().collect()
}

/// glslang leaves out the functions that `main` cannot reach, so every call counts.
fn passed_bindings(words: &[u32]) -> BTreeSet<(u32, u32)> {
    let all = |wanted: Op| instructions(words).filter(move |(op, _)| *op == wanted).map(|(_, instruction)| instruction);
    let decorations: BTreeMap<_, _> = all(Op::Decorate).filter_map(|it| Some(((it[1], it[2]), *it.get(3)?))).collect();
    let of = |id: u32, kind: Decoration| decorations.get(&(id, kind as u32)).copied();
    let arguments = all(Op::FunctionCall).flat_map(|call| &call[4..]);
    arguments.filter_map(|id| of(*id, Decoration::DescriptorSet).zip(of(*id, Decoration::Binding))).collect()
}

/// A `gpu::DeclaredConstant` for each specialization constant, as Rust source.
fn specialization_constants(words: &[u32]) -> String {
    // Both maps go by the ID of an instruction's result.
    let mut names = BTreeMap::new();
    let mut constant_ids = BTreeMap::new();
    let mut source = String::new();
    for (op, instruction) in instructions(words) {
        let operands = &instruction[1..];
        match op {
            Op::Name => {
                let bytes: Vec<u8> = operands[1..].iter().flat_map(|word| word.to_le_bytes()).collect();
                names.insert(operands[0], CStr::from_bytes_until_nul(&bytes).unwrap().to_owned());
            }
            Op::Decorate if operands[1] == Decoration::SpecId as u32 => {
                _ = constant_ids.insert(operands[0], operands[2])
            }
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                let kind = if op == Op::SpecConstant { "Integer" } else { "Bool" };
                let name = &names[&operands[1]];
                let id = constant_ids[&operands[1]];
                source += &format!("DeclaredConstant {{ name: {name:?}, id: {id}, kind: ConstantType::{kind} }},");
            }
            _ => {}
        }
    }
    source
}

/// Whether two builds of a shader differ in more than their debug information, which quotes how they were built.
fn differs(a: &[u32], b: &[u32]) -> bool {
    let is_code = |(op, _): &(Op, &[u32])| !matches!(op, Op::Source | Op::SourceContinued | Op::ModuleProcessed);
    !instructions(a).filter(is_code).eq(instructions(b).filter(is_code))
}

/// An upper bound on the shader's `shared` memory, which takes every vector to be padded to 16 bytes.
fn shared_bytes(words: &[u32]) -> u32 {
    // Both maps go by the ID of an instruction's result. A pointer type has the size of what it points to.
    let mut type_bytes = BTreeMap::new();
    let mut constants = BTreeMap::new();
    let mut total = 0;
    for (op, instruction) in instructions(words) {
        let operands = &instruction[1..];
        let bytes_of = |id: &u32| type_bytes.get(id).copied().unwrap_or(0);
        let bytes: u32 = match op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => 4,
            Op::TypeVector => 16,
            Op::TypeMatrix => 16 * operands[2],
            Op::TypeArray => bytes_of(&operands[1]) * constants.get(&operands[2]).copied().unwrap_or(0),
            Op::TypeStruct => operands[1..].iter().map(bytes_of).sum::<u32>().next_multiple_of(16),
            Op::TypePointer => bytes_of(&operands[2]),
            Op::Constant => {
                constants.insert(operands[1], operands[2]);
                continue;
            }
            Op::Variable if operands[2] == StorageClass::Workgroup as u32 => {
                let bytes = bytes_of(&operands[0]);
                assert!(bytes > 0, "the size of a shared array must be a plain constant");
                total += bytes;
                continue;
            }
            _ => continue,
        };
        type_bytes.insert(operands[0], bytes);
    }
    total
}

/// Which build of a shader to make. `glsl/lib/lavapipe.glsl` has the differences.
#[derive(Clone, Copy, PartialEq)]
enum Driver {
    Gpu,
    Cpu,
}

/// The SPIR-V is left unoptimised: reflection needs its names, and drivers optimise it themselves.
fn compile(path: &Path, kind: ShaderKind, driver: Driver) -> Vec<u32> {
    let mut options = CompileOptions::new().unwrap();
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_warnings_as_errors();
    if driver == Driver::Cpu {
        let index = match kind {
            ShaderKind::Vertex => "gl_VertexIndex",
            ShaderKind::Fragment => "gl_FragCoord.y",
            _ => "gl_WorkGroupID.x",
        };
        options.add_macro_definition("CPU_DRIVER", None);
        options.add_macro_definition("ANY_INDEX", Some(index));
    }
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
