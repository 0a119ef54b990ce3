//! Frames in flight: command buffers, submission, fences, and the host's side of the frame log.

use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use ash::prelude::VkResult;
use ash::vk;
use bytemuck::{NoUninit, Pod};

use super::budget::default_budget;
use super::device::Destructor;
use super::handle::Owned;
use super::lab::Lab;
use super::queries::Queries;
use super::split_barrier::Events;
use super::submission::{CommandBuffer, Submission};
use super::{BarrierPolicy, Buffer, BufferUsage, Commands, Device, Memory, Queue, Signal, Slice, Stage, Timing};
use crate::analysis::log::{Command, Event, FrameLog, Semaphore};
use crate::analysis::timing::{FrameTimes, SubmitTime};

/// How many frames the host may have started that the GPU has not finished.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// The size of the staging buffer that each frame in flight keeps.
const KEPT_STAGING_BYTES: usize = 1 << 20;

/// One value for each frame in flight, indexed by [`Frames::slot`].
pub type PerFrame<T> = [T; FRAMES_IN_FLIGHT];

/// Makes a value for each frame in flight. `make` is given the slot.
pub fn per_frame<T>(mut make: impl FnMut(usize) -> Result<T>) -> Result<PerFrame<T>> {
    Ok([make(0)?, make(1)?])
}

/// Which queues a frame uses. The pixels are the same either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum QueueMode {
    /// Compute work goes to a queue of its own, where the device has one
    #[default]
    Auto,
    /// All work goes to the graphics queue
    Single,
    /// The frame has two queues, with their semaphores and ownership transfers, and one queue runs both
    Emulated,
}

/// A queue's timeline semaphore, which counts its submissions.
struct Timeline {
    semaphore: Owned<vk::Semaphore>,
    /// The value that the latest submission signals.
    last_value: u64,
}

impl Timeline {
    fn new(device: &Rc<Device>, queue: Queue) -> Result<Self> {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        let semaphore = Owned::new(device, &format!("{} timeline", queue.name()), &info)?;
        Ok(Self { semaphore, last_value: 0 })
    }
}

/// A submission that the host has not yet waited for.
struct Pending {
    command_buffer: CommandBuffer,
    signal: Signal,
}

/// What one frame holds while it is in flight.
struct Slot {
    pending: Vec<Pending>,
    /// The source of the frame's small uploads.
    staging: Buffer,
    /// How much of `staging` the frame has used.
    staged_bytes: usize,
    queries: Queries,
    events: Events,
    /// The objects to destroy once the frame has finished.
    retired: Vec<Destructor>,
    /// The host's times, which wait here until the GPU's can be added.
    times: Option<FrameTimes>,
}

impl Slot {
    fn new(device: &Rc<Device>, index: usize) -> Result<Self> {
        let name = format!("staging[{index}]");
        Ok(Self {
            pending: Vec::new(),
            staging: Buffer::new(device, &name, KEPT_STAGING_BYTES, BufferUsage::TRANSFER_SRC, Memory::Staging)?,
            staged_bytes: 0,
            queries: Queries::new(device)?,
            events: Events::default(),
            retired: Vec::new(),
            times: None,
        })
    }
}

/// Paces the frames in flight on one device, submits their batches, and keeps their logs.
pub struct Frames {
    /// The device that runs the frames.
    pub device: Rc<Device>,
    /// The experiments to make on the barriers of later batches.
    pub barriers: BarrierPolicy,
    /// Which queues to use. Effects settle their queue when they load, so they must be loaded again after a change.
    pub queue_mode: QueueMode,
    /// What to measure, from the next frame on.
    pub timing: Timing,
    /// Whether every frame's log is kept for [`Self::take_logs`], and not only the last.
    pub keep_logs: bool,
    /// The estimated steps of work that one submission may hold. `budget.rs` explains them.
    pub submission_budget: u64,
    pub(super) lab: Option<Lab>,
    /// Whether the last frame's compute work ran on the compute queue.
    last_used_two_queues: bool,
    slots: PerFrame<Slot>,
    /// The command buffers that the GPU is done with.
    spare_command_buffers: Vec<CommandBuffer>,
    /// One timeline for each queue.
    timelines: Vec<Timeline>,
    /// The logs that have not been taken. The last is the current frame's.
    logs: Vec<FrameLog>,
    /// The number of the current frame.
    number: u64,
    /// The times of finished frames that have not been taken.
    finished_times: Vec<FrameTimes>,
    /// The moment that the host's times count from.
    epoch: Instant,
    /// The last pass that was submitted, which the error for a lost device names.
    last_pass: &'static str,
}

