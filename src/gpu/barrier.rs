//! How a barrier is written, and how it reaches the command buffer.

use std::cell::Cell;
use std::ops::Deref;
use std::panic::Location;
use std::rc::Rc;

use ash::vk;

use super::buffer::BufferStorage;
use super::image::ImageStorage;
use super::{Access, Commands, Image, Layout, Queue, Stage};
use crate::analysis::log::{Barrier, Command, OwnershipTransfer, Region, Scope, Usage};
use crate::analysis::masks::WRITES;

/// One resource's share of a barrier. Masks that are not given are `NONE`.
pub struct ScopeBuilder {
    subject: Subject,
    scope: Scope,
}

/// The buffer or the image that a scope or a descriptor is about, which it keeps alive.
#[derive(Clone)]
pub(super) enum Subject {
    Buffer(Rc<BufferStorage>),
    Image(Rc<ImageStorage>),
}

impl ScopeBuilder {
    pub(super) fn new(subject: Subject, region: &Region) -> Self {
        let scope = Scope { region: region.clone(), src: Usage::default(), dst: Usage::default(), transfer: None };
        Self { subject, scope }
    }

    pub fn src(mut self, stage: Stage, access: Access) -> Self {
        (self.scope.src.stage, self.scope.src.access) = (stage, access);
        self
    }

    pub fn dst(mut self, stage: Stage, access: Access) -> Self {
        (self.scope.dst.stage, self.scope.dst.access) = (stage, access);
        self
    }

    pub fn layout(mut self, old: Layout, new: Layout) -> Self {
        (self.scope.src.layout, self.scope.dst.layout) = (old, new);
        self
    }

    /// Makes this the release or the acquire of an ownership transfer, by the queue that it is recorded on.
    pub fn transfer(mut self, from: Queue, to: Queue) -> Self {
        self.scope.transfer = Some(OwnershipTransfer { from, to });
        self
    }
}

/// An image that optional passes share. The source scope of a barrier on it depends on what ran before,
/// so each user states only its own scope, and the target hands that on to the next.
pub struct Target {
    image: Image,
    last: Cell<Usage>,
}

impl Target {
    pub fn new(image: Image) -> Self {
        Self { image, last: Cell::default() }
    }

    /// From the last use to this one, keeping the contents.
    pub fn next_use(&self, stage: Stage, access: Access, layout: Layout) -> ScopeBuilder {
        let last = self.last.replace(Usage { stage, access, layout });
        // Only writes need making available. After a read, waiting for its stage is enough.
        self.image.barrier().src(last.stage, last.access & WRITES).dst(stage, access).layout(last.layout, layout)
    }

    /// The commonest next use.
    pub fn sampled_in_compute(&self) -> ScopeBuilder {
        self.next_use(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL)
    }

    /// From the last use to one that overwrites the contents.
    pub fn discard_for(&self, stage: Stage, access: Access, layout: Layout) -> ScopeBuilder {
        self.next_use(stage, access, layout).layout(Layout::UNDEFINED, layout)
    }

    /// The commonest use that overwrites.
    pub fn overwritten_in_compute(&self) -> ScopeBuilder {
        self.discard_for(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE, Layout::GENERAL)
    }
}

impl Deref for Target {
    type Target = Image;

    fn deref(&self) -> &Image {
        &self.image
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum BarrierMode {
    /// The masks as they are written
    #[default]
    Precise,
    /// Every barrier waits for everything, and flushes everything
    Full,
}

/// Experiments on the hand-written barriers.
#[derive(Clone, Debug, Default)]
pub struct BarrierPolicy {
    pub mode: BarrierMode,
    /// Names of barriers to leave out, which is undefined behaviour.
    pub dropped: Vec<String>,
    /// Record command buffers, but submit none of them.
    pub withhold: bool,
}

impl Commands<'_> {
    /// Records one `vkCmdPipelineBarrier2`. `why` is the sentence that `explain` prints for it.
    #[track_caller]
    pub fn barrier(&mut self, name: &'static str, why: &'static str, scopes: impl IntoIterator<Item = ScopeBuilder>) {
        let policy = &self.frames.barriers;
        let dropped = policy.dropped.iter().any(|dropped| dropped == name);
        let (subjects, mut scopes): (Vec<_>, Vec<_>) =
            scopes.into_iter().map(|built| (built.subject, built.scope)).unzip();
        if policy.mode == BarrierMode::Full {
            scopes.iter_mut().flat_map(|scope| [&mut scope.src, &mut scope.dst]).for_each(widen);
        }
        if !dropped {
            self.issue_barrier(&subjects, &scopes);
        }
        self.current.batch.commands.push(Command::Barrier(Barrier {
            name,
            why,
            source: Location::caller(),
            scopes,
            dropped,
        }));
    }

    fn issue_barrier(&self, subjects: &[Subject], scopes: &[Scope]) {
        let (mut buffers, mut images) = (Vec::new(), Vec::new());
        for (subject, Scope { region, src, dst, transfer }) in subjects.iter().zip(scopes) {
            let family = |queue| self.frames.device.queues[queue as usize].family.index;
            let [from, to] =
                transfer.map_or([vk::QUEUE_FAMILY_IGNORED; 2], |transfer| [transfer.from, transfer.to].map(family));
            macro_rules! with_scopes {
                ($barrier:ty) => {
                    <$barrier>::default()
                        .src_stage_mask(src.stage)
                        .src_access_mask(src.access)
                        .dst_stage_mask(dst.stage)
                        .dst_access_mask(dst.access)
                        .src_queue_family_index(from)
                        .dst_queue_family_index(to)
                };
            }
            match subject {
                Subject::Image(image) => {
                    let barrier = with_scopes!(vk::ImageMemoryBarrier2).old_layout(src.layout).new_layout(dst.layout);
                    images.push(barrier.image(image.raw).subresource_range(image.subresources(region)));
                }
                Subject::Buffer(buffer) => {
                    let barrier = with_scopes!(vk::BufferMemoryBarrier2).buffer(*buffer.raw);
                    buffers.push(barrier.offset(region.range.start).size(region.range.end - region.range.start));
                }
            }
        }
        let dependency = vk::DependencyInfo::default().buffer_memory_barriers(&buffers).image_memory_barriers(&images);
        // SAFETY: the buffer is recording, outside a render pass, and the resources outlive the frame.
        unsafe { self.device().cmd_pipeline_barrier2(self.raw(), &dependency) };
    }
}

/// The host is no part of `ALL_COMMANDS`, so it stays where it was named.
fn widen(usage: &mut Usage) {
    usage.stage = Stage::ALL_COMMANDS | (usage.stage & Stage::HOST);
    usage.access = Access::MEMORY_READ | Access::MEMORY_WRITE;
}
