//! Works out a shader's interface from its SPIR-V, and refuses what `src/gpu` could not bind or run.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use spirq::prelude::*;
use spirq::spirv::{Capability, Dim, ExecutionMode};
use spirq::ty::{ArrayType, MatrixAxisOrder, SampledImageType, ScalarType, StructType};

use super::glsl::Compiled;
use super::spirv::Module;
use super::{Binding, BindingUse, ConstantType, DeclaredConstant, DescriptorKind, Limit, Need};
use super::{Build, Shader, ShaderStage, Varying};
use crate::analysis::data_type::{DataType, ElementType, Member, Scalar};

/// What a shader may use on a device that has only the features of `src/gpu/features.rs` enabled.
/// The subgroup operations need no feature, though a device may lack all but the first of them.
const CAPABILITIES: &[Capability] = &[
    Capability::Shader,
    Capability::Matrix,
    Capability::ClipDistance,
    Capability::DerivativeControl,
    Capability::ImageQuery,
    Capability::SampledBuffer,
    Capability::StorageImageExtendedFormats,
    Capability::StorageImageWriteWithoutFormat,
    Capability::GroupNonUniform,
    Capability::GroupNonUniformVote,
    Capability::GroupNonUniformArithmetic,
    Capability::GroupNonUniformBallot,
    Capability::GroupNonUniformShuffle,
    Capability::GroupNonUniformShuffleRelative,
    Capability::GroupNonUniformQuad,
];

pub(super) fn reflect(stage: ShaderStage, compiled: &Compiled) -> Result<Shader> {
    let module = &compiled.module;
    for capability in module.capabilities()? {
        ensure!(
            CAPABILITIES.contains(&capability),
            "it needs the SPIR-V capability {capability:?}, whose device feature is not enabled"
        );
    }
    let words = module.without_specialization_arithmetic();
    let reflected = ReflectConfig::new().spv(&words[..]).ref_all_rscs(true).reflect();
    let entry_point = reflected.context("its interface cannot be reflected")?.remove(0);

    let bindings = bindings(stage, &entry_point, module)?;
    let push_constants = push_constants(&entry_point)?;
    let declared_push_bytes = push_constants.map_or(0, |block| block.stride);
    let workgroup = workgroup(&entry_point);
    let needs = needs(&bindings, declared_push_bytes, workgroup, module.shared_bytes()?);
    let mut inputs = Vec::new();
    let mut outputs = Vec::new();
    for variable in &entry_point.vars {
        match variable {
            Variable::Input { location, .. } => inputs.push(varying(variable, location.loc())?),
            Variable::Output { location, .. } => outputs.push(varying(variable, location.loc())?),
            _ => {}
        }
    }
    let files: Vec<_> = compiled.files.iter().map(|file| keep(&file.name)).collect();
    Ok(Shader {
        name: files[0],
        stage,
        files: files.leak(),
        push_constants,
        push_bytes: if module.uses_push_constants() { declared_push_bytes } else { 0 },
        bindings: bindings.leak(),
        constants: constants(&entry_point)?.leak(),
        inputs: inputs.leak(),
        outputs: outputs.leak(),
        needs: needs.leak(),
        build: Build { spirv: module.to_bytes().leak(), workgroup: [workgroup[0], workgroup[1]] },
        cpu_driver_build: None,
    })
}

/// A copy of `text` that lives as long as the program.
fn keep(text: &str) -> &'static str {
    text.to_owned().leak()
}

fn workgroup(entry_point: &EntryPoint) -> [u32; 3] {
    let mut size = [1; 3];
    for mode in entry_point.exec_modes.iter().filter(|mode| mode.exec_mode == ExecutionMode::LocalSize) {
        for (side, operand) in size.iter_mut().zip(&mode.operands) {
            if let ConstantValue::U32(invocations) = operand.value {
                *side = invocations;
            }
        }
    }
    size
}

