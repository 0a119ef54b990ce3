//! Finds mask bits that no neighbouring access needs. They cost nothing in correctness, and may cost overlap.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::log::{Barrier, Batch, Command, Event, FrameLog, Queue, Region, Scope};
use super::masks::{Access, Stage, WRITES, vulkan_name};

/// One mask of a barrier that has more bits than it needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct WideMask {
    barrier: &'static str,
    resource: String,
    /// Which mask it is: `src_stage`, `src_access`, `dst_stage` or `dst_access`.
    mask: &'static str,
    /// The bits that nothing needs.
    spare: String,
}

impl fmt::Display for WideMask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { barrier, resource, mask, spare } = self;
        write!(f, "wide mask on {resource}: nothing beside {barrier} needs {spare} in {mask}")
    }
}

/// A stage mask and an access mask.
#[derive(Clone, Copy, Default)]
struct Masks {
    stage: Stage,
    access: Access,
}

impl Masks {
    fn add(&mut self, stage: Stage, access: Access) {
        self.stage |= stage;
        self.access |= access;
    }
}

/// The source or destination side of a barrier on one resource, over all the times that it was recorded.
#[derive(Default)]
struct BarrierSide {
    /// The bits that the barrier states.
    stated: Masks,
    /// The bits that the accesses on this side need.
    needed: Masks,
}

impl BarrierSide {
    fn spare(&self) -> Masks {
        Masks { stage: self.stated.stage & !self.needed.stage, access: self.stated.access & !self.needed.access }
    }
}

#[derive(Default)]
struct BarrierSides {
    src: BarrierSide,
    dst: BarrierSide,
}

/// One entry in the history of a resource.
enum HistoryEntry<'a> {
    Access { region: &'a Region, masks: Masks },
    Barrier { barrier: &'a Barrier, queue: Queue, scope: &'a Scope },
}

/// A bit is spare if no recording of its barrier, in any of these frames, needs it.
pub(crate) fn wide_masks(frames: &[FrameLog]) -> Vec<WideMask> {
    let mut wide = Vec::new();
    for (barrier, resources) in measure_barriers(frames) {
        for (resource, sides) in resources {
            let src = sides.src.spare();
            let dst = sides.dst.spare();
            let spare_bits = [
                ("src_stage", vulkan_name(src.stage)),
                ("src_access", vulkan_name(src.access)),
                ("dst_stage", vulkan_name(dst.stage)),
                ("dst_access", vulkan_name(dst.access)),
            ];
            for (mask, spare) in spare_bits {
                if spare != "NONE" {
                    wide.push(WideMask { barrier, resource: resource.into(), mask, spare });
                }
            }
        }
    }
    wide
}

/// The stated and the needed masks, by the barrier's name and then by the resource's.
fn measure_barriers(frames: &[FrameLog]) -> BTreeMap<&'static str, BTreeMap<&str, BarrierSides>> {
    let mut barriers: BTreeMap<&'static str, BTreeMap<&str, BarrierSides>> = BTreeMap::new();
    for history in Histories::of(frames).by_resource.values() {
        for (index, entry) in history.iter().enumerate() {
            let HistoryEntry::Barrier { barrier, queue, scope } = *entry else { continue };
            let sides = barriers.entry(barrier.name).or_default().entry(scope.region.name()).or_default();

            // A side with no access beside it says nothing about its masks. `proof` asks whether it is needed at all.
            let before = neighbours(history[..index].iter().rev(), queue, &scope.region, Barrier::has_first_scope);
            if barrier.has_first_scope() && !before.accesses.stage.is_empty() {
                sides.src.stated.add(scope.src.stage, scope.src.access);
                // Only writes need to be made available.
                sides.src.needed.add(before.accesses.stage, before.accesses.access & WRITES);
                // A stage may also be there to form a chain with the previous barrier.
                if let Some(previous) = before.barrier {
                    sides.src.needed.stage |= previous.dst.stage;
                }
            }
            let after = neighbours(history[index + 1..].iter(), queue, &scope.region, Barrier::has_second_scope);
            if barrier.has_second_scope() && !after.accesses.stage.is_empty() {
                sides.dst.stated.add(scope.dst.stage, scope.dst.access);
                sides.dst.needed.add(after.accesses.stage, after.accesses.access);
            }
        }
    }
    barriers
}

/// What lies on one side of a barrier.
struct Neighbours<'a> {
    /// The union of the accesses to the barrier's region, up to `barrier`.
    accesses: Masks,
    /// The nearest other barrier on the same queue that names all of that region.
    barrier: Option<&'a Scope>,
}

