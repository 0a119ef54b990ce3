//! The synchronization rules for one range of a resource, in which every byte or mip level has the same history.

use std::ops::Range;

use super::dependencies::{Executor, PriorAccess, Step};
use super::finding::{Damage, Fault, MissingDependency};
use crate::analysis::log::{OwnershipTransfer, Queue, ResourceKind, Scope, Signal, Usage};
use crate::analysis::masks::{Access, Layout, Stage, WRITES};

/// A rule that a new access breaks.
pub(super) struct Violation {
    pub fault: Fault,
    /// The step that the new access conflicts with. It is `None` if nothing has used the range yet.
    pub earlier: Option<Step>,
    pub missing: MissingDependency,
    pub damage: Damage,
}

/// All that the audit remembers about a range of bytes or mip levels.
#[derive(Clone, Debug, Default)]
pub(super) struct RangeState {
    pub range: Range<u64>,
    layout: Layout,
    last_write: Option<PriorAccess>,
    /// The reads since that write. Only the latest of each executor and stage is kept, since a dependency that waits
    /// for it also waits for the earlier ones.
    reads: Vec<PriorAccess>,
    /// The queue on which the contents are defined.
    owner: Option<Queue>,
    /// A release whose acquire has not come yet.
    pending_release: Option<Scope>,
}

impl RangeState {
    /// A range that nothing has used.
    pub fn new(range: Range<u64>) -> Self {
        Self { range, ..Self::default() }
    }

    /// The accesses that a new one may conflict with.
    pub fn prior_accesses(&mut self) -> impl Iterator<Item = &mut PriorAccess> {
        self.last_write.iter_mut().chain(&mut self.reads)
    }

    /// Checks an access by a pass or by the host.
    pub fn check_access(&self, executor: Executor, usage: Usage, kind: ResourceKind) -> Vec<Violation> {
        let mut violations = Vec::new();
        if usage.layout != self.layout {
            violations.push(self.wrong_layout(usage));
        }
        if let Executor::Queue(queue) = executor
            && kind.is_exclusive()
        {
            violations.extend(self.check_ownership(queue, usage));
        }
        violations.extend(self.check_after_write(executor, usage));
        if usage.writes() {
            for read in &self.reads {
                if !read.happens_before(executor, usage.stage) {
                    let damage = Damage::EarlyWrite { reader: read.step.position };
                    violations.push(self.hazard(Fault::WriteAfterRead, damage, read, executor, usage));
                }
            }
        }
        violations
    }

    fn check_ownership(&self, queue: Queue, usage: Usage) -> Option<Violation> {
        if let Some(release) = &self.pending_release {
            return release.transfer.map(|transfer| self.unmatched_ownership(transfer));
        }
        // A queue family may overwrite what it does not own, but may not read it.
        if usage.reads() { self.check_is_owner(queue) } else { None }
    }

    fn check_is_owner(&self, queue: Queue) -> Option<Violation> {
        let owner = self.owner?;
        (owner != queue).then(|| self.unmatched_ownership(OwnershipTransfer { from: owner, to: queue }))
    }

    /// Looks for a read-after-write or a write-after-write hazard.
    fn check_after_write(&self, executor: Executor, usage: Usage) -> Option<Violation> {
        let write = self.last_write.as_ref()?;
        let damage = if write.is_barrier_operation() {
            // The access may meet a layout transition that is half done.
            Damage::Undefined
        } else if usage.writes() {
            Damage::LostWrite
        } else {
            Damage::StaleRead
        };
        if usage.reads() && !write.is_visible_to(executor, usage.stage, usage.access & !WRITES) {
            return Some(self.hazard(Fault::ReadAfterWrite, damage, write, executor, usage));
        }
        // A read in between has already had the old write made available, so only that read must be waited for.
        if !usage.writes() || !self.reads.is_empty() {
            return None;
        }
        let is_safe = match executor {
            // A fence signal makes the write available, which is all that a host write needs.
            Executor::Host => write.happens_before(executor, usage.stage),
            _ => write.is_visible_to(executor, usage.stage, usage.access & WRITES),
        };
        (!is_safe).then(|| self.hazard(Fault::WriteAfterWrite, damage, write, executor, usage))
    }

    /// Adds an access to the history, after it has been checked.
    pub fn record_access(&mut self, access: PriorAccess) {
        match access.executor {
            // The host's accesses are over before anything later is submitted, and a submission makes them visible.
            Executor::Host if access.usage.writes() => *self = Self::new(self.range.clone()),
            Executor::Host => {}
            Executor::Queue(queue) if access.usage.writes() => {
                self.take_ownership(queue);
                self.record_write(access);
            }
            Executor::Queue(_) | Executor::PresentationEngine => {
                self.reads.retain(|read| read.executor != access.executor || read.usage.stage != access.usage.stage);
                self.reads.push(access);
            }
        }
    }

    /// Checks a barrier's layout transition, release or acquire, before the barrier's own dependencies apply.
    pub fn check_barrier_operation(&self, queue: Queue, scope: &Scope) -> Vec<Violation> {
        if let Some(transfer) = scope.transfer
            && transfer.to == queue
        {
            return Vec::from_iter(self.check_acquire(transfer, scope));
        }

        let mut violations = Vec::new();
        // A transition from `UNDEFINED` discards the contents, so their layout and their owner do not matter.
        if scope.src.layout != Layout::UNDEFINED {
            if scope.src.layout != self.layout {
                violations.push(self.wrong_layout(scope.dst));
            }
            violations.extend(self.check_is_owner(queue));
        }

        let executor = Executor::Queue(queue);
        if let Some(write) = &self.last_write
            && self.reads.is_empty()
        {
            // The layout transitions of one subresource on one queue run in submission order.
            let is_implicitly_ordered =
                write.is_barrier_operation() && write.executor == executor && !write.is_unfinished();
            if !is_implicitly_ordered && !write.is_made_available_by(queue, scope.src) {
                violations.push(self.hazard(Fault::WriteAfterWrite, Damage::Undefined, write, executor, scope.dst));
            }
        }
        for read in &self.reads {
            if !read.is_fenced() && !read.is_waited_for(queue, scope.src.stage) {
                let damage = Damage::EarlyTransition { reader: read.step.position };
                violations.push(self.hazard(Fault::WriteAfterRead, damage, read, executor, scope.dst));
            }
        }
        violations
    }

