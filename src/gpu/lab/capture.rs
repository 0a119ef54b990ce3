//! Copies resources to the host, just before or after a pass. The log says which, so a pass needs no code for it.

use std::ops::Range;

use anyhow::Result;

use super::copies::{Copier, Snapshot};
use super::resources::{Resources, Tracked};
use crate::analysis::contents::{BoundRange, BufferContents, Contents, ImageContents, Level};
use crate::analysis::log::{Pass, ResourceAccess, names_resource};
use crate::analysis::texels::TexelLayout;
use crate::gpu::Memory;
use crate::gpu::barrier::Subject;

/// When a resource is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// As the pass finds it. In the worst case, that includes the stale contents or the poison that the pass reads.
    Before,
    /// As the pass leaves it.
    After,
}

/// Which resources are copied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The one of this name, whether or not the pass uses it. The name of one of the pass's bindings will also do.
    Named(String),
    /// All that the pass reads, placeholders aside.
    Read,
    /// All that the pass writes.
    Written,
}

/// What to copy to the host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaptureRequest {
    /// The name of the pass.
    pub pass: String,
    /// Which of the pass's runs in a frame, from 0. With `None` it is the last.
    pub run: Option<usize>,
    /// Which side of the pass.
    pub moment: Moment,
    /// Which resources.
    pub resources: Selection,
}

/// One resource, as it was at the moment that a request names.
#[derive(Clone, Debug)]
pub struct Capture {
    /// The name of the resource.
    pub resource: String,
    /// The number of the frame.
    pub frame: u64,
    /// The bytes or mip levels of the pass's access, if it has one. A write comes before a read.
    pub accessed: Option<Range<u64>>,
    /// All that the resource held.
    pub contents: Contents,
}

#[derive(Default)]
pub(super) struct Captures {
    frame: u64,
    requests: Vec<OpenRequest>,
}

struct OpenRequest {
    request: CaptureRequest,
    /// How often its pass has run in this frame.
    runs: usize,
    copies: Vec<PendingCopy>,
}

/// A capture that the device may still be copying.
struct PendingCopy {
    resource: String,
    frame: u64,
    accessed: Option<Range<u64>>,
    subject: Subject,
    snapshot: Snapshot,
    /// For each mip level, or for the one buffer, whether it held anything.
    is_written: Vec<bool>,
    bound_ranges: Vec<BoundRange>,
}

impl Captures {
    pub fn add(&mut self, request: CaptureRequest) {
        self.requests.push(OpenRequest { request, runs: 0, copies: Vec::new() });
    }

    pub fn begin_frame(&mut self, number: u64) {
        self.frame = number;
        for open in &mut self.requests {
            open.runs = 0;
        }
    }

    /// Records the copies that are due at this moment. They replace those from an earlier run of the pass.
    pub fn copy(&mut self, copier: &Copier, resources: &Resources, pass: &Pass, moment: Moment) -> Result<()> {
        for OpenRequest { request, runs, copies } in &mut self.requests {
            if request.pass != pass.name || request.moment != moment {
                continue;
            }
            *runs += 1;
            if request.run.is_some_and(|wanted| wanted + 1 != *runs) {
                continue;
            }
            copies.clear();
            for resource in select(&request.resources, resources, pass) {
                let accesses = accesses_to(resource, resources, pass);
                copies.extend(PendingCopy::record(copier, resource, &accesses, self.frame)?);
            }
        }
        Ok(())
    }

    /// The frames that made the copies must have finished.
    pub fn take(&mut self) -> Vec<Vec<Capture>> {
        let requests = std::mem::take(&mut self.requests);
        requests.into_iter().map(|open| open.copies.into_iter().map(PendingCopy::read).collect()).collect()
    }
}

fn select<'a>(selection: &Selection, resources: &'a Resources, pass: &Pass) -> Vec<&'a Tracked> {
    let is_selected = |access: &&ResourceAccess| match selection {
        Selection::Named(name) => names_resource(name, access.region.name()),
        Selection::Read => access.usage.reads() && !access.is_placeholder,
        Selection::Written => access.usage.writes(),
    };
    let mut accesses: Vec<_> = pass.accesses().filter(is_selected).collect();
    let Selection::Named(name) = selection else {
        let mut selected: Vec<&Tracked> = Vec::new();
        for resource in accesses.iter().filter_map(|access| resources.get(&access.region)) {
            if !selected.iter().any(|known| std::ptr::eq(*known, resource)) {
                selected.push(resource);
            }
        }
        return selected;
    };

    // Several resources may answer to one name. The one that the pass writes comes first, and else the newest.
    accesses.sort_by_key(|access| !access.usage.writes());
    let used = accesses.first().and_then(|access| resources.get(&access.region));
    let newest = || resources.all().rfind(|resource| names_resource(name, &resource.name));
    let bound = || resources.get(&pass.accesses().find(|access| access.role == name)?.region);
    Vec::from_iter(used.or_else(newest).or_else(bound))
}

/// The pass's accesses to one resource, with the writes first.
fn accesses_to<'a>(resource: &Tracked, resources: &Resources, pass: &'a Pass) -> Vec<&'a ResourceAccess> {
    let is_to_resource =
        |access: &&ResourceAccess| resources.get(&access.region).is_some_and(|other| std::ptr::eq(other, resource));
    let mut accesses: Vec<_> = pass.accesses().filter(is_to_resource).collect();
    accesses.sort_by_key(|access| !access.usage.writes());
    accesses
}

impl PendingCopy {
    fn record(copier: &Copier, resource: &Tracked, accesses: &[&ResourceAccess], frame: u64) -> Result<Option<Self>> {
        let Some(subject) = resource.subject() else { return Ok(None) };
        let snapshot = Snapshot::new(copier.device, &subject, resource.whole.clone(), Memory::Readback)?;
        copier.save(resource, &resource.whole, &snapshot);
        // The pass's own view of a buffer comes before that of any other shader.
        let own_ranges = accesses.iter().filter_map(|access| access.bound_range());
        Ok(Some(Self {
            resource: resource.name.clone(),
            frame,
            accessed: accesses.first().map(|access| access.region.range.clone()),
            subject,
            snapshot,
            is_written: resource.parts.iter().map(|part| part.is_written).collect(),
            bound_ranges: own_ranges.chain(resource.bound_ranges.iter().cloned()).collect(),
        }))
    }

    fn read(self) -> Capture {
        let contents = self.contents();
        Capture { resource: self.resource, frame: self.frame, accessed: self.accessed, contents }
    }

    fn contents(&self) -> Contents {
        if !self.is_written.contains(&true) {
            return Contents::Nothing;
        }
        let Subject::Image(image) = &self.subject else {
            let bytes = self.snapshot.buffer.whole().read_mapped();
            return Contents::Buffer(BufferContents::new(bytes, self.bound_ranges.iter().cloned()));
        };
        let mips = self.is_written.len() as u32;
        let mut levels = Vec::new();
        for mip in (0..mips).filter(|&mip| self.is_written[mip as usize]) {
            let start = self.snapshot.offset(&self.subject, mip.into()) as usize;
            let end = start + image.shape.level_bytes(mip) as usize;
            let bytes = self.snapshot.buffer.slice::<u8>(start..end).read_mapped();
            let layout = TexelLayout::of(image.shape.format);
            levels.push(Level { mip, size: image.shape.level_size(mip), layout, bytes });
        }
        Contents::Image(ImageContents { format: image.shape.format, mips, levels })
    }
}
