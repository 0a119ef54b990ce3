//! Timestamps and pipeline statistics around the passes of one frame.

use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use ash::prelude::VkResult;
use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};

use super::handle::Owned;
use super::{Access, Adapter, Device, Queue, Stage};
use crate::analysis::timing::{Clock, FrameTimes, Invocations, PassTime};

/// Later passes of a frame are reported as unavailable.
const MAX_PASSES: u32 = 4096;
/// Metal allows no larger pool of timestamps, and MoltenVK then silently gives equal ones. So there are several pools.
const STAMPS_PER_POOL: u32 = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// Keep the host's times. Each of the other switches implies it.
    pub host: bool,
    pub timestamps: bool,
    /// Drain the queue round each pass, so that no two overlap.
    pub isolate: bool,
    pub statistics: bool,
}

impl Timing {
    /// How passes are timed on this device, in words.
    pub fn method(self, adapter: &Adapter) -> &'static str {
        match (self.timestamps, self.isolate, adapter.is_cpu()) {
            (false, ..) => "no timestamps",
            (_, true, _) => "begin and end timestamps, with a full barrier on both sides of each pass",
            (_, _, true) => "differences between end timestamps, each after the queue has drained",
            (_, _, false) => "begin and end timestamps; passes may overlap",
        }
    }
}

struct Entry {
    name: &'static str,
    queue: Queue,
    stamps: [Option<u32>; 2],
    statistics: Option<u32>,
}

pub(super) struct Queries {
    stamps: Vec<Owned<vk::QueryPool>>,
    /// One pool a queue, since a compute queue cannot count graphics stages. Empty without the feature.
    statistics: Vec<Owned<vk::QueryPool>>,
    timing: Timing,
    stamps_used: u32,
    last_stamp: Option<u32>,
    entries: Vec<Entry>,
}

impl Queries {
    pub fn new(device: &Rc<Device>) -> Result<Self> {
        let pool = |name, kind, count, counters| {
            let info =
                vk::QueryPoolCreateInfo::default().query_type(kind).query_count(count).pipeline_statistics(counters);
            let pool = Owned::new(device, name, &info)?;
            // SAFETY: the pool is new. Queries must be reset before their first use.
            unsafe { device.raw.reset_query_pool(*pool, 0, count) };
            Ok(pool)
        };
        let compute = Statistic::COMPUTE_SHADER_INVOCATIONS;
        let all = Statistic::VERTEX_SHADER_INVOCATIONS | Statistic::FRAGMENT_SHADER_INVOCATIONS | compute;
        let statistics = [all, compute].into_iter().filter(|_| device.adapter.has_statistics());
        Ok(Self {
            stamps: (0..2 * MAX_PASSES / STAMPS_PER_POOL)
                .map(|_| pool("timestamps", vk::QueryType::TIMESTAMP, STAMPS_PER_POOL, Statistic::empty()))
                .collect::<Result<_>>()?,
            statistics: statistics
                .map(|counters| pool("statistics", vk::QueryType::PIPELINE_STATISTICS, MAX_PASSES, counters))
                .collect::<Result<_>>()?,
            timing: Timing::default(),
            stamps_used: 0,
            last_stamp: None,
            entries: Vec::new(),
        })
    }

    pub fn is_on(&self) -> bool {
        self.timing != Timing::default()
    }

    /// Readies the pools for a new frame, once the last one in this slot has finished.
    pub fn reset(&mut self, timing: Timing) {
        let counted = self.entries.iter().filter(|entry| entry.statistics.is_some()).count() as u32;
        let stamped = |index: u32| self.stamps_used.saturating_sub(index * STAMPS_PER_POOL).min(STAMPS_PER_POOL);
        let stamps = (0..).zip(&self.stamps).map(|(index, pool)| (pool, stamped(index)));
        let used = self.statistics.iter().map(|pool| (pool, counted)).chain(stamps);
        for (pool, count) in used.filter(|(_, count)| *count > 0) {
            // SAFETY: the commands that wrote these queries have completed.
            unsafe { self.device().raw.reset_query_pool(**pool, 0, count) };
        }
        (self.timing, self.stamps_used) = (timing, 0);
        self.entries.clear();
    }

    pub fn begin_batch(&mut self, commands: vk::CommandBuffer, queue: Queue) {
        if self.chains_stamps() {
            self.stamp(commands, queue);
        }
    }

    pub fn begin_pass(&mut self, commands: vk::CommandBuffer, queue: Queue, name: &'static str) {
        if !self.is_on() {
            return;
        }
        let begin = if self.chains_stamps() { self.last_stamp } else { self.stamp(commands, queue) };
        let index = self.entries.len() as u32;
        let pool = self.statistics.get(queue as usize).filter(|_| self.timing.statistics && index < MAX_PASSES);
        if let Some(pool) = pool {
            // SAFETY: the buffer is recording, and the query is reset and unused.
            unsafe { self.device().raw.cmd_begin_query(commands, **pool, index, vk::QueryControlFlags::empty()) };
        }
        self.entries.push(Entry { name, queue, stamps: [begin, None], statistics: pool.map(|_| index) });
    }

