//! Makes each hazard that the audit finds happen, by copying to its resource round the passes that race.
//!
//! | The audit's damage | What is done |
//! | --- | --- |
//! | A stale read | For that pass alone, the resource holds what it held before the last write |
//! | A lost write | After the pass, the resource goes back to what the earlier write left |
//! | An early write | What the write stored is kept, and the same read gets it in the next take |
//! | An early transition | The same read gets poison in the next take |
//! | Undefined contents | A pass reads poison, or what it wrote is poisoned |
//!
//! So a resource only ever holds poison, or what a correct frame has put there at some time. A pass that updates a
//! resource never starts from stale contents: a count that was not reset could run past the end of its list. Its
//! update is lost instead, which the same race allows.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use anyhow::Result;
use bytemuck::Pod;

use super::copies::{Copier, Snapshot};
use super::resources::{Resources, Tracked};
use crate::analysis::audit::{Damage, Hazard, Position};
use crate::analysis::log::{Barrier, Pass, Region};
use crate::gpu::barrier::Subject;
use crate::gpu::{FRAMES_IN_FLIGHT, Layout, Memory, Slice};

/// Identifies one run of a pass in every take.
#[derive(Clone, Copy, PartialEq, Eq)]
struct PassRun {
    frame_in_take: u32,
    name: &'static str,
    /// How often the pass has already run in that frame.
    repetition: u32,
}

/// A pass of a recent frame, whose reads a later write may yet overtake.
struct RecentPass {
    run: PassRun,
    reads: Vec<Read>,
}

struct Read {
    binding: &'static str,
    region: Region,
}

/// What a read gets in the next take. It goes by the binding, since the two sides of a ping-pong pair may have swapped.
struct EarlyWrite {
    reader: PassRun,
    binding: &'static str,
    range: Range<u64>,
    /// With `None`, the read gets poison.
    contents: Option<Snapshot>,
}

/// What a pass was given in place of a region's real contents, which come back after it.
struct Substitution {
    region: Region,
    real: Snapshot,
}

#[derive(Default)]
pub(super) struct WorstCase {
    /// The IDs of the resources that have had a hazard. Only those are worth a copy before each write.
    suspects: BTreeSet<u64>,
    /// By a suspect's ID, what each of its bytes or levels held before it was last written.
    before_last_write: BTreeMap<u64, Snapshot>,
    /// The regions that a late write will corrupt once their next pass has filled them.
    doomed: Vec<Region>,

    /// The hazards and the substitutions of the pass that is being recorded.
    hazards: Vec<Hazard>,
    substitutions: Vec<Substitution>,

    frame_in_take: u32,
    repetitions: HashMap<&'static str, u32>,
    recent_passes: HashMap<Position, RecentPass>,
    early_writes: Vec<EarlyWrite>,
}

impl WorstCase {
    pub fn begin_take(&mut self) {
        self.frame_in_take = 0;
    }

    pub fn forget_takes(&mut self) {
        self.early_writes.clear();
    }

    pub fn begin_frame(&mut self, number: u64, resources: &Resources) {
        self.frame_in_take += 1;
        self.repetitions.clear();
        // The host has waited for the older frames, so nothing can overtake their reads.
        self.recent_passes.retain(|position, _| position.frame + FRAMES_IN_FLIGHT as u64 > number);
        self.suspects.retain(|&id| resources.has(id));
        self.before_last_write.retain(|&id, _| resources.has(id));
    }

    /// What the host gets from a buffer whose last write is not visible to it.
    pub fn read_stale<T: Pod>(&mut self, slice: &Slice) -> Vec<T> {
        let id = slice.region.resource.id;
        self.suspects.insert(id);
        match self.before_last_write.get(&id) {
            Some(stale) => stale.buffer.whole().read_mapped(),
            None => bytemuck::zeroed_vec(slice.bytes() / size_of::<T>()),
        }
    }

