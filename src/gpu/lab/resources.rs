//! The buffers and images that the lab can reach, and their real state.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::{Rc, Weak};

use super::copies::Copier;
use crate::analysis::contents::BoundRange;
use crate::analysis::log::{Pass, Region, Scope};
use crate::gpu::barrier::Subject;
use crate::gpu::buffer::BufferStorage;
use crate::gpu::image::ImageStorage;
use crate::gpu::{Device, Layout};

/// A buffer or an image, which the lab does not keep alive.
enum WeakSubject {
    Buffer(Weak<BufferStorage>),
    Image(Weak<ImageStorage>),
}

/// A resource that the lab has not looked at yet.
pub(in crate::gpu) struct NewResource {
    id: u64,
    resource: Tracked,
}

impl NewResource {
    pub fn new(subject: &Subject, whole: &Region) -> Self {
        let subject = match subject {
            Subject::Buffer(buffer) => WeakSubject::Buffer(Rc::downgrade(buffer)),
            Subject::Image(image) => WeakSubject::Image(Rc::downgrade(image)),
        };
        let part_count = if whole.is_image() { whole.range.end as usize } else { 1 };
        let resource = Tracked {
            name: whole.name().into(),
            whole: whole.range.clone(),
            subject,
            parts: vec![Part::default(); part_count],
            bound_ranges: Vec::new(),
        };
        Self { id: whole.resource.id, resource }
    }
}

/// The state of one mip level of an image, or of a whole buffer.
#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    /// The layout that the device has it in, whatever the log says.
    pub layout: Layout,
    /// Whether anything has written it since it was made or discarded.
    pub is_written: bool,
}

pub(super) struct Tracked {
    pub name: String,
    /// All its bytes or mip levels.
    pub whole: Range<u64>,
    subject: WeakSubject,
    pub parts: Vec<Part>,
    /// Every way in which a shader has been given a part of this buffer.
    pub bound_ranges: Vec<BoundRange>,
}

impl Tracked {
    /// The buffer or the image, unless it has been dropped.
    pub fn subject(&self) -> Option<Subject> {
        match &self.subject {
            WeakSubject::Buffer(buffer) => buffer.upgrade().map(Subject::Buffer),
            WeakSubject::Image(image) => image.upgrade().map(Subject::Image),
        }
    }

    fn parts_of(&mut self, region: &Region) -> &mut [Part] {
        match region.is_image() {
            true => &mut self.parts[region.range.start as usize..region.range.end as usize],
            false => &mut self.parts,
        }
    }
}

/// The resources by their IDs in the log, which grow with time.
#[derive(Default)]
pub(super) struct Resources(BTreeMap<u64, Tracked>);

impl Resources {
    /// The resource that `region` is part of. The swapchain's images are out of reach, as is all that predates the lab.
    pub fn get(&self, region: &Region) -> Option<&Tracked> {
        self.0.get(&region.resource.id)
    }

    pub fn has(&self, id: u64) -> bool {
        self.0.contains_key(&id)
    }

    /// All the resources, from the oldest.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Tracked> {
        self.0.values()
    }

    pub fn adopt_new(&mut self, device: &Device) {
        if let Some(new) = &mut *device.new_resources.borrow_mut() {
            self.0.extend(new.drain(..).map(|new| (new.id, new.resource)));
        }
    }

    pub fn forget_destroyed(&mut self) {
        self.0.retain(|_, resource| resource.subject().is_some());
    }

    /// Notes the types that the pass gives to its buffers. A buffer that it is the first to write is set to zero
    /// before, since new memory holds anything.
    pub fn prepare_for(&mut self, copier: &Copier, pass: &Pass) {
        for access in pass.accesses().filter(|access| !access.region.is_image()) {
            let Some(buffer) = self.0.get_mut(&access.region.resource.id) else { continue };
            if let Some(range) = access.bound_range()
                && !buffer.bound_ranges.contains(&range)
            {
                buffer.bound_ranges.push(range);
            }
            if access.usage.writes() && !buffer.parts[0].is_written {
                copier.zero(buffer, &buffer.whole);
            }
        }
    }

    pub fn note_write(&mut self, region: &Region) {
        let Some(resource) = self.0.get_mut(&region.resource.id) else { return };
        for part in resource.parts_of(region) {
            part.is_written = true;
        }
    }

    pub fn note_transition(&mut self, scope: &Scope) {
        let Some(image) = self.0.get_mut(&scope.region.resource.id) else { return };
        for part in image.parts_of(&scope.region) {
            part.layout = scope.dst.layout;
            part.is_written &= scope.src.layout != Layout::UNDEFINED;
        }
    }
}
