//! Replays frame logs by Vulkan's synchronization rules, and reports every access that they leave unordered.
//!
//! Each resource is cut into cells with one history: a last write, and the reads since. Barriers,
//! semaphores and fences extend what is known to follow those accesses. A new access is safe if it
//! lies within that reach.

mod cell;
mod finding;
mod history;
#[cfg(test)]
mod model;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use cell::{Breach, Cell};
pub use finding::{Fault, Finding, Mend};
use history::{Agent, Past};

use super::log::{
    Barrier, Batch, Command, Event, FrameLog, Queue, Region, Resource, ResourceKind, Scope, Touch, Usage,
};
use super::masks::{Access, Layout, Stage};

#[derive(Default)]
pub struct Audit {
    resources: BTreeMap<u64, (Rc<Resource>, Vec<Cell>)>,
    frame: u64,
    findings: Vec<Finding>,
    /// Barriers to replay as if they had been dropped.
    ignored: Vec<&'static str>,
}

impl Audit {
    /// Audits consecutive frames, as if the `ignored` barriers had been dropped too.
    pub fn run(frames: &[FrameLog], ignored: &[&'static str]) -> Vec<Finding> {
        let mut audit = Self { ignored: ignored.to_vec(), ..Self::default() };
        frames.iter().for_each(|frame| audit.replay(frame));
        audit.findings
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub fn replay(&mut self, frame: &FrameLog) {
        self.frame = frame.number;
        // Forget resources that have been destroyed, so that the audit can follow a viewer for hours.
        self.resources.retain(|_, (resource, _)| Rc::strong_count(resource) > 1);
        for event in &frame.events {
            match event {
                Event::Submit(batch) => self.batch(batch),
                Event::HostWait(signal) => self.each_past(|past| past.pass_host_wait(*signal)),
                Event::HostRead(region) => self.host_access("a host read", region, Access::HOST_READ),
                Event::HostWrite(region) => self.host_access("a host write", region, Access::HOST_WRITE),
                Event::Acquire(image, signal) => {
                    let read = Past::presentation(frame.number, *signal);
                    self.cells(image).for_each(|cell| cell.record_access(read.clone()));
                }
                Event::Present(image, signal) => self.check("present", image, |cell| cell.check_present(*signal)),
            }
        }
    }

    fn batch(&mut self, batch: &Batch) {
        let queue = batch.queue;
        self.each_past(|past| {
            past.pass_submission(queue);
            batch.waits.iter().for_each(|(signal, stage)| past.pass_wait(queue, *signal, *stage));
        });
        for command in &batch.commands {
            match command {
                Command::Pass(pass) => {
                    pass.calls.iter().for_each(|call| self.call(pass.name, Agent::Queue(queue), call))
                }
                Command::Barrier(barrier) if barrier.dropped || self.ignored.contains(&barrier.name) => {}
                Command::Barrier(barrier) => self.barrier(queue, barrier),
            }
        }
        for (signal, stage) in &batch.signals {
            self.each_past(|past| past.pass_signal(queue, *signal, *stage));
        }
    }

    fn host_access(&mut self, name: &'static str, region: &Region, access: Access) {
        let usage = Usage { stage: Stage::HOST, access, layout: Layout::UNDEFINED };
        self.call(name, Agent::Host, &[Touch { role: "mapping", region: region.clone(), usage }]);
    }

    /// The operands of one command happen at once, so all are checked before any is recorded.
    fn call(&mut self, name: &'static str, agent: Agent, touches: &[Touch]) {
        for Touch { region, usage, .. } in touches {
            let exclusive = matches!(region.resource.kind, ResourceKind::Buffer | ResourceKind::Image);
            self.check(name, region, |cell| cell.check_access(agent, *usage, exclusive));
        }
        let (writes, reads): (Vec<_>, Vec<_>) = touches.iter().partition(|touch| touch.usage.writes());
        for Touch { region, usage, .. } in reads.into_iter().chain(writes) {
            let access = Past::new(name, self.frame, agent, *usage);
            self.cells(region).for_each(|cell| cell.record_access(access.clone()));
        }
    }

    fn barrier(&mut self, queue: Queue, barrier: &Barrier) {
        let operates = |scope: &Scope| scope.changes_layout() || scope.transfer.is_some();
        for scope in &barrier.scopes {
            self.split_at(&scope.region);
            if operates(scope) {
                self.check(barrier.name, &scope.region, |cell| cell.check_operation(queue, scope));
            }
        }
        for (id, (_, cells)) in &mut self.resources {
            for cell in cells {
                let start = cell.range.start;
                let covers = |scope: &Scope| scope.region.resource.id == *id && scope.region.range.contains(&start);
                cell.history().for_each(|past| past.pass_barrier(queue, &barrier.scopes, covers));
            }
        }
        for scope in barrier.scopes.iter().filter(|scope| operates(scope)) {
            let operation = Past::barrier_operation(barrier.name, self.frame, queue, scope.dst);
            self.cells(&scope.region).for_each(|cell| cell.record_operation(queue, scope, operation.clone()));
        }
    }

    fn check(&mut self, later: &'static str, region: &Region, rule: impl Fn(&Cell) -> Vec<Breach>) {
        let breaches: Vec<_> = self.cells(region).flat_map(|cell| rule(cell)).collect();
        for Breach { fault, earlier, mend } in breaches {
            let (earlier, frame) = earlier.unwrap_or(("its creation", self.frame));
            let frames_apart = self.frame - frame;
            let finding = Finding { fault, resource: region.name().into(), earlier, later, frames_apart, mend };
            if !self.findings.iter().any(|known| known.repeats(&finding)) {
                self.findings.push(finding);
            }
        }
    }

    fn each_past(&mut self, update: impl FnMut(&mut Past)) {
        self.resources.values_mut().flat_map(|(_, cells)| cells).flat_map(Cell::history).for_each(update);
    }

    /// The cells that make up `region` exactly.
    fn cells(&mut self, region: &Region) -> impl Iterator<Item = &mut Cell> {
        self.split_at(region).iter_mut().filter(|cell| region.range.contains(&cell.range.start))
    }

    fn split_at(&mut self, region: &Region) -> &mut Vec<Cell> {
        let resource = &region.resource;
        let untouched = || (resource.clone(), vec![Cell::new(0..resource.length)]);
        let (_, cells) = self.resources.entry(resource.id).or_insert_with(untouched);
        for cut in [region.range.start, region.range.end] {
            if let Some(index) = cells.iter().position(|cell| cell.range.start < cut && cut < cell.range.end) {
                cells.insert(index, cells[index].clone());
                cells[index].range.end = cut;
                cells[index + 1].range.start = cut;
            }
        }
        cells
    }
}
