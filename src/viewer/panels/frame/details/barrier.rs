//! A barrier's reason, and what comes of breaking it.

use egui::{RichText, Ui};

use super::{show_callout, show_findings};
use crate::analysis::audit::Finding;
use crate::analysis::explain::source_line;
use crate::analysis::log::{Barrier, Batch, names_resource};
use crate::viewer::lab::{Audited, LabControls};
use crate::viewer::panels::frame::step::{base_name, is_overlay, show_barrier_tick};
use crate::viewer::panels::style;

pub fn show(ui: &mut Ui, barrier: &Barrier, batch: &Batch, lab: &mut LabControls) {
    ui.label(RichText::new(source_line(barrier)).monospace().weak());
    ui.label(barrier.why);
    if let Some(half) = barrier.half() {
        ui.weak(half.explanation());
    }
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        show_barrier_tick(ui, barrier.name, "in place", !is_overlay(batch), lab);
        ui.weak(format!("on the {} queue", batch.queue.name()));
    });
    if is_overlay(batch) {
        ui.weak("The window needs this barrier to show anything, so the lab cannot break it.");
    }
}

/// Shows what the audit makes of a barrier that is broken.
pub fn show_outcome(ui: &mut Ui, barrier: &Barrier, lab: &mut LabControls, audited: &Audited) {
    let is_on_own_resource = |finding: &&Finding| {
        barrier.scopes.iter().any(|scope| names_resource(base_name(&scope.region), &finding.resource))
    };
    let findings: Vec<&Finding> = audited.findings.iter().filter(is_on_own_resource).collect();
    if !findings.is_empty() {
        show_findings(ui, &findings);
    } else if let Some(cover) = audited.covers.iter().find(|cover| cover.barrier == barrier.name) {
        show_callout(ui, style::LAB_FILL, |ui| {
            ui.label(format!("No hazard, because its work is also done by {}.", cover.by.join(", ")));
            ui.weak("An execution dependency holds for all memory, and not only for the resources that it names.");
            if ui.button("untick those too").clicked() {
                for other in &cover.by {
                    lab.drop_barrier(other);
                }
            }
        });
    } else if audited.is_settled {
        let reason = if lab.breakage().is_dropped(barrier.name) {
            "It may guard something that happens only now and then, or only while the clock runs."
        } else {
            "These masks still order all that the frames have done."
        };
        show_callout(ui, style::TITLE_FILL, |ui| {
            ui.label(format!("No hazard on its resources so far. {reason}"));
        });
    }
}

/// Shows how to make the same experiment in another command.
pub fn show_flags(ui: &mut Ui, barrier: &Barrier, lab: &LabControls) {
    if lab.breakage().is_broken(barrier.name) {
        ui.add_space(8.0);
        ui.weak("The same on the command line:");
        ui.monospace(format!("{} --worst-case", lab.breakage().flags().join(" ")));
    }
}
