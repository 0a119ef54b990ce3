//! How each image format lays out a texel.

use ash::vk::Format;
use half::f16;

/// How one channel of a texel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    /// A byte that stands for a number from 0 to 1. An sRGB format's is given as it is stored, and is not decoded.
    Byte,
    /// A 16-bit float.
    Half,
    /// A 32-bit float.
    Float,
    /// A 32-bit unsigned integer.
    Integer,
}

impl Component {
    fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Half => 2,
            Self::Float | Self::Integer => 4,
        }
    }

    fn decode(self, bytes: &[u8]) -> f64 {
        match self {
            Self::Byte => f64::from(bytes[0]) / 255.0,
            Self::Half => bytemuck::pod_read_unaligned::<f16>(bytes).to_f64(),
            Self::Float => bytemuck::pod_read_unaligned::<f32>(bytes).into(),
            Self::Integer => bytemuck::pod_read_unaligned::<u32>(bytes).into(),
        }
    }

    fn encode(self, value: f32, bytes: &mut Vec<u8>) {
        match self {
            Self::Byte => bytes.push((value * 255.0).round() as u8),
            Self::Half => bytes.extend(f16::from_f32(value).to_ne_bytes()),
            Self::Float => bytes.extend(value.to_ne_bytes()),
            Self::Integer => bytes.extend((value as u32).to_ne_bytes()),
        }
    }
}

/// The channels of a format, as a copy to a buffer packs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelLayout {
    /// How many channels there are, from 1 to 4.
    pub channels: usize,
    /// How each is stored.
    pub component: Component,
}

impl TexelLayout {
    /// Panics for a format that the renderer makes no image or texel buffer in.
    pub fn of(format: Format) -> Self {
        let layout = |channels, component| Self { channels, component };
        match format {
            Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB | Format::B8G8R8A8_UNORM => layout(4, Component::Byte),
            Format::R8_UNORM => layout(1, Component::Byte),
            Format::R8G8_UNORM => layout(2, Component::Byte),
            Format::R16_SFLOAT => layout(1, Component::Half),
            Format::R16G16_SFLOAT => layout(2, Component::Half),
            Format::R16G16B16A16_SFLOAT => layout(4, Component::Half),
            Format::R32_SFLOAT | Format::D32_SFLOAT => layout(1, Component::Float),
            Format::R32G32_SFLOAT => layout(2, Component::Float),
            Format::R32G32B32A32_SFLOAT => layout(4, Component::Float),
            Format::R32_UINT => layout(1, Component::Integer),
            Format::R32G32_UINT => layout(2, Component::Integer),
            Format::R32G32B32A32_UINT => layout(4, Component::Integer),
            other => panic!("texels.rs must list {other:?}"),
        }
    }

    /// The size of a texel.
    pub fn bytes(self) -> usize {
        self.channels * self.component.bytes()
    }

    /// The value of each channel of one texel. A double holds any of them exactly.
    pub fn decode(self, texel: &[u8]) -> impl Iterator<Item = f64> {
        texel.chunks(self.component.bytes()).map(move |bytes| self.component.decode(bytes))
    }

    /// One texel, with as many of these values as it has channels.
    pub(crate) fn encode(self, values: [f32; 4]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &value in &values[..self.channels] {
            self.component.encode(value, &mut bytes);
        }
        bytes
    }
}
