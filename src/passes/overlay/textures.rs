//! egui's textures, which in practice are its glyph atlas.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use egui::epaint::{ColorImage, ImageData, ImageDelta};
use egui::{TextureId, TexturesDelta};
use glam::UVec2;

use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Format, Image, ImageUsage, Layout, Pipeline, Sampler, Stage, Target,
};

struct Texture {
    /// Patches are gathered here, so that a frame uploads a texture once.
    texels: ColorImage,
    image: Target,
    set: DescriptorSet,
}

#[derive(Default)]
pub struct Textures(HashMap<TextureId, Texture>);

impl Textures {
    pub fn set(&self, id: TextureId) -> Option<&DescriptorSet> {
        self.0.get(&id).map(|texture| &texture.set)
    }

    pub fn update(&mut self, commands: &mut Commands, pipeline: &Pipeline, delta: &mut TexturesDelta) -> Result<()> {
        for (id, changes) in delta.set.drain() {
            for ImageDelta { image: ImageData::Color(patch), pos, .. } in changes {
                match (pos, self.0.get_mut(&id)) {
                    (Some(corner), Some(texture)) => texture.patch(corner, &patch),
                    _ => _ = self.0.insert(id, Texture::new(commands, pipeline, Arc::unwrap_or_clone(patch))?),
                }
            }
            let Texture { texels, image, .. } = &self.0[&id];
            commands.barrier(
                "overlay.before-upload",
                "New glyphs replace the atlas, which the frame before may still be sampling.",
                [image.discard_for(Stage::COPY, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL)],
            );
            commands.upload_image("overlay.upload", texels.pixels(), image.whole())?;
            commands.barrier(
                "overlay.upload-to-sample",
                "The panels sample the glyphs that the copy wrote.",
                [image.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL)],
            );
        }
        Ok(())
    }

    pub fn free(&mut self, delta: &mut TexturesDelta) {
        delta.free.drain().for_each(|id| _ = self.0.remove(&id));
    }
}

impl Texture {
    fn new(commands: &Commands, pipeline: &Pipeline, texels: ColorImage) -> Result<Self> {
        let (size, usage) =
            (UVec2::new(texels.width() as u32, texels.height() as u32), ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST);
        let image = Image::new(&commands.gpu(), "overlay.atlas", size, Format::R8G8B8A8_UNORM, usage)?;
        let set = pipeline.set(1, &[("image", Descriptor::Sampled(image.whole(), Sampler::Linear))])?;
        Ok(Self { texels, image: Target::new(image), set })
    }

    fn patch(&mut self, [left, top]: [usize; 2], patch: &ColorImage) {
        let width = self.texels.width();
        for (row, texels) in patch.pixels().chunks(patch.width().max(1)).enumerate() {
            self.texels.pixels_mut()[(top + row) * width + left..][..texels.len()].copy_from_slice(texels);
        }
    }
}
