//! Asks of a barrier whether anything breaks without it.

use std::collections::BTreeSet;

use super::audit::{Audit, Finding};
use super::log::FrameLog;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// Dropping it breaks one of its own resources.
    Needed(Finding),
    /// Execution dependencies are global, so barriers on other resources happen to do its work.
    /// Dropping those too breaks one of its own.
    Covered(Vec<&'static str>, Finding),
    Spare,
}

impl Need {
    pub fn covers(&self) -> &[&'static str] {
        match self {
            Self::Covered(covers, _) => covers,
            _ => &[],
        }
    }

    pub fn finding(&self) -> Option<&Finding> {
        match self {
            Self::Needed(finding) | Self::Covered(_, finding) => Some(finding),
            Self::Spare => None,
        }
    }
}

/// Every barrier's name, in order of first use.
pub fn barrier_names(frames: &[FrameLog]) -> Vec<&'static str> {
    let mut seen = BTreeSet::new();
    frames.iter().flat_map(FrameLog::barriers).map(|barrier| barrier.name).filter(|name| seen.insert(*name)).collect()
}

/// Replays `frames` without the barrier `name`.
pub fn need(frames: &[FrameLog], name: &'static str) -> Need {
    let resources = |name: &str| -> BTreeSet<&str> {
        let recordings = frames.iter().flat_map(FrameLog::barriers).filter(|barrier| barrier.name == name);
        recordings.flat_map(|barrier| &barrier.scopes).map(|scope| scope.region.name()).collect()
    };
    let own = resources(name);
    let breakage = |covers: &[&'static str]| {
        Audit::run(frames, &[covers, &[name]].concat()).into_iter().find(|finding| own.contains(&*finding.resource))
    };
    if let Some(finding) = breakage(&[]) {
        return Need::Needed(finding);
    }

    // Drop every barrier on other resources, then put back each one that the breakage survives.
    let mut covers = barrier_names(frames);
    covers.retain(|other| resources(other).is_disjoint(&own));
    let Some(mut finding) = breakage(&covers) else { return Need::Spare };
    for candidate in covers.clone() {
        let fewer: Vec<_> = covers.iter().copied().filter(|cover| *cover != candidate).collect();
        if let Some(remaining) = breakage(&fewer) {
            (covers, finding) = (fewer, remaining);
        }
    }
    Need::Covered(covers, finding)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::audit::Fault;
    use crate::analysis::fixtures::*;

    #[test]
    fn tells_needed_covered_and_spare_barriers_apart() {
        let (a, b, idle) = (buffer("a"), buffer("b"), buffer("idle"));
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
        assert!(matches!(need(&frames, "b.ready"), Need::Needed(found) if found.fault == Fault::ReadAfterWrite));
        let covered = need(&frames, "a.free");
        assert_eq!(covered.covers(), ["b.ready"]);
        assert_eq!(covered.finding().unwrap().fault, Fault::WriteAfterRead);
        assert_eq!(need(&frames, "idle.guard"), Need::Spare);
    }
}
