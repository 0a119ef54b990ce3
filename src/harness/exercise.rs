//! The run that `validate` checks: a scene's whole life on a device, through every kind of frame.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::Offscreen;
use crate::analysis::log::FrameLog;
use crate::assets::LoadedScene;
use crate::assets::output::PictureKind;
use crate::gpu::{Device, KeptPipelines, LayerMessage, Validation};
use crate::renderer::{Accumulation, Cutout, Renderer, Request, Sampling, Setup};
use crate::scene::{Environment, Instance, Instances, Material, Scene, Time};

/// What one run recorded.
pub(crate) struct Exercise {
    /// The log of every frame, in order.
    pub logs: Vec<FrameLog>,
    /// What the validation layer said during it.
    pub messages: Vec<LayerMessage>,
    /// Whether the frames were recorded, but not submitted.
    pub withheld: bool,
    /// Whether compute work had a queue of its own.
    pub used_compute_queue: bool,
}

/// Takes one scene through every kind of frame, as often as is asked, on one device under the validation layer.
///
/// Compiling takes far longer than the frames, so the pipelines are kept from run to run.
pub(crate) struct Exerciser {
    loaded: Rc<LoadedScene>,
    start: Time,
    validation: Validation,
    device: Rc<Device>,
    pipelines: KeptPipelines,
}

impl Exerciser {
    /// Opens the device that `setup` names, under the layer whether or not it asks for that.
    pub fn new(setup: &Setup, loaded: &Rc<LoadedScene>, start: Time) -> Result<Self> {
        let validation = setup.validation.clone().unwrap_or_default();
        let device = Setup { validation: Some(validation.clone()), ..setup.clone() }.headless_device()?;
        Ok(Self { loaded: loaded.clone(), start, validation, device, pipelines: KeptPipelines::default() })
    }

    pub fn scene_name(&self) -> &str {
        &self.loaded.name
    }

    /// Makes one run, from loading the scene to freeing it, with the quality, the queues and the barriers of `setup`.
    pub fn run(&mut self, setup: &Setup) -> Result<Exercise> {
        let mut frames = setup.frames_on(self.device.clone())?;
        frames.keep_logs = true;
        let withheld = frames.barriers.withhold;
        let used_compute_queue = frames.has_compute_queue();
        let mut offscreen = Offscreen::with_frames(frames, setup, self.loaded.clone())?;
        offscreen.renderer.prepare_views(&mut offscreen.frames)?;
        Script { offscreen: &mut offscreen, start: self.start }.run()?;
        offscreen.frames.finish()?;
        let logs = offscreen.frames.take_logs();
        self.pipelines = KeptPipelines::all_of(&self.device);

        // Once the queues are idle and the resources are gone, no hazard of this run can show in the next.
        drop(offscreen);
        self.device.drain();
        Ok(Exercise { logs, messages: self.validation.messages.take(), withheld, used_compute_queue })
    }

    /// Destroys the device, and returns what the layer says about that, such as which objects have leaked.
    pub fn close(self) -> Vec<LayerMessage> {
        drop(self.pipelines);
        drop(self.device);
        self.validation.messages.take()
    }
}

/// The frames of a run. Their times are given in ticks from `start`.
struct Script<'a> {
    offscreen: &'a mut Offscreen,
    start: Time,
}

