//! glTF's materials and their textures, as ours.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::{self, Index};
use image::RgbaImage;
use serde_json::Value;

use super::file::{File, valid};
use crate::assets::maps::{decode_image, root_encode, shrink};
use crate::scene::{Abbe, Color, Glass, Pbr, PbrMaps, TextureImage, TextureMap, Wrap};

/// A material's JSON. Most of it lies in extensions that have no types.
pub struct Fields(Value);

const METAL: &str = "/pbrMetallicRoughness";
const GLOSS: &str = "/extensions/KHR_materials_pbrSpecularGlossiness";
const VOLUME: &str = "/extensions/KHR_materials_volume";
const COAT: &str = "/extensions/KHR_materials_clearcoat";
const TRANSFORM: &str = "/extensions/KHR_texture_transform";

/// Where each of `Pbr::maps` may be named.
const MAPS: [&[(&str, &str)]; 5] = [
    &[(GLOSS, "diffuseTexture"), (METAL, "baseColorTexture")],
    &[("", "emissiveTexture")],
    &[("", "normalTexture")],
    &[(METAL, "metallicRoughnessTexture")],
    &[("", "occlusionTexture")],
];

impl Fields {
    pub fn new(file: &File, material: Option<Index<json::Material>>) -> Result<Self> {
        Ok(Self(serde_json::to_value(material.map(|index| file.get(index)).transpose()?)?))
    }

    fn get(&self, group: &str, name: &str) -> Option<&Value> {
        self.0.pointer(group)?.get(name)
    }

    fn number(&self, group: &str, name: &str) -> Option<f32> {
        self.get(group, name)?.as_f64().map(|number| number.clamp(-1e9, 1e9) as f32)
    }

    fn share(&self, group: &str, name: &str, default: f32) -> f32 {
        self.number(group, name).unwrap_or(default).clamp(0.0, 1.0)
    }

    fn numbers<const N: usize>(&self, group: &str, name: &str) -> Option<[f32; N]> {
        let numbers = self.get(group, name)?.as_array()?.iter().filter_map(Value::as_f64);
        numbers.map(|number| number.clamp(-1e9, 1e9) as f32).collect::<Vec<_>>().try_into().ok()
    }

    fn maps(&self) -> [Option<Self>; 5] {
        MAPS.map(|places| places.iter().find_map(|(group, name)| self.get(group, name)).cloned().map(Self))
    }

    /// Of a map.
    fn coordinate_set(&self) -> u32 {
        self.number(TRANSFORM, "texCoord").or(self.number("", "texCoord")).unwrap_or(0.0) as u32
    }

    /// The texture coordinates that a vertex keeps are those of the first map.
    fn first_coordinate_set(&self) -> u32 {
        self.maps().iter().flatten().next().map_or(0, Self::coordinate_set)
    }

    pub fn alpha_mode(&self) -> &str {
        self.get("", "alphaMode").and_then(Value::as_str).unwrap_or("OPAQUE")
    }

    pub fn alpha_cutoff(&self) -> f32 {
        self.number("", "alphaCutoff").unwrap_or(0.5)
    }

    pub fn is_double_sided(&self) -> bool {
        self.get("", "doubleSided") == Some(&Value::Bool(true))
    }

