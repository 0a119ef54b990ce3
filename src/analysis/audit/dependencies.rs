//! The dependency chains that start at one access, which each later barrier, semaphore and fence may extend.
//!
//! Vulkan orders memory in three steps. An execution dependency makes one operation happen-before another. An
//! availability operation then publishes a write, and a visibility operation lets given stages and access types see it.

use super::finding::Position;
use crate::analysis::log::{Queue, Scope, SemaphoreOperation, Signal, Usage};
use crate::analysis::masks::{
    Access, EVERY_STAGE, Stage, WRITES, expand_accesses, expand_stages, first_sync_scope, second_sync_scope,
};

/// What executes an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Executor {
    Queue(Queue),
    Host,
    PresentationEngine,
}

/// The pass or barrier that made an access, as a finding names it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub name: &'static str,
    pub position: Position,
}

/// Everything that is known to happen-after some operation.
#[derive(Clone, Debug, Default)]
struct HappensAfter {
    /// For each queue, the stages that happen-after the operation in every command from now on.
    stages: [Stage; 2],
    /// The first signal of each semaphore that happens-after the operation.
    signals: Vec<Signal>,
    /// Whether the host has waited for a fence that happens-after the operation.
    host: bool,
}

impl HappensAfter {
    /// Whether a dependency with the source mask `src` forms an execution dependency chain with the earlier ones.
    /// Two dependencies chain where the second synchronization scope of one meets the first of the next.
    fn chains_into(&self, queue: Queue, src: Stage) -> bool {
        self.stages[queue as usize].intersects(first_sync_scope(src))
    }

    /// Whether a wait for `awaited` ends only after the operation.
    fn includes_signal(&self, awaited: Signal) -> bool {
        self.signals.iter().any(|signal| signal.precedes(awaited))
    }

    /// Once the host has waited, every later submission is ordered anyway, so the list stops growing.
    fn add_signal(&mut self, signal: Signal) {
        if !self.host && !self.includes_signal(signal) {
            self.signals.push(signal);
        }
    }
}

/// The stages and access types of one executor to which a write has been made visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct AccessScope {
    executor: Executor,
    stages: Stage,
    accesses: Access,
}

/// An earlier read, write or barrier operation, with all that has been ordered after it.
#[derive(Clone, Debug)]
pub(super) struct PriorAccess {
    pub step: Step,
    pub executor: Executor,
    pub usage: Usage,
    /// What happens-after the access itself.
    after_execution: HappensAfter,
    /// What happens-after an availability operation for its write.
    after_availability: HappensAfter,
    /// Where its write is visible.
    visible_to: Vec<AccessScope>,
}

impl PriorAccess {
    /// An access that nothing is ordered after yet.
    pub fn new(step: Step, executor: Executor, usage: Usage) -> Self {
        Self {
            step,
            executor,
            usage,
            after_execution: HappensAfter::default(),
            after_availability: HappensAfter::default(),
            visible_to: Vec::new(),
        }
    }

    /// A layout transition, release or acquire. It counts as a write that is made available automatically,
    /// and that happens-before the second synchronization scope of its barrier.
    pub fn barrier_operation(step: Step, queue: Queue, dst: Usage) -> Self {
        let usage = Usage { stage: Stage::ALL_COMMANDS, access: Access::NONE, layout: dst.layout };
        let mut operation = Self::new(step, Executor::Queue(queue), usage);
        operation.after_execution.stages[queue as usize] = second_sync_scope(dst.stage);
        operation.after_availability = operation.after_execution.clone();
        operation.make_visible_to(queue, dst);
        operation
    }

    /// The presentation engine's read of a swapchain image, which ends at `signal`.
    pub fn presentation(position: Position, signal: Signal) -> Self {
        let step = Step { name: "the presentation engine", position };
        let mut read = Self::new(step, Executor::PresentationEngine, Usage::default());
        read.after_execution.add_signal(signal);
        read
    }

    pub fn is_barrier_operation(&self) -> bool {
        self.usage.stage == Stage::ALL_COMMANDS
    }

    /// Whether a barrier or a signal with the source mask `src` waits for the access, directly or through a chain.
    pub fn is_waited_for(&self, queue: Queue, src: Stage) -> bool {
        let is_in_first_scope =
            self.executor == Executor::Queue(queue) && first_sync_scope(src).contains(self.usage.stage);
        is_in_first_scope || self.after_execution.chains_into(queue, src)
    }

    /// Whether the host saw the access end before it submitted the current batch, which then needs no source mask.
    pub fn is_fenced(&self) -> bool {
        self.after_execution.host
    }

    /// Whether the write is available after the source half of a barrier that names its memory.
    pub fn is_made_available_by(&self, queue: Queue, src: Usage) -> bool {
        let is_in_first_access_scope = self.executor == Executor::Queue(queue)
            && expand_stages(src.stage).contains(self.usage.stage)
            && expand_accesses(src.access).contains(self.usage.access & WRITES);
        is_in_first_access_scope || self.after_availability.chains_into(queue, src.stage)
    }

