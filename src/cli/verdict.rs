//! What the audit and the validation layer found, for `validate` and `view --validate`.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::report::Outcome;
use crate::analysis::audit::{Audit, Finding};
use crate::analysis::log::FrameLog;
use crate::analysis::precision::{WideMask, wide_masks};
use crate::analysis::proof::{barrier_names, necessity};
use crate::gpu::{BarrierMode, Instance, LayerMessage, Validation};
use crate::renderer::Setup;

/// The layer repeats itself for every frame, and each message takes a page.
const MAX_PRINTED_MESSAGES: usize = 5;

/// All that was found wrong with some runs. No list holds the same entry twice.
#[derive(Default, Serialize)]
pub(super) struct Verdict {
    audit: Vec<Finding>,
    wide_masks: Vec<WideMask>,
    layer: Vec<String>,
    /// What the layer said about its own settings. These are listed, but are not findings.
    layer_notices: Vec<String>,
    /// The barriers that happen to do the work of a dropped one.
    covered_by: BTreeSet<&'static str>,
    /// How many frames were checked.
    pub frames: usize,
    /// Whether frames were recorded and audited, but not submitted.
    pub withheld: bool,
}

impl Verdict {
    /// Judges the consecutive frames of one run.
    pub fn add_run(&mut self, setup: &Setup, logs: &[FrameLog], messages: Vec<LayerMessage>) {
        // The first log is of the time before the first frame.
        self.frames += logs.len().saturating_sub(1);
        self.add_findings(Audit::run(logs, &[]));
        self.add_messages(messages);

        // Masks are judged only as they are written, and with every barrier in place.
        if setup.barriers == BarrierMode::Precise && setup.dropped.is_empty() {
            for wide_mask in wide_masks(logs) {
                push_if_new(&mut self.wide_masks, wide_mask);
            }
        }
        for barrier in barrier_names(logs) {
            if setup.dropped.iter().any(|dropped| dropped == barrier) {
                self.covered_by.extend(necessity(logs, barrier).covered_by());
            }
        }
    }

    pub fn add_findings(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            if !self.audit.iter().any(|known| known.repeats(&finding)) {
                self.audit.push(finding);
            }
        }
    }

    /// Destroys the instance, once every device is gone, and adds what the layer says about that.
    pub fn add_teardown(&mut self, validation: &Validation) {
        Instance::destroy_unused();
        self.add_messages(validation.messages.take());
    }

    fn add_messages(&mut self, messages: Vec<LayerMessage>) {
        for message in messages {
            let list = if message.is_settings_notice() { &mut self.layer_notices } else { &mut self.layer };
            push_if_new(list, message.to_string());
        }
    }

    pub fn outcome(&self) -> Outcome {
        let is_clean = self.audit.is_empty() && self.wide_masks.is_empty() && self.layer.is_empty();
        if is_clean { Outcome::Clean } else { Outcome::Findings }
    }

    pub fn print(&self, out: &mut impl Write) -> Result<()> {
        for finding in &self.audit {
            writeln!(out, "audit: {finding}")?;
        }
        for wide_mask in &self.wide_masks {
            writeln!(out, "audit: {wide_mask}")?;
        }
        for message in self.layer.iter().take(MAX_PRINTED_MESSAGES) {
            writeln!(out, "layer: {message}")?;
        }
        if self.layer.len() > MAX_PRINTED_MESSAGES {
            let unprinted = self.layer.len() - MAX_PRINTED_MESSAGES;
            writeln!(out, "layer: and {unprinted} more, which `validate --json` lists")?;
        }
        for notice in &self.layer_notices {
            writeln!(out, "notice about the layer's settings: {notice}")?;
        }
        if !self.covered_by.is_empty() {
            let others = Vec::from_iter(self.covered_by.iter().copied()).join(", ");
            writeln!(out, "A dropped barrier's work is also done by {others}. Drop those too to see it missed.")?;
        }
        if self.withheld {
            writeln!(out, "The frames were recorded and not run, since this is a GPU. --submit-dropped runs them.")?;
        }
        let findings = self.audit.len() + self.wide_masks.len();
        let messages = self.layer.len();
        writeln!(out, "{} frames: {findings} audit findings, {messages} layer messages", self.frames)?;
        Ok(())
    }
}

fn push_if_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
