//! A pass: its shaders, and a row for each resource that it writes or reads. The chosen row opens to show the contents.

use std::collections::HashMap;

use egui::{Align2, Color32, FontId, Rect, Response, RichText, Sense, TextureHandle, Ui, vec2};

use super::buffer::BufferView;
use super::image::{self, ImageView};
use super::operands::{Operand, OperandKey, Side, operands_of, placeholders_of};
use super::show_findings;
use crate::analysis::audit::Finding;
use crate::analysis::contents::Contents;
use crate::analysis::explain::shader_files;
use crate::analysis::log::{Batch, Pass};
use crate::viewer::lab::{Inspection, LabControls, LabResults};
use crate::viewer::panels::frame::step::is_overlay;
use crate::viewer::panels::style;

const THUMBNAIL_SIZE: egui::Vec2 = vec2(60.0, 34.0);
const ROW_PADDING: f32 = 2.0;
const NAME_FONT: FontId = FontId::proportional(13.0);

#[derive(Default)]
pub struct PassView {
    /// The name of the pass that the choices below are for.
    pass_name: &'static str,
    /// The operand whose row is open.
    chosen: Option<OperandKey>,
    image: ImageView,
    buffer: BufferView,
    /// The frame that the thumbnails are of.
    thumbnails_frame: u64,
    thumbnails: HashMap<OperandKey, TextureHandle>,
}

impl PassView {
    /// `logged` is the pass as a recent frame ran it. It is described until a capture arrives.
    pub fn show(&mut self, ui: &mut Ui, logged: &Pass, batch: &Batch, lab: &mut LabControls, results: LabResults) {
        let inspection = results.inspection;
        let pass = inspection.map_or(logged, |inspection| &inspection.pass);
        let operands = operands_of(pass, inspection);
        if self.pass_name != pass.name {
            *self = Self { pass_name: pass.name, chosen: first_choice(&operands), ..Self::default() };
        }
        let frame = inspection.map_or(0, |inspection| inspection.frame);
        if self.thumbnails_frame != frame {
            self.thumbnails_frame = frame;
            self.thumbnails.clear();
        }

        show_summary(ui, pass, batch);
        show_capture_state(ui, batch, lab, inspection);
        let takes_part = |finding: &&Finding| finding.later == pass.name || finding.earlier == pass.name;
        show_findings(ui, &Vec::from_iter(results.audited.findings.iter().filter(takes_part)));
        for (side, heading) in [(Side::Written, "writes, as it leaves them"), (Side::Read, "reads, as it finds them")] {
            let mut on_side = operands.iter().filter(|operand| operand.key.side == side).peekable();
            if on_side.peek().is_some() {
                show_heading(ui, heading);
            }
            for operand in on_side {
                ui.push_id(operand.key, |ui| self.show_operand(ui, operand, frame));
            }
        }
        show_placeholders(ui, pass);
    }

    pub fn show_enlarged(&mut self, ui: &mut Ui, inspection: &Inspection) -> bool {
        if !self.image.is_enlarged || self.pass_name != inspection.pass.name {
            return false;
        }
        let operands = operands_of(&inspection.pass, Some(inspection));
        let capture = operands.iter().find(|operand| Some(operand.key) == self.chosen).and_then(|it| it.capture);
        let Some(capture) = capture else { return false };
        let Contents::Image(contents) = &capture.contents else { return false };
        let moment = if self.chosen.is_some_and(|key| key.side == Side::Read) { "before" } else { "after" };
        let title = format!("{} {moment} {}", capture.resource, self.pass_name);
        self.image.show_enlarged(ui, &title, contents, inspection.frame);
        true
    }

    fn show_operand(&mut self, ui: &mut Ui, operand: &Operand, frame: u64) {
        let is_chosen = self.chosen == Some(operand.key);
        if self.show_row(ui, operand, is_chosen).on_hover_text(operand.describe_bindings()).clicked() {
            self.chosen = (!is_chosen).then_some(operand.key);
            self.image = self.image.for_another_image();
            self.buffer = BufferView::default();
            return;
        }
        if !is_chosen {
            return;
        }
        match operand.capture.map(|capture| &capture.contents) {
            Some(Contents::Image(contents)) => self.image.show(ui, contents, first_mip(operand), frame),
            Some(Contents::Buffer(contents)) => self.buffer.show(ui, contents, &operand.accesses),
            Some(Contents::Nothing) => {
                ui.weak("Nothing has written it yet, or a barrier has discarded what it held.");
            }
            None => {}
        }
        ui.label(RichText::new(operand.describe_bindings()).size(11.5).weak());
        ui.add_space(6.0);
    }

