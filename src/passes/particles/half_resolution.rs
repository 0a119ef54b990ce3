//! Off-screen particles: large soft sprites are drawn at half resolution to save fill rate, and then upsampled.

use std::rc::Rc;

use anyhow::Result;

use super::batches::{DrawBatch, DrawContext};
use super::rasteriser::Rasteriser;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Image, Layout, Pipeline, STORAGE_READ_WRITE, Sampler, Stage,
    shaders,
};
use crate::passes::Targets;

pub(super) struct HalfResolution {
    image: Image,
    upsample: Pipeline,
    set: DescriptorSet,
}

impl HalfResolution {
    pub fn new(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        let image = Rasteriser::half_resolution_image(device, "particles.half-resolution", targets)?;
        let upsample = Pipeline::compute(device, &shaders::PARTICLES_UPSAMPLE_COMP)?;
        let descriptors = [
            ("half_resolution", Descriptor::Sampled(image.whole(), Sampler::Nearest)),
            ("depth", Descriptor::Sampled(targets.depth.whole(), Sampler::Nearest)),
            ("color", Descriptor::Storage(targets.color.whole())),
        ];
        let set = upsample.set(0, &descriptors)?;
        Ok(Self { image, upsample, set })
    }

    pub fn draw(&self, commands: &mut Commands, rasteriser: &Rasteriser, context: &DrawContext, batches: &[DrawBatch]) {
        let Targets { color, depth, .. } = context.view.targets;
        rasteriser.draw_half_resolution(commands, "particles.half-resolution", &self.image, context, batches);
        commands.barrier(
            "particles.before-upsample",
            "The upsampling samples the blended sprites and the scene's depth. It blends into the colour by hand, with \
             a load and a store.",
            [
                self.image
                    .barrier()
                    .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL),
                depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
                color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
            ],
        );
        commands.dispatch("particles.upsample", &self.upsample, &[&self.set], &(), color.extent());
    }
}
