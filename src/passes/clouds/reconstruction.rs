//! The three passes that put the clouds on the screen.
//!
//! The march takes one pixel in each cell. The bounds pass sums up the samples round each cell. The resolve then
//! blends those samples into the reprojected history at every pixel, and composites the result over the scene.

use std::rc::Rc;

use anyhow::Result;

use super::history::History;
use super::model::Model;
use super::screen::Screen;
use super::views::VIEWS;
use crate::gpu::blocks::CloudPush;
use crate::gpu::{
    Access, Commands, Constants, DescriptorSet, Device, Image, Layout, Pipeline, STORAGE_READ_WRITE, ScopeBuilder,
    Stage, Variants, shaders,
};
use crate::passes::{DiagnosticView, RenderView, Targets};
use crate::scene::Clouds;

pub(super) struct Reconstruction {
    pub history: History,
    pub screen: Screen,
    march_pipelines: Variants,
    bounds_pipeline: Pipeline,
    resolve_pipelines: Variants,
}

impl Reconstruction {
    pub fn new(device: &Rc<Device>, clouds: &Clouds, targets: &Targets) -> Result<Self> {
        let history = History::new(clouds);
        Ok(Self {
            screen: Screen::new(device, targets, history.cell_size)?,
            history,
            march_pipelines: Variants::new(device, &shaders::CLOUDS_MARCH_COMP),
            bounds_pipeline: Pipeline::compute(device, &shaders::CLOUDS_BOUNDS_COMP)?,
            resolve_pipelines: Variants::new(device, &shaders::CLOUDS_RESOLVE_COMP),
        })
    }

    /// Starts an empty history for edited clouds, whose cells must be of the same size.
    pub fn restart(&mut self, clouds: &Clouds) {
        self.history = History::new(clouds);
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.screen = Screen::new(device, targets, self.history.cell_size)?;
        self.history.reset();
        Ok(())
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        model: &Model,
        model_set: &DescriptorSet,
    ) -> Result<()> {
        let push = self.history.advance(view, DiagnosticView::code(view.diagnostic, VIEWS));
        self.march(commands, view, &push, model, model_set)?;
        self.find_bounds(commands, view, &push);
        self.resolve(commands, view, &push, model)?;
        self.screen.swap_history();
        Ok(())
    }

    fn march(
        &mut self,
        commands: &mut Commands,
        view: &RenderView,
        push: &CloudPush,
        model: &Model,
        model_set: &DescriptorSet,
    ) -> Result<()> {
        let cells = &self.screen.cells;
        let depth = &view.targets.depth;
        commands.barrier(
            "clouds.before-march",
            "The march samples the scene's depth to stop its rays. It overwrites the samples that the last frame read.",
            [
                depth.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
                sampled_to_overwritten(&cells.marched),
                sampled_to_overwritten(&cells.foreground),
                sampled_to_overwritten(&cells.ray_info),
            ],
        );
        let pipeline = self.march_pipelines.get(&model.specialization.constants())?;
        let sets = [view.lit_frame_set, &self.screen.march_set, model_set];
        commands.dispatch("clouds.march", pipeline, &sets, push, model.march_workload(cells.marched.extent()));
        Ok(())
    }

    fn find_bounds(&self, commands: &mut Commands, view: &RenderView, push: &CloudPush) {
        let Screen { cells, old, .. } = &self.screen;
        commands.barrier(
            "clouds.march-to-bounds",
            "Each cell reads the samples that the march stored and the history that the last resolve stored. It \
             overwrites the bounds that the last resolve read.",
            [
                stored_to_sampled(&cells.marched, Layout::GENERAL),
                stored_to_sampled(&cells.ray_info, Layout::GENERAL),
                stored_to_sampled(&old.images.history, self.screen.old_layout),
                sampled_to_overwritten(&cells.clip_box),
                sampled_to_overwritten(&cells.dilated_ray_info),
                sampled_to_overwritten(&cells.lag_correction),
            ],
        );
        let sets = [view.frame_set, &self.screen.new.bounds_set];
        commands.dispatch("clouds.bounds", &self.bounds_pipeline, &sets, push, cells.marched.extent());
    }

    fn resolve(&mut self, commands: &mut Commands, view: &RenderView, push: &CloudPush, model: &Model) -> Result<()> {
        let Screen { cells, old, new, .. } = &self.screen;
        commands.barrier(
            "clouds.bounds-to-resolve",
            "The resolve reads the bounds, the march's foreground and the last history's sample counts. It overwrites \
             the history that the last frame read, and blends into the scene's colour.",
            [
                stored_to_sampled(&cells.clip_box, Layout::GENERAL),
                stored_to_sampled(&cells.dilated_ray_info, Layout::GENERAL),
                stored_to_sampled(&cells.lag_correction, Layout::GENERAL),
                stored_to_sampled(&cells.foreground, Layout::GENERAL),
                stored_to_sampled(&old.images.history_info, self.screen.old_layout),
                sampled_to_overwritten(&new.images.history),
                sampled_to_overwritten(&new.images.history_info),
                view.targets.color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
            ],
        );
        let constants = Constants::default()
            .with("HAS_OCCLUDERS", model.specialization.has_occluders)
            .with("IS_DIAGNOSTIC", view.diagnostic.is_some());
        let pipeline = self.resolve_pipelines.get(&constants)?;
        commands.dispatch("clouds.resolve", pipeline, &[view.frame_set, &new.resolve_set], push, view.camera.size);
        Ok(())
    }
}

/// A read after a write: the stored texels must be made available, and then visible to sampling.
fn stored_to_sampled(image: &Image, old_layout: Layout) -> ScopeBuilder {
    image
        .barrier()
        .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
        .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
        .layout(old_layout, Layout::SHADER_READ_ONLY_OPTIMAL)
}

/// A write after a read: the readers need only to have finished, and the old texels are discarded.
fn sampled_to_overwritten(image: &Image) -> ScopeBuilder {
    image
        .barrier()
        .src(Stage::COMPUTE_SHADER, Access::NONE)
        .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
        .layout(Layout::UNDEFINED, Layout::GENERAL)
}
