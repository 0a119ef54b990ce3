//! Order-independent transparency for alpha-blended sprites. `glsl/particles/smoke.glsl` has the method.
//!
//! [`Smoke::measure`] sums the optical depth in front of each slice, which dims every sprite that is drawn after it.
//! [`Smoke::draw`] sums the smoke's own dimmed light, and blends the mean over the picture.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::batches::{DrawBatch, DrawContext, DrawPath, on_path};
use super::pipelines::SpriteOutput;
use super::rasteriser::{Canvas, Rasteriser};
use super::smoke_sums::{SumLayout, Sums};
use super::textures::SmokeVolume;
use crate::gpu::blocks::SmokeResolvePush;
use crate::gpu::{
    Access, Attachments, Commands, Constants, Descriptor, DescriptorSet, Device, ImageView, Layout, Load, Pipeline,
    STORAGE_READ_WRITE, Sampler, Stage, shaders,
};
use crate::passes::Targets;

pub(super) struct Smoke {
    pub layout: SumLayout,
    /// The stages that sampled the optical depths last.
    depth_readers: Stage,
    full_sums: Sums,
    half_sums: Sums,
    /// There is one for each choice of the sums that a view can have drawn into.
    resolves: Vec<Resolve>,
}

/// At which of the two resolutions a view has smoke.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Resolutions {
    has_full: bool,
    has_half: bool,
}

struct Resolve {
    resolutions: Resolutions,
    pipeline: Pipeline,
    set: DescriptorSet,
}

/// What is summed before one resolve.
struct Turn<'a> {
    /// `None` for the whole picture.
    quadrant: Option<u32>,
    full: &'a [DrawBatch],
    half: &'a [DrawBatch],
}

impl Smoke {
    pub fn new(device: &Rc<Device>, layout: SumLayout, targets: &Targets) -> Result<Self> {
        let full_sums = Sums::full_resolution(device, layout, targets.color.extent())?;
        let half_sums = Sums::half_resolution(device, layout, targets.color.extent())?;
        let mut resolves = Vec::new();
        for (has_full, has_half) in [(true, false), (false, true), (true, true)] {
            let resolutions = Resolutions { has_full, has_half };
            let constants = Constants::default().with("HAS_FULL", has_full).with("HAS_HALF", has_half);
            let pipeline = Pipeline::specialized(device, &shaders::PARTICLES_SMOKE_RESOLVE_COMP, &constants)?;
            let set = resolve_set(&pipeline, resolutions, &full_sums, &half_sums, targets)?;
            resolves.push(Resolve { resolutions, pipeline, set });
        }
        Ok(Self { layout, depth_readers: Stage::NONE, full_sums, half_sums, resolves })
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.depth_readers = Stage::NONE;
        self.full_sums = Sums::full_resolution(device, self.layout, targets.color.extent())?;
        self.half_sums = Sums::half_resolution(device, self.layout, targets.color.extent())?;
        for Resolve { resolutions, pipeline, set } in &mut self.resolves {
            *set = resolve_set(pipeline, *resolutions, &self.full_sums, &self.half_sums, targets)?;
        }
        Ok(())
    }

    /// An image of half the picture's size and in its format, which holds nothing that matters after [`Self::draw`].
    pub fn spare_image(&self) -> Option<&ImageView> {
        (self.layout == SumLayout::Compact).then(|| self.half_sums.light.whole())
    }

