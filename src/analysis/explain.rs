//! One frame's log, told as text and as JSON.

use serde_json::{Value, json};

use super::log::{Barrier, Batch, Command, Event, FrameLog, Pass, Queue, ResourceAccess, Scope, SemaphoreOperation};
use super::masks::vulkan_name;

/// The frame as text: the host's steps in order, with the commands of each batch under its submission.
pub(crate) fn to_text(frame: &FrameLog) -> String {
    let mut lines = Vec::new();
    for event in &frame.events {
        if let Event::Submit(batch) = event {
            lines.extend(batch_lines(batch));
            lines.push(String::new());
        } else {
            lines.push(format!("host: {}", host_step(event)));
        }
    }
    lines.join("\n")
}

fn host_step(event: &Event) -> String {
    match event {
        Event::Submit(batch) => format!("submit {}", batch.name),
        Event::HostWait(signal) => format!("wait for the fence at {signal}"),
        Event::HostRead(region) => format!("read {region}"),
        Event::HostWrite(region) => format!("write {region}"),
        Event::Acquire { image, signal } => format!("acquire {image}, free at {signal}"),
        Event::Present { image, signal } => format!("present {image} after {signal}"),
    }
}

fn batch_lines(batch: &Batch) -> Vec<String> {
    let mut lines = vec![format!("{} queue: submit {}", batch.queue.name(), batch.name)];
    for SemaphoreOperation { signal, stage } in &batch.waits {
        lines.push(format!("  wait for {signal} at {}", vulkan_name(stage)));
    }
    let indent = |line: String| format!("      {line}");
    for command in &batch.commands {
        match command {
            Command::Pass(pass) => {
                lines.push(format!("  {}", pass_heading(pass)));
                lines.extend(shader_files(pass).into_iter().map(|file| indent(format!("runs {file}"))));
                lines.extend(operands(pass).into_iter().map(indent));
            }
            Command::Barrier(barrier) => {
                lines.push(format!("  {}", barrier_heading(barrier)));
                lines.extend(barrier_details(barrier).into_iter().map(indent));
            }
        }
    }
    for SemaphoreOperation { signal, stage } in &batch.signals {
        lines.push(format!("  signal {signal} after {}", vulkan_name(stage)));
    }
    lines
}

fn pass_heading(pass: &Pass) -> String {
    let mut heading = format!("pass {}", pass.name);
    if let Some([width, height]) = pass.extent {
        heading += &format!(", {width}x{height}");
    }
    if pass.calls.len() != 1 {
        heading += &format!(", {} calls", pass.calls.len());
    }
    heading
}

/// The pass's shaders, by their paths from the top of the source.
pub(crate) fn shader_files(pass: &Pass) -> Vec<String> {
    pass.shaders.iter().map(|shader| format!("glsl/{shader}")).collect()
}

fn barrier_heading(barrier: &Barrier) -> String {
    let dropped = if barrier.dropped { " (DROPPED)" } else { "" };
    format!("barrier {}{dropped}  {}", barrier.name, source_line(barrier))
}

fn source_line(barrier: &Barrier) -> String {
    format!("{}:{}", barrier.source.file(), barrier.source.line())
}

/// The accesses of a pass that differ only in their range of the resource.
struct Operand<'a> {
    first: &'a ResourceAccess,
    ranges: usize,
}

impl Operand<'_> {
    fn includes(&self, access: &ResourceAccess) -> bool {
        self.first.role == access.role
            && self.first.region.resource.id == access.region.resource.id
            && self.first.usage == access.usage
    }

    fn describe(&self) -> String {
        let ResourceAccess { role, region, usage, is_placeholder } = self.first;
        if *is_placeholder {
            return format!("has no {role}, and binds {region} as a placeholder: {usage}");
        }
        let verb = if !usage.reads() {
            "writes"
        } else if usage.writes() {
            "updates"
        } else {
            "reads"
        };
        match self.ranges {
            1 => format!("{verb} {region} as {role}: {usage}"),
            ranges => format!("{verb} {} ({ranges} ranges) as {role}: {usage}", region.name()),
        }
    }
}

