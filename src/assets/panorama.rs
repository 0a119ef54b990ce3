//! Latitude-longitude panoramas, which are the environment maps that a scene can load.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use exr::meta::attribute::EnvironmentMap;
use exr::prelude::{MetaData, ReadChannels, ReadLayers, Vec2};
use glam::{UVec2, Vec3};
use half::f16;
use image::codecs::hdr::HdrDecoder;
use image::{ImageDecoder, ImageFormat};

use super::file_kind::FileKind;
use super::inputs::{Inputs, MAX_ASSET_BYTES};
use crate::scene::Decoded;

const MAX_WIDTH: usize = 16_384;
const MAX_HEIGHT: usize = MAX_WIDTH / 2;
/// An image whose sides are both shorter than this is only a few colours, so it may have any shape.
const MIN_CHECKED_SIDE: u32 = 64;

/// A panorama in half floats, scaled down by a power of two where a sun would overflow them.
pub struct PanoramaImage {
    /// Its size in texels.
    pub size: UVec2,
    /// Radiance is the texel times this.
    pub scale: f32,
    /// The radiance of its brightest channel, as a texel holds it.
    pub peak: f32,
    texels: Decoded<Vec<[f16; 4]>>,
}

/// A panorama as its file holds it.
struct RadianceImage {
    size: UVec2,
    texels: Vec<Vec3>,
}

impl PanoramaImage {
    /// Reads a Radiance or OpenEXR file. A shape that is not 2:1 is named in `warnings`.
    pub fn load(path: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Self> {
        let image = Self::read(path, inputs).with_context(|| format!("cannot load the panorama {}", path.display()))?;
        let UVec2 { x: width, y: height } = image.size;
        if image.size.max_element() >= MIN_CHECKED_SIDE && width.abs_diff(2 * height) > width / 16 {
            warnings.push(format!(
                "{} is {width}x{height}, and a latitude-longitude map is twice as wide as high. \
                 It is stretched to be one",
                path.display()
            ));
        }
        Ok(image)
    }

    fn read(path: &Path, inputs: &Inputs) -> Result<Self> {
        let decode = match FileKind::of(path) {
            Some(FileKind::Radiance) => decode_radiance,
            Some(FileKind::OpenExr) => decode_open_exr,
            _ => bail!("panoramas must be .hdr or .exr files"),
        };
        let bytes = inputs.read(path, MAX_ASSET_BYTES)?;
        if let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) = image::guess_format(&bytes) {
            bail!("it is a {format:?} picture under another name, and a panorama must be Radiance or OpenEXR");
        }

        let image = decode(&bytes)?;
        let peak = image.valid_texels().map(Vec3::max_element).fold(0.0, f32::max);
        let scale = Self::scale_for(peak);
        let half_floats = image.to_half_floats(scale);
        let texels = if bytes.len() < size_of_val(&half_floats[..]) {
            Decoded::new(half_floats, move || Ok(decode(&bytes)?.to_half_floats(scale)))
        } else {
            Decoded::kept(half_floats)
        };
        Ok(Self { size: image.size, scale, peak: f16::from_f32(peak / scale).to_f32() * scale, texels })
    }

    /// Hands the texels over for an upload, in rows from the top. A later call may have to decode them again.
    pub fn take_texels(&self) -> Result<Vec<[f16; 4]>> {
        self.texels.take()
    }

    /// The least power of two that brings `peak` into half-float range.
    pub(crate) fn scale_for(peak: f32) -> f32 {
        (peak / f16::MAX.to_f32()).max(1.0).log2().ceil().exp2()
    }
}

impl RadianceImage {
    /// Channels that are negative or not finite become black.
    fn valid_texels(&self) -> impl Iterator<Item = Vec3> {
        let valid = |channel: f32| if channel.is_finite() { channel.max(0.0) } else { 0.0 };
        self.texels.iter().map(move |texel| texel.map(valid))
    }

    fn to_half_floats(&self, scale: f32) -> Vec<[f16; 4]> {
        self.valid_texels().map(|texel| (texel / scale).extend(1.0).to_array().map(f16::from_f32)).collect()
    }
}

fn checked_size(width: usize, height: usize) -> Result<UVec2> {
    ensure!(width > 0 && height > 0, "it has no pixels");
    ensure!(
        width <= MAX_WIDTH && height <= MAX_HEIGHT,
        "it is {width}x{height}, and the limit is {MAX_WIDTH}x{MAX_HEIGHT}"
    );
    let size = UVec2::new(width as u32, height as u32);
    let is_strip = size.max_element() == 6 * size.min_element();
    let is_cross = 3 * size.max_element() == 4 * size.min_element();
    ensure!(
        size.max_element() < MIN_CHECKED_SIDE || !(is_strip || is_cross),
        "at {width}x{height} it is a cube map or a photograph, and not latitude-longitude, \
         which is twice as wide as high"
    );
    Ok(size)
}

fn decode_radiance(bytes: &[u8]) -> Result<RadianceImage> {
    ensure!(bytes.starts_with(b"#?"), "it is not a Radiance file");
    let decoder = HdrDecoder::new_nonstrict(bytes)?;
    let (width, height) = decoder.dimensions();
    let size = checked_size(width as usize, height as usize)?;
    let mut texels = vec![Vec3::ZERO; size.element_product() as usize];
    decoder.read_image(bytemuck::cast_slice_mut(&mut texels))?;
    Ok(RadianceImage { size, texels })
}

fn decode_open_exr(bytes: &[u8]) -> Result<RadianceImage> {
    let is_pedantic = false;
    for header in MetaData::read_from_buffered(bytes, is_pedantic)?.headers {
        let is_cube = header.own_attributes.environment_map == Some(EnvironmentMap::Cube);
        ensure!(!is_cube, "it is a cube map, and not latitude-longitude");
        checked_size(header.layer_size.width(), header.layer_size.height())?;
    }
    let set_texel = |image: &mut RadianceImage, position: Vec2<usize>, rgb: (f32, f32, f32)| {
        image.texels[position.y() * image.size.x as usize + position.x()] = rgb.into();
    };
    let file = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .rgb_channels(
            |size, _| RadianceImage {
                size: UVec2::new(size.width() as u32, size.height() as u32),
                texels: vec![Vec3::ZERO; size.area()],
            },
            set_texel,
        )
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(bytes))?;
    Ok(file.layer_data.channel_data.pixels)
}
