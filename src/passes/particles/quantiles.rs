//! Divides some of a view's sprites into layers by depth, with `glsl/particles/depth_quantiles.comp`.
//! The smoke's slices are found so, and the slabs that refracted rays look through.

use std::rc::Rc;

use anyhow::Result;

use super::batches::{DrawBatch, DrawContext};
use crate::gpu::blocks::{DepthQuantilesPush, SpriteSample};
use crate::gpu::{Buffer, Commands, Descriptor, DescriptorSet, Device, Pipeline, Workload, shaders};
use crate::world::{PerView, per_view};

/// These two are as in the shader.
const MAX_SAMPLES: usize = 512;
const BIN_COUNT: u32 = 128;
const MAX_SAMPLES_PER_RANGE: usize = 32;
/// A flat sprite still needs some thickness. This is a share of the distance to the camera's target.
const RELATIVE_THICKNESS: f64 = 0.01;

/// Where the depths lie, in a table that has four to a row. Shares are of all the sprites.
#[derive(Clone, Copy)]
pub(super) struct Division {
    pub row_count: u32,
    pub share_per_row: f32,
    pub share_per_column: f32,
    pub weighting: Weighting,
}

/// What a sprite counts for in a share.
#[derive(Clone, Copy)]
pub(super) enum Weighting {
    /// It counts by how much of the picture it hides, and is spread through the ball that it stands for.
    ByCover,
    /// Every range counts the same, so a spark is not lost beside a cloud. A sprite lies at its own depth.
    ByRange,
}

pub(super) struct QuantileFinder {
    division: Division,
    pipeline: Pipeline,
    samples: PerView<SampleList>,
    output_set: DescriptorSet,
}

/// The sprites that the host has picked for one view.
struct SampleList {
    buffer: Buffer,
    set: DescriptorSet,
}

impl QuantileFinder {
    pub fn new(device: &Rc<Device>, name: &str, division: Division, output: &Buffer) -> Result<Self> {
        let pipeline = Pipeline::compute(device, &shaders::PARTICLES_DEPTH_QUANTILES_COMP)?;
        let samples = per_view(|slot| {
            let buffer = Buffer::uniform::<[SpriteSample; MAX_SAMPLES]>(device, &format!("{name}[{slot}]"))?;
            let set = pipeline.set(0, &[("samples", Descriptor::Buffer(buffer.whole()))])?;
            Ok(SampleList { buffer, set })
        })?;
        Ok(Self { division, samples, output_set: output_set(&pipeline, output)?, pipeline })
    }

    pub fn set_output(&mut self, output: &Buffer) -> Result<()> {
        self.output_set = output_set(&self.pipeline, output)?;
        Ok(())
    }

    /// Records the pass, and leaves the barriers on the output to the caller. There could be `max_batches` at some
    /// time. The samples are shared among so many, so that none comes or goes when another layer starts.
    pub fn find(&mut self, commands: &mut Commands, context: &DrawContext, batches: &[DrawBatch], max_batches: usize) {
        let samples = pick_samples(context, batches, max_batches, self.division.weighting);
        let list = &mut self.samples[context.view.slot];
        commands.frames.write(&mut list.buffer, &samples);

        let sets = [&list.set, &self.output_set, &context.sprites.whole_set];
        let push = DepthQuantilesPush {
            forward: context.view.camera.axes.z_axis.as_vec3(),
            sample_count: samples.len() as u32,
            row_count: self.division.row_count,
            share_per_row: self.division.share_per_row,
            share_per_column: self.division.share_per_column,
        };
        let work = Workload::row(BIN_COUNT, samples.len() as u64 + u64::from(BIN_COUNT));
        commands.compute_pass("particles.depth-quantiles", |pass| pass.dispatch(&self.pipeline, &sets, &push, work));
    }
}

fn output_set(pipeline: &Pipeline, output: &Buffer) -> Result<DescriptorSet> {
    pipeline.set(1, &[("quantiles", Descriptor::Buffer(output.whole()))])
}

/// Takes slots at even steps through each range, and keeps those that are live.
fn pick_samples(
    context: &DrawContext,
    batches: &[DrawBatch],
    max_batches: usize,
    weighting: Weighting,
) -> Vec<SpriteSample> {
    let view = context.view;
    let most_per_range = (MAX_SAMPLES / max_batches).clamp(1, MAX_SAMPLES_PER_RANGE) as u32;
    let mut samples = Vec::new();
    for batch in batches {
        let range = &batch.range;
        let count = range.slot_count.min(most_per_range);
        let slots_per_sample = f64::from(range.slot_count) / f64::from(count);
        let origin_depth = (range.origin(view.time) - view.camera.eye).dot(view.camera.axes.z_axis);
        let weight = match weighting {
            Weighting::ByCover => slots_per_sample * batch.pixels_per_sprite as f64 * range.layer.alpha.mean(),
            Weighting::ByRange => f64::from(count).recip(),
        };
        let radius = match weighting {
            Weighting::ByCover => batch.mean_radius,
            Weighting::ByRange => RELATIVE_THICKNESS * view.camera.target_distance,
        };
        let slots = (0..count).map(|index| ((f64::from(index) + 0.5) * slots_per_sample) as u32);
        samples.extend(slots.filter(|slot| batch.slots.contains(slot)).map(|slot| SpriteSample {
            slot: context.sprites.first_slots[batch.range_index] + slot,
            origin_depth: origin_depth as f32,
            radius: radius as f32,
            weight: weight as f32,
        }));
    }
    samples.truncate(MAX_SAMPLES);
    samples
}
