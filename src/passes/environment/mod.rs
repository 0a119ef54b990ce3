//! The panorama that lights the scene, its mip chain and its irradiance.

mod studio;

use anyhow::Result;
use glam::UVec2;

use super::DAYLIGHT_SCALE;
use crate::assets::LoadedScene;
use crate::gpu::bake::{bake, upload};
use crate::gpu::{
    Commands, Descriptor, DescriptorSet, Format, Image, ImageUsage, ImageView, Pipeline, Sampler, Workload, shaders,
};
use crate::scene::{Environment, Quality, Studio};

const IRRADIANCE_SIZE: UVec2 = UVec2::new(64, 32);

pub struct EnvironmentMap {
    pub panorama: Image,
    pub irradiance: Image,
    /// Radiance is a texel of either times this.
    pub scale: f32,
    /// With a set for each level but the first.
    downsample: (Pipeline, Vec<DescriptorSet>),
    convolve: (Pipeline, DescriptorSet),
}

impl EnvironmentMap {
    /// A sky's panorama is left for the sky to paint and to `filter`.
    pub fn new(commands: &mut Commands, loaded: &LoadedScene, quality: Quality) -> Result<Self> {
        let (device, environment) = (commands.gpu(), &loaded.scene.environment);
        let (panorama, scale) = match environment {
            Environment::Studio(studio) => paint(commands, studio)?,
            Environment::Sky(_) => {
                (panorama(commands, UVec2::new(2, 1) * quality.pick([64, 128, 256, 512]))?, DAYLIGHT_SCALE)
            }
            Environment::Image(_) => {
                let source = loaded.panorama.as_ref().expect("an image environment has its image");
                let panorama = panorama(commands, source.size)?;
                upload(commands, "environment.upload", &source.take_texels()?, panorama.mip(0))?;
                (panorama, source.scale)
            }
        };
        let irradiance = image(commands, "irradiance", IRRADIANCE_SIZE, 1)?;
        let from_to = |pipeline: &Pipeline, (name, from): (_, &ImageView), to| {
            pipeline.set(1, &[(name, Descriptor::Sampled(from, Sampler::Nearest)), ("baked", Descriptor::Storage(to))])
        };
        let downsample = Pipeline::compute(&device, &shaders::ENVIRONMENT_DOWNSAMPLE_COMP)?;
        let halving = |level| from_to(&downsample, ("finer", panorama.mip(level - 1)), panorama.mip(level));
        let halvings = (1..panorama.mips()).map(halving).collect::<Result<_>>()?;

        // A sky's panorama has no sun in it, so a coarser level serves, and it is convolved again and again.
        let is_sky = matches!(environment, Environment::Sky(_));
        let largest = if is_sky { IRRADIANCE_SIZE / 2 } else { IRRADIANCE_SIZE * 2 };
        let mut levels = (0..panorama.mips()).map(|level| panorama.mip(level));
        let coarse = levels.find(|level| level.extent.cmple(largest).all()).expect("the last level is one texel");
        let convolve = Pipeline::compute(&device, &shaders::ENVIRONMENT_IRRADIANCE_COMP)?;
        let convolution = from_to(&convolve, ("coarse", coarse), irradiance.whole())?;

        let map =
            Self { panorama, irradiance, scale, downsample: (downsample, halvings), convolve: (convolve, convolution) };
        if !is_sky {
            map.filter(commands);
        }
        Ok(map)
    }

    /// Takes an edited scene. Returns false if the map must be built anew.
    pub fn update(&mut self, _commands: &mut Commands, earlier: &LoadedScene, edited: &LoadedScene) -> Result<bool> {
        Ok(earlier.scene.environment == edited.scene.environment)
    }

    /// Makes all the rest from the panorama's first level.
    pub fn filter(&self, commands: &mut Commands) {
        let ((downsample, halvings), (convolve, convolution)) = (&self.downsample, &self.convolve);
        for (set, level) in halvings.iter().zip((1..).map(|level| self.panorama.mip(level))) {
            bake(commands, "environment.downsample", downsample, &[set], &(), level, level.extent);
        }
        bake(
            commands,
            "environment.irradiance",
            convolve,
            &[convolution],
            &(),
            self.irradiance.whole(),
            IRRADIANCE_SIZE,
        );
    }
}

fn image(commands: &Commands, name: &str, size: UVec2, mips: u32) -> Result<Image> {
    let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE | ImageUsage::TRANSFER_DST;
    Image::with_mips(&commands.gpu(), name, size, mips, Format::R16G16B16A16_SFLOAT, usage)
}

fn panorama(commands: &Commands, size: UVec2) -> Result<Image> {
    image(commands, "panorama", size, u32::MAX)
}

fn paint(commands: &mut Commands, studio: &Studio) -> Result<(Image, f32)> {
    let (panorama, (rig, scale)) = (panorama(commands, studio::resolution(studio))?, studio::rig(studio));
    let (rig, top) = (commands.frames.uniform("environment.rig", &[rig])?, panorama.mip(0));
    let pipeline = Pipeline::compute(&commands.gpu(), &shaders::ENVIRONMENT_STUDIO_COMP)?;
    let set = pipeline.set(1, &[("rig", Descriptor::Buffer(rig.whole())), ("baked", Descriptor::Storage(top))])?;
    let work = Workload { invocations: top.extent, steps_each: 4 * (1 + studio.lamps.len() as u64) };
    bake(commands, "environment.studio", &pipeline, &[&set], &(), top, work);
    Ok((panorama, scale))
}