    /// Shows an operand's thumbnail, with its name and what sort of thing it is.
    fn show_row(&mut self, ui: &mut Ui, operand: &Operand, is_chosen: bool) -> Response {
        let size = vec2(ui.available_width(), THUMBNAIL_SIZE.y + 2.0 * ROW_PADDING);
        let (row, response) = ui.allocate_exact_size(size, Sense::click());
        if !ui.is_rect_visible(row) {
            return response;
        }
        let painter = ui.painter_at(row);
        if is_chosen || response.hovered() {
            painter.rect_filled(row, 3, style::TITLE_FILL);
        }

        let well = Rect::from_min_size(row.min + egui::Vec2::splat(ROW_PADDING), THUMBNAIL_SIZE);
        painter.rect_filled(well, 2, style::PLOT_FILL);
        if let Some(Contents::Image(contents)) = operand.capture.map(|capture| &capture.contents) {
            let make = || image::thumbnail(ui.ctx(), contents, first_mip(operand));
            let texture = self.thumbnails.entry(operand.key).or_insert_with(make);
            painter.image(
                texture.id(),
                style::fit(texture.resolution_vec2(), well),
                style::WHOLE_TEXTURE,
                Color32::WHITE,
            );
        } else {
            let kind = if operand.accesses[0].region.is_image() { "image" } else { "buffer" };
            painter.text(well.center(), Align2::CENTER_CENTER, kind, style::PLOT_FONT, style::WEAK_TEXT);
        }

        let text_start = well.right_center() + vec2(8.0, 0.0);
        painter.text(text_start, Align2::LEFT_BOTTOM, operand.name(), NAME_FONT, Color32::WHITE);
        painter.text(
            text_start + vec2(0.0, 1.0),
            Align2::LEFT_TOP,
            subtitle(operand),
            style::PLOT_FONT,
            style::WEAK_TEXT,
        );
        response
    }
}

/// The first image that the pass writes is the likeliest to be of interest.
fn first_choice(operands: &[Operand]) -> Option<OperandKey> {
    let is_written_image =
        |operand: &&Operand| operand.key.side == Side::Written && operand.accesses[0].region.is_image();
    operands.iter().find(is_written_image).or(operands.first()).map(|operand| operand.key)
}

/// The first mip level of an image that the pass accesses.
fn first_mip(operand: &Operand) -> u32 {
    operand.accesses[0].region.range.start as u32
}

fn subtitle(operand: &Operand) -> String {
    let access = operand.accesses[0];
    let what = match operand.capture.map(|capture| &capture.contents) {
        Some(Contents::Image(contents)) => image::describe(contents, first_mip(operand)),
        Some(Contents::Nothing) => "empty".into(),
        _ if access.region.is_image() => return format!("as {}", access.role),
        _ => format!("{} bytes", access.region.resource.length),
    };
    format!("as {}, {what}", access.role)
}

fn show_summary(ui: &mut Ui, pass: &Pass, batch: &Batch) {
    let mut parts = vec![format!("on the {} queue", batch.queue.name())];
    parts.extend(pass.extent.map(|[width, height]| format!("{width}x{height}")));
    if pass.calls.len() > 1 {
        parts.push(format!("{} calls", pass.calls.len()));
    }
    ui.label(parts.join(", "));
    let files = shader_files(pass);
    if !files.is_empty() {
        ui.label(RichText::new(files.join("\n")).monospace().weak());
    }
}

/// Says which frame the contents are of, or why there are none.
fn show_capture_state(ui: &mut Ui, batch: &Batch, lab: &mut LabControls, inspection: Option<&Inspection>) {
    if is_overlay(batch) {
        ui.weak("This pass draws the window itself, so the lab cannot capture it.");
    } else if let Some(inspection) = inspection {
        ui.weak(format!("captured in frame {}, at {:.2} s", inspection.frame, inspection.time.seconds()));
    } else if lab.is_open() {
        ui.weak("waiting for a frame that runs it…");
    } else if ui.button("open the lab to see inside").clicked() {
        lab.open();
    }
}

fn show_placeholders(ui: &mut Ui, pass: &Pass) {
    let placeholders = placeholders_of(pass);
    if placeholders.is_empty() {
        return;
    }
    show_heading(ui, "placeholders, for what the scene lacks");
    for access in placeholders {
        ui.weak(format!("no {}: {} stands in", access.role, access.region));
    }
}

fn show_heading(ui: &mut Ui, heading: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(heading).color(style::HEADING));
}
