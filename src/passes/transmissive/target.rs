//! The transmission target: the image that one object is shaded into, before it is composited into the scene.
//!
//! A refracted ray may sample the scene at any pixel. So the shading cannot store to the scene itself, where one
//! invocation would overwrite what another has yet to read.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use crate::gpu::blocks::{ClearTargetPush, CompositePush};
use crate::gpu::{
    Access, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Sampler, Stage,
    Variants, shaders,
};
use crate::passes::{DiagnosticView, RenderView, Targets};

/// Whether an object has the target to itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sharing {
    Alone,
    WithOthers,
}

pub(crate) struct TransmissionTarget {
    clear: Variants,
    composite: Variants,
    sized: SizedResources,
}

/// What a resize replaces.
struct SizedResources {
    /// It holds radiance, and in alpha the depth where the object shows.
    image: Image,
    /// Set 1 of `glsl/transmissive/object.glsl`.
    shading_set: DescriptorSet,
    clear_set: DescriptorSet,
    composite_set: DescriptorSet,
}

impl TransmissionTarget {
    pub(super) fn new(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        let composite = Variants::new(device, &shaders::TRANSMISSIVE_COMPOSITE_COMP);
        let clear = Variants::new(device, &shaders::TRANSMISSIVE_CLEAR_COMP);
        Ok(Self { clear, composite, sized: SizedResources::new(device, targets)? })
    }

    pub(super) fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.sized = SizedResources::new(device, targets)?;
        Ok(())
    }

    /// The image, for an effect that needs barriers between its dispatches. It is then in the layout `GENERAL`.
    pub fn image(&self) -> &Image {
        &self.sized.image
    }

    pub(super) fn shading_set(&self) -> &DescriptorSet {
        &self.sized.shading_set
    }

    /// Readies the scene to be sampled, and the target for a compute shader that makes `access` to it.
    pub(super) fn begin_shading(&self, commands: &mut Commands, view: &RenderView, access: Access) {
        let Targets { color, depth, .. } = view.targets;
        commands.barrier(
            "transmissive.before-shading",
            "The shading samples the colour and depth that were drawn so far, and overwrites the transmission target, \
             which the last object's composite must have finished sampling.",
            [
                color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
                depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
                self.image()
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, access)
                    .layout(Layout::UNDEFINED, Layout::GENERAL),
            ],
        );
    }

    /// Takes the place of [`Self::begin_shading`] where the target must start empty, and clears these pixels.
    pub(super) fn clear(&mut self, commands: &mut Commands, view: &RenderView, pixels: Range<UVec2>) -> Result<()> {
        self.begin_shading(commands, view, Access::SHADER_STORAGE_WRITE);
        let push = ClearTargetPush { pixel_start: pixels.start.as_ivec2(), pixel_end: pixels.end.as_ivec2() };
        let pipeline = self.clear.get(&Constants::default())?;
        commands.dispatch("transmissive.clear", pipeline, &[&self.sized.clear_set], &push, pixels.end - pixels.start);
        Ok(())
    }

    /// Readies the target for the next body after that.
    pub(super) fn continue_shading(&self, commands: &mut Commands, access: Access) {
        commands.barrier(
            "transmissive.between-bodies",
            "This body stores over the clear. If others share the target, it first loads them to see which is nearer.",
            [self
                .image()
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::COMPUTE_SHADER, access)
                .layout(Layout::GENERAL, Layout::GENERAL)],
        );
    }

    /// Copies what was shaded in these pixels into the scene's colour and depth.
    pub(super) fn composite(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        constants: &Constants,
        pixels: Range<UVec2>,
    ) -> Result<()> {
        let Targets { color, depth, .. } = view.targets;
        commands.barrier(
            "transmissive.shading-to-composite",
            "The composite samples what the shading stored, and stores to the colour and depth that the shading must \
             have finished sampling.",
            [
                self.image()
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL),
                color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
                depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
            ],
        );
        let push = CompositePush {
            pixel_start: pixels.start.as_ivec2(),
            pixel_end: pixels.end.as_ivec2(),
            view: DiagnosticView::code(view.diagnostic, &[]),
        };
        let sets = [view.lit_frame_set, &self.sized.composite_set];
        let pipeline = self.composite.get(constants)?;
        commands.dispatch("transmissive.composite", pipeline, &sets, &push, pixels.end - pixels.start);
        Ok(())
    }
}

impl SizedResources {
    fn new(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        let Targets { color, depth, refraction_source, particle_slabs } = targets;
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
        let image = Image::new(device, "transmissive.target", color.extent(), Format::R32G32B32A32_SFLOAT, usage)?;

        // Without particles these two are never read, but each must still name an image in the right layout.
        let particle_light = refraction_source.as_ref().map(|source| source.light.whole());
        let particle_moments = refraction_source.as_ref().map(|source| source.depth_moments.whole());
        let shading = [
            ("color", Descriptor::Sampled(color.whole(), Sampler::Linear)),
            ("depth", Descriptor::Sampled(depth.whole(), Sampler::Nearest)),
            ("target", Descriptor::Storage(image.whole())),
            ("particle_light", Descriptor::sampled_or(particle_light, Sampler::Linear, color.whole())),
            ("particle_moments", Descriptor::sampled_or(particle_moments, Sampler::Linear, color.whole())),
            ("particle_slabs", Descriptor::Buffer(particle_slabs.whole())),
        ];
        // Every shading shader declares the same set 1, so any of them can give its layout.
        let shading_set = DescriptorSet::new(device, &shaders::GLASS_TRACE_COMP, 1, &shading)?;

        let composite = [
            ("target", Descriptor::Sampled(image.whole(), Sampler::Nearest)),
            ("color", Descriptor::Storage(color.whole())),
            ("depth", Descriptor::Storage(depth.whole())),
        ];
        let composite_set = DescriptorSet::new(device, &shaders::TRANSMISSIVE_COMPOSITE_COMP, 1, &composite)?;
        let clear = [("target", Descriptor::Storage(image.whole()))];
        let clear_set = DescriptorSet::new(device, &shaders::TRANSMISSIVE_CLEAR_COMP, 1, &clear)?;
        Ok(Self { image, shading_set, clear_set, composite_set })
    }
}
