//! Pictures that are part of the page itself, as data URLs.

use std::io::Cursor;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::UVec2;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageFormat, RgbaImage};
use maud::{Markup, html};

use crate::assets::output::Picture;

/// The longest side that a thumbnail is stored with.
pub const THUMBNAIL_SIDE: u32 = 480;
/// A picture up to this wide is shown enlarged, where JPEG's blocks would hide its texels.
const MAX_LOSSLESS_WIDTH: u32 = 160;
const JPEG_QUALITY: u8 = 86;

/// An `img` element for a displayed picture.
pub fn of_picture(picture: &Picture, max_side: u32, description: &str) -> Result<Markup> {
    let Picture::Display(size, pixels) = picture else { unreachable!("a report draws displayed pictures") };
    of_pixels(*size, pixels, max_side, description)
}

pub fn of_pixels(size: UVec2, pixels: &[[u8; 4]], max_side: u32, description: &str) -> Result<Markup> {
    let image = RgbaImage::from_raw(size.x, size.y, pixels.concat()).expect("there is a pixel for each place");
    let mut image = DynamicImage::from(DynamicImage::from(image).into_rgb8());
    if size.max_element() > max_side {
        image = image.thumbnail(max_side, max_side);
    }

    let is_small = image.width() <= MAX_LOSSLESS_WIDTH;
    let format = if is_small { ImageFormat::Png } else { ImageFormat::Jpeg };
    let mut bytes = Vec::new();
    if is_small {
        image.write_to(Cursor::new(&mut bytes), format)?;
    } else {
        image.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
    }
    let url = format!("data:{};base64,{}", format.to_mime_type(), BASE64_STANDARD.encode(bytes));
    Ok(html! { img.texels[is_small] src=(url) alt=(description) width=(image.width()) height=(image.height()); })
}
