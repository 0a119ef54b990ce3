//! Shorthand for writing frame logs in tests.

use std::panic::Location;

use super::log::*;
use super::masks::{Access, Layout, Stage};

pub const READ: Usage = usage(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ);
pub const WRITE: Usage = usage(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE);
pub const EXECUTE: Usage = usage(Stage::COMPUTE_SHADER, Access::NONE);
pub const NOTHING: Usage = usage(Stage::NONE, Access::NONE);

pub const fn usage(stage: Stage, access: Access) -> Usage {
    Usage { stage, access, layout: Layout::UNDEFINED }
}

pub fn in_layout(usage: Usage, layout: Layout) -> Usage {
    Usage { layout, ..usage }
}

pub fn buffer(name: &str) -> Region {
    Region::new(name, ResourceKind::Buffer, 64)
}

pub fn image(name: &str) -> Region {
    Region::new(name, ResourceKind::Image, 2)
}

pub fn pass(name: &'static str, region: &Region, usage: Usage) -> Command {
    Command::Pass(Pass {
        name,
        extent: None,
        steps: 0,
        calls: vec![vec![Touch { role: "data", region: region.clone(), usage }]],
    })
}

pub fn barrier(name: &'static str, region: &Region, src: Usage, dst: Usage) -> Command {
    barrier_of(name, vec![Scope { region: region.clone(), src, dst, transfer: None }])
}

pub fn barrier_of(name: &'static str, scopes: Vec<Scope>) -> Command {
    Command::Barrier(Barrier { name, why: "A reason.", source: Location::caller(), scopes, dropped: false })
}

pub fn timeline(queue: Queue, value: u64) -> Signal {
    Signal { semaphore: Semaphore::Timeline(queue), value }
}

/// A batch that waits for `waits`, and then signals `value` on its queue's timeline.
pub fn batch(queue: Queue, value: u64, waits: &[(Signal, Stage)], commands: impl Into<Vec<Command>>) -> Event {
    let signals = vec![(timeline(queue, value), Stage::ALL_COMMANDS)];
    Event::Submit(Batch { name: "batch", queue, waits: waits.to_vec(), commands: commands.into(), signals })
}

pub fn graphics(value: u64, commands: impl Into<Vec<Command>>) -> Event {
    batch(Queue::Graphics, value, &[], commands)
}

pub fn frame(events: impl Into<Vec<Event>>) -> Vec<FrameLog> {
    vec![FrameLog { number: 0, events: events.into() }]
}
