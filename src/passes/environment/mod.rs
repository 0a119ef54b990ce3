//! The panorama that lights the scene, its mip chain and its irradiance. All of it is made once, at load.

mod studio;

use anyhow::Result;
use glam::UVec2;

use crate::assets::{LoadedScene, PanoramaImage};
use crate::gpu::{
    Access, Commands, Descriptor, Format, Image, ImageUsage, Layout, Pipeline, Sampler, Stage, View, shaders,
};
use crate::scene::{Environment, Studio};

const IRRADIANCE_SIZE: UVec2 = UVec2::new(64, 32);

pub struct EnvironmentMap {
    pub panorama: Image,
    pub irradiance: Image,
    /// Radiance is a texel of either times this.
    pub scale: f32,
}

impl EnvironmentMap {
    pub fn new(commands: &mut Commands, loaded: &LoadedScene) -> Result<Self> {
        let device = commands.gpu();
        let (panorama, scale) = match (&loaded.scene.environment, &loaded.panorama) {
            (Environment::Studio(studio), _) => bake(commands, studio)?,
            (_, image) => upload(commands, image.as_ref().expect("an image environment has its image"))?,
        };
        let downsample = Pipeline::compute(&device, &shaders::ENVIRONMENT_DOWNSAMPLE_COMP)?;
        for level in 1..panorama.mips() {
            let finer = ("finer", Descriptor::Sampled(panorama.mip(level - 1), Sampler::Nearest));
            compute_level(commands, "environment.downsample", &downsample, finer, panorama.mip(level))?;
        }

        let irradiance = image(commands, "irradiance", IRRADIANCE_SIZE, 1)?;
        let mut levels = (0..panorama.mips()).map(|level| panorama.mip(level));
        let coarse =
            levels.find(|level| level.extent.cmple(2 * IRRADIANCE_SIZE).all()).expect("the last level is one texel");
        let convolve = Pipeline::compute(&device, &shaders::ENVIRONMENT_IRRADIANCE_COMP)?;
        let coarse = ("coarse", Descriptor::Sampled(coarse, Sampler::Nearest));
        compute_level(commands, "environment.irradiance", &convolve, coarse, irradiance.whole())?;
        Ok(Self { panorama, irradiance, scale })
    }
}

fn image(commands: &Commands, name: &str, size: UVec2, mips: u32) -> Result<Image> {
    let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE | ImageUsage::TRANSFER_DST;
    Image::with_mips(&commands.gpu(), name, size, mips, Format::R16G16B16A16_SFLOAT, usage)
}

fn upload(commands: &mut Commands, source: &PanoramaImage) -> Result<(Image, f32)> {
    let panorama = image(commands, "panorama", source.size, u32::MAX)?;
    let top = panorama.mip(0);
    commands.barrier(
        "environment.before-upload",
        "A new image has no layout, and the copy needs one.",
        [top.barrier()
            .dst(Stage::COPY, Access::TRANSFER_WRITE)
            .layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL)],
    );
    commands.upload_image("environment.upload", &source.texels, top)?;
    commands.barrier(
        "environment.upload-to-sample",
        "The first downsample, and later the scene, sample the texels that the copy wrote.",
        [top.barrier()
            .src(Stage::COPY, Access::TRANSFER_WRITE)
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
            .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
    );
    Ok((panorama, source.scale))
}

fn bake(commands: &mut Commands, studio: &Studio) -> Result<(Image, f32)> {
    let (panorama, (rig, scale)) =
        (image(commands, "panorama", studio::resolution(studio), u32::MAX)?, studio::rig(studio));
    let rig = commands.frames.uniform("environment.rig", &[rig])?;
    let pipeline = Pipeline::compute(&commands.gpu(), &shaders::ENVIRONMENT_STUDIO_COMP)?;
    compute_level(
        commands,
        "environment.studio",
        &pipeline,
        ("rig", Descriptor::Buffer(rig.whole())),
        panorama.mip(0),
    )?;
    Ok((panorama, scale))
}

fn compute_level(
    commands: &mut Commands,
    name: &'static str,
    pipeline: &Pipeline,
    input: (&str, Descriptor),
    level: &View,
) -> Result<()> {
    let set = pipeline.set(1, &[input, ("level", Descriptor::Storage(level))])?;
    commands.barrier(
        "environment.before-level",
        "A new mip level has no layout, and storing to it needs GENERAL.",
        [level
            .barrier()
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            .layout(Layout::UNDEFINED, Layout::GENERAL)],
    );
    commands.dispatch(name, pipeline, &[&set], &(), level.extent);
    commands.barrier(
        "environment.level-to-sample",
        "The next level, and later the scene, sample the level that was just stored.",
        [level
            .barrier()
            .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
            .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
    );
    Ok(())
}
