//! One frame's log as a Graphviz graph: batches in submission order, with data flow and semaphores between them.

use std::collections::BTreeSet;

use super::log::{Command, FrameLog, Region, Signal};
use super::masks::spell;

pub fn to_dot(frame: &FrameLog) -> String {
    let mut lines =
        vec!["digraph frame {".to_string(), "node [fontname=sans]; edge [fontname=sans, fontsize=10];".into()];
    let mut edges = BTreeSet::new();
    let mut writers: Vec<(&Region, usize)> = Vec::new();
    let mut signallers: Vec<(Signal, usize)> = Vec::new();
    let mut queue_tails = [None; 2];
    let mut node = 0;
    for (index, batch) in frame.batches().enumerate() {
        let title = quote(&format!("{} queue: {}", batch.queue.name(), batch.name));
        lines.push(format!("subgraph cluster_{index} {{ label={title}; fontname=sans; style=rounded;"));
        for (awaited, stage) in &batch.waits {
            for (_, from) in signallers.iter().filter(|(signal, _)| signal == awaited) {
                let label = quote(&format!("{awaited}\nat {}", spell(stage)));
                edges.insert(format!("n{from} -> n{} [label={label}, style=dashed, color=firebrick];", node + 1));
            }
        }
        for command in &batch.commands {
            node += 1;
            lines.push(format!("n{node} [{}];", attributes(command)));
            if let Some(previous) = queue_tails[batch.queue as usize].replace(node) {
                edges.insert(format!("n{previous} -> n{node} [color=gray, weight=10];"));
            }
            let Command::Pass(pass) = command else { continue };
            for read in pass.touches().filter(|touch| touch.usage.reads()) {
                if let Some((_, from)) = writers.iter().rfind(|(written, _)| written.overlaps(&read.region)) {
                    edges.insert(format!("n{from} -> n{node} [label={}, color=steelblue];", quote(read.region.name())));
                }
            }
            writers.extend(pass.touches().filter(|touch| touch.usage.writes()).map(|touch| (&touch.region, node)));
        }
        signallers.extend(batch.signals.iter().map(|(signal, _)| (*signal, node)));
        lines.push("}".into());
    }
    lines.extend(edges);
    lines.join("\n") + "\n}\n"
}

fn attributes(command: &Command) -> String {
    match command {
        Command::Pass(pass) => format!("label={}, shape=box, style=filled, fillcolor=lightsteelblue", quote(pass.name)),
        Command::Barrier(barrier) => {
            let style = if barrier.dropped { "dashed" } else { "filled" };
            let (label, why) = (quote(barrier.name), quote(barrier.why));
            format!("label={label}, tooltip={why}, shape=hexagon, style={style}, fillcolor=wheat, fontsize=10")
        }
    }
}

/// DOT escapes quotes, backslashes and line breaks as JSON does.
fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