    /// Whether the access happens-before `stage` of the executor's next command.
    pub fn happens_before(&self, executor: Executor, stage: Stage) -> bool {
        match executor {
            Executor::Queue(queue) => self.after_execution.stages[queue as usize].contains(stage),
            Executor::Host | Executor::PresentationEngine => self.after_execution.host,
        }
    }

    /// Whether the write happens-before such an access by the executor's next command, and is visible to it.
    pub fn is_visible_to(&self, executor: Executor, stage: Stage, access: Access) -> bool {
        let mut visible_accesses = Access::NONE;
        for scope in &self.visible_to {
            if scope.executor == executor && scope.stages.contains(stage) {
                visible_accesses |= scope.accesses;
            }
        }
        self.happens_before(executor, stage) && visible_accesses.contains(access)
    }

    /// Whether the write is available to whatever waits for `signal`.
    pub fn is_available_at(&self, signal: Signal) -> bool {
        self.after_availability.includes_signal(signal)
    }

    /// Whether a barrier on `queue` could wait for the access: it ran there, or a semaphore or fence leads there.
    pub fn is_reachable_from(&self, queue: Queue) -> bool {
        self.executor == Executor::Queue(queue) || !self.after_execution.stages[queue as usize].is_empty()
    }

    /// Applies one barrier command. Each of its scopes is an execution dependency for all memory, but a memory
    /// dependency only where `names_this_memory` holds.
    pub fn apply_barrier(&mut self, queue: Queue, scopes: &[Scope], names_this_memory: impl Fn(&Scope) -> bool) {
        // The scopes of one command do not chain with each other, so their effects are gathered first.
        let mut after_execution = Stage::NONE;
        let mut after_availability = Stage::NONE;
        let mut destinations = Vec::new();
        for scope in scopes {
            let is_waited_for = self.is_waited_for(queue, scope.src.stage);
            if is_waited_for {
                after_execution |= second_sync_scope(scope.dst.stage);
            }
            let is_made_available = names_this_memory(scope) && self.is_made_available_by(queue, scope.src);
            let made_itself_available = self.is_barrier_operation() && is_waited_for;
            let was_available = self.after_availability.chains_into(queue, scope.src.stage);
            if is_made_available || made_itself_available || was_available {
                after_availability |= second_sync_scope(scope.dst.stage);
                if names_this_memory(scope) {
                    destinations.push(scope.dst);
                }
            }
        }
        self.after_execution.stages[queue as usize] |= after_execution;
        self.after_availability.stages[queue as usize] |= after_availability;
        for dst in destinations {
            self.make_visible_to(queue, dst);
        }
    }

    /// A semaphore signal operation makes every write in its first synchronization scope available.
    pub fn apply_semaphore_signal(&mut self, queue: Queue, operation: SemaphoreOperation) {
        if self.is_waited_for(queue, operation.stage) {
            self.after_execution.add_signal(operation.signal);
            self.after_availability.add_signal(operation.signal);
        }
    }

    /// A semaphore wait operation makes those writes visible to the stages that it blocks.
    pub fn apply_semaphore_wait(&mut self, queue: Queue, operation: SemaphoreOperation) {
        if self.after_execution.includes_signal(operation.signal) {
            self.add_full_dependency(queue, second_sync_scope(operation.stage));
        }
    }

    /// The host waits for the fence of the batch that gives the signal `awaited`.
    pub fn apply_fence_wait(&mut self, awaited: Signal) {
        self.after_execution.host |= self.after_execution.includes_signal(awaited);
    }

    /// A new submission sees whatever the host has waited for.
    pub fn apply_submission(&mut self, queue: Queue) {
        if self.after_execution.host {
            self.add_full_dependency(queue, EVERY_STAGE);
        }
    }

    /// Orders `stages` after the access, and makes its write visible to every access type in them.
    fn add_full_dependency(&mut self, queue: Queue, stages: Stage) {
        self.after_execution.stages[queue as usize] |= stages;
        self.after_availability.stages[queue as usize] |= stages;
        self.add_visibility(AccessScope { executor: Executor::Queue(queue), stages, accesses: !Access::NONE });
    }

    /// Performs the visibility operation of a barrier whose destination masks are `dst`.
    fn make_visible_to(&mut self, queue: Queue, dst: Usage) {
        let stages = expand_stages(dst.stage);
        let accesses = expand_accesses(dst.access);
        self.add_visibility(AccessScope { executor: Executor::Queue(queue), stages, accesses });
        self.add_visibility(AccessScope { executor: Executor::Host, stages: stages & Stage::HOST, accesses });
    }

    fn add_visibility(&mut self, scope: AccessScope) {
        if !scope.stages.is_empty() && !self.visible_to.contains(&scope) {
            self.visible_to.push(scope);
        }
    }
}
