//! egui's textures: its glyph atlas, and the pictures that the panels show.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use egui::epaint::{ColorImage, ImageData};
use egui::{TextureFilter, TextureId, TextureOptions, TexturesDelta};
use glam::UVec2;

use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Format, Image, ImageUsage, Layout, Pipeline, Sampler, Stage,
};

#[derive(Default)]
pub(super) struct Textures {
    by_id: HashMap<TextureId, Texture>,
}

struct Texture {
    /// The host's copy gathers egui's patches, so that a frame uploads a texture only once.
    texels: ColorImage,
    image: Image,
    set: DescriptorSet,
}

impl Textures {
    pub fn set(&self, id: TextureId) -> Option<&DescriptorSet> {
        self.by_id.get(&id).map(|texture| &texture.set)
    }

    /// Takes the new and the changed textures out of `delta`, and uploads them.
    pub fn upload_changes(
        &mut self,
        commands: &mut Commands,
        pipeline: &Pipeline,
        delta: &mut TexturesDelta,
    ) -> Result<()> {
        for (id, changes) in delta.set.drain() {
            for change in changes {
                let ImageData::Color(texels) = change.image;
                if let Some(corner) = change.pos
                    && let Some(texture) = self.by_id.get_mut(&id)
                {
                    texture.patch(corner, &texels);
                } else {
                    let texels = Arc::unwrap_or_clone(texels);
                    self.by_id.insert(id, Texture::new(commands, pipeline, id, texels, change.options)?);
                }
            }
            self.by_id[&id].upload(commands)?;
        }
        Ok(())
    }

    /// Takes the textures that egui has finished with out of `delta`, and drops them.
    pub fn free_unused(&mut self, delta: &mut TexturesDelta) {
        for id in delta.free.drain() {
            self.by_id.remove(&id);
        }
    }
}

impl Texture {
    fn new(
        commands: &Commands,
        pipeline: &Pipeline,
        id: TextureId,
        texels: ColorImage,
        options: TextureOptions,
    ) -> Result<Self> {
        // egui's first texture is always its atlas.
        let name = if id == TextureId::default() { "overlay.atlas" } else { "overlay.picture" };
        let sampler = match options.magnification {
            TextureFilter::Nearest => Sampler::Nearest,
            TextureFilter::Linear => Sampler::Linear,
        };
        let size = UVec2::new(texels.width() as u32, texels.height() as u32);
        let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
        let image = Image::new(&commands.gpu(), name, size, Format::R8G8B8A8_UNORM, usage)?;
        let set = pipeline.set(1, &[("image", Descriptor::Sampled(image.whole(), sampler))])?;
        Ok(Self { texels, image, set })
    }

    fn patch(&mut self, corner: [usize; 2], patch: &ColorImage) {
        let [left, top] = corner;
        let width = self.texels.width();
        for (row, texels) in patch.pixels().chunks(patch.width().max(1)).enumerate() {
            let start = (top + row) * width + left;
            self.texels.pixels_mut()[start..start + texels.len()].copy_from_slice(texels);
        }
    }

    fn upload(&self, commands: &mut Commands) -> Result<()> {
        commands.barrier(
            "overlay.before-upload",
            "The copy overwrites the whole texture, which the frame before may still be sampling.",
            [self
                .image
                .barrier()
                .src(Stage::FRAGMENT_SHADER, Access::NONE)
                .dst(Stage::COPY, Access::TRANSFER_WRITE)
                .layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL)],
        );
        commands.upload_image("overlay.upload", self.texels.pixels(), self.image.whole())?;
        commands.barrier(
            "overlay.upload-to-sample",
            "The panels sample the texels that the copy wrote.",
            [self
                .image
                .barrier()
                .src(Stage::COPY, Access::TRANSFER_WRITE)
                .dst(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
        Ok(())
    }
}
