//! Volumetric clouds: one pixel in sixteen is marched in each frame, and the rest are rebuilt from earlier frames.

mod bands;
mod blue_noise;
mod fields;
mod history;
mod model;
mod screen;
mod shadows;
mod views;

use std::rc::Rc;

use anyhow::Result;
use fields::Fields;
use glam::DVec3;
use history::History;
use model::Model;
use screen::Screen;
use shadows::Shadows;
pub use views::VIEWS;

use super::{DiagnosticView, RenderView, Targets};
use crate::gpu::bake::bake;
use crate::gpu::blocks::{CloudModel, CloudPush, Daylight};
use crate::gpu::{
    Buffer, Commands, Constants, Descriptor, DescriptorSet, Device, Frames, ImageView, Layout, PerFrame, Pipeline,
    STORAGE_READ_WRITE, Stage, Target, Variants, per_frame, shaders,
};
use crate::scene::{Clouds, Quality, Time};

pub struct Cloudscape {
    pub shadows: Shadows,
    model: Model,
    _fields: Fields,
    /// The model as it is at the time of each frame.
    uniforms: PerFrame<ModelUniforms>,
    /// The model as it is at the instant for which the shadow map and the panorama are renewed.
    renewal_uniforms: PerFrame<ModelUniforms>,
    history: History,
    screen: Screen,
    newest_side: usize,
    /// That of the newest shadow map.
    sun: Option<DVec3>,
    has_occluders: bool,
    march: Pipeline,
    bounds: Pipeline,
    resolve: Variants,
    inspect: Variants,
    probe: (Variants, DescriptorSet),
}

struct ModelUniforms {
    buffer: Buffer,
    /// Set 2, which binds the buffer and the fields.
    set: DescriptorSet,
}

impl Cloudscape {
    /// `probe` is the first level of the panorama.
    pub fn new(
        commands: &mut Commands,
        clouds: &Clouds,
        quality: Quality,
        has_occluders: bool,
        targets: &Targets,
        probe: &ImageView,
    ) -> Result<Self> {
        let (device, fields) = (commands.gpu(), Fields::new(commands)?);
        let (model, history) = (Model::new(clouds, quality, has_occluders), History::new(clouds));
        let new_uniforms = |name: String| {
            let buffer = Buffer::uniform::<CloudModel>(&device, &name)?;
            let set = fields.bind(&device, &buffer)?;
            Ok(ModelUniforms { buffer, set })
        };
        let uniforms = per_frame(|slot| new_uniforms(format!("clouds.model[{slot}]")))?;
        let renewal_uniforms = per_frame(|slot| new_uniforms(format!("clouds.renewal[{slot}]")))?;
        let probe_set =
            DescriptorSet::new(&device, &shaders::CLOUDS_PROBE_COMP, 1, &[("baked", Descriptor::Storage(probe))])?;
        Ok(Self {
            shadows: Shadows::new(&device, &clouds.shadows, &model, quality, targets.color.extent())?,
            screen: Screen::new(&device, targets, history.cell)?,
            march: Pipeline::specialized(&device, &shaders::CLOUDS_MARCH_COMP, &model.march_constants())?,
            bounds: Pipeline::compute(&device, &shaders::CLOUDS_BOUNDS_COMP)?,
            resolve: Variants::new(&device, &shaders::CLOUDS_RESOLVE_COMP),
            inspect: Variants::new(&device, &shaders::CLOUDS_INSPECT_COMP),
            probe: (Variants::new(&device, &shaders::CLOUDS_PROBE_COMP), probe_set),
            _fields: fields,
            newest_side: 0,
            sun: None,
            model,
            uniforms,
            renewal_uniforms,
            history,
            has_occluders,
        })
    }

    pub fn resize(&mut self, device: &Rc<Device>, targets: &Targets) -> Result<()> {
        self.screen = Screen::new(device, targets, self.history.cell)?;
        self.history.reset();
        Ok(())
    }

    /// The earlier moments that must be drawn before a still at `time`.
    pub fn warm_up_times(&self, time: Time, view: Option<DiagnosticView>) -> Vec<Time> {
        let needs_history = DiagnosticView::code(view, VIEWS) as usize <= views::OF_THE_HISTORY;
        if needs_history { self.history.missing(time) } else { Vec::new() }
    }

    /// Moves the clouds to this frame.
    pub fn advance(&mut self, frames: &mut Frames, time: Time, eye: DVec3) {
        frames.write(&mut self.uniforms[frames.slot()].buffer, &[self.model.at(time, eye)]);
    }

    /// Sets the instant that `cast_shadows` and `paint` work for in this frame.
    pub fn prepare_renewal(&mut self, frames: &mut Frames, time: Time, eye: DVec3, sun: DVec3) {
        frames.write(&mut self.renewal_uniforms[frames.slot()].buffer, &[self.model.at(time, eye)]);
        self.history.is_relit = self.sun.replace(sun).is_some_and(|last| last != sun);
        self.shadows.aim(&self.model, time, eye, sun);
    }