    pub fn before_pass(
        &mut self,
        copier: &Copier,
        resources: &Resources,
        pass: &Pass,
        position: Position,
        mut hazards: Vec<Hazard>,
    ) -> Result<()> {
        // Poison comes last, so that no copy of stale contents covers it.
        hazards.sort_by_key(|hazard| hazard.damage == Damage::Undefined);
        let run = self.note_run(pass, position);
        self.suspects.extend(hazards.iter().map(|hazard| hazard.region.resource.id));
        self.give_early_writes(copier, resources, pass, run)?;
        for hazard in hazards.iter().filter(|hazard| !writes_to(pass, &hazard.region)) {
            let Some(resource) = resources.get(&hazard.region) else { continue };
            self.keep_real_contents(copier, resource, &hazard.region)?;
            match self.before_last_write.get(&hazard.region.resource.id) {
                Some(stale) if hazard.damage == Damage::StaleRead => {
                    copier.restore(resource, &hazard.region.range, stale);
                }
                // A resource's first hazard comes too late for a copy, so that reader gets poison too.
                _ => copier.poison(resource, &hazard.region.range)?,
            }
        }
        self.hazards = hazards;
        self.save_what_is_overwritten(copier, resources, pass)
    }

    pub fn after_pass(&mut self, copier: &Copier, resources: &Resources, pass: &Pass) -> Result<()> {
        // Two substitutions may overlap, and then only the first has the real contents.
        while let Some(Substitution { region, real }) = self.substitutions.pop() {
            if let Some(resource) = resources.get(&region) {
                copier.restore(resource, &region.range, &real);
            }
        }
        for hazard in std::mem::take(&mut self.hazards).iter().filter(|hazard| writes_to(pass, &hazard.region)) {
            let Some(resource) = resources.get(&hazard.region) else { continue };
            let range = &hazard.region.range;
            match hazard.damage {
                Damage::StaleRead | Damage::LostWrite => {
                    copier.restore(resource, range, &self.before_last_write[&hazard.region.resource.id]);
                }
                Damage::EarlyWrite { reader } => self.keep_early_write(copier, resource, &hazard.region, reader)?,
                Damage::EarlyTransition { .. } | Damage::Undefined => copier.poison(resource, range)?,
            }
        }
        for region in self.doomed.extract_if(.., |region| writes_to(pass, region)) {
            if let Some(resource) = resources.get(&region) {
                copier.poison(resource, &region.range)?;
            }
        }
        Ok(())
    }

    /// A barrier's own hazards are those of its layout transition, its release or its acquire.
    pub fn after_barrier(
        &mut self,
        copier: &Copier,
        resources: &Resources,
        barrier: &Barrier,
        hazards: &[Hazard],
    ) -> Result<()> {
        for Hazard { region, damage, .. } in hazards {
            let Some(resource) = resources.get(region) else { continue };
            let mut own_scopes = barrier.scopes.iter().filter(|scope| scope.region.overlaps(region));
            let discards = region.is_image() && own_scopes.any(|scope| scope.src.layout == Layout::UNDEFINED);
            match *damage {
                Damage::EarlyTransition { reader } => {
                    for (reader, binding) in self.reads_of(region, reader) {
                        self.replace_early_write(EarlyWrite {
                            reader,
                            binding,
                            range: region.range.clone(),
                            contents: None,
                        });
                    }
                }
                // The contents are thrown away here, so the earlier write does harm only if it lands later still.
                _ if discards => self.doomed.push(region.clone()),
                _ => copier.poison(resource, &region.range)?,
            }
        }
        Ok(())
    }

    fn note_run(&mut self, pass: &Pass, position: Position) -> PassRun {
        let repetitions = self.repetitions.entry(pass.name).or_default();
        let run = PassRun { frame_in_take: self.frame_in_take, name: pass.name, repetition: *repetitions };
        *repetitions += 1;
        let reads = pass.accesses().filter(|access| !writes_to(pass, &access.region));
        let reads = reads.map(|access| Read { binding: access.role, region: access.region.clone() }).collect();
        self.recent_passes.insert(position, RecentPass { run, reads });
        run
    }

