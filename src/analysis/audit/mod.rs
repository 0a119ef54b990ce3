//! Replays frame logs by Vulkan's synchronization rules, and reports every access that they leave unordered.
//!
//! Each resource is split into ranges that have one history: a last write, and the reads since (`range_state.rs`).
//! For each of those accesses, barriers, semaphores and fences extend the dependency chains that start at it
//! (`dependencies.rs`). A new access is safe if it happens-after each earlier one that it conflicts with, and if the
//! last write is visible to it.

mod dependencies;
mod finding;
#[cfg(test)]
mod model;
mod range_state;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use dependencies::{Executor, PriorAccess, Step};
pub use finding::{Damage, Fault, Finding, Hazard, MissingDependency, Position};
use range_state::{RangeState, Violation};

use super::log::{
    Barrier, Batch, Command, Event, FrameLog, Half, Pass, Queue, Region, Resource, ResourceAccess, Scope,
    SemaphoreOperation, Split, Usage,
};
use super::masks::{Access, Layout, Stage};

/// What a finding calls the host's read of mapped memory.
pub(crate) const HOST_READ: &str = "a host read";

/// The state of a replay: the history of every resource, and the faults that were found so far.
#[derive(Default)]
pub struct Audit {
    /// The resources that the log has named, by id.
    resources: BTreeMap<u64, ResourceState>,
    /// The command that is replayed next.
    position: Position,
    findings: Vec<Finding>,
    /// Each occurrence of a fault in the current frame.
    hazards: Vec<Hazard>,
    /// The barriers to replay as if they had been dropped.
    ignored_barriers: Vec<&'static str>,
}

