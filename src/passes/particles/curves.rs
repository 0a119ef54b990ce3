//! The layers' curves over a particle's life, baked into a lookup table (LUT) with two rows for each layer.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::{Access, Commands, Device, Format, Image, ImageUsage, Layout, Stage};
use crate::scene::Scene;

const TEXELS_PER_ROW: u32 = 256;
const ROWS_PER_LAYER: u32 = 2;

pub(super) struct CurveLut {
    pub image: Image,
    /// The shader stages that sample it.
    reader_stages: Stage,
}

impl CurveLut {
    /// Makes the image, which [`Self::upload`] must then fill.
    pub fn new(device: &Rc<Device>, name: &str, scene: &Scene, reader_stages: Stage) -> Result<Self> {
        let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
        let image = Image::new(device, name, size_for(scene), Format::R32G32B32A32_SFLOAT, usage)?;
        Ok(Self { image, reader_stages })
    }

    /// Whether it has rows for just the layers of `scene`.
    pub fn fits(&self, scene: &Scene) -> bool {
        self.image.extent() == size_for(scene)
    }

    /// Replaces the whole table with texels from [`bake`].
    pub fn upload(&self, commands: &mut Commands, texels: &[[f32; 4]]) -> Result<()> {
        commands.barrier(
            "particles.before-curves",
            "The copy needs a layout to write the curves in. After an edit, it must also wait for the frames in flight \
             that sample the old curves.",
            [self
                .image
                .barrier()
                .src(self.reader_stages, Access::NONE)
                .dst(Stage::COPY, Access::TRANSFER_WRITE)
                .layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL)],
        );
        commands.upload_image("particles.curves", texels, self.image.whole())?;
        commands.barrier(
            "particles.curves-to-draw",
            "The shaders that draw sprites sample the curves that the copy wrote.",
            [self
                .image
                .barrier()
                .src(Stage::COPY, Access::TRANSFER_WRITE)
                .dst(self.reader_stages, Access::SHADER_SAMPLED_READ)
                .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
        Ok(())
    }
}

fn size_for(scene: &Scene) -> UVec2 {
    UVec2::new(TEXELS_PER_ROW, ROWS_PER_LAYER * scene.layers().count() as u32)
}

/// A layer's first row holds radiance and alpha. Its second holds growth, turn and a ribbon's taper.
pub(super) fn bake(scene: &Scene) -> Vec<[f32; 4]> {
    let ages = (0..TEXELS_PER_ROW).map(|texel| f64::from(texel) / f64::from(TEXELS_PER_ROW - 1));
    let mut texels = Vec::new();
    for layer in scene.spells.iter().flat_map(|spell| &spell.layers) {
        for age in ages.clone() {
            let radiance = layer.color.at(age) * layer.intensity.at(age) as f32;
            texels.push(radiance.extend(layer.alpha.at(age) as f32).into());
        }
        for age in ages.clone() {
            // The shader looks the taper up by the place along a strand, and not by age.
            let taper = layer.sprite.ribbon().map_or(1.0, |ribbon| ribbon.taper.at(age));
            texels.push([layer.growth.at(age) as f32, layer.turn.at(age) as f32, taper as f32, 0.0]);
        }
    }
    texels
}