fn bindings(stage: ShaderStage, entry_point: &EntryPoint, module: &Module) -> Result<Vec<Binding>> {
    let used = module.used_bindings();
    let mut bindings: Vec<Binding> = Vec::new();
    for variable in &entry_point.vars {
        let Variable::Descriptor { name, desc_bind, desc_ty, ty, nbind } = variable else { continue };
        let name = binding_name(name.as_deref(), ty);
        ensure!(*nbind == 1, "`{name}` is an array of descriptors, which is not supported. Use an image array");
        let (kind, declared_use) = match desc_ty {
            DescriptorType::UniformBuffer() => (DescriptorKind::UniformBuffer, BindingUse::Read),
            DescriptorType::UniformTexelBuffer() => (DescriptorKind::UniformTexelBuffer, BindingUse::Read),
            DescriptorType::CombinedImageSampler() => (DescriptorKind::CombinedImageSampler, BindingUse::Read),
            DescriptorType::StorageBuffer(access) => (DescriptorKind::StorageBuffer, storage_use(*access)),
            DescriptorType::StorageImage(access) => (DescriptorKind::StorageImage, storage_use(*access)),
            other => bail!("`{name}` is a descriptor of the type {other:?}, which is not supported"),
        };
        ensure!(
            stage == ShaderStage::Compute || declared_use == BindingUse::Read,
            "`{name}` must be `readonly`, since stores are enabled only for compute shaders"
        );

        let set = desc_bind.set() as usize;
        let index = desc_bind.bind();
        if let Some(other) = bindings.iter().find(|other| other.set == set && other.index == index) {
            bail!("`{}` and `{name}` are both at set {set}, binding {index}", other.name);
        }
        let element = match ty {
            Type::Struct(block) => block_element(block).with_context(|| format!("in `{name}`"))?,
            _ => None,
        };
        bindings.push(Binding {
            name: keep(name),
            set,
            index,
            kind,
            usage: if used.contains(desc_bind) { declared_use } else { BindingUse::Unused },
            min_bytes: ty.nbyte().unwrap_or(0),
            element,
            image_type: image_type(ty)?.as_deref().map(keep),
        });
    }
    Ok(bindings)
}

fn binding_name<'a>(variable_name: Option<&'a str>, ty: &'a Type) -> &'a str {
    let name = match ty.as_struct() {
        Some(block) if block.members.len() == 1 => block.members[0].name.as_deref(),
        Some(block) => variable_name.or(block.name()),
        None => variable_name,
    };
    name.unwrap_or_default()
}

fn storage_use(access: AccessType) -> BindingUse {
    match access {
        AccessType::ReadOnly => BindingUse::Read,
        AccessType::WriteOnly => BindingUse::Write,
        AccessType::ReadWrite => BindingUse::ReadWrite,
    }
}

/// What a buffer that is bound to this block consists of.
fn block_element(block: &StructType) -> Result<Option<&'static ElementType>> {
    let last = &block.members.last().context("the block is empty")?.ty;
    let is_alone = block.members.len() == 1;
    match last {
        Type::Array(ArrayType { element_ty, nelement: None, stride }) if is_alone => {
            element_type(element_ty, *stride).map(Some)
        }
        Type::Array(ArrayType { nelement: None, .. }) => Ok(None),
        _ if is_alone && block.members[0].offset == Some(0) => element_type(last, last.nbyte()).map(Some),
        _ => element_type(&Type::Struct(block.clone()), block.nbyte()).map(Some),
    }
}

fn push_constants(entry_point: &EntryPoint) -> Result<Option<&'static ElementType>> {
    let block = entry_point.vars.iter().find(|variable| matches!(variable, Variable::PushConstant { .. }));
    block.map(|block| element_type(block.ty(), block.ty().nbyte())).transpose()
}

fn element_type(ty: &Type, stride: Option<usize>) -> Result<&'static ElementType> {
    let ty = data_type(ty)?;
    let stride = stride.with_context(|| format!("{ty} has no size"))?;
    Ok(Box::leak(Box::new(ElementType { name: keep(&ty.to_string()), stride, ty })))
}

/// A type outside a block has no layout, and gets zeros for its offsets and strides.
fn data_type(ty: &Type) -> Result<DataType> {
    Ok(match ty {
        Type::Scalar(ty) => DataType::Scalar(scalar(ty)?),
        Type::Vector(vector) => {
            DataType::Vector { scalar: scalar(&vector.scalar_ty)?, components: vector.nscalar as usize }
        }
        Type::Matrix(matrix) => {
            let stride = matrix.stride.unwrap_or(0);
            let is_row_major = matrix.axis_order == Some(MatrixAxisOrder::RowMajor);
            DataType::Matrix {
                columns: matrix.nvector as usize,
                rows: matrix.vector_ty.nscalar as usize,
                column_stride: if is_row_major { Scalar::BYTES } else { stride },
                row_stride: if is_row_major { stride } else { Scalar::BYTES },
            }
        }
        Type::Array(array) => DataType::Array {
            element: Box::leak(Box::new(data_type(&array.element_ty)?)),
            length: array.nelement.unwrap_or(0) as usize,
            stride: array.stride.unwrap_or(0),
        },
        Type::Struct(declared) => {
            let mut members = Vec::new();
            for member in &declared.members {
                let name = keep(member.name.as_deref().unwrap_or_default());
                members.push(Member { name, offset: member.offset.unwrap_or(0), ty: data_type(&member.ty)? });
            }
            DataType::Struct { name: keep(declared.name().unwrap_or_default()), members: members.leak() }
        }
        other => bail!("the type {other} is not supported"),
    })
}

