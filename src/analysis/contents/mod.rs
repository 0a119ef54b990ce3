//! What a buffer or an image held at one point of a frame, once it has been copied to the host.

mod preview;

use std::ops::Range;

use ash::vk::Format;
use glam::{UVec2, UVec3};
pub use preview::Preview;
use serde_json::{Value, json};

use super::data_type::ElementType;
use super::texels::{Component, TexelLayout};

/// What a resource holds.
#[derive(Clone, Debug)]
pub enum Contents {
    /// The texels of an image.
    Image(ImageContents),
    /// The bytes of a buffer.
    Buffer(BufferContents),
    /// Nothing has written the resource since it was made, or since a barrier discarded it.
    Nothing,
}

/// The mip levels of an image that hold something.
#[derive(Clone, Debug)]
pub struct ImageContents {
    /// The image's format.
    pub format: Format,
    /// How many levels the image has, empty ones included.
    pub mips: u32,
    /// At least one level, from the largest.
    pub levels: Vec<Level>,
}

impl ImageContents {
    /// The level of this number, if it holds something.
    pub fn level(&self, mip: u32) -> Option<&Level> {
        self.levels.iter().find(|level| level.mip == mip)
    }
}

/// One mip level of an image, with all its layers or slices.
#[derive(Clone, Debug)]
pub struct Level {
    /// The number of the level.
    pub mip: u32,
    /// The width, the height, and the number of layers or slices.
    pub size: UVec3,
    /// How `bytes` is to be read.
    pub layout: TexelLayout,
    /// Rows of texels from the top, layer after layer.
    pub bytes: Vec<u8>,
}

impl Level {
    /// The texels of one layer of an array, or of one slice of a volume, if there is such a one.
    pub fn plane(&self, layer: u32) -> Option<Plane<'_>> {
        let size = self.size.truncate();
        let plane_bytes = size.element_product() as usize * self.layout.bytes();
        let bytes = self.bytes.chunks(plane_bytes).nth(layer as usize)?;
        Some(Plane { size, layout: self.layout, bytes })
    }
}

/// A rectangle of texels.
#[derive(Clone, Copy, Debug)]
pub struct Plane<'a> {
    /// Its width and height.
    pub size: UVec2,
    /// How its texels are stored.
    pub layout: TexelLayout,
    bytes: &'a [u8],
}

impl Plane<'_> {
    /// The value of each channel at `position`, which must lie within the plane.
    pub fn texel(&self, position: UVec2) -> Vec<f64> {
        let start = (position.y * self.size.x + position.x) as usize * self.layout.bytes();
        self.layout.decode(&self.bytes[start..][..self.layout.bytes()]).collect()
    }

    /// The values of one channel, in rows from the top. The format must have that channel.
    pub fn channel(&self, channel: usize) -> Vec<f64> {
        self.layout.decode(self.bytes).skip(channel).step_by(self.layout.channels).collect()
    }
}

/// How a shader reads some bytes of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elements {
    /// As a block that the shader declares.
    Declared(&'static ElementType),
    /// As the texels of a buffer view.
    Texels(TexelLayout),
}

impl Elements {
    /// What no shader declares is shown as 32-bit words.
    const WORDS: Self = Self::Texels(TexelLayout { channels: 1, component: Component::Integer });

    fn stride(self) -> usize {
        match self {
            Self::Declared(element) => element.stride,
            Self::Texels(layout) => layout.bytes(),
        }
    }

    /// The type of one element, as GLSL names it.
    pub fn name(self) -> String {
        match self {
            Self::Declared(element) => element.name.into(),
            Self::Texels(TexelLayout { channels: 1, component: Component::Integer }) => "uint".into(),
            Self::Texels(TexelLayout { channels, component: Component::Integer }) => format!("uvec{channels}"),
            Self::Texels(TexelLayout { channels: 1, .. }) => "float".into(),
            Self::Texels(TexelLayout { channels, .. }) => format!("vec{channels}"),
        }
    }

    fn decode(self, bytes: &[u8]) -> Vec<Value> {
        let layout = match self {
            Self::Declared(element) => return element.decode_all(bytes),
            Self::Texels(layout) => layout,
        };
        let to_json = |value: f64| match layout.component {
            Component::Integer => json!(value as u32),
            _ if value.is_finite() => json!(value),
            _ => json!(value.to_string()),
        };
        let mut texels = Vec::new();
        for texel in bytes.chunks_exact(layout.bytes()) {
            let mut values: Vec<Value> = layout.decode(texel).map(to_json).collect();
            texels.push(if layout.channels == 1 { values.remove(0) } else { Value::Array(values) });
        }
        texels
    }
}

