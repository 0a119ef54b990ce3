//! Writes a Rust struct for each GLSL struct that the host fills, with its offsets checked against the SPIR-V.

use std::collections::BTreeMap;

use spirq::prelude::*;
use spirq::ty::{ScalarType, StructType};

/// Rust source, by struct name.
#[derive(Default)]
pub struct Blocks(BTreeMap<String, String>);

impl Blocks {
    /// Takes a shader's push constants, and the structs that its buffers hold.
    pub fn collect(&mut self, shader: &EntryPoint) {
        for variable in &shader.vars {
            match variable {
                Variable::PushConstant { ty, .. } => self.rust_type(ty),
                Variable::Descriptor { ty: Type::Struct(block), .. } => self.rust_type(&block.members[0].ty),
                _ => continue,
            };
        }
    }

    pub fn to_rust(&self) -> String {
        self.0.values().cloned().collect()
    }

    /// Every type here has an alignment of four, as under GLSL's scalar layout.
    fn rust_type(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => scalar_names(scalar).0.into(),
            Type::Vector(vector) => match (scalar_names(&vector.scalar_ty), vector.nscalar) {
                ((scalar, _), 4) => format!("[{scalar}; 4]"),
                ((_, prefix), length) => format!("glam::{prefix}Vec{length}"),
            },
            Type::Matrix(matrix) if matrix.nvector == 3 => "glam::Mat3".into(),
            Type::Array(array) => {
                let element = self.rust_type(&array.element_ty);
                format!("[{element}; {}]", array.nelement.unwrap_or(0))
            }
            Type::Struct(fields) => self.define(fields),
            other => panic!("no host type for {other}"),
        }
    }

    fn define(&mut self, glsl: &StructType) -> String {
        let name = glsl.name.clone().unwrap();
        let (mut fields, mut checks) = (String::new(), String::new());
        for member in &glsl.members {
            let (field, offset) = (member.name.as_ref().unwrap(), member.offset.unwrap());
            let ty = self.rust_type(&member.ty);
            fields += &format!("    /// `{field}` in the GLSL.\n    pub {field}: {ty},\n");
            checks += &format!("const _: () = assert!(std::mem::offset_of!({name}, {field}) == {offset});\n");
            if let Type::Array(array) = &member.ty {
                let bytes = array.stride.unwrap() * array.nelement.unwrap() as usize;
                checks += &format!("const _: () = assert!(size_of::<{ty}>() == {bytes});\n");
            }
        }
        let source = format!(
            "/// `{name}` in the GLSL, which documents it.\n#[repr(C)]\n#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]\n\
             pub struct {name} {{\n{fields}}}\n{checks}"
        );
        let earlier = self.0.insert(name.clone(), source.clone());
        assert!(earlier.is_none_or(|earlier| earlier == source), "two GLSL structs named {name} differ");
        name
    }
}

/// The Rust type, and the prefix of its glam vectors.
fn scalar_names(scalar: &ScalarType) -> (&'static str, &'static str) {
    match scalar {
        ScalarType::Float { bits: 32 } => ("f32", ""),
        ScalarType::Integer { bits: 32, is_signed: true } => ("i32", "I"),
        ScalarType::Integer { bits: 32, is_signed: false } => ("u32", "U"),
        other => panic!("no host type for {other}"),
    }
}
