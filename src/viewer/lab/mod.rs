//! The viewer's side of the barrier lab, which `src/gpu/lab` implements.
//!
//! The panels write what the user wants into the `controls`. The `auditor` gathers what the audit makes of the broken
//! barriers, and the `capturer` fetches what the selected pass reads and writes.

mod auditor;
mod capturer;
mod controls;

#[cfg(test)]
pub use auditor::Cover;
pub use auditor::{Audited, Auditor};
pub use capturer::{Capturer, FrameKey, Inspection};
pub use controls::{Breakage, LabControls, PassRun};

/// What the lab has found out, for the panels to show.
#[derive(Clone, Copy)]
pub struct LabResults<'a> {
    pub audited: &'a Audited,
    pub inspection: Option<&'a Inspection>,
}
