//! Sorts a pass's accesses into the resources that it writes and reads, and pairs those with their captures.

use crate::analysis::log::{Pass, ResourceAccess};
use crate::gpu::Capture;
use crate::viewer::lab::Inspection;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Written,
    Read,
}

/// Identifies an operand from frame to frame. It goes by the binding, since the sides of a ping-pong pair swap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OperandKey {
    pub side: Side,
    binding: &'static str,
    /// How many other resources the pass's earlier calls gave to that binding.
    earlier_resources: usize,
}

/// A resource that a pass writes or reads. One that it updates is an operand on both sides.
pub struct Operand<'a> {
    pub key: OperandKey,
    /// The pass's accesses to the resource. There is at least one.
    pub accesses: Vec<&'a ResourceAccess>,
    pub capture: Option<&'a Capture>,
}

impl Operand<'_> {
    pub fn name(&self) -> &str {
        self.accesses[0].region.name()
    }

    /// A line for each way in which the resource is bound.
    pub fn describe_bindings(&self) -> String {
        let mut lines = Vec::new();
        for access in &self.accesses {
            let line = format!("as {}: {}", access.role, access.usage);
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines.join("\n")
    }
}

/// What `pass` writes, and then what it reads. `inspection` must be of that very run.
pub fn operands_of<'a>(pass: &'a Pass, inspection: Option<&'a Inspection>) -> Vec<Operand<'a>> {
    let written = pass.accesses().filter(|access| access.usage.writes());
    let read = pass.accesses().filter(|access| access.usage.reads() && !access.is_placeholder);
    let mut operands = group(Side::Written, written, inspection.map_or(&[], |inspection| &inspection.written));
    operands.extend(group(Side::Read, read, inspection.map_or(&[], |inspection| &inspection.read)));
    operands
}

fn group<'a>(
    side: Side,
    accesses: impl Iterator<Item = &'a ResourceAccess>,
    captures: &'a [Capture],
) -> Vec<Operand<'a>> {
    let mut operands: Vec<Operand> = Vec::new();
    for access in accesses {
        let id = access.region.resource.id;
        if let Some(operand) = operands.iter_mut().find(|operand| operand.accesses[0].region.resource.id == id) {
            operand.accesses.push(access);
            continue;
        }
        let earlier_resources = operands.iter().filter(|operand| operand.key.binding == access.role).count();
        // Several resources may share a name. The captures are in the order of the accesses too.
        let name = access.region.name();
        let namesakes = operands.iter().filter(|operand| operand.name() == name).count();
        let capture = captures.iter().filter(|capture| capture.resource == name).nth(namesakes);
        let key = OperandKey { side, binding: access.role, earlier_resources };
        operands.push(Operand { key, accesses: vec![access], capture });
    }
    operands
}

/// The first access through each binding that only has a placeholder.
pub fn placeholders_of(pass: &Pass) -> Vec<&ResourceAccess> {
    let mut placeholders: Vec<&ResourceAccess> = Vec::new();
    for access in pass.accesses().filter(|access| access.is_placeholder) {
        if !placeholders.iter().any(|listed| listed.role == access.role) {
            placeholders.push(access);
        }
    }
    placeholders
}
