//! The metallic-roughness material of a glTF file. It comes from there alone, and no scene file can spell it.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4, Vec4Swizzles};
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
    /// Base colour, emission, normal, roughness with metalness, and occlusion.
    pub maps: [Option<TextureMap>; 5],
}

#[derive(Clone, Debug, PartialEq)]
pub struct TextureMap {
    /// Colours are stored as their square roots.
    pub image: Arc<RgbaImage>,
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
        self.maps[0].as_ref().is_some_and(|map| map.image.pixels().any(|texel| texel[3] < u8::MAX))
    }

    /// The colour, the roughness and the metalness, over all of their maps.
    pub fn means(&self) -> (Vec3, f32, f32) {
        let mean = |map: &Option<TextureMap>, power: f32| {
            let Some(TextureMap { image, .. }) = map else { return Vec4::ONE };
            let texels = image.pixels().step_by(1 + image.pixels().len() / 4099);
            let count = texels.len() as f32;
            texels.map(|texel| (Vec4::from(texel.0.map(f32::from)) / 255.0).powf(power)).sum::<Vec4>() / count
        };
        let finish = mean(&self.maps[3], 1.0);
        (self.color.xyz() * mean(&self.maps[0], 2.0).xyz(), self.roughness * finish.y, self.metalness * finish.z)
    }
}
