//! Folders of texture maps, named as ambientCG names them.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use glam::UVec2;
use image::imageops::{FilterType, resize};
use image::{DynamicImage, ImageReader, Rgba, Rgba32FImage, RgbaImage};

use super::inputs::PartOf;
use super::{Inputs, MAX_ASSET_BYTES, extension};
use crate::scene::decode_srgb;

const LONGEST_SIDE: u32 = 8192;
/// Larger maps are brought down to this.
const LONGEST_KEPT: u32 = 2048;

// The last word of a file's name says which map it is. Where a folder has several, the first word here wins.
const COLOR: &[&str] = &["color", "albedo", "basecolor"];
const OCCLUSION: &[&str] = &["ambientocclusion", "ao"];
const ROUGHNESS: &[&str] = &["roughness"];
const OPENGL_NORMAL: &[&str] = &["normalgl", "normal"];
const DIRECTX_NORMAL: &[&str] = &["normaldx"];

/// A set of maps, packed as `glsl/surface/maps.glsl` reads them.
pub struct Maps {
    pub size: UVec2,
    /// The square root of the albedo, and the ambient occlusion.
    pub color: Vec<[u8; 4]>,
    /// The normal's x and y, with y towards the top of the image; and the roughness.
    pub relief: Vec<[u8; 4]>,
}

pub fn read_image(path: &Path, inputs: &Inputs) -> Result<DynamicImage> {
    read_image_part(path, PartOf { asset: path, role: "" }, inputs)
}

fn read_image_part(path: &Path, part: PartOf, inputs: &Inputs) -> Result<DynamicImage> {
    let image = inputs.read_part(path, part, MAX_ASSET_BYTES).and_then(|bytes| decode_image(&bytes));
    image.with_context(|| format!("cannot load the image {}", path.display()))
}

pub fn decode_image(bytes: &[u8]) -> Result<DynamicImage> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    ensure!(reader.format().is_some(), "it is not a PNG, JPEG or WebP image");
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    reader.limits(limits);
    // Its message already holds its cause.
    reader.decode().map_err(|error| anyhow!("{error}"))
}

pub fn shrink(image: DynamicImage) -> DynamicImage {
    if image.width().max(image.height()) > LONGEST_KEPT { image.thumbnail(LONGEST_KEPT, LONGEST_KEPT) } else { image }
}

/// From sRGB to the square root of the linear colour, which shaders undo with one product.
pub fn root_encode(image: &mut RgbaImage) {
    let roots: [u8; 256] =
        std::array::from_fn(|level| (255.0 * decode_srgb(level as f32 / 255.0).sqrt()).round() as u8);
    image.pixels_mut().flat_map(|texel| &mut texel.0[..3]).for_each(|level| *level = roots[usize::from(*level)]);
}

/// The files of a folder that are named as maps. All are recorded as inputs, even one that another map makes needless.
pub(super) fn find_maps(folder: &Path, inputs: &Inputs) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read the texture folder {}", folder.display()))?;
    let known_words = [COLOR, OCCLUSION, ROUGHNESS, OPENGL_NORMAL, DIRECTX_NORMAL].concat();
    let mut maps = Vec::new();
    for entry in entries {
        let entry = entry?;
        let path = entry.path();
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        let is_image = matches!(&*extension(&path), "png" | "jpg" | "jpeg");
        if is_image && !is_hidden && known_words.contains(&last_word(&path).as_str()) {
            inputs.add(&path);
            maps.push(path);
        }
    }
    maps.sort();
    Ok(maps)
}

fn last_word(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.rsplit(['_', '-', ' ']).next().unwrap_or_default().to_lowercase()
}

impl Maps {
    /// A map that is missing is replaced by a neutral one, and named in `warnings`.
    pub fn load(folder: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Self> {
        let files = find_maps(folder, inputs)?;
        let find = |words: &[&str]| words.iter().find_map(|word| files.iter().find(|path| last_word(path) == *word));
        let opengl = find(OPENGL_NORMAL);
        let found = [
            ("Color", find(COLOR), [0.5, 0.5, 0.5]),
            ("AmbientOcclusion", find(OCCLUSION), [1.0; 3]),
            ("Roughness", find(ROUGHNESS), [1.0; 3]),
            ("NormalGL or NormalDX", opengl.or(find(DIRECTX_NORMAL)), [0.5, 0.5, 1.0]),
        ];
        ensure!(found.iter().any(|map| map.1.is_some()), "{} holds no map, such as Name_Color.jpg", folder.display());

        let mut images = Vec::new();
        for (name, path, [red, green, blue]) in found {
            if let Some(path) = path {
                let image = read_image_part(path, PartOf { asset: folder, role: &last_word(path) }, inputs)?;
                images.push(shrink(image).into_rgba32f());
            } else {
                warnings.push(format!("{} has no {name} map, so a neutral one stands in", folder.display()));
                images.push(Rgba32FImage::from_pixel(1, 1, Rgba([red, green, blue, 1.0])));
            }
        }
        let size = images.iter().map(|image| UVec2::from(image.dimensions())).fold(UVec2::ONE, UVec2::max);
        for image in images.iter_mut().filter(|image| UVec2::from(image.dimensions()) != size) {
            *image = resize(image, size.x, size.y, FilterType::Triangle);
        }

        let byte = |value: f32| (255.0 * value).round() as u8;
        let texels = |first: usize| images[first].pixels().zip(images[first + 1].pixels());
        let color = |(color, occlusion): (&Rgba<f32>, &Rgba<f32>)| {
            let root = |channel: usize| decode_srgb(color[channel]).sqrt();
            [root(0), root(1), root(2), occlusion[0]].map(byte)
        };
        let relief = |(roughness, normal): (&Rgba<f32>, &Rgba<f32>)| {
            [normal[0], if opengl.is_some() { normal[1] } else { 1.0 - normal[1] }, roughness[0], 1.0].map(byte)
        };
        Ok(Self { size, color: texels(0).map(color).collect(), relief: texels(2).map(relief).collect() })
    }
}
