//! The march of the picture's rays, which runs on the compute queue while the graphics queue lights the scene.
//!
//! The graphics queue goes on using the scene's depth, so the march does not read that. A small pass first sums the
//! depth up for each cell. Its image, and those that the march stores, then go to the compute queue's family and back.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::model::Model;
use super::screen::{DepthRanges, Screen, sampled_to_overwritten, stored_to_sampled};
use crate::gpu::blocks::{CloudPush, DepthRangePush};
use crate::gpu::{
    Access, Commands, DescriptorSet, Device, Frames, Image, Layout, Queue, ScopeBuilder, Signal, Stage, Target,
    Variants, shaders,
};
use crate::passes::{RenderView, scene_constants};
use crate::scene::Scene;

/// Where the surfaces are found that stop the rays, besides the floor and the planet's ground.
pub(crate) enum Occluders<'a> {
    /// The scene has no opaque object.
    None,
    /// The opaque objects have just been rasterised, within these pixels.
    Rasterised { z_buffer: &'a Target, pixels: Range<UVec2> },
    /// The view's depth is complete.
    SceneDepth,
}

pub(super) struct March {
    depth_range_pipelines: Variants,
    pipelines: Variants,
}

/// What the three steps of one frame's march share.
pub(super) struct MarchInputs<'a> {
    pub view: &'a RenderView<'a>,
    pub screen: &'a Screen,
    pub model: &'a Model,
    pub push: &'a CloudPush,
}

impl March {
    pub fn new(device: &Rc<Device>) -> Self {
        Self {
            depth_range_pipelines: Variants::new(device, &shaders::CLOUDS_DEPTH_RANGE_COMP),
            pipelines: Variants::new(device, &shaders::CLOUDS_MARCH_COMP),
        }
    }

