//! How the panel names a pass or a barrier from one frame to the next.

use egui::{Checkbox, Response, Ui};

use crate::analysis::log::{Batch, Command, FrameLog, Half, Region, Semaphore};
use crate::viewer::lab::{LabControls, PassRun};

/// A pass or a barrier, by its name. A frame may run one step many times, as it does for each level of the bloom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Pass(&'static str),
    /// The two halves of a split barrier are two steps.
    Barrier(&'static str, Option<Half>),
}

/// One run of a step.
pub struct Run<'a> {
    pub batch: &'a Batch,
    pub command: &'a Command,
}

impl Step {
    pub fn of(command: &Command) -> Self {
        match command {
            Command::Pass(pass) => Self::Pass(pass.name),
            Command::Barrier(barrier) => Self::Barrier(barrier.name, barrier.half()),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass(name) | Self::Barrier(name, _) => name,
        }
    }

    /// The name, and for a split barrier which half this is.
    pub fn label(self) -> String {
        match self {
            Self::Barrier(name, Some(Half::Set)) => format!("{name} (set)"),
            Self::Barrier(name, Some(Half::Wait)) => format!("{name} (wait)"),
            _ => self.name().into(),
        }
    }

    /// The runs of this step in a frame, in order.
    pub fn runs_in(self, log: &FrameLog) -> impl Iterator<Item = Run<'_>> {
        let runs = log.batches().flat_map(|batch| batch.commands.iter().map(move |command| Run { batch, command }));
        runs.filter(move |run| Self::of(run.command) == self)
    }
}

/// The step that the user has clicked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    pub step: Step,
    /// Which of the step's runs in a frame is meant, counted from 0.
    pub run: usize,
}

impl Selection {
    pub fn pass_run(self) -> Option<PassRun> {
        match self.step {
            Step::Pass(name) => Some(PassRun { name, run: self.run }),
            Step::Barrier(..) => None,
        }
    }
}

/// Whether the batch draws the window. Its steps are shown like any others, but they are out of the lab's reach.
pub fn is_overlay(batch: &Batch) -> bool {
    let mut semaphores = batch.waits.iter().chain(&batch.signals).map(|operation| operation.signal.semaphore);
    semaphores.any(|semaphore| matches!(semaphore, Semaphore::Acquire(_) | Semaphore::Present(_)))
}

/// A resource's name without the index that tells the sides of a ping-pong pair, or the frames in flight, apart.
pub fn base_name(region: &Region) -> &str {
    region.name().split_once('[').map_or(region.name(), |(base, _)| base)
}

/// Shows the box that is ticked while a barrier is in place. One that the command line dropped can always be put back.
pub fn show_barrier_tick(ui: &mut Ui, barrier: &str, label: &str, can_break: bool, lab: &mut LabControls) -> Response {
    let mut is_in_place = !lab.breakage().is_dropped(barrier);
    let response = ui.add_enabled(can_break || !is_in_place, Checkbox::new(&mut is_in_place, label));
    if response.changed() {
        if is_in_place { lab.put_back(barrier) } else { lab.drop_barrier(barrier) }
    }
    response
}