impl Frames {
    /// Starts with no frame in flight. A device has one `Frames`, whose fences guard all that the device retires.
    pub fn new(device: Rc<Device>) -> Result<Self> {
        Ok(Self {
            barriers: BarrierPolicy::default(),
            queue_mode: QueueMode::default(),
            timing: Timing::default(),
            keep_logs: false,
            submission_budget: default_budget(&device.adapter),
            lab: None,
            last_used_two_queues: false,
            slots: per_frame(|index| Slot::new(&device, index))?,
            spare_command_buffers: Vec::new(),
            timelines: Queue::ALL.into_iter().map(|queue| Timeline::new(&device, queue)).collect::<Result<_>>()?,
            logs: vec![FrameLog::default()],
            number: 0,
            finished_times: Vec::new(),
            epoch: Instant::now(),
            last_pass: "none",
            device,
        })
    }

    /// Runs one frame: waits until the frame before last has finished, and lets `record` submit batches.
    pub fn frame<T>(&mut self, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // A timeline's values must be signalled in order, which two queues would not see to.
        if self.last_used_two_queues != self.uses_two_queues() {
            self.finish()?;
            self.last_used_two_queues = self.uses_two_queues();
        }
        self.number += 1;
        if !self.keep_logs {
            self.logs.clear();
        }
        self.logs.push(FrameLog { number: self.number, events: Vec::new() });
        if let Some(lab) = &mut self.lab {
            lab.begin_frame(self.number, self.barriers.worst_case);
        }

        let index = self.slot();
        let wait_start_ms = self.now_ms();
        self.wait_for_slot(index)?;
        let record_start_ms = self.now_ms();
        let slot = &mut self.slots[index];
        slot.staged_bytes = 0;
        slot.queries.reset(self.timing);
        slot.events = Events::default();
        let wait_ms = wait_start_ms..record_start_ms;
        slot.times = Some(FrameTimes { number: self.number, wait_ms, ..FrameTimes::default() });

        let outcome = record(self);

        // A frame that failed may still have submitted batches, so it too takes over what was retired.
        let record_end_ms = self.now_ms();
        let slot = &mut self.slots[index];
        slot.retired.append(&mut self.device.retired.borrow_mut());
        if let Some(times) = &mut slot.times {
            times.host_ms = record_start_ms..record_end_ms;
        }
        outcome
    }

    /// Which of the frames in flight the current one is. It indexes a [`PerFrame`].
    pub fn slot(&self) -> usize {
        self.number as usize % FRAMES_IN_FLIGHT
    }

    /// Whether work for the compute queue gets a queue of its own, real or emulated.
    pub fn has_compute_queue(&self) -> bool {
        match self.queue_mode {
            QueueMode::Auto => self.device.queues.len() > 1,
            QueueMode::Single => false,
            QueueMode::Emulated => true,
        }
    }

    /// Whether the device really runs the frames on two queues.
    pub(super) fn uses_two_queues(&self) -> bool {
        self.queue_mode == QueueMode::Auto && self.has_compute_queue() && self.lab.is_none()
    }

