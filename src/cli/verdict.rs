//! What the audit and the validation layer found, for `validate` and `view --validate`.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::report::Outcome;
use crate::analysis::audit::{Finding, add_finding};
use crate::analysis::experiment::describe_cover;
use crate::analysis::log::FrameLog;
use crate::analysis::precision::{WideMask, wide_masks};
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
    /// Whether the layer saw the barriers as they are written, whatever was dropped or edited.
    #[serde(skip)]
    in_lab: bool,
}

impl Verdict {
    /// Judges the consecutive frames of one run.
    pub fn add_run(&mut self, setup: &Setup, logs: &[FrameLog], messages: Vec<LayerMessage>) {
        // The first log is of the time before the first frame.
        self.frames += logs.len().saturating_sub(1);
        let outcome = setup.experiment().outcome(logs);
        let is_whole = setup.dropped.is_empty() && (setup.edits.is_empty() || outcome.findings.is_empty());
        self.covered_by.extend(outcome.covered_by);
        self.add_findings(outcome.findings);
        self.in_lab |= setup.worst_case;
        self.add_messages(messages);

        // Masks are judged only where they are not widened on purpose, and no barrier is broken.
        if setup.barriers == BarrierMode::Precise && is_whole {
            for wide_mask in wide_masks(logs) {
                push_if_new(&mut self.wide_masks, wide_mask);
            }
        }
    }

    pub fn add_findings(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            add_finding(&mut self.audit, &finding);
        }
    }

    /// Destroys the instance, once every device is gone, and adds what the layer says about that.
    pub fn add_teardown(&mut self, validation: &Validation) {
        Instance::destroy_unused();
        self.add_messages(validation.messages.take());
    }

    pub fn add_messages(&mut self, messages: Vec<LayerMessage>) {
        for message in messages {
            let list = if message.is_settings_notice() { &mut self.layer_notices } else { &mut self.layer };
            push_if_new(list, message.to_string());
        }
    }

    pub fn outcome(&self) -> Outcome {
        let is_clean = self.audit.is_empty() && self.wide_masks.is_empty() && self.layer.is_empty();
        if is_clean { Outcome::Clean } else { Outcome::Findings }
    }

    /// Says why the two checkers disagree, if they do.
    fn whom_to_believe(&self) -> Option<&'static str> {
        let audit_objects = !self.audit.is_empty();
        let layer_objects = !self.layer.is_empty();
        let layer_has_only_hazards = self.layer.iter().all(|message| message.contains("SYNC-HAZARD"));
        if audit_objects && !layer_objects && self.in_lab {
            Some("The layer is silent because the device gets every barrier as written under --worst-case.")
        } else if audit_objects && !layer_objects && !self.withheld {
            Some(
                "The layer is silent. Believe the audit: no layer sees atomics, a missing acquire or the host's reads, \
                 older ones miss more, and two emulated queues look like one to it.",
            )
        } else if !audit_objects && layer_objects && layer_has_only_hazards && !self.covered_by.is_empty() {
            Some(
                "The layer objects, and the audit does not. Believe the audit: an execution dependency holds for all \
                 memory, and older layers apply it only to the resources that its barrier names.",
            )
        } else if !audit_objects && layer_objects && layer_has_only_hazards {
            Some(
                "The layer objects, and the audit does not. Older layers do not follow timeline semaphores or every \
                 chain of barriers, so try a current one. If that objects too, believe it: it sees the real commands.",
            )
        } else {
            None
        }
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
            writeln!(out, "{}", describe_cover(&self.covered_by))?;
        }
        if let Some(advice) = self.whom_to_believe() {
            writeln!(out, "{advice}")?;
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
