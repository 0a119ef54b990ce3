//! How a barrier is written, and how it reaches the command buffer.

use std::panic::Location;
use std::rc::Rc;

use ash::vk;

use super::buffer::BufferStorage;
use super::image::ImageStorage;
use super::{Access, Commands, Layout, Queue, Stage};
use crate::analysis::log::{Barrier, Command, OwnershipTransfer, Region, Scope, Usage};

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
    /// Every barrier waits for everything, and flushes everything
    Full,
}

/// Experiments on the hand-written barriers.
#[derive(Clone, Debug, Default)]
pub struct BarrierPolicy {
    /// Whether the masks are kept or widened.
    pub mode: BarrierMode,
    /// The names of barriers to leave out, which is undefined behaviour.
    pub dropped: Vec<String>,
    /// Whether command buffers are recorded and logged, but left out of their submissions.
    pub withhold: bool,
}

impl Commands<'_> {
    /// Records one `vkCmdPipelineBarrier2`. `why` is the sentence that `explain` prints for it.
    #[track_caller]
    pub fn barrier(&mut self, name: &'static str, why: &'static str, scopes: impl IntoIterator<Item = ScopeBuilder>) {
        let policy = &self.frames.barriers;
        let dropped = policy.dropped.iter().any(|dropped| dropped == name);
        let mut builders = Vec::from_iter(scopes);
        if policy.mode == BarrierMode::Full {
            for builder in &mut builders {
                widen(&mut builder.scope.src);
                widen(&mut builder.scope.dst);
            }
        }
        if !dropped {
            self.record_barrier(&builders);
        }
        let scopes = builders.into_iter().map(|builder| builder.scope).collect();
        let barrier = Barrier { name, why, source: Location::caller(), scopes, dropped, unedited: None };
        self.current.batch.commands.push(Command::Barrier(barrier));
    }

    fn record_barrier(&self, builders: &[ScopeBuilder]) {
        let mut buffer_barriers = Vec::new();
        let mut image_barriers = Vec::new();
        for ScopeBuilder { subject, scope } in builders {
            let Scope { region, src, dst, transfer } = scope;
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
        // SAFETY: the command buffer is recording, outside a render pass, and the resources outlive the frame.
        unsafe { self.device().cmd_pipeline_barrier2(self.raw(), &dependency) };
    }

    /// A barrier that transfers no ownership names no queue family.
    fn family_or_ignored(&self, queue: Option<Queue>) -> u32 {
        match queue {
            Some(queue) => self.frames.device.queues[queue as usize].family.index,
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
