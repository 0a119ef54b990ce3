//! Makes equal images and equal materials one, across all the glTF files of a scene.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_128;

use super::images::{decode_image, encode_as_square_roots, limit_size};
use crate::scene::{Pbr, PbrKey, TextureImage};

/// The references are weak, so the pool keeps nothing alive that an edit has taken out of the scene.
#[derive(Default)]
pub(super) struct MaterialPool {
    images: HashMap<ImageKey, Weak<TextureImage>>,
    materials: HashMap<PbrKey, Weak<Pbr>>,
}

/// What an image's texels stand for. Colours are converted from sRGB, and data is taken as it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ImageContent {
    Color,
    Data,
}

#[derive(PartialEq, Eq, Hash)]
struct ImageKey {
    encoded_hash: u128,
    content: ImageContent,
}

impl MaterialPool {
    /// Returns the image that a PNG, JPEG or WebP file holds. `on_decode` is told of an image that is new to the pool,
    /// and may refuse it.
    pub fn image(
        &mut self,
        encoded: &[u8],
        content: ImageContent,
        on_decode: impl FnOnce(&TextureImage) -> Result<()>,
    ) -> Result<Arc<TextureImage>> {
        let entry = self.images.entry(ImageKey { encoded_hash: xxh3_128(encoded), content }).or_default();
        if let Some(image) = entry.upgrade() {
            return Ok(image);
        }
        let is_color = content == ImageContent::Color;
        let encoded = encoded.to_vec();
        let decode = move || {
            let mut pixels = limit_size(decode_image(&encoded)?).into_rgba8();
            if is_color {
                encode_as_square_roots(&mut pixels);
            }
            Ok(pixels)
        };
        let image = Arc::new(TextureImage::new(decode, is_color)?);
        on_decode(&image)?;
        *entry = Arc::downgrade(&image);
        Ok(image)
    }

    pub fn material(&mut self, pbr: Pbr) -> Arc<Pbr> {
        let entry = self.materials.entry(pbr.key()).or_default();
        if let Some(material) = entry.upgrade() {
            return material;
        }
        let material = Arc::new(pbr);
        *entry = Arc::downgrade(&material);
        material
    }
}
