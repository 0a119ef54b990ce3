//! Takes the steps of a simulation on a thread of its own, before they are asked for.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

use super::simulation::Simulation;

/// The thread waits once it is this many steps ahead. For a jelly that is a few frames.
const MAX_STEPS_AHEAD: usize = 256;

/// The states that follow a given one, up to the one in which the simulation rests. Dropping this ends the thread.
pub(super) struct StepsAhead<S> {
    states: Receiver<S>,
}

impl<S: Simulation + Send + 'static> StepsAhead<S> {
    pub fn after(mut state: S) -> Self {
        let (sender, states) = sync_channel(MAX_STEPS_AHEAD);
        thread::spawn(move || while state.step() && sender.send(state.clone()).is_ok() {});
        Self { states }
    }
}

impl<S> StepsAhead<S> {
    /// Does what [`Simulation::step`] would do to `state`. It waits if the thread has not got that far.
    pub fn step(&self, state: &mut S) -> bool {
        self.states.recv().map(|next| *state = next).is_ok()
    }
}
