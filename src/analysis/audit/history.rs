//! What is known to happen after one past access: its dependency chains, kept as they grow.

use crate::analysis::log::{Queue, Scope, Signal, Usage};
use crate::analysis::masks::{
    Access, EVERY_STAGE, Stage, WRITES, first_scope, named_accesses, named_stages, second_scope,
};

/// Who performs an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Queue(Queue),
    Host,
    PresentationEngine,
}

/// Everything that is ordered after some operation.
#[derive(Clone, Debug, Default)]
struct Reach {
    /// Per queue, the stages in which commands from now on are.
    stages: [Stage; 2],
    /// The first signal of each semaphore that is.
    signals: Vec<Signal>,
    host: bool,
}

impl Reach {
    /// Two dependencies chain where the second scope of one meets the first scope of the next.
    fn chains_into(&self, queue: Queue, src: Stage) -> bool {
        self.stages[queue as usize].intersects(first_scope(src))
    }

    fn precedes(&self, awaited: Signal) -> bool {
        self.signals.iter().any(|signal| signal.precedes(awaited))
    }

    fn add_signal(&mut self, signal: Signal) {
        if !self.host && !self.precedes(signal) {
            self.signals.push(signal);
        }
    }
}

/// A read, a write, or an operation that a barrier performs.
#[derive(Clone, Debug)]
pub struct Past {
    pub by: &'static str,
    pub frame: u64,
    pub agent: Agent,
    pub usage: Usage,
    /// What follows the access itself.
    done: Reach,
    /// What follows the operation that makes its write available.
    available: Reach,
    /// Who can see its write.
    visible: Vec<(Agent, Stage, Access)>,
}

impl Past {
    pub fn new(by: &'static str, frame: u64, agent: Agent, usage: Usage) -> Self {
        Self { by, frame, agent, usage, done: Reach::default(), available: Reach::default(), visible: Vec::new() }
    }

    /// A layout transition, release or acquire. It counts as a write that makes itself available,
    /// and that precedes the destination scope of its barrier.
    pub fn barrier_operation(by: &'static str, frame: u64, queue: Queue, dst: Usage) -> Self {
        let usage = Usage { stage: Stage::ALL_COMMANDS, access: Access::NONE, layout: dst.layout };
        let mut past = Self::new(by, frame, Agent::Queue(queue), usage);
        past.done.stages[queue as usize] = second_scope(dst.stage);
        past.available = past.done.clone();
        past.show_to(queue, dst);
        past
    }

    /// The presentation engine's read, which ends at `signal`.
    pub fn presentation(frame: u64, signal: Signal) -> Self {
        let mut past = Self::new("the presentation engine", frame, Agent::PresentationEngine, Usage::default());
        past.done.add_signal(signal);
        past
    }

    pub fn is_barrier_operation(&self) -> bool {
        self.usage.stage == Stage::ALL_COMMANDS
    }

    /// Whether a barrier or signal with this source mask waits for the access.
    pub fn is_waited_for(&self, queue: Queue, src: Stage) -> bool {
        let directly = self.agent == Agent::Queue(queue) && first_scope(src).contains(self.usage.stage);
        directly || self.done.chains_into(queue, src)
    }

    /// Whether the host saw the access end before it submitted the current batch, which then needs no source mask.
    pub fn is_fenced(&self) -> bool {
        self.done.host
    }

    /// Whether the write is available once a barrier on its memory has done its first half.
    pub fn is_flushed_by(&self, queue: Queue, src: Usage) -> bool {
        let in_access_scope = self.agent == Agent::Queue(queue)
            && named_stages(src.stage).contains(self.usage.stage)
            && named_accesses(src.access).contains(self.usage.access & WRITES);
        in_access_scope || self.available.chains_into(queue, src.stage)
    }

    pub fn is_done_before(&self, agent: Agent, stage: Stage) -> bool {
        match agent {
            Agent::Queue(queue) => self.done.stages[queue as usize].contains(stage),
            _ => self.done.host,
        }
    }

    pub fn is_visible_to(&self, agent: Agent, stage: Stage, access: Access) -> bool {
        let grants = self.visible.iter().filter(|(to, stages, _)| *to == agent && stages.contains(stage));
        self.is_done_before(agent, stage) && grants.fold(Access::NONE, |all, grant| all | grant.2).contains(access)
    }

    pub fn is_available_at(&self, signal: Signal) -> bool {
        self.available.precedes(signal)
    }

    /// Whether any semaphore or fence has carried word of the access to `queue`.
    pub fn has_reached(&self, queue: Queue) -> bool {
        self.agent == Agent::Queue(queue) || !self.done.stages[queue as usize].is_empty()
    }

    /// Applies one barrier command. Execution dependencies hold for all memory; a memory dependency
    /// holds only where `covers` says so. Scopes of one command do not chain with each other.
    pub fn pass_barrier(&mut self, queue: Queue, scopes: &[Scope], covers: impl Fn(&Scope) -> bool) {
        let (mut done, mut available, mut shown) = (Stage::NONE, Stage::NONE, Vec::new());
        for scope in scopes {
            if self.is_waited_for(queue, scope.src.stage) {
                done |= second_scope(scope.dst.stage);
            }
            let flushed_here = covers(scope) && self.is_flushed_by(queue, scope.src);
            let flushed_itself = self.is_barrier_operation() && self.is_waited_for(queue, scope.src.stage);
            if flushed_here || flushed_itself || self.available.chains_into(queue, scope.src.stage) {
                available |= second_scope(scope.dst.stage);
                shown.extend(covers(scope).then_some(scope.dst));
            }
        }
        self.done.stages[queue as usize] |= done;
        self.available.stages[queue as usize] |= available;
        shown.into_iter().for_each(|dst| self.show_to(queue, dst));
    }

    /// A signal makes every write in its first scope available.
    pub fn pass_signal(&mut self, queue: Queue, signal: Signal, src: Stage) {
        if self.is_waited_for(queue, src) {
            self.done.add_signal(signal);
            self.available.add_signal(signal);
        }
    }

    /// A wait makes those writes visible to the stages that it holds back.
    pub fn pass_wait(&mut self, queue: Queue, awaited: Signal, dst: Stage) {
        if self.done.precedes(awaited) {
            self.release_to(queue, second_scope(dst));
        }
    }

    pub fn pass_host_wait(&mut self, awaited: Signal) {
        self.done.host |= self.done.precedes(awaited);
    }

    /// A submission sees whatever the host has waited for.
    pub fn pass_submission(&mut self, queue: Queue) {
        if self.done.host {
            self.release_to(queue, EVERY_STAGE);
        }
    }

    fn release_to(&mut self, queue: Queue, stages: Stage) {
        self.done.stages[queue as usize] |= stages;
        self.available.stages[queue as usize] |= stages;
        self.grant(Agent::Queue(queue), stages, !Access::NONE);
    }

    fn show_to(&mut self, queue: Queue, dst: Usage) {
        let (stages, accesses) = (named_stages(dst.stage), named_accesses(dst.access));
        self.grant(Agent::Queue(queue), stages, accesses);
        self.grant(Agent::Host, stages & Stage::HOST, accesses);
    }

    fn grant(&mut self, agent: Agent, stages: Stage, accesses: Access) {
        if !stages.is_empty() && !self.visible.contains(&(agent, stages, accesses)) {
            self.visible.push((agent, stages, accesses));
        }
    }
}
