//! The environment map for image-based lighting (IBL): a latitude-longitude panorama with its mip chain, and its
//! irradiance map.

mod lamps;
mod prefilter;
mod studio;

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;
use lamps::Lamps;
use prefilter::{IRRADIANCE_SIZE, Prefilter};
use studio::StudioPainter;

use super::DAYLIGHT_SCALE;
use crate::assets::LoadedScene;
use crate::gpu::bake::upload_in_bands;
use crate::gpu::{Commands, Device, Format, Image, ImageUsage};
use crate::scene::{Environment, Quality};
use crate::world::RayUse;

/// An image that asks for this many mip levels gets all of them, down to one texel.
const FULL_MIP_CHAIN: u32 = u32::MAX;
const FORMAT: Format = Format::R16G16B16A16_SFLOAT;

pub(crate) struct EnvironmentMap {
    /// A sky has two, and renews one while frames in flight read the other. Any other environment has one.
    pub sides: Vec<EnvironmentImages>,
    /// A texel of either image times this is radiance. It keeps bright lights within the range of half floats.
    pub scale: f32,
    /// `None` under a physical sky, and in a scene whose rays light nothing.
    pub lamps: Option<Lamps>,
    /// `None` unless the environment is a studio.
    studio_painter: Option<StudioPainter>,
}

pub(crate) struct EnvironmentImages {
    pub panorama: Image,
    pub irradiance: Image,
    prefilter: Prefilter,
}

impl EnvironmentImages {
    /// The images of an environment that is filled once, on the graphics queue.
    fn fixed(device: &Rc<Device>, size: UVec2) -> Result<Self> {
        let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE | ImageUsage::TRANSFER_DST;
        let panorama = Image::with_mips(device, "panorama", size, FULL_MIP_CHAIN, FORMAT, usage)?;
        let irradiance = Image::new(device, "irradiance", IRRADIANCE_SIZE, FORMAT, usage)?;
        let prefilter = Prefilter::new(device, &panorama, &irradiance, 2 * IRRADIANCE_SIZE)?;
        Ok(Self { panorama, irradiance, prefilter })
    }

    /// One side of a sky's images, which the compute queue draws and the graphics queue reads.
    fn renewed(device: &Rc<Device>, size: UVec2) -> Result<Self> {
        let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE;
        let panorama = Image::shared_with_mips(device, "panorama", size, FULL_MIP_CHAIN, FORMAT, usage)?;
        let irradiance = Image::shared(device, "irradiance", IRRADIANCE_SIZE.extend(1), FORMAT, usage)?;
        // A sky's irradiance is convolved again and again. Its map has no sun, so a coarser level serves.
        let prefilter = Prefilter::new(device, &panorama, &irradiance, IRRADIANCE_SIZE / 2)?;
        Ok(Self { panorama, irradiance, prefilter })
    }

    /// Fills the other mip levels and the irradiance map from the panorama's first level.
    pub fn prefilter(&self, commands: &mut Commands) {
        self.prefilter.run(commands, &self.panorama, &self.irradiance);
    }
}

impl EnvironmentMap {
    /// Records the passes that fill the map. A sky's images are left empty, for the sky to draw and to prefilter.
    pub fn new(commands: &mut Commands, loaded: &LoadedScene, quality: Quality) -> Result<Self> {
        let device = commands.gpu();
        match &loaded.scene.environment {
            Environment::Image(_) => {
                let source = loaded.panorama.as_ref().expect("an image environment has its image");
                let images = EnvironmentImages::fixed(&device, source.size)?;
                upload_in_bands(commands, "environment.upload", source.take_texels()?, images.panorama.mip(0))?;
                let lamps = new_lamps(&device, loaded, &images)?;
                let map = Self { sides: vec![images], scale: source.scale, lamps, studio_painter: None };
                map.filter(commands);
                Ok(map)
            }
            Environment::Studio(studio) => {
                let images = EnvironmentImages::fixed(&device, studio::resolution(studio))?;
                let mut painter = StudioPainter::new(&device, images.panorama.mip(0))?;
                let scale = painter.paint(commands, studio, images.panorama.mip(0));
                let lamps = new_lamps(&device, loaded, &images)?;
                let map = Self { sides: vec![images], scale, lamps, studio_painter: Some(painter) };
                map.filter(commands);
                Ok(map)
            }
            Environment::Sky(_) => {
                let size = UVec2::new(2, 1) * quality.pick([64, 128, 256, 512]);
                let sides =
                    vec![EnvironmentImages::renewed(&device, size)?, EnvironmentImages::renewed(&device, size)?];
                Ok(Self { sides, scale: DAYLIGHT_SCALE, lamps: None, studio_painter: None })
            }
        }
    }

    /// The images that a frame reads, if it takes the sky's lighting from this side.
    pub fn side(&self, side: usize) -> &EnvironmentImages {
        &self.sides[side % self.sides.len()]
    }

    /// Takes an edited scene. Returns false, and changes nothing, if the map must be built anew.
    ///
    /// The rotation and the intensity are uniforms of each frame, so they need no work here.
    pub fn update(&mut self, commands: &mut Commands, earlier: &LoadedScene, edited: &LoadedScene) -> Result<bool> {
        match (&earlier.scene.environment, &edited.scene.environment) {
            (Environment::Image(before), Environment::Image(after)) => Ok(before.path == after.path),
            (Environment::Sky(_), Environment::Sky(_)) => Ok(true),
            (Environment::Studio(before), Environment::Studio(after)) => {
                if studio::resolution(after) != self.sides[0].panorama.extent() {
                    return Ok(false);
                }
                if !studio::paints_alike(before, after) {
                    let painter = self.studio_painter.as_mut().expect("a studio's map has its painter");
                    self.scale = painter.paint(commands, after, self.sides[0].panorama.mip(0));
                    self.filter(commands);
                }
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Prefilters a fixed environment, and finds its lamps.
    fn filter(&self, commands: &mut Commands) {
        self.sides[0].prefilter(commands);
        if let Some(lamps) = &self.lamps {
            lamps.find(commands);
        }
    }
}

fn new_lamps(device: &Rc<Device>, loaded: &LoadedScene, images: &EnvironmentImages) -> Result<Option<Lamps>> {
    RayUse::of(loaded).follows_paths.then(|| Lamps::new(device, &images.panorama)).transpose()
}
