//! The textures that all sprites share: a tile of billow noise, a light probe, and the optical depths of the smoke.

use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::UVec2;

use super::batches::DrawContext;
use super::curves::CurveLut;
use crate::gpu::blocks::DepthQuantiles;
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout,
    Pipeline, Sampler, Stage, shaders,
};
use crate::passes::{Targets, depth_quantiles_buffer};
use crate::scene::{Blend, Quality, Scene};

pub(super) const RASTER_STAGES: Stage =
    Stage::from_raw(Stage::VERTEX_SHADER.as_raw() | Stage::FRAGMENT_SHADER.as_raw());

const NOISE_SIZE: UVec2 = UVec2::splat(512);
const PROBE_SIZE: UVec2 = UVec2::splat(32);

pub(super) struct Textures {
    billow_noise: Image,
    /// A small copy of the scene's light. The scene's own light maps are visible only to compute shaders.
    pub light_probe: Image,
    /// `None` if no layer is alpha-blended.
    pub smoke: Option<SmokeVolume>,
    /// It is bound in place of the smoke's slices while no smoke is alive.
    no_slices: Buffer,
}

/// The smoke of one view, as `smoke.glsl` describes it.
pub(super) struct SmokeVolume {
    /// The tiles of optical depth, side by side.
    pub depths: Image,
    /// The view depths of the borders between its slices.
    pub slices: Buffer,
    /// How many of the picture's pixels a texel is wide.
    pixels_per_texel: u32,
}

/// The two forms of set 1 of `style.glsl`. In a frame without smoke, the smoke's image may never have had a layout.
pub(super) struct TextureSets {
    clear_air: DescriptorSet,
    among_smoke: Option<DescriptorSet>,
}

impl TextureSets {
    pub fn of(&self, context: &DrawContext) -> &DescriptorSet {
        self.among_smoke.as_ref().filter(|_| context.is_among_smoke).unwrap_or(&self.clear_air)
    }
}

impl SmokeVolume {
    /// This is `SMOKE_TILES` in `smoke.glsl`.
    pub const TILES: u32 = 4;
    pub const FORMAT: Format = Format::R16G16B16A16_SFLOAT;

    /// Whether a scene needs one.
    pub fn is_in(scene: &Scene) -> bool {
        scene.layers().any(|(_, layer)| layer.blend == Blend::Alpha)
    }

    fn new(device: &Rc<Device>, pixels_per_texel: u32, targets: &Targets) -> Result<Self> {
        let tile_size = (targets.color.extent() + pixels_per_texel - 1) / pixels_per_texel;
        let size = tile_size * UVec2::new(Self::TILES, 1);
        let usage = ImageUsage::SAMPLED | ImageUsage::COLOR_ATTACHMENT;
        Ok(Self {
            depths: Image::new(device, "particles.smoke-depths", size, Self::FORMAT, usage)?,
            slices: depth_quantiles_buffer(device, "particles.smoke-slices")?,
            pixels_per_texel,
        })
    }

    pub fn tile_size(&self) -> UVec2 {
        self.depths.extent() / UVec2::new(Self::TILES, 1)
    }
}

impl Textures {
    pub fn new(commands: &mut Commands, scene: &Scene, quality: Quality, targets: &Targets) -> Result<Self> {
        let device = commands.gpu();
        let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE;
        let light_probe = Image::new(&device, "particles.light-probe", PROBE_SIZE, Format::R32G32B32A32_SFLOAT, usage)?;
        let pixels_per_smoke_texel = quality.pick([8, 8, 6, 4]);
        let smoke = SmokeVolume::is_in(scene).then(|| SmokeVolume::new(&device, pixels_per_smoke_texel, targets));
        Ok(Self {
            billow_noise: bake_billow_noise(commands)?,
            light_probe,
            smoke: smoke.transpose()?,
            no_slices: commands.frames.constant(
                "particles.no-slices",
                &[DepthQuantiles::zeroed()],
                BufferUsage::STORAGE_BUFFER,
            )?,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        if let Some(smoke) = &mut self.smoke {
            *smoke = SmokeVolume::new(device, smoke.pixels_per_texel, targets)?;
        }
        Ok(())
    }

    pub fn sets(&self, device: &Rc<Device>, curves: &CurveLut, targets: &Targets) -> Result<TextureSets> {
        let set_with = |smoke: Option<&SmokeVolume>| {
            let smoke_depths = smoke.map(|smoke| smoke.depths.whole());
            let descriptors = [
                ("curves", Descriptor::Sampled(curves.image.whole(), Sampler::Linear)),
                ("billows", Descriptor::Sampled(self.billow_noise.whole(), Sampler::Tiled)),
                ("depth", Descriptor::Sampled(targets.depth.whole(), Sampler::Nearest)),
                ("light_probe", Descriptor::Sampled(self.light_probe.whole(), Sampler::Tiled)),
                ("smoke_depths", Descriptor::sampled_or(smoke_depths, Sampler::Linear, curves.image.whole())),
                ("smoke_slices", Descriptor::Buffer(smoke.map_or(&self.no_slices, |smoke| &smoke.slices).whole())),
            ];
            DescriptorSet::new(device, &shaders::PARTICLES_DRAW_FRAG, 1, &descriptors)
        };
        let among_smoke = self.smoke.as_ref().map(|smoke| set_with(Some(smoke)));
        Ok(TextureSets { clear_air: set_with(None)?, among_smoke: among_smoke.transpose()? })
    }
}

fn bake_billow_noise(commands: &mut Commands) -> Result<Image> {
    let device = commands.gpu();
    let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE;
    let noise = Image::new(&device, "particles.billows", NOISE_SIZE, Format::R16G16B16A16_SFLOAT, usage)?;
    let pipeline = Pipeline::compute(&device, &shaders::PARTICLES_BILLOWS_COMP)?;
    let set = pipeline.set(1, &[("billows", Descriptor::Storage(noise.whole()))])?;
    commands.barrier(
        "particles.before-bake",
        "The new noise texture has no layout, and storing to it needs GENERAL. Nothing has used it, so nothing is \
         waited for.",
        [noise
            .barrier()
            .src(Stage::NONE, Access::NONE)
            .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            .layout(Layout::UNDEFINED, Layout::GENERAL)],
    );
    commands.dispatch("particles.billows", &pipeline, &[&set], &(), NOISE_SIZE);
    commands.barrier(
        "particles.bake-to-draw",
        "The sprites' fragment shaders sample the noise that was just stored.",
        [noise
            .barrier()
            .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
            .dst(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ)
            .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
    );
    Ok(noise)
}
