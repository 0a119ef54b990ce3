//! Reflects a compiled shader, and writes what its SPIR-V says about it as a `gpu::Shader`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use spirq::prelude::*;
use spirq::spirv::ExecutionMode;

use super::glsl::{Driver, ShaderStage, compile};
use super::limits::{self, Needs};
use super::spirv::{BindingPoint, Module, SpecializationConstant};

/// A shader's SPIR-V, with its interface.
pub struct CompiledShader {
    /// The path below `glsl/`, such as `gem/trace.comp`.
    pub name: String,
    stage: ShaderStage,
    module: Module,
    /// The build with `CPU_DRIVER` defined, if that makes a difference.
    cpu_driver_module: Option<Module>,
    /// Everything that the source declares, which shapes the descriptor set layouts.
    pub declared: EntryPoint,
    /// What `main` can reach, which is all that the frame log counts.
    used: EntryPoint,
    /// The bindings that are handed to a function. They are used too, though `used` leaves them out.
    passed_to_functions: BTreeSet<BindingPoint>,
}

impl CompiledShader {
    /// Compiles and reflects a file. It returns `None` for a file that is only included.
    pub fn new(path: &Path) -> Option<Self> {
        let stage = ShaderStage::of_file(path)?;
        let module = compile(path, stage, Driver::Gpu);
        let cpu_driver_module = compile(path, stage, Driver::Cpu);
        let words = module.without_specialization_arithmetic();
        Some(Self {
            name: path.strip_prefix("glsl").unwrap().to_string_lossy().replace('\\', "/"),
            stage,
            declared: ReflectConfig::new().spv(&words[..]).ref_all_rscs(true).reflect().unwrap().remove(0),
            used: ReflectConfig::new().spv(&words[..]).reflect().unwrap().remove(0),
            passed_to_functions: module.bindings_passed_to_functions(),
            cpu_driver_module: cpu_driver_module.differs_from(&module).then_some(cpu_driver_module),
            module,
        })
    }

    /// Writes the SPIR-V to files in `out`, and returns the Rust static that embeds them.
    pub fn to_rust(&self, out: &Path) -> String {
        let name = &self.name;
        let identifier = name.replace(['/', '.'], "_").to_uppercase();
        let spirv = embed(&self.module, &out.join(format!("{identifier}.spv")));
        let cpu_driver_spirv = match &self.cpu_driver_module {
            Some(module) => format!("Some({})", embed(module, &out.join(format!("{identifier}_CPU.spv")))),
            None => "None".into(),
        };
        let stage = self.stage.flag_name();
        let workgroup = self.workgroup();
        let push_bytes = self.push_bytes();
        let bindings: String =
            self.declared.vars.iter().filter_map(|variable| self.binding_to_rust(variable)).collect();
        let constants: String = self.module.specialization_constants().iter().map(constant_to_rust).collect();
        format!(
            "/// `glsl/{name}`\n\
             pub static {identifier}: Shader = Shader {{ name: {name:?}, stage: Stage::{stage}, \
             workgroup: {workgroup:?}, push_bytes: {push_bytes}, bindings: &[{bindings}], constants: &[{constants}], \
             spirv: {spirv}, cpu_driver_spirv: {cpu_driver_spirv} }};\n"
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
        needs.raise(limits::SHARED_BYTES, self.module.shared_bytes());
        needs
    }

    /// The size of the push constants, which is zero if `main` uses none.
    fn push_bytes(&self) -> usize {
        let bytes = self.used.vars.iter().find_map(|variable| match variable {
            Variable::PushConstant { ty, .. } => ty.nbyte(),
            _ => None,
        });
        bytes.unwrap_or(0)
    }

    /// The workgroup's size along x and y. A vertex or fragment shader counts as one invocation.
    fn workgroup(&self) -> [u32; 2] {
        let local_size = self.used.exec_modes.iter().find(|mode| mode.exec_mode == ExecutionMode::LocalSize);
        let Some(local_size) = local_size else { return [1, 1] };
        [0, 1].map(|axis| match &local_size.operands[axis].value {
            ConstantValue::U32(invocations) => *invocations,
            other => panic!("{}: the workgroup size is {other:?}", self.name),
        })
    }

    /// A `gpu::Binding` as Rust source, if the variable is a descriptor.
    fn binding_to_rust(&self, variable: &Variable) -> Option<String> {
        let Variable::Descriptor { name, desc_bind, desc_ty, ty, .. } = variable else { return None };
        // A block is anonymous, and goes by the name of its one member.
        let name = ty.as_struct().map_or(name, |block| &block.members[0].name).as_ref().unwrap();
        let set = desc_bind.set();
        let index = desc_bind.bind();
        let kind = match desc_ty {
            DescriptorType::UniformBuffer() => "UNIFORM_BUFFER",
            DescriptorType::UniformTexelBuffer() => "UNIFORM_TEXEL_BUFFER",
            DescriptorType::CombinedImageSampler() => "COMBINED_IMAGE_SAMPLER",
            DescriptorType::StorageBuffer(_) => "STORAGE_BUFFER",
            DescriptorType::StorageImage(_) => "STORAGE_IMAGE",
            other => panic!("{}: src/gpu has no descriptor for {other:?}", self.name),
        };
        let access = if self.uses(*desc_bind) { access_mask(desc_ty) } else { "Access::NONE" };
        let min_bytes = if matches!(desc_ty, DescriptorType::UniformBuffer()) { ty.nbyte().unwrap() } else { 0 };
        Some(format!(
            "Binding {{ name: {name:?}, set: {set}, index: {index}, kind: DescriptorType::{kind}, access: {access}, \
             min_bytes: {min_bytes} }},"
        ))
    }

    /// Whether `main` can reach a binding.
    fn uses(&self, binding: DescriptorBinding) -> bool {
        let is_binding =
            |variable: &Variable| matches!(variable, Variable::Descriptor { desc_bind, .. } if *desc_bind == binding);
        let point = BindingPoint { set: binding.set(), index: binding.bind() };
        self.used.vars.iter().any(is_binding) || self.passed_to_functions.contains(&point)
    }
}

/// How a shader accesses a descriptor that it uses, as Rust source. For storage, `readonly` and `writeonly` decide.
fn access_mask(descriptor: &DescriptorType) -> &'static str {
    match descriptor {
        DescriptorType::UniformBuffer() => "Access::UNIFORM_READ",
        DescriptorType::StorageBuffer(access) | DescriptorType::StorageImage(access) => match access {
            AccessType::ReadOnly => "Access::SHADER_STORAGE_READ",
            AccessType::WriteOnly => "Access::SHADER_STORAGE_WRITE",
            AccessType::ReadWrite => "STORAGE_READ_WRITE",
        },
        // A uniform texel buffer is read as a sampled image is.
        _ => "Access::SHADER_SAMPLED_READ",
    }
}

/// A `gpu::DeclaredConstant`, as Rust source.
fn constant_to_rust(constant: &SpecializationConstant) -> String {
    let SpecializationConstant { name, id, is_bool } = constant;
    let kind = if *is_bool { "Bool" } else { "Integer" };
    format!("DeclaredConstant {{ name: {name:?}, id: {id}, kind: ConstantType::{kind} }},")
}

/// Writes a module to `file`, and returns the Rust expression that embeds it.
fn embed(module: &Module, file: &Path) -> String {
    fs::write(file, module.to_bytes()).unwrap();
    format!("include_bytes!({file:?})")
}
