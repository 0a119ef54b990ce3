//! Checks the audit against a brute-force model on random programs.
//!
//! The model keeps no running state. For every pair of conflicting accesses it searches the whole
//! program for a chain of dependencies, written out from the specification's definitions.
//!
//! A program's memory is four cells. Cells 0 and 1 are the halves of a buffer, and cells 2 and 3 are the mip levels of
//! an image. Steps are named by their index in the program.

use std::cell::Cell;
use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{Audit, Fault, Finding, MissingDependency};
use crate::analysis::fixtures::*;
use crate::analysis::log::{Batch, Event, Queue, Region, ResourceKind, SemaphoreOperation, Usage};
use crate::analysis::masks::{Access, Layout, STORAGE_READ_WRITE, Stage, WRITES};

const CELLS: u64 = 4;
const FIRST_IMAGE_CELL: u64 = 2;

const USAGES: [Usage; 9] = [
    READ,
    WRITE,
    usage(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE),
    usage(Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ),
    usage(Stage::VERTEX_SHADER, Access::SHADER_STORAGE_READ),
    usage(Stage::FRAGMENT_SHADER, Access::SHADER_STORAGE_READ),
    usage(Stage::FRAGMENT_SHADER, Access::SHADER_STORAGE_WRITE),
    usage(Stage::COPY, Access::TRANSFER_READ),
    usage(Stage::COPY, Access::TRANSFER_WRITE),
];
const STAGES: [Stage; 5] =
    [Stage::DRAW_INDIRECT, Stage::COMPUTE_SHADER, Stage::VERTEX_SHADER, Stage::FRAGMENT_SHADER, Stage::COPY];
/// Every pair of those stages in which the first is logically earlier than the second.
const LOGICAL_ORDER: [[Stage; 2]; 4] = [
    [Stage::DRAW_INDIRECT, Stage::COMPUTE_SHADER],
    [Stage::DRAW_INDIRECT, Stage::VERTEX_SHADER],
    [Stage::DRAW_INDIRECT, Stage::FRAGMENT_SHADER],
    [Stage::VERTEX_SHADER, Stage::FRAGMENT_SHADER],
];

/// Each step on a queue is a batch of its own, which signals its index on that queue's timeline.
#[derive(Clone, Debug)]
enum Step {
    Access {
        queue: Queue,
        cells: Range<u64>,
        usage: Usage,
    },
    Barrier {
        queue: Queue,
        cells: Range<u64>,
        src: Usage,
        dst: Usage,
        transitions_from_undefined: bool,
    },
    /// The wait of a split barrier, whose set came just before the step this far back.
    EventWait {
        queue: Queue,
        cells: Range<u64>,
        src: Usage,
        dst: Usage,
        steps_back: usize,
    },
    SemaphoreWait {
        queue: Queue,
        steps_back: usize,
        stage: Stage,
    },
    FenceWait {
        steps_back: usize,
    },
}

/// The image stays on the graphics queue, since ownership is outside the model.
fn any_queue_and_cells() -> impl Strategy<Value = (Queue, Range<u64>)> {
    let buffer = (select(&Queue::ALL[..]), select(vec![0..1, 1..2, 0..2]));
    let image = (Just(Queue::Graphics), select(vec![2..3, 3..4, 2..4]));
    prop_oneof![2 => buffer, 1 => image]
}

/// One side of a barrier: the union of up to three usages, at times with no access mask.
fn any_masks() -> impl Strategy<Value = Usage> {
    fn union(usages: Vec<Usage>) -> Usage {
        usages.iter().fold(NOTHING, |all, one| usage(all.stage | one.stage, all.access | one.access))
    }
    let masks = || prop::collection::vec(select(&USAGES[..]), 0..4).prop_map(union);
    let stages_alone = masks().prop_map(|masks| usage(masks.stage, Access::NONE));
    prop_oneof![3 => masks(), 1 => stages_alone]
}

fn any_step() -> impl Strategy<Value = Step> {
    let access = (any_queue_and_cells(), select(&USAGES[..]));
    let barrier = (any_queue_and_cells(), any_masks(), any_masks(), any::<bool>());
    let event_wait = (any_queue_and_cells(), any_masks(), any_masks(), 0..4usize);
    let semaphore_wait = (select(&Queue::ALL[..]), 1..5usize, select(&STAGES[..]));
    prop_oneof![
        10 => access.prop_map(|((queue, cells), usage)| Step::Access { queue, cells, usage }),
        10 => barrier.prop_map(|((queue, cells), src, dst, transitions)| {
            let transitions_from_undefined = transitions && cells.start >= FIRST_IMAGE_CELL;
            Step::Barrier { queue, cells, src, dst, transitions_from_undefined }
        }),
        3 => event_wait.prop_map(|((queue, cells), src, dst, steps_back)| {
            Step::EventWait { queue, cells, src, dst, steps_back }
        }),
        2 => semaphore_wait.prop_map(|(queue, steps_back, stage)| Step::SemaphoreWait { queue, steps_back, stage }),
        1 => (1..9usize).prop_map(|steps_back| Step::FenceWait { steps_back }),
    ]
}

