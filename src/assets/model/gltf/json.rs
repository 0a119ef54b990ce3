//! Reads the fields of a material, most of which lie in extensions that the `gltf` crate has no types for.

use serde_json::Value;

/// This keeps every number, and the product of any two, finite as a 32-bit float.
const MAX_MAGNITUDE: f64 = 1e9;

/// A JSON object that may be absent. A field that is missing, or of the wrong type, reads as `None`.
#[derive(Clone, Copy)]
pub struct JsonObject<'a> {
    value: &'a Value,
}

impl<'a> JsonObject<'a> {
    pub fn new(value: &'a Value) -> Self {
        Self { value }
    }

    pub fn exists(self) -> bool {
        !self.value.is_null()
    }

    pub fn object(self, name: &str) -> Self {
        Self::new(&self.value[name])
    }

    pub fn extension(self, name: &str) -> Self {
        self.object("extensions").object(name)
    }

    pub fn text(self, name: &str) -> Option<&'a str> {
        self.value[name].as_str()
    }

    pub fn is_true(self, name: &str) -> bool {
        self.value[name] == true
    }

    pub fn number(self, name: &str) -> Option<f32> {
        to_number(&self.value[name])
    }

    pub fn positive_number(self, name: &str) -> Option<f32> {
        self.number(name).filter(|number| *number > 0.0)
    }

    /// Reads a number, and clamps it to the range from 0 to 1.
    pub fn factor(self, name: &str, default: f32) -> f32 {
        self.number(name).unwrap_or(default).clamp(0.0, 1.0)
    }

    pub fn numbers<const N: usize>(self, name: &str) -> Option<[f32; N]> {
        let numbers: Vec<_> = self.value[name].as_array()?.iter().filter_map(to_number).collect();
        numbers.try_into().ok()
    }
}

fn to_number(value: &Value) -> Option<f32> {
    Some(value.as_f64()?.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE) as f32)
}
