//! Sprites that are drawn at half size: large soft ones, to save their fill, and the lens of a heat haze.

use std::rc::Rc;

use anyhow::Result;

use super::drawing::Brush;
use super::painter::Painter;
use super::plan::Stroke;
use crate::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Device, Image, ImageUsage, Layout, Load, Pipeline, STORAGE_READ_WRITE,
    Sampler, Stage, Target, shaders,
};
use crate::passes::Targets;

pub struct Coarse {
    canvas: Target,
    pipeline: Pipeline,
    set: DescriptorSet,
}

impl Coarse {
    pub fn new(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        let (canvas, pipeline) = (
            canvas(device, "particles.coarse", targets)?,
            Pipeline::compute(device, &shaders::PARTICLES_ENLARGE_COMP)?,
        );
        let images = [
            ("coarse", Descriptor::Sampled(canvas.whole(), Sampler::Nearest)),
            ("depth", Descriptor::Sampled(targets.depth.whole(), Sampler::Nearest)),
            ("color", Descriptor::Storage(targets.color.whole())),
        ];
        Ok(Self { set: pipeline.set(0, &images)?, canvas, pipeline })
    }

    pub fn draw(&self, commands: &mut Commands, painter: &Painter, brush: &Brush, strokes: &[Stroke]) {
        let Targets { color, depth, .. } = brush.shot.targets;
        paint(commands, "particles.coarse", &self.canvas, painter, brush, strokes);
        commands.barrier(
            "particles.coarse-to-enlarge",
            "The enlargement samples the sprites and the depth, and blends into the colour by hand.",
            [
                self.canvas.sampled_in_compute(),
                depth.sampled_in_compute(),
                color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
            ],
        );
        commands.dispatch("particles.enlarge", &self.pipeline, &[&self.set], &(), color.extent());
    }
}

pub struct Haze {
    thickness: Target,
    /// A pixel reads others, so it needs the picture as it was.
    behind: Target,
    pipeline: Pipeline,
    set: DescriptorSet,
}

impl Haze {
    pub fn new(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        let (size, usage) = (targets.color.extent(), ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST);
        let behind = Target::new(Image::new(device, "particles.behind", size, Targets::COLOR_FORMAT, usage)?);
        let (thickness, pipeline) =
            (canvas(device, "particles.lens", targets)?, Pipeline::compute(device, &shaders::PARTICLES_DISTORT_COMP)?);
        let images = [
            ("thickness", Descriptor::Sampled(thickness.whole(), Sampler::Linear)),
            ("behind", Descriptor::Sampled(behind.whole(), Sampler::Linear)),
            ("color", Descriptor::Storage(targets.color.whole())),
        ];
        Ok(Self { set: pipeline.set(0, &images)?, thickness, behind, pipeline })
    }

    pub fn draw(&self, commands: &mut Commands, painter: &Painter, brush: &Brush, strokes: &[Stroke]) {
        let color = &brush.shot.targets.color;
        paint(commands, "particles.lens", &self.thickness, painter, brush, strokes);
        commands.barrier(
            "particles.color-to-copy",
            "The copy reads the picture so far, and overwrites the copy that the last haze read.",
            [
                color.next_use(Stage::COPY, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
                self.behind.discard_for(Stage::COPY, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            ],
        );
        commands.copy_image("particles.copy", color.whole(), self.behind.whole());
        commands.barrier(
            "particles.before-distort",
            "The haze samples the lens and the copy, and overwrites those pixels of the colour that it moves.",
            [
                self.thickness.sampled_in_compute(),
                self.behind.sampled_in_compute(),
                color.next_use(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL),
            ],
        );
        commands.dispatch("particles.distort", &self.pipeline, &[&self.set], &(), color.extent());
    }
}

fn canvas(device: &Rc<Device>, name: &str, targets: &Targets) -> Result<Target> {
    let usage = ImageUsage::SAMPLED | ImageUsage::COLOR_ATTACHMENT;
    Image::new(device, name, (targets.color.extent() + 1) / 2, Targets::COLOR_FORMAT, usage).map(Target::new)
}

fn paint(
    commands: &mut Commands,
    name: &'static str,
    canvas: &Target,
    painter: &Painter,
    brush: &Brush,
    strokes: &[Stroke],
) {
    let depth = &brush.shot.targets.depth;
    commands.barrier(
        "particles.before-half-size",
        "The half-size image is cleared once its last reader is done, and its sprites fade against the scene's depth.",
        [
            canvas.discard_for(
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            depth.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
        ],
    );
    painter.draw_into(commands, name, (canvas.whole(), Load::Clear), brush, strokes);
}