    /// Starts a batch. Work for the compute queue goes to the graphics queue where there is none.
    pub fn commands(&mut self, name: &'static str, wanted: Queue) -> Result<Commands<'_>> {
        let queue = if self.has_compute_queue() { wanted } else { Queue::Graphics };
        let first = self.begin_submission(name, queue)?;
        if let Some(lab) = &mut self.lab {
            lab.begin_batch(queue);
        }
        Ok(Commands::new(self, first))
    }

    pub(super) fn begin_submission(&mut self, name: &'static str, queue: Queue) -> Result<Submission> {
        let real_queue = if self.uses_two_queues() { queue } else { Queue::Graphics };
        let command_buffer = match self.spare_command_buffers.iter().position(|spare| spare.queue == real_queue) {
            Some(index) => self.spare_command_buffers.swap_remove(index),
            None => CommandBuffer::new(&self.device, real_queue)?,
        };
        let submission = Submission::begin(name, queue, command_buffer)?;
        if !self.device.is_rehearsing() {
            self.queries().begin_batch(submission.command_buffer.raw, queue);
        }
        Ok(submission)
    }

    /// Writes the start of an upload buffer, which no frame in flight may be reading.
    pub fn write(&mut self, buffer: &mut Buffer, data: &[impl NoUninit]) {
        self.write_slice(&buffer.whole(), data);
    }

    /// Writes the start of a range of an upload buffer. No frame in flight may be reading that range.
    pub(super) fn write_slice(&mut self, slice: &Slice, data: &[impl NoUninit]) {
        if self.device.is_rehearsing() {
            return;
        }
        slice.write_mapped(bytemuck::cast_slice(data));
        self.log_event(Event::HostWrite(slice.region.clone()));
    }

    /// Puts `data` where a copy of this frame can read it. Small uploads share a buffer that each frame in flight
    /// keeps, so that an edit allocates nothing.
    pub(super) fn stage(&mut self, data: &[impl NoUninit]) -> Result<Slice> {
        let bytes = size_of_val(data);
        let slot = &mut self.slots[self.slot()];
        // A copy to an image must start on a whole texel.
        let start = slot.staged_bytes.next_multiple_of(16);
        let slice = if start + bytes <= slot.staging.bytes() {
            slot.staged_bytes = start + bytes;
            slot.staging.slice::<u8>(start..start + bytes)
        } else {
            Buffer::new(&self.device, "staging", bytes, BufferUsage::TRANSFER_SRC, Memory::Staging)?.whole()
        };
        self.write_slice(&slice, data);
        Ok(slice)
    }

    /// Makes a uniform buffer that holds `data` and is never written again.
    pub fn uniform(&mut self, name: &str, data: &[impl NoUninit]) -> Result<Buffer> {
        self.constant(name, data, BufferUsage::UNIFORM_BUFFER)
    }

    /// Makes a buffer for any usage that holds `data` and is never written again.
    pub fn constant(&mut self, name: &str, data: &[impl NoUninit], usage: BufferUsage) -> Result<Buffer> {
        let mut buffer = Buffer::new(&self.device, name, size_of_val(data), usage, Memory::Upload)?;
        self.write(&mut buffer, data);
        Ok(buffer)
    }

    /// Reads a readback buffer, after a wait for the frame that filled it.
    pub fn read<T: Pod>(&mut self, buffer: &Buffer) -> Vec<T> {
        let whole = buffer.whole();
        self.log_event(Event::HostRead(whole.region.clone()));
        match &mut self.lab {
            Some(lab) => lab.read(&whole),
            None => whole.read_mapped(),
        }
    }

    /// Waits for the batches that the current frame has submitted so far.
    pub fn wait_for_submitted(&mut self) -> Result<()> {
        self.wait_for_fences(self.slot())
    }

    fn wait_for_fences(&mut self, slot: usize) -> Result<()> {
        for Pending { command_buffer, signal } in std::mem::take(&mut self.slots[slot].pending) {
            let fences = [*command_buffer.fence];
            let device = &self.device.raw;
            // SAFETY: the fence was submitted, and is reset only once it has signalled.
            let waited =
                unsafe { device.wait_for_fences(&fences, true, u64::MAX).and_then(|()| device.reset_fences(&fences)) };
            self.explain_failure(waited)?;
            self.log_event(Event::HostWait(signal));
            self.spare_command_buffers.push(command_buffer);
        }
        Ok(())
    }

    /// Waits for the frame in flight in `slot`, reads its queries and destroys what it kept alive.
    pub fn wait_for_slot(&mut self, slot: usize) -> Result<()> {
        self.wait_for_fences(slot)?;
        // Lavapipe also waits for the next frame when it is asked for queries, so the time is taken before that.
        let finished_ms = self.now_ms();
        let Slot { queries, retired, times, .. } = &mut self.slots[slot];
        for destroy in retired.drain(..) {
            destroy(&self.device);
        }
        if let Some(mut times) = times.take()
            && queries.is_on()
        {
            times.finished_ms = finished_ms;
            let read = queries.read(&mut times, self.epoch);
            self.explain_failure(read)?;
            self.finished_times.push(times);
        }
        Ok(())
    }

    /// Waits for every frame in flight, oldest first.
    pub fn finish(&mut self) -> Result<()> {
        self.wait_for_earlier_frames()?;
        self.wait_for_slot(self.slot())
    }

    /// Waits for every frame in flight but the current one.
    pub(crate) fn wait_for_earlier_frames(&mut self) -> Result<()> {
        for ahead in 1..FRAMES_IN_FLIGHT {
            self.wait_for_slot((self.slot() + ahead) % FRAMES_IN_FLIGHT)?;
        }
        Ok(())
    }

    /// The log of the frame that ran last.
    pub fn log(&self) -> &FrameLog {
        self.logs.last().expect("there is always a current log")
    }

    /// Takes the logs that have built up. What happens before the next frame goes into a new log of the same number.
    pub fn take_logs(&mut self) -> Vec<FrameLog> {
        std::mem::replace(&mut self.logs, vec![FrameLog { number: self.number, events: Vec::new() }])
    }

    /// Takes the times of the frames that have finished since the last call, if `timing` was on for them.
    pub fn take_times(&mut self) -> Vec<FrameTimes> {
        std::mem::take(&mut self.finished_times)
    }

    /// Ends a command buffer and submits it. Returns the value that its queue's timeline reaches when it is done.
    pub(super) fn submit(&mut self, mut submission: Submission) -> Result<Signal> {
        let queue = submission.batch.queue;
        let value = self.timelines[queue as usize].last_value + 1;
        let signal = Signal { semaphore: Semaphore::Timeline(queue), value };
        if self.device.is_rehearsing() {
            self.spare_command_buffers.push(submission.command_buffer);
            return Ok(signal);
        }
        submission.add_signal(self.timeline(queue), signal, Stage::ALL_COMMANDS);
        let Submission { command_buffer, batch, waits, signals, .. } = submission;
        // SAFETY: the buffer is recording, with no render pass or label open.
        unsafe { self.device.raw.end_command_buffer(command_buffer.raw) }?;

        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(command_buffer.raw)];
        // A withheld batch is still submitted without its commands, so that its semaphores and fence are signalled.
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(if self.barriers.withhold { &[] } else { &buffers })
            .signal_semaphore_infos(&signals);
        let raw_queue = self.device.queue(command_buffer.queue).raw;
        let start_ms = self.now_ms();
        // SAFETY: the fence is unsignalled, and each signal that the batch waits for has been submitted.
        let submitted = unsafe { self.device.raw.queue_submit2(raw_queue, &[info], *command_buffer.fence) };
        self.explain_failure(submitted)?;
        let span_ms = start_ms..self.now_ms();

        let slot = &mut self.slots[self.slot()];
        slot.pending.push(Pending { command_buffer, signal });
        if let Some(times) = &mut slot.times {
            times.submits.push(SubmitTime { batch: batch.name, span_ms });
        }
        self.timelines[queue as usize].last_value = value;
        for command in &batch.commands {
            if let Command::Pass(pass) = command {
                self.last_pass = pass.name;
            }
        }
        self.log_event(Event::Submit(batch));
        Ok(signal)
    }

