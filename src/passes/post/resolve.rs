//! Anti-aliasing: jittered samples blended into a history.

use std::rc::Rc;

use anyhow::Result;

use super::source_set;
use crate::gpu::blocks::ResolvePush;
use crate::gpu::{
    Commands, Constants, Descriptor, DescriptorSet, Device, Image, ImageUsage, Sampler, Target, Variants, shaders,
};
use crate::passes::{Camera, RenderView, Targets};

/// How a frame joins those before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Accumulation {
    /// As one more sample of an unchanged scene, after this many. Zero starts afresh.
    Still(u32),
    /// With this weight, over a history that is reprojected.
    Moving(f32),
}

impl Accumulation {
    /// For a frame that comes this long after the last. On a slow device the picture changes much between
    /// frames, so it leans less on the history.
    pub fn moving(elapsed_seconds: f64) -> Self {
        const MEMORY_SECONDS: f64 = 0.15;
        Self::Moving((1.0 - (-elapsed_seconds / MEMORY_SECONDS).exp()).clamp(0.06, 0.5) as f32)
    }
}

/// One side of the ping-pong.
struct History {
    image: Target,
    /// Blends the other side into this one.
    blend_set: DescriptorSet,
    source_set: DescriptorSet,
}

pub struct Resolve {
    pipelines: Variants,
    /// The newest comes first.
    sides: [History; 2],
    /// The lens of the newest history, if there is one.
    lens: Option<Camera>,
}

impl Resolve {
    pub fn new(device: &Rc<Device>, targets: &Targets) -> Result<Self> {
        Ok(Self {
            pipelines: Variants::new(device, &shaders::POST_RESOLVE_COMP),
            sides: sides(device, targets)?,
            lens: None,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        (self.sides, self.lens) = (sides(device, targets)?, None);
        Ok(())
    }

    pub fn newest(&self) -> (&Target, &DescriptorSet) {
        (&self.sides[0].image, &self.sides[0].source_set)
    }

    pub fn blend(&mut self, commands: &mut Commands, shot: &RenderView, accumulation: Accumulation) -> Result<()> {
        self.sides.swap(0, 1);
        let ([new, old], Targets { color, depth, .. }) = (&self.sides, shot.targets);
        let (old_lens, weight) = match (self.lens.replace(shot.camera), accumulation) {
            (None, _) => (shot.camera, 1.0),
            (Some(lens), Accumulation::Still(earlier)) => (lens, 1.0 / (earlier + 1) as f32),
            (Some(lens), Accumulation::Moving(weight)) => (lens, weight),
        };
        let push = ResolvePush {
            old_axes: old_lens.axes.as_mat3(),
            old_eye: (old_lens.eye - shot.camera.eye).as_vec3(),
            old_tan_half_fov: old_lens.tan_half_fov.as_vec2(),
            weight,
        };
        commands.barrier(
            "post.before-resolve",
            "The resolve samples this frame and the last history, and overwrites the history before that.",
            [
                color.sampled_in_compute(),
                depth.sampled_in_compute(),
                old.image.sampled_in_compute(),
                new.image.overwritten_in_compute(),
            ],
        );
        let pipeline = self
            .pipelines
            .get(&Constants::default().with("IN_MOTION", matches!(accumulation, Accumulation::Moving(_))))?;
        commands.dispatch("post.resolve", pipeline, &[shot.frame_set, &new.blend_set], &push, shot.camera.size);
        Ok(())
    }
}

fn sides(device: &Rc<Device>, Targets { color, depth, .. }: &Targets) -> Result<[History; 2]> {
    let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC;
    let image = |name| Image::new(device, name, color.extent(), Targets::COLOR_FORMAT, usage).map(Target::new);
    let blend_set = |new: &Target, old: &Target| {
        let images = [
            ("color", Descriptor::Sampled(color.whole(), Sampler::Nearest)),
            ("depth", Descriptor::Sampled(depth.whole(), Sampler::Nearest)),
            ("old_history", Descriptor::Sampled(old.whole(), Sampler::Linear)),
            ("new_history", Descriptor::Storage(new.whole())),
        ];
        DescriptorSet::new(device, &shaders::POST_RESOLVE_COMP, 1, &images)
    };
    let side = |blend_set, image| anyhow::Ok(History { source_set: source_set(device, &image)?, image, blend_set });
    let (a, b) = (image("post.history[0]")?, image("post.history[1]")?);
    let (into_a, into_b) = (blend_set(&a, &b)?, blend_set(&b, &a)?);
    Ok([side(into_a, a)?, side(into_b, b)?])
}
