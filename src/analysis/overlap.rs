//! The passes that could run at the same time, and what stops them.
//!
//! Two passes could overlap if neither depends on the other. A barrier stops them all the same when it stands between
//! them and its stage masks take in both, since an execution dependency knows nothing of resources.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::dependencies::Dependencies;
use super::log::{Barrier, Command, FrameLog, Half, Pass, Queue, Signal, Split};
use super::masks::{Stage, expand_stages, first_sync_scope, second_sync_scope};
use super::timeline::GapCause;

/// Only this many of a frame's costliest passes are paired, which bounds the work in a frame of thousands.
const MAX_CANDIDATES: usize = 64;

/// What holds a pass back until an earlier one has finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Obstacle {
    /// The two are neighbours, and a barrier stands between them.
    Barrier,
    /// Other passes are recorded between the two, with barriers of their own, so one of the two would have to move.
    Order,
    /// The later pass is in or after a batch that waits for the earlier one's queue.
    Semaphore,
}

/// Two passes of one frame that do not depend on each other, and yet cannot overlap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SerialPair {
    /// The name of the earlier pass.
    pub first: String,
    /// The name of the later pass.
    pub second: String,
    /// What sort of thing stops them.
    pub stopped_by: Obstacle,
    /// The name of the first barrier that orders the two, or of the batch that waits for the semaphore.
    pub at: String,
}

impl SerialPair {
    /// What stops the two, in words.
    pub fn obstacle(&self) -> String {
        let at = &self.at;
        match self.stopped_by {
            Obstacle::Barrier => format!("the barrier {at}"),
            Obstacle::Order => format!("their order; the first barrier is {at}"),
            Obstacle::Semaphore => format!("a semaphore: {at}"),
        }
    }
}

/// The serial pairs of a frame, each with the most that overlapping them could save, in the unit of `costs`.
/// That is the cost of the shorter pass. A pass's cost is given out only once, to the pairs with most at stake.
pub(super) fn serial_pairs(log: &FrameLog, costs: &[f64]) -> Vec<(SerialPair, f64)> {
    let names: Vec<_> = log.passes().map(|pass| pass.name).collect();
    let mut candidates = Vec::from_iter(0..costs.len());
    candidates.sort_by(|&a, &b| costs[b].total_cmp(&costs[a]));
    candidates.truncate(MAX_CANDIDATES);

    let dependencies = Dependencies::of(log);
    let mut found = Vec::new();
    for &first in &candidates {
        let depends = dependencies.dependents_of(first);
        let mut holds = holds_after(log, first);
        for &second in candidates.iter().filter(|&&second| !depends[second]) {
            if let Some(hold) = holds[second].take() {
                found.push(Candidate { first, second, hold });
            }
        }
    }
    // Among pairs with equal stakes the nearest comes first, since that is the easiest to bring together.
    let stake = |pair: &Candidate, costs: &[f64]| costs[pair.first].min(costs[pair.second]);
    found.sort_by_key(|pair| pair.second - pair.first);
    found.sort_by(|a, b| stake(b, costs).total_cmp(&stake(a, costs)));

    let mut unspent = costs.to_vec();
    let mut pairs = Vec::new();
    for pair in found {
        let at_stake = stake(&pair, &unspent);
        if at_stake > 0.0 {
            unspent[pair.first] -= at_stake;
            unspent[pair.second] -= at_stake;
            let first = names[pair.first].into();
            let second = names[pair.second].into();
            pairs.push((SerialPair { first, second, stopped_by: pair.hold.obstacle, at: pair.hold.at }, at_stake));
        }
    }
    pairs
}

struct Candidate {
    first: usize,
    second: usize,
    hold: Hold,
}

/// Why a pass waits for an earlier one.
struct Hold {
    obstacle: Obstacle,
    at: String,
}

/// A link in a chain of execution dependencies: the stages that it blocks, and the command that makes it.
struct Link {
    blocked: Stage,
    cause: GapCause,
}

/// Follows the chains of execution dependencies from the pass `source`, and tells for each pass what makes it wait.
fn holds_after(log: &FrameLog, source: usize) -> Vec<Option<Hold>> {
    let mut holds = Vec::new();
    let mut source_queue = None;
    // For each queue, the stages that a barrier must wait for to continue a chain, and the links so far.
    let mut chained = [Stage::NONE; 2];
    let mut links: [Vec<Link>; 2] = Default::default();
    let mut later_signals: Vec<Signal> = Vec::new();
    // By its event, what each split barrier will block. That depends on the chains as they were at its set.
    let mut blocked_at_waits = HashMap::new();
    for batch in log.batches() {
        let chained = &mut chained[batch.queue as usize];
        let links = &mut links[batch.queue as usize];
        for wait in &batch.waits {
            if later_signals.iter().any(|signal| signal.precedes(wait.signal)) {
                let blocked = second_sync_scope(wait.stage);
                let cause = GapCause::Semaphore { batch: batch.name, semaphore: wait.signal.semaphore };
                *chained |= blocked;
                links.push(Link { blocked, cause });
            }
        }
        for command in &batch.commands {
            match command {
                Command::Barrier(barrier) if barrier.dropped => {}
                Command::Barrier(barrier) => {
                    let blocked = match barrier.split {
                        None => blocked_by(barrier, *chained),
                        Some(Split { half: Half::Set, event }) => {
                            blocked_at_waits.insert(event, blocked_by(barrier, *chained));
                            Stage::NONE
                        }
                        Some(Split { half: Half::Wait, event }) => blocked_at_waits.remove(&event).unwrap_or_default(),
                    };
                    if !blocked.is_empty() {
                        *chained |= blocked;
                        links.push(Link { blocked, cause: GapCause::Barriers(vec![barrier.name]) });
                    }
                }
                Command::Pass(pass) if holds.len() == source => {
                    source_queue = Some(batch.queue);
                    *chained = stages_of(pass);
                    holds.push(None);
                }
                Command::Pass(pass) => {
                    let placement =
                        Placement { queue: batch.queue, source_queue, follows_at_once: holds.len() == source + 1 };
                    holds.push(hold_on(pass, links, &placement));
                }
            }
        }
        if !chained.is_empty() {
            later_signals.extend(batch.signals.iter().map(|operation| operation.signal));
        }
    }
    holds
}