    /// Its surface, without regard to alpha.
    pub fn pbr(&self, textures: &mut Textures) -> Pbr {
        let set = self.first_coordinate_set();
        let [color_map, emission, normal, metal_roughness, occlusion] = self.maps();
        let has_gloss = self.0.pointer(GLOSS).is_some();
        let color =
            if has_gloss { self.numbers(GLOSS, "diffuseFactor") } else { self.numbers(METAL, "baseColorFactor") };
        let strength = self.number("/extensions/KHR_materials_emissive_strength", "emissiveStrength").unwrap_or(1.0);
        Pbr {
            color: color.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE),
            emission: (strength * self.numbers("", "emissiveFactor").map_or(Vec3::ZERO, Vec3::from))
                .clamp(Vec3::ZERO, Vec3::splat(1e6)),
            metalness: if has_gloss { 0.0 } else { self.share(METAL, "metallicFactor", 1.0) },
            roughness: if has_gloss {
                1.0 - self.share(GLOSS, "glossinessFactor", 1.0)
            } else {
                self.share(METAL, "roughnessFactor", 1.0)
            },
            normal_scale: self.number("/normalTexture", "scale").unwrap_or(1.0).clamp(-100.0, 100.0),
            occlusion: self.share("/occlusionTexture", "strength", 1.0),
            clearcoat: self.share(COAT, "clearcoatFactor", 0.0),
            clearcoat_roughness: self.share(COAT, "clearcoatRoughnessFactor", 0.0),
            transmission: self.share("/extensions/KHR_materials_transmission", "transmissionFactor", 0.0),
            is_unlit: self.get("/extensions", "KHR_materials_unlit").is_some(),
            maps: PbrMaps {
                color: color_map.and_then(|map| textures.map(&map, set, true)),
                emission: emission.and_then(|map| textures.map(&map, set, true)),
                normal: normal.and_then(|map| textures.map(&map, set, false)),
                metal_roughness: metal_roughness.and_then(|map| textures.map(&map, set, false)),
                occlusion: occlusion.and_then(|map| textures.map(&map, set, false)),
            },
            ..Pbr::default()
        }
    }

    /// A solid that mostly lets light through. `scale` is that of its node.
    pub fn glass(&self, pbr: &Pbr, scale: f64) -> Option<Glass> {
        let depth = (scale * f64::from(self.number(VOLUME, "thicknessFactor").filter(|it| *it > 0.0)?)).max(1e-9);
        let (base, roughness, metalness) = pbr.means();
        let reach = self.number(VOLUME, "attenuationDistance").filter(|it| *it > 0.0).unwrap_or(f32::INFINITY);
        let inside =
            self.numbers(VOLUME, "attenuationColor").map_or(Vec3::ONE, Vec3::from).clamp(Vec3::ZERO, Vec3::ONE);
        // glTF tints light once by the base colour. Here that is spread over the stated thickness.
        // A dense tint is given over a shorter way, so that a colour's eight bits can hold it.
        let way = (depth as f32).min(reach);
        let tint = base.powf(way / depth as f32) * inside.powf(way / reach);
        // The extension defines dispersion as 20 over the Abbe number.
        let dispersion = self.number("/extensions/KHR_materials_dispersion", "dispersion").filter(|it| *it > 0.0);
        (pbr.transmission * (1.0 - metalness) >= 0.5).then(|| Glass {
            ior: Some(self.number("/extensions/KHR_materials_ior", "ior").unwrap_or(1.5).clamp(1.0, 4.0).into()),
            abbe: Abbe::Given(dispersion.map(|it| (20.0 / f64::from(it)).max(2.0))),
            tint: Color::from_linear(tint),
            tint_depth: way.into(),
            roughness: roughness.into(),
            ..Glass::default()
        })
    }
}

pub fn coordinate_set(file: &File, material: Option<Index<json::Material>>) -> Result<u32> {
    Ok(Fields::new(file, material)?.first_coordinate_set())
}

/// A file's images, each decoded once as colour and once as data at most.
pub struct Textures<'a> {
    file: &'a File<'a>,
    images: BTreeMap<(usize, bool), Option<Arc<TextureImage>>>,
}

impl<'a> Textures<'a> {
    pub fn new(file: &'a File) -> Self {
        Self { file, images: BTreeMap::new() }
    }

    /// One that cannot be had is left out.
    fn map(&mut self, map: &Fields, set: u32, is_color: bool) -> Option<TextureMap> {
        let file = self.file;
        if map.coordinate_set() != set {
            file.leave_out("maps on a second set of texture coordinates");
            return None;
        }
        let index = Index::<json::Texture>::new(map.number("", "index")? as u32);
        let texture =
            file.get(index).inspect_err(|_| file.leave_out(format!("texture {index}, which is not there"))).ok()?;
        let webp = texture.extensions.as_ref().and_then(|all| all.others.get("EXT_texture_webp")?["source"].as_u64());
        let source = webp.map_or(texture.source, |source| Index::new(source as u32));
        let image = self.images.entry((source.value(), is_color)).or_insert_with(|| {
            let image = read_image(file, source, is_color).map(|pixels| Arc::new(TextureImage::new(pixels, is_color)));
            image.inspect_err(|error| file.leave_out(format!("texture {index} ({error:#})"))).ok()
        });

        let sampler = texture.sampler.and_then(|index| file.get(index).ok()).cloned().unwrap_or_default();
        let wrap = |mode| match valid(mode, "wrap") {
            Ok(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Ok(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let pair = |name, default| map.numbers(TRANSFORM, name).map_or(default, Vec2::from);
        let angle = -map.number(TRANSFORM, "rotation").unwrap_or(0.0);
        Some(TextureMap {
            image: image.clone()?,
            transform: Affine2::from_scale_angle_translation(
                pair("scale", Vec2::ONE),
                angle,
                pair("offset", Vec2::ZERO),
            ),
            wrap: [&sampler.wrap_s, &sampler.wrap_t].map(wrap),
            is_blocky: sampler.mag_filter.is_some_and(|it| matches!(valid(&it, "filter"), Ok(MagFilter::Nearest))),
        })
    }
}

fn read_image(file: &File, index: Index<json::Image>, is_color: bool) -> Result<RgbaImage> {
    let image = file.get(index).ok().context("it has no PNG, JPEG or WebP image")?;
    let bytes = match image.buffer_view {
        Some(view) => file.view(view)?.to_vec(),
        None => file.fetch(image.uri.as_deref().context("its image has no data")?)?,
    };
    let mut decoded = shrink(decode_image(&bytes)?).into_rgba8();
    file.reserve(1, decoded.len())?;
    if is_color {
        root_encode(&mut decoded);
    }
    Ok(decoded)
}
