//! The frame panel. It has three parts: the list of passes and barriers at the left of the picture, the graph of frame
//! times and the timeline under it, and the lab, with the details of the selected step, at its right.

mod costs;
mod details;
mod graph;
mod labels;
mod list;
mod marks;
mod outline;
mod step;
mod timeline;

use std::rc::Rc;

use costs::Costs;
use details::Details;
use egui::{Button, Ui};
use graph::Graph;
use list::{List, Order};
use marks::Marks;
use outline::Outline;
use step::{Selection, is_overlay};
use timeline::Timeline;

use super::style::{self, format_ms};
use crate::gpu::{BarrierMode, PresentMode, QueueMode};
use crate::viewer::controls::Controls;
use crate::viewer::history::{History, PastFrame};
use crate::viewer::lab::{Audited, Inspection, LabControls, LabResults};

/// What the device and the display allow the switches to choose.
pub struct Switches<'a> {
    pub has_compute_family: bool,
    pub present_modes: &'a [PresentMode],
}

#[derive(Default)]
pub struct FramePanel {
    /// The frame whose times are shown.
    shown: Option<Rc<PastFrame>>,
    /// Whether `shown` was clicked in the graph. Otherwise it is replaced a few times a second.
    is_pinned: bool,
    selection: Option<Selection>,
    /// Whether the user has closed the lab. A click on a pass then no longer opens it, and so leaves the times alone.
    has_closed_lab: bool,
    details: Details,
    order: Order,
    outline: Outline,
    costs: Costs,
    /// The passes and barriers of `shown`, on its time axis.
    marks: Marks,
    graph: Graph,
    timeline: Timeline,
}

impl FramePanel {
    /// Catches up with the frames that have finished. Call it before the parts are shown.
    pub fn follow(&mut self, history: &History, controls: &mut Controls) {
        self.outline.follow(history);
        self.follow_selection(&mut controls.lab);
        // A pinned frame is let go when the picture moves on from it, or another scene is opened.
        let is_in_picture = |frame: &Rc<PastFrame>| controls.paused && controls.seconds == frame.notes.seconds;
        self.is_pinned &= self.shown.as_ref().is_some_and(is_in_picture) && history.snapshot.is_some();
        if self.is_pinned {
            return;
        }

        let latest = history.snapshot.as_ref().map(|snapshot| snapshot.frame.clone());
        if latest.as_ref().map(Rc::as_ptr) != self.shown.as_ref().map(Rc::as_ptr) {
            self.costs = Costs::of_recent_frames(history);
            self.marks = latest.as_deref().map(Marks::of).unwrap_or_default();
            self.shown = latest;
        }
    }

    /// Has the lab capture the selected pass. Selecting one is what first opens the lab.
    fn follow_selection(&mut self, lab: &mut LabControls) {
        let can_capture = |selection: &Selection| {
            let frame = self.outline.last_frame_with(selection.step);
            frame.is_some_and(|frame| selection.step.runs_in(&frame.log).any(|run| !is_overlay(run.batch)))
        };
        let inspected = self.selection.filter(can_capture).and_then(Selection::pass_run);
        if inspected.is_some() && inspected != lab.inspected && !self.has_closed_lab {
            lab.open();
        }
        lab.inspected = inspected;
    }

