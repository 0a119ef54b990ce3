//! One frame's log as a Graphviz graph: batches in submission order, with data flow and semaphores between them.

use std::collections::{BTreeSet, HashMap};

use super::log::{Barrier, Batch, Command, FrameLog, Pass, Region, Signal, Split};
use super::masks::vulkan_name;

/// Writes the frame in the DOT language. Each pass and barrier is a node, and each batch is a cluster.
pub(crate) fn to_dot(frame: &FrameLog) -> String {
    let mut graph = Graph::default();
    graph.lines.push("digraph frame {".into());
    graph.lines.push("node [fontname=sans]; edge [fontname=sans, fontsize=10];".into());
    for (index, batch) in frame.batches().enumerate() {
        graph.add_batch(index, batch);
    }
    graph.lines.extend(graph.edges);
    graph.lines.join("\n") + "\n}\n"
}

/// A graph under construction. Its nodes are numbered from 1, in submission order.
#[derive(Default)]
struct Graph<'a> {
    lines: Vec<String>,
    /// The edges go after every cluster, since an edge inside a cluster would pull both its nodes into it.
    edges: BTreeSet<String>,
    last_node: usize,
    last_node_of_queue: [Option<usize>; 2],
    writes: Vec<NodeWrite<'a>>,
    signals: Vec<NodeSignal>,
    /// The node that sets each event.
    event_setters: HashMap<usize, usize>,
}

struct NodeWrite<'a> {
    node: usize,
    region: &'a Region,
}

/// A signal, with the last node of the batch that gives it.
struct NodeSignal {
    node: usize,
    signal: Signal,
}

impl<'a> Graph<'a> {
    fn add_batch(&mut self, index: usize, batch: &'a Batch) {
        let title = quote(&format!("{} queue: {}", batch.queue.name(), batch.name));
        self.lines.push(format!("subgraph cluster_{index} {{ label={title}; fontname=sans; style=rounded;"));
        self.add_semaphore_edges(batch);
        for command in &batch.commands {
            self.last_node += 1;
            let node = self.last_node;
            self.lines.push(format!("n{node} [{}];", node_attributes(command)));
            if let Some(previous) = self.last_node_of_queue[batch.queue as usize].replace(node) {
                self.edges.insert(format!("n{previous} -> n{node} [color=gray, weight=10];"));
            }
            match command {
                Command::Pass(pass) => self.add_data_edges(node, pass),
                Command::Barrier(barrier) => self.add_event_edge(node, barrier),
            }
        }
        for operation in &batch.signals {
            self.signals.push(NodeSignal { node: self.last_node, signal: operation.signal });
        }
        self.lines.push("}".into());
    }

    /// Joins each batch that `batch` waits for to the next node, which will be the first of `batch`.
    fn add_semaphore_edges(&mut self, batch: &Batch) {
        let to = self.last_node + 1;
        for wait in &batch.waits {
            for signaller in self.signals.iter().filter(|signaller| signaller.signal == wait.signal) {
                let from = signaller.node;
                let label = quote(&format!("{}\nat {}", wait.signal, vulkan_name(wait.stage)));
                self.edges.insert(format!("n{from} -> n{to} [label={label}, style=dashed, color=firebrick];"));
            }
        }
    }

    /// Joins the halves of a split barrier.
    fn add_event_edge(&mut self, node: usize, barrier: &Barrier) {
        let Some(Split { event, .. }) = barrier.split else { return };
        if let Some(setter) = self.event_setters.insert(event, node) {
            self.edges.insert(format!("n{setter} -> n{node} [label=event, style=dashed, color=goldenrod];"));
        }
    }

    /// Joins the last writer of each region that the pass reads to the pass.
    fn add_data_edges(&mut self, node: usize, pass: &'a Pass) {
        for read in pass.accesses().filter(|access| access.usage.reads()) {
            if let Some(write) = self.writes.iter().rfind(|write| write.region.overlaps(&read.region)) {
                let label = quote(read.region.name());
                self.edges.insert(format!("n{} -> n{node} [label={label}, color=steelblue];", write.node));
            }
        }
        for write in pass.accesses().filter(|access| access.usage.writes()) {
            self.writes.push(NodeWrite { node, region: &write.region });
        }
    }
}

fn node_attributes(command: &Command) -> String {
    match command {
        Command::Pass(pass) => format!("label={}, shape=box, style=filled, fillcolor=lightsteelblue", quote(pass.name)),
        Command::Barrier(barrier) => {
            let label = quote(barrier.name);
            let why = quote(barrier.why);
            let style = if barrier.dropped { "dashed" } else { "filled" };
            format!("label={label}, tooltip={why}, shape=hexagon, style={style}, fillcolor=wheat, fontsize=10")
        }
    }
}

/// DOT escapes quotes, backslashes and line breaks as JSON does.
fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
