//! The transmission target: the images that a run of objects is shaded into, before it is composited into the scene.
//!
//! A refracted ray may sample the scene at any pixel. So the shading cannot store to the scene itself, where one
//! invocation would overwrite what another has yet to read.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::tile_list::TileList;
use crate::gpu::blocks::{ClearTargetPush, CompositePush};
use crate::gpu::{
    Access, Commands, Constants, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Pipeline,
    Sampler, ScopeBuilder, Stage, Target, Variants, shaders,
};
use crate::passes::{DiagnosticView, RenderView, Targets};

pub(super) struct TransmissionTarget {
    clear: Pipeline,
    composite: Variants,
    sized: SizedResources,
    /// Whether anything of this run has been stored to the colour yet.
    has_color: bool,
}

/// What a resize replaces. The two images remember their last use, which differs from effect to effect.
struct SizedResources {
    /// Pre-exposed radiance. It means nothing where the depth is zero.
    color: Target,
    depth: Target,
    /// Set 1 of `glsl/transmissive/object.glsl`.
    shading_set: DescriptorSet,
    clear_set: DescriptorSet,
    composite_set: DescriptorSet,
}

impl TransmissionTarget {
    pub(super) fn new(device: &Rc<Device>, targets: &Targets, tiles: &TileList) -> Result<Self> {
        Ok(Self {
            clear: Pipeline::compute(device, &shaders::TRANSMISSIVE_CLEAR_COMP)?,
            composite: Variants::new(device, &shaders::TRANSMISSIVE_COMPOSITE_COMP),
            sized: SizedResources::new(device, targets, tiles)?,
            has_color: false,
        })
    }

    pub(super) fn resize(&mut self, device: &Rc<Device>, targets: &Targets, tiles: &TileList) -> Result<()> {
        self.sized = SizedResources::new(device, targets, tiles)?;
        Ok(())
    }

    pub(super) fn shading_set(&self) -> &DescriptorSet {
        &self.sized.shading_set
    }

    /// Readies the scene to be sampled, and the target for a shader that stores to every pixel of its rectangle.
    pub(super) fn begin_shading(&self, commands: &mut Commands, view: &RenderView) {
        self.begin(commands, view, &[&self.sized.color, &self.sized.depth]);
    }

    /// Takes the place of [`Self::begin_shading`] where the target must start empty, and clears these pixels.
    pub(super) fn clear(&mut self, commands: &mut Commands, view: &RenderView, pixels: Range<UVec2>) {
        self.begin(commands, view, &[&self.sized.depth]);
        self.has_color = false;
        let push = ClearTargetPush { pixel_start: pixels.start.as_ivec2(), pixel_end: pixels.end.as_ivec2() };
        commands.dispatch(
            "transmissive.clear",
            &self.clear,
            &[&self.sized.clear_set],
            &push,
            pixels.end - pixels.start,
        );
    }

    fn begin(&self, commands: &mut Commands, view: &RenderView, overwritten: &[&Target]) {
        let Targets { color, depth, .. } = view.targets;
        let mut scopes = vec![
            color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
        ];
        for image in overwritten {
            scopes.push(image.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL));
        }
        commands.barrier(
            "transmissive.before-shading",
            "The shading samples the colour and depth that were drawn so far, and overwrites the transmission target, \
             which the last composite must have finished sampling.",
            scopes,
        );
    }

    /// The target's share of the barrier before each shader that follows a clear.
    pub(super) fn for_next_shader(&mut self, depth_access: Access) -> [ScopeBuilder; 2] {
        let SizedResources { color, depth, .. } = &self.sized;
        let color_scope = if self.has_color {
            color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL)
        } else {
            color.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL)
        };
        self.has_color = true;
        [color_scope, depth.next_use(Stage::COMPUTE_SHADER, depth_access, Layout::GENERAL)]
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
                self.sized.color.next_use(
                    Stage::COMPUTE_SHADER,
                    Access::SHADER_SAMPLED_READ,
                    Layout::SHADER_READ_ONLY_OPTIMAL,
                ),
                self.sized.depth.next_use(
                    Stage::COMPUTE_SHADER,
                    Access::SHADER_SAMPLED_READ,
                    Layout::SHADER_READ_ONLY_OPTIMAL,
                ),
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
    fn new(device: &Rc<Device>, targets: &Targets, tiles: &TileList) -> Result<Self> {
        let Targets { color, depth, refraction_source, particle_slabs } = targets;
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
        let target_color = Image::new(device, "transmissive.target", color.extent(), Targets::COLOR_FORMAT, usage)?;
        let target_depth = Image::new(device, "transmissive.target-depth", color.extent(), Format::R32_SFLOAT, usage)?;

        // Without particles these two are never read, but each must still name an image in the right layout.
        let particle_light = refraction_source.as_ref().map(|source| source.light.whole());
        let particle_moments = refraction_source.as_ref().map(|source| source.depth_moments.whole());
        let shading = [
            ("color", Descriptor::Sampled(color.whole(), Sampler::Linear)),
            ("depth", Descriptor::Sampled(depth.whole(), Sampler::Nearest)),
            ("target_color", Descriptor::Storage(target_color.whole())),
            ("target_depth", Descriptor::Storage(target_depth.whole())),
            ("tile_dispatch", Descriptor::Buffer(tiles.dispatch.whole())),
            ("covered_tiles", Descriptor::Buffer(tiles.entries.whole())),
            ("parked_count", Descriptor::Buffer(tiles.parked.count.whole())),
            ("parked_traces", Descriptor::Buffer(tiles.parked.entries.whole())),
            ("particle_light", Descriptor::sampled_or(particle_light, Sampler::Linear, color.whole())),
            ("particle_moments", Descriptor::sampled_or(particle_moments, Sampler::Linear, color.whole())),
            ("particle_slabs", Descriptor::Buffer(particle_slabs.whole())),
        ];
        // Every shading shader declares the same set 1, so any of them can give its layout.
        let shading_set = DescriptorSet::new(device, &shaders::GLASS_TRACE_COMP, 1, &shading)?;

        let composite = [
            ("target_color", Descriptor::Sampled(target_color.whole(), Sampler::Nearest)),
            ("target_depth", Descriptor::Sampled(target_depth.whole(), Sampler::Nearest)),
            ("color", Descriptor::Storage(color.whole())),
            ("depth", Descriptor::Storage(depth.whole())),
        ];
        let composite_set = DescriptorSet::new(device, &shaders::TRANSMISSIVE_COMPOSITE_COMP, 1, &composite)?;
        let clear = [("target_depth", Descriptor::Storage(target_depth.whole()))];
        let clear_set = DescriptorSet::new(device, &shaders::TRANSMISSIVE_CLEAR_COMP, 1, &clear)?;
        Ok(Self {
            color: Target::new(target_color),
            depth: Target::new(target_depth),
            shading_set,
            clear_set,
            composite_set,
        })
    }
}
