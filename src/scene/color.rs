//! The colours of a scene file, in each of the ways that people write them, and their conversion to linear light.

use std::fmt;

use glam::Vec3;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A colour in sRGB, written `"#rrggbb"`, `"#rgb"` or `(red, green, blue)`, and held as `0xrrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "String")]
pub struct Color(pub u32);

impl Color {
    /// White, which changes nothing as a tint.
    pub const WHITE: Self = Self(0xffffff);

    /// The nearest colour to this linear RGB. Channels outside 0 to 1 are clamped.
    pub fn from_linear(linear: Vec3) -> Self {
        let [red, green, blue] = linear.to_array().map(|level| (255.0 * encode_srgb(level)).round() as u8);
        Self(u32::from_be_bytes([0, red, green, blue]))
    }

    /// The colour in linear RGB.
    pub fn linear(self) -> Vec3 {
        let [_, red, green, blue] = self.0.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
        Vec3::new(red, green, blue).map(decode_srgb)
    }
}

/// Converts one channel from sRGB to linear light, as IEC 61966-2-1 defines it. Both run from 0 to 1.
pub fn decode_srgb(level: f32) -> f32 {
    if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
}

/// The inverse of [`decode_srgb`].
fn encode_srgb(level: f32) -> f32 {
    if level <= 0.003_130_8 { 12.92 * level } else { 1.055 * level.powf(1.0 / 2.4) - 0.055 }
}

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').unwrap_or_default();
        let digits: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
        match digits.as_deref() {
            // As in CSS, each digit of the short form is doubled.
            Some(short @ [_, _, _]) => Ok(Self(short.iter().fold(0, |value, digit| (value << 8) | (0x11 * digit)))),
            Some(long @ [_, _, _, _, _, _]) => Ok(Self(long.iter().fold(0, |value, digit| (value << 4) | digit))),
            _ => Err(format!("expected {COLOR_SPELLINGS}, not {text:?}")),
        }
    }
}

const COLOR_SPELLINGS: &str = r##"a colour such as "#ff8800", "#f80", (1, 0.53, 0) or (255, 136, 0)"##;

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ColorVisitor)
    }
}

struct ColorVisitor;

impl<'de> Visitor<'de> for ColorVisitor {
    type Value = Color;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(COLOR_SPELLINGS)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Color, E> {
        Color::try_from(text.to_string()).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Color, A::Error> {
        let levels = Vec::<f64>::deserialize(SeqAccessDeserializer::new(items))?;
        let are_shares = levels.iter().all(|level| (0.0..=1.0).contains(level));
        let are_bytes = levels.iter().all(|level| f64::from(*level as u8) == *level);
        let to_byte = |level: f64| if are_shares { (255.0 * level).round() as u8 } else { level as u8 };
        match levels[..] {
            [red, green, blue] if are_shares || are_bytes => {
                Ok(Color(u32::from_be_bytes([0, to_byte(red), to_byte(green), to_byte(blue)])))
            }
            _ => Err(Error::custom("a colour is three numbers from 0 to 1, or three whole numbers from 0 to 255")),
        }
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        format!("#{:06x}", color.0)
    }
}
