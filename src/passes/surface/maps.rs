//! The images that materials sample. Each is made once, however many objects use it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use glam::UVec2;

use crate::assets::LoadedScene;
use crate::gpu::{Commands, Descriptor, Format, Image, ImageUsage, Pipeline, Sampler, Variants, shaders};
use crate::passes::Quality;
use crate::passes::bake::{bake, upload};
use crate::scene::Material;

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
    /// `glsl/surface/reflectance.comp`.
    pub reflectance: Image,
}

impl MapImages {
    pub fn new(commands: &mut Commands, loaded: &LoadedScene, quality: Quality) -> Result<Self> {
        let device = commands.gpu();
        let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE | ImageUsage::TRANSFER_DST;
        let mipped = |name, size, levels| Image::with_mips(&device, name, size, levels, Format::R8G8B8A8_UNORM, usage);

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
                                stand_in.get(&[(*is_moss).into(), is_color.into()])?,
                                &image,
                            )?;
                            image
                        }
                    };
                    halve_down(commands, halve.get(&[is_color.into()])?, &image).map(|()| image)
                };
                if !sets.contains_key(&source) {
                    let images = [make("surface.color-map", true)?, make("surface.relief-map", false)?];
                    sets.insert(source, images);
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

        let reflectance =
            Image::new(&device, "surface.reflectance", UVec2::splat(32), Format::R16G16B16A16_SFLOAT, usage)?;
        fill(
            commands,
            "surface.reflectance",
            &Pipeline::compute(&device, &shaders::SURFACE_REFLECTANCE_COMP)?,
            &reflectance,
        )?;
        Ok(Self { sets, atlases, reflectance })
    }
}

fn fill(commands: &mut Commands, name: &'static str, pipeline: &Pipeline, image: &Image) -> Result<()> {
    let set = pipeline.set(1, &[("baked", Descriptor::Storage(image.mip(0)))])?;
    bake(commands, name, (pipeline, &[&set]), &(), image.mip(0), image.extent());
    Ok(())
}

fn halve_down(commands: &mut Commands, pipeline: &Pipeline, image: &Image) -> Result<()> {
    for (finer, level) in (1..image.mips()).map(|level| (image.mip(level - 1), image.mip(level))) {
        let images = [("finer", Descriptor::Sampled(finer, Sampler::Tiled)), ("baked", Descriptor::Storage(level))];
        bake(commands, "surface.halve", (pipeline, &[&pipeline.set(1, &images)?]), &(), level, level.extent);
    }
    Ok(())
}
