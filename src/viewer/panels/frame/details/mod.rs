//! The details of the selected step, which is where the lab is worked.

mod barrier;
mod buffer;
mod image;
mod masks;
mod operands;
mod pass;

use egui::{Button, CollapsingHeader, Color32, DragValue, Frame, Label, RichText, ScrollArea, Ui};
use masks::MaskEditor;
use pass::PassView;

use super::step::{Run, Selection};
use crate::analysis::audit::{Fault, Finding};
use crate::analysis::log::Command;
use crate::viewer::history::PastFrame;
use crate::viewer::lab::{Inspection, LabControls, LabResults};
use crate::viewer::panels::style;

#[derive(Default)]
pub struct Details {
    pass: PassView,
    masks: MaskEditor,
}

impl Details {
    /// `frame` is a frame that ran the step.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        selection: &mut Selection,
        frame: Option<&PastFrame>,
        lab: &mut LabControls,
        results: LabResults,
    ) {
        let area = ScrollArea::vertical().id_salt(selection.step.name()).min_scrolled_height(0.0);
        area.auto_shrink(false).show(ui, |ui| {
            ui.add(Label::new(RichText::new(selection.step.name()).size(16.0).strong()).wrap());
            let runs: Vec<Run> = frame.into_iter().flat_map(|frame| selection.step.runs_in(&frame.log)).collect();
            show_run_choice(ui, &mut selection.run, runs.len());
            let Some(run) = runs.get(selection.run).or(runs.last()) else {
                ui.weak("No frame of this scene has run it.");
                return;
            };
            match run.command {
                Command::Pass(pass) => {
                    let inspection = results.inspection.filter(|it| Some(it.target) == selection.pass_run());
                    self.pass.show(ui, pass, run.batch, lab, LabResults { inspection, ..results });
                }
                Command::Barrier(barrier) => {
                    barrier::show(ui, barrier, run.batch, lab);
                    let is_dropped = lab.breakage().is_dropped(barrier.name);
                    if is_dropped {
                        barrier::show_outcome(ui, barrier, lab, results.audited);
                    }
                    self.masks.show(ui, barrier, &runs, lab);
                    // The outcome of an edit goes under the masks, so that it moves no menu from under the pointer.
                    if !is_dropped && lab.breakage().is_edited(barrier.name) {
                        barrier::show_outcome(ui, barrier, lab, results.audited);
                    }
                    barrier::show_flags(ui, barrier, lab);
                }
            }
        });
    }

    /// Shows the chosen image in all of `ui`, if the user has asked for that. Returns whether it did.
    pub fn show_enlarged(&mut self, ui: &mut Ui, inspection: &Inspection) -> bool {
        self.pass.show_enlarged(ui, inspection)
    }
}

pub fn show_introduction(ui: &mut Ui) {
    let hints = [
        ("Click a pass", "to see the images and buffers that it read and wrote."),
        ("Click a barrier", "for its reason and its masks, which can be edited."),
        ("Untick a barrier", "to see what the audit finds without it, and the worst that Vulkan then allows."),
        ("Click a spike", "in the graph to go back to that frame."),
    ];
    ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        for (action, effect) in hints {
            ui.add_space(6.0);
            ui.strong(action);
            ui.label(effect);
        }
        ui.add_space(12.0);
        ui.weak("Breaking a barrier here is safe on any GPU. The device still gets it, and copies cause the damage.");
    });
}

/// Lets the user choose among the runs of a step that a frame has several times.
fn show_run_choice(ui: &mut Ui, run: &mut usize, run_count: usize) {
    if run_count <= 1 && *run == 0 {
        return;
    }
    ui.horizontal(|ui| {
        ui.label("run");
        let mut number = *run + 1;
        // The number of runs may change from frame to frame, and that must not change the choice.
        let last = run_count.max(number);
        show_stepper(ui, &mut number, 1..=last);
        *run = number - 1;
        ui.label(format!("of {run_count} in a frame"));
    });
}

/// Shows a number that can be dragged or typed, between two buttons that step it.
fn show_stepper(ui: &mut Ui, number: &mut usize, range: std::ops::RangeInclusive<usize>) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.spacing_mut().interact_size.x = 24.0;
        if ui.add_enabled(*number > *range.start(), Button::new("<")).clicked() {
            *number -= 1;
        }
        ui.add(DragValue::new(number).range(range.clone()).speed(0.1));
        if ui.add_enabled(*number < *range.end(), Button::new(">")).clicked() {
            *number += 1;
        }
    });
}

/// One broken barrier can cause dozens of findings. The first tells the story, and the others are folded away.
fn show_findings(ui: &mut Ui, findings: &[&Finding]) {
    let Some((first, others)) = findings.split_first() else { return };
    show_callout(ui, style::ERROR_FILL, |ui| {
        ui.colored_label(style::ERROR, first.headline());
        if matches!(first.fault, Fault::WrongLayout | Fault::UnmatchedOwnership) {
            ui.label("Vulkan leaves such contents undefined, so the lab poisons them. In a colour, poison is magenta.");
        }
        let title = match others.len() {
            0 => "how to mend it".into(),
            count => format!("how to mend it, and {count} more"),
        };
        CollapsingHeader::new(title).id_salt("findings").show_unindented(ui, |ui| {
            ui.monospace(first.mend());
            for finding in others {
                ui.colored_label(style::ERROR, finding.headline());
                ui.monospace(finding.mend());
            }
        });
    });
}

/// Sets something apart in a coloured box of the full width.
fn show_callout(ui: &mut Ui, fill: Color32, contents: impl FnOnce(&mut Ui)) {
    Frame::NONE.fill(fill).corner_radius(3).inner_margin(6).show(ui, |ui| {
        ui.take_available_width();
        // A menu's own layout would justify the text.
        ui.vertical(contents);
    });
}
