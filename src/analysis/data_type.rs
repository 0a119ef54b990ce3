//! The types of what buffers hold, as a shader's SPIR-V declares them. `decode.rs` reads bytes by them.
//!
//! `build.rs` includes this file too, so it imports nothing of the crate.

use std::fmt;

/// The type of one element of a buffer.
#[derive(Debug, PartialEq, Eq)]
pub struct ElementType {
    /// The type's name in GLSL, such as `Sprite` or `vec4`.
    pub name: &'static str,
    /// The bytes from one element to the next.
    pub stride: usize,
    /// What an element holds.
    pub ty: DataType,
}

/// A GLSL type, with its layout in memory. All offsets and strides are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    /// One number.
    Scalar(Scalar),
    /// A vector, whose components are packed.
    Vector {
        /// The type of each component.
        scalar: Scalar,
        /// How many there are.
        components: usize,
    },
    /// A matrix of floats.
    Matrix {
        /// The number of its columns.
        columns: usize,
        /// The number of its rows.
        rows: usize,
        /// The distance from one column to the next.
        column_stride: usize,
        /// The distance from one row to the next.
        row_stride: usize,
    },
    /// An array of a fixed length.
    Array {
        /// The type of each element.
        element: &'static DataType,
        /// How many there are.
        length: usize,
        /// The distance from one to the next.
        stride: usize,
    },
    /// A struct, or a block of several members.
    Struct {
        /// Its name in GLSL.
        name: &'static str,
        /// Its members, in the order of their declaration.
        members: &'static [Member],
    },
}

/// A number of 32 bits. A block holds a `bool` as a `uint`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// `float`.
    Float,
    /// `int`.
    Int,
    /// `uint`.
    Uint,
}

/// One member of a struct.
#[derive(Debug, PartialEq, Eq)]
pub struct Member {
    /// Its name in GLSL.
    pub name: &'static str,
    /// Where it starts in the struct.
    pub offset: usize,
    /// Its type.
    pub ty: DataType,
}

impl Scalar {
    /// The size of every scalar.
    pub const BYTES: usize = 4;

    /// What comes before `vec` or `sampler` in the names of GLSL's types of this scalar.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Float => "",
            Self::Int => "i",
            Self::Uint => "u",
        }
    }
}

/// A type is shown by its name in GLSL.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(Scalar::Float) => f.write_str("float"),
            Self::Scalar(Scalar::Int) => f.write_str("int"),
            Self::Scalar(Scalar::Uint) => f.write_str("uint"),
            Self::Vector { scalar, components } => write!(f, "{}vec{components}", scalar.prefix()),
            Self::Matrix { columns, rows, .. } if columns == rows => write!(f, "mat{columns}"),
            Self::Matrix { columns, rows, .. } => write!(f, "mat{columns}x{rows}"),
            Self::Array { element, length, .. } => write!(f, "{element}[{length}]"),
            Self::Struct { name, .. } => f.write_str(name),
        }
    }
}
