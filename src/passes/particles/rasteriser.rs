//! Draws sprites with the graphics pipeline. A vertex shader expands each one, with no vertex buffer.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::batches::{DrawBatch, DrawContext};
use super::curves::CurveLut;
use super::ranges::EmitterRange;
use super::style::{SpriteVariant, push_constants};
use super::textures::{RASTER_STAGES, Textures};
use crate::gpu::{
    Access, Attachments, BlendDepthState, Commands, DescriptorSet, Device, Image, ImageUsage, Layout, Load, Pipeline,
    Raster, RenderPass, Sprites, Stage, VertexLayout, shaders,
};
use crate::passes::{RefractionSource, Targets};
use crate::scene::{Blend, Scene};

/// Blending both reads and writes an attachment.
const BLENDING: Access =
    Access::from_raw(Access::COLOR_ATTACHMENT_READ.as_raw() | Access::COLOR_ATTACHMENT_WRITE.as_raw());

type Pipelines = BTreeMap<SpriteVariant, Pipeline>;

pub(super) struct Rasteriser {
    pub curves: CurveLut,
    color_pipelines: Pipelines,
    /// Only solid variants have one of these.
    depth_pipelines: Pipelines,
    /// These are built only if the targets have a refraction source.
    refraction_source_pipelines: Pipelines,
    texture_set: DescriptorSet,
}

impl Rasteriser {
    pub fn new(
        device: &Rc<Device>,
        scene: &Scene,
        ranges: &[EmitterRange],
        textures: &Textures,
        targets: &Targets,
    ) -> Result<Self> {
        let curves = CurveLut::new(device, "particles.curves", scene, RASTER_STAGES)?;
        let mut rasteriser = Self {
            texture_set: textures.set(device, &curves, targets)?,
            curves,
            color_pipelines: Pipelines::new(),
            depth_pipelines: Pipelines::new(),
            refraction_source_pipelines: Pipelines::new(),
        };
        let variants: BTreeSet<_> = ranges.iter().map(|range| SpriteVariant::of(&range.layer)).collect();
        for variant in variants {
            rasteriser.build_pipelines(device, variant, targets)?;
        }
        Ok(rasteriser)
    }

    fn build_pipelines(&mut self, device: &Rc<Device>, variant: SpriteVariant, targets: &Targets) -> Result<()> {
        let color = Raster {
            vertex: &shaders::PARTICLES_DRAW_VERT,
            fragment: Some(&shaders::PARTICLES_DRAW_FRAG),
            targets: &[Targets::COLOR_FORMAT],
            state: BlendDepthState::PremultipliedOver,
            vertices: VertexLayout::NONE,
            constants: &variant.constants(),
        };
        self.color_pipelines.insert(variant, Pipeline::raster(device, &color)?);
        if variant.is_solid {
            let depth = Raster {
                fragment: Some(&shaders::PARTICLES_DEPTH_FRAG),
                targets: &[targets.depth.format],
                state: BlendDepthState::Max,
                ..color
            };
            self.depth_pipelines.insert(variant, Pipeline::raster(device, &depth)?);
        }
        if targets.refraction_source.is_some() {
            let source = Raster {
                fragment: Some(&shaders::PARTICLES_REFRACTION_SOURCE_FRAG),
                targets: &[Targets::COLOR_FORMAT; 2],
                ..color
            };
            self.refraction_source_pipelines.insert(variant, Pipeline::raster(device, &source)?);
        }
        Ok(())
    }

    pub fn has_pipelines_for(&self, range: &EmitterRange) -> bool {
        self.color_pipelines.contains_key(&SpriteVariant::of(&range.layer))
    }

    pub fn resize(&mut self, device: &Rc<Device>, textures: &Textures, targets: &Targets) -> Result<()> {
        self.texture_set = textures.set(device, &self.curves, targets)?;
        Ok(())
    }

    /// A depth prepass. Solid sprites join the scene's depth, so they hide each other and later sprites with no sort.
    pub fn draw_depth(&self, commands: &mut Commands, context: &DrawContext, batches: &[DrawBatch]) {
        let solid_count = batches.partition_point(|batch| batch.range.layer.blend == Blend::Solid);
        if solid_count == 0 {
            return;
        }
        let depth = &context.view.targets.depth;
        commands.barrier(
            "particles.before-depth",
            "Solid sprites blend their depth into the scene's, and the greater stays.",
            [depth.next_use(Stage::COLOR_ATTACHMENT_OUTPUT, BLENDING, Layout::COLOR_ATTACHMENT_OPTIMAL)],
        );
        commands.render_pass("particles.depth", Attachments::whole(&[depth.whole()], Load::Keep), |pass| {
            self.record(pass, &self.depth_pipelines, context, &batches[..solid_count], depth.extent());
        });
    }

