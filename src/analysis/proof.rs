//! Asks of a barrier whether anything breaks without it.

use std::collections::BTreeSet;

use super::audit::{Audit, Finding};
use super::log::{FrameLog, Scope};

/// What happens when a barrier is dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Necessity {
    /// Dropping the barrier causes this fault on one of its own resources.
    Needed(Finding),
    /// Execution dependencies are global, so barriers on other resources happen to do this one's work.
    /// Dropping those too causes the fault.
    Covered { by: Vec<&'static str>, finding: Finding },
    /// Nothing breaks.
    Spare,
}

impl Necessity {
    /// The other barriers that must be dropped before the fault shows.
    pub fn covered_by(&self) -> &[&'static str] {
        match self {
            Self::Covered { by, .. } => by,
            Self::Needed(_) | Self::Spare => &[],
        }
    }

    /// The fault that the barrier prevents.
    pub fn finding(&self) -> Option<&Finding> {
        match self {
            Self::Needed(finding) | Self::Covered { finding, .. } => Some(finding),
            Self::Spare => None,
        }
    }
}

/// Every barrier's name, in order of first use.
pub(crate) fn barrier_names(frames: &[FrameLog]) -> Vec<&'static str> {
    let mut names = Vec::new();
    for barrier in frames.iter().flat_map(FrameLog::barriers) {
        if !names.contains(&barrier.name) {
            names.push(barrier.name);
        }
    }
    names
}

/// The scopes of every recording of the barrier `name`.
pub(crate) fn scopes_of<'a>(frames: &'a [FrameLog], name: &'static str) -> impl Iterator<Item = &'a Scope> {
    let recordings = frames.iter().flat_map(FrameLog::barriers).filter(move |barrier| barrier.name == name);
    recordings.flat_map(|barrier| &barrier.scopes)
}

/// Replays `frames` without the barrier `name`.
pub(crate) fn necessity(frames: &[FrameLog], name: &'static str) -> Necessity {
    let own_resources = resources_of(frames, name);
    let fault_without = |others: &[&'static str]| {
        let findings = Audit::run(frames, &[others, &[name]].concat());
        findings.into_iter().find(|finding| own_resources.contains(finding.resource.as_str()))
    };
    if let Some(finding) = fault_without(&[]) {
        return Necessity::Needed(finding);
    }

    // Drop every barrier on other resources, and then put back each one that the fault survives.
    let mut dropped = barrier_names(frames);
    dropped.retain(|other| resources_of(frames, other).is_disjoint(&own_resources));
    let Some(mut finding) = fault_without(&dropped) else { return Necessity::Spare };
    for candidate in dropped.clone() {
        let mut fewer = dropped.clone();
        fewer.retain(|&other| other != candidate);
        if let Some(remaining) = fault_without(&fewer) {
            dropped = fewer;
            finding = remaining;
        }
    }
    Necessity::Covered { by: dropped, finding }
}

fn resources_of<'a>(frames: &'a [FrameLog], barrier: &'static str) -> BTreeSet<&'a str> {
    scopes_of(frames, barrier).map(|scope| scope.region.name()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::audit::Fault;
    use crate::analysis::fixtures::*;

    #[test]
    fn tells_needed_covered_and_spare_barriers_apart() {
        let a = buffer("a");
        let b = buffer("b");
        let idle = buffer("idle");
        let frames = frame([graphics(
            1,
            [
                pass("read a", &a, READ),
                pass("write b", &b, WRITE),
                barrier("b.ready", &b, WRITE, READ),
                barrier("a.free", &a, EXECUTE, EXECUTE),
                pass("write a", &a, WRITE),
                pass("read b", &b, READ),
                barrier("idle.guard", &idle, WRITE, READ),
            ],
        )]);
        assert!(
            matches!(necessity(&frames, "b.ready"), Necessity::Needed(found) if found.fault == Fault::ReadAfterWrite)
        );
        let covered = necessity(&frames, "a.free");
        assert_eq!(covered.covered_by(), ["b.ready"]);
        assert_eq!(covered.finding().unwrap().fault, Fault::WriteAfterRead);
        assert_eq!(necessity(&frames, "idle.guard"), Necessity::Spare);
    }
}
