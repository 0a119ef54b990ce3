//! The barriers that a user has dropped or edited, and what the audit makes of that.

use std::collections::BTreeSet;
use std::fmt;

use super::audit::{Audit, Finding};
use super::edit::BarrierEdit;
use super::log::FrameLog;
use super::proof::{barrier_names, necessity, scopes_of};
use crate::usage::UsageError;

/// One broken barrier can cause dozens of findings, and the first few tell the story.
const MAX_TOLD_FINDINGS: usize = 3;

/// It prints as a line for each barrier that is dropped or edited.
#[derive(Clone, Copy)]
pub(crate) struct Experiment<'a> {
    pub dropped: &'a [String],
    pub edits: &'a [BarrierEdit],
}

/// What the audit finds in the frames of an experiment.
pub(crate) struct Outcome {
    pub findings: Vec<Finding>,
    /// The barriers that happen to do the work of a dropped one.
    pub covered_by: BTreeSet<&'static str>,
}

impl Experiment<'_> {
    /// Refuses a barrier that none of these frames recorded, and a resource that its barrier does not name.
    pub fn check_names(self, logs: &[FrameLog]) -> Result<(), UsageError> {
        let recorded = barrier_names(logs);
        let find = |name: &str| match recorded.iter().find(|known| **known == name) {
            Some(known) => Ok(*known),
            None => Err(UsageError::unknown("barrier in these frames named", name, &recorded)),
        };
        for name in self.dropped {
            find(name)?;
        }
        for edit in self.edits {
            let name = find(&edit.barrier)?;
            if let Some(resource) = &edit.resource
                && !scopes_of(logs, name).any(|scope| edit.applies_to(name, scope))
            {
                let known: BTreeSet<_> = scopes_of(logs, name).map(|scope| scope.region.name()).collect();
                return Err(UsageError::unknown(&format!("resource of {name} named"), resource, known));
            }
        }
        Ok(())
    }

    pub fn outcome(self, logs: &[FrameLog]) -> Outcome {
        let mut covered_by = BTreeSet::new();
        for name in barrier_names(logs) {
            if self.dropped.iter().any(|dropped| dropped == name) {
                covered_by.extend(necessity(logs, name).covered_by());
            }
        }
        Outcome { findings: Audit::run(logs, &[]), covered_by }
    }
}

impl fmt::Display for Experiment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let dropped = self.dropped.iter().map(|name| format!("dropped barrier: {name}"));
        let edited = self.edits.iter().map(|edit| format!("edited barrier: {edit}"));
        f.write_str(&Vec::from_iter(dropped.chain(edited)).join("\n"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines: Vec<String> = Vec::new();
        for finding in self.findings.iter().take(MAX_TOLD_FINDINGS) {
            lines.push(format!("audit: {}", finding.headline()));
        }
        if self.findings.len() > MAX_TOLD_FINDINGS {
            let untold = self.findings.len() - MAX_TOLD_FINDINGS;
            lines.push(format!("audit: and {untold} more, which `spellglass validate` lists"));
        }
        if self.findings.is_empty() {
            lines.push("audit: no hazard in these frames".into());
        }
        if !self.covered_by.is_empty() {
            lines.push(describe_cover(&self.covered_by));
        }
        f.write_str(&lines.join("\n"))
    }
}

pub(crate) fn describe_cover(covered_by: &BTreeSet<&'static str>) -> String {
    let others = Vec::from_iter(covered_by.iter().copied()).join(", ");
    format!("A dropped barrier's work is also done by {others}. Drop those too to see it missed.")
}