    /// Adds advice to the error for a lost device. Any call that waits on the GPU may be the one to report it.
    pub(super) fn explain_failure<T>(&self, result: VkResult<T>) -> Result<T> {
        result.map_err(|error| match error {
            vk::Result::ERROR_DEVICE_LOST => anyhow!(
                "{} was lost; the last pass submitted was {}. A frame that runs for seconds trips the driver's \
                 watchdog, so try a smaller --size or a lower --quality, and run `spellglass validate` on the scene",
                self.device.adapter.name,
                self.last_pass
            ),
            other => other.into(),
        })
    }

    pub(super) fn log_event(&mut self, event: Event) {
        if let Some(lab) = &mut self.lab {
            lab.note_event(&self.device, &event);
        }
        self.logs.last_mut().expect("there is always a current log").events.push(event);
    }

    pub(super) fn timeline(&self, queue: Queue) -> vk::Semaphore {
        *self.timelines[queue as usize].semaphore
    }

    pub(super) fn queries(&mut self) -> &mut Queries {
        &mut self.slots[self.slot()].queries
    }

    /// Returns the number of an event that the current frame has not used.
    pub(super) fn take_event(&mut self) -> Result<usize> {
        self.slots[self.slot()].events.take(&self.device)
    }

    pub(super) fn event(&self, number: usize) -> vk::Event {
        self.slots[self.slot()].events.raw(number)
    }

    fn now_ms(&self) -> f64 {
        self.epoch.elapsed().as_secs_f64() * 1e3
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // The device destroys these when it is dropped, after a wait of its own. They stay ahead of what was retired
        // later.
        let retired = self.slots.iter_mut().flat_map(|slot| slot.retired.drain(..));
        self.device.retired.borrow_mut().splice(0..0, retired);
    }
}
