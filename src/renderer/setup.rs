//! The choices that every command which draws has in common.

use std::rc::Rc;

use anyhow::Result;
use glam::UVec2;

use super::Renderer;
use crate::analysis::log::FrameLog;
use crate::analysis::proof::barrier_names;
use crate::assets::LoadedScene;
use crate::gpu::{BarrierMode, BarrierPolicy, Device, Frames, Instance, QueueMode, Surface, Validation};
use crate::scene::Quality;
use crate::usage::UsageError;

#[derive(Clone, Debug)]
pub struct Setup {
    pub size: UVec2,
    pub quality: Quality,
    /// An index, or part of a name.
    pub device: Option<String>,
    pub queues: QueueMode,
    pub barriers: BarrierMode,
    pub dropped: Vec<String>,
    /// Submit frames with dropped barriers even to a hardware GPU.
    pub submit_dropped: bool,
    pub validation: Option<Validation>,
}

impl Setup {
    pub fn new(size: UVec2) -> Self {
        Self {
            size,
            quality: Quality::default(),
            device: None,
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
        // A missing barrier can hang a real GPU, so there such frames are withheld unless they are asked for.
        let withhold = !self.dropped.is_empty() && !device.adapter.is_cpu() && !self.submit_dropped;
        let mut frames = Frames::new(device)?;
        frames.barriers = BarrierPolicy { mode: self.barriers, dropped: self.dropped.clone(), withhold };
        frames.queue_mode = self.queues;
        frames.keep_logs = !self.dropped.is_empty();
        Ok(frames)
    }

    pub fn renderer(&self, frames: &mut Frames, loaded: Rc<LoadedScene>) -> Result<Renderer> {
        Renderer::new(frames, loaded, self.size, self.quality)
    }

    /// Refuses a name in `dropped` that none of these frames recorded.
    pub fn check_dropped(&self, logs: &[FrameLog]) -> Result<(), UsageError> {
        let names = barrier_names(logs);
        let unknown = self.dropped.iter().find(|dropped| !names.contains(&dropped.as_str()));
        unknown.map_or(Ok(()), |name| Err(UsageError::unknown("barrier in these frames named", name, names)))
    }

    /// For commands whose result is the work of the GPU.
    pub fn check_submits(frames: &Frames) -> Result<(), UsageError> {
        let message = "a dropped barrier is undefined behaviour, and may hang this GPU. \
            `spellglass validate` audits such frames without running them; add --submit-dropped to run them anyway";
        if frames.barriers.withhold { Err(UsageError(message.into())) } else { Ok(()) }
    }
}
