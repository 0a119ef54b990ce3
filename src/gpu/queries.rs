//! Timestamps and pipeline statistics around the passes of one frame.

use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use ash::prelude::VkResult;
use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};

use super::handle::Owned;
use super::{Access, Adapter, Device, Frames, Queue, Stage};
use crate::analysis::timing::{Clock, FrameTimes, Invocations, PassTime};

/// Later passes of a frame are reported as unavailable.
const MAX_PASSES: u32 = 4096;
const MAX_TIMESTAMPS: u32 = 2 * MAX_PASSES;
/// Metal allows no larger pool of timestamps, and MoltenVK then silently gives equal ones. So there are several pools.
const TIMESTAMPS_PER_POOL: u32 = 4096;

/// What is measured in a frame. By default, nothing is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// Whether the host's times are kept. Each of the other switches implies it.
    pub host: bool,
    /// Whether passes are timed by timestamp queries.
    pub timestamps: bool,
    /// Whether a full barrier stands on both sides of each pass, so that no two overlap.
    pub isolate: bool,
    /// Whether shader invocations are counted by pipeline statistics queries.
    pub statistics: bool,
}

impl Timing {
    /// How passes are timed on this device, in words.
    pub(crate) fn method(self, adapter: &Adapter) -> &'static str {
        if !self.timestamps {
            "no timestamps"
        } else if self.isolate {
            "begin and end timestamps, with a full barrier on both sides of each pass"
        } else if adapter.is_cpu() {
            "differences between end timestamps, each after the queue has drained"
        } else {
            "begin and end timestamps; passes may overlap"
        }
    }

    /// A sentence for each thing that cannot be measured this way, on the device and the queues of `frames`.
    pub(crate) fn unmeasured(self, frames: &Frames) -> Vec<String> {
        let device = &frames.device;
        let queues = if frames.has_compute_queue() { &Queue::ALL[..] } else { &[Queue::Graphics] };
        let mut sentences = Vec::new();
        if !self.timestamps {
            sentences.push("Timestamps are off, so no pass is timed.".into());
        }
        for (queue, real) in queues.iter().zip(&device.queues) {
            if self.timestamps && real.family.timestamp_bits == 0 {
                sentences.push(format!("The {} queue has no timestamps, so its passes are not timed.", queue.name()));
            }
        }
        let is_any_timed = self.timestamps && device.queues.iter().any(|queue| queue.family.timestamp_bits > 0);
        if self.isolate {
            sentences.push("With --isolate no passes of a queue overlap, and each gap holds a full barrier.".into());
        } else if is_any_timed && device.adapter.is_cpu() {
            sentences.push("A CPU driver runs one pass at a time, and a barrier's time is in the next pass's.".into());
        }
        if queues.len() > device.queues.len() {
            sentences.push("The compute queue is emulated, so it cannot overlap the graphics queue.".into());
        } else if queues.len() > 1 && !device.has_calibrated_timestamps() {
            sentences.push("The queues' overlap needs VK_EXT_calibrated_timestamps, which this device lacks.".into());
        }
        if !device.adapter.has_statistics() {
            sentences.push("Invocations need pipeline statistics queries, which this device lacks.".into());
        }
        sentences
    }
}

/// The indices of the queries that measure one pass. Each is `None` if there is no such query.
struct PassQueries {
    name: &'static str,
    queue: Queue,
    begin_timestamp: Option<u32>,
    end_timestamp: Option<u32>,
    statistics: Option<u32>,
}

/// One moment, both on a queue's clock and in the milliseconds of [`FrameTimes`].
#[derive(Clone, Copy)]
struct Origin {
    ticks: u64,
    ms: f64,
}

/// The query pools of one frame in flight, and what that frame has put in them.
pub(super) struct Queries {
    timestamp_pools: Vec<Owned<vk::QueryPool>>,
    /// One pool for each queue, since a compute queue cannot count graphics stages. Without the feature there are none.
    statistics_pools: Vec<Owned<vk::QueryPool>>,
    timing: Timing,
    timestamps_used: u32,
    last_timestamp: Option<u32>,
    passes: Vec<PassQueries>,
}

impl Queries {
    pub fn new(device: &Rc<Device>) -> Result<Self> {
        let mut timestamp_pools = Vec::new();
        for _ in 0..MAX_TIMESTAMPS / TIMESTAMPS_PER_POOL {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(TIMESTAMPS_PER_POOL);
            timestamp_pools.push(create_pool(device, "timestamps", &info)?);
        }
        let mut statistics_pools = Vec::new();
        if device.adapter.has_statistics() {
            for queue in Queue::ALL {
                let info = vk::QueryPoolCreateInfo::default()
                    .query_type(vk::QueryType::PIPELINE_STATISTICS)
                    .query_count(MAX_PASSES)
                    .pipeline_statistics(statistics_of(queue));
                statistics_pools.push(create_pool(device, "statistics", &info)?);
            }
        }
        Ok(Self {
            timestamp_pools,
            statistics_pools,
            timing: Timing::default(),
            timestamps_used: 0,
            last_timestamp: None,
            passes: Vec::new(),
        })
    }

