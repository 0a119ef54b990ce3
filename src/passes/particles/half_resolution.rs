//! Off-screen particles: large soft sprites are drawn at half resolution to save fill rate, and then upsampled.

use std::rc::Rc;

use anyhow::Result;

use super::batches::DrawContext;
use super::rasteriser::Rasteriser;
use super::smoke::Smoke;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, ImageView, Layout, Pipeline, STORAGE_READ_WRITE, Sampler,
    Stage, shaders,
};
use crate::passes::Targets;

pub(super) struct HalfResolution {
    /// The sprites are drawn into this.
    pub image: ImageView,
    upsample: Pipeline,
    set: DescriptorSet,
}

impl HalfResolution {
    /// These sprites are drawn after the smoke is resolved, so they borrow its image if it has one that fits.
    pub fn new(device: &Rc<Device>, smoke: Option<&Smoke>, targets: &Targets) -> Result<Self> {
        let image = match smoke.and_then(Smoke::spare_image) {
            Some(spare) => spare.clone(),
            None => {
                Rasteriser::half_resolution_image(device, "particles.half-resolution", Targets::COLOR_FORMAT, targets)?
                    .whole()
                    .clone()
            }
        };
        let upsample = Pipeline::compute(device, &shaders::PARTICLES_UPSAMPLE_COMP)?;
        let descriptors = [
            ("half_resolution", Descriptor::Sampled(&image, Sampler::Nearest)),
            ("depth", Descriptor::Sampled(targets.depth.whole(), Sampler::Nearest)),
            ("color", Descriptor::Storage(targets.color.whole())),
        ];
        let set = upsample.set(0, &descriptors)?;
        Ok(Self { image, upsample, set })
    }

    /// Adds the sprites that were drawn to the picture.
    pub fn upsample(&self, commands: &mut Commands, context: &DrawContext) {
        let Targets { color, depth, .. } = context.view.targets;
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