impl Script<'_> {
    fn run(&mut self) -> Result<()> {
        self.steady_frames()?;
        self.seek_and_accumulate()?;
        self.transparent_frame()?;
        self.frame_of_several_submissions()?;
        self.live_edit()?;
        self.resize()?;
        self.seek_back_and_show_every_view()
    }

    /// Two frames are in flight: first unread, as `profile` draws them, and then read back, as `render` does.
    fn steady_frames(&mut self) -> Result<()> {
        for ticks in 0..3 {
            self.draw(ticks)?;
        }
        let mut pending = self.offscreen.start(self.request(3), 1, PictureKind::Display, || {})?;
        for ticks in 4..6 {
            let next = self.offscreen.start(self.request(ticks), 1, PictureKind::Display, || {})?;
            self.offscreen.collect(pending)?;
            pending = next;
        }
        self.offscreen.collect(pending)?;
        Ok(())
    }

    /// Seeks far ahead, runs the viewer's TAA, and sums a still that has two frames of warm-up.
    fn seek_and_accumulate(&mut self) -> Result<()> {
        for index in 0..3 {
            let sampling = Sampling::Running { index, accumulation: Accumulation::Moving(0.2) };
            self.offscreen.draw(&Request { sampling, ..self.request(70 + i64::from(index)) })?;
        }
        self.offscreen.still(self.request(75), 2, PictureKind::Linear)?;
        Ok(())
    }

    /// Draws a frame as `render --transparent` does.
    fn transparent_frame(&mut self) -> Result<()> {
        let cutout = Some(Cutout::default_for(&self.offscreen.renderer.loaded().scene));
        self.offscreen.draw(&Request { cutout, ..self.request(75) })?;
        Ok(())
    }

    /// Lowers the budget until the longest pass is too much work for one submission.
    fn frame_of_several_submissions(&mut self) -> Result<()> {
        self.draw(75)?;
        let longest_pass = self.offscreen.frames.log().passes().map(|pass| pass.steps).max().unwrap_or(0);
        let usual_budget = self.offscreen.frames.submission_budget;
        self.offscreen.frames.submission_budget = longest_pass / 2;
        self.draw(76)?;
        self.offscreen.frames.submission_budget = usual_budget;
        Ok(())
    }

    /// Edits the scene while frames are in flight.
    fn live_edit(&mut self) -> Result<()> {
        self.draw(76)?;
        let Offscreen { frames, renderer, .. } = &mut *self.offscreen;
        let loaded = renderer.loaded();
        let edited = loaded.edited(nudged(&loaded.written))?;
        renderer.edit(frames, edited.into())?;
        Ok(())
    }

    /// Resizes the picture while frames are in flight.
    fn resize(&mut self) -> Result<()> {
        self.draw(76)?;
        let Offscreen { frames, renderer, .. } = &mut *self.offscreen;
        let smaller = renderer.size() * 3 / 4 + UVec2::ONE;
        renderer.resize(frames, smaller)?;
        Ok(())
    }

    /// The counters come last, since they also read the particles back.
    fn seek_back_and_show_every_view(&mut self) -> Result<()> {
        for view in Renderer::views(&self.offscreen.renderer.loaded().scene) {
            self.offscreen.draw(&Request { view: Some(view), ..self.request(6) })?;
        }
        self.offscreen.counters(self.request(7).time)?;
        Ok(())
    }

    fn draw(&mut self, ticks: i64) -> Result<()> {
        self.offscreen.draw(&self.request(ticks))
    }

    fn request(&self, ticks: i64) -> Request {
        Request::at(self.start + Time::from_ticks(ticks))
    }
}

/// The scene as a user's sliders might leave it. The changes reach each barrier that only an edit records.
fn nudged(scene: &Scene) -> Scene {
    let mut scene = scene.clone();
    nudge_opaque_objects(&mut scene);
    nudge_particles(&mut scene);
    nudge_lava(&mut scene);
    nudge_air(&mut scene);
    scene
}

/// Another colour of ground bakes the air's LUTs again, while a frame in flight still samples them.
fn nudge_air(scene: &mut Scene) {
    if let Environment::Sky(sky) = &mut scene.environment {
        sky.ground.0 ^= 1;
    }
}

/// A new size displaces a mesh again, and a changed instance is uploaded again.
fn nudge_opaque_objects(scene: &mut Scene) {
    // The object that others are scattered on may have no instances.
    let has_instances = scene.objects.iter().any(|object| object.instances.is_some());
    for object in scene.objects.iter_mut().filter(|object| object.material.uses_visibility_buffer()) {
        // A step towards 1 stays within the limits.
        object.scale.0 *= if object.scale.0.abs().max_element() > 1.0 { 0.99 } else { 1.01 };
        if !has_instances {
            object.instances = Some(Instances::List(vec![Instance::default()]));
        }
        match &mut object.instances {
            Some(Instances::List(list)) => {
                for instance in list {
                    instance.accent = !instance.accent;
                }
            }
            Some(Instances::Scatter(scatter)) => scatter.seed ^= 1,
            None => {}
        }
    }
}

/// A changed layer uploads the curves again, and a changed seed replays the simulation from new constants.
fn nudge_particles(scene: &mut Scene) {
    for spell in &mut scene.spells {
        spell.seed ^= 1;
        for layer in &mut spell.layers {
            for (_age, alpha) in &mut layer.alpha.0 {
                *alpha *= 0.99;
            }
        }
    }
}

/// Another seed bakes the fields of lava again.
fn nudge_lava(scene: &mut Scene) {
    for object in &mut scene.objects {
        if let Material::Lava(lava) = &mut object.material {
            lava.seed ^= 1;
        }
    }
}
