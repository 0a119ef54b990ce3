//! Checks the audit against a brute-force model on random programs.
//!
//! The model keeps no running state. For every pair of conflicting accesses it searches the whole
//! program for a chain of dependencies, written out from the specification's definitions.

use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{Audit, Fault, Finding, Mend};
use crate::analysis::fixtures::*;
use crate::analysis::log::{Event, Queue, Region, ResourceKind, Usage};
use crate::analysis::masks::{Access, Layout, STORAGE_READ_WRITE, Stage, WRITES};

const USES: [Usage; 9] = [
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
/// Each stage, with one that is logically later.
const ORDER: [(Stage, Stage); 4] = [
    (Stage::DRAW_INDIRECT, Stage::COMPUTE_SHADER),
    (Stage::DRAW_INDIRECT, Stage::VERTEX_SHADER),
    (Stage::DRAW_INDIRECT, Stage::FRAGMENT_SHADER),
    (Stage::VERTEX_SHADER, Stage::FRAGMENT_SHADER),
];

/// Each step is a batch of its own, which signals its place in the program on its queue's timeline.
/// Cells 0 and 1 are halves of a buffer; cells 2 and 3 are the mip levels of an image.
#[derive(Clone, Debug)]
enum Step {
    Access(Queue, Range<u64>, Usage),
    /// With `true`, it also discards and changes the layout of the image.
    Barrier(Queue, Range<u64>, Usage, Usage, bool),
    /// A queue waits for the step so many places back.
    Wait(Queue, usize, Stage),
    Fence(usize),
}

fn steps() -> impl Strategy<Value = Step> {
    // The image stays on the graphics queue, since ownership is outside the model.
    let place = || {
        let buffer = (select(&Queue::ALL[..]), select(vec![0..1, 1..2, 0..2]));
        prop_oneof![2 => buffer, 1 => (Just(Queue::Graphics), select(vec![2..3, 3..4, 2..4]))]
    };
    let masks = || {
        let union = |uses: Vec<Usage>| uses.iter().fold(NOTHING, |a, b| usage(a.stage | b.stage, a.access | b.access));
        let some = move || prop::collection::vec(select(&USES[..]), 0..4).prop_map(union);
        prop_oneof![3 => some(), 1 => some().prop_map(|masks| usage(masks.stage, Access::NONE))]
    };
    prop_oneof![
        10 => (place(), select(&USES[..])).prop_map(|((queue, cells), usage)| Step::Access(queue, cells, usage)),
        10 => (place(), masks(), masks(), any::<bool>()).prop_map(|((queue, cells), src, dst, discard)| {
            let discard = discard && cells.start >= 2;
            Step::Barrier(queue, cells, src, dst, discard)
        }),
        2 => (select(&Queue::ALL[..]), 1..5usize, select(&STAGES[..])).prop_map(|(q, back, at)| Step::Wait(q, back, at)),
        1 => (1..9usize).prop_map(Step::Fence),
    ]
}

fn no_later(stage: Stage, mask: Stage) -> bool {
    mask.contains(stage) || ORDER.iter().any(|(early, late)| *early == stage && mask.contains(*late))
}

fn no_earlier(stage: Stage, mask: Stage) -> bool {
    mask.contains(stage) || ORDER.iter().any(|(early, late)| *late == stage && mask.contains(*early))
}

struct Program(Vec<Step>);

impl Program {
    fn queue(&self, index: usize) -> Option<Queue> {
        match self.0[index] {
            Step::Access(queue, ..) | Step::Barrier(queue, ..) | Step::Wait(queue, ..) => Some(queue),
            Step::Fence(_) => None,
        }
    }

    /// The batch that a wait or a fence waits for.
    fn awaited(&self, index: usize) -> Option<(usize, Queue)> {
        let (Step::Wait(_, back, _) | Step::Fence(back)) = self.0[index] else { return None };
        index.checked_sub(back).and_then(|awaited| Some((awaited, self.queue(awaited)?)))
    }

    /// Whether the dependency at `link` waits for `stage` of a command at `index` on `queue`.
    fn waits_for(&self, link: usize, index: usize, queue: Queue, stage: Stage) -> bool {
        match &self.0[link] {
            Step::Barrier(on, _, src, ..) => index < link && *on == queue && no_later(stage, src.stage),
            _ => self.awaited(link).is_some_and(|(awaited, on)| index <= awaited && on == queue),
        }
    }

    /// Whether the dependency at `link` holds back `stage` of a command at `index` on `queue`.
    fn holds_back(&self, link: usize, index: usize, queue: Queue, stage: Stage) -> bool {
        link <= index
            && match self.0[link] {
                Step::Barrier(on, _, _, Usage { stage: mask, .. }, _) | Step::Wait(on, _, mask) => {
                    on == queue && no_earlier(stage, mask)
                }
                Step::Fence(_) => true,
                Step::Access(..) => false,
            }
    }

    /// Whether some stage lies in the second scope of `first` and in the first scope of `second`.
    fn chains(&self, first: usize, second: usize) -> bool {
        let meet = |index, queue, stage| {
            self.holds_back(first, index, queue, stage) && self.waits_for(second, index, queue, stage)
        };
        (first..second)
            .any(|index| Queue::ALL.iter().any(|queue| STAGES.iter().any(|stage| meet(index, *queue, *stage))))
    }

    /// Every dependency that is chained after one for which `starts` holds, with those.
    fn chained_from(&self, starts: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut reached: Vec<usize> = Vec::new();
        for link in 0..self.0.len() {
            if starts(link) || reached.iter().any(|earlier| self.chains(*earlier, link)) {
                reached.push(link);
            }
        }
        reached
    }

    fn is_transition(&self, index: usize, cell: u64) -> bool {
        matches!(&self.0[index], Step::Barrier(_, cells, _, _, true) if cells.contains(&cell))
    }

    fn access(&self, index: usize, cell: u64) -> Option<(Queue, Usage)> {
        match &self.0[index] {
            Step::Access(queue, cells, usage) if cells.contains(&cell) => Some((*queue, *usage)),
            _ => None,
        }
    }

    /// The dependencies that come after the write at `index` has been made available.
    fn after_flush(&self, index: usize, cell: u64) -> Vec<usize> {
        let Some((queue, write)) = self.access(index, cell) else {
            let signalled = |link| self.awaited(link).is_some_and(|(at, on)| index <= at && on == Queue::Graphics);
            return self.chained_from(|link| link == index || signalled(link));
        };
        self.chained_from(|link| {
            self.waits_for(link, index, queue, write.stage)
                && match &self.0[link] {
                    Step::Barrier(_, cells, src, ..) => {
                        cells.contains(&cell)
                            && src.stage.contains(write.stage)
                            && src.access.contains(write.access & WRITES)
                    }
                    _ => true,
                }
        })
    }

    fn sees(&self, write: usize, last: usize, cell: u64, access: Access) -> bool {
        let (queue, usage) = self.access(last, cell).unwrap();
        self.after_flush(write, cell).into_iter().any(|link| {
            self.holds_back(link, last, queue, usage.stage)
                && match &self.0[link] {
                    Step::Barrier(_, cells, _, dst, _) => {
                        cells.contains(&cell) && dst.stage.contains(usage.stage) && dst.access.contains(access)
                    }
                    _ => true,
                }
        })
    }

    /// Whether the last step is safe for one cell, given that all the steps before it are.
    fn is_safe(&self, cell: u64) -> bool {
        let last = self.0.len() - 1;
        let writes =
            |index| self.is_transition(index, cell) || self.access(index, cell).is_some_and(|at| at.1.writes());
        let write = (0..last).rev().find(|index| writes(*index));
        let mut reads = (write.map_or(0, |write| write + 1)..last)
            .filter_map(|index| self.access(index, cell).map(|(queue, read)| (index, queue, read.stage)))
            .map(|(index, queue, stage)| self.chained_from(|link| self.waits_for(link, index, queue, stage)))
            .peekable();
        let unread = write.filter(|_| reads.peek().is_none());
        if self.is_transition(last, cell) {
            let flushed = |write| self.is_transition(write, cell) || self.after_flush(write, cell).contains(&last);
            // What the host has waited for is over before the transition is even submitted.
            let orders = |link: &usize| *link == last || matches!(self.0[*link], Step::Fence(_));
            return unread.is_none_or(flushed) && reads.all(|links| links.iter().any(orders));
        }
        let Some((queue, usage)) = self.access(last, cell) else { return true };
        let laid_out = cell < 2 || (0..last).any(|index| self.is_transition(index, cell));
        let may_read = write.is_none_or(|write| self.sees(write, last, cell, usage.access & !WRITES));
        let may_write = unread.is_none_or(|write| self.sees(write, last, cell, usage.access & WRITES))
            && reads.all(|links| links.iter().any(|link| self.holds_back(*link, last, queue, usage.stage)));
        laid_out && (!usage.reads() || may_read) && (!usage.writes() || may_write)
    }

    fn audit(&self) -> Vec<Finding> {
        let (buffer, image) = (Region::new("buffer", ResourceKind::SharedBuffer, 2), image("image"));
        let locate = |cells: &Range<u64>| match cells.start {
            0 | 1 => (buffer.part(cells.clone()), Layout::UNDEFINED),
            _ => (image.part(cells.start - 2..cells.end - 2), Layout::GENERAL),
        };
        let event = |(index, step): (usize, &Step)| {
            let (value, awaited) = (index as u64, self.awaited(index).map(|(at, queue)| timeline(queue, at as u64)));
            Some(match step {
                Step::Access(queue, cells, usage) => {
                    let (region, layout) = locate(cells);
                    batch(*queue, value, &[], [pass("pass", &region, in_layout(*usage, layout))])
                }
                Step::Barrier(queue, cells, src, dst, discard) => {
                    let (region, layout) = locate(cells);
                    let src = if *discard { *src } else { in_layout(*src, layout) };
                    batch(*queue, value, &[], [barrier("barrier", &region, src, in_layout(*dst, layout))])
                }
                Step::Wait(queue, _, stage) => batch(*queue, value, awaited.map(|at| (at, *stage)).as_slice(), []),
                Step::Fence(_) => Event::HostWait(awaited?),
            })
        };
        Audit::run(&frame(self.0.iter().enumerate().filter_map(event).collect::<Vec<_>>()), &[])
    }
}

/// Grows each program a step at a time and throws away the unsafe steps, so that deep states are reached.
fn check_programs(on_unsafe: impl Fn(&Program, &[Finding])) {
    let config = Config { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let accesses = std::cell::Cell::new([0; 2]);
    let outcome = TestRunner::new(config).run(&prop::collection::vec(steps(), 40), |steps| {
        let mut program = Program(Vec::new());
        for step in steps {
            let mut counts = accesses.get();
            let is_access = matches!(step, Step::Access(..));
            program.0.push(step);
            let (safe, findings) = ((0..4).all(|cell| program.is_safe(cell)), program.audit());
            prop_assert_eq!(findings.is_empty(), safe, "{:#?} gave {:?}", program.0, findings);
            counts[usize::from(safe)] += u32::from(is_access);
            accesses.set(counts);
            if !safe {
                on_unsafe(&program, &findings);
                program.0.pop();
            }
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(accesses.get().iter().all(|count| *count > 2000), "too few unsafe or safe accesses: {accesses:?}");
}

#[test]
fn the_audit_agrees_with_the_model() {
    check_programs(|_, _| {});
}

#[test]
fn a_printed_barrier_mends_its_hazard() {
    check_programs(|program, findings| {
        let (last, before) = program.0.split_last().unwrap();
        let (Step::Access(queue, cells, _), Mend::Barrier { src, dst }) = (last, findings[0].mend) else { return };
        let on_one_queue =
            (0..before.len()).all(|index| program.access(index, cells.start).is_none_or(|(on, _)| on == *queue));
        if on_one_queue && cells.end == cells.start + 1 {
            let mend = Step::Barrier(*queue, cells.clone(), src, dst, findings[0].fault == Fault::WrongLayout);
            assert_eq!(Program([before, &[mend, last.clone()]].concat()).audit(), []);
        }
    });
}
