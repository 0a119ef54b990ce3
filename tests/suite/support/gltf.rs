//! Writes small glTF files.

use std::io::Cursor;

use bytemuck::{NoUninit, cast_slice};
use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};

pub const SQUARE: [[f32; 3]; 4] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
pub const SQUARE_INDICES: [u16; 6] = [0, 1, 2, 0, 2, 3];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub bytes: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}), bytes: Vec::new() }
    }

    /// Returns its index in the list.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, data: &[impl NoUninit]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(data)});
        self.bytes.extend(cast_slice::<_, u8>(data));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn accessor(&mut self, data: &[impl NoUninit], component: u32, kind: &str) -> usize {
        let view = self.view(data);
        self.add(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": data.len()}),
        )
    }

    /// Puts a mesh of one primitive in the scene.
    pub fn node(&mut self, primitive: Value, mut node: Value) {
        node["mesh"] = self.add("meshes", json!({"primitives": [primitive]})).into();
        let node = self.add("nodes", node);
        self.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(node.into());
    }

    /// Two metres on a side and facing +Z, with a texture upright on it.
    pub fn square(&mut self, material: Value, node: Value) {
        let attributes = json!({
            "POSITION": self.accessor(&SQUARE, 5126, "VEC3"),
            "TEXCOORD_0": self.accessor(&SQUARE.map(|[x, y, _]| [0.5 + 0.5 * x, 0.5 - 0.5 * y]), 5126, "VEC2"),
        });
        let indices = self.accessor(&SQUARE_INDICES, 5123, "SCALAR");
        let material = self.add("materials", material);
        self.node(json!({"attributes": attributes, "indices": indices, "material": material}), node);
    }

    /// Returns what a material names it by.
    pub fn texture(&mut self, texel: impl Fn(u32, u32) -> [u8; 4]) -> Value {
        let mut png = Cursor::new(Vec::new());
        RgbaImage::from_fn(16, 16, |x, y| texel(x, y).into()).write_to(&mut png, ImageFormat::Png).unwrap();
        let view = self.view(png.get_ref());
        let source = self.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
        json!({"index": self.add("textures", json!({"source": source}))})
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bytes.len()}, {"byteLength": 1 << 20}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let json_chunk = [&word(text.len())[..], b"JSON", &text].concat();
        let binary_chunk = [&word(self.bytes.len())[..], b"BIN\0", &self.bytes].concat();
        let length = 12 + json_chunk.len() + binary_chunk.len();
        [&b"glTF"[..], &word(2), &word(length), &json_chunk, &binary_chunk].concat()
    }
}