    fn save_what_is_overwritten(&mut self, copier: &Copier, resources: &Resources, pass: &Pass) -> Result<()> {
        for access in pass.accesses().filter(|access| access.usage.writes()) {
            let id = access.region.resource.id;
            let Some(resource) = resources.get(&access.region).filter(|_| self.suspects.contains(&id)) else {
                continue;
            };
            let Some(subject) = resource.subject() else { continue };
            if let Some(snapshot) = self.before_last_write.get(&id) {
                copier.save(resource, &access.region.range, snapshot);
                continue;
            }
            let is_read_by_host = matches!(&subject, Subject::Buffer(buffer) if buffer.kind == Memory::Readback);
            let memory = if is_read_by_host { Memory::Readback } else { Memory::Device };
            let snapshot = Snapshot::new(copier.device, &subject, resource.whole.clone(), memory)?;
            copier.save(resource, &resource.whole, &snapshot);
            self.before_last_write.insert(id, snapshot);
        }
        Ok(())
    }

    fn keep_real_contents(&mut self, copier: &Copier, resource: &Tracked, region: &Region) -> Result<()> {
        if let Some(real) = take_snapshot(copier, resource, &region.range)? {
            self.substitutions.push(Substitution { region: region.clone(), real });
        }
        Ok(())
    }

    /// Gives the reads of this pass what overtook them in the last take.
    fn give_early_writes(&mut self, copier: &Copier, resources: &Resources, pass: &Pass, run: PassRun) -> Result<()> {
        let due: Vec<_> = self.early_writes.extract_if(.., |early| early.reader == run).collect();
        for EarlyWrite { binding, range, contents, .. } in due {
            let mut bound = pass.accesses().filter(|access| access.role == binding).map(|access| &access.region);
            let Some(read) = bound.find(|read| read.range.start <= range.start && range.end <= read.range.end) else {
                continue;
            };
            let Some(resource) = resources.get(read) else { continue };
            self.keep_real_contents(copier, resource, &read.part(range.clone()))?;
            let real_bytes = self.substitutions.last().map(|substitution| substitution.real.buffer.bytes());
            match contents {
                // A resize between the two takes leaves nothing that fits.
                Some(early) if Some(early.buffer.bytes()) != real_bytes => {}
                Some(early) => copier.restore(resource, &range, &early),
                None => copier.poison(resource, &range)?,
            }
        }
        Ok(())
    }

    fn keep_early_write(&mut self, copier: &Copier, resource: &Tracked, region: &Region, at: Position) -> Result<()> {
        for (reader, binding) in self.reads_of(region, at) {
            let contents = take_snapshot(copier, resource, &region.range)?;
            self.replace_early_write(EarlyWrite { reader, binding, range: region.range.clone(), contents });
        }
        Ok(())
    }

    /// The run of the pass at `position`, with each binding through which it read `region`.
    fn reads_of(&self, region: &Region, position: Position) -> Vec<(PassRun, &'static str)> {
        let Some(pass) = self.recent_passes.get(&position) else { return Vec::new() };
        let reads = pass.reads.iter().filter(|read| read.region.contains(region));
        reads.map(|read| (pass.run, read.binding)).collect()
    }

    fn replace_early_write(&mut self, new: EarlyWrite) {
        self.early_writes
            .retain(|old| old.reader != new.reader || old.binding != new.binding || old.range != new.range);
        self.early_writes.push(new);
    }
}

fn writes_to(pass: &Pass, region: &Region) -> bool {
    pass.accesses().any(|access| access.usage.writes() && access.region.overlaps(region))
}

fn take_snapshot(copier: &Copier, resource: &Tracked, range: &Range<u64>) -> Result<Option<Snapshot>> {
    let Some(subject) = resource.subject() else { return Ok(None) };
    let snapshot = Snapshot::new(copier.device, &subject, range.clone(), Memory::Device)?;
    copier.save(resource, range, &snapshot);
    Ok(Some(snapshot))
}
