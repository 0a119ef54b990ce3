//! One frame's log, told as text and as JSON, with each hazard where it occurs.

use serde_json::{Value, json};

use super::audit::{Audit, Finding, HOST_READ, Hazard, add_finding};
use super::log::{
    Barrier, Batch, Command, Event, FrameLog, Pass, Queue, ResourceAccess, Scope, SemaphoreOperation, Usage,
};
use super::masks::vulkan_name;

/// A frame, with what the audit finds in it.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The frame's log.
    pub frame: FrameLog,
    /// The hazards whose later step is in the frame.
    pub hazards: Vec<Hazard>,
}

impl Explanation {
    /// Explains the last of some consecutive frames, which must start with the one that made their resources.
    pub fn of_last(logs: &[FrameLog]) -> Self {
        let mut audit = Audit::default();
        for log in logs {
            audit.replay(log);
        }
        Self { frame: logs.last().cloned().unwrap_or_default(), hazards: audit.take_hazards() }
    }

    /// The findings of all the hazards, each listed once.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for hazard in &self.hazards {
            add_finding(&mut findings, &hazard.finding);
        }
        findings
    }

    /// The hazards of the frame's command `index`, which is called `name`. Each finding is listed once.
    pub(crate) fn hazards_at(&self, index: usize, name: &str) -> Vec<&Hazard> {
        let mut found: Vec<&Hazard> = Vec::new();
        for hazard in self.hazards.iter().filter(|it| it.position.command == index && it.finding.later == name) {
            if !found.iter().any(|known| known.finding.repeats(&hazard.finding)) {
                found.push(hazard);
            }
        }
        found
    }

    /// The frame as text: the host's steps in order, with the commands of each batch under its submission.
    pub fn to_text(&self) -> String {
        let mut lines = Vec::new();
        let mut index = 0;
        for event in &self.frame.events {
            if let Event::Submit(batch) = event {
                lines.extend(self.batch_lines(batch, index));
                lines.push(String::new());
                index += batch.commands.len();
                continue;
            }
            lines.push(format!("host: {}", host_step(event)));
            if let Event::HostRead(region) = event {
                let hazards = self.hazards_at(index, HOST_READ).into_iter().filter(|it| it.region.overlaps(region));
                lines.extend(hazards.flat_map(hazard_lines).map(indent));
            }
        }
        lines.join("\n")
    }

    /// `first` is the index in the frame of the batch's first command.
    fn batch_lines(&self, batch: &Batch, first: usize) -> Vec<String> {
        let mut lines = vec![format!("{} queue: submit {}", batch.queue.name(), batch.name)];
        for SemaphoreOperation { signal, stage } in &batch.waits {
            lines.push(format!("  wait for {signal} at {}", vulkan_name(stage)));
        }
        for (index, command) in (first..).zip(&batch.commands) {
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
            lines.extend(self.hazards_at(index, command.name()).into_iter().flat_map(hazard_lines).map(indent));
        }
        for SemaphoreOperation { signal, stage } in &batch.signals {
            lines.push(format!("  signal {signal} after {}", vulkan_name(stage)));
        }
        lines
    }

    /// The frame as JSON: `steps` lists what the queues do, `host` what the host does, and `audit` all the findings.
    pub fn to_json(&self) -> Value {
        let mut steps = Vec::new();
        let mut index = 0;
        for batch in self.frame.batches() {
            for command in &batch.commands {
                let mut step = match command {
                    Command::Pass(pass) => pass_json(pass, batch.queue),
                    Command::Barrier(barrier) => barrier_json(barrier, batch.queue),
                };
                step["hazards"] = self.hazards_at(index, command.name()).into_iter().map(hazard_json).collect();
                steps.push(step);
                index += 1;
            }
            steps.push(submit_json(batch));
        }
        let host: Vec<_> = self.frame.events.iter().map(host_step).collect();
        json!({"steps": steps, "host": host, "audit": self.findings()})
    }
}

fn indent(line: String) -> String {
    format!("      {line}")
}

fn hazard_lines(hazard: &Hazard) -> [String; 3] {
    [
        format!("HAZARD: {}", hazard.finding.headline()),
        format!("  at worst: {}", hazard.damage),
        format!("  mend: {}", hazard.finding.mend()),
    ]
}

fn hazard_json(hazard: &Hazard) -> Value {
    let mut object = json!(hazard.finding);
    object["at_worst"] = json!(hazard.damage.to_string());
    object
}

pub(crate) fn host_step(event: &Event) -> String {
    match event {
        Event::Submit(batch) => format!("submit {}", batch.name),
        Event::HostWait(signal) => format!("wait for the fence at {signal}"),
        Event::HostRead(region) => format!("read {region}"),
        Event::HostWrite(region) => format!("write {region}"),
        Event::Acquire { image, signal } => format!("acquire {image}, free at {signal}"),
        Event::Present { image, signal } => format!("present {image} after {signal}"),
    }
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
    // A library user's own shader has no folder in its name, and is no file of `glsl`.
    pass.shaders.iter().map(|&name| if name.contains('/') { format!("glsl/{name}") } else { name.into() }).collect()
}

fn barrier_heading(barrier: &Barrier) -> String {
    let state = match barrier {
        Barrier { dropped: true, .. } => " (DROPPED)",
        Barrier { unedited: Some(_), .. } => " (EDITED)",
        _ => "",
    };
    let action = barrier.half().map(|half| format!(" {}", half.action())).unwrap_or_default();
    format!("barrier {}{action}{state}  {}", barrier.name, source_line(barrier))
}

pub(crate) fn source_line(barrier: &Barrier) -> String {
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
        let ResourceAccess { role, region, usage, is_placeholder, .. } = self.first;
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
/// Both halves of a split barrier state all the masks, but each is shown with the side that applies at its place.
pub(crate) fn barrier_details(barrier: &Barrier) -> Vec<String> {
    let mut lines = vec![barrier.why.to_string()];
    let side = |name: &str, now: Usage, written: Usage| match now == written {
        true => format!("  {name} {now}"),
        false => format!("  {name} {now} (edited from {written})"),
    };
    for (scope, written) in barrier.scopes.iter().zip(barrier.written_scopes()) {
        lines.push(scope.region.to_string());
        if barrier.has_first_scope() {
            lines.push(side("src", scope.src, written.src));
        }
        if barrier.has_second_scope() {
            lines.push(side("dst", scope.dst, written.dst));
        }
        if scope.changes_layout() {
            lines.push(format!("  layout {:?} -> {:?}", scope.src.layout, scope.dst.layout));
        }
        if let Some(transfer) = scope.transfer {
            lines.push(format!("  ownership {} -> {}", transfer.from.name(), transfer.to.name()));
        }
    }
    lines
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
    let ResourceAccess { role, region, usage, is_placeholder, .. } = access;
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
        "edited": barrier.unedited.is_some(),
        "split": barrier.split,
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
