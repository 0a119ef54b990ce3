//! Latitude-longitude panoramas.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use exr::meta::attribute::EnvironmentMap;
use exr::prelude::{MetaData, ReadChannels, ReadLayers};
use glam::{UVec2, Vec3};
use half::f16;
use image::codecs::hdr::HdrDecoder;
use image::{ImageDecoder, ImageFormat};

use super::{FileKind, Inputs, MAX_ASSET_BYTES};

const WIDEST: usize = 16_384;
/// A smaller image is a few colours, of any shape.
const MIN_LAID_OUT: usize = 64;

/// Half floats, scaled down by a power of two where a sun would overflow them.
pub struct PanoramaImage {
    pub size: UVec2,
    pub texels: Vec<[f16; 4]>,
    /// Radiance is the texel times this.
    pub scale: f32,
}

impl PanoramaImage {
    pub fn load(path: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Self> {
        let load = || {
            let decode = match FileKind::of(path) {
                Some(FileKind::Radiance) => radiance,
                Some(FileKind::OpenExr) => open_exr,
                _ => bail!("panoramas must be .hdr or .exr files"),
            };
            let bytes = inputs.read(path, MAX_ASSET_BYTES)?;
            if let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) = image::guess_format(&bytes)
            {
                bail!("it is a {format:?} picture under another name, and a panorama must be Radiance or OpenEXR");
            }
            decode(&bytes)
        };
        let image = load().with_context(|| format!("cannot load the panorama {}", path.display()))?;
        let UVec2 { x: width, y: height } = image.size;
        if width.max(height) >= MIN_LAID_OUT as u32 && width.abs_diff(2 * height) > width / 16 {
            warnings.push(format!(
                "{} is {width}x{height}, and a latitude-longitude map is twice as wide as high. It is stretched to be one",
                path.display()
            ));
        }
        Ok(image)
    }

    /// Texels that are negative or not finite become black.
    fn new(size: UVec2, radiance: &[Vec3]) -> Self {
        let cleaned = || radiance.iter().map(|texel| texel.map(|c| if c.is_finite() { c.max(0.0) } else { 0.0 }));
        let scale = Self::scale_for(cleaned().map(Vec3::max_element).fold(0.0, f32::max));
        let texels = cleaned().map(|texel| (texel / scale).extend(1.0).to_array().map(f16::from_f32)).collect();
        Self { size, texels, scale }
    }

    /// The least power of two that brings `peak` into half-float range.
    pub fn scale_for(peak: f32) -> f32 {
        (peak / f16::MAX.to_f32()).max(1.0).log2().ceil().exp2()
    }
}

fn checked_size(width: usize, height: usize) -> Result<UVec2> {
    ensure!(width > 0 && height > 0, "it has no pixels");
    ensure!(
        width <= WIDEST && height <= WIDEST / 2,
        "it is {width}x{height}, and the limit is {WIDEST}x{}",
        WIDEST / 2
    );
    let (long, short) = (width.max(height), width.min(height));
    ensure!(
        long < MIN_LAID_OUT || (long != 6 * short && 3 * long != 4 * short),
        "at {width}x{height} it is a cube map or a photograph, and not latitude-longitude, which is twice as wide as high"
    );
    Ok(UVec2::new(width as u32, height as u32))
}

fn radiance(bytes: &[u8]) -> Result<PanoramaImage> {
    ensure!(bytes.starts_with(b"#?"), "it is not a Radiance file");
    let decoder = HdrDecoder::new_nonstrict(bytes)?;
    let size = checked_size(decoder.dimensions().0 as usize, decoder.dimensions().1 as usize)?;
    let mut texels = vec![Vec3::ZERO; size.element_product() as usize];
    decoder.read_image(bytemuck::cast_slice_mut(&mut texels))?;
    Ok(PanoramaImage::new(size, &texels))
}

fn open_exr(bytes: &[u8]) -> Result<PanoramaImage> {
    for header in MetaData::read_from_buffered(bytes, false)?.headers {
        let is_cube = header.own_attributes.environment_map == Some(EnvironmentMap::Cube);
        ensure!(!is_cube, "it is a cube map, and not latitude-longitude");
        checked_size(header.layer_size.width(), header.layer_size.height())?;
    }
    let image = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .rgb_channels(
            |size, _| (size.width(), vec![Vec3::ZERO; size.area()]),
            |(width, texels), at, rgb: (f32, f32, f32)| texels[at.y() * *width + at.x()] = rgb.into(),
        )
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(bytes))?;
    let layer = image.layer_data;
    Ok(PanoramaImage::new(checked_size(layer.size.width(), layer.size.height())?, &layer.channel_data.pixels.1))
}
