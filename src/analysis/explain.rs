//! One frame's log, told as text and as JSON.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::log::{Barrier, Batch, Command, Event, FrameLog, Pass, Scope, Signal, Touch};
use super::masks::{Stage, spell};

/// The frame as a timeline: the host's steps, and each batch under the queue that runs it.
pub struct Timeline<'a>(pub &'a FrameLog);

impl fmt::Display for Timeline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for event in &self.0.events {
            match event {
                Event::Submit(batch) => write_batch(f, batch)?,
                host => writeln!(f, "host: {}", host_step(host))?,
            }
        }
        Ok(())
    }
}

fn host_step(event: &Event) -> String {
    match event {
        Event::Submit(batch) => format!("submit {}", batch.name),
        Event::HostWait(signal) => format!("wait for the fence at {signal}"),
        Event::HostRead(region) => format!("read {region}"),
        Event::HostWrite(region) => format!("write {region}"),
        Event::Acquire(image, signal) => format!("acquire {image}, free at {signal}"),
        Event::Present(image, signal) => format!("present {image} after {signal}"),
    }
}

fn write_batch(f: &mut impl Write, batch: &Batch) -> fmt::Result {
    writeln!(f, "{} queue: submit {}", batch.queue.name(), batch.name)?;
    for (signal, stage) in &batch.waits {
        writeln!(f, "  wait for {signal} at {}", spell(stage))?;
    }
    for command in &batch.commands {
        let (heading, details) = match command {
            Command::Pass(pass) => (pass_heading(pass), operands(pass)),
            Command::Barrier(barrier) => (barrier_heading(barrier), barrier_details(barrier)),
        };
        writeln!(f, "  {heading}")?;
        details.iter().try_for_each(|line| writeln!(f, "      {line}"))?;
    }
    for (signal, stage) in &batch.signals {
        writeln!(f, "  signal {signal} after {}", spell(stage))?;
    }
    writeln!(f)
}

fn pass_heading(pass: &Pass) -> String {
    let extent = pass.extent.map_or(String::new(), |[width, height]| format!(", {width}x{height}"));
    let calls = if pass.calls.len() == 1 { String::new() } else { format!(", {} calls", pass.calls.len()) };
    format!("pass {}{extent}{calls}", pass.name)
}

fn barrier_heading(barrier: &Barrier) -> String {
    format!("barrier {}{}  {}", barrier.name, if barrier.dropped { " (DROPPED)" } else { "" }, source(barrier))
}

fn source(barrier: &Barrier) -> String {
    format!("{}:{}", barrier.source.file(), barrier.source.line())
}

/// One line for each binding of a pass. Calls that bind different ranges of one resource share a line.
pub fn operands(pass: &Pass) -> Vec<String> {
    let mut merged: Vec<(&Touch, usize)> = Vec::new();
    for touch in pass.touches() {
        let key = |touch: &Touch| (touch.role, touch.region.resource.id, touch.usage);
        match merged.iter_mut().find(|(first, _)| key(first) == key(touch)) {
            Some((first, ranges)) => *ranges += usize::from(first.region != touch.region),
            None => merged.push((touch, 1)),
        }
    }
    let line = |(Touch { role, region, usage }, ranges): (&Touch, usize)| {
        let verb = match (usage.reads(), usage.writes()) {
            (true, true) => "updates",
            (true, false) => "reads",
            _ => "writes",
        };
        let what = if ranges == 1 { region.to_string() } else { format!("{} ({ranges} ranges)", region.name()) };
        format!("{verb} {what} as {role}: {usage}")
    };
    merged.into_iter().map(line).collect()
}

/// The reason, and then each resource with its masks.
pub fn barrier_details(barrier: &Barrier) -> Vec<String> {
    let mut lines = vec![barrier.why.to_string()];
    for scope in &barrier.scopes {
        lines.extend([scope.region.to_string(), format!("  src {}", scope.src), format!("  dst {}", scope.dst)]);
        lines.extend(
            scope.changes_layout().then(|| format!("  layout {:?} -> {:?}", scope.src.layout, scope.dst.layout)),
        );
        lines.extend(scope.transfer.map(|[from, to]| format!("  ownership {} -> {}", from.name(), to.name())));
    }
    lines
}

/// The steps on the queues, and apart from them those of the host.
pub fn to_json(frame: &FrameLog) -> Value {
    let semaphores = |signals: &[(Signal, Stage)]| -> Vec<Value> {
        signals.iter().map(|(signal, stage)| json!({"semaphore": signal.to_string(), "stage": spell(stage)})).collect()
    };
    let mut steps = Vec::new();
    for batch @ Batch { name, queue, waits, signals, .. } in frame.batches() {
        steps.extend(batch.commands.iter().map(|command| command_json(batch, command)));
        let (waits, signals) = (semaphores(waits), semaphores(signals));
        steps.push(json!({"kind": "submit", "name": name, "queue": queue, "waits": waits, "signals": signals}));
    }
    json!({"steps": steps, "host": frame.events.iter().map(host_step).collect::<Vec<_>>()})
}

fn command_json(batch: &Batch, command: &Command) -> Value {
    match command {
        Command::Pass(pass) => {
            let touch = |Touch { role, region, usage }: &Touch| {
                json!({
                    "binding": role, "resource": region.name(), "range": [region.range.start, region.range.end],
                    "stage": spell(usage.stage), "access": spell(usage.access),
                })
            };
            let touches: Vec<_> = pass.touches().map(touch).collect();
            let mut step = json!({"kind": "pass", "name": pass.name, "queue": batch.queue, "accesses": touches});
            if let Some(extent) = pass.extent {
                step["extent"] = json!(extent);
            }
            step
        }
        Command::Barrier(barrier) => json!({
            "kind": "barrier", "name": barrier.name, "queue": batch.queue, "why": barrier.why,
            "source": source(barrier), "dropped": barrier.dropped,
            "ownership": barrier.scopes.iter().any(|scope| scope.transfer.is_some()),
            "scopes": barrier.scopes.iter().map(scope_json).collect::<Vec<_>>(),
        }),
    }
}

fn scope_json(Scope { region, src, dst, .. }: &Scope) -> Value {
    let mut scope = json!({
        "resource": region.name(), "range": [region.range.start, region.range.end],
        "src_stage": spell(src.stage), "src_access": spell(src.access),
        "dst_stage": spell(dst.stage), "dst_access": spell(dst.access),
    });
    if region.is_image() {
        scope["layouts"] = json!([spell(src.layout), spell(dst.layout)]);
    }
    scope
}
