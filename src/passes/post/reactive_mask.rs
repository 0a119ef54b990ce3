//! TAA's reactive mask, which marks the pixels that sprites have changed.

use std::rc::Rc;

use anyhow::Result;

use crate::gpu::blocks::ReactiveMaskPush;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Pipeline,
    STORAGE_READ_WRITE, Sampler, Stage, Target, shaders,
};
use crate::passes::{RenderView, Targets};

/// When in a view the mask's pass runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MaskMoment {
    BeforeSprites,
    AfterSprites,
}

pub(super) struct ReactiveMask {
    pipeline: Pipeline,
    /// The image remembers its last use, which may be this pass's or the resolve's.
    pub image: Target,
    /// Binds the image to be sampled by the resolve.
    pub resolve_set: DescriptorSet,
    set: DescriptorSet,
    /// Whether this frame has stored to the image yet.
    pub is_begun: bool,
}

impl ReactiveMask {
    pub fn new(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        let pipeline = Pipeline::compute(device, &shaders::POST_REACTIVE_MASK_COMP)?;
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
        let image = Image::new(device, "post.reactive-mask", targets.color.extent(), Format::R16G16_SFLOAT, usage)?;
        let descriptors = [
            ("color", Descriptor::Sampled(targets.color.whole(), Sampler::Nearest)),
            ("reactive_mask", Descriptor::Storage(image.whole())),
        ];
        let set = pipeline.set(1, &descriptors)?;
        let as_mask = [("reactive_mask", Descriptor::Sampled(image.whole(), Sampler::Nearest))];
        let resolve_set = DescriptorSet::new(device, &shaders::POST_TAA_COMP, 3, &as_mask)?;
        Ok(Self { pipeline, resolve_set, image: Target::new(image), set, is_begun: false })
    }

    pub fn mark(&mut self, commands: &mut Commands, view: &RenderView, moment: MaskMoment) {
        let color = &view.targets.color;
        commands.barrier(
            "post.before-reactive-mask",
            "The pass samples the colour that was drawn so far, and updates the mask.",
            [
                color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
                self.image.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
            ],
        );
        let push = ReactiveMaskPush {
            has_marks: self.is_begun.into(),
            is_after_sprites: (moment == MaskMoment::AfterSprites).into(),
        };
        commands.dispatch("post.reactive-mask", &self.pipeline, &[view.frame_set, &self.set], &push, view.camera.size);
        self.is_begun = true;
    }
}