/// The stages that a barrier adds to a chain which has reached the stages `chained`.
fn blocked_by(barrier: &Barrier, chained: Stage) -> Stage {
    let mut blocked = Stage::NONE;
    for scope in &barrier.scopes {
        if first_sync_scope(scope.src.stage).intersects(chained) {
            blocked |= second_sync_scope(scope.dst.stage);
        }
    }
    blocked
}

/// Where a pass stands in relation to the source of a chain.
struct Placement {
    queue: Queue,
    source_queue: Option<Queue>,
    follows_at_once: bool,
}

fn hold_on(pass: &Pass, links: &[Link], placement: &Placement) -> Option<Hold> {
    let stages = stages_of(pass);
    let link = links.iter().find(|link| link.blocked.intersects(stages))?;
    if placement.source_queue != Some(placement.queue) {
        // On another queue, every chain starts with the wait for a semaphore.
        return Some(Hold { obstacle: Obstacle::Semaphore, at: links[0].cause.name() });
    }
    let obstacle = if placement.follows_at_once { Obstacle::Barrier } else { Obstacle::Order };
    Some(Hold { obstacle, at: link.cause.name() })
}

fn stages_of(pass: &Pass) -> Stage {
    expand_stages(pass.accesses().fold(Stage::NONE, |stages, access| stages | access.usage.stage))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixtures::*;
    use crate::analysis::log::{Event, SemaphoreOperation};
    use crate::analysis::masks::Access;

    fn pairs(events: impl Into<Vec<Event>>, costs: &[f64]) -> Vec<String> {
        let describe = |(pair, stake): (SerialPair, f64)| {
            format!("{} and {}: {:?} at {}, {stake}", pair.first, pair.second, pair.stopped_by, pair.at)
        };
        serial_pairs(&frame(events)[0], costs).into_iter().map(describe).collect()
    }

    #[test]
    fn a_barrier_stops_the_passes_whose_stages_it_names() {
        let left = buffer("left");
        let right = buffer("right");
        let copy = usage(Stage::COPY, Access::TRANSFER_WRITE);
        let with = |between, second| [graphics(1, [pass("a", &left, WRITE), between, pass("b", &right, second)])];
        let on_left = || barrier("on-left", &left, WRITE, READ);
        assert_eq!(pairs(with(on_left(), WRITE), &[3.0, 2.0]), ["a and b: Barrier at on-left, 2"]);
        assert!(pairs(with(on_left(), copy), &[3.0, 2.0]).is_empty());
        assert!(pairs(with(barrier("after-a-copy", &left, copy, READ), WRITE), &[3.0, 2.0]).is_empty());
    }

    #[test]
    fn a_pass_between_the_halves_of_a_split_barrier_overlaps_both_its_neighbours() {
        let data = buffer("data");
        let [set, wait] = split_barrier("split", 0, &data, WRITE, READ);
        let between = pass("between", &buffer("alone"), WRITE);
        let commands = [pass("a", &data, WRITE), set, between, wait, pass("b", &data, READ)];
        assert!(pairs([graphics(1, commands.clone())], &[1.0; 3]).is_empty());
        let [a, set, between, wait, b] = commands;
        assert_eq!(pairs([graphics(1, [a, between, set, wait, b])], &[1.0; 3]), ["between and b: Barrier at split, 1"]);
    }

    #[test]
    fn dependent_passes_are_no_pair_and_no_time_is_at_stake_twice() {
        let chain = buffer("chain");
        let alone = buffer("alone");
        let commands = [
            pass("a", &chain, WRITE),
            barrier("a-to-b", &chain, WRITE, READ),
            pass("b", &chain, READ),
            barrier("before-c", &alone, READ, WRITE),
            pass("c", &alone, WRITE),
        ];
        let expected = ["a and c: Order at a-to-b, 4", "b and c: Barrier at before-c, 1"];
        assert_eq!(pairs([graphics(1, commands)], &[4.0, 3.0, 5.0]), expected);
    }

    #[test]
    fn a_semaphore_holds_back_its_whole_batch_and_no_earlier_one() {
        let wait = SemaphoreOperation { signal: timeline(Queue::Compute, 1), stage: Stage::COMPUTE_SHADER };
        let events = [
            batch(Queue::Compute, 1, &[], [pass("simulate", &buffer("sprites"), WRITE)]),
            graphics(1, [pass("free", &buffer("shadows"), WRITE)]),
            batch(Queue::Graphics, 2, &[wait], [pass("held", &buffer("color"), WRITE)]),
        ];
        assert_eq!(pairs(events, &[2.0, 9.0, 1.0]), ["simulate and held: Semaphore at `batch` waits for compute, 1"]);
    }
}
