//! The banner above the picture, for as long as any barrier is broken.

use egui::{Align, Color32, Frame, Label, Layout, Margin, Panel, RichText, Ui};

use super::style;
use crate::viewer::lab::{Audited, Breakage, LabControls};

/// The banner is shown even while the panels are hidden, so that nobody takes the damage for a fault of the renderer.
pub fn show(ui: &mut Ui, lab: &mut LabControls, audited: &Audited) {
    if lab.breakage().is_empty() {
        return;
    }
    let frame = Frame::NONE.fill(style::LAB_FILL).inner_margin(Margin::symmetric(8, 5));
    Panel::top("lab banner").frame(frame).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("restore all").clicked() {
                    lab.restore_all();
                }
                if !lab.is_open() && ui.button("show the worst case").clicked() {
                    lab.open();
                }
                let heading = RichText::new(heading(lab, audited)).size(14.0).color(Color32::WHITE);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(heading).truncate()));
            });
        });
        // Each line is cut to the banner's width, and shows its whole text under the pointer.
        ui.add(Label::new(RichText::new(describe(lab.breakage())).color(style::BARRIER)).truncate());
        ui.add(Label::new(verdict(lab, audited)).truncate());
    });
}

fn heading(lab: &LabControls, audited: &Audited) -> &'static str {
    if !lab.is_open() {
        "Broken on purpose: this frame is undefined behaviour"
    } else if audited.findings.is_empty() && audited.is_settled {
        "Broken on purpose, with no damage so far"
    } else {
        "The picture is damaged on purpose"
    }
}

fn describe(breakage: &Breakage) -> String {
    let dropped = breakage.dropped.iter().map(|name| format!("dropped {name}"));
    let edited = breakage.edits.iter().map(|edit| format!("edited {edit}"));
    Vec::from_iter(dropped.chain(edited)).join(", ")
}

fn verdict(lab: &LabControls, audited: &Audited) -> String {
    match (&audited.findings[..], audited.covers.first()) {
        ([only], _) => only.headline(),
        ([first, others @ ..], _) => format!("{} (and {} more)", first.headline(), others.len()),
        ([], Some(cover)) => format!("No hazard: its work is also done by {}.", cover.by.join(", ")),
        ([], None) if !lab.is_open() => "The audit follows the frames only while the lab is open.".into(),
        ([], None) if audited.is_settled => "The audit has found no hazard.".into(),
        ([], None) => "Auditing…".into(),
    }
}
