//! The images that foil samples: its print, and the colour of each wavelength.

use anyhow::Result;
use glam::{UVec2, Vec4};
use image::imageops::{FilterType, resize};
use image::{Rgba, RgbaImage};

use crate::gpu::bake::upload;
use crate::gpu::{Commands, Format, Image, ImageUsage};
use crate::physics::spectrum::linear_srgb;

/// The observer's lookup table (LUT) has a texel for each nanometre between these. `glsl/foil` has the same.
const MIN_WAVELENGTH_NM: u32 = 380;
const MAX_WAVELENGTH_NM: u32 = 720;

/// Uploads a print with all its mip levels. Without one the shader draws its own, and one texel fills the binding.
pub(super) fn upload_art(commands: &mut Commands, print: Option<&RgbaImage>) -> Result<Image> {
    let mut pixels = print.cloned().unwrap_or_else(|| RgbaImage::from_pixel(1, 1, Rgba([0; 4])));
    let size = UVec2::from(pixels.dimensions());
    let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
    let art = Image::with_mips(&commands.gpu(), "foil.art", size, u32::MAX, Format::R8G8B8A8_SRGB, usage)?;
    for level in 0..art.mips() {
        let mip = art.mip(level);
        pixels = resize(&pixels, mip.extent.x, mip.extent.y, FilterType::Triangle);
        upload(commands, "foil.upload", pixels.as_raw(), mip)?;
    }
    Ok(art)
}

/// Uploads the CIE observer in linear sRGB. A pure colour lies outside sRGB, and is clipped to it.
pub(super) fn upload_observer_lut(commands: &mut Commands) -> Result<Image> {
    let mut texels: Vec<Vec4> = Vec::new();
    for wavelength_nm in MIN_WAVELENGTH_NM..MAX_WAVELENGTH_NM {
        let color = linear_srgb(f64::from(wavelength_nm) + 0.5).as_vec3();
        texels.push(color.map(|channel| channel.max(0.0)).extend(0.0));
    }
    let size = UVec2::new(texels.len() as u32, 1);
    let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
    let lut = Image::new(&commands.gpu(), "foil.observer", size, Format::R32G32B32A32_SFLOAT, usage)?;
    upload(commands, "foil.upload", &texels, lut.whole())?;
    Ok(lut)
}
