//! The rules for one stretch of a resource whose every byte or mip level has the same history.

use std::ops::Range;

use super::finding::{Fault, Mend};
use super::history::{Agent, Past};
use crate::analysis::log::{Queue, Scope, Signal, Usage};
use crate::analysis::masks::{Access, Layout, Stage, WRITES};

/// A broken rule, with the name and frame of the earlier step.
pub struct Breach {
    pub fault: Fault,
    pub earlier: Option<(&'static str, u64)>,
    pub mend: Mend,
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub range: Range<u64>,
    layout: Layout,
    write: Option<Past>,
    /// Reads since that write: the latest per agent and stage, since waiting for it waits for the others.
    reads: Vec<Past>,
    /// The queue on which the contents are defined.
    owner: Option<Queue>,
    /// A release that awaits its acquire.
    released: Option<Scope>,
}

impl Cell {
    pub fn new(range: Range<u64>) -> Self {
        Self { range, ..Self::default() }
    }

    pub fn history(&mut self) -> impl Iterator<Item = &mut Past> {
        self.write.iter_mut().chain(&mut self.reads)
    }

    pub fn check_access(&self, agent: Agent, usage: Usage, exclusive: bool) -> Vec<Breach> {
        let mut breaches = Vec::new();
        if usage.layout != self.layout {
            breaches.push(self.wrong_layout(usage));
        }
        if let (Agent::Queue(queue), true) = (agent, exclusive) {
            // Another family may overwrite what it does not own, but not read it.
            let foreign = self.owner.filter(|owner| *owner != queue && usage.reads());
            let unacquired = self.released.as_ref().and_then(|release| release.transfer);
            breaches.extend(unacquired.or(foreign.map(|owner| [owner, queue])).map(|queues| self.unmatched(queues)));
        }
        let mut hazard = |fault, past| breaches.push(self.hazard(fault, past, agent, usage));
        if let Some(write) = &self.write {
            if usage.reads() && !write.is_visible_to(agent, usage.stage, usage.access & !WRITES) {
                hazard(Fault::ReadAfterWrite, write);
            } else if usage.writes() && self.reads.is_empty() {
                // With a read in between, the old write is already out of the way. For the host, a fence puts it there.
                let safe = match agent {
                    Agent::Host => write.is_done_before(agent, usage.stage),
                    _ => write.is_visible_to(agent, usage.stage, usage.access & WRITES),
                };
                if !safe {
                    hazard(Fault::WriteAfterWrite, write);
                }
            }
        }
        for read in self.reads.iter().filter(|read| usage.writes() && !read.is_done_before(agent, usage.stage)) {
            hazard(Fault::WriteAfterRead, read);
        }
        breaches
    }

    pub fn record_access(&mut self, access: Past) {
        match (access.agent, access.usage.writes()) {
            // The host's accesses are over before anything later is submitted, and submitting publishes them.
            (Agent::Host, true) => *self = Self::new(self.range.clone()),
            (Agent::Host, false) => {}
            (Agent::Queue(queue), true) => {
                (self.owner, self.released) = (Some(queue), None);
                self.overwrite(access);
            }
            _ => {
                self.reads.retain(|read| (read.agent, read.usage.stage) != (access.agent, access.usage.stage));
                self.reads.push(access);
            }
        }
    }

    /// Checks a barrier that changes the layout or the owner, before its dependencies apply.
    pub fn check_operation(&self, queue: Queue, scope: &Scope) -> Vec<Breach> {
        if let Some(queues) = scope.transfer.filter(|[_, to]| *to == queue) {
            return self.check_acquire(queues, scope).into_iter().collect();
        }
        let mut breaches = Vec::new();
        if scope.src.layout != Layout::UNDEFINED {
            breaches.extend((scope.src.layout != self.layout).then(|| self.wrong_layout(scope.dst)));
            let foreign = self.owner.filter(|owner| *owner != queue);
            breaches.extend(foreign.map(|owner| self.unmatched([owner, queue])));
        }
        let mut hazard = |fault, past| breaches.push(self.hazard(fault, past, Agent::Queue(queue), scope.dst));
        if let Some(write) = self.write.as_ref().filter(|_| self.reads.is_empty()) {
            // Transitions of one subresource on one queue run in submission order.
            let in_order = write.is_barrier_operation() && write.agent == Agent::Queue(queue);
            if !in_order && !write.is_flushed_by(queue, scope.src) {
                hazard(Fault::WriteAfterWrite, write);
            }
        }
        for read in self.reads.iter().filter(|read| !read.is_fenced() && !read.is_waited_for(queue, scope.src.stage)) {
            hazard(Fault::WriteAfterRead, read);
        }
        breaches
    }