impl Audit {
    /// Audits consecutive frames, as if the `ignored_barriers` had been dropped too.
    pub fn run(frames: &[FrameLog], ignored_barriers: &[&'static str]) -> Vec<Finding> {
        let mut audit = Self { ignored_barriers: ignored_barriers.to_vec(), ..Self::default() };
        for frame in frames {
            audit.replay(frame);
        }
        audit.findings
    }

    /// The faults of the frames so far. A fault that repeats in every frame is listed once.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Each occurrence of a fault in the last frame, in order.
    pub fn hazards(&self) -> &[Hazard] {
        &self.hazards
    }

    /// Audits the frame that follows those already replayed.
    pub fn replay(&mut self, frame: &FrameLog) {
        self.begin_frame(frame.number);
        for event in &frame.events {
            if let Event::Submit(batch) = event {
                self.replay_commands(batch);
            }
            self.replay_event(event);
        }
    }

    fn replay_commands(&mut self, batch: &Batch) {
        self.begin_batch(batch.queue);
        for &wait in &batch.waits {
            self.replay_wait(batch.queue, wait);
        }
        for command in &batch.commands {
            match command {
                Command::Pass(pass) => self.replay_pass(batch.queue, pass),
                Command::Barrier(barrier) => self.replay_barrier(batch.queue, barrier),
            }
        }
    }

    // The methods from here to `replay_barrier` also let the recorder audit each command as it comes.

    /// The place of the next pass or barrier.
    pub(crate) fn position(&self) -> Position {
        self.position
    }

    /// Takes the hazards that were found since the last call.
    pub(crate) fn take_hazards(&mut self) -> Vec<Hazard> {
        std::mem::take(&mut self.hazards)
    }

    /// What the host does between two frames is in a log of its own, which goes on with the same number.
    pub(crate) fn begin_frame(&mut self, number: u64) {
        if number != self.position.frame {
            self.position = Position { frame: number, command: 0 };
            self.hazards.clear();
        }
        // Destroyed resources are forgotten, so that the audit can follow a viewer for hours.
        self.resources.retain(|_, state| state.resource.strong_count() > 0);
    }

    pub(crate) fn begin_batch(&mut self, queue: Queue) {
        for prior in self.prior_accesses() {
            prior.apply_submission(queue);
        }
    }

    pub(crate) fn replay_wait(&mut self, queue: Queue, wait: SemaphoreOperation) {
        for prior in self.prior_accesses() {
            prior.apply_semaphore_wait(queue, wait);
        }
    }

    /// Replays a step of the host. For a submission that is its signals alone, which follow its waits and commands.
    pub(crate) fn replay_event(&mut self, event: &Event) {
        match event {
            Event::Submit(batch) => {
                for prior in self.prior_accesses() {
                    for &signal in &batch.signals {
                        prior.apply_semaphore_signal(batch.queue, signal);
                    }
                }
            }
            Event::HostWait(signal) => {
                for prior in self.prior_accesses() {
                    prior.apply_fence_wait(*signal);
                }
            }
            Event::HostRead(region) => self.replay_host_access(HOST_READ, region, Access::HOST_READ),
            Event::HostWrite(region) => self.replay_host_access("a host write", region, Access::HOST_WRITE),
            Event::Acquire { image, signal } => {
                let read = PriorAccess::presentation(self.position, *signal);
                for state in self.ranges_of(image) {
                    state.record_access(read.clone());
                }
            }
            Event::Present { image, signal } => self.check("present", image, |state| state.check_present(*signal)),
        }
    }

    pub(crate) fn replay_pass(&mut self, queue: Queue, pass: &Pass) {
        for accesses in &pass.calls {
            self.replay_call(pass.name, Executor::Queue(queue), accesses);
        }
        self.position.command += 1;
    }

    pub(crate) fn replay_barrier(&mut self, queue: Queue, barrier: &Barrier) {
        if !barrier.dropped && !self.ignored_barriers.contains(&barrier.name) {
            match barrier.split {
                Some(Split { half: Half::Wait, event }) => self.apply_event_wait(queue, event),
                Some(Split { half: Half::Set, event }) => self.apply_barrier(queue, barrier, Some(event)),
                None => self.apply_barrier(queue, barrier, None),
            }
        }
        self.position.command += 1;
    }

    fn replay_host_access(&mut self, name: &'static str, region: &Region, access: Access) {
        let usage = Usage { stage: Stage::HOST, access, layout: Layout::UNDEFINED };
        let mapping = ResourceAccess::new("mapping", region, usage);
        self.replay_call(name, Executor::Host, &[mapping]);
    }

    /// The accesses of one command happen at once, so all are checked before any is recorded.
    fn replay_call(&mut self, name: &'static str, executor: Executor, accesses: &[ResourceAccess]) {
        for access in accesses {
            let kind = access.region.resource.kind;
            self.check(name, &access.region, |state| state.check_access(executor, access.usage, kind));
        }
        let reads = accesses.iter().filter(|access| !access.usage.writes());
        let writes = accesses.iter().filter(|access| access.usage.writes());
        for access in reads.chain(writes) {
            let prior = PriorAccess::new(Step { name, position: self.position }, executor, access.usage);
            for state in self.ranges_of(&access.region) {
                state.record_access(prior.clone());
            }
        }
    }

    fn apply_event_wait(&mut self, queue: Queue, event: usize) {
        for prior in self.prior_accesses() {
            prior.apply_event_wait(queue, event);
        }
    }

    /// With an `event`, the barrier is split: what it waits for is settled here, and what it blocks at the wait.
    fn apply_barrier(&mut self, queue: Queue, barrier: &Barrier, event: Option<usize>) {
        // A layout transition or an ownership transfer is a write that lies between the barrier's two scopes.
        let has_operation = |scope: &Scope| scope.changes_layout() || scope.transfer.is_some();
        for scope in &barrier.scopes {
            self.split_at(&scope.region);
            if has_operation(scope) {
                self.check(barrier.name, &scope.region, |state| state.check_barrier_operation(queue, scope));
            }
        }

        // An execution dependency holds for all memory, so the barrier applies to every resource.
        for (&id, ResourceState { ranges, .. }) in &mut self.resources {
            for state in ranges {
                let start = state.range.start;
                let names_this_range =
                    |scope: &Scope| scope.region.resource.id == id && scope.region.range.contains(&start);
                for prior in state.prior_accesses() {
                    prior.apply_barrier(queue, &barrier.scopes, event, names_this_range);
                }
            }
        }

        let step = Step { name: barrier.name, position: self.position };
        for scope in barrier.scopes.iter().filter(|scope| has_operation(scope)) {
            let operation = PriorAccess::barrier_operation(step, queue, scope.dst, event);
            for state in self.ranges_of(&scope.region) {
                state.record_barrier_operation(queue, scope, operation.clone());
            }
        }
    }

    /// Applies `rule` to each range of `region`, and reports its violations against the step named `later`.
    fn check(&mut self, later: &'static str, region: &Region, rule: impl Fn(&RangeState) -> Vec<Violation>) {
        let position = self.position;
        let mut hazards = Vec::new();
        for state in self.ranges_of(region) {
            for violation in rule(state) {
                let earlier = violation.earlier.unwrap_or(Step { name: "its creation", position });
                let finding = Finding {
                    fault: violation.fault,
                    resource: region.name().into(),
                    earlier: earlier.name,
                    later,
                    frames_apart: position.frame - earlier.position.frame,
                    missing: violation.missing,
                };
                hazards.push(Hazard {
                    finding,
                    region: region.part(state.range.clone()),
                    position,
                    damage: violation.damage,
                });
            }
        }
        for hazard in hazards {
            add_finding(&mut self.findings, &hazard.finding);
            self.hazards.push(hazard);
        }
    }

    /// Every access that a later one may still conflict with, in all resources.
    fn prior_accesses(&mut self) -> impl Iterator<Item = &mut PriorAccess> {
        self.resources.values_mut().flat_map(|state| &mut state.ranges).flat_map(RangeState::prior_accesses)
    }

    /// The ranges that make up `region` exactly.
    fn ranges_of(&mut self, region: &Region) -> impl Iterator<Item = &mut RangeState> {
        let ranges = &mut self.split_at(region).ranges;
        ranges.iter_mut().filter(|state| region.range.contains(&state.range.start))
    }

    /// Splits the resource's ranges, so that none straddles an end of `region`.
    fn split_at(&mut self, region: &Region) -> &mut ResourceState {
        let resource = &region.resource;
        let state = self.resources.entry(resource.id).or_insert_with(|| ResourceState::unused(resource));
        state.split(region.range.start);
        state.split(region.range.end);
        state
    }
}

/// Adds a finding to a list, unless it repeats one that is there.
pub(crate) fn add_finding(findings: &mut Vec<Finding>, finding: &Finding) {
    if !findings.iter().any(|known| known.repeats(finding)) {
        findings.push(finding.clone());
    }
}

/// The history of one resource.
struct ResourceState {
    resource: Weak<Resource>,
    /// Ranges that cover the resource, in order.
    ranges: Vec<RangeState>,
}

impl ResourceState {
    fn unused(resource: &Rc<Resource>) -> Self {
        Self { resource: Rc::downgrade(resource), ranges: vec![RangeState::new(0..resource.length)] }
    }

    /// Cuts the range that straddles `offset`, if one does. Both halves keep its history.
    fn split(&mut self, offset: u64) {
        let straddles = |state: &RangeState| state.range.start < offset && offset < state.range.end;
        let Some(index) = self.ranges.iter().position(straddles) else { return };
        let mut upper = self.ranges[index].clone();
        upper.range.start = offset;
        self.ranges[index].range.end = offset;
        self.ranges.insert(index + 1, upper);
    }
}
