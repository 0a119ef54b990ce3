//! What the user asks of the lab.

use crate::analysis::edit::BarrierEdit;

/// The barriers that are broken on purpose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Breakage {
    pub dropped: Vec<String>,
    pub edits: Vec<BarrierEdit>,
}

impl Breakage {
    pub fn is_empty(&self) -> bool {
        self.dropped.is_empty() && self.edits.is_empty()
    }

    pub fn is_dropped(&self, barrier: &str) -> bool {
        self.dropped.iter().any(|dropped| dropped == barrier)
    }

    pub fn is_edited(&self, barrier: &str) -> bool {
        self.edits.iter().any(|edit| edit.barrier == barrier)
    }

    pub fn is_broken(&self, barrier: &str) -> bool {
        self.is_dropped(barrier) || self.is_edited(barrier)
    }

    /// The flags that make the same experiment in any other command.
    pub fn flags(&self) -> Vec<String> {
        let dropped = self.dropped.iter().map(|name| format!("--drop-barrier {name}"));
        let edited = self.edits.iter().map(|edit| format!("--edit-barrier \"{edit}\""));
        dropped.chain(edited).collect()
    }
}

/// One run of a pass in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassRun {
    pub name: &'static str,
    /// How often the pass has run before in the same frame.
    pub run: usize,
}

/// The fields are private so that one rule holds: a barrier that is broken in the window is broken in the lab, where
/// the device still gets it as it is written. Only the command line can really break one.
#[derive(Default)]
pub struct LabControls {
    is_open: bool,
    breakage: Breakage,
    /// The pass whose resources are to be captured while the lab is open.
    pub inspected: Option<PassRun>,
}

impl LabControls {
    /// Starts as the command line says.
    pub fn new(breakage: Breakage, is_open: bool) -> Self {
        Self { is_open, breakage, inspected: None }
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn breakage(&self) -> &Breakage {
        &self.breakage
    }

    pub fn open(&mut self) {
        self.is_open = true;
    }

    /// Closing the lab restores every barrier.
    pub fn close(&mut self) {
        self.restore_all();
        self.is_open = false;
    }

    pub fn restore_all(&mut self) {
        self.breakage = Breakage::default();
    }

    pub fn drop_barrier(&mut self, barrier: &str) {
        if !self.breakage.is_dropped(barrier) {
            self.breakage.dropped.push(barrier.into());
        }
        self.open_if_broken();
    }

    /// Puts a dropped barrier back, with any edits that it had.
    pub fn put_back(&mut self, barrier: &str) {
        self.breakage.dropped.retain(|dropped| dropped != barrier);
        self.open_if_broken();
    }

    /// Replaces the edits of one barrier.
    pub fn set_edits(&mut self, barrier: &str, edits: Vec<BarrierEdit>) {
        self.breakage.edits.retain(|edit| edit.barrier != barrier);
        self.breakage.edits.extend(edits);
        self.open_if_broken();
    }

    fn open_if_broken(&mut self) {
        self.is_open |= !self.breakage.is_empty();
    }
}
