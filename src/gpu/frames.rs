//! Frames in flight: command buffers, submission, fences, and the host's side of the frame log.

use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, anyhow};
use ash::prelude::VkResult;
use ash::vk;
use bytemuck::{NoUninit, Pod};

use super::budget::default_budget;
use super::device::Destructor;
use super::handle::Owned;
use super::queries::Queries;
use super::submission::{CommandBuffer, Submission};
use super::{BarrierPolicy, Buffer, BufferUsage, Commands, Device, Memory, Queue, Signal, Slice, Stage, Timing};
use crate::analysis::log::{Command, Event, FrameLog, Semaphore};
use crate::analysis::timing::{FrameTimes, SubmitTime};

pub const FRAMES_IN_FLIGHT: usize = 2;

/// The size of the staging buffer that each frame in flight keeps.
const KEPT_STAGING_BYTES: usize = 1 << 20;

/// One for each frame in flight, indexed by [`Frames::slot`].
pub type PerFrame<T> = [T; FRAMES_IN_FLIGHT];

pub fn per_frame<T>(mut make: impl FnMut(usize) -> Result<T>) -> Result<PerFrame<T>> {
    Ok([make(0)?, make(1)?])
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum QueueMode {
    /// Compute work goes to a queue of its own, where the device has one
    #[default]
    Auto,
    /// All work goes to the graphics queue
    Single,
}

/// A command buffer that the host has not yet waited for.
struct Pending {
    command_buffer: CommandBuffer,
    signal: Signal,
}

/// What one frame holds while it is in flight.
struct Slot {
    pending: Vec<Pending>,
    /// The source of its small uploads, and how much of that it has used.
    staging: Buffer,
    staged_bytes: usize,
    queries: Queries,
    retired: Vec<Destructor>,
    /// The host's times, until the GPU's can be added.
    times: Option<FrameTimes>,
}

pub struct Frames {
    pub device: Rc<Device>,
    pub barriers: BarrierPolicy,
    /// Effects settle their queue when they load, so they must be loaded again after this changes.
    pub queue_mode: QueueMode,
    pub timing: Timing,
    /// Keep every frame's log for `take_logs`, and not only the last.
    pub keep_logs: bool,
    /// The estimated steps of work that one submission may hold. `budget.rs` explains them.
    pub submission_budget: u64,
    slots: PerFrame<Slot>,
    /// Command buffers that the GPU is done with.
    spare: Vec<CommandBuffer>,
    timelines: Vec<(Owned<vk::Semaphore>, u64)>,
    /// The last is the current frame's.
    logs: Vec<FrameLog>,
    number: u64,
    finished: Vec<FrameTimes>,
    epoch: Instant,
    last_pass: &'static str,
}

impl Frames {
    /// A device has one `Frames`, whose fences guard all that the device retires.
    pub fn new(device: Rc<Device>) -> Result<Self> {
        let timeline = |queue: Queue| {
            let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
            let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
            Ok((Owned::new(&device, &format!("{} timeline", queue.name()), &info)?, 0))
        };
        let slot = |index| {
            let name = format!("staging[{index}]");
            Ok(Slot {
                pending: Vec::new(),
                staging: Buffer::new(&device, &name, KEPT_STAGING_BYTES, BufferUsage::TRANSFER_SRC, Memory::Staging)?,
                staged_bytes: 0,
                queries: Queries::new(&device)?,
                retired: Vec::new(),
                times: None,
            })
        };
        Ok(Self {
            barriers: BarrierPolicy::default(),
            queue_mode: QueueMode::default(),
            timing: Timing::default(),
            keep_logs: false,
            submission_budget: default_budget(&device.adapter),
            slots: per_frame(slot)?,
            spare: Vec::new(),
            timelines: Queue::ALL.into_iter().map(timeline).collect::<Result<_>>()?,
            logs: vec![FrameLog::default()],
            number: 0,
            finished: Vec::new(),
            epoch: Instant::now(),
            last_pass: "none",
            device,
        })
    }

    /// Runs one frame: waits until the frame before last has finished, and lets `record` submit batches.
    pub fn frame<T>(&mut self, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.number += 1;
        if !self.keep_logs {
            self.logs.clear();
        }
        self.logs.push(FrameLog { number: self.number, events: Vec::new() });
        let (slot, waiting) = (self.slot(), self.now_ms());
        self.wait_for_slot(slot)?;
        let recording = self.now_ms();
        self.slots[slot].staged_bytes = 0;
        self.slots[slot].queries.reset(self.timing);
        let (number, wait_ms) = (self.number, waiting..recording);
        self.slots[slot].times = Some(FrameTimes { number, wait_ms, ..FrameTimes::default() });

        let outcome = record(self);

        self.slots[slot].retired.append(&mut self.device.retired.borrow_mut());
        let host_ms = recording..self.now_ms();
        self.slots[slot].times.iter_mut().for_each(|times| times.host_ms = host_ms.clone());
        outcome
    }

    pub fn slot(&self) -> usize {
        self.number as usize % FRAMES_IN_FLIGHT
    }

    pub fn has_compute_queue(&self) -> bool {
        self.queue_mode == QueueMode::Auto && self.device.queues.len() > 1
    }

    /// Starts a batch. Work for the compute queue goes to the graphics queue where there is none.
    pub fn commands(&mut self, name: &'static str, wanted: Queue) -> Result<Commands<'_>> {
        let queue = if self.has_compute_queue() { wanted } else { Queue::Graphics };
        let first = self.begin_submission(name, queue)?;
        Ok(Commands::new(self, first))
    }

    pub(super) fn begin_submission(&mut self, name: &'static str, queue: Queue) -> Result<Submission> {
        let command_buffer = match self.spare.iter().position(|spare| spare.queue == queue) {
            Some(index) => self.spare.swap_remove(index),
            None => CommandBuffer::new(&self.device, queue)?,
        };
        let submission = Submission::begin(name, command_buffer)?;
        self.queries().begin_batch(submission.command_buffer.raw, queue);
        Ok(submission)
    }

    /// Writes the start of an upload buffer, which no frame in flight may be reading.
    pub fn write(&mut self, buffer: &mut Buffer, data: &[impl NoUninit]) {
        self.write_slice(&buffer.whole(), data);
    }

    /// Writes the start of a range of an upload buffer. No frame in flight may be reading that range.
    pub(super) fn write_slice(&mut self, slice: &Slice, data: &[impl NoUninit]) {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        assert!(bytes.len() <= slice.bytes(), "{} has no room for {} bytes", slice.region, bytes.len());
        let mut memory = slice.storage.memory.borrow_mut();
        let mapping = memory.allocation.mapped_slice_mut().expect("the host can write only to upload buffers");
        mapping[slice.region.range.start as usize..][..bytes.len()].copy_from_slice(bytes);
        self.note(Event::HostWrite(slice.region.clone()));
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

    /// A uniform buffer that holds `data` for good.
    pub fn uniform(&mut self, name: &str, data: &[impl NoUninit]) -> Result<Buffer> {
        self.constant(name, data, BufferUsage::UNIFORM_BUFFER)
    }

    /// The same, for any use.
    pub fn constant(&mut self, name: &str, data: &[impl NoUninit], usage: BufferUsage) -> Result<Buffer> {
        let mut buffer = Buffer::new(&self.device, name, size_of_val(data), usage, Memory::Upload)?;
        self.write(&mut buffer, data);
        Ok(buffer)
    }

    /// Reads a readback buffer, after a wait for the frame that filled it.
    pub fn read<T: Pod>(&mut self, buffer: &Buffer) -> Vec<T> {
        let Slice { storage, region } = buffer.whole();
        self.note(Event::HostRead(region));
        let memory = storage.memory.borrow();
        let mapping = memory.allocation.mapped_slice().expect("the host can read only readback buffers");
        bytemuck::pod_collect_to_vec(&mapping[..buffer.bytes()])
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
            self.check(unsafe {
                device.wait_for_fences(&fences, true, u64::MAX).and_then(|()| device.reset_fences(&fences))
            })?;
            self.note(Event::HostWait(signal));
            self.spare.push(command_buffer);
        }
        Ok(())
    }

    /// Waits for the frame in flight in `slot`, reads its queries and destroys what it kept alive.
    pub fn wait_for_slot(&mut self, slot: usize) -> Result<()> {
        self.wait_for_fences(slot)?;
        let Slot { queries, retired, times, .. } = &mut self.slots[slot];
        retired.drain(..).for_each(|destroy| destroy(&self.device));
        if let Some(mut times) = times.take().filter(|_| queries.is_on()) {
            let read = queries.read(&mut times, self.epoch);
            self.check(read)?;
            self.finished.push(times);
        }
        Ok(())
    }

    /// Waits for every frame in flight, oldest first.
    pub fn finish(&mut self) -> Result<()> {
        (1..=FRAMES_IN_FLIGHT).try_for_each(|ahead| self.wait_for_slot((self.slot() + ahead) % FRAMES_IN_FLIGHT))
    }

    /// The log of the frame that ran last.
    pub fn log(&self) -> &FrameLog {
        self.logs.last().expect("there is always a current log")
    }

    /// The logs that have built up. What happens before the next frame goes into a new log of the same number.
    pub fn take_logs(&mut self) -> Vec<FrameLog> {
        std::mem::replace(&mut self.logs, vec![FrameLog { number: self.number, events: Vec::new() }])
    }

    /// The times of the frames that have finished since the last call, if `timing` was on for them.
    pub fn take_times(&mut self) -> Vec<FrameTimes> {
        std::mem::take(&mut self.finished)
    }

    /// Ends a command buffer and submits it. Returns the value that its queue's timeline reaches when it is done.
    pub(super) fn submit(&mut self, mut submission: Submission) -> Result<Signal> {
        let queue = submission.batch.queue;
        let signal = Signal { semaphore: Semaphore::Timeline(queue), value: self.timelines[queue as usize].1 + 1 };
        submission.add_signal(self.timeline(queue), signal, Stage::ALL_COMMANDS);
        let Submission { command_buffer, batch, waits, signals, .. } = submission;
        // SAFETY: the buffer is recording, with no render pass or label open.
        unsafe { self.device.raw.end_command_buffer(command_buffer.raw) }?;

        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(command_buffer.raw)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(if self.barriers.withhold { &[] } else { &buffers })
            .signal_semaphore_infos(&signals);
        let raw_queue = self.device.queues[queue as usize].raw;
        let start = self.now_ms();
        // SAFETY: the fence is unsignalled, and each signal that the batch waits for has been submitted.
        self.check(unsafe { self.device.raw.queue_submit2(raw_queue, &[info], *command_buffer.fence) })?;
        let span: Range<f64> = start..self.now_ms();

        let slot = &mut self.slots[self.slot()];
        slot.pending.push(Pending { command_buffer, signal });
        if let Some(times) = &mut slot.times {
            times.submits.push(SubmitTime { batch: batch.name, span_ms: span });
        }
        self.timelines[queue as usize].1 = signal.value;
        for command in &batch.commands {
            if let Command::Pass(pass) = command {
                self.last_pass = pass.name;
            }
        }
        self.note(Event::Submit(batch));
        Ok(signal)
    }

    /// Any call that waits on the GPU may be the one to find the device lost.
    pub(super) fn check<T>(&self, result: VkResult<T>) -> Result<T> {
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

    pub(super) fn note(&mut self, event: Event) {
        self.logs.last_mut().expect("there is always a current log").events.push(event);
    }

    pub(super) fn timeline(&self, queue: Queue) -> vk::Semaphore {
        *self.timelines[queue as usize].0
    }

    pub(super) fn queries(&mut self) -> &mut Queries {
        &mut self.slots[self.slot()].queries
    }

    fn now_ms(&self) -> f64 {
        self.epoch.elapsed().as_secs_f64() * 1e3
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // The device destroys these when it goes, after a wait of its own.
        let retired = self.slots.iter_mut().flat_map(|slot| slot.retired.drain(..));
        self.device.retired.borrow_mut().splice(0..0, retired);
    }
}