fn scalar(ty: &ScalarType) -> Result<Scalar> {
    match ty {
        ScalarType::Float { bits: 32 } => Ok(Scalar::Float),
        ScalarType::Integer { bits: 32, is_signed: true } => Ok(Scalar::Int),
        ScalarType::Integer { bits: 32, is_signed: false } => Ok(Scalar::Uint),
        other => bail!("the type {other} is not supported"),
    }
}

/// The GLSL type of an image or a texel buffer.
fn image_type(ty: &Type) -> Result<Option<String>> {
    let shape = |dim: Dim, is_multisampled: bool, is_array: bool| {
        let dim = format!("{dim:?}").replace("Dim", "");
        format!("{dim}{}{}", if is_multisampled { "MS" } else { "" }, if is_array { "Array" } else { "" })
    };
    let sampled = |noun: &str, image: &SampledImageType| -> Result<String> {
        let prefix = scalar(&image.scalar_ty)?.prefix();
        let shadow = if image.is_depth == Some(true) { "Shadow" } else { "" };
        Ok(format!("{prefix}{noun}{}{shadow}", shape(image.dim, image.is_multisampled, image.is_array)))
    };
    Ok(match ty {
        Type::CombinedImageSampler(combined) => Some(sampled("sampler", &combined.sampled_image_ty)?),
        Type::SampledImage(image) => Some(sampled("texture", image)?),
        Type::StorageImage(image) => {
            let format = format!("{:?}", image.fmt).to_lowercase();
            Some(format!("{format} image{}", shape(image.dim, image.is_multisampled, image.is_array)))
        }
        _ => None,
    })
}

fn varying(variable: &Variable, location: u32) -> Result<Varying> {
    let ty = data_type(variable.ty())?.to_string();
    Ok(Varying { name: keep(variable.name().unwrap_or_default()), location, ty: keep(&ty) })
}

fn constants(entry_point: &EntryPoint) -> Result<Vec<DeclaredConstant>> {
    let mut constants = Vec::new();
    for variable in &entry_point.vars {
        let Variable::SpecConstant { name, spec_id, ty } = variable else { continue };
        let name = name.as_deref().context("the workgroup's size cannot be a specialization constant")?;
        let kind = match ty {
            Type::Scalar(ScalarType::Boolean) => ConstantType::Bool,
            Type::Scalar(ScalarType::Float { .. }) => ConstantType::Float,
            _ => ConstantType::Integer,
        };
        constants.push(DeclaredConstant { name: keep(name), id: *spec_id, kind });
    }
    Ok(constants)
}

/// How much of each of a device's limits the shader takes. Its pipeline layout holds all that it declares.
fn needs(bindings: &[Binding], push_bytes: usize, workgroup: [u32; 3], shared_bytes: u32) -> Vec<Need> {
    let sets = bindings.iter().map(|binding| binding.set + 1);
    let uniform_buffers = bindings.iter().filter(|binding| binding.kind == DescriptorKind::UniformBuffer);
    let uniform_bytes = uniform_buffers.map(|binding| binding.min_bytes);
    let mut amounts = BTreeMap::from([
        (Limit::Sets, sets.max().unwrap_or(0) as u32),
        (Limit::UniformBytes, uniform_bytes.max().unwrap_or(0) as u32),
        (Limit::PushBytes, push_bytes as u32),
        (Limit::Invocations, workgroup.iter().product()),
        (Limit::WorkgroupWidth, workgroup[0]),
        (Limit::WorkgroupHeight, workgroup[1]),
        (Limit::WorkgroupDepth, workgroup[2]),
        (Limit::SharedBytes, shared_bytes),
    ]);
    for binding in bindings {
        let counted: &[Limit] = match binding.kind {
            DescriptorKind::UniformBuffer => &[Limit::UniformBuffers],
            DescriptorKind::StorageBuffer => &[Limit::StorageBuffers],
            DescriptorKind::UniformTexelBuffer => &[Limit::SampledImages],
            DescriptorKind::StorageImage => &[Limit::StorageImages],
            DescriptorKind::CombinedImageSampler => &[Limit::SampledImages, Limit::Samplers],
        };
        for &limit in counted {
            *amounts.entry(limit).or_default() += 1;
        }
    }
    amounts.into_iter().map(|(limit, amount)| Need { limit, amount }).collect()
}
