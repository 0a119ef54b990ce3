//! The choices that every command which draws has in common.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::Renderer;
use super::shader_folder::read_shaders;
use crate::analysis::log::FrameLog;
use crate::analysis::proof::barrier_names;
use crate::assets::{Inputs, LoadedScene};
use crate::gpu::{BarrierMode, BarrierPolicy, Device, Frames, Instance, QueueMode, Surface, Validation};
use crate::scene::Quality;
use crate::usage::UsageError;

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
    /// Whether frames with dropped barriers are submitted even to a hardware GPU.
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
            submit_dropped: false,
            validation: None,
        }
    }

    /// Opens the device, for drawing without a window.
    pub fn open(&self) -> Result<Frames> {
        let instance = Instance::shared(self.validation.as_ref(), None)?;
        self.frames_on(Device::headless(instance, self.device.as_deref())?)
    }

    /// Opens a device that can present to `surface`.
    pub fn open_for(&self, surface: &Surface) -> Result<Frames> {
        self.frames_on(Device::presenting_to(surface, self.device.as_deref())?)
    }

    fn frames_on(&self, device: Rc<Device>) -> Result<Frames> {
        if let Some(folder) = &self.shaders {
            device.set_shader_sources(read_shaders(folder, &Inputs::default())?.into())?;
        }
        // A missing barrier can hang a real GPU, so there such frames are withheld unless they are asked for.
        let withhold = !self.dropped.is_empty() && !device.adapter.is_cpu() && !self.submit_dropped;
        let mut frames = Frames::new(device)?;
        frames.barriers = BarrierPolicy { mode: self.barriers, dropped: self.dropped.clone(), withhold };
        frames.queue_mode = self.queues;
        frames.keep_logs = !self.dropped.is_empty();
        Ok(frames)
    }

    /// Loads a scene onto the device of `frames`, at this size and quality.
    pub fn renderer(&self, frames: &mut Frames, loaded: Rc<LoadedScene>) -> Result<Renderer> {
        Renderer::new(frames, loaded, self.size, self.quality)
    }

    /// Refuses a name in `dropped` that none of these frames recorded.
    pub(crate) fn check_dropped(&self, logs: &[FrameLog]) -> Result<(), UsageError> {
        let recorded = barrier_names(logs);
        for name in &self.dropped {
            if !recorded.contains(&name.as_str()) {
                return Err(UsageError::unknown("barrier in these frames named", name, recorded));
            }
        }
        Ok(())
    }

    /// Checks the names in `dropped` against the frames so far, and stops keeping the logs, which were for that.
    pub(crate) fn check_first_frames(&self, frames: &mut Frames) -> Result<(), UsageError> {
        frames.keep_logs = false;
        self.check_dropped(&frames.take_logs())
    }

    /// Refuses frames that would be withheld. It is for the commands whose result is the work of the GPU.
    pub(crate) fn check_submits(frames: &Frames) -> Result<(), UsageError> {
        let message = "a dropped barrier is undefined behaviour, and may hang this GPU. \
            `spellglass validate` audits such frames without running them; add --submit-dropped to run them anyway";
        if frames.barriers.withhold { Err(UsageError(message.into())) } else { Ok(()) }
    }
}
