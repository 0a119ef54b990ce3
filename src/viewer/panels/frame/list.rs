//! The list of a frame's steps: in the order in which they are recorded, or the passes from the dearest.

use egui::{
    Align2, Color32, FontId, Painter, Rect, RichText, ScrollArea, Sense, StrokeKind, Ui, UiBuilder, pos2, vec2,
};

use super::costs::Costs;
use super::outline::Outline;
use super::step::{Selection, Step, show_barrier_tick};
use crate::analysis::audit::Finding;
use crate::viewer::lab::LabControls;
use crate::viewer::panels::style::{self, format_ms, queue_color};

const ROW_HEIGHT: f32 = 18.0;
/// The room at the left of a barrier's name, for its box.
const BARRIER_INDENT: f32 = 23.0;
const PADDING: f32 = 4.0;
const PASS_FONT: FontId = FontId::proportional(13.0);
const BARRIER_FONT: FontId = FontId::proportional(12.0);
/// A step that none of the timed frames ran is drawn this faint.
const IDLE_OPACITY: f32 = 0.45;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Recorded,
    Cost,
}

/// All that the rows show and change.
pub struct List<'a> {
    pub costs: &'a Costs,
    pub selection: &'a mut Option<Selection>,
    pub lab: &'a mut LabControls,
    pub findings: &'a [Finding],
}

impl List<'_> {
    pub fn show_in_order(&mut self, ui: &mut Ui, outline: &Outline) {
        scroll_area("in order").show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for batch in &outline.batches {
                ui.add_space(PADDING);
                let heading = RichText::new(format!("{} queue: {}", batch.queue.name(), batch.name)).size(12.0);
                ui.label(heading.color(queue_color(batch.queue).lerp_to_gamma(Color32::WHITE, 0.45)));
                ui.add_space(2.0);
                for entry in &batch.entries {
                    let row = Selection { step: entry.step, run: entry.first_run };
                    ui.push_id((batch.name, entry.step), |ui| {
                        let rect = self.show_row(ui, row);
                        self.show_tick(ui, rect, row, !batch.is_overlay);
                    });
                }
            }
        });
    }

    pub fn show_by_cost(&mut self, ui: &mut Ui) {
        scroll_area("by cost").show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for pass in &self.costs.passes {
                self.show_row(ui, Selection { step: Step::Pass(pass.name), run: 0 });
            }
        });
    }

    /// Shows one step, and returns its rectangle. A click selects `row`.
    fn show_row(&mut self, ui: &mut Ui, row: Selection) -> Rect {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        if response.clicked() {
            *self.selection = Some(row);
        }
        if !ui.is_rect_visible(rect) {
            return rect;
        }

        let mut painter = ui.painter_at(rect);
        if response.hovered() {
            painter.rect_filled(rect, 2, style::TITLE_FILL);
        }
        if self.selection.is_some_and(|selection| selection.step == row.step) {
            painter.rect_stroke(rect, 2, (1.0, Color32::WHITE), StrokeKind::Inside);
        }
        let has_hazard = self.findings.iter().any(|finding| finding.later == row.step.name());
        if has_hazard {
            painter.rect_filled(rect.shrink(1.0), 2, style::ERROR_FILL);
        } else if !self.costs.has_run(row.step) {
            painter.set_opacity(IDLE_OPACITY);
            response.on_hover_text("It has not run in the frames that are timed.");
        }
        match row.step {
            Step::Pass(name) => self.paint_pass(&painter, rect, name, has_hazard),
            Step::Barrier(..) => self.paint_barrier(&painter, rect, row.step),
        }
        rect
    }

    /// Shows the box at the left of a barrier's row.
    fn show_tick(&mut self, ui: &mut Ui, rect: Rect, row: Selection, can_break: bool) {
        let Step::Barrier(name, _) = row.step else { return };
        let room = Rect::from_min_size(rect.min + vec2(PADDING, 0.0), vec2(BARRIER_INDENT - PADDING, rect.height()));
        let tick = show_barrier_tick(&mut ui.new_child(UiBuilder::new().max_rect(room)), name, "", can_break, self.lab);
        // A pass stays selected, so that one can watch the damage reach what it reads.
        if tick.changed() && self.selection.and_then(Selection::pass_run).is_none() {
            *self.selection = Some(row);
        }
    }

    fn paint_barrier(&self, painter: &Painter, row: Rect, step: Step) {
        let name = step.name();
        let breakage = self.lab.breakage();
        let color = if breakage.is_broken(name) { style::ERROR } else { style::BARRIER };
        let text = if breakage.is_edited(name) { format!("{} (edited)", step.label()) } else { step.label() };
        let position = row.left_center() + vec2(BARRIER_INDENT, 0.0);
        let painted = painter.text(position, Align2::LEFT_CENTER, text, BARRIER_FONT, color);
        if breakage.is_dropped(name) {
            painter.hline(painted.x_range(), painted.center().y, (1.0, color));
        }
    }

    /// Paints a pass's name and time, over a bar that is as long as that time.
    fn paint_pass(&self, painter: &Painter, row: Rect, name: &str, has_hazard: bool) {
        let mut name_room = row;
        if let Some(cost) = self.costs.of_pass(name) {
            let share = cost.ms.unwrap_or(0.0) / self.costs.max_ms().max(f64::MIN_POSITIVE);
            let inside = row.shrink(1.5);
            let bar = inside.with_max_x(inside.left() + inside.width() * share as f32);
            if !has_hazard {
                painter.rect_filled(bar, 2, queue_color(cost.queue).gamma_multiply(0.55));
            }
            name_room.max.x = paint_numbers(painter, row, cost.ms, self.costs.frequency(cost)) - PADDING;
        }
        let position = row.left_center() + vec2(PADDING, 0.0);
        let text = if has_hazard { format!("{name} (hazard)") } else { name.into() };
        painter.with_clip_rect(name_room).text(position, Align2::LEFT_CENTER, text, PASS_FONT, Color32::WHITE);
    }
}

fn scroll_area(name: &str) -> ScrollArea {
    ScrollArea::vertical().id_salt(name).auto_shrink(false).min_scrolled_height(0.0)
}

/// Paints the time and the number of runs at the right of a row. Returns where they start.
fn paint_numbers(painter: &Painter, row: Rect, ms: Option<f64>, frequency: Option<String>) -> f32 {
    let time = ms.map_or("untimed".into(), format_ms);
    let right = pos2(row.right() - PADDING, row.center().y);
    let mut painted = painter.text(right, Align2::RIGHT_CENTER, format!("{time:>8}"), style::NUMBER_FONT, style::TEXT);
    if let Some(frequency) = frequency {
        let position = painted.left_center() - vec2(2.0 * PADDING, 0.0);
        painted = painter.text(position, Align2::RIGHT_CENTER, frequency, style::PLOT_FONT, style::HEADING);
    }
    painted.left()
}
