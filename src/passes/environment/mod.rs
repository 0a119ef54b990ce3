//! The panorama that lights the scene, and its mip chain. All of it is made once, at load.

mod studio;

use anyhow::Result;
use glam::UVec2;

use crate::assets::{LoadedScene, PanoramaImage};
use crate::gpu::{Access, Commands, Descriptor, Format, Image, ImageUsage, Layout, Pipeline, Sampler, Stage, shaders};
use crate::scene::{Environment, Studio};

pub struct EnvironmentMap {
    pub image: Image,
    /// Radiance is the texel times this.
    pub scale: f32,
}

impl EnvironmentMap {
    pub fn new(commands: &mut Commands, loaded: &LoadedScene) -> Result<Self> {
        let map = match (&loaded.scene.environment, &loaded.panorama) {
            (Environment::Studio(studio), _) => Self::bake(commands, studio)?,
            (_, panorama) => Self::upload(commands, panorama.as_ref().expect("an image environment has its image"))?,
        };
        map.fill_mips(commands)?;
        Ok(map)
    }

    fn empty(commands: &Commands, size: UVec2, scale: f32) -> Result<Self> {
        let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE | ImageUsage::TRANSFER_DST;
        let image = Image::with_mips(&commands.gpu(), "panorama", size, u32::MAX, Format::R16G16B16A16_SFLOAT, usage)?;
        Ok(Self { image, scale })
    }

    fn upload(commands: &mut Commands, panorama: &PanoramaImage) -> Result<Self> {
        let map = Self::empty(commands, panorama.size, panorama.scale)?;
        let top = map.image.mip(0);
        commands.barrier(
            "environment.before-upload",
            "A new image has no layout, and the copy needs one.",
            [top.barrier()
                .dst(Stage::COPY, Access::TRANSFER_WRITE)
                .layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL)],
        );
        commands.upload_image("environment.upload", &panorama.texels, top)?;
        commands.barrier(
            "environment.upload-to-sample",
            "The first downsample, and later the scene, sample the texels that the copy wrote.",
            [top.barrier()
                .src(Stage::COPY, Access::TRANSFER_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
        Ok(map)
    }

    fn bake(commands: &mut Commands, studio: &Studio) -> Result<Self> {
        let (device, (rig, scale)) = (commands.gpu(), studio::rig(studio));
        let map = Self::empty(commands, studio::resolution(studio), scale)?;
        let rig = commands.frames.uniform("environment.rig", &[rig])?;
        let pipeline = Pipeline::compute(&device, &shaders::ENVIRONMENT_STUDIO_COMP)?;
        map.compute_level(commands, "environment.studio", 0, &pipeline, ("rig", Descriptor::Buffer(rig.whole())))?;
        Ok(map)
    }

    fn fill_mips(&self, commands: &mut Commands) -> Result<()> {
        let pipeline = Pipeline::compute(&commands.gpu(), &shaders::ENVIRONMENT_DOWNSAMPLE_COMP)?;
        (1..self.image.mips()).try_for_each(|level| {
            let finer = ("finer", Descriptor::Sampled(self.image.mip(level - 1), Sampler::Nearest));
            self.compute_level(commands, "environment.downsample", level, &pipeline, finer)
        })
    }

    fn compute_level(
        &self,
        commands: &mut Commands,
        name: &'static str,
        level: usize,
        pipeline: &Pipeline,
        input: (&str, Descriptor),
    ) -> Result<()> {
        let mip = self.image.mip(level);
        let set = pipeline.set(1, &[input, ("level", Descriptor::Storage(mip))])?;
        commands.barrier(
            "environment.before-level",
            "A new mip level has no layout, and storing to it needs GENERAL.",
            [mip.barrier()
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .layout(Layout::UNDEFINED, Layout::GENERAL)],
        );
        commands.dispatch(name, pipeline, &[&set], &(), mip.extent);
        commands.barrier(
            "environment.level-to-sample",
            "The next downsample, and later the scene, sample the level that was just stored.",
            [mip.barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
        Ok(())
    }
}
