//! Reads a buffer's bytes as JSON values, by the type that a shader declares for it.

use serde_json::{Map, Value};

use super::data_type::{DataType, ElementType, Scalar};

impl ElementType {
    /// One value for each whole element in `bytes`. A struct becomes an object with its GLSL field names, and a matrix
    /// an array of its columns. JSON has no number for them, so NaN and the infinities become the strings `"NaN"`,
    /// `"Infinity"` and `"-Infinity"`.
    pub fn decode_all(&self, bytes: &[u8]) -> Vec<Value> {
        bytes.chunks_exact(self.stride).map(|element| decode(&self.ty, element)).collect()
    }
}

/// Decodes the value that `bytes` start with.
fn decode(ty: &DataType, bytes: &[u8]) -> Value {
    match *ty {
        DataType::Scalar(scalar) => decode_scalar(scalar, bytes),
        DataType::Vector { scalar, components } => decode_scalars(scalar, components, Scalar::BYTES, bytes),
        DataType::Matrix { columns, rows, column_stride, row_stride } => (0..columns)
            .map(|column| decode_scalars(Scalar::Float, rows, row_stride, &bytes[column * column_stride..]))
            .collect(),
        DataType::Array { element, length, stride } => {
            (0..length).map(|index| decode(element, &bytes[index * stride..])).collect()
        }
        DataType::Struct { members, .. } => {
            let mut fields = Map::new();
            for member in members {
                fields.insert(member.name.into(), decode(&member.ty, &bytes[member.offset..]));
            }
            Value::Object(fields)
        }
    }
}

fn decode_scalars(scalar: Scalar, count: usize, stride: usize, bytes: &[u8]) -> Value {
    (0..count).map(|index| decode_scalar(scalar, &bytes[index * stride..])).collect()
}

fn decode_scalar(scalar: Scalar, bytes: &[u8]) -> Value {
    let bits: u32 = bytemuck::pod_read_unaligned(&bytes[..Scalar::BYTES]);
    match scalar {
        Scalar::Uint => bits.into(),
        Scalar::Int => bits.cast_signed().into(),
        Scalar::Float => float_to_json(f32::from_bits(bits)),
    }
}

fn float_to_json(value: f32) -> Value {
    match value {
        f32::INFINITY => "Infinity".into(),
        f32::NEG_INFINITY => "-Infinity".into(),
        _ if value.is_nan() => "NaN".into(),
        // A JSON number is a double. Going by the float's shortest decimal keeps 0.1 from becoming 0.10000000149.
        _ => value.to_string().parse::<f64>().expect("a float's text is a number").into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::analysis::data_type::Member;

    const INT: DataType = DataType::Scalar(Scalar::Int);
    const ROW_MAJOR: DataType = DataType::Matrix { columns: 2, rows: 2, column_stride: 4, row_stride: 8 };

    static PADDED: ElementType = ElementType {
        name: "Padded",
        stride: 40,
        ty: DataType::Struct {
            name: "Padded",
            members: &[
                Member { name: "place", offset: 0, ty: DataType::Vector { scalar: Scalar::Float, components: 2 } },
                Member { name: "steps", offset: 8, ty: DataType::Array { element: &INT, length: 2, stride: 8 } },
                Member { name: "axes", offset: 24, ty: ROW_MAJOR },
            ],
        },
    };

    #[test]
    fn whole_elements_are_decoded_by_their_layout() {
        let minus_one = f32::from_bits(u32::MAX);
        let element =
            [0.1, f32::NAN, minus_one, 9.0, f32::from_bits(7), 9.0, 1.0, f32::INFINITY, f32::NEG_INFINITY, 4.0];
        let floats = element.repeat(3);
        let expected =
            json!({"place": [0.1, "NaN"], "steps": [-1, 7], "axes": [[1.0, "-Infinity"], ["Infinity", 4.0]]});
        assert_eq!(PADDED.decode_all(bytemuck::cast_slice(&floats[..29])), [expected.clone(), expected]);
    }
}