/// A range of a buffer that a shader was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoundRange {
    /// The binding's name in GLSL.
    pub binding: &'static str,
    /// The bytes, counted from the start of the buffer.
    pub bytes: Range<usize>,
    /// How the shader reads them.
    pub elements: Elements,
}

impl BoundRange {
    /// How many whole elements it has room for.
    pub fn count(&self) -> usize {
        self.bytes.len() / self.elements.stride()
    }
}

/// A buffer, with the types that shaders give to its parts.
#[derive(Clone, Debug)]
pub struct BufferContents {
    bytes: Vec<u8>,
    /// The parts, in order. None overlaps another.
    pub ranges: Vec<BoundRange>,
}

impl BufferContents {
    /// Where two of the `bound` ranges overlap, the earlier in the list decides the type.
    pub(crate) fn new(bytes: Vec<u8>, bound: impl IntoIterator<Item = BoundRange>) -> Self {
        let mut ranges: Vec<BoundRange> = Vec::new();
        for range in bound {
            let overlaps = |kept: &BoundRange| kept.bytes.start < range.bytes.end && range.bytes.start < kept.bytes.end;
            if !ranges.iter().any(overlaps) {
                ranges.push(range);
            }
        }
        if ranges.is_empty() {
            ranges.push(BoundRange { binding: "none", bytes: 0..bytes.len(), elements: Elements::WORDS });
        }
        ranges.sort_by_key(|range| range.bytes.start);
        Self { bytes, ranges }
    }

    /// How many elements all the ranges have.
    pub fn count(&self) -> usize {
        self.ranges.iter().map(BoundRange::count).sum()
    }

    /// The elements of all the ranges in order, each with the fields that its shader declares.
    pub fn elements(&self) -> impl Iterator<Item = Value> {
        self.ranges.iter().flat_map(|range| self.elements_of(range, 0))
    }

    /// The elements of one of the ranges, from the index `first` on.
    pub fn elements_of(&self, range: &BoundRange, first: usize) -> impl Iterator<Item = Value> {
        let elements = self.bytes[range.bytes.clone()].chunks_exact(range.elements.stride());
        elements.skip(first).flat_map(|element| range.elements.decode(element))
    }

    /// Says where each range lies in the buffer and among the elements.
    pub fn describe_ranges(&self) -> Vec<Value> {
        let mut described = Vec::new();
        let mut first = 0;
        for range in &self.ranges {
            let bytes = [range.bytes.start, range.bytes.end];
            let elements = [first, first + range.count()];
            let name = range.elements.name();
            described.push(json!({"binding": range.binding, "type": name, "bytes": bytes, "elements": elements}));
            first += range.count();
        }
        described
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plane_is_one_layer() {
        let bytes = bytemuck::cast_slice(&[1u32, 2, 3, 4, 5, 6, 7, u32::MAX]).to_vec();
        let level = Level { mip: 0, size: UVec3::new(2, 1, 2), layout: TexelLayout::of(Format::R32G32_UINT), bytes };
        let second = level.plane(1).unwrap();
        assert_eq!(second.texel(UVec2::X), [7.0, u32::MAX.into()]);
        assert_eq!(second.channel(0), [5.0, 7.0]);
        assert!(level.plane(2).is_none());
    }

    #[test]
    fn each_range_of_a_buffer_has_its_own_type() {
        let bytes = bytemuck::cast_slice(&[7, 0, 1.5f32.to_bits(), f32::NAN.to_bits()]).to_vec();
        let floats = Elements::Texels(TexelLayout::of(Format::R32_SFLOAT));
        let range = |bytes, elements| BoundRange { binding: "data", bytes, elements };
        let bound = [range(8..16, floats), range(0..16, Elements::WORDS), range(0..4, Elements::WORDS)];
        let contents = BufferContents::new(bytes, bound);
        assert_eq!(Vec::from_iter(contents.elements()), [json!(7), json!(1.5), json!("NaN")]);
        assert_eq!(contents.describe_ranges()[1]["elements"], json!([1, 3]));
    }
}
