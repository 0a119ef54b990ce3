//! The metallic-roughness material of a glTF file. It comes from there alone, and no scene file can spell it.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine2, UVec2, Vec3, Vec4, Vec4Swizzles};
use image::RgbaImage;

#[derive(Clone, Debug, PartialEq)]
pub struct Pbr {
    /// Linear, with alpha.
    pub color: Vec4,
    pub emission: Vec3,
    pub metalness: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    /// Through a wall too thin to bend light.
    pub transmission: f32,
    pub is_unlit: bool,
    pub is_double_sided: bool,
    /// Alpha says how much of a pixel it covers.
    pub is_blended: bool,
    /// What is behind it shows through, so it is drawn on its own and in order.
    pub shows_what_is_behind: bool,
    /// Where its alpha is outside these, it is not there.
    pub alphas: Range<f32>,
    /// Its textures.
    pub maps: PbrMaps,
}

/// The textures of a glTF material.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PbrMaps {
    /// The base colour, with alpha.
    pub color: Option<TextureMap>,
    /// A factor on the emission.
    pub emission: Option<TextureMap>,
    /// Normals in the tangent frame.
    pub normal: Option<TextureMap>,
    /// Roughness in green, and metalness in blue.
    pub metal_roughness: Option<TextureMap>,
    /// Ambient occlusion in red.
    pub occlusion: Option<TextureMap>,
}

impl PbrMaps {
    /// Those that the material has.
    pub fn all(&self) -> impl Iterator<Item = &TextureMap> {
        [&self.color, &self.emission, &self.normal, &self.metal_roughness, &self.occlusion].into_iter().flatten()
    }
}

/// An image of a glTF file. Materials share it through an `Arc`, so two are equal only if they are the same one.
#[derive(Debug)]
pub struct TextureImage {
    /// In texels.
    pub size: UVec2,
    /// It holds colours, which are stored as their square roots.
    pub is_color: bool,
    pixels: RgbaImage,
}

impl TextureImage {
    /// Wraps decoded pixels.
    pub fn new(pixels: RgbaImage, is_color: bool) -> Self {
        Self { size: pixels.dimensions().into(), is_color, pixels }
    }

    /// The pixels, for an upload.
    pub fn take_pixels(&self) -> anyhow::Result<RgbaImage> {
        Ok(self.pixels.clone())
    }
}

impl PartialEq for TextureImage {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TextureMap {
    pub image: Arc<TextureImage>,
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    /// Magnified, its texels are squares.
    pub is_blocky: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

impl Default for Pbr {
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            emission: Vec3::ZERO,
            metalness: 0.0,
            roughness: 0.5,
            normal_scale: 1.0,
            occlusion: 1.0,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            transmission: 0.0,
            is_unlit: false,
            is_double_sided: true,
            is_blended: false,
            shows_what_is_behind: false,
            alphas: 0.0..f32::MAX,
            maps: Default::default(),
        }
    }
}

impl Pbr {
    pub fn has_alpha_map(&self) -> bool {
        self.maps.color.as_ref().is_some_and(|map| map.image.pixels.pixels().any(|texel| texel[3] < u8::MAX))
    }

    /// The colour, the roughness and the metalness, over all of their maps.
    pub fn means(&self) -> (Vec3, f32, f32) {
        let mean = |map: &Option<TextureMap>, power: f32| {
            let Some(TextureMap { image, .. }) = map else { return Vec4::ONE };
            let texels = image.pixels.pixels().step_by(1 + image.pixels.pixels().len() / 4099);
            let count = texels.len() as f32;
            texels.map(|texel| (Vec4::from(texel.0.map(f32::from)) / 255.0).powf(power)).sum::<Vec4>() / count
        };
        let finish = mean(&self.maps.metal_roughness, 1.0);
        (self.color.xyz() * mean(&self.maps.color, 2.0).xyz(), self.roughness * finish.y, self.metalness * finish.z)
    }
}