    fn check_acquire(&self, queues @ [_, to]: [Queue; 2], acquire: &Scope) -> Option<Breach> {
        let terms = |scope: &Scope| (scope.region.clone(), scope.transfer, scope.src.layout, scope.dst.layout);
        let (Some(_), Some(release)) = (self.released.as_ref().filter(|at| terms(at) == terms(acquire)), &self.write)
        else {
            return Some(self.unmatched(queues));
        };
        // An acquire belongs to no stage, so only a wait at ALL_COMMANDS holds it back.
        let usage = Usage { stage: Stage::ALL_COMMANDS, ..acquire.dst };
        (!release.is_done_before(Agent::Queue(to), usage.stage)).then_some(Breach {
            fault: Fault::MissingSemaphore,
            earlier: Some((release.by, release.frame)),
            mend: Mend::Semaphore { stage: usage.stage },
        })
    }

    pub fn record_operation(&mut self, queue: Queue, scope: &Scope, operation: Past) {
        match scope.transfer {
            Some([from, _]) if from == queue => self.released = Some(scope.clone()),
            Some([from, to]) => {
                self.released = None;
                self.owner = self.owner.map(|owner| if owner == from { to } else { owner });
            }
            None => (self.owner, self.released) = (Some(queue), None),
        }
        self.layout = scope.dst.layout;
        self.overwrite(operation);
    }

    pub fn check_present(&self, awaited: Signal) -> Vec<Breach> {
        let usage = Usage { layout: Layout::PRESENT_SRC_KHR, ..Usage::default() };
        let unfinished = self.write.as_ref().filter(|write| !write.is_available_at(awaited)).map(|write| Breach {
            fault: Fault::MissingSemaphore,
            earlier: Some((write.by, write.frame)),
            mend: Mend::Semaphore { stage: Stage::ALL_COMMANDS },
        });
        (self.layout != usage.layout).then(|| self.wrong_layout(usage)).into_iter().chain(unfinished).collect()
    }

    fn overwrite(&mut self, write: Past) {
        self.write = Some(write);
        self.reads.clear();
    }

    fn latest(&self) -> Option<(&'static str, u64)> {
        self.reads.last().or(self.write.as_ref()).map(|past| (past.by, past.frame))
    }

    fn wrong_layout(&self, dst: Usage) -> Breach {
        Breach { fault: Fault::WrongLayout, earlier: self.latest(), mend: self.barrier_to(dst) }
    }

    fn unmatched(&self, [from, to]: [Queue; 2]) -> Breach {
        Breach { fault: Fault::UnmatchedOwnership, earlier: self.latest(), mend: Mend::Transfer { from, to } }
    }

    fn hazard(&self, fault: Fault, past: &Past, agent: Agent, usage: Usage) -> Breach {
        let (fault, mend) = match agent {
            Agent::Queue(queue) if !past.has_reached(queue) => {
                (Fault::MissingSemaphore, Mend::Semaphore { stage: usage.stage })
            }
            Agent::Host if !past.is_done_before(agent, usage.stage) => (Fault::MissingFence, Mend::Fence),
            _ => (fault, self.barrier_to(usage)),
        };
        Breach { fault, earlier: Some((past.by, past.frame)), mend }
    }

    /// The barrier that lets `dst` follow all that has happened here.
    fn barrier_to(&self, mut dst: Usage) -> Mend {
        let mut src = Usage { layout: self.layout, ..Usage::default() };
        let only_overwrites = !self.reads.is_empty() && !dst.reads();
        if let Some(write) = self.write.as_ref().filter(|_| !only_overwrites) {
            (src.stage, src.access) = (write.usage.stage, write.usage.access & WRITES);
        }
        if dst.writes() || src.layout != dst.layout {
            src.stage = self.reads.iter().fold(src.stage, |stages, read| stages | read.usage.stage);
        }
        if only_overwrites && src.layout == dst.layout {
            dst.access = Access::NONE;
        }
        Mend::Barrier { src, dst }
    }
}
