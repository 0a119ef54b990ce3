//! Heat distortion. Sprites add up to the thickness of a lens, whose slope shifts the picture behind it.

use std::rc::Rc;

use anyhow::Result;

use super::batches::{DrawBatch, DrawContext};
use super::rasteriser::Rasteriser;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Image, ImageUsage, Layout, Pipeline, Sampler, Stage, shaders,
};
use crate::passes::Targets;

pub(super) struct Distortion {
    thickness: Image,
    /// Each pixel reads its neighbours, so it needs a copy of the picture as it was.
    color_copy: Image,
    pipeline: Pipeline,
    set: DescriptorSet,
}

impl Distortion {
    pub fn new(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        let thickness = Rasteriser::half_resolution_image(device, "particles.thickness", targets)?;
        let size = targets.color.extent();
        let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
        let color_copy = Image::new(device, "particles.color-copy", size, Targets::COLOR_FORMAT, usage)?;
        let pipeline = Pipeline::compute(device, &shaders::PARTICLES_DISTORT_COMP)?;
        let descriptors = [
            ("thickness", Descriptor::Sampled(thickness.whole(), Sampler::Linear)),
            ("color_copy", Descriptor::Sampled(color_copy.whole(), Sampler::Linear)),
            ("color", Descriptor::Storage(targets.color.whole())),
        ];
        let set = pipeline.set(0, &descriptors)?;
        Ok(Self { thickness, color_copy, pipeline, set })
    }

    pub fn draw(&self, commands: &mut Commands, rasteriser: &Rasteriser, context: &DrawContext, batches: &[DrawBatch]) {
        let color = &context.view.targets.color;
        rasteriser.draw_half_resolution(commands, "particles.thickness", &self.thickness, context, batches);

        commands.barrier(
            "particles.color-to-copy",
            "The copy reads the picture so far, and overwrites the copy that the last distortion sampled.",
            [
                color.next_use(Stage::COPY, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
                self.color_copy
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COPY, Access::TRANSFER_WRITE)
                    .layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL),
            ],
        );
        commands.copy_image("particles.copy", color.whole(), self.color_copy.whole());

        commands.barrier(
            "particles.before-distort",
            "The distortion samples the blended thickness and the finished copy. It overwrites the pixels of the \
             colour that it shifts, which the copy has read.",
            [
                self.thickness
                    .barrier()
                    .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL),
                self.color_copy
                    .barrier()
                    .src(Stage::COPY, Access::TRANSFER_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL),
                color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
            ],
        );
        commands.dispatch("particles.distort", &self.pipeline, &[&self.set], &(), color.extent());
    }
}
