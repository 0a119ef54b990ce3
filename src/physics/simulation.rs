//! What a simulation must offer to be replayed.

/// A simulation keeps the cost of a seek bounded: it offers shortcuts, or it comes to rest.
pub trait Simulation: Clone {
    /// The length of one step, in seconds.
    fn step_length(&self) -> f64;

    /// Takes one step. Returns false, and changes nothing, once the simulation is at rest.
    fn step(&mut self) -> bool;

    /// Returns a state from which step `goal` can be reached without the steps before that state, if there is one.
    fn shortcut(&self, goal: u64) -> Option<Shortcut<Self>>;
}

/// A state that a simulation can jump to, without the steps before it.
pub struct Shortcut<S> {
    /// The simulation at that step.
    pub state: S,
    /// The number of steps that `state` stands for.
    pub step: u64,
    /// The state may lack parts that no longer matter by this step. From here on it is exactly what playing gives.
    pub exact_from: u64,
}
