//! Writes a Rust struct for each GLSL struct that the host fills, with its offsets checked against the SPIR-V.

use std::collections::BTreeMap;

use crate::analysis::data_type::{DataType, Member, Scalar};
use crate::compiler::Shader;

/// The structs of all the shaders so far.
#[derive(Default)]
pub struct Blocks {
    /// The Rust source of each struct, by its name.
    sources: BTreeMap<String, String>,
}

impl Blocks {
    /// Adds a shader's push constants, and the structs that its buffers hold.
    pub fn collect(&mut self, shader: &Shader) {
        let elements = shader.bindings.iter().filter_map(|binding| binding.element);
        for element in elements.chain(shader.push_constants) {
            self.rust_type(&element.ty);
        }
    }

    /// The source of `gpu::blocks`.
    pub fn to_rust(&self) -> String {
        self.sources.values().cloned().collect()
    }

    /// Names the Rust type for a GLSL type, and defines any struct in it. Every type here has an alignment of four,
    /// as under GLSL's scalar layout.
    fn rust_type(&mut self, ty: &DataType) -> String {
        match *ty {
            DataType::Scalar(scalar) => rust_scalar(scalar).into(),
            // glam aligns its `Vec4` to 16 bytes, so four components are an array.
            DataType::Vector { scalar, components: 4 } => format!("[{}; 4]", rust_scalar(scalar)),
            DataType::Vector { scalar, components } => {
                format!("glam::{}Vec{components}", scalar.prefix().to_uppercase())
            }
            DataType::Matrix { columns: 3, rows: 3, .. } => "glam::Mat3".into(),
            DataType::Matrix { .. } => panic!("no host type for {ty}"),
            DataType::Array { element, length, .. } => format!("[{}; {length}]", self.rust_type(element)),
            DataType::Struct { name, members } => {
                self.define(name, members);
                name.into()
            }
        }
    }

    /// Writes the struct, with assertions on its offsets and on the sizes of its arrays.
    fn define(&mut self, name: &str, members: &[Member]) {
        let mut fields = String::new();
        let mut checks = String::new();
        for member in members {
            let field = member.name;
            let offset = member.offset;
            let ty = self.rust_type(&member.ty);
            fields += &format!("    /// `{field}` in the GLSL.\n    pub {field}: {ty},\n");
            checks += &format!("const _: () = assert!(std::mem::offset_of!({name}, {field}) == {offset});\n");
            if let DataType::Array { length, stride, .. } = member.ty {
                checks += &format!("const _: () = assert!(size_of::<{ty}>() == {});\n", stride * length);
            }
        }
        let source = format!(
            "/// `{name}` in the GLSL, which documents it.\n#[repr(C)]\n\
             #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]\n\
             pub struct {name} {{\n{fields}}}\n{checks}"
        );
        let earlier = self.sources.insert(name.into(), source.clone());
        assert!(earlier.is_none_or(|earlier| earlier == source), "two GLSL structs named {name} differ");
    }
}

fn rust_scalar(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Float => "f32",
        Scalar::Int => "i32",
        Scalar::Uint => "u32",
    }
}