    pub fn show_list(&mut self, ui: &mut Ui, lab: &mut LabControls, audited: &Audited) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.order, Order::Recorded, "in order");
            ui.selectable_value(&mut self.order, Order::Cost, "by cost");
            ui.weak(self.costs.caption());
        });
        let mut list = List { costs: &self.costs, selection: &mut self.selection, lab, findings: &audited.findings };
        match self.order {
            Order::Recorded => list.show_in_order(ui, &self.outline),
            Order::Cost => list.show_by_cost(ui),
        }
    }

    pub fn show_details(&mut self, ui: &mut Ui, lab: &mut LabControls, results: LabResults) {
        ui.horizontal(|ui| self.show_lab_switch(ui, lab));
        ui.separator();
        let Some(selection) = &mut self.selection else {
            details::show_introduction(ui);
            return;
        };
        // A step that runs only now and then is described as it last ran.
        let shown = self.shown.as_ref().filter(|frame| selection.step.runs_in(&frame.log).next().is_some());
        let frame = shown.or(self.outline.last_frame_with(selection.step));
        self.details.show(ui, selection, frame.map(Rc::as_ref), lab, results);
    }

    fn show_lab_switch(&mut self, ui: &mut Ui, lab: &mut LabControls) {
        if ui.selectable_label(!lab.is_open(), "closed").on_hover_text("Restores every barrier").clicked() {
            lab.close();
            self.has_closed_lab = true;
        }
        if ui.selectable_label(lab.is_open(), "open").on_hover_text("Audits and copies as the frames run").clicked() {
            lab.open();
        }
        self.has_closed_lab &= !lab.is_open();
        ui.weak(if lab.is_open() { "its copies slow the frames" } else { "frames run at full speed" });
    }

    /// Shows a captured image in place of the picture, if the user has asked for that. Returns whether it did.
    pub fn show_enlarged(&mut self, ui: &mut Ui, inspection: &Inspection) -> bool {
        self.details.show_enlarged(ui, inspection)
    }

    pub fn show_timeline(&mut self, ui: &mut Ui, controls: &mut Controls, switches: &Switches, history: &History) {
        ui.horizontal_wrapped(|ui| show_switches(ui, controls, switches));
        let pinned = self.shown.as_deref().filter(|_| self.is_pinned);
        if let Some(frame) = self.graph.show(ui, history, pinned) {
            self.pin(frame, controls);
        }

        let Some(frame) = self.shown.clone() else { return };
        ui.horizontal(|ui| self.show_caption(ui, &frame));
        self.timeline.show(ui, &self.marks.all, &mut self.selection);
    }

    /// Holds a past frame in the panel, and takes the picture back to its time.
    fn pin(&mut self, frame: Rc<PastFrame>, controls: &mut Controls) {
        controls.paused = true;
        controls.seconds = frame.notes.seconds;
        self.costs = Costs::of(&[&frame]);
        self.marks = Marks::of(&frame);
        self.shown = Some(frame);
        self.is_pinned = true;
    }

    fn show_caption(&mut self, ui: &mut Ui, frame: &PastFrame) {
        ui.strong(format!("frame {} at {:.2} s", frame.log.number, frame.notes.seconds));
        if self.is_pinned && ui.add(Button::new("go live").small()).clicked() {
            self.is_pinned = false;
        }
        let gpu = frame.gpu_ms.map_or("not timed".into(), format_ms);
        let size = frame.notes.size;
        ui.label(format!("GPU {gpu} at {}x{}", size.x, size.y));
        if let Some(ms) = self.marks.critical_path_ms {
            ui.colored_label(style::CRITICAL_PATH, format!("critical path {}", format_ms(ms))).on_hover_text(
                "The costliest chain of passes that depend on each other. No other barriers could shorten it",
            );
        }
        self.timeline.show_zoom_hint(ui);
    }
}

fn show_switches(ui: &mut Ui, controls: &mut Controls, switches: &Switches) {
    // This fits the switches in one row between the docks of a window 1280 points wide.
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.spacing_mut().button_padding.x = 5.0;
    ui.weak("barriers");
    ui.selectable_value(&mut controls.barriers, BarrierMode::Precise, "precise")
        .on_hover_text("The masks as they are written");
    ui.selectable_value(&mut controls.barriers, BarrierMode::Full, "full")
        .on_hover_text("Every barrier waits for everything, and flushes everything");
    ui.separator();
    ui.weak("queues");
    let about_auto = if switches.has_compute_family {
        "Compute work goes to a queue of its own"
    } else {
        "This device has no compute family, so all work goes to the graphics queue"
    };
    ui.selectable_value(&mut controls.queues, QueueMode::Auto, "auto").on_hover_text(about_auto);
    ui.selectable_value(&mut controls.queues, QueueMode::Single, "single")
        .on_hover_text("All work goes to the graphics queue");
    ui.selectable_value(&mut controls.queues, QueueMode::Emulated, "emulated")
        .on_hover_text("The frame has two queues, with their semaphores and ownership transfers, and one runs both");
    ui.separator();
    ui.weak("present");
    for mode in switches.present_modes {
        ui.selectable_value(&mut controls.present_mode, *mode, mode.name());
    }
}
