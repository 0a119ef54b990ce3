//! Heat distortion. Sprites add up to the thickness of a lens, whose slope shifts the picture behind it.

use std::rc::Rc;

use anyhow::Result;

use super::batches::DrawContext;
use super::pipelines::THICKNESS_FORMAT;
use super::rasteriser::Rasteriser;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Image, ImageUsage, Layout, Pipeline, Sampler, Stage, shaders,
};
use crate::passes::Targets;

pub(super) struct Distortion {
    /// The sprites are drawn into this.
    pub thickness: Image,
    /// Each pixel reads its neighbours in the picture, so those that the lens shifts are first stored here.
    distorted: Image,
    distort: Pipeline,
    distort_set: DescriptorSet,
    composite: Pipeline,
    composite_set: DescriptorSet,
}

impl Distortion {
    pub fn new(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        let thickness = Rasteriser::half_resolution_image(device, "particles.thickness", THICKNESS_FORMAT, targets)?;
        let usage = ImageUsage::SAMPLED | ImageUsage::STORAGE;
        let distorted =
            Image::new(device, "particles.distorted", targets.color.extent(), Targets::COLOR_FORMAT, usage)?;
        let distort = Pipeline::compute(device, &shaders::PARTICLES_DISTORT_COMP)?;
        let distort_descriptors = [
            ("thickness", Descriptor::Sampled(thickness.whole(), Sampler::Linear)),
            ("color", Descriptor::Sampled(targets.color.whole(), Sampler::Linear)),
            ("distorted", Descriptor::Storage(distorted.whole())),
        ];
        let composite = Pipeline::compute(device, &shaders::PARTICLES_DISTORT_COMPOSITE_COMP)?;
        let composite_descriptors = [
            ("thickness", Descriptor::Sampled(thickness.whole(), Sampler::Linear)),
            ("distorted", Descriptor::Sampled(distorted.whole(), Sampler::Nearest)),
            ("color", Descriptor::Storage(targets.color.whole())),
        ];
        let distort_set = distort.set(0, &distort_descriptors)?;
        let composite_set = composite.set(0, &composite_descriptors)?;
        Ok(Self { thickness, distorted, distort, distort_set, composite, composite_set })
    }

    /// Shifts the picture by the thickness that was drawn.
    pub fn distort(&self, commands: &mut Commands, context: &DrawContext) {
        let color = &context.view.targets.color;
        commands.barrier(
            "particles.before-distort",
            "The distortion samples the blended thickness and the picture so far. It overwrites the image that the \
             last composite fetched.",
            [
                self.thickness
                    .barrier()
                    .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL),
                color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
                self.distorted
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .layout(Layout::UNDEFINED, Layout::GENERAL),
            ],
        );
        commands.dispatch("particles.distort", &self.distort, &[&self.distort_set], &(), color.extent());

        commands.barrier(
            "particles.distort-to-composite",
            "The composite fetches the shifted pixels, and stores them over the picture that the distortion sampled.",
            [
                self.distorted
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL),
                color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
            ],
        );
        commands.dispatch("particles.distort-composite", &self.composite, &[&self.composite_set], &(), color.extent());
    }
}
