//! Split barriers: `vkCmdSetEvent2` after the work that is waited for, and `vkCmdWaitEvents2` before what waits.
//!
//! A pipeline barrier knows only stages, so it also orders every unrelated command that uses them. The commands between
//! the halves of a split barrier are in neither of its scopes, and a GPU runs them beside the work on both sides.

use std::panic::Location;
use std::rc::Rc;

use anyhow::Result;
use ash::vk;

use super::barrier::WrittenBarrier;
use super::handle::Owned;
use super::{BarrierMode, Commands, Device, ScopeBuilder, Stage};
use crate::analysis::log::{Half, Split};

/// A split barrier whose event has been set. [`Commands::wait_event`] takes it.
#[must_use = "a split barrier orders nothing until it is waited for"]
pub struct SplitBarrier {
    name: &'static str,
}

impl Commands<'_> {
    /// Records the first half of a split barrier, which is written as for [`Self::barrier`]. Until the second half,
    /// nothing may use an image whose layout it changes. It can neither transfer ownership nor name the host.
    ///
    /// With full barriers, on a device without events, and once the budget has cut the batch, this records nothing,
    /// and the wait is a pipeline barrier.
    #[track_caller]
    pub fn set_event(
        &mut self,
        name: &'static str,
        why: &'static str,
        scopes: impl IntoIterator<Item = ScopeBuilder>,
    ) -> SplitBarrier {
        let mut written = WrittenBarrier::new(name, why, scopes);
        let barrier = &mut written.barrier;
        for scope in &barrier.scopes {
            let names_host = (scope.src.stage | scope.dst.stage).contains(Stage::HOST);
            assert!(scope.transfer.is_none() && !names_host, "{name} leaves its queue, which an event cannot");
        }
        if self.can_split() {
            match self.frames.take_event() {
                Ok(event) => barrier.split = Some(Split { half: Half::Set, event }),
                Err(failure) => self.failure = Some(failure),
            }
        }
        // Vulkan wants equal scopes in both halves, so the policy is applied once.
        self.apply_policy(barrier);
        if barrier.split.is_some() {
            self.add_barrier(barrier.clone(), &written.subjects);
        }
        self.open_splits.push(written);
        SplitBarrier { name }
    }

    /// After a cut, what the event would wait for may be in an earlier command buffer. Vulkan allows that, but the
    /// validation layer cannot follow it, and passes that fill a submission have little to gain from overlap.
    fn can_split(&self) -> bool {
        self.frames.device.adapter.has_events() && self.frames.barriers.mode == BarrierMode::Precise && !self.is_cut()
    }

    /// Records the second half, unless the end of a submission has done so already.
    #[track_caller]
    pub fn wait_event(&mut self, split: SplitBarrier) {
        if let Some(index) = self.open_splits.iter().position(|open| open.barrier.name == split.name) {
            let mut open = self.open_splits.remove(index);
            if open.barrier.split.is_some() {
                open.barrier.source = Location::caller();
            }
            self.add_second_half(open);
        }
    }

    /// Waits for every event that is set, before a submission ends. Vulkan lets the halves be in two command buffers,
    /// but the validation layer cannot follow that, and an earlier wait costs only overlap.
    pub(super) fn wait_for_open_splits(&mut self) {
        for open in std::mem::take(&mut self.open_splits) {
            self.add_second_half(open);
        }
    }

    fn add_second_half(&mut self, WrittenBarrier { mut barrier, subjects }: WrittenBarrier) {
        if let Some(split) = &mut barrier.split {
            split.half = Half::Wait;
        }
        self.add_barrier(barrier, &subjects);
    }
}

/// The events of one frame in flight. Each serves one barrier, once.
///
/// An event stays signalled, so a second wait for it would pass at once. The host could reset it after the frame's
/// fence, but the validation layer does not see that reset, and would report hazards from the next set on.
#[derive(Default)]
pub(super) struct Events {
    all: Vec<Owned<vk::Event>>,
}

impl Events {
    /// Returns the number of a new event.
    pub fn take(&mut self, device: &Rc<Device>) -> Result<usize> {
        let number = self.all.len();
        self.all.push(Owned::new(device, &format!("event {number}"), &vk::EventCreateInfo::default())?);
        Ok(number)
    }

    pub fn raw(&self, number: usize) -> vk::Event {
        *self.all[number]
    }
}
