//! What one `vkQueueSubmit2` is given: a command buffer, semaphores to wait for and to signal, and a fence.

use std::rc::Rc;

use anyhow::Result;
use ash::vk;

use super::handle::Owned;
use super::{Device, Queue, Signal, Stage};
use crate::analysis::log::{Batch, SemaphoreOperation};

/// A command buffer with a pool of its own, which is the cheapest to reset, and the fence of its submission.
pub(super) struct CommandBuffer {
    pub queue: Queue,
    pub raw: vk::CommandBuffer,
    pub fence: Owned<vk::Fence>,
    pool: Owned<vk::CommandPool>,
}

impl CommandBuffer {
    pub fn new(device: &Rc<Device>, queue: Queue) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.queues[queue as usize].family.index);
        let pool = Owned::new(device, &format!("{} commands", queue.name()), &info)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
        // SAFETY: the pool is new, and frees the buffer when it goes.
        let raw = unsafe { device.raw.allocate_command_buffers(&info) }?[0];
        let fence = Owned::new(device, &format!("{} batch", queue.name()), &vk::FenceCreateInfo::default())?;
        Ok(Self { queue, raw, fence, pool })
    }
}

/// One submission, while it is recorded.
pub(super) struct Submission {
    pub command_buffer: CommandBuffer,
    /// Its entry in the frame log.
    pub batch: Batch,
    pub waits: Vec<vk::SemaphoreSubmitInfo<'static>>,
    pub signals: Vec<vk::SemaphoreSubmitInfo<'static>>,
    /// The estimated work of its passes so far.
    pub steps: u64,
}

impl Submission {
    /// Begins recording. `command_buffer` must be new, or the host must have waited for its fence.
    /// `queue` is the one in the log. While that is emulated, the command buffer is for another.
    pub fn begin(name: &'static str, queue: Queue, command_buffer: CommandBuffer) -> Result<Self> {
        let CommandBuffer { raw, ref pool, .. } = command_buffer;
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the GPU is not using the command buffer, as documented above.
        unsafe {
            pool.device.raw.reset_command_pool(**pool, vk::CommandPoolResetFlags::empty())?;
            pool.device.raw.begin_command_buffer(raw, &begin)?;
        }
        pool.device.name(raw, name);
        let batch = Batch { name, queue, waits: Vec::new(), commands: Vec::new(), signals: Vec::new() };
        Ok(Self { command_buffer, batch, waits: Vec::new(), signals: Vec::new(), steps: 0 })
    }

    pub fn add_wait(&mut self, semaphore: vk::Semaphore, signal: Signal, stage: Stage) {
        self.waits.push(semaphore_info(semaphore, signal, stage));
        self.batch.waits.push(SemaphoreOperation { signal, stage });
    }

    pub fn add_signal(&mut self, semaphore: vk::Semaphore, signal: Signal, stage: Stage) {
        self.signals.push(semaphore_info(semaphore, signal, stage));
        self.batch.signals.push(SemaphoreOperation { signal, stage });
    }
}

fn semaphore_info(semaphore: vk::Semaphore, signal: Signal, stage: Stage) -> vk::SemaphoreSubmitInfo<'static> {
    vk::SemaphoreSubmitInfo::default().semaphore(semaphore).value(signal.value).stage_mask(stage)
}
