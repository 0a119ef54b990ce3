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

/// What one barrier adds to the chains that start at an access.
#[derive(Clone, Debug, Default)]
struct BarrierEffect {
    after_execution: Stage,
    after_availability: Stage,
    /// The destination masks to which the write becomes visible.
    visible_to: Vec<Usage>,
}

/// The effect of a split barrier. It is settled when the event is set, and holds only from the wait on.
#[derive(Clone, Debug)]
struct PendingEffect {
    event: usize,
    effect: BarrierEffect,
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
    /// The split barriers that have been set since the access, and not yet waited for.
    pending: Vec<PendingEffect>,
    /// For the layout transition of a split barrier, its event. The transition may run at any time until the wait.
    runs_until: Option<usize>,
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
            pending: Vec::new(),
            runs_until: None,
        }
    }

    /// A layout transition, release or acquire. It counts as a write that is made available automatically,
    /// and that happens-before the second synchronization scope of its barrier. `event` is that of a split barrier.
    pub fn barrier_operation(step: Step, queue: Queue, dst: Usage, event: Option<usize>) -> Self {
        let usage = Usage { stage: Stage::ALL_COMMANDS, access: Access::NONE, layout: dst.layout };
        let mut operation = Self::new(step, Executor::Queue(queue), usage);
        let blocked = second_sync_scope(dst.stage);
        let effect = BarrierEffect { after_execution: blocked, after_availability: blocked, visible_to: vec![dst] };
        operation.add_effect(queue, effect, event);
        operation.runs_until = event;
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

    /// Whether this is a layout transition that stands between the halves of its split barrier.
    pub fn is_unfinished(&self) -> bool {
        self.runs_until.is_some()
    }

    /// Whether a barrier or a signal with the source mask `src` waits for the access, directly or through a chain.
    pub fn is_waited_for(&self, queue: Queue, src: Stage) -> bool {
        let is_in_first_scope =
            self.executor == Executor::Queue(queue) && first_sync_scope(src).contains(self.usage.stage);
        (is_in_first_scope && !self.is_unfinished()) || self.after_execution.chains_into(queue, src)
    }

    /// Whether the host saw the access end before it submitted the current batch, which then needs no source mask.
    pub fn is_fenced(&self) -> bool {
        self.after_execution.host
    }

    /// Whether the write is available after the source half of a barrier that names its memory.
    pub fn is_made_available_by(&self, queue: Queue, src: Usage) -> bool {
        let is_in_first_access_scope = self.executor == Executor::Queue(queue)
            && !self.is_unfinished()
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
    /// dependency only where `names_this_memory` holds. With an `event`, the command is the set of a split barrier.
    pub fn apply_barrier(
        &mut self,
        queue: Queue,
        scopes: &[Scope],
        event: Option<usize>,
        names_this_memory: impl Fn(&Scope) -> bool,
    ) {
        // The scopes of one command do not chain with each other, so their effects are gathered first.
        let mut effect = BarrierEffect::default();
        for scope in scopes {
            let is_waited_for = self.is_waited_for(queue, scope.src.stage);
            if is_waited_for {
                effect.after_execution |= second_sync_scope(scope.dst.stage);
            }
            let is_made_available = names_this_memory(scope) && self.is_made_available_by(queue, scope.src);
            let made_itself_available = self.is_barrier_operation() && is_waited_for;
            let was_available = self.after_availability.chains_into(queue, scope.src.stage);
            if is_made_available || made_itself_available || was_available {
                effect.after_availability |= second_sync_scope(scope.dst.stage);
                if names_this_memory(scope) {
                    effect.visible_to.push(scope.dst);
                }
            }
        }
        self.add_effect(queue, effect, event);
    }

    /// Applies the wait of a split barrier. It does nothing for an access that came after the set.
    pub fn apply_event_wait(&mut self, queue: Queue, event: usize) {
        self.runs_until.take_if(|own| *own == event);
        if let Some(index) = self.pending.iter().position(|pending| pending.event == event) {
            let effect = self.pending.swap_remove(index).effect;
            self.add_effect(queue, effect, None);
        }
    }

    /// Extends the chains now, or with an `event` once that is waited for.
    fn add_effect(&mut self, queue: Queue, effect: BarrierEffect, event: Option<usize>) {
        if let Some(event) = event {
            // An earlier frame may have set an event of this number, and never waited for it.
            self.pending.retain(|pending| pending.event != event);
            self.pending.push(PendingEffect { event, effect });
            return;
        }
        self.after_execution.stages[queue as usize] |= effect.after_execution;
        self.after_availability.stages[queue as usize] |= effect.after_availability;
        for dst in effect.visible_to {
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
