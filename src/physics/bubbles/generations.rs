//! The schedule that bounds the cost of a seek.
//!
//! Each bubble takes the slot of one that burst or left, and bubbles burst each other, so a swarm's state would depend
//! on its whole past. Generations cut that chain. The slots pass from one generation to the next in turn, at fixed
//! steps, and nothing that a bubble does depends on an older generation. At most two generations are alive at once, so
//! a seek replays only those two.

use super::STEP_SECONDS;

const MIN_GENERATION_SECONDS: f64 = 64.0;
/// A handover cuts one bubble's life short, so a generation lasts several lives to keep that rare.
const LIVES_PER_GENERATION: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Generations {
    /// The number of steps for which a generation holds each slot.
    length: u64,
    slots: u64,
}

impl Generations {
    pub fn new(slots: u32, max_life_seconds: f64) -> Self {
        let seconds = MIN_GENERATION_SECONDS.max(LIVES_PER_GENERATION * max_life_seconds);
        Self { length: (seconds / STEP_SECONDS) as u64, slots: slots.into() }
    }

    /// The step at which a generation takes over a slot. The handovers are spread evenly, so that they do not show.
    pub fn handover(self, generation: u64, slot: usize) -> u64 {
        generation * self.length + slot as u64 * self.length / self.slots
    }

    /// The newest generation that is alive at a step.
    pub fn newest_at(self, step: u64) -> u64 {
        step / self.length
    }
}
