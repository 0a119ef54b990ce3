//! Shorthand for writing frame logs in tests.

use std::ops::Range;
use std::panic::Location;

use super::log::*;
use super::masks::{Access, Layout, Stage};
use super::profile::Subject;
use super::timing::{FrameTimes, PassTime};

pub(crate) const READ: Usage = usage(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ);
pub(crate) const WRITE: Usage = usage(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE);
/// One side of a barrier that is an execution dependency alone.
pub(crate) const EXECUTE: Usage = usage(Stage::COMPUTE_SHADER, Access::NONE);
pub(crate) const NOTHING: Usage = usage(Stage::NONE, Access::NONE);

pub(crate) const fn usage(stage: Stage, access: Access) -> Usage {
    Usage { stage, access, layout: Layout::UNDEFINED }
}

pub(crate) fn in_layout(usage: Usage, layout: Layout) -> Usage {
    Usage { layout, ..usage }
}

/// A new buffer of 64 bytes.
pub(crate) fn buffer(name: &str) -> Region {
    Region::new(name, ResourceKind::Buffer, 64)
}

/// A new image with two mip levels.
pub(crate) fn image(name: &str) -> Region {
    Region::new(name, ResourceKind::Image, 2)
}

/// A pass that makes one access.
pub(crate) fn pass(name: &'static str, region: &Region, usage: Usage) -> Command {
    Command::Pass(Pass::new(name, None, 0).with_call([ResourceAccess::new("data", region, usage)]))
}

/// A barrier on one resource.
pub(crate) fn barrier(name: &'static str, region: &Region, src: Usage, dst: Usage) -> Command {
    barrier_of(name, vec![Scope { region: region.clone(), src, dst, transfer: None }])
}

pub(crate) fn barrier_of(name: &'static str, scopes: Vec<Scope>) -> Command {
    let source = Location::caller();
    Command::Barrier(Barrier { name, why: "A reason.", source, scopes, dropped: false, unedited: None, split: None })
}

/// The two halves of a split barrier on one resource: the set, and then the wait.
pub(crate) fn split_barrier(name: &'static str, event: usize, region: &Region, src: Usage, dst: Usage) -> [Command; 2] {
    let Command::Barrier(whole) = barrier(name, region, src, dst) else { unreachable!() };
    [Half::Set, Half::Wait]
        .map(|half| Command::Barrier(Barrier { split: Some(Split { half, event }), ..whole.clone() }))
}

pub(crate) fn timeline(queue: Queue, value: u64) -> Signal {
    Signal { semaphore: Semaphore::Timeline(queue), value }
}

/// A batch that waits for `waits`, and then signals `value` on its queue's timeline.
pub(crate) fn batch(
    queue: Queue,
    value: u64,
    waits: &[SemaphoreOperation],
    commands: impl Into<Vec<Command>>,
) -> Event {
    let signals = vec![SemaphoreOperation { signal: timeline(queue, value), stage: Stage::ALL_COMMANDS }];
    Event::Submit(Batch { name: "batch", queue, waits: waits.to_vec(), commands: commands.into(), signals })
}

/// A batch on the graphics queue that waits for nothing.
pub(crate) fn graphics(value: u64, commands: impl Into<Vec<Command>>) -> Event {
    batch(Queue::Graphics, value, &[], commands)
}

/// A run of one frame.
pub(crate) fn frame(events: impl Into<Vec<Event>>) -> Vec<FrameLog> {
    vec![FrameLog { number: 0, events: events.into() }]
}

/// The calibrated times of a frame whose passes ran in these spans.
pub(crate) fn times_of(log: &FrameLog, spans_ms: impl IntoIterator<Item = Range<f64>>) -> FrameTimes {
    let mut spans_ms = spans_ms.into_iter();
    let mut times = FrameTimes { number: log.number, calibrated: true, ..FrameTimes::default() };
    for batch in log.batches() {
        for command in &batch.commands {
            if let Command::Pass(Pass { name, .. }) = command {
                times.passes.push(PassTime { name, queue: batch.queue, span_ms: spans_ms.next(), invocations: None });
            }
        }
    }
    times
}

/// What a profile in a test is of.
pub(crate) fn subject() -> Subject {
    Subject {
        scene: "scene".into(),
        size: [64, 36],
        time: 0.0,
        window: None,
        quality: "low".into(),
        options: Vec::new(),
        device: "device".into(),
        driver: "driver".into(),
        device_is_cpu: false,
    }
}