    /// Sums the optical depths of `volume`, whose slices have been found, from a sample of the view's smoke.
    pub fn measure(
        &mut self,
        commands: &mut Commands,
        rasteriser: &Rasteriser,
        volume: &SmokeVolume,
        context: &DrawContext,
        smoke: &[DrawBatch],
    ) {
        commands.barrier(
            "particles.reuse-smoke-depths",
            "The optical depths are cleared, once the sprites of the view before have sampled them.",
            [volume
                .depths
                .barrier()
                .src(self.depth_readers, Access::NONE)
                .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .layout(Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL)],
        );
        let size = volume.tile_size();
        commands.render_pass(
            "particles.smoke-depths",
            Attachments::whole(&[volume.depths.whole()], Load::Clear),
            |pass| {
                for smoke_tile in 0..SmokeVolume::TILES {
                    let corner = UVec2::new(smoke_tile * size.x, 0);
                    pass.viewport(corner..corner + size);
                    rasteriser.record(
                        pass,
                        Canvas { output: SpriteOutput::SmokeDepths, size, smoke_tile, quadrant: None },
                        context,
                        smoke,
                    );
                }
            },
        );
        self.depth_readers = Stage::FRAGMENT_SHADER | context.splat_stage;
        commands.barrier(
            "particles.smoke-depths-to-draw",
            "Each sprite that is rasterised or splatted samples the optical depth that was summed in front of it.",
            [volume
                .depths
                .barrier()
                .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .dst(self.depth_readers, Access::SHADER_SAMPLED_READ)
                .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
    }

    /// Blends those of a view's `batches` that are smoke over the picture.
    pub fn draw(&self, commands: &mut Commands, rasteriser: &Rasteriser, context: &DrawContext, batches: &[DrawBatch]) {
        let full = on_path(batches, DrawPath::Smoke);
        let half = on_path(batches, DrawPath::HalfResolutionSmoke);
        let resolutions = Resolutions { has_full: !full.is_empty(), has_half: !half.is_empty() };
        let resolve = self.resolves.iter().find(|it| it.resolutions == resolutions).expect("each choice has a resolve");
        if self.layout == SumLayout::Whole || full.is_empty() {
            self.take_turn(commands, rasteriser, context, resolve, &Turn { quadrant: None, full, half });
            return;
        }
        for quadrant in 0..4 {
            // The sums at half resolution hold the whole picture, so they are drawn only beside the first quadrant.
            let half = if quadrant == 0 { half } else { &[] };
            self.take_turn(commands, rasteriser, context, resolve, &Turn { quadrant: Some(quadrant), full, half });
        }
    }

    fn take_turn(
        &self,
        commands: &mut Commands,
        rasteriser: &Rasteriser,
        context: &DrawContext,
        resolve: &Resolve,
        turn: &Turn,
    ) {
        let Targets { color, depth, .. } = context.view.targets;
        let full_canvas = Canvas { quadrant: turn.quadrant, ..Canvas::whole(SpriteOutput::SmokeSums, color.extent()) };
        let half_canvas = Canvas::whole(SpriteOutput::SmokeSums, self.half_sums.light.extent());
        let mut draws = vec![(&self.full_sums, full_canvas, turn.full), (&self.half_sums, half_canvas, turn.half)];
        draws.retain(|(_, _, batches)| !batches.is_empty());
        let images = || draws.iter().flat_map(|(sums, ..)| sums.attachments());

        let tested =
            depth.next_use(Stage::FRAGMENT_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
        commands.barrier(
            "particles.before-smoke",
            "The sums are cleared, once the last resolve has fetched them. Smoke fades against the scene's depth.",
            images().map(Rasteriser::before_clear).chain([tested]),
        );
        for (sums, canvas, batches) in &draws {
            commands.render_pass("particles.smoke", Attachments::whole(&sums.attachments(), Load::Clear), |pass| {
                rasteriser.record(pass, *canvas, context, batches);
            });
        }

        let summed = images().map(|image| {
            image
                .barrier()
                .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)
        });
        let scene = [
            depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
        ];
        commands.barrier(
            "particles.smoke-to-resolve",
            "The resolve fetches the finished sums, and upsamples by the scene's depth. It blends into the colour by \
             hand, with a load and a store.",
            summed.chain(scene),
        );
        let size = if turn.quadrant.is_some() { self.full_sums.light.extent() } else { color.extent() };
        let corner = turn.quadrant.map_or(UVec2::ZERO, |quadrant| size * UVec2::new(quadrant % 2, quadrant / 2));
        let push = SmokeResolvePush { corner, size };
        commands.dispatch("particles.smoke-resolve", &resolve.pipeline, &[&resolve.set], &push, size);
    }
}

fn resolve_set(
    pipeline: &Pipeline,
    resolutions: Resolutions,
    full_sums: &Sums,
    half_sums: &Sums,
    targets: &Targets,
) -> Result<DescriptorSet> {
    let depth = targets.depth.whole();
    let sampled_if = |is_drawn: bool, image| Descriptor::sampled_or(is_drawn.then_some(image), Sampler::Nearest, depth);
    let descriptors = [
        ("full_light", sampled_if(resolutions.has_full, full_sums.light.whole())),
        ("full_depth_sum", sampled_if(resolutions.has_full, full_sums.depth_sum.whole())),
        ("half_light", sampled_if(resolutions.has_half, half_sums.light.whole())),
        ("half_depth_sum", sampled_if(resolutions.has_half, half_sums.depth_sum.whole())),
        ("depth", Descriptor::Sampled(depth, Sampler::Nearest)),
        ("color", Descriptor::Storage(targets.color.whole())),
    ];
    pipeline.set(0, &descriptors)
}