    pub fn end_pass(&mut self, commands: vk::CommandBuffer) {
        let Some(mut entry) = self.entries.pop() else { return };
        if let Some(index) = entry.statistics {
            // SAFETY: `begin_pass` began this query in the same buffer.
            unsafe { self.device().raw.cmd_end_query(commands, *self.statistics[entry.queue as usize], index) };
        }
        entry.stamps[1] = self.stamp(commands, entry.queue);
        self.entries.push(entry);
    }

    /// Adds the passes of a finished frame to `times`, without waiting.
    pub fn read(&self, times: &mut FrameTimes, epoch: Instant) -> VkResult<()> {
        let device = self.device();
        let mut ticks = vec![0u64; self.stamps_used as usize];
        for (pool, ticks) in self.stamps.iter().zip(ticks.chunks_mut(STAMPS_PER_POOL as usize)) {
            fetch(pool, 0, ticks)?;
        }
        let calibration = calibrate(device, epoch)?;
        times.calibrated = calibration.is_some();
        let mut origins = [calibration; 2];
        for &Entry { name, queue, stamps: [begin, end], statistics } in &self.entries {
            let period_ns = device.adapter.properties.limits.timestamp_period.into();
            let clock = Clock { period_ns, valid_bits: device.queues[queue as usize].family.timestamp_bits };
            // A driver may claim timestamps and write only zeros.
            let stamps = begin.zip(end).map(|(a, b)| [ticks[a as usize], ticks[b as usize]]).filter(|at| *at != [0, 0]);
            let span_ms = stamps.map(|[begin, end]| {
                let (origin, origin_ms) = *origins[queue as usize].get_or_insert((begin, 0.0));
                origin_ms + clock.elapsed_ms(origin, begin)..origin_ms + clock.elapsed_ms(origin, end)
            });
            let invocations = statistics.map(|index| self.invocations(queue, index)).transpose()?;
            times.passes.push(PassTime { name, queue, span_ms, invocations });
        }
        Ok(())
    }

    fn invocations(&self, queue: Queue, index: u32) -> VkResult<Invocations> {
        let mut counts = [[0u64; 3]];
        fetch(&self.statistics[queue as usize], index, &mut counts)?;
        let [counts] = counts;
        Ok(match queue {
            Queue::Graphics => Invocations { vertex: counts[0], fragment: counts[1], compute: counts[2] },
            Queue::Compute => Invocations { compute: counts[0], ..Invocations::default() },
        })
    }

    /// A CPU driver rasterises late, so a pair of stamps round a draw misses most of it. There each pass
    /// runs from the previous end stamp. On a GPU that would bill idle time and semaphore waits to passes.
    fn chains_stamps(&self) -> bool {
        self.device().adapter.is_cpu() && !self.timing.isolate
    }

    fn stamp(&mut self, commands: vk::CommandBuffer, queue: Queue) -> Option<u32> {
        let device = self.device();
        let has_stamps = device.queues[queue as usize].family.timestamp_bits > 0;
        let index =
            (self.timing.timestamps && has_stamps && self.stamps_used < 2 * MAX_PASSES).then_some(self.stamps_used);
        // With no destination this orders nothing, so it hides no hazard. It does make a CPU driver finish its work.
        let drain = vk::MemoryBarrier2::default().src_stage_mask(Stage::ALL_COMMANDS);
        let isolate = drain
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE);
        let barrier =
            if self.timing.isolate { Some(isolate) } else { index.filter(|_| self.chains_stamps()).map(|_| drain) };
        // SAFETY: the buffer is recording, outside a render pass, and the query is reset and unused.
        unsafe {
            if let Some(barrier) = barrier {
                device.raw.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&[barrier]));
            }
            if let Some(index) = index {
                let pool = *self.stamps[(index / STAMPS_PER_POOL) as usize];
                device.raw.cmd_write_timestamp2(commands, Stage::ALL_COMMANDS, pool, index % STAMPS_PER_POOL);
            }
        }
        self.stamps_used += u32::from(index.is_some());
        self.last_stamp = index;
        index
    }

    fn device(&self) -> &Device {
        &self.stamps[0].device
    }
}

fn fetch<T>(pool: &Owned<vk::QueryPool>, first: u32, results: &mut [T]) -> VkResult<()> {
    if results.is_empty() {
        return Ok(());
    }
    // SAFETY: the frame's fences have signalled, and `T` has room for the 64-bit values of one query.
    unsafe { pool.device.raw.get_query_pool_results(**pool, first, results, vk::QueryResultFlags::TYPE_64) }
}

/// The device's clock now, with the host's time in milliseconds since `epoch`.
fn calibrate(device: &Device, epoch: Instant) -> VkResult<Option<(u64, f64)>> {
    let Some(calibration) = &device.calibration else { return Ok(None) };
    let domain = vk::CalibratedTimestampInfoKHR::default().time_domain(vk::TimeDomainKHR::DEVICE);
    let before = epoch.elapsed();
    // SAFETY: the extension is enabled, and the device lists this time domain.
    let (ticks, _) = unsafe { calibration.get_calibrated_timestamps(&[domain]) }?;
    Ok(Some((ticks[0], (before + epoch.elapsed()).as_secs_f64() * 0.5e3)))
}