fn is_in_or_before(stage: Stage, mask: Stage) -> bool {
    mask.contains(stage) || LOGICAL_ORDER.iter().any(|&[earlier, later]| earlier == stage && mask.contains(later))
}

fn is_in_or_after(stage: Stage, mask: Stage) -> bool {
    mask.contains(stage) || LOGICAL_ORDER.iter().any(|&[earlier, later]| later == stage && mask.contains(earlier))
}

/// One pipeline stage of a command, at some place in the program.
#[derive(Clone, Copy)]
struct Operation {
    index: usize,
    queue: Queue,
    stage: Stage,
}

/// A step's access to one cell.
#[derive(Clone, Copy)]
struct CellAccess {
    operation: Operation,
    usage: Usage,
}

/// The batch that a semaphore wait or a fence wait is for.
#[derive(Clone, Copy)]
struct AwaitedBatch {
    index: usize,
    queue: Queue,
}

struct Program {
    steps: Vec<Step>,
}

impl Program {
    fn awaited_batch(&self, wait: usize) -> Option<AwaitedBatch> {
        let (Step::SemaphoreWait { steps_back, .. } | Step::FenceWait { steps_back }) = self.steps[wait] else {
            return None;
        };
        let index = wait.checked_sub(steps_back)?;
        match self.steps[index] {
            Step::Access { queue, .. }
            | Step::Barrier { queue, .. }
            | Step::EventWait { queue, .. }
            | Step::SemaphoreWait { queue, .. } => Some(AwaitedBatch { index, queue }),
            Step::FenceWait { .. } => None,
        }
    }

    /// Whether `wait` is a wait for a signal that `queue` gives at or after the step `index`.
    fn awaits_step(&self, wait: usize, index: usize, queue: Queue) -> bool {
        self.awaited_batch(wait).is_some_and(|batch| index <= batch.index && batch.queue == queue)
    }

    /// The step before which a barrier's source masks apply.
    fn first_half(&self, barrier: usize) -> usize {
        match self.steps[barrier] {
            Step::EventWait { steps_back, .. } => barrier.saturating_sub(steps_back),
            _ => barrier,
        }
    }

    /// Whether the operation is in the first synchronization scope of the step `dependency`.
    fn is_in_first_scope(&self, operation: Operation, dependency: usize) -> bool {
        match self.steps[dependency] {
            Step::Barrier { queue, src, .. } | Step::EventWait { queue, src, .. } => {
                operation.index < self.first_half(dependency)
                    && queue == operation.queue
                    && is_in_or_before(operation.stage, src.stage)
            }
            _ => self.awaits_step(dependency, operation.index, operation.queue),
        }
    }

    /// Whether the operation is in the second synchronization scope of the step `dependency`.
    fn is_in_second_scope(&self, operation: Operation, dependency: usize) -> bool {
        if operation.index < dependency {
            return false;
        }
        match self.steps[dependency] {
            Step::Barrier { queue, dst: Usage { stage, .. }, .. }
            | Step::EventWait { queue, dst: Usage { stage, .. }, .. }
            | Step::SemaphoreWait { queue, stage, .. } => {
                queue == operation.queue && is_in_or_after(operation.stage, stage)
            }
            Step::FenceWait { .. } => true,
            Step::Access { .. } => false,
        }
    }

