//! How a barrier is written, and how it reaches the command buffer.

use std::panic::Location;
use std::rc::Rc;

use ash::vk;

use super::buffer::BufferStorage;
use super::image::ImageStorage;
use super::{Access, Commands, Layout, Queue, Stage};
use crate::analysis::edit::BarrierEdit;
use crate::analysis::log::{Barrier, Command, Half, OwnershipTransfer, Region, Scope, Split, Usage};

/// The two scopes of a barrier for one buffer or image, as a pass writes them. Masks that are not given are `NONE`.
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

    /// Sets the stages that the barrier waits for, and the writes in them that it makes available.
    pub fn src(mut self, stage: Stage, access: Access) -> Self {
        self.scope.src.stage = stage;
        self.scope.src.access = access;
        self
    }

    /// Sets the stages that the barrier blocks, and the accesses in them to which it makes those writes visible.
    pub fn dst(mut self, stage: Stage, access: Access) -> Self {
        self.scope.dst.stage = stage;
        self.scope.dst.access = access;
        self
    }

    /// Sets an image's layout before and after the barrier. If the two differ, the barrier performs a transition.
    pub fn layout(mut self, old: Layout, new: Layout) -> Self {
        self.scope.src.layout = old;
        self.scope.dst.layout = new;
        self
    }

    /// Makes this half of a queue family ownership transfer: the release if it is recorded on `from`, and the acquire
    /// if it is recorded on `to`.
    pub fn transfer(mut self, from: Queue, to: Queue) -> Self {
        self.scope.transfer = Some(OwnershipTransfer { from, to });
        self
    }
}

/// Which masks the barriers get. The pixels are the same either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum BarrierMode {
    /// The masks as they are written
    #[default]
    Precise,
    /// Every barrier waits for everything and flushes everything, and none is split
    Full,
}

/// Experiments on the hand-written barriers.
///
/// To run a frame with a barrier dropped or edited is undefined behaviour, unless [`super::Frames::open_lab`] was
/// called.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BarrierPolicy {
    /// Whether the masks are kept or widened.
    pub mode: BarrierMode,
    /// The names of barriers to leave out.
    pub dropped: Vec<String>,
    /// The masks to change.
    pub edits: Vec<BarrierEdit>,
    /// Whether an edit that Vulkan forbids is merely left out. Otherwise it also fails its batch.
    pub skips_forbidden_edits: bool,
    /// Whether the lab, if it is open, makes each hazard happen.
    pub worst_case: bool,
    /// Whether command buffers are recorded and logged, but left out of their submissions.
    pub withhold: bool,
}

impl BarrierPolicy {
    /// Whether any barrier is dropped or edited.
    pub fn breaks_barriers(&self) -> bool {
        !self.dropped.is_empty() || !self.edits.is_empty()
    }
}

/// A barrier's entry in the log, with the resource of each of its scopes.
pub(super) struct WrittenBarrier {
    pub barrier: Barrier,
    pub subjects: Vec<Subject>,
}

impl WrittenBarrier {
    #[track_caller]
    pub fn new(name: &'static str, why: &'static str, scopes: impl IntoIterator<Item = ScopeBuilder>) -> Self {
        let (subjects, scopes) = scopes.into_iter().map(|builder| (builder.subject, builder.scope)).unzip();
        let source = Location::caller();
        Self { barrier: Barrier { name, why, source, scopes, dropped: false, unedited: None, split: None }, subjects }
    }
}