    /// Adds the clouds to the sky's share of the frame's uniforms.
    pub fn describe(&self, daylight: &mut Daylight, time: Time, eye: DVec3) {
        (daylight.overcast, daylight.cloud_glow) = self.model.gloom();
        self.shadows.describe(daylight, &self.model, time, eye);
    }

    pub fn cast_shadows(&self, commands: &mut Commands, frame_set: &DescriptorSet) {
        let fields = &self.renewal_uniforms[commands.frames.slot()].set;
        self.shadows.cast(commands, frame_set, &self.model, fields);
    }

    /// Paints the sky with its clouds into `probe`.
    pub fn draw_environment(
        &mut self,
        commands: &mut Commands,
        frame_set: &DescriptorSet,
        probe: &ImageView,
    ) -> Result<()> {
        let (pipelines, set) = &mut self.probe;
        let fields = &self.renewal_uniforms[commands.frames.slot()].set;
        let pipeline = pipelines.get(&self.model.environment_constants())?;
        let work = self.model.march_workload(probe.extent);
        bake(commands, "clouds.probe", pipeline, &[frame_set, set, fields], &(), probe, work);
        Ok(())
    }

    /// Lays the clouds over what has been drawn.
    pub fn draw(&mut self, commands: &mut Commands, shot: &RenderView) -> Result<()> {
        match DiagnosticView::code(shot.diagnostic, VIEWS) {
            view if view as usize > VIEWS.len() => Ok(()),
            view if view as usize > views::OF_THE_HISTORY => self.inspect(commands, shot, view),
            view => self.reconstruct(commands, shot, view),
        }
    }

    fn reconstruct(&mut self, commands: &mut Commands, shot: &RenderView, view: u32) -> Result<()> {
        self.newest_side = 1 - self.newest_side;
        let (push, fields) = (self.history.advance(shot, view), &self.uniforms[commands.frames.slot()].set);
        let (screen, Targets { color, depth, .. }) = (&self.screen, shot.targets);
        let (cells, new, old) =
            (screen.marched.extent(), &screen.sides[self.newest_side], &screen.sides[1 - self.newest_side]);

        commands.barrier(
            "clouds.before-march",
            "The march stops at the scene's depth, and overwrites the samples that the last frame resolved.",
            [
                depth.sampled_in_compute(),
                screen.marched.overwritten_in_compute(),
                screen.foreground.overwritten_in_compute(),
                screen.guide.overwritten_in_compute(),
            ],
        );
        let sets = [shot.lit_frame_set, &screen.march_set, fields];
        commands.dispatch("clouds.march", &self.march, &sets, &push, self.model.march_workload(cells));

        commands.barrier(
            "clouds.march-to-bounds",
            "Each cell fetches its neighbours' samples and the last history, and overwrites the last frame's bounds.",
            [&screen.marched, &screen.guide, &old.history]
                .map(Target::sampled_in_compute)
                .into_iter()
                .chain(screen.bounds.iter().map(Target::overwritten_in_compute)),
        );
        commands.dispatch(
            "clouds.bounds",
            &self.bounds,
            &[shot.frame_set, &screen.bounds_sets[self.newest_side]],
            &push,
            cells,
        );

        commands.barrier(
            "clouds.bounds-to-resolve",
            "The resolve reads the bounds and foreground, overwrites the older history, and blends into the colour.",
            screen.bounds.iter().chain([&screen.foreground, &old.ledger]).map(Target::sampled_in_compute).chain([
                new.history.overwritten_in_compute(),
                new.ledger.overwritten_in_compute(),
                color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
            ]),
        );
        let pipeline = self.resolve.get(
            &Constants::default().with("OCCLUDERS", self.has_occluders).with("INSPECTED", shot.diagnostic.is_some()),
        )?;
        commands.dispatch(
            "clouds.resolve",
            pipeline,
            &[shot.frame_set, &screen.resolve_sets[self.newest_side]],
            &push,
            shot.camera.size,
        );
        Ok(())
    }

    fn inspect(&mut self, commands: &mut Commands, shot: &RenderView, view: u32) -> Result<()> {
        let (Targets { color, depth, .. }, fields) = (shot.targets, &self.uniforms[commands.frames.slot()].set);
        commands.barrier(
            "clouds.before-inspect",
            "A view of the model stops at the scene's depth, and replaces its colour.",
            [depth.sampled_in_compute(), color.overwritten_in_compute()],
        );
        let (pipeline, push) =
            (self.inspect.get(&self.model.march_constants())?, CloudPush { view, ..bytemuck::Zeroable::zeroed() });
        commands.dispatch(
            "clouds.inspect",
            pipeline,
            &[shot.lit_frame_set, &self.screen.inspect_set, fields],
            &push,
            self.model.march_workload(shot.camera.size),
        );
        Ok(())
    }
}
