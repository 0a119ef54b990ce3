//! The details of the selected step.

use egui::{RichText, ScrollArea, Ui};

use super::step::Selection;
use crate::analysis::explain::{barrier_details, operands};
use crate::analysis::log::Command;
use crate::viewer::history::PastFrame;

pub fn show_introduction(ui: &mut Ui) {
    ui.weak("Click a barrier for its reason and masks, or a pass for what it reads and writes.");
}

/// `frame` is a frame that ran the step.
pub fn show(ui: &mut Ui, selection: &mut Selection, frame: Option<&PastFrame>) {
    ui.heading(selection.step.name());
    let runs = frame.into_iter().flat_map(|frame| selection.step.runs_in(&frame.log));
    let Some(command) = runs.take(selection.run + 1).last() else {
        ui.weak("No frame of this scene has run it.");
        return;
    };
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match command {
        Command::Barrier(barrier) => {
            ui.weak(barrier.source.to_string());
            // The first line is the barrier's reason, and the others are its masks.
            let lines = barrier_details(barrier);
            ui.label(RichText::new(&lines[0]).strong());
            ui.monospace(lines[1..].join("\n"));
        }
        Command::Pass(pass) => {
            ui.monospace(operands(pass).join("\n"));
        }
    });
}
