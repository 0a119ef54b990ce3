//! Folders of texture maps, named as ambientCG names them.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use glam::UVec2;
use image::imageops::{FilterType, resize};
use image::{DynamicImage, ImageReader, Rgba, Rgba32FImage, RgbaImage};

use super::{MOST_ASSET_BYTES, extension, read_bytes};
use crate::scene::decode_srgb;

const LONGEST_SIDE: u32 = 8192;
/// Larger maps are brought down to this.
const LONGEST_KEPT: u32 = 2048;

/// A set of maps, packed as `glsl/surface/maps.glsl` reads them.
pub struct Maps {
    pub size: UVec2,
    /// The square root of the albedo, and the ambient occlusion.
    pub color: Vec<[u8; 4]>,
    /// The normal's x and y, with y towards the top of the image; and the roughness.
    pub relief: Vec<[u8; 4]>,
}

pub fn read_image(path: &Path) -> Result<DynamicImage> {
    let image = read_bytes(path, MOST_ASSET_BYTES).and_then(|bytes| decode_image(&bytes));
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

impl Maps {
    /// A map that is missing is replaced by a neutral one, and named in `warnings`.
    pub fn load(folder: &Path, warnings: &mut Vec<String>) -> Result<Self> {
        let entries =
            folder.read_dir().with_context(|| format!("cannot read the texture folder {}", folder.display()))?;
        let mut files: Vec<PathBuf> = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
        files.retain(|path| matches!(&*extension(path), "png" | "jpg" | "jpeg"));
        files.sort();
        let find = |endings: &[&str]| {
            let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            let is = |path: &Path, ending| {
                !stem(path).starts_with('.') && stem(path).rsplit(['_', '-', ' ']).next() == Some(ending)
            };
            endings.iter().find_map(|ending| files.iter().find(|path| is(path, *ending)))
        };
        let opengl = find(&["normalgl", "normal"]);
        let found = [
            ("Color", find(&["color", "albedo", "basecolor"]), [0.5, 0.5, 0.5]),
            ("AmbientOcclusion", find(&["ambientocclusion", "ao"]), [1.0; 3]),
            ("Roughness", find(&["roughness"]), [1.0; 3]),
            ("NormalGL or NormalDX", opengl.or(find(&["normaldx"])), [0.5, 0.5, 1.0]),
        ];
        ensure!(found.iter().any(|map| map.1.is_some()), "{} holds no map, such as Name_Color.jpg", folder.display());

        let mut images = Vec::new();
        for (name, path, [red, green, blue]) in found {
            warnings.extend(
                path.is_none().then(|| format!("{} has no {name} map, so a neutral one stands in", folder.display())),
            );
            let neutral = Rgba32FImage::from_pixel(1, 1, Rgba([red, green, blue, 1.0]));
            images.push(path.map(|path| read_image(path)).transpose()?.map_or(neutral, |it| shrink(it).into_rgba32f()));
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