    /// Whether anything is measured in this frame.
    pub fn is_on(&self) -> bool {
        self.timing != Timing::default()
    }

    /// Readies the pools for a new frame, once the last one in this slot has finished.
    pub fn reset(&mut self, timing: Timing) {
        let statistics_used = self.passes.iter().filter(|pass| pass.statistics.is_some()).count() as u32;
        for pool in &self.statistics_pools {
            reset_pool(pool, statistics_used);
        }
        for pool in &self.timestamp_pools {
            let used_here = self.timestamps_used.min(TIMESTAMPS_PER_POOL);
            reset_pool(pool, used_here);
            self.timestamps_used -= used_here;
        }
        self.timing = timing;
        self.passes.clear();
    }

    pub fn begin_batch(&mut self, commands: vk::CommandBuffer, queue: Queue) {
        if self.times_from_previous_end() {
            self.write_timestamp(commands, queue);
        }
    }

    pub fn begin_pass(&mut self, commands: vk::CommandBuffer, queue: Queue, name: &'static str) {
        if !self.is_on() {
            return;
        }
        let begin_timestamp =
            if self.times_from_previous_end() { self.last_timestamp } else { self.write_timestamp(commands, queue) };
        let statistics = self.begin_statistics(commands, queue);
        self.passes.push(PassQueries { name, queue, begin_timestamp, end_timestamp: None, statistics });
    }

    fn begin_statistics(&self, commands: vk::CommandBuffer, queue: Queue) -> Option<u32> {
        let pool = self.statistics_pools.get(queue as usize)?;
        let index = self.passes.len() as u32;
        if !self.timing.statistics || index >= MAX_PASSES {
            return None;
        }
        // SAFETY: the command buffer is recording, and the query is reset and unused.
        unsafe { self.device().raw.cmd_begin_query(commands, **pool, index, vk::QueryControlFlags::empty()) };
        Some(index)
    }

    pub fn end_pass(&mut self, commands: vk::CommandBuffer) {
        let Some(mut pass) = self.passes.pop() else { return };
        if let Some(index) = pass.statistics {
            let pool = *self.statistics_pools[pass.queue as usize];
            // SAFETY: `begin_pass` began this query in the same command buffer.
            unsafe { self.device().raw.cmd_end_query(commands, pool, index) };
        }
        pass.end_timestamp = self.write_timestamp(commands, pass.queue);
        self.passes.push(pass);
    }

    /// Adds the passes of a finished frame to `times`, without waiting.
    pub fn read(&self, times: &mut FrameTimes, epoch: Instant) -> VkResult<()> {
        let mut ticks = vec![0u64; self.timestamps_used as usize];
        for (pool, ticks) in self.timestamp_pools.iter().zip(ticks.chunks_mut(TIMESTAMPS_PER_POOL as usize)) {
            read_results(pool, 0, ticks)?;
        }
        let calibration = calibrate(self.device(), epoch)?;
        times.calibrated = calibration.is_some();
        times.passes_abut = self.times_from_previous_end();
        let mut queue_origins = [calibration; 2];
        for pass in &self.passes {
            let span_ms = self.span_ms(pass, &ticks, &mut queue_origins[pass.queue as usize]);
            let invocations = pass.statistics.map(|index| self.read_invocations(pass.queue, index)).transpose()?;
            times.passes.push(PassTime { name: pass.name, queue: pass.queue, span_ms, invocations });
        }
        Ok(())
    }

    /// When a pass ran. If its queue has no `origin` yet, the start of this pass becomes that origin.
    fn span_ms(&self, pass: &PassQueries, ticks: &[u64], origin: &mut Option<Origin>) -> Option<Range<f64>> {
        let begin = ticks[pass.begin_timestamp? as usize];
        let end = ticks[pass.end_timestamp? as usize];
        // A driver may claim to have timestamps and write only zeros.
        if begin == 0 && end == 0 {
            return None;
        }
        let device = self.device();
        let clock = Clock {
            period_ns: device.adapter.properties.limits.timestamp_period.into(),
            valid_bits: device.queue(pass.queue).family.timestamp_bits,
        };
        let origin = origin.get_or_insert(Origin { ticks: begin, ms: 0.0 });
        let to_ms = |ticks| origin.ms + clock.elapsed_ms(origin.ticks, ticks);
        Some(to_ms(begin)..to_ms(end))
    }

