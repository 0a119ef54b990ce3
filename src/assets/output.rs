//! Writing results. A file is written beside its place and then renamed, so a failure leaves an earlier one whole.

use std::fs::File;
use std::io::{Cursor, ErrorKind, Write};
use std::path::Path;
use std::sync::{LockResult, RwLock, RwLockWriteGuard};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
use glam::{U64Vec4, UVec2};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::usage::UsageError;

/// Read while a half-made file lies on the disk.
static WRITING: RwLock<()> = RwLock::new(());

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
            _ => Err(UsageError(format!(
                "cannot tell what to write to {}: name it .png or .exr, or .gif for an animation",
                path.display()
            ))),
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
    pub fn save(&self, path: &Path) -> Result<()> {
        self.save_channels(path, false)
    }

    /// With `has_alpha` the fourth channel is kept, as A.
    pub fn save_channels(&self, path: &Path, has_alpha: bool) -> Result<()> {
        write_file(path, &self.encode(has_alpha)?)
    }

    pub fn encode(&self, has_alpha: bool) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self {
            Self::Display(size, pixels) => {
                let (channels, kind) =
                    if has_alpha { (4, ExtendedColorType::Rgba8) } else { (3, ExtendedColorType::Rgb8) };
                let kept: Vec<u8> = pixels.iter().flat_map(|pixel| &pixel[..channels]).copied().collect();
                PngEncoder::new(&mut bytes).write_image(&kept, size.x, size.y, kind)?;
            }
            Self::Linear(size, pixels) => {
                let channel = |(index, name): (usize, &str)| {
                    AnyChannel::new(name, FlatSamples::F32(pixels.iter().map(|pixel| pixel[index]).collect()))
                };
                let names = ["R", "G", "B", "A"].into_iter().take(3 + usize::from(has_alpha));
                let channels = AnyChannels::sort(names.enumerate().map(channel).collect());
                let size = (size.x as usize, size.y as usize);
                let image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels);
                image.write().to_buffered(Cursor::new(&mut bytes))?;
            }
        }
        Ok(bytes)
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
        pixels.iter_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = mean);
    }
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let _writing = WRITING.read();
    let mut file = open(path)?;
    file.write_all(bytes).and_then(|()| file.commit()).with_context(|| format!("cannot write {}", path.display()))
}

/// Returns false, and writes nothing, if there is a file of that name. Another program cannot slip one in between.
pub fn write_new_file(path: &Path, bytes: &[u8]) -> Result<bool> {
    let write = || {
        let _writing = WRITING.read();
        let mut file = tempfile::Builder::new().make_in(path.with_file_name(""), |path| File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist_noclobber(path).map_err(|failure| failure.error)
    };
    match write() {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        written => written.map(|_| true).with_context(|| format!("cannot write {}", path.display())),
    }
}

/// Fails now, and not after a long render, if `path` cannot be written. Leaves no trace.
pub fn check_writable(path: &Path) -> Result<()> {
    let _writing = WRITING.read();
    Ok(open(path)?.discard()?)
}

/// Waits for the file that is being written, and lets no other be started.
pub fn stop_writing() -> LockResult<RwLockWriteGuard<'static, ()>> {
    WRITING.write()
}

fn open(path: &Path) -> Result<AtomicWriteFile> {
    AtomicWriteFile::open(path).with_context(|| format!("cannot write {}", path.display()))
}