    /// Records the graphics queue's share before the march.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        inputs: &MarchInputs,
        scene: &Scene,
        occluders: Occluders,
    ) -> Result<()> {
        if let Some(ranges) = &inputs.screen.depth_ranges {
            self.find_depth_ranges(commands, inputs, ranges, scene, occluders)?;
        }
        if commands.frames.has_compute_queue() {
            commands.barrier(
                "clouds.release-to-march",
                "The graphics family gives up the depth ranges, and the images that the last resolve has read. The \
                 release and the acquire name the same changes of layout.",
                before_march(inputs.screen)
                    .map(|scope| scope.dst(Stage::NONE, Access::NONE).transfer(Queue::Graphics, Queue::Compute)),
            );
        }
        Ok(())
    }

    fn find_depth_ranges(
        &mut self,
        commands: &mut Commands,
        inputs: &MarchInputs,
        ranges: &DepthRanges,
        scene: &Scene,
        occluders: Occluders,
    ) -> Result<()> {
        let MarchInputs { view, push, .. } = *inputs;
        let (depth, set, pixels) = match occluders {
            Occluders::None => (None, &ranges.z_buffer_set, UVec2::ZERO..UVec2::ZERO),
            Occluders::Rasterised { z_buffer, pixels } => (Some(z_buffer), &ranges.z_buffer_set, pixels),
            Occluders::SceneDepth => {
                (Some(&view.targets.depth), &ranges.scene_depth_set, UVec2::ZERO..view.camera.size)
            }
        };
        let sampled = depth.map(|depth| {
            depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL)
        });
        commands.barrier(
            "clouds.before-depth-range",
            "Each cell samples the depths that were just drawn round it, and overwrites the range that the last march \
             read.",
            sampled.into_iter().chain([sampled_to_overwritten(&ranges.image)]),
        );
        let push = DepthRangePush {
            pixel_start: pixels.start.as_ivec2(),
            pixel_end: pixels.end.as_ivec2(),
            marched_offset: push.marched_offset,
            cell_size: push.cell_size,
        };
        let pipeline = self.depth_range_pipelines.get(&scene_constants(scene))?;
        commands.dispatch("clouds.depth-range", pipeline, &[view.lit_frame_set, set], &push, ranges.image.extent());
        Ok(())
    }

    /// Submits the march. `prepared` is the signal of the batch that [`Self::prepare`] was recorded in.
    pub fn submit(
        &mut self,
        frames: &mut Frames,
        inputs: &MarchInputs,
        model_set: &DescriptorSet,
        prepared: Signal,
    ) -> Result<Signal> {
        let MarchInputs { view, screen, model, push } = *inputs;
        let mut commands = frames.commands("clouds", Queue::Compute)?;
        if commands.queue() == Queue::Compute {
            // An acquire belongs to no stage, so only a wait at ALL_COMMANDS holds it back.
            commands.wait_for(prepared, Stage::ALL_COMMANDS);
            commands.barrier(
                "clouds.acquire-for-march",
                "The compute family takes the depth ranges to stop its rays at, and the images that it overwrites.",
                before_march(screen)
                    .map(|scope| scope.src(Stage::NONE, Access::NONE).transfer(Queue::Graphics, Queue::Compute)),
            );
        } else {
            commands.barrier(
                "clouds.before-march",
                "The march fetches the depth ranges to stop its rays. It overwrites the samples that the last frame \
                 read.",
                before_march(screen),
            );
        }

        let pipeline = self.pipelines.get(&model.specialization.constants())?;
        let sets = [view.sky_frame_set, &screen.march_set, model_set];
        commands.dispatch("clouds.march", pipeline, &sets, push, model.march_workload(screen.cells.marched.extent()));

        if commands.queue() == Queue::Compute {
            let outputs = after_march(screen).map(|scope| scope.dst(Stage::NONE, Access::NONE));
            let input = returned_depth_range(screen).map(|scope| scope.src(Stage::COMPUTE_SHADER, Access::NONE));
            commands.barrier(
                "clouds.release",
                "The compute family makes the stored samples available, and gives all the images back.",
                outputs.into_iter().chain(input).map(|scope| scope.transfer(Queue::Compute, Queue::Graphics)),
            );
        }
        commands.submit()
    }

    /// Makes the samples ready to be read on the graphics queue. `marched` is what [`Self::submit`] returned.
    pub fn acquire(commands: &mut Commands, screen: &Screen, marched: Signal) {
        if commands.frames.has_compute_queue() {
            commands.wait_for(marched, Stage::ALL_COMMANDS);
            let outputs = after_march(screen).map(|scope| scope.src(Stage::NONE, Access::NONE));
            let input = returned_depth_range(screen);
            commands.barrier(
                "clouds.acquire",
                "The graphics family takes the samples, for the bounds and the resolve to read.",
                outputs.into_iter().chain(input).map(|scope| scope.transfer(Queue::Compute, Queue::Graphics)),
            );
        } else {
            commands.barrier(
                "clouds.march-to-bounds",
                "The bounds and the resolve read the samples that the march stored.",
                after_march(screen),
            );
        }
    }
}

/// The scopes before the march. On two queues the release takes their sources, and the acquire their destinations.
///
/// Vulkan would let a family take an image whose contents it discards with no transfer. The validation layer's best
/// practices cannot tell that from a forgotten one, so every image is handed over both ways.
fn before_march(screen: &Screen) -> impl Iterator<Item = ScopeBuilder> {
    let input = screen.depth_ranges.as_ref().map(|ranges| stored_to_sampled(&ranges.image, Layout::GENERAL));
    input.into_iter().chain(outputs(screen).map(sampled_to_overwritten))
}

/// The scopes after the march, which two queues divide in the same way.
fn after_march(screen: &Screen) -> [ScopeBuilder; 3] {
    outputs(screen).map(|image| stored_to_sampled(image, Layout::GENERAL))
}

/// The depth ranges only change their owner.
fn returned_depth_range(screen: &Screen) -> Option<ScopeBuilder> {
    let read_only = Layout::SHADER_READ_ONLY_OPTIMAL;
    screen.depth_ranges.as_ref().map(|ranges| ranges.image.barrier().layout(read_only, read_only))
}

fn outputs(screen: &Screen) -> [&Image; 3] {
    [&screen.cells.marched, &screen.cells.foreground, &screen.cells.ray_info]
}
