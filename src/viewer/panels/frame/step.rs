//! How the panel names a pass or a barrier from one frame to the next.

use crate::analysis::log::{Command, FrameLog};

/// A pass or a barrier, by its name. A frame may run one step many times, as it does for each level of the bloom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Pass(&'static str),
    Barrier(&'static str),
}

impl Step {
    pub fn of(command: &Command) -> Self {
        match command {
            Command::Pass(pass) => Self::Pass(pass.name),
            Command::Barrier(barrier) => Self::Barrier(barrier.name),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass(name) | Self::Barrier(name) => name,
        }
    }

    /// The runs of this step in a frame, in order.
    pub fn runs_in(self, log: &FrameLog) -> impl Iterator<Item = &Command> {
        log.batches().flat_map(|batch| &batch.commands).filter(move |command| Self::of(command) == self)
    }
}

/// The step that the user has clicked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    pub step: Step,
    /// Which of the step's runs in a frame is meant, counted from 0.
    pub run: usize,
}