/// Walks `entries`, which lead away from a barrier on `guarded`. A split barrier takes over only at its far half, which
/// `takes_over` tells, since it orders nothing that stands between the two.
fn neighbours<'a>(
    entries: impl Iterator<Item = &'a HistoryEntry<'a>>,
    barrier_queue: Queue,
    guarded: &Region,
    takes_over: fn(&Barrier) -> bool,
) -> Neighbours<'a> {
    let mut accesses = Masks::default();
    for entry in entries {
        match *entry {
            HistoryEntry::Access { region, masks } if region.overlaps(guarded) => {
                accesses.add(masks.stage, masks.access)
            }
            HistoryEntry::Barrier { barrier, queue, scope }
                if takes_over(barrier) && queue == barrier_queue && scope.region.contains(guarded) =>
            {
                return Neighbours { accesses, barrier: Some(scope) };
            }
            _ => {}
        }
    }
    Neighbours { accesses, barrier: None }
}

/// The accesses and barriers of each resource in submission order, by the resource's id.
#[derive(Default)]
struct Histories<'a> {
    by_resource: BTreeMap<u64, Vec<HistoryEntry<'a>>>,
}

impl<'a> Histories<'a> {
    fn of(frames: &'a [FrameLog]) -> Self {
        let mut histories = Self::default();
        let mut last_acquire = None;
        for event in frames.iter().flat_map(|frame| &frame.events) {
            match event {
                Event::HostRead(region) => histories.add_access(region, Stage::HOST, Access::HOST_READ),
                Event::Acquire { .. } => last_acquire = Some(event),
                Event::Submit(batch) => {
                    // A barrier on a swapchain image chains with the wait for it, as if that stage had read it.
                    if let Some(Event::Acquire { image, signal }) = last_acquire {
                        for wait in batch.waits.iter().filter(|wait| wait.signal == *signal) {
                            histories.add_access(image, wait.stage, Access::NONE);
                        }
                    }
                    histories.add_commands(batch);
                }
                Event::HostWait(_) | Event::HostWrite(_) | Event::Present { .. } => {}
            }
        }
        histories
    }

    fn add_commands(&mut self, batch: &'a Batch) {
        for command in &batch.commands {
            match command {
                Command::Pass(pass) => {
                    for access in pass.accesses() {
                        self.add_access(&access.region, access.usage.stage, access.usage.access);
                    }
                }
                Command::Barrier(barrier) => {
                    for scope in &barrier.scopes {
                        self.add(&scope.region, HistoryEntry::Barrier { barrier, queue: batch.queue, scope });
                    }
                }
            }
        }
    }

    fn add_access(&mut self, region: &'a Region, stage: Stage, access: Access) {
        self.add(region, HistoryEntry::Access { region, masks: Masks { stage, access } });
    }

    fn add(&mut self, region: &Region, entry: HistoryEntry<'a>) {
        self.by_resource.entry(region.resource.id).or_default().push(entry);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixtures::*;
    use crate::analysis::log::Usage;

    fn spare_bits(src: Usage, dst: Usage) -> Vec<(&'static str, String)> {
        let data = buffer("data");
        let steps = [pass("fill", &data, WRITE), barrier("between", &data, src, dst), pass("use", &data, READ)];
        wide_masks(&frame([graphics(1, steps)])).into_iter().map(|wide| (wide.mask, wide.spare)).collect()
    }

    #[test]
    fn exact_masks_pass() {
        assert_eq!(spare_bits(WRITE, READ), []);
    }

    #[test]
    fn what_stands_between_the_halves_of_a_split_barrier_needs_none_of_its_bits() {
        let data = buffer("data");
        let both = usage(Stage::COMPUTE_SHADER | Stage::COPY, Access::NONE);
        let [set, wait] = split_barrier("split", 0, &data, both, EXECUTE);
        let copy = pass("copy", &data, usage(Stage::COPY, Access::TRANSFER_READ));
        let steps = [pass("use", &data, READ), set, copy, wait, pass("fill", &data, WRITE)];
        let wide = wide_masks(&frame([graphics(1, steps)]));
        assert_eq!(Vec::from_iter(wide.iter().map(|wide| (wide.mask, &*wide.spare))), [("src_stage", "COPY")]);
    }

    #[test]
    fn each_spare_bit_is_named() {
        let src = usage(Stage::ALL_COMMANDS, Access::SHADER_STORAGE_WRITE | Access::SHADER_STORAGE_READ);
        let dst = usage(Stage::COMPUTE_SHADER | Stage::FRAGMENT_SHADER, Access::MEMORY_READ);
        let expected = [
            ("src_stage", "ALL_COMMANDS"),
            ("src_access", "SHADER_STORAGE_READ"),
            ("dst_stage", "FRAGMENT_SHADER"),
            ("dst_access", "MEMORY_READ"),
        ];
        assert_eq!(spare_bits(src, dst), expected.map(|(mask, spare)| (mask, spare.to_string())));
    }
}
