//! The true dependencies among the passes of one frame, and the critical path through them.
//!
//! A pass depends on an earlier one if both access the same memory and at least one of them writes it. Barriers play no
//! part here. They must order at least these pairs, and since they work on pipeline stages they always order more.

use std::collections::HashMap;

use super::log::{FrameLog, Region};

/// The dependency graph of a frame. A pass is named by its place in [`FrameLog::passes`].
pub(super) struct Dependencies {
    /// For each pass, the earlier passes that must finish first. Some that follow from others are left out.
    predecessors: Vec<Vec<usize>>,
}

/// The accesses to one resource that a later pass may still conflict with.
#[derive(Default)]
struct History<'a> {
    reads: Vec<PastAccess<'a>>,
    writes: Vec<PastAccess<'a>>,
}

#[derive(PartialEq)]
struct PastAccess<'a> {
    pass: usize,
    region: &'a Region,
}

impl Dependencies {
    pub fn of(log: &FrameLog) -> Self {
        let mut histories: HashMap<u64, History> = HashMap::new();
        let mut predecessors = Vec::new();
        for (index, pass) in log.passes().enumerate() {
            let mut earlier = Vec::new();
            for access in pass.accesses() {
                let history = histories.entry(access.region.resource.id).or_default();
                earlier.extend(overlapping(&history.writes, &access.region));
                if access.usage.writes() {
                    earlier.extend(overlapping(&history.reads, &access.region));
                }
            }
            earlier.sort_unstable();
            earlier.dedup();
            predecessors.push(earlier);

            for access in pass.accesses() {
                let history = histories.entry(access.region.resource.id).or_default();
                let past = PastAccess { pass: index, region: &access.region };
                if access.usage.writes() {
                    // Whatever conflicts with an access that this write covers also conflicts with this write.
                    history.reads.retain(|read| !access.region.contains(read.region));
                    history.writes.retain(|write| !access.region.contains(write.region));
                    history.writes.push(past);
                } else if history.reads.last() != Some(&past) {
                    history.reads.push(past);
                }
            }
        }
        Self { predecessors }
    }

    /// For each pass, whether it depends on `source`, directly or through other passes.
    pub fn dependents_of(&self, source: usize) -> Vec<bool> {
        let mut depends = vec![false; self.predecessors.len()];
        for pass in source + 1..depends.len() {
            depends[pass] = self.predecessors[pass].iter().any(|&earlier| earlier == source || depends[earlier]);
        }
        depends
    }

    /// The chain of dependent passes whose `costs` have the greatest sum, from its first pass to its last.
    pub fn critical_path(&self, costs: &[f64]) -> Vec<usize> {
        // Each pass starts when the last of its predecessors finishes, as if the device had room for all at once.
        let mut finish: Vec<f64> = Vec::new();
        let mut waits_for: Vec<Option<usize>> = Vec::new();
        for (earlier, cost) in self.predecessors.iter().zip(costs) {
            let latest = earlier.iter().copied().max_by(|&a, &b| finish[a].total_cmp(&finish[b]));
            let start = latest.map_or(0.0, |pass| finish[pass]);
            finish.push(start + cost);
            waits_for.push(latest);
        }
        let last = (0..finish.len()).max_by(|&a, &b| finish[a].total_cmp(&finish[b]));
        let mut path: Vec<usize> = std::iter::successors(last, |&pass| waits_for[pass]).collect();
        path.reverse();
        path
    }
}

fn overlapping(accesses: &[PastAccess], region: &Region) -> impl Iterator<Item = usize> {
    accesses.iter().filter(|past| past.region.overlaps(region)).map(|past| past.pass)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixtures::*;
    use crate::analysis::log::Command;

    fn dependencies(commands: impl Into<Vec<Command>>) -> Dependencies {
        Dependencies::of(&frame([graphics(1, commands)])[0])
    }

    #[test]
    fn only_accesses_that_conflict_make_a_dependency() {
        let data = buffer("data");
        let graph = dependencies([
            pass("write the low half", &data.part(0..32), WRITE),
            pass("write the high half", &data.part(32..64), WRITE),
            barrier("orders everything", &data, WRITE, READ),
            pass("read the low half", &data.part(0..32), READ),
            pass("read it all", &data, READ),
            pass("overwrite the high half", &data.part(32..64), WRITE),
        ]);
        assert_eq!(graph.predecessors, [vec![], vec![], vec![0], vec![0, 1], vec![1, 3]]);
        assert_eq!(graph.dependents_of(0), [false, false, true, true, true]);
        assert_eq!(graph.dependents_of(2), [false; 5]);
    }

    #[test]
    fn the_critical_path_is_the_costliest_chain_and_not_the_longest() {
        let chained = buffer("chained");
        let alone = buffer("alone");
        let graph = dependencies([
            pass("first", &chained, WRITE),
            pass("independent", &alone, WRITE),
            pass("second", &chained, WRITE),
            pass("third", &chained, READ),
        ]);
        assert_eq!(graph.critical_path(&[1.0, 2.5, 1.0, 1.0]), [0, 2, 3]);
        assert_eq!(graph.critical_path(&[1.0, 3.5, 1.0, 1.0]), [1]);
        assert!(dependencies([]).critical_path(&[]).is_empty());
    }
}