    /// Whether some operation lies in the second scope of `first` and in the first scope of `second`.
    fn form_chain(&self, first: usize, second: usize) -> bool {
        for index in first..second {
            for queue in Queue::ALL {
                for stage in STAGES {
                    let operation = Operation { index, queue, stage };
                    if self.is_in_second_scope(operation, first) && self.is_in_first_scope(operation, second) {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// The dependencies for which `starts_chain` holds, and all that are chained after them.
    fn chained_from(&self, starts_chain: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut chained: Vec<usize> = Vec::new();
        for dependency in 0..self.steps.len() {
            if starts_chain(dependency) || chained.iter().any(|&earlier| self.form_chain(earlier, dependency)) {
                chained.push(dependency);
            }
        }
        chained
    }

    fn is_transition(&self, index: usize, cell: u64) -> bool {
        match &self.steps[index] {
            Step::Barrier { cells, transitions_from_undefined, .. } => {
                *transitions_from_undefined && cells.contains(&cell)
            }
            _ => false,
        }
    }

    fn access(&self, index: usize, cell: u64) -> Option<CellAccess> {
        let Step::Access { queue, ref cells, usage } = self.steps[index] else { return None };
        let operation = Operation { index, queue, stage: usage.stage };
        cells.contains(&cell).then_some(CellAccess { operation, usage })
    }

    fn is_write(&self, index: usize, cell: u64) -> bool {
        self.is_transition(index, cell) || self.access(index, cell).is_some_and(|access| access.usage.writes())
    }

    /// Whether the step `dependency` performs an availability operation for a write to `cell`.
    fn makes_available(&self, dependency: usize, write: CellAccess, cell: u64) -> bool {
        let is_in_access_scope = match &self.steps[dependency] {
            Step::Barrier { cells, src, .. } | Step::EventWait { cells, src, .. } => {
                cells.contains(&cell)
                    && src.stage.contains(write.usage.stage)
                    && src.access.contains(write.usage.access & WRITES)
            }
            _ => true,
        };
        is_in_access_scope && self.is_in_first_scope(write.operation, dependency)
    }

    /// Whether the step `dependency` performs a visibility operation for such an access to `cell`.
    fn makes_visible(&self, dependency: usize, operation: Operation, access: Access, cell: u64) -> bool {
        let is_in_access_scope = match &self.steps[dependency] {
            Step::Barrier { cells, dst, .. } | Step::EventWait { cells, dst, .. } => {
                cells.contains(&cell) && dst.stage.contains(operation.stage) && dst.access.contains(access)
            }
            _ => true,
        };
        is_in_access_scope && self.is_in_second_scope(operation, dependency)
    }

    /// The dependencies by which the step `write` has been made available.
    fn after_availability(&self, write: usize, cell: u64) -> Vec<usize> {
        match self.access(write, cell) {
            Some(access) => self.chained_from(|dependency| self.makes_available(dependency, access, cell)),
            // The write is a layout transition, which is made available automatically.
            None => self
                .chained_from(|dependency| dependency == write || self.awaits_step(dependency, write, Queue::Graphics)),
        }
    }

    /// The dependencies that happen-after an operation.
    fn after_execution(&self, operation: Operation) -> Vec<usize> {
        self.chained_from(|dependency| self.is_in_first_scope(operation, dependency))
    }

    fn is_visible(&self, write: usize, operation: Operation, access: Access, cell: u64) -> bool {
        let dependencies = self.after_availability(write, cell);
        dependencies.into_iter().any(|dependency| self.makes_visible(dependency, operation, access, cell))
    }

    /// Whether the last step is safe for one cell, given that all the steps before it are.
    fn is_last_step_safe(&self, cell: u64) -> bool {
        let last = self.steps.len() - 1;
        let write = (0..last).rfind(|&index| self.is_write(index, cell));
        let since_write = write.map_or(0, |write| write + 1)..last;
        let reads: Vec<_> = since_write.filter_map(|index| self.access(index, cell)).collect();
        let unread_write = if reads.is_empty() { write } else { None };

        if self.is_transition(last, cell) {
            let is_available =
                |write| self.is_transition(write, cell) || self.after_availability(write, cell).contains(&last);
            // What the host has waited for is over before the transition is even submitted.
            let orders =
                |dependency: usize| dependency == last || matches!(self.steps[dependency], Step::FenceWait { .. });
            let is_over = |read: &CellAccess| self.after_execution(read.operation).into_iter().any(orders);
            return unread_write.is_none_or(is_available) && reads.iter().all(is_over);
        }

        let Some(CellAccess { operation, usage }) = self.access(last, cell) else { return true };
        let has_layout = cell < FIRST_IMAGE_CELL || (0..last).any(|index| self.is_transition(index, cell));
        let may_read = write.is_none_or(|write| self.is_visible(write, operation, usage.access & !WRITES, cell));
        let orders = |dependency| self.is_in_second_scope(operation, dependency);
        let is_over = |read: &CellAccess| self.after_execution(read.operation).into_iter().any(orders);
        let may_write = reads.iter().all(is_over)
            && unread_write.is_none_or(|write| self.is_visible(write, operation, usage.access & WRITES, cell));
        has_layout && (!usage.reads() || may_read) && (!usage.writes() || may_write)
    }

    /// Writes the program as a frame log, and runs the real audit on it.
    fn audit(&self) -> Vec<Finding> {
        let buffer = Region::new("buffer", ResourceKind::SharedBuffer, FIRST_IMAGE_CELL);
        let image = image("image");
        let region_of = |cells: &Range<u64>| match cells.start {
            ..FIRST_IMAGE_CELL => buffer.part(cells.clone()),
            _ => image.part(cells.start - FIRST_IMAGE_CELL..cells.end - FIRST_IMAGE_CELL),
        };
        let layout_of = |region: &Region| if region.is_image() { Layout::GENERAL } else { Layout::UNDEFINED };

        let halves = |index: usize| {
            let Step::EventWait { queue, ref cells, src, dst, .. } = self.steps[index] else { return None };
            let region = region_of(cells);
            let [src, dst] = [src, dst].map(|masks| in_layout(masks, layout_of(&region)));
            Some((queue, split_barrier("split", index, &region, src, dst)))
        };

        let mut events = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let set_here = (index..self.steps.len()).filter(|&wait| self.first_half(wait) == index);
            for (queue, [set, _]) in set_here.filter_map(halves) {
                events.push(Event::Submit(Batch {
                    name: "set",
                    queue,
                    waits: vec![],
                    commands: vec![set],
                    signals: vec![],
                }));
            }
            let value = index as u64;
            let awaited = self.awaited_batch(index).map(|batch| timeline(batch.queue, batch.index as u64));
            match *step {
                Step::Access { queue, ref cells, usage } => {
                    let region = region_of(cells);
                    let usage = in_layout(usage, layout_of(&region));
                    events.push(batch(queue, value, &[], [pass("pass", &region, usage)]));
                }
                Step::Barrier { queue, ref cells, src, dst, transitions_from_undefined } => {
                    let region = region_of(cells);
                    let src = if transitions_from_undefined { src } else { in_layout(src, layout_of(&region)) };
                    let dst = in_layout(dst, layout_of(&region));
                    events.push(batch(queue, value, &[], [barrier("barrier", &region, src, dst)]));
                }
                Step::EventWait { .. } => {
                    events.extend(halves(index).map(|(queue, [_, wait])| batch(queue, value, &[], [wait])))
                }
                Step::SemaphoreWait { queue, stage, .. } => {
                    let wait = awaited.map(|signal| SemaphoreOperation { signal, stage });
                    events.push(batch(queue, value, wait.as_slice(), []));
                }
                Step::FenceWait { .. } => events.extend(awaited.map(Event::HostWait)),
            }
        }
        Audit::run(&frame(events), &[])
    }
}

/// Grows each program a step at a time and throws away the unsafe steps, so that deep states are reached.
fn check_programs(on_unsafe: impl Fn(&Program, &[Finding])) {
    let config = Config { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let safe_accesses = Cell::new(0);
    let unsafe_accesses = Cell::new(0);
    let outcome = TestRunner::new(config).run(&prop::collection::vec(any_step(), 40), |steps| {
        let mut program = Program { steps: Vec::new() };
        for step in steps {
            let is_access = matches!(step, Step::Access { .. });
            program.steps.push(step);
            let is_safe = (0..CELLS).all(|cell| program.is_last_step_safe(cell));
            let findings = program.audit();
            prop_assert_eq!(findings.is_empty(), is_safe, "{:#?} gave {:?}", program.steps, findings);
            if is_access {
                let counter = if is_safe { &safe_accesses } else { &unsafe_accesses };
                counter.set(counter.get() + 1);
            }
            if !is_safe {
                on_unsafe(&program, &findings);
                program.steps.pop();
            }
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(safe_accesses.get() > 2000, "only {} accesses were safe", safe_accesses.get());
    assert!(unsafe_accesses.get() > 2000, "only {} accesses were unsafe", unsafe_accesses.get());
}

#[test]
fn the_audit_agrees_with_the_model() {
    check_programs(|_, _| {});
}

#[test]
fn a_printed_barrier_mends_its_hazard() {
    check_programs(|program, findings| {
        let last = program.steps.len() - 1;
        let Step::Access { queue, ref cells, .. } = program.steps[last] else { return };
        let MissingDependency::Barrier { src, dst } = findings[0].missing else { return };
        let mut earlier_accesses = (0..last).filter_map(|index| program.access(index, cells.start));
        let is_on_one_queue = earlier_accesses.all(|access| access.operation.queue == queue);
        if is_on_one_queue && cells.end == cells.start + 1 {
            let transitions_from_undefined = findings[0].fault == Fault::WrongLayout;
            let mut steps = program.steps.clone();
            steps.insert(last, Step::Barrier { queue, cells: cells.clone(), src, dst, transitions_from_undefined });
            assert_eq!(Program { steps }.audit(), []);
        }
    });
}
