//! Every pass and barrier that recent frames have run, in the order of a frame.
//!
//! Frames differ. The sky is renewed in a few of them, and a paused one simulates nothing. A list of one frame's steps
//! would jump about under the pointer, so the outline gathers those of all frames since the scene last changed.

use std::rc::Rc;

use super::step::{Step, is_overlay};
use crate::analysis::log::{Batch, Queue};
use crate::viewer::history::{History, PastFrame};

#[derive(Default)]
pub struct Outline {
    pub batches: Vec<BatchOutline>,
    /// The newest frame that has been added.
    newest: Option<Rc<PastFrame>>,
}

pub struct BatchOutline {
    pub name: &'static str,
    pub queue: Queue,
    /// Whether it draws the window, and so is out of the lab's reach.
    pub is_overlay: bool,
    /// Each step of the batch once, where it first runs.
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub step: Step,
    /// The last frame that ran the step in this batch.
    pub last_frame: Rc<PastFrame>,
    /// Which run of the step in `last_frame` is the first in this batch.
    pub first_run: usize,
}

impl Outline {
    /// Adds the frames that have finished since the last call.
    pub fn follow(&mut self, history: &History) {
        for frame in &history.frames {
            if let Some(newest) = &self.newest {
                if frame.log.number <= newest.log.number {
                    continue;
                }
                if frame.notes.scene_version != newest.notes.scene_version {
                    self.batches.clear();
                }
            }
            self.add(frame);
            self.newest = Some(frame.clone());
        }
    }

    /// The newest frame that ran `step`.
    pub fn last_frame_with(&self, step: Step) -> Option<&Rc<PastFrame>> {
        let entries = self.batches.iter().flat_map(|batch| &batch.entries);
        let frames = entries.filter(|entry| entry.step == step).map(|entry| &entry.last_frame);
        frames.max_by_key(|frame| frame.log.number)
    }

    /// A batch that is new goes in after the one that came before it in its frame.
    fn add(&mut self, frame: &Rc<PastFrame>) {
        let mut next_index = 0;
        let mut earlier_steps = Vec::new();
        for batch in frame.log.batches() {
            let index = self.batches.iter().position(|known| known.name == batch.name).unwrap_or_else(|| {
                self.batches.insert(next_index, BatchOutline::empty(batch));
                next_index
            });
            self.batches[index].add(batch, frame, &mut earlier_steps);
            next_index = index + 1;
        }
    }
}

impl BatchOutline {
    fn empty(batch: &Batch) -> Self {
        Self { name: batch.name, queue: batch.queue, is_overlay: is_overlay(batch), entries: Vec::new() }
    }

    /// A step that is new goes in after all the steps that its frame has run so far. `earlier_steps` are the runs of
    /// the frame's earlier batches, and those of `batch` are appended.
    fn add(&mut self, batch: &Batch, frame: &Rc<PastFrame>, earlier_steps: &mut Vec<Step>) {
        for step in batch.commands.iter().map(Step::of) {
            let known = self.entries.iter().position(|entry| entry.step == step);
            let is_repeat = known.is_some_and(|index| Rc::ptr_eq(&self.entries[index].last_frame, frame));
            if !is_repeat {
                let first_run = earlier_steps.iter().filter(|earlier| **earlier == step).count();
                let entry = Entry { step, last_frame: frame.clone(), first_run };
                match known {
                    Some(index) => self.entries[index] = entry,
                    None => {
                        let last_run = self.entries.iter().rposition(|entry| Rc::ptr_eq(&entry.last_frame, frame));
                        self.entries.insert(last_run.map_or(0, |index| index + 1), entry);
                    }
                }
            }
            earlier_steps.push(step);
        }
    }
}
