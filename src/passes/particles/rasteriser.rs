//! Draws sprites with the graphics pipeline. A vertex shader expands each one, with no vertex buffer.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::batches::{DrawBatch, DrawContext};
use super::curves::CurveLut;
use super::pipelines::{SpriteOutput, SpritePipelines};
use super::ranges::EmitterRange;
use super::style::{SpriteVariant, WHOLE_PICTURE, push_constants};
use super::textures::{RASTER_STAGES, TextureSets, Textures};
use crate::gpu::blocks::SpritePush;
use crate::gpu::{
    Access, Attachments, Commands, Device, Format, Image, ImageUsage, ImageView, Layout, Load, RenderPass,
    ScopeBuilder, Sprites, Stage,
};
use crate::passes::{RefractionSource, Targets};
use crate::scene::Scene;

/// Blending both reads and writes an attachment.
pub(super) const BLENDING: Access =
    Access::from_raw(Access::COLOR_ATTACHMENT_READ.as_raw() | Access::COLOR_ATTACHMENT_WRITE.as_raw());

pub(super) struct Rasteriser {
    pub curves: CurveLut,
    pub pipelines: SpritePipelines,
    texture_sets: TextureSets,
}

/// What some draws go into.
#[derive(Clone, Copy)]
pub(super) struct Canvas {
    pub output: SpriteOutput,
    /// The texels that the whole picture would take.
    pub size: UVec2,
    /// Which tile of the smoke's optical depths the viewport is on.
    pub smoke_tile: u32,
    /// The quadrant of the picture that the viewport shows, if it does not show all.
    pub quadrant: Option<u32>,
}

impl Canvas {
    pub fn whole(output: SpriteOutput, size: UVec2) -> Self {
        Self { output, size, smoke_tile: 0, quadrant: None }
    }
}

impl Rasteriser {
    pub fn new(
        device: &Rc<Device>,
        scene: &Scene,
        ranges: &[Rc<EmitterRange>],
        textures: &Textures,
        targets: &Targets,
    ) -> Result<Self> {
        let curves = CurveLut::new(device, "particles.curves", scene, RASTER_STAGES)?;
        Ok(Self {
            pipelines: SpritePipelines::new(device, scene, ranges, targets)?,
            texture_sets: textures.sets(device, &curves, targets)?,
            curves,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, textures: &Textures, targets: &Targets) -> Result<()> {
        self.texture_sets = textures.sets(device, &self.curves, targets)?;
        Ok(())
    }

    /// Solid sprites join the scene's depth in a prepass, so they hide each other and later sprites with no sort.
    pub fn draw_solids(&self, commands: &mut Commands, context: &DrawContext, batches: &[DrawBatch]) {
        let Targets { color, depth, .. } = context.view.targets;
        commands.barrier(
            "particles.before-depth",
            "Solid sprites blend their depth into the scene's, and the greater stays.",
            [depth.next_use(Stage::COLOR_ATTACHMENT_OUTPUT, BLENDING, Layout::COLOR_ATTACHMENT_OPTIMAL)],
        );
        commands.render_pass("particles.depth", Attachments::whole(&[depth.whole()], Load::Keep), |pass| {
            self.record(pass, Canvas::whole(SpriteOutput::Depth, depth.extent()), context, batches);
        });

        commands.barrier(
            "particles.depth-to-solids",
            "Solid sprites blend over the colour drawn so far, where the depth shows that they are the nearest.",
            [
                color.next_use(Stage::COLOR_ATTACHMENT_OUTPUT, BLENDING, Layout::COLOR_ATTACHMENT_OPTIMAL),
                depth.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            ],
        );
        self.draw(commands, context, batches);
    }

    /// Blends sprites into the scene's colour, which must be ready as an attachment.
    pub fn draw(&self, commands: &mut Commands, context: &DrawContext, batches: &[DrawBatch]) {
        let color = &context.view.targets.color;
        commands.render_pass("particles.draw", Attachments::whole(&[color.whole()], Load::Keep), |pass| {
            self.record(pass, Canvas::whole(SpriteOutput::Color, color.extent()), context, batches);
        });
    }

    /// Makes an image for [`Self::draw_half_resolution`].
    pub fn half_resolution_image(device: &Rc<Device>, name: &str, format: Format, targets: &Targets) -> Result<Image> {
        let usage = ImageUsage::SAMPLED | ImageUsage::COLOR_ATTACHMENT;
        Image::new(device, name, (targets.color.extent() + 1) / 2, format, usage)
    }

    /// The share of a barrier that lets a render pass clear an image, once compute shaders have sampled it.
    pub fn before_clear(image: &ImageView) -> ScopeBuilder {
        image
            .barrier()
            .src(Stage::COMPUTE_SHADER, Access::NONE)
            .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
            .layout(Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL)
    }

    /// Clears an image, and blends sprites into it. It must be ready as an attachment, and is left as one.
    pub fn draw_half_resolution(
        &self,
        commands: &mut Commands,
        pass_name: &'static str,
        output: SpriteOutput,
        image: &ImageView,
        context: &DrawContext,
        batches: &[DrawBatch],
    ) {
        commands.render_pass(pass_name, Attachments::whole(&[image], Load::Clear), |pass| {
            self.record(pass, Canvas::whole(output, image.extent), context, batches);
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
        let mut scopes = Vec::from(images.map(|image| Self::before_clear(image.whole())));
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
            self.record(pass, Canvas::whole(SpriteOutput::RefractionSource, source.light.extent()), context, batches);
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
    pub fn record(&self, pass: &mut RenderPass, canvas: Canvas, context: &DrawContext, batches: &[DrawBatch]) {
        for batch in batches {
            let variant = SpriteVariant::of(&batch.range);
            let sets =
                [context.view.frame_set, self.texture_sets.of(context), &context.sprites.sets[batch.range_index]];
            let push = SpritePush {
                smoke_tile: canvas.smoke_tile,
                quadrant: canvas.quadrant.unwrap_or(WHOLE_PICTURE),
                ..push_constants(batch, context, canvas.size)
            };
            pass.bind(self.pipelines.get(canvas.output, variant), &sets, &push);
            pass.draw_sprites(Sprites {
                count: (batch.slots.len() as u32).div_ceil(batch.stride),
                vertices_each: variant.vertex_count(),
                pixels_each: batch.pixels_per_sprite.min(canvas.size.element_product().into()),
            });
        }
    }
}
