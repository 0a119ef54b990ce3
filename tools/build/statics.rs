//! Writes each compiled shader as a Rust static.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::analysis::data_type::{DataType, ElementType, Member};
use crate::compiler::{Binding, Build, DeclaredConstant, Need, Shader, Varying};

/// The statics of all the shaders so far.
#[derive(Default)]
pub struct Statics {
    source: String,
    identifiers: Vec<String>,
    /// The identifier of each element type's static, by its value as Rust source. Many shaders share each.
    element_types: BTreeMap<String, String>,
}

impl Statics {
    /// Writes a shader's SPIR-V to files in `out`, and adds the static that embeds them.
    pub fn add(&mut self, shader: &Shader, out: &Path) {
        let Shader { name, stage, files, push_bytes, .. } = shader;
        let identifier = name.replace(['/', '.'], "_").to_uppercase();
        let build = embed(shader.build, &out.join(format!("{identifier}.spv")));
        let cpu_driver_build = match shader.cpu_driver_build {
            Some(build) => format!("Some({})", embed(build, &out.join(format!("{identifier}_CPU.spv")))),
            None => "None".into(),
        };
        let push_constants = self.element_type(shader.push_constants);
        let bindings = slice(shader.bindings, |binding| self.binding(binding));
        let constants = slice(shader.constants, constant);
        let inputs = slice(shader.inputs, varying);
        let outputs = slice(shader.outputs, varying);
        let needs = slice(shader.needs, need);
        self.source += &format!(
            "/// `glsl/{name}`\n\
             pub static {identifier}: Shader = Shader {{ name: {name:?}, stage: ShaderStage::{stage:?}, \
             files: &{files:?}, push_constants: {push_constants}, push_bytes: {push_bytes}, \
             bindings: {bindings}, constants: {constants}, inputs: {inputs}, outputs: {outputs}, needs: {needs}, \
             build: {build}, cpu_driver_build: {cpu_driver_build} }};\n"
        );
        self.identifiers.push(identifier);
    }

    /// The source of `gpu::shaders`.
    pub fn to_rust(&self) -> String {
        let mut source = self.source.clone();
        for (value, identifier) in &self.element_types {
            source += &format!("static {identifier}: ElementType = {value};\n");
        }
        let all = slice(&self.identifiers, |identifier| format!("&{identifier}"));
        source + &format!("/// Every built-in shader.\npub static ALL: &[&Shader] = {all};\n")
    }

    fn binding(&mut self, binding: &Binding) -> String {
        let Binding { name, set, index, kind, usage, min_bytes, element, image_type } = binding;
        let element = self.element_type(*element);
        format!(
            "Binding {{ name: {name:?}, set: {set}, index: {index}, kind: DescriptorKind::{kind:?}, \
             usage: BindingUse::{usage:?}, min_bytes: {min_bytes}, element: {element}, image_type: {image_type:?} }}"
        )
    }

    fn element_type(&mut self, element: Option<&ElementType>) -> String {
        let Some(ElementType { name, stride, ty }) = element else { return "None".into() };
        let value = format!("ElementType {{ name: {name:?}, stride: {stride}, ty: {} }}", data_type(ty));
        let next_identifier = format!("ELEMENT_TYPE_{}", self.element_types.len());
        format!("Some(&{})", self.element_types.entry(value).or_insert(next_identifier))
    }
}

fn data_type(ty: &DataType) -> String {
    match ty {
        DataType::Scalar(scalar) => format!("DataType::Scalar(Scalar::{scalar:?})"),
        DataType::Vector { scalar, components } => {
            format!("DataType::Vector {{ scalar: Scalar::{scalar:?}, components: {components} }}")
        }
        DataType::Matrix { .. } => format!("DataType::{ty:?}"),
        DataType::Array { element, length, stride } => {
            format!("DataType::Array {{ element: &{}, length: {length}, stride: {stride} }}", data_type(element))
        }
        DataType::Struct { name, members } => {
            format!("DataType::Struct {{ name: {name:?}, members: {} }}", slice(members, member))
        }
    }
}

fn member(Member { name, offset, ty }: &Member) -> String {
    format!("Member {{ name: {name:?}, offset: {offset}, ty: {} }}", data_type(ty))
}

fn constant(DeclaredConstant { name, id, kind }: &DeclaredConstant) -> String {
    format!("DeclaredConstant {{ name: {name:?}, id: {id}, kind: ConstantType::{kind:?} }}")
}

fn varying(varying: &Varying) -> String {
    format!("{varying:?}")
}

fn need(Need { limit, amount }: &Need) -> String {
    format!("Need {{ limit: Limit::{limit:?}, amount: {amount} }}")
}

fn slice<T>(items: &[T], to_rust: impl FnMut(&T) -> String) -> String {
    format!("&[{}]", items.iter().map(to_rust).collect::<Vec<_>>().join(", "))
}

/// Writes a build's SPIR-V to `file`, which is in `OUT_DIR`, and returns the Rust expression that embeds it.
fn embed(Build { spirv, workgroup }: Build, file: &Path) -> String {
    fs::write(file, spirv).unwrap();
    let name = file.file_name().unwrap();
    let spirv = format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/", {name:?}))"#);
    format!("Build {{ spirv: {spirv}, workgroup: {workgroup:?} }}")
}