impl Commands<'_> {
    /// Records one `vkCmdPipelineBarrier2`. `why` is the sentence that `explain` prints for it.
    #[track_caller]
    pub fn barrier(&mut self, name: &'static str, why: &'static str, scopes: impl IntoIterator<Item = ScopeBuilder>) {
        let WrittenBarrier { mut barrier, subjects } = WrittenBarrier::new(name, why, scopes);
        self.apply_policy(&mut barrier);
        self.add_barrier(barrier, &subjects);
    }

    /// Issues a pipeline barrier or one half of a split barrier, and logs it.
    pub(super) fn add_barrier(&mut self, barrier: Barrier, subjects: &[Subject]) {
        if self.frames.device.is_rehearsing() {
            return;
        }
        if self.frames.is_lab_open() {
            // In the lab an experiment changes only the log, and the device gets the barrier as it is written. That is
            // never split, since the lab could not copy an image whose layout transition is under way.
            if barrier.has_second_scope() {
                self.record_barrier(subjects, barrier.written_scopes(), None);
            }
        } else if !barrier.dropped {
            self.record_barrier(subjects, &barrier.scopes, barrier.split);
        }
        self.lab_after_barrier(&barrier);
        self.current.batch.commands.push(Command::Barrier(barrier));
    }

    /// Widens, edits or drops a barrier. An edit that Vulkan forbids never reaches the device.
    pub(super) fn apply_policy(&mut self, barrier: &mut Barrier) {
        let policy = &self.frames.barriers;
        barrier.dropped = policy.dropped.iter().any(|dropped| dropped == barrier.name);
        if policy.mode == BarrierMode::Full {
            for scope in &mut barrier.scopes {
                widen(&mut scope.src);
                widen(&mut scope.dst);
            }
        }
        match BarrierEdit::apply(&policy.edits, barrier, self.queue()) {
            Ok(Some(edited)) => barrier.unedited = Some(std::mem::replace(&mut barrier.scopes, edited)),
            Ok(None) => {}
            Err(_) if policy.skips_forbidden_edits => {}
            Err(refusal) => self.failure = Some(refusal.into()),
        }
    }

    fn record_barrier(&self, subjects: &[Subject], scopes: &[Scope], split: Option<Split>) {
        let mut buffer_barriers = Vec::new();
        let mut image_barriers = Vec::new();
        for (subject, scope) in subjects.iter().zip(scopes) {
            let Scope { region, src, dst, transfer } = &self.for_the_real_queue(scope);
            let src_family = self.family_or_ignored(transfer.map(|transfer| transfer.from));
            let dst_family = self.family_or_ignored(transfer.map(|transfer| transfer.to));
            match subject {
                Subject::Buffer(buffer) => buffer_barriers.push(
                    vk::BufferMemoryBarrier2::default()
                        .src_stage_mask(src.stage)
                        .src_access_mask(src.access)
                        .dst_stage_mask(dst.stage)
                        .dst_access_mask(dst.access)
                        .src_queue_family_index(src_family)
                        .dst_queue_family_index(dst_family)
                        .buffer(*buffer.raw)
                        .offset(region.range.start)
                        .size(region.range.end - region.range.start),
                ),
                Subject::Image(image) => image_barriers.push(
                    vk::ImageMemoryBarrier2::default()
                        .src_stage_mask(src.stage)
                        .src_access_mask(src.access)
                        .dst_stage_mask(dst.stage)
                        .dst_access_mask(dst.access)
                        .old_layout(src.layout)
                        .new_layout(dst.layout)
                        .src_queue_family_index(src_family)
                        .dst_queue_family_index(dst_family)
                        .image(image.raw)
                        .subresource_range(image.subresources(region)),
                ),
            }
        }
        let dependency = vk::DependencyInfo::default()
            .buffer_memory_barriers(&buffer_barriers)
            .image_memory_barriers(&image_barriers);
        let device = self.device();
        let commands = self.raw();
        // SAFETY: the command buffer is recording, outside a render pass, and the resources outlive the frame. An event
        // is new in its frame, and is set once before its wait, on the same queue and with equal scopes.
        unsafe {
            match split {
                None => device.cmd_pipeline_barrier2(commands, &dependency),
                Some(Split { half: Half::Set, event }) => {
                    device.cmd_set_event2(commands, self.frames.event(event), &dependency)
                }
                Some(Split { half: Half::Wait, event }) => {
                    device.cmd_wait_events2(commands, &[self.frames.event(event)], &[dependency])
                }
            }
        }
    }

    /// While two queues are emulated there is one family, which owns everything. The two halves of an ownership
    /// transfer are then two plain barriers that chain, and the first performs any layout transition.
    fn for_the_real_queue(&self, scope: &Scope) -> Scope {
        let mut real = scope.clone();
        let Some(transfer) = real.transfer.take_if(|_| !self.frames.uses_two_queues()) else { return real };
        let link = Usage { stage: Stage::ALL_COMMANDS, access: Access::NONE, layout: scope.dst.layout };
        if transfer.from == self.queue() {
            real.dst = link;
        } else {
            real.src = link;
        }
        real
    }

    /// A barrier that transfers no ownership names no queue family.
    fn family_or_ignored(&self, queue: Option<Queue>) -> u32 {
        match queue {
            Some(queue) => self.frames.device.queue(queue).family.index,
            None => vk::QUEUE_FAMILY_IGNORED,
        }
    }
}

/// Widens one side of a barrier to every stage and access. `ALL_COMMANDS` does not include the host, so that stage
/// stays where it was named.
fn widen(usage: &mut Usage) {
    usage.stage = Stage::ALL_COMMANDS | (usage.stage & Stage::HOST);
    usage.access = Access::MEMORY_READ | Access::MEMORY_WRITE;
}