/// One line for each binding of a pass. Calls that bind different ranges of one resource share a line.
pub(crate) fn operands(pass: &Pass) -> Vec<String> {
    let mut operands: Vec<Operand> = Vec::new();
    for access in pass.accesses() {
        match operands.iter_mut().find(|operand| operand.includes(access)) {
            Some(operand) if operand.first.region != access.region => operand.ranges += 1,
            Some(_) => {}
            None => operands.push(Operand { first: access, ranges: 1 }),
        }
    }
    operands.iter().map(Operand::describe).collect()
}

/// The lines that describe a barrier: its reason, and then each resource with its masks.
pub(crate) fn barrier_details(barrier: &Barrier) -> Vec<String> {
    let mut lines = vec![barrier.why.to_string()];
    for scope in &barrier.scopes {
        lines.push(scope.region.to_string());
        lines.push(format!("  src {}", scope.src));
        lines.push(format!("  dst {}", scope.dst));
        if scope.changes_layout() {
            lines.push(format!("  layout {:?} -> {:?}", scope.src.layout, scope.dst.layout));
        }
        if let Some(transfer) = scope.transfer {
            lines.push(format!("  ownership {} -> {}", transfer.from.name(), transfer.to.name()));
        }
    }
    lines
}

/// The frame as JSON: `steps` lists what the queues do, and `host` what the host does.
pub(crate) fn to_json(frame: &FrameLog) -> Value {
    let mut steps = Vec::new();
    for batch in frame.batches() {
        for command in &batch.commands {
            steps.push(match command {
                Command::Pass(pass) => pass_json(pass, batch.queue),
                Command::Barrier(barrier) => barrier_json(barrier, batch.queue),
            });
        }
        steps.push(submit_json(batch));
    }
    let host: Vec<_> = frame.events.iter().map(host_step).collect();
    json!({"steps": steps, "host": host})
}

fn submit_json(batch: &Batch) -> Value {
    let waits: Value = batch.waits.iter().map(semaphore_json).collect();
    let signals: Value = batch.signals.iter().map(semaphore_json).collect();
    json!({"kind": "submit", "name": batch.name, "queue": batch.queue, "waits": waits, "signals": signals})
}

fn semaphore_json(operation: &SemaphoreOperation) -> Value {
    json!({"semaphore": operation.signal.to_string(), "stage": vulkan_name(operation.stage)})
}

fn pass_json(pass: &Pass, queue: Queue) -> Value {
    let accesses: Value = pass.accesses().map(access_json).collect();
    let mut step = json!({"kind": "pass", "name": pass.name, "queue": queue, "accesses": accesses});
    step["shaders"] = json!(shader_files(pass));
    if let Some(extent) = pass.extent {
        step["extent"] = json!(extent);
    }
    step
}

fn access_json(access: &ResourceAccess) -> Value {
    let ResourceAccess { role, region, usage, is_placeholder } = access;
    json!({
        "binding": role,
        "placeholder": is_placeholder,
        "resource": region.name(),
        "range": [region.range.start, region.range.end],
        "stage": vulkan_name(usage.stage),
        "access": vulkan_name(usage.access),
    })
}

fn barrier_json(barrier: &Barrier, queue: Queue) -> Value {
    let scopes: Value = barrier.scopes.iter().map(scope_json).collect();
    json!({
        "kind": "barrier",
        "name": barrier.name,
        "queue": queue,
        "why": barrier.why,
        "source": source_line(barrier),
        "dropped": barrier.dropped,
        "ownership": barrier.scopes.iter().any(|scope| scope.transfer.is_some()),
        "scopes": scopes,
    })
}

fn scope_json(scope: &Scope) -> Value {
    let Scope { region, src, dst, .. } = scope;
    let mut object = json!({
        "resource": region.name(),
        "range": [region.range.start, region.range.end],
        "src_stage": vulkan_name(src.stage),
        "src_access": vulkan_name(src.access),
        "dst_stage": vulkan_name(dst.stage),
        "dst_access": vulkan_name(dst.access),
    });
    if region.is_image() {
        object["layouts"] = json!([vulkan_name(src.layout), vulkan_name(dst.layout)]);
    }
    object
}
