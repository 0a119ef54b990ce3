//! The recorder. Each method issues its Vulkan commands and appends the same facts to the frame log.
//!
//! `compute.rs`, `render_pass.rs`, `transfer.rs`, `barrier.rs` and `split_barrier.rs` add the methods for each kind of
//! command.

use std::ffi::CString;
use std::rc::Rc;

use anyhow::Result;
use ash::vk;

use super::barrier::WrittenBarrier;
use super::submission::Submission;
use super::{Device, Frames, Queue, Signal, Stage};
use crate::analysis::log::{Command, Pass, Semaphore, SemaphoreOperation};

/// A batch of commands for one queue, being recorded. It is one submission, unless it holds more work than the budget.
#[must_use = "commands do nothing until they are submitted"]
pub struct Commands<'a> {
    /// The frames in flight, through which a pass can write its buffers while it records.
    pub frames: &'a mut Frames,
    /// The submissions that have used up their budget.
    full: Vec<Submission>,
    /// The submission that is being recorded.
    pub(super) current: Submission,
    /// The split barriers that have been set in that submission, and not yet waited for.
    pub(super) open_splits: Vec<WrittenBarrier>,
    /// Why the batch cannot be submitted. Recording goes on, and `submit` returns this.
    pub(super) failure: Option<anyhow::Error>,
}

impl<'a> Commands<'a> {
    pub(super) fn new(frames: &'a mut Frames, first: Submission) -> Self {
        Self { frames, full: Vec::new(), current: first, open_splits: Vec::new(), failure: None }
    }

    /// The queue that these commands are recorded for.
    pub fn queue(&self) -> Queue {
        self.current.batch.queue
    }

    /// The device, for making resources while recording.
    pub fn gpu(&self) -> Rc<Device> {
        self.frames.device.clone()
    }

    /// Holds back `stage` of the current submission, and of all later ones, until another queue gives `signal`.
    pub fn wait_for(&mut self, signal: Signal, stage: Stage) {
        let Semaphore::Timeline(queue) = signal.semaphore else { unreachable!("swapchains keep their own semaphores") };
        self.current.add_wait(self.frames.timeline(queue), signal, stage);
        let own_queue = self.queue();
        if let Some(lab) = &mut self.frames.lab {
            lab.note_wait(own_queue, SemaphoreOperation { signal, stage });
        }
    }

    /// Submits the batch, and returns the signal that tells of its end.
    pub fn submit(mut self) -> Result<Signal> {
        self.wait_for_open_splits();
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        for submission in self.full {
            self.frames.submit(submission)?;
        }
        self.frames.submit(self.current)
    }

    /// Submits what has been recorded so far, and waits for it. Recording then goes on in a new submission.
    pub(crate) fn flush(&mut self) -> Result<()> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        self.begin_next_submission()?;
        for submission in std::mem::take(&mut self.full) {
            self.frames.submit(submission)?;
        }
        self.frames.wait_for_submitted()
    }

    /// Starts a new submission, unless the current one is empty or has room for this many more steps.
    /// A barrier reaches across submissions to one queue, so a cut between passes needs no other synchronization.
    pub(super) fn make_room(&mut self, steps: u64) {
        if self.current.steps == 0 || self.has_room(steps) {
            return;
        }
        if let Err(failure) = self.begin_next_submission() {
            self.failure = Some(failure);
        }
    }

    fn begin_next_submission(&mut self) -> Result<()> {
        self.wait_for_open_splits();
        let next = self.frames.begin_submission(self.current.batch.name, self.queue())?;
        self.full.push(std::mem::replace(&mut self.current, next));
        Ok(())
    }

    pub(super) fn is_cut(&self) -> bool {
        !self.full.is_empty()
    }

    pub(super) fn has_room(&self, steps: u64) -> bool {
        self.current.steps + steps <= self.frames.submission_budget
    }

    /// Records a pass, whose commands `record` issues. One name gives it its debug label, its timestamps and its entry
    /// in the log.
    pub(super) fn pass(&mut self, pass: Pass, record: impl FnOnce(&Self)) {
        if let Some(failure) = self.frames.device.compile_failure.take() {
            self.failure = Some(failure);
        }
        if self.failure.is_some() || self.frames.device.is_rehearsing() {
            return;
        }
        self.make_room(pass.steps);
        self.lab_before_pass(&pass);
        let raw = self.raw();
        let queue = self.queue();
        let device = self.gpu();
        let label = CString::new(pass.name).expect("names hold no NUL");
        // SAFETY: the buffer is recording, and the label ends below.
        unsafe { device.debug.cmd_begin_debug_utils_label(raw, &vk::DebugUtilsLabelEXT::default().label_name(&label)) };
        self.frames.queries().begin_pass(raw, queue, pass.name);
        record(self);
        self.frames.queries().end_pass(raw);
        // SAFETY: as above.
        unsafe { device.debug.cmd_end_debug_utils_label(raw) };
        self.lab_after_pass(&pass);
        self.current.steps += pass.steps;
        self.current.batch.commands.push(Command::Pass(pass));
    }

    /// The command buffer that is recording.
    pub(super) fn raw(&self) -> vk::CommandBuffer {
        self.current.command_buffer.raw
    }

    pub(super) fn device(&self) -> &ash::Device {
        &self.frames.device.raw
    }
}