    fn read_invocations(&self, queue: Queue, index: u32) -> VkResult<Invocations> {
        // A query gives one value for each statistic of its pool, in the order of their bits.
        let mut results = [[0u64; 3]];
        read_results(&self.statistics_pools[queue as usize], index, &mut results)?;
        let [counts] = results;
        Ok(match queue {
            Queue::Graphics => Invocations { vertex: counts[0], fragment: counts[1], compute: counts[2] },
            Queue::Compute => Invocations { compute: counts[0], ..Invocations::default() },
        })
    }

    /// A CPU driver rasterises late, so a pair of timestamps round a draw misses most of it. There each pass is timed
    /// from the end of the one before. On a GPU that would bill idle time and semaphore waits to passes.
    fn times_from_previous_end(&self) -> bool {
        self.device().adapter.is_cpu() && !self.timing.isolate
    }

    /// Marks the start or the end of a pass. Returns the timestamp's index, or `None` if none could be written.
    fn write_timestamp(&mut self, commands: vk::CommandBuffer, queue: Queue) -> Option<u32> {
        // With no destination this orders nothing, so it hides no hazard. It does make a CPU driver finish its work.
        let drain = vk::MemoryBarrier2::default().src_stage_mask(Stage::ALL_COMMANDS);
        let full_barrier = drain
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE);
        if self.timing.isolate {
            self.record_memory_barrier(commands, full_barrier);
        }

        self.last_timestamp = None;
        let queue_has_timestamps = self.device().queue(queue).family.timestamp_bits > 0;
        if !self.timing.timestamps || !queue_has_timestamps || self.timestamps_used == MAX_TIMESTAMPS {
            return None;
        }
        if self.times_from_previous_end() {
            self.record_memory_barrier(commands, drain);
        }
        let index = self.timestamps_used;
        let pool = *self.timestamp_pools[(index / TIMESTAMPS_PER_POOL) as usize];
        // SAFETY: the command buffer is recording, and the query is reset and unused.
        unsafe {
            self.device().raw.cmd_write_timestamp2(commands, Stage::ALL_COMMANDS, pool, index % TIMESTAMPS_PER_POOL);
        }
        self.timestamps_used += 1;
        self.last_timestamp = Some(index);
        Some(index)
    }

    fn record_memory_barrier(&self, commands: vk::CommandBuffer, barrier: vk::MemoryBarrier2) {
        let barriers = [barrier];
        let dependency = vk::DependencyInfo::default().memory_barriers(&barriers);
        // SAFETY: the command buffer is recording, outside a render pass.
        unsafe { self.device().raw.cmd_pipeline_barrier2(commands, &dependency) };
    }

    fn device(&self) -> &Device {
        &self.timestamp_pools[0].device
    }
}

fn statistics_of(queue: Queue) -> Statistic {
    let compute = Statistic::COMPUTE_SHADER_INVOCATIONS;
    match queue {
        Queue::Graphics => Statistic::VERTEX_SHADER_INVOCATIONS | Statistic::FRAGMENT_SHADER_INVOCATIONS | compute,
        Queue::Compute => compute,
    }
}

fn create_pool(device: &Rc<Device>, name: &str, info: &vk::QueryPoolCreateInfo) -> Result<Owned<vk::QueryPool>> {
    let pool = Owned::new(device, name, info)?;
    // Queries must be reset before their first use too.
    reset_pool(&pool, info.query_count);
    Ok(pool)
}

/// Resets the first `count` queries of a pool that is new, or whose frame has finished.
fn reset_pool(pool: &Owned<vk::QueryPool>, count: u32) {
    if count > 0 {
        // SAFETY: no command that writes these queries is still pending.
        unsafe { pool.device.raw.reset_query_pool(**pool, 0, count) };
    }
}

/// Reads one element of `results` from each query, from the index `first` on.
fn read_results<T>(pool: &Owned<vk::QueryPool>, first: u32, results: &mut [T]) -> VkResult<()> {
    // SAFETY: the frame's fences have signalled, and `T` has room for the 64-bit values of one query.
    unsafe { pool.device.raw.get_query_pool_results(**pool, first, results, vk::QueryResultFlags::TYPE_64) }
}

/// Reads the device's clock between two readings of the host's, and pairs it with their midpoint.
fn calibrate(device: &Device, epoch: Instant) -> VkResult<Option<Origin>> {
    let Some(calibration) = &device.calibration else { return Ok(None) };
    let domain = vk::CalibratedTimestampInfoKHR::default().time_domain(vk::TimeDomainKHR::DEVICE);
    let before = epoch.elapsed();
    // SAFETY: the extension is enabled, and the device lists this time domain.
    let (ticks, _max_deviation) = unsafe { calibration.get_calibrated_timestamps(&[domain]) }?;
    let after = epoch.elapsed();
    let midpoint = (before + after) / 2;
    Ok(Some(Origin { ticks: ticks[0], ms: midpoint.as_secs_f64() * 1e3 }))
}
