//! The images that materials sample. Each is made once, however many objects use it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use glam::UVec2;
use image::RgbaImage;

use crate::assets::LoadedScene;
use crate::gpu::bake::{bake, upload};
use crate::gpu::{
    Access, Commands, Constants, Descriptor, Format, Image, ImageUsage, Pipeline, Sampler, Stage, Variants, shaders,
};
use crate::scene::{Material, Pbr, Quality, Scene, TextureImage, TextureMap};

const FORMAT: Format = Format::R8G8B8A8_UNORM;
const USAGE: ImageUsage = ImageUsage::from_raw(
    ImageUsage::SAMPLED.as_raw() | ImageUsage::STORAGE.as_raw() | ImageUsage::TRANSFER_DST.as_raw(),
);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Folder(PathBuf),
    StandIn { is_moss: bool },
}

impl Source {
    pub fn new(folder: &Option<PathBuf>, is_moss: bool) -> Self {
        folder.clone().map_or(Self::StandIn { is_moss }, Self::Folder)
    }
}

pub struct MapImages {
    /// The colour and the relief.
    pub sets: BTreeMap<Source, [Image; 2]>,
    pub atlases: BTreeMap<Option<PathBuf>, Image>,
    /// Those of glTF materials, by the address of their texels. The null address has a white one.
    textures: BTreeMap<*const TextureImage, Image>,
    /// `glsl/surface/reflectance.comp`.
    pub reflectance: Image,
}

impl MapImages {
    pub fn new(commands: &mut Commands, loaded: &LoadedScene, quality: Quality) -> Result<Self> {
        let device = commands.gpu();
        let mipped = |name, size, levels| Image::with_mips(&device, name, size, levels, FORMAT, USAGE);

        let (mut sets, mut halve) = (BTreeMap::new(), Variants::new(&device, &shaders::SURFACE_HALVE_COMP));
        let mut stand_in = Variants::new(&device, &shaders::SURFACE_STAND_IN_COMP);
        for object in &loaded.scene.objects {
            let soil = if let Material::Soil(soil) = &object.material {
                Some(Source::new(&soil.textures, false))
            } else {
                None
            };
            for source in soil.into_iter().chain(object.moss().map(|moss| Source::new(&moss.textures, true))) {
                let mut make = |name, is_color: bool| {
                    let image = match &source {
                        Source::Folder(path) => {
                            let maps = &loaded.maps[path];
                            let image = mipped(name, maps.size, u32::MAX)?;
                            upload(
                                commands,
                                "surface.upload",
                                if is_color { &maps.color } else { &maps.relief },
                                image.mip(0),
                            )?;
                            image
                        }
                        Source::StandIn { is_moss } => {
                            let image = mipped(name, UVec2::splat(quality.pick([512, 1024, 1024, 2048])), u32::MAX)?;
                            fill(
                                commands,
                                "surface.stand-in",
                                stand_in
                                    .get(&Constants::default().with("IS_MOSS", *is_moss).with("IS_COLOR", is_color))?,
                                &image,
                            )?;
                            image
                        }
                    };
                    halve_down(commands, halve.get(&Constants::default().with("IS_COLOR", is_color))?, &image)
                        .map(|()| image)
                };
                if let Entry::Vacant(entry) = sets.entry(source.clone()) {
                    entry.insert([make("surface.color-map", true)?, make("surface.relief-map", false)?]);
                }
            }
        }

        let mut atlases = BTreeMap::new();
        for (path, atlas) in &loaded.atlases {
            let levels = atlas.levels();
            let image = mipped("surface.atlas", atlas.size(), levels.len() as u32)?;
            for (level, texels) in levels.iter().enumerate() {
                upload(commands, "surface.upload", texels, image.mip(level))?;
            }
            atlases.insert(path.clone(), image);
        }

        let textures = textures(commands, &loaded.scene, &mut halve)?;
        let reflectance =
            Image::new(&device, "surface.reflectance", UVec2::splat(32), Format::R16G16B16A16_SFLOAT, USAGE)?;
        fill(
            commands,
            "surface.reflectance",
            &Pipeline::compute(&device, &shaders::SURFACE_REFLECTANCE_COMP)?,
            &reflectance,
        )?;
        Ok(Self { sets, atlases, textures, reflectance })
    }

    pub fn texture(&self, map: &Option<TextureMap>) -> &Image {
        &self.textures[&address(map)]
    }
}

pub fn slots(pbr: &Pbr) -> [&Option<TextureMap>; 5] {
    let maps = &pbr.maps;
    [&maps.color, &maps.emission, &maps.normal, &maps.metal_roughness, &maps.occlusion]
}

fn address(map: &Option<TextureMap>) -> *const TextureImage {
    map.as_ref().map_or(std::ptr::null(), |map| Arc::as_ptr(&map.image))
}

fn textures(
    commands: &mut Commands,
    scene: &Scene,
    halve: &mut Variants,
) -> Result<BTreeMap<*const TextureImage, Image>> {
    let (mut textures, white) = (BTreeMap::new(), RgbaImage::from_pixel(1, 1, [u8::MAX; 4].into()));
    let mut stencils = BTreeSet::new();
    for object in &scene.objects {
        let Material::Pbr(pbr) = &object.material else { continue };
        for (index, map) in slots(pbr).into_iter().enumerate() {
            let Entry::Vacant(entry) = textures.entry(address(map)) else { continue };
            let (texels, is_color) =
                (map.as_ref().map_or(Ok(white.clone()), |map| map.image.take_pixels())?, index < 2);
            let size = texels.dimensions().into();
            let image = Image::with_mips(&commands.gpu(), "surface.texture", size, u32::MAX, FORMAT, USAGE)?;
            upload(commands, "surface.upload", texels.as_raw(), image.mip(0))?;
            halve_down(commands, halve.get(&Constants::default().with("IS_COLOR", is_color))?, entry.insert(image))?;
        }
        stencils.insert(address(&pbr.maps.color));
    }
    let to_fragments = |address| {
        let barrier = textures[address].barrier().src(Stage::COMPUTE_SHADER, Access::NONE);
        barrier.dst(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ)
    };
    for address in &stencils {
        commands.barrier(
            "surface.texture-to-stencil",
            "The fragment stage samples a colour map's alpha, and so far only compute has been made to wait for it.",
            [to_fragments(address)],
        );
    }
    Ok(textures)
}

fn fill(commands: &mut Commands, name: &'static str, pipeline: &Pipeline, image: &Image) -> Result<()> {
    let set = pipeline.set(1, &[("baked", Descriptor::Storage(image.mip(0)))])?;
    bake(commands, name, pipeline, &[&set], &(), image.mip(0), image.extent());
    Ok(())
}

fn halve_down(commands: &mut Commands, pipeline: &Pipeline, image: &Image) -> Result<()> {
    for (finer, level) in (1..image.mips()).map(|level| (image.mip(level - 1), image.mip(level))) {
        let images = [("finer", Descriptor::Sampled(finer, Sampler::Tiled)), ("baked", Descriptor::Storage(level))];
        bake(commands, "surface.halve", pipeline, &[&pipeline.set(1, &images)?], &(), level, level.extent);
    }
    Ok(())
}
