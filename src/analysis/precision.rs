//! Finds mask bits that no neighbouring access needs. They cost nothing in correctness, and may cost overlap.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::log::{Command, Event, FrameLog, Queue, Region, Scope, Usage};
use super::masks::{Access, Layout, Stage, WRITES, spell};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct WideMask {
    pub barrier: &'static str,
    pub resource: String,
    /// `src_stage`, `src_access`, `dst_stage` or `dst_access`.
    pub mask: &'static str,
    pub spare: String,
}

impl fmt::Display for WideMask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "wide mask on {}: nothing beside {} needs {} in {}",
            self.resource, self.barrier, self.spare, self.mask
        )
    }
}

/// One step in the life of a resource.
enum Moment<'a> {
    Access(&'a Region, Usage),
    Barrier(&'static str, Queue, &'a Scope),
}

#[derive(Clone, Copy, Default)]
struct Masks(Stage, Access);

impl Masks {
    fn add(&mut self, stage: Stage, access: Access) {
        *self = Self(self.0 | stage, self.1 | access);
    }
}

/// One side of a barrier on one resource, over all the times that it was recorded.
#[derive(Default)]
struct Side {
    written: Masks,
    needed: Masks,
}

/// A bit is spare if no recording of its barrier, in any of these frames, needs it.
pub fn wide_masks(frames: &[FrameLog]) -> Vec<WideMask> {
    let mut barriers: BTreeMap<(&'static str, &str), [Side; 2]> = BTreeMap::new();
    for life in lives(frames).values() {
        for (index, moment) in life.iter().enumerate() {
            let Moment::Barrier(name, queue, scope) = moment else { continue };
            let [src, dst] = barriers.entry((name, scope.region.name())).or_default();
            // A side with no access beside it says nothing of its masks. Whether it is needed is for `proof`.
            let (before, earlier) = neighbours(life[..index].iter().rev(), *queue, scope);
            if !before.0.is_empty() {
                src.written.add(scope.src.stage, scope.src.access);
                src.needed.add(before.0 | earlier.map_or(Stage::NONE, |earlier| earlier.dst.stage), before.1 & WRITES);
            }
            let (after, _) = neighbours(life[index + 1..].iter(), *queue, scope);
            if !after.0.is_empty() {
                dst.written.add(scope.dst.stage, scope.dst.access);
                dst.needed.add(after.0, after.1);
            }
        }
    }
    let mut wide = Vec::new();
    for ((barrier, resource), sides) in barriers {
        let names = [["src_stage", "src_access"], ["dst_stage", "dst_access"]];
        for (Side { written, needed }, names) in sides.into_iter().zip(names) {
            let spare = [spell(written.0 & !needed.0), spell(written.1 & !needed.1)];
            for (spare, mask) in spare.into_iter().zip(names).filter(|(spare, _)| spare != "NONE") {
                wide.push(WideMask { barrier, resource: resource.into(), mask, spare });
            }
        }
    }
    wide
}

/// The accesses to a scope's region up to the next barrier on all of it, and that barrier.
fn neighbours<'a>(
    moments: impl Iterator<Item = &'a Moment<'a>>,
    queue: Queue,
    scope: &Scope,
) -> (Masks, Option<&'a Scope>) {
    let (mut masks, range) = (Masks::default(), &scope.region.range);
    for moment in moments {
        match moment {
            Moment::Access(region, usage) if region.overlaps(&scope.region) => masks.add(usage.stage, usage.access),
            Moment::Barrier(_, on, other)
                if *on == queue && other.region.range.start <= range.start && range.end <= other.region.range.end =>
            {
                return (masks, Some(other));
            }
            _ => {}
        }
    }
    (masks, None)
}

fn lives<'a>(frames: &'a [FrameLog]) -> BTreeMap<u64, Vec<Moment<'a>>> {
    let mut lives: BTreeMap<u64, Vec<Moment>> = BTreeMap::new();
    let mut note = |region: &Region, moment| lives.entry(region.resource.id).or_default().push(moment);
    let usage = |stage, access| Usage { stage, access, layout: Layout::UNDEFINED };
    let mut acquired = Vec::new();
    for event in frames.iter().flat_map(|frame| &frame.events) {
        match event {
            Event::HostRead(region) => note(region, Moment::Access(region, usage(Stage::HOST, Access::HOST_READ))),
            Event::Acquire(image, signal) => acquired = vec![(image, *signal)],
            Event::Submit(batch) => {
                // A barrier on a swapchain image chains with the wait for it, as if that stage had read it.
                for (image, signal) in &acquired {
                    for (_, stage) in batch.waits.iter().filter(|(awaited, _)| awaited == signal) {
                        note(image, Moment::Access(image, usage(*stage, Access::NONE)));
                    }
                }
                for command in &batch.commands {
                    match command {
                        Command::Pass(pass) => {
                            pass.touches().for_each(|at| note(&at.region, Moment::Access(&at.region, at.usage)));
                        }
                        Command::Barrier(barrier) => {
                            for scope in &barrier.scopes {
                                note(&scope.region, Moment::Barrier(barrier.name, batch.queue, scope));
                            }
                        }
                    }
                }
            }
            _ => {}
        }
    }
    lives
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixtures::*;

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
