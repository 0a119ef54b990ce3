//! Runs a simulation in fixed steps to any time, so that a seek gives what playing gives.

/// A line from the eye through the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: glam::DVec3,
    pub direction: glam::DVec3,
}

pub trait Simulation: Clone {
    /// In seconds.
    fn step_length(&self) -> f64;

    /// Returns whether anything still moves.
    fn step(&mut self) -> bool;
}

const STEPS_BETWEEN_CHECKPOINTS: u64 = 512;
const MOST_CHECKPOINTS: usize = 256;

pub struct Replay<S> {
    state: S,
    steps: u64,
    checkpoints: Vec<S>,
    /// What the user did is not recorded, so going back undoes it.
    is_disturbed: bool,
}

impl<S: Simulation> Replay<S> {
    pub fn new(start: S) -> Self {
        Self { checkpoints: vec![start.clone()], state: start, steps: 0, is_disturbed: false }
    }

    /// Goes to the last step that ends by this time.
    pub fn seek(&mut self, seconds: f64) {
        let goal = (seconds / self.state.step_length()) as u64;
        if goal < self.steps {
            let index = ((goal / STEPS_BETWEEN_CHECKPOINTS) as usize).min(self.checkpoints.len() - 1);
            (self.state, self.is_disturbed) = (self.checkpoints[index].clone(), false);
            self.steps = index as u64 * STEPS_BETWEEN_CHECKPOINTS;
        }
        while self.steps < goal && self.state.step() {
            self.steps += 1;
            let is_due = self.steps == self.checkpoints.len() as u64 * STEPS_BETWEEN_CHECKPOINTS;
            if is_due && !self.is_disturbed && self.checkpoints.len() < MOST_CHECKPOINTS {
                self.checkpoints.push(self.state.clone());
            }
        }
        self.steps = goal;
    }

    pub fn state(&self) -> &S {
        &self.state
    }

    /// `change` returns whether it did anything, and so does this.
    pub fn disturb(&mut self, change: impl FnOnce(&mut S) -> bool) -> bool {
        let has_changed = change(&mut self.state);
        self.is_disturbed |= has_changed;
        has_changed
    }
}
