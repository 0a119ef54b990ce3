//! Runs a simulation in fixed steps to any time, so that a seek gives what playing gives.

use std::collections::BTreeMap;

use glam::DVec3;

use super::run_ahead::StepsAhead;
pub use super::simulation::{Shortcut, Simulation};

const STEPS_BETWEEN_CHECKPOINTS: u64 = 512;
const MAX_CHECKPOINTS: usize = 256;

/// A line from the eye through the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// The eye's position in the world.
    pub origin: DVec3,
    /// A unit vector.
    pub direction: DVec3,
}

/// A simulation, and what it takes to bring it to any time.
pub struct Replay<S> {
    start: S,
    state: S,
    step: u64,
    /// Earlier states by their step, which make it quick to go back a little.
    checkpoints: BTreeMap<u64, S>,
    /// Whether the user has changed the state. Such changes are not recorded, so going back undoes them.
    is_disturbed: bool,
    /// Starts a thread that takes the steps. Without this, `seek` takes them itself.
    run_ahead: Option<fn(S) -> StepsAhead<S>>,
    /// The steps that follow `state`. Whatever else changes the state must drop these.
    ahead: Option<StepsAhead<S>>,
}

impl<S: Simulation + Send + 'static> Replay<S> {
    /// Starts at step 0, and takes the steps on another thread, which goes on between one seek and the next.
    /// Every state is the same as with [`Self::new`].
    pub fn running_ahead(start: S) -> Self {
        Self { run_ahead: Some(StepsAhead::after), ..Self::new(start) }
    }
}

impl<S: Simulation> Replay<S> {
    /// Starts at step 0.
    pub fn new(start: S) -> Self {
        Self {
            state: start.clone(),
            start,
            step: 0,
            checkpoints: BTreeMap::new(),
            is_disturbed: false,
            run_ahead: None,
            ahead: None,
        }
    }

    /// Goes to the last step that ends by this time.
    pub fn seek(&mut self, seconds: f64) {
        let goal = (seconds / self.state.step_length()) as u64;
        if goal < self.step {
            self.rewind(goal);
        }
        let mut exact_from = self.step;
        if let Some(shortcut) = self.state.shortcut(goal).filter(|shortcut| shortcut.step > self.step) {
            self.state = shortcut.state;
            self.step = shortcut.step;
            self.is_disturbed = false;
            self.ahead = None;
            exact_from = shortcut.exact_from;
        }
        while self.step < goal && self.take_step() {
            self.step += 1;
            if self.step.is_multiple_of(STEPS_BETWEEN_CHECKPOINTS) && self.step >= exact_from && !self.is_disturbed {
                self.save_checkpoint();
            }
        }
        self.step = goal;
    }

    /// The simulation at the time of the last seek.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// Lets the user change the state. `change` returns whether it did anything, and so does this.
    pub fn disturb(&mut self, change: impl FnOnce(&mut S) -> bool) -> bool {
        let has_changed = change(&mut self.state);
        if has_changed {
            self.is_disturbed = true;
            self.ahead = None;
        }
        has_changed
    }

    /// Returns false once the simulation is at rest.
    fn take_step(&mut self) -> bool {
        match self.run_ahead {
            Some(start) => self.ahead.get_or_insert_with(|| start(self.state.clone())).step(&mut self.state),
            None => self.state.step(),
        }
    }

    /// Goes back to the last known state at or before step `goal`.
    fn rewind(&mut self, goal: u64) {
        let (step, state) = self.checkpoints.range(..=goal).next_back().unwrap_or((&0, &self.start));
        self.state = state.clone();
        self.step = *step;
        self.ahead = None;
        self.is_disturbed = false;
    }

    /// When there are too many checkpoints, the one farthest from the present is dropped.
    fn save_checkpoint(&mut self) {
        self.checkpoints.insert(self.step, self.state.clone());
        if self.checkpoints.len() > MAX_CHECKPOINTS {
            let farthest = self.checkpoints.keys().copied().max_by_key(|step| step.abs_diff(self.step));
            self.checkpoints.retain(|step, _| Some(*step) != farthest);
        }
    }
}

/// Counts the steps that a seek takes, so that tests need no clock.
#[cfg(test)]
pub(super) mod counting {
    use std::cell::Cell;
    use std::rc::Rc;

    use super::{Replay, Shortcut, Simulation};

    #[derive(Clone)]
    pub struct Counted<S> {
        pub simulation: S,
        steps: Rc<Cell<u64>>,
    }

    impl<S: Simulation> Simulation for Counted<S> {
        fn step_length(&self) -> f64 {
            self.simulation.step_length()
        }

        fn step(&mut self) -> bool {
            self.steps.set(self.steps.get() + 1);
            self.simulation.step()
        }

        fn shortcut(&self, goal: u64) -> Option<Shortcut<Self>> {
            let Shortcut { state, step, exact_from } = self.simulation.shortcut(goal)?;
            Some(Shortcut { state: Self { simulation: state, steps: self.steps.clone() }, step, exact_from })
        }
    }

    impl<S: Simulation> Replay<Counted<S>> {
        /// Starts a replay that counts its steps.
        pub fn counted(simulation: S) -> Self {
            Self::new(Counted { simulation, steps: Rc::default() })
        }

        /// Seeks, and returns how many seconds of simulation that took.
        pub fn cost_of_seek(&mut self, seconds: f64) -> f64 {
            self.seek(seconds);
            self.state.steps.take() as f64 * self.state.step_length()
        }
    }
}
