//! Draws sprites with the rasteriser.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::bands::Band;
use super::drawing::Brush;
use super::look::{Look, style};
use super::plan::Stroke;
use super::textures::Textures;
use crate::gpu::{
    Access, Attachments, BlendDepthState, Commands, DescriptorSet, Device, ImageView, Layout, Load, Pipeline, Raster,
    RenderPass, Sprites, Stage, Target, VertexLayout, shaders,
};
use crate::passes::{RefractionSource, Targets};
use crate::scene::{Blend, Scene};

const BLENDING: Access =
    Access::from_raw(Access::COLOR_ATTACHMENT_READ.as_raw() | Access::COLOR_ATTACHMENT_WRITE.as_raw());

pub struct Painter {
    pub textures: Textures,
    color_pipelines: BTreeMap<Look, Pipeline>,
    depth_pipelines: BTreeMap<Look, Pipeline>,
    glimpse_pipelines: BTreeMap<Look, Pipeline>,
    set: DescriptorSet,
}

impl Painter {
    pub fn new(commands: &mut Commands, scene: &Scene, bands: &[Band], targets: &Targets) -> Result<Self> {
        let (device, looks): (_, BTreeSet<_>) =
            (commands.gpu(), bands.iter().map(|band| Look::of(&band.layer)).collect());
        let pipeline = |look: &Look, fragment, targets: &[_], merge| {
            let (vertex, constants) = (&shaders::PARTICLES_DRAW_VERT, &look.constants());
            let raster = Raster {
                vertex,
                fragment: Some(fragment),
                targets,
                state: merge,
                vertices: VertexLayout::NONE,
                constants,
            };
            Ok((*look, Pipeline::raster(&device, &raster)?))
        };
        let color = |look| {
            pipeline(look, &shaders::PARTICLES_DRAW_FRAG, &[Targets::COLOR_FORMAT], BlendDepthState::PremultipliedOver)
        };
        let depth =
            |look| pipeline(look, &shaders::PARTICLES_DEPTH_FRAG, &[targets.depth.format], BlendDepthState::Max);
        let glimpse = |look| {
            pipeline(
                look,
                &shaders::PARTICLES_REFRACTION_SOURCE_FRAG,
                &[Targets::COLOR_FORMAT; 2],
                BlendDepthState::PremultipliedOver,
            )
        };
        let textures = Textures::new(commands, scene)?;
        Ok(Self {
            color_pipelines: looks.iter().map(color).collect::<Result<_>>()?,
            depth_pipelines: looks.iter().filter(|look| look.is_solid).map(depth).collect::<Result<_>>()?,
            glimpse_pipelines: looks
                .iter()
                .filter(|_| targets.refraction_source.is_some())
                .map(glimpse)
                .collect::<Result<_>>()?,
            set: textures.set(&device, &textures.curves, targets)?,
            textures,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.set = self.textures.set(device, &self.textures.curves, targets)?;
        Ok(())
    }

    /// Solid sprites join the scene's depth, so they hide each other and all later sprites with no sort.
    pub fn draw_depth(&self, commands: &mut Commands, brush: &Brush, strokes: &[Stroke]) {
        let solids = &strokes[..strokes.partition_point(|stroke| stroke.band.layer.blend == Blend::Solid)];
        if solids.is_empty() {
            return;
        }
        let depth = &brush.shot.targets.depth;
        commands.barrier(
            "particles.before-depth",
            "Solid sprites blend their depth into the scene's, and the greater stays.",
            [depth.next_use(Stage::COLOR_ATTACHMENT_OUTPUT, BLENDING, Layout::COLOR_ATTACHMENT_OPTIMAL)],
        );
        commands.render_pass("particles.depth", Attachments::whole(&[depth.whole()], Load::Keep), |pass| {
            self.record(pass, &self.depth_pipelines, brush, solids, depth.extent());
        });
    }

    pub fn draw(&self, commands: &mut Commands, brush: &Brush, strokes: &[Stroke]) {
        let Targets { color, depth, .. } = brush.shot.targets;
        commands.barrier(
            "particles.before-draw",
            "Sprites blend over the colour drawn so far, and fade against its depth.",
            [
                color.next_use(Stage::COLOR_ATTACHMENT_OUTPUT, BLENDING, Layout::COLOR_ATTACHMENT_OPTIMAL),
                depth.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            ],
        );
        self.draw_into(commands, "particles.draw", (color.whole(), Load::Keep), brush, strokes);
    }

    /// Draws the spells for the bodies to look at.
    pub fn glimpse(&self, commands: &mut Commands, brush: &Brush, source: &RefractionSource, strokes: &[Stroke]) {
        let images = [&source.light, &source.depth_moments];
        let (depth, access) = (&brush.shot.targets.depth, Access::COLOR_ATTACHMENT_WRITE);
        let cleared = |image: &Target| {
            image.discard_for(Stage::COLOR_ATTACHMENT_OUTPUT, access, Layout::COLOR_ATTACHMENT_OPTIMAL)
        };
        let faded =
            || depth.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
        commands.barrier(
            "particles.before-glimpse",
            "The glimpse is cleared once the last bodies have looked at it, and its sprites fade against the scene's depth.",
            images.into_iter().map(cleared).chain((!strokes.is_empty()).then(faded)),
        );
        let views = images.map(|image| image.whole());
        commands.render_pass("particles.glimpse", Attachments::whole(&views, Load::Clear), |pass| {
            self.record(pass, &self.glimpse_pipelines, brush, strokes, images[0].extent());
        });
        commands.barrier(
            "particles.glimpse-to-bodies",
            "Each body samples the glimpse where its rays leave for.",
            images.map(Target::sampled_in_compute),
        );
    }

    /// The caller has readied `target` and the depth.
    pub fn draw_into(
        &self,
        commands: &mut Commands,
        name: &'static str,
        (target, load): (&ImageView, Load),
        brush: &Brush,
        strokes: &[Stroke],
    ) {
        commands.render_pass(name, Attachments::whole(&[target], load), |pass| {
            self.record(pass, &self.color_pipelines, brush, strokes, target.extent);
        });
    }

    fn record(
        &self,
        pass: &mut RenderPass,
        pipelines: &BTreeMap<Look, Pipeline>,
        Brush { shot, sprites }: &Brush,
        strokes: &[Stroke],
        size: UVec2,
    ) {
        for stroke in strokes {
            let (look, sets) = (Look::of(&stroke.band.layer), [shot.frame_set, &self.set, &sprites[stroke.index]]);
            pass.bind(&pipelines[&look], &sets, &style(stroke, shot, size));
            pass.draw_sprites(Sprites {
                count: (stroke.slots.len() as u32).div_ceil(stroke.stride),
                vertices_each: look.vertices(),
                pixels_each: stroke.pixels_each.min(size.element_product().into()),
            });
        }
    }
}
