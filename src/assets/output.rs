//! Writing results. A file is written beside its place and then renamed, so a failure leaves an earlier one whole.

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use glam::UVec2;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::usage::UsageError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureKind {
    /// The displayed picture, saved as PNG.
    Display,
    /// Linear radiance or a view's raw values, saved as OpenEXR.
    Linear,
}

impl PictureKind {
    pub fn of(path: &Path) -> Result<Self, UsageError> {
        match &*super::extension(path) {
            "png" => Ok(Self::Display),
            "exr" => Ok(Self::Linear),
            _ => Err(UsageError(format!("cannot tell what to write to {}: name it .png or .exr", path.display()))),
        }
    }
}

/// Rows from the top.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    Display(UVec2, Vec<[u8; 4]>),
    Linear(UVec2, Vec<[f32; 4]>),
}

impl Picture {
    /// Like `save`, but a linear picture keeps its fourth channel, as A.
    pub fn save_all_channels(&self, path: &Path) -> Result<()> {
        let Self::Linear(size, pixels) = self else { return self.save(path) };
        let (width, height, mut bytes) = (size.x as usize, size.y as usize, Vec::new());
        let channels =
            SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32, f32)>::from(pixels[y * width + x]));
        let image = Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channels);
        image.write().to_buffered(Cursor::new(&mut bytes))?;
        write_file(path, &bytes)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut bytes = Vec::new();
        match self {
            Self::Display(size, pixels) => {
                let rgb: Vec<u8> = pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
                PngEncoder::new(&mut bytes).write_image(&rgb, size.x, size.y, ExtendedColorType::Rgb8)?;
            }
            Self::Linear(size, pixels) => {
                let (width, height) = (size.x as usize, size.y as usize);
                let channels = SpecificChannels::rgb(|Vec2(x, y): Vec2<usize>| {
                    let [red, green, blue, _] = pixels[y * width + x];
                    (red, green, blue)
                });
                let image = Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channels);
                image.write().to_buffered(Cursor::new(&mut bytes))?;
            }
        }
        write_file(path, &bytes)
    }
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = open(path)?;
    file.write_all(bytes).and_then(|()| file.commit()).with_context(|| format!("cannot write {}", path.display()))
}

/// Fails now, and not after a long render, if `path` cannot be written. Leaves no trace.
pub fn check_writable(path: &Path) -> Result<()> {
    Ok(open(path)?.discard()?)
}

fn open(path: &Path) -> Result<AtomicWriteFile> {
    AtomicWriteFile::open(path).with_context(|| format!("cannot write {}", path.display()))
}
