//! The two passes that put the marched samples on the screen.
//!
//! The bounds pass sums up the samples round each cell. The resolve then blends those samples into the reprojected
//! history at every pixel, and composites the result over the scene.

use std::rc::Rc;

use anyhow::Result;

use super::screen::{Screen, sampled_to_overwritten, stored_to_sampled};
use crate::gpu::blocks::CloudPush;
use crate::gpu::{Access, Commands, Constants, Device, Layout, Pipeline, STORAGE_READ_WRITE, Stage, Variants, shaders};
use crate::passes::RenderView;

pub(super) struct Reconstruction {
    bounds_pipeline: Pipeline,
    resolve_pipelines: Variants,
}

impl Reconstruction {
    pub fn new(device: &Rc<Device>) -> Result<Self> {
        Ok(Self {
            bounds_pipeline: Pipeline::compute(device, &shaders::CLOUDS_BOUNDS_COMP)?,
            resolve_pipelines: Variants::new(device, &shaders::CLOUDS_RESOLVE_COMP),
        })
    }

    /// The march's images must be ready to be sampled.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        screen: &Screen,
        push: &CloudPush,
    ) -> Result<()> {
        let Screen { cells, old, new, .. } = screen;
        commands.barrier(
            "clouds.before-bounds",
            "Each cell reads the history that the last resolve stored, and overwrites the bounds that it read.",
            [
                stored_to_sampled(&old.images.history, screen.old_layout),
                sampled_to_overwritten(&cells.clip_box),
                sampled_to_overwritten(&cells.dilated_ray_info),
                sampled_to_overwritten(&cells.lag_correction),
                sampled_to_overwritten(&new.images.limits),
            ],
        );
        let sets = [view.frame_set, &new.bounds_set];
        commands.dispatch("clouds.bounds", &self.bounds_pipeline, &sets, push, cells.marched.extent());

        // The old limits were sampled in the frame that stored them, so they need a barrier only if none has.
        let is_first_frame = screen.old_layout == Layout::UNDEFINED;
        let old_limits = is_first_frame.then(|| stored_to_sampled(&old.images.limits, Layout::UNDEFINED));
        commands.barrier(
            "clouds.bounds-to-resolve",
            "The resolve reads the bounds, and the last history with its sample counts. It overwrites the history \
             that the last frame read, and blends into the scene's colour as far as its depth.",
            [
                stored_to_sampled(&cells.clip_box, Layout::GENERAL),
                stored_to_sampled(&cells.dilated_ray_info, Layout::GENERAL),
                stored_to_sampled(&cells.lag_correction, Layout::GENERAL),
                stored_to_sampled(&new.images.limits, Layout::GENERAL),
                old.images
                    .history
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::NONE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ)
                    .layout(Layout::SHADER_READ_ONLY_OPTIMAL, Layout::GENERAL),
                stored_to_sampled(&old.images.sample_counts, screen.old_layout),
                sampled_to_overwritten(&new.images.history),
                sampled_to_overwritten(&new.images.sample_counts),
                view.targets.color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
                view.targets.depth.next_use(
                    Stage::COMPUTE_SHADER,
                    Access::SHADER_SAMPLED_READ,
                    Layout::SHADER_READ_ONLY_OPTIMAL,
                ),
            ]
            .into_iter()
            .chain(old_limits),
        );
        let constants = Constants::default()
            .with("CELL_SIZE", push.cell_size as u32)
            .with("HAS_OCCLUDERS", screen.has_occluders())
            .with("IS_DIAGNOSTIC", view.diagnostic.is_some());
        let pipeline = self.resolve_pipelines.get(&constants)?;
        // An invocation takes a column of pixels as tall as a cell. The columns are offset, which takes one row more.
        let columns = view.camera.size.with_y(cells.marched.extent().y + 1);
        commands.dispatch("clouds.resolve", pipeline, &[view.frame_set, &new.resolve_set], push, columns);
        Ok(())
    }
}