    /// Blends sprites into the scene's colour.
    pub fn draw(&self, commands: &mut Commands, context: &DrawContext, batches: &[DrawBatch]) {
        let Targets { color, depth, .. } = context.view.targets;
        commands.barrier(
            "particles.before-draw",
            "Sprites blend over the colour drawn so far, and fade against its depth.",
            [
                color.next_use(Stage::COLOR_ATTACHMENT_OUTPUT, BLENDING, Layout::COLOR_ATTACHMENT_OPTIMAL),
                depth.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            ],
        );
        commands.render_pass("particles.draw", Attachments::whole(&[color.whole()], Load::Keep), |pass| {
            self.record(pass, &self.color_pipelines, context, batches, color.extent());
        });
    }

    /// Makes an image for [`Self::draw_half_resolution`].
    pub fn half_resolution_image(device: &Rc<Device>, name: &str, targets: &Targets) -> Result<Image> {
        let usage = ImageUsage::SAMPLED | ImageUsage::COLOR_ATTACHMENT;
        Image::new(device, name, (targets.color.extent() + 1) / 2, Targets::COLOR_FORMAT, usage)
    }

    /// Clears an image that only compute shaders sample, and blends sprites into it. It is left as an attachment.
    pub fn draw_half_resolution(
        &self,
        commands: &mut Commands,
        pass_name: &'static str,
        image: &Image,
        context: &DrawContext,
        batches: &[DrawBatch],
    ) {
        let depth = &context.view.targets.depth;
        commands.barrier(
            "particles.before-half-resolution",
            "The half-resolution image is cleared, once the compute shader that last sampled it is done. Its sprites \
             fade against the scene's depth.",
            [
                image
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                    .layout(Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL),
                depth.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            ],
        );
        commands.render_pass(pass_name, Attachments::whole(&[image.whole()], Load::Clear), |pass| {
            self.record(pass, &self.color_pipelines, context, batches, image.extent());
        });
    }

    /// Draws the sprites for transmissive objects to sample. With no batches, it only clears the images.
    pub fn draw_refraction_source(
        &self,
        commands: &mut Commands,
        context: &DrawContext,
        source: &RefractionSource,
        batches: &[DrawBatch],
    ) {
        let images = [&source.light, &source.depth_moments];
        let mut scopes = Vec::from(images.map(|image| {
            image
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::NONE)
                .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .layout(Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL)
        }));
        if !batches.is_empty() {
            scopes.push(context.view.targets.depth.next_use(
                Stage::FRAGMENT_SHADER,
                Access::SHADER_SAMPLED_READ,
                Layout::SHADER_READ_ONLY_OPTIMAL,
            ));
        }
        commands.barrier(
            "particles.before-refraction-source",
            "The refraction source is cleared, once the transmissive objects that were drawn before have sampled it. \
             Its sprites fade against the scene's depth.",
            scopes,
        );

        let attachments = images.map(|image| image.whole());
        commands.render_pass("particles.refraction-source", Attachments::whole(&attachments, Load::Clear), |pass| {
            self.record(pass, &self.refraction_source_pipelines, context, batches, source.light.extent());
        });

        commands.barrier(
            "particles.refraction-source-to-trace",
            "Each transmissive object samples the sprites that were just blended, along the rays that leave it.",
            images.map(|image| {
                image
                    .barrier()
                    .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                    .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)
            }),
        );
    }

    /// Records one draw for each batch.
    fn record(
        &self,
        pass: &mut RenderPass,
        pipelines: &Pipelines,
        context: &DrawContext,
        batches: &[DrawBatch],
        target_size: UVec2,
    ) {
        for batch in batches {
            let variant = SpriteVariant::of(&batch.range.layer);
            let sets = [context.view.frame_set, &self.texture_set, &context.sprite_sets[batch.range_index]];
            pass.bind(&pipelines[&variant], &sets, &push_constants(batch, context.view, target_size));
            pass.draw_sprites(Sprites {
                count: (batch.slots.len() as u32).div_ceil(batch.stride),
                vertices_each: variant.vertex_count(),
                pixels_each: batch.pixels_per_sprite.min(target_size.element_product().into()),
            });
        }
    }
}
