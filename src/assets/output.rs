//! Pictures, and their encoding as PNG, JPEG and OpenEXR.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use exr::prelude::{AnyChannel, FlatSamples};
use glam::{U64Vec4, UVec2};
use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;

use super::exr_encoder::encode_channels;
use super::file_kind::extension;
use super::stamp::{STAMP_KEY, Stamp};
use super::write::write_file;
use crate::usage::UsageError;

/// Which of a frame's two results a picture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureKind {
    /// The displayed picture, saved as PNG or JPEG.
    Display,
    /// Linear radiance or a view's raw values, saved as OpenEXR.
    Linear,
}

impl PictureKind {
    /// The kind that a file of this name takes.
    pub fn of(path: &Path) -> Result<Self, UsageError> {
        match &*extension(path) {
            "png" | "jpg" | "jpeg" => Ok(Self::Display),
            "exr" => Ok(Self::Linear),
            _ => Err(UsageError(format!(
                "cannot tell what to write to {}: name it .png, .jpg or .exr, or .gif, .mp4 or .webm for an animation",
                path.display()
            ))),
        }
    }
}

/// Whether a displayed picture of this name is saved as JPEG, which has neither alpha nor a stamp.
pub fn is_jpeg(path: &Path) -> bool {
    matches!(&*extension(path), "jpg" | "jpeg")
}

/// A size in pixels, and the pixels in rows from the top.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    /// Tone-mapped sRGB, with alpha.
    Display(UVec2, Vec<[u8; 4]>),
    /// Linear radiance or a view's raw values, with alpha.
    Linear(UVec2, Vec<[f32; 4]>),
}

/// What a picture's file holds besides its colours.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Whether the fourth channel is kept, as A.
    pub has_alpha: bool,
    /// The record of how the picture was made.
    pub stamp: Option<Stamp>,
}

impl Picture {
    /// Writes its colours as PNG or OpenEXR according to its kind, or as JPEG if the name asks for that.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.save_with(path, &Extras::default())
    }

    /// Writes it as [`Self::save`] does, with its alpha or a stamp.
    pub fn save_with(&self, path: &Path, extras: &Extras) -> Result<()> {
        let bytes = match self {
            Self::Display(size, pixels) if is_jpeg(path) => encode_jpeg(*size, pixels)?,
            _ => self.encode(extras)?,
        };
        write_file(path, &bytes)
    }

    /// Returns the bytes of its PNG or OpenEXR file.
    pub fn encode(&self, extras: &Extras) -> Result<Vec<u8>> {
        match self {
            Self::Display(size, pixels) => encode_png(*size, pixels, extras),
            Self::Linear(size, pixels) => encode_exr(*size, pixels, extras),
        }
    }

    /// Gives the pixels that show nothing the mean colour of those that do. Left black, they would darken the edges
    /// when a program filters the picture before it multiplies by the alpha.
    pub fn bleed(&mut self) {
        let Self::Display(_, pixels) = self else { return };
        let weighted = |&[red, green, blue, alpha]: &[u8; 4]| {
            U64Vec4::from([red, green, blue, 1].map(u64::from)) * u64::from(alpha)
        };
        let sum: U64Vec4 = pixels.iter().map(weighted).sum();
        let mean = (sum / sum.w.max(1)).with_w(0).to_array().map(|level| level as u8);
        for pixel in pixels.iter_mut().filter(|pixel| pixel[3] == 0) {
            *pixel = mean;
        }
    }
}

fn without_alpha(pixels: &[[u8; 4]]) -> Vec<u8> {
    Vec::from_iter(pixels.iter().map(|&[red, green, blue, _]| [red, green, blue])).into_flattened()
}

fn encode_png(size: UVec2, pixels: &[[u8; 4]], extras: &Extras) -> Result<Vec<u8>> {
    let color = if extras.has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb };
    let samples = if extras.has_alpha { Cow::from(pixels.as_flattened()) } else { without_alpha(pixels).into() };

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(color);
    // Choosing a filter for each row would take four times as long, to save about a tenth of the bytes.
    encoder.set_compression(png::Compression::Fastest);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    if let Some(stamp) = &extras.stamp {
        encoder.add_text_chunk(STAMP_KEY.into(), serde_json::to_string(stamp)?)?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&samples)?;
    writer.finish()?;
    Ok(bytes)
}

fn encode_jpeg(size: UVec2, pixels: &[[u8; 4]]) -> Result<Vec<u8>> {
    const QUALITY: u8 = 95;
    let samples = without_alpha(pixels);
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, QUALITY).encode(&samples, size.x, size.y, ExtendedColorType::Rgb8)?;
    Ok(bytes)
}

fn encode_exr(size: UVec2, pixels: &[[f32; 4]], extras: &Extras) -> Result<Vec<u8>> {
    let names: &[&str] = if extras.has_alpha { &["R", "G", "B", "A"] } else { &["R", "G", "B"] };
    let mut channels = Vec::new();
    for (index, name) in names.iter().enumerate() {
        channels.push(AnyChannel::new(*name, FlatSamples::F32(pixels.iter().map(|pixel| pixel[index]).collect())));
    }
    encode_channels(size, channels, extras.stamp.as_ref())
}
