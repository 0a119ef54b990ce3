//! The choices that every command which draws has in common.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::Renderer;
use super::shader_folder::read_shaders;
use crate::analysis::edit::BarrierEdit;
use crate::analysis::experiment::Experiment;
use crate::analysis::log::FrameLog;
use crate::assets::{Inputs, LoadedScene};
use crate::gpu::{BarrierMode, BarrierPolicy, Device, Frames, Instance, QueueMode, Surface, Validation};
use crate::scene::Quality;
use crate::usage::{UsageError, remark};

/// The device to open, and how to draw on it.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The size of the picture, in pixels.
    pub size: UVec2,
    /// The budgets for whatever the scene leaves open.
    pub quality: Quality,
    /// The index of a device, or part of its name. With `None`, the best device is taken.
    pub device: Option<String>,
    /// A copy of `glsl/`, whose files replace the built-in ones. It is read when the device is opened.
    pub shaders: Option<PathBuf>,
    /// Which queues to use.
    pub queues: QueueMode,
    /// Which masks the barriers get.
    pub barriers: BarrierMode,
    /// The names of barriers to leave out, which is undefined behaviour.
    pub dropped: Vec<String>,
    /// The masks to change, which may be undefined behaviour too.
    pub edits: Vec<BarrierEdit>,
    /// Whether each hazard is made to happen, in a frame that is really synchronized as its source says.
    pub worst_case: bool,
    /// Whether frames with dropped or edited barriers are submitted even to a hardware GPU.
    pub submit_dropped: bool,
    /// The settings of the validation layer. With `None`, the layer is not loaded.
    pub validation: Option<Validation>,
}

impl Setup {
    /// The defaults, for a picture of this size.
    pub fn new(size: UVec2) -> Self {
        Self {
            size,
            quality: Quality::default(),
            device: None,
            shaders: None,
            queues: QueueMode::default(),
            barriers: BarrierMode::default(),
            dropped: Vec::new(),
            edits: Vec::new(),
            worst_case: false,
            submit_dropped: false,
            validation: None,
        }
    }

    /// Opens the device, for drawing without a window.
    pub fn open(&self) -> Result<Frames> {
        self.frames_on(self.headless_device()?)
    }

    pub(crate) fn headless_device(&self) -> Result<Rc<Device>> {
        let instance = Instance::shared(self.validation.as_ref(), None)?;
        Device::headless(instance, self.device.as_deref())
    }

    /// Opens a device that can present to `surface`.
    pub fn open_for(&self, surface: &Surface) -> Result<Frames> {
        self.frames_on(Device::presenting_to(surface, self.device.as_deref())?)
    }

    pub(crate) fn frames_on(&self, device: Rc<Device>) -> Result<Frames> {
        if let Some(folder) = &self.shaders {
            device.set_shader_sources(read_shaders(folder, &Inputs::default())?.into())?;
        }
        let is_hardware = !device.adapter.is_cpu();
        let mut frames = Frames::new(device)?;
        frames.barriers = BarrierPolicy {
            mode: self.barriers,
            dropped: self.dropped.clone(),
            edits: self.edits.clone(),
            skips_forbidden_edits: false,
            worst_case: self.worst_case,
            // A broken barrier can hang a real GPU, so there such frames are withheld unless they are asked for.
            withhold: self.breaks_barriers() && is_hardware && !self.submit_dropped,
        };
        frames.queue_mode = self.queues;
        frames.keep_logs = self.breaks_barriers();
        if self.worst_case {
            frames.open_lab();
        }
        Ok(frames)
    }

    /// Whether any barrier is dropped or edited.
    pub fn breaks_barriers(&self) -> bool {
        !self.dropped.is_empty() || !self.edits.is_empty()
    }

    /// Loads a scene onto the device of `frames`, at this size and quality.
    pub fn renderer(&self, frames: &mut Frames, loaded: Rc<LoadedScene>) -> Result<Renderer> {
        Renderer::new(frames, loaded, self.size, self.quality)
    }

    /// The same, with every barrier as it is written.
    pub(crate) fn without_experiments(&self) -> Self {
        Self { dropped: Vec::new(), edits: Vec::new(), worst_case: false, ..self.clone() }
    }

    pub(crate) fn experiment(&self) -> Experiment<'_> {
        Experiment { dropped: &self.dropped, edits: &self.edits }
    }

    /// Refuses a dropped or edited barrier that the first frames did not record. Otherwise it tells the user what is
    /// broken, and what the audit makes of that.
    pub(crate) fn announce_experiment(&self, logs: &[FrameLog]) -> Result<(), UsageError> {
        if !self.breaks_barriers() {
            return Ok(());
        }
        let experiment = self.experiment();
        experiment.check_names(logs)?;
        let outcome = experiment.outcome(logs);
        remark(format!("{experiment}\n{outcome}"));
        if !outcome.findings.is_empty() && !self.worst_case {
            remark("A driver may hide a hazard. --worst-case makes it happen.");
        }
        Ok(())
    }

    /// Announces the experiment from the frames so far, and stops keeping the logs, which were for that.
    pub(crate) fn check_first_frames(&self, frames: &mut Frames) -> Result<(), UsageError> {
        frames.keep_logs = false;
        self.announce_experiment(&frames.take_logs())
    }

    /// Refuses frames that would be withheld. It is for the commands whose result is the work of the GPU.
    pub(crate) fn check_submits(frames: &Frames) -> Result<(), UsageError> {
        let message = "a dropped or edited barrier is undefined behaviour, and may hang this GPU. \
            --worst-case shows its damage safely, and `spellglass validate` audits such frames without running them; \
            add --submit-dropped to run them anyway";
        if frames.barriers.withhold { Err(UsageError(message.into())) } else { Ok(()) }
    }
}
