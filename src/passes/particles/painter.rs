//! Draws sprites on the graphics queue.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::VIEWS;
use super::layers::{CURVE_LENGTH, PlacedLayer};
use crate::gpu::blocks::SpritePush;
use crate::gpu::{
    Access, Attachments, Commands, Descriptor, DescriptorSet, Device, Format, Image, ImageUsage, Layout, Load, Merge,
    Pipeline, Raster, Sampler, Stage, shaders,
};
use crate::passes::{DiagnosticView, Shot, Targets};
use crate::scene::{Blend, SpriteShape};

pub struct Painter {
    pipelines: BTreeMap<SpriteShape, Pipeline>,
    curves: Image,
    billows: Image,
    set: DescriptorSet,
}

impl Painter {
    pub fn new(commands: &mut Commands, layers: &[PlacedLayer], targets: &Targets) -> Result<Self> {
        let (device, shapes): (_, BTreeSet<_>) =
            (commands.gpu(), layers.iter().map(|placed| placed.layer.sprite).collect());
        let pipeline = |shape: SpriteShape| {
            let (vertex, fragment) = (&shaders::PARTICLES_DRAW_VERT, &shaders::PARTICLES_DRAW_FRAG);
            let raster = Raster {
                vertex,
                fragment,
                targets: &[Targets::COLOR_FORMAT],
                merge: Merge::Over,
                attributes: &[],
                constants: &[shape as u32],
            };
            Ok((shape, Pipeline::raster(&device, &raster)?))
        };
        let pipelines = shapes.into_iter().map(pipeline).collect::<Result<_>>()?;
        let (curves, billows) = bake_textures(commands, layers)?;
        Ok(Self { set: bind(&device, &curves, &billows, targets)?, pipelines, curves, billows })
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.set = bind(device, &self.curves, &self.billows, targets)?;
        Ok(())
    }

    /// Layers are drawn in the order of the file and sprites in the order of their slots, so nothing flickers.
    pub fn draw(&self, commands: &mut Commands, shot: &Shot, layers: &[PlacedLayer], sprites: &[DescriptorSet]) {
        let Targets { color, depth } = shot.targets;
        let blending = Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE;
        commands.barrier(
            "particles.before-draw",
            "Sprites blend over the colour drawn so far, and fade against its depth.",
            [
                color.next_use(Stage::COLOR_ATTACHMENT_OUTPUT, blending, Layout::COLOR_ATTACHMENT_OPTIMAL),
                depth.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            ],
        );
        let is_hidden = shot.view.is_some_and(|view| !VIEWS.contains(&view));
        commands.render_pass("particles.draw", Attachments::whole(&[color.whole()], Load::Keep), |pass| {
            let alive = layers.iter().enumerate().filter(|(_, placed)| placed.is_alive_during(shot.time, shot.time));
            for (index, placed @ PlacedLayer { layer, .. }) in alive.filter(|_| !is_hidden) {
                let push = SpritePush {
                    origin: (placed.origin(shot.time) - shot.lens.eye).as_vec3(),
                    size: layer.size.to_vec2(),
                    stretch: layer.stretch as f32,
                    layer: index as u32,
                    occludes: (layer.blend == Blend::Alpha).into(),
                    view: DiagnosticView::code(shot.view, VIEWS),
                };
                pass.bind(&self.pipelines[&layer.sprite], &[shot.frame_set, &self.set, &sprites[index]], &push);
                pass.draw(6 * layer.count);
            }
        });
    }
}

fn bind(device: &Rc<Device>, curves: &Image, billows: &Image, targets: &Targets) -> Result<DescriptorSet> {
    let images = [
        ("curves", Descriptor::Sampled(curves.whole(), Sampler::Linear)),
        ("billows", Descriptor::Sampled(billows.whole(), Sampler::Tiled)),
        ("depth", Descriptor::Sampled(targets.depth.whole(), Sampler::Nearest)),
    ];
    DescriptorSet::new(device, &shaders::PARTICLES_DRAW_FRAG, 1, &images)
}

fn bake_textures(commands: &mut Commands, layers: &[PlacedLayer]) -> Result<(Image, Image)> {
    let (device, size) = (commands.gpu(), UVec2::new(CURVE_LENGTH as u32, 2 * layers.len() as u32));
    let (uploaded, computed) =
        (ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST, ImageUsage::SAMPLED | ImageUsage::STORAGE);
    let curves = Image::new(&device, "particles.curves", size, Format::R32G32B32A32_SFLOAT, uploaded)?;
    let billows = Image::new(&device, "particles.billows", UVec2::splat(512), Format::R16G16B16A16_SFLOAT, computed)?;
    let pipeline = Pipeline::compute(&device, &shaders::PARTICLES_BILLOWS_COMP)?;
    let set = pipeline.set(1, &[("billows", Descriptor::Storage(billows.whole()))])?;

    commands.barrier(
        "particles.before-bake",
        "The new textures have no layout, and each needs the one that it is written in.",
        [
            curves
                .barrier()
                .dst(Stage::COPY, Access::TRANSFER_WRITE)
                .layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL),
            billows
                .barrier()
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .layout(Layout::UNDEFINED, Layout::GENERAL),
        ],
    );
    let texels: Vec<_> = layers.iter().flat_map(PlacedLayer::baked_curves).collect();
    commands.upload_image("particles.curves", &texels, curves.whole())?;
    commands.dispatch("particles.billows", &pipeline, &[&set], &(), billows.extent());
    commands.barrier(
        "particles.bake-to-draw",
        "Both drawing stages sample the curves, and the fragment stage the billows.",
        [
            curves
                .barrier()
                .src(Stage::COPY, Access::TRANSFER_WRITE)
                .dst(Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL),
            billows
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL),
        ],
    );
    Ok((curves, billows))
}