    fn check_acquire(&self, transfer: OwnershipTransfer, acquire: &Scope) -> Option<Violation> {
        let was_released = self.pending_release.as_ref().is_some_and(|release| are_one_transfer(release, acquire));
        let release = match &self.last_write {
            Some(release) if was_released => release,
            _ => return Some(self.unmatched_ownership(transfer)),
        };
        // An acquire belongs to no stage, so only a semaphore wait at `ALL_COMMANDS` blocks it.
        let is_ordered = release.happens_before(Executor::Queue(transfer.to), Stage::ALL_COMMANDS);
        (!is_ordered).then(|| missing_semaphore(release, Stage::ALL_COMMANDS, Damage::Undefined))
    }

    /// Adds a barrier's layout transition, release or acquire to the history, as a write.
    pub fn record_barrier_operation(&mut self, queue: Queue, scope: &Scope, operation: PriorAccess) {
        match scope.transfer {
            Some(release) if release.from == queue => self.pending_release = Some(scope.clone()),
            Some(acquire) => {
                self.pending_release = None;
                if self.owner == Some(acquire.from) {
                    self.owner = Some(acquire.to);
                }
            }
            None => self.take_ownership(queue),
        }
        self.layout = scope.dst.layout;
        self.record_write(operation);
    }

    /// Checks that a swapchain image is ready for the presentation engine, which waits for `awaited`.
    pub fn check_present(&self, awaited: Signal) -> Vec<Violation> {
        let mut violations = Vec::new();
        if self.layout != Layout::PRESENT_SRC_KHR {
            violations.push(self.wrong_layout(Usage { layout: Layout::PRESENT_SRC_KHR, ..Usage::default() }));
        }
        if let Some(write) = &self.last_write
            && !write.is_available_at(awaited)
        {
            violations.push(missing_semaphore(write, Stage::ALL_COMMANDS, Damage::StaleRead));
        }
        violations
    }

    fn take_ownership(&mut self, queue: Queue) {
        self.owner = Some(queue);
        self.pending_release = None;
    }

    fn record_write(&mut self, write: PriorAccess) {
        self.last_write = Some(write);
        self.reads.clear();
    }

    fn latest_step(&self) -> Option<Step> {
        let latest = self.reads.last().or(self.last_write.as_ref())?;
        Some(latest.step)
    }

    fn wrong_layout(&self, dst: Usage) -> Violation {
        let missing = self.barrier_before(dst);
        Violation { fault: Fault::WrongLayout, earlier: self.latest_step(), missing, damage: Damage::Undefined }
    }

    fn unmatched_ownership(&self, transfer: OwnershipTransfer) -> Violation {
        let missing = MissingDependency::OwnershipTransfer(transfer);
        Violation { fault: Fault::UnmatchedOwnership, earlier: self.latest_step(), missing, damage: Damage::Undefined }
    }

    /// Describes a hazard. Where no barrier could order the two accesses, the fault is the missing semaphore or fence.
    fn hazard(&self, fault: Fault, damage: Damage, prior: &PriorAccess, executor: Executor, usage: Usage) -> Violation {
        let earlier = Some(prior.step);
        match executor {
            Executor::Queue(queue) if !prior.is_reachable_from(queue) => missing_semaphore(prior, usage.stage, damage),
            Executor::Host if !prior.happens_before(executor, usage.stage) => {
                Violation { fault: Fault::MissingFence, earlier, missing: MissingDependency::Fence, damage }
            }
            _ => Violation { fault, earlier, missing: self.barrier_before(usage), damage },
        }
    }

    /// The narrowest barrier that lets `dst` follow all that has happened to this range.
    fn barrier_before(&self, mut dst: Usage) -> MissingDependency {
        let mut src = Usage { layout: self.layout, ..Usage::default() };
        let changes_layout = src.layout != dst.layout;
        let is_write_after_read = !self.reads.is_empty() && !dst.reads();
        if let Some(write) = &self.last_write
            && !is_write_after_read
        {
            src.stage = write.usage.stage;
            src.access = write.usage.access & WRITES;
        }
        if dst.writes() || changes_layout {
            for read in &self.reads {
                src.stage |= read.usage.stage;
            }
        }
        // A write-after-read hazard needs only an execution dependency.
        if is_write_after_read && !changes_layout {
            dst.access = Access::NONE;
        }
        MissingDependency::Barrier { src, dst }
    }
}

/// Vulkan requires a release and its acquire to state the same range, queue families and layouts.
fn are_one_transfer(release: &Scope, acquire: &Scope) -> bool {
    release.region == acquire.region
        && release.transfer == acquire.transfer
        && release.src.layout == acquire.src.layout
        && release.dst.layout == acquire.dst.layout
}

fn missing_semaphore(prior: &PriorAccess, stage: Stage, damage: Damage) -> Violation {
    let missing = MissingDependency::Semaphore { stage };
    Violation { fault: Fault::MissingSemaphore, earlier: Some(prior.step), missing, damage }
}
