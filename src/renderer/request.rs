//! What a caller asks of one frame.

use super::{DiagnosticView, Muted, Sampling};
use crate::gpu::Frames;
use crate::scene::{Pose, Scene, Time};

/// What to draw in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// The scene's time.
    pub time: Time,
    /// A camera to use in place of the scene's own.
    pub pose: Option<Pose>,
    /// A diagnostic view to show in place of the picture.
    pub view: Option<DiagnosticView>,
    /// Which sample of its pixels the frame is.
    pub sampling: Sampling,
    /// The particle layers to leave out.
    pub muted: Muted,
    /// A strength of bloom to use in place of the scene's own.
    pub bloom: Option<f64>,
    /// What to draw over a transparent background, in place of the whole picture.
    pub cutout: Option<Cutout>,
    /// The device is too slow for the clock, so the sky's lighting is renewed only now and then.
    pub is_hurried: bool,
}

/// What a transparent picture keeps. The rest of the scene still lights that, and hides it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Cutout {
    /// The spells alone
    Spells,
    /// The objects, the spells, and the shadows on a shadow catcher
    All,
}

impl Cutout {
    /// A scene with particles keeps those alone, for use as sprites. Any other keeps its objects.
    pub fn default_for(scene: &Scene) -> Self {
        if scene.layers().next().is_some() { Self::Spells } else { Self::All }
    }
}

impl Request {
    /// Asks for the scene's own picture at `time`.
    pub fn at(time: Time) -> Self {
        Self { time, ..Self::default() }
    }

    /// The same request, this many sixtieths of a second later.
    pub(crate) fn ticks_later(self, ticks: i64) -> Self {
        Self { time: self.time + Time::from_ticks(ticks), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FrameKind {
    Picture,
    /// The frame only adds to the clouds' history.
    WarmUp,
    /// The frame is a picture that is not run. It takes in the objects out of view too, which a later one may show.
    Rehearsal,
}

impl FrameKind {
    pub fn of_picture(frames: &Frames) -> Self {
        if frames.device.is_rehearsing() { Self::Rehearsal } else { Self::Picture }
    }
}
