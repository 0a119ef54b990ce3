//! Folders of texture maps, named as ambientCG names them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::imageops::{FilterType, resize};
use image::{Rgba, Rgba32FImage};

use super::file_kind::extension;
use super::images::{limit_size, read_image_part};
use super::inputs::{Inputs, PartOf};
use crate::scene::decode_srgb;

// The last word of a file's name says which map it is. Where a folder has several, the first word here wins.
const COLOR: &[&str] = &["color", "albedo", "basecolor"];
const OCCLUSION: &[&str] = &["ambientocclusion", "ao"];
const ROUGHNESS: &[&str] = &["roughness"];
const OPENGL_NORMAL: &[&str] = &["normalgl", "normal"];
const DIRECTX_NORMAL: &[&str] = &["normaldx"];

/// A folder's four maps, packed into two images of one size.
pub struct Maps {
    /// The size of both images, in texels.
    pub size: UVec2,
    /// The square root of the albedo, and the ambient occlusion.
    pub color: Vec<[u8; 4]>,
    /// The normal's x and y, with y towards the top of the image; and the roughness.
    pub relief: Vec<[u8; 4]>,
}

/// One of the four maps, and the file that holds it.
struct MapFile<'a> {
    name: &'static str,
    path: Option<&'a PathBuf>,
    /// The texel that stands in where the folder has no such file.
    neutral: [f32; 4],
}

impl Maps {
    /// A map that is missing is replaced by a neutral one, and named in `warnings`.
    pub(super) fn load(folder: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Self> {
        let files = find_maps(folder, inputs)?;
        let opengl_normal = find_file(&files, OPENGL_NORMAL);
        let normal = opengl_normal.or(find_file(&files, DIRECTX_NORMAL));
        let map_files = [
            MapFile { name: "Color", path: find_file(&files, COLOR), neutral: [0.5, 0.5, 0.5, 1.0] },
            MapFile { name: "AmbientOcclusion", path: find_file(&files, OCCLUSION), neutral: [1.0; 4] },
            MapFile { name: "Roughness", path: find_file(&files, ROUGHNESS), neutral: [1.0; 4] },
            MapFile { name: "NormalGL or NormalDX", path: normal, neutral: [0.5, 0.5, 1.0, 1.0] },
        ];
        ensure!(!files.is_empty(), "{} holds no map, such as Name_Color.jpg", folder.display());

        let mut images: [Rgba32FImage; 4] = Default::default();
        for (image, file) in images.iter_mut().zip(map_files) {
            *image = file.load(folder, inputs, warnings)?;
        }
        let size = images.iter().map(|image| UVec2::from(image.dimensions())).fold(UVec2::ONE, UVec2::max);
        for image in &mut images {
            if UVec2::from(image.dimensions()) != size {
                *image = resize(image, size.x, size.y, FilterType::Triangle);
            }
        }

        let [albedo, occlusion, roughness, normal] = images;
        let mut maps = Self { size, color: Vec::new(), relief: Vec::new() };
        for (albedo, occlusion) in albedo.pixels().zip(occlusion.pixels()) {
            let [red, green, blue] = [0, 1, 2].map(|channel| decode_srgb(albedo[channel]).sqrt());
            maps.color.push([red, green, blue, occlusion[0]].map(to_unorm8));
        }
        for (normal, roughness) in normal.pixels().zip(roughness.pixels()) {
            let up = if opengl_normal.is_some() { normal[1] } else { 1.0 - normal[1] };
            maps.relief.push([normal[0], up, roughness[0], 1.0].map(to_unorm8));
        }
        Ok(maps)
    }
}

impl MapFile<'_> {
    fn load(&self, folder: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Rgba32FImage> {
        let Some(path) = self.path else {
            warnings.push(format!("{} has no {} map, so a neutral one stands in", folder.display(), self.name));
            return Ok(Rgba32FImage::from_pixel(1, 1, Rgba(self.neutral)));
        };
        let image = read_image_part(path, PartOf { asset: folder, role: &last_word(path) }, inputs)?;
        Ok(limit_size(image).into_rgba32f())
    }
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

fn find_file<'a>(files: &'a [PathBuf], words: &[&str]) -> Option<&'a PathBuf> {
    words.iter().find_map(|word| files.iter().find(|path| last_word(path) == *word))
}

fn last_word(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.rsplit(['_', '-', ' ']).next().unwrap_or_default().to_lowercase()
}

fn to_unorm8(value: f32) -> u8 {
    (255.0 * value).round() as u8
}
