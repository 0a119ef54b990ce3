//! Reading and decoding PNG, JPEG and WebP images.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use image::{DynamicImage, ImageReader, RgbaImage};

use super::inputs::{Inputs, MAX_ASSET_BYTES, PartOf};
use crate::scene::decode_srgb;

/// An image with a longer side is refused.
const MAX_DECODED_SIDE: u32 = 8192;
/// A texture with a longer side is scaled down to this.
const MAX_TEXTURE_SIDE: u32 = 2048;

pub(super) fn read_image(path: &Path, inputs: &Inputs) -> Result<DynamicImage> {
    read_image_part(path, PartOf::whole(path), inputs)
}

/// Reads an image that is one of the several files of an asset.
pub(super) fn read_image_part(path: &Path, part: PartOf, inputs: &Inputs) -> Result<DynamicImage> {
    let image = inputs.read_part(path, part, MAX_ASSET_BYTES).and_then(|bytes| decode_image(&bytes));
    image.with_context(|| format!("cannot load the image {}", path.display()))
}

pub(super) fn decode_image(bytes: &[u8]) -> Result<DynamicImage> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    ensure!(reader.format().is_some(), "it is not a PNG, JPEG or WebP image");
    let mut limits = image::Limits::default();
    limits.max_image_width = Some(MAX_DECODED_SIDE);
    limits.max_image_height = Some(MAX_DECODED_SIDE);
    reader.limits(limits);
    // The error's message already holds its cause, which a chain of errors would print twice.
    reader.decode().map_err(|error| anyhow!("{error}"))
}

/// Scales a large image down to the size that a texture may have.
pub(super) fn limit_size(image: DynamicImage) -> DynamicImage {
    if image.width().max(image.height()) <= MAX_TEXTURE_SIDE {
        return image;
    }
    image.thumbnail(MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE)
}

/// Converts sRGB to the square root of the linear colour, which shaders undo with one product.
pub(super) fn encode_as_square_roots(image: &mut RgbaImage) {
    let root_of = |level: usize| (255.0 * decode_srgb(level as f32 / 255.0).sqrt()).round() as u8;
    let roots: [u8; 256] = std::array::from_fn(root_of);
    for texel in image.pixels_mut() {
        for level in &mut texel.0[..3] {
            *level = roots[usize::from(*level)];
        }
    }
}
