//! Gathers the audit's findings for the broken barriers, and finds out why a broken barrier causes none.

use super::controls::Breakage;
use crate::analysis::audit::{Finding, add_finding};
use crate::analysis::log::{Command, Event, FrameLog};
use crate::analysis::proof::{barrier_names, necessity, scopes_of};

/// A hazard lies at most between two frames in flight, so it has shown after this many frames.
const FRAMES_TO_SETTLE: u32 = 3;

/// What the panels show of the audit.
#[derive(Default)]
pub struct Audited {
    /// Each fault that was found since the barriers last changed.
    pub findings: Vec<Finding>,
    /// The broken barriers that cause no finding, because others do their work.
    pub covers: Vec<Cover>,
    /// Whether enough frames have run that a lack of findings means something.
    pub is_settled: bool,
}

/// An execution dependency holds for all memory, so barriers on other resources may happen to do a barrier's work.
pub struct Cover {
    pub barrier: &'static str,
    /// The barriers that would have to be dropped as well.
    pub by: Vec<&'static str>,
}

#[derive(Default)]
pub struct Auditor {
    pub audited: Audited,
    /// The logs of the renderer's first frames, with every barrier as it is written. An audit must start where the
    /// resources are made, so these are the frames that are replayed to find a cover.
    opening: Vec<FrameLog>,
    opening_frames: u32,
    frames_since_change: u32,
}

impl Auditor {
    /// Forgets the findings, which were about other broken barriers.
    pub fn restart(&mut self) {
        self.audited = Audited::default();
        self.frames_since_change = 0;
    }

    /// Takes the logs of one frame in the lab, and the live audit's findings in them.
    pub fn add_frame(&mut self, logs: &[FrameLog], findings: &[Finding], breakage: &Breakage) {
        for finding in findings {
            add_finding(&mut self.audited.findings, finding);
        }
        if self.opening_frames < FRAMES_TO_SETTLE {
            self.opening.extend(logs.iter().map(as_written));
            self.opening_frames += 1;
        }
        self.frames_since_change = self.frames_since_change.saturating_add(1);
        if self.frames_since_change == FRAMES_TO_SETTLE {
            self.audited.covers = self.find_covers(breakage);
            self.audited.is_settled = true;
        }
    }

    fn find_covers(&self, breakage: &Breakage) -> Vec<Cover> {
        let mut covers = Vec::new();
        for barrier in barrier_names(&self.opening).into_iter().filter(|name| breakage.is_broken(name)) {
            let has_finding = |resource: &str| self.audited.findings.iter().any(|found| found.resource == resource);
            if scopes_of(&self.opening, barrier).any(|scope| has_finding(scope.region.name())) {
                continue;
            }
            let mut by = necessity(&self.opening, barrier).covered_by().to_vec();
            by.retain(|other| !breakage.is_dropped(other));
            if !by.is_empty() {
                covers.push(Cover { barrier, by });
            }
        }
        covers
    }
}

/// The log as it would be with no barrier dropped or edited.
fn as_written(log: &FrameLog) -> FrameLog {
    let mut log = log.clone();
    for event in &mut log.events {
        let Event::Submit(batch) = event else { continue };
        for command in &mut batch.commands {
            let Command::Barrier(barrier) = command else { continue };
            barrier.dropped = false;
            if let Some(written) = barrier.unedited.take() {
                barrier.scopes = written;
            }
        }
    }
    log
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixtures::*;

    #[test]
    fn a_dropped_barrier_without_a_finding_is_traced_to_the_one_that_covers_it() {
        let a = buffer("a");
        let b = buffer("b");
        let Command::Barrier(mut a_free) = barrier("a.free", &a, EXECUTE, EXECUTE) else { unreachable!() };
        a_free.dropped = true;
        let commands = [
            pass("read a", &a, READ),
            pass("write b", &b, WRITE),
            barrier("b.ready", &b, WRITE, READ),
            Command::Barrier(a_free),
            pass("write a", &a, WRITE),
            pass("read b", &b, READ),
        ];
        let breakage = Breakage { dropped: vec!["a.free".into()], edits: Vec::new() };
        let mut auditor = Auditor::default();
        auditor.add_frame(&frame([graphics(1, commands)]), &[], &breakage);
        assert!(!auditor.audited.is_settled);
        auditor.add_frame(&[], &[], &breakage);
        auditor.add_frame(&[], &[], &breakage);
        let [cover] = &auditor.audited.covers[..] else { panic!("one barrier is covered") };
        assert_eq!((cover.barrier, &cover.by[..]), ("a.free", &["b.ready"][..]));
    }
}
