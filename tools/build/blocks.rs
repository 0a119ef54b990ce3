//! Writes a Rust struct for each GLSL struct that the host fills, with its offsets checked against the SPIR-V.

use std::collections::BTreeMap;

use spirq::prelude::*;
use spirq::ty::{ScalarType, StructType};

/// The structs of all the shaders so far.
#[derive(Default)]
pub struct Blocks {
    /// The Rust source of each struct, by its name.
    sources: BTreeMap<String, String>,
}

impl Blocks {
    /// Adds a shader's push constants, and the structs that its buffers hold.
    pub fn collect(&mut self, shader: &EntryPoint) {
        for variable in &shader.vars {
            match variable {
                Variable::PushConstant { ty, .. } => self.rust_type(ty),
                Variable::Descriptor { ty: Type::Struct(block), .. } => self.rust_type(&block.members[0].ty),
                _ => continue,
            };
        }
    }

    /// The source of `gpu::blocks`.
    pub fn to_rust(&self) -> String {
        self.sources.values().cloned().collect()
    }

    /// Names the Rust type for a GLSL type, and defines any struct in it. Every type here has an alignment of four,
    /// as under GLSL's scalar layout.
    fn rust_type(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => scalar_names(scalar).rust_type.into(),
            // glam aligns its `Vec4` to 16 bytes, so four components are an array.
            Type::Vector(vector) if vector.nscalar == 4 => {
                format!("[{}; 4]", scalar_names(&vector.scalar_ty).rust_type)
            }
            Type::Vector(vector) => {
                format!("glam::{}Vec{}", scalar_names(&vector.scalar_ty).glam_prefix, vector.nscalar)
            }
            Type::Matrix(matrix) if matrix.nvector == 3 => "glam::Mat3".into(),
            Type::Array(array) => {
                let element = self.rust_type(&array.element_ty);
                format!("[{element}; {}]", array.nelement.unwrap_or(0))
            }
            Type::Struct(fields) => self.define(fields),
            other => panic!("no host type for {other}"),
        }
    }

    /// Writes the struct, with assertions on its offsets and on the sizes of its arrays. Returns its name.
    fn define(&mut self, glsl: &StructType) -> String {
        let name = glsl.name.clone().unwrap();
        let mut fields = String::new();
        let mut checks = String::new();
        for member in &glsl.members {
            let field = member.name.as_ref().unwrap();
            let offset = member.offset.unwrap();
            let ty = self.rust_type(&member.ty);
            fields += &format!("    /// `{field}` in the GLSL.\n    pub {field}: {ty},\n");
            checks += &format!("const _: () = assert!(std::mem::offset_of!({name}, {field}) == {offset});\n");
            if let Type::Array(array) = &member.ty {
                let bytes = array.stride.unwrap() * array.nelement.unwrap() as usize;
                checks += &format!("const _: () = assert!(size_of::<{ty}>() == {bytes});\n");
            }
        }
        let source = format!(
            "/// `{name}` in the GLSL, which documents it.\n#[repr(C)]\n\
             #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]\n\
             pub struct {name} {{\n{fields}}}\n{checks}"
        );
        let earlier = self.sources.insert(name.clone(), source.clone());
        assert!(earlier.is_none_or(|earlier| earlier == source), "two GLSL structs named {name} differ");
        name
    }
}

struct ScalarNames {
    rust_type: &'static str,
    /// What comes before `Vec` in the names of glam's vectors of this scalar.
    glam_prefix: &'static str,
}

fn scalar_names(scalar: &ScalarType) -> ScalarNames {
    match scalar {
        ScalarType::Float { bits: 32 } => ScalarNames { rust_type: "f32", glam_prefix: "" },
        ScalarType::Integer { bits: 32, is_signed: true } => ScalarNames { rust_type: "i32", glam_prefix: "I" },
        ScalarType::Integer { bits: 32, is_signed: false } => ScalarNames { rust_type: "u32", glam_prefix: "U" },
        other => panic!("no host type for {other}"),
    }
}
