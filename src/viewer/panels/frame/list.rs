//! The list of a frame's steps: in the order in which they are recorded, or the passes from the dearest.

use egui::{Align2, Color32, FontId, Rect, Response, RichText, ScrollArea, Sense, Ui, pos2, vec2};

use super::costs::{Costs, PassCost};
use super::outline::Outline;
use super::step::{Selection, Step};
use crate::viewer::panels::style::{self, format_ms, queue_color};

const ROW_HEIGHT: f32 = 18.0;
/// The room at the left of a barrier's name.
const BARRIER_INDENT: f32 = 20.0;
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

pub fn show_in_order(ui: &mut Ui, outline: &Outline, costs: &Costs, selection: &mut Option<Selection>) {
    scroll_area("in order").show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for batch in &outline.batches {
            ui.add_space(PADDING);
            let heading = RichText::new(format!("{} queue: {}", batch.queue.name(), batch.name)).size(12.0);
            ui.label(heading.color(queue_color(batch.queue).lerp_to_gamma(Color32::WHITE, 0.45)));
            ui.add_space(2.0);
            for entry in &batch.entries {
                show_row(ui, Selection { step: entry.step, run: entry.first_run }, costs, selection);
            }
        }
    });
}

pub fn show_by_cost(ui: &mut Ui, costs: &Costs, selection: &mut Option<Selection>) {
    scroll_area("by cost").show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for pass in &costs.passes {
            show_row(ui, Selection { step: Step::Pass(pass.name), run: 0 }, costs, selection);
        }
    });
}

fn scroll_area(name: &str) -> ScrollArea {
    ScrollArea::vertical().id_salt(name).auto_shrink(false).min_scrolled_height(0.0)
}

/// Shows one step. A click selects `row`.
fn show_row(ui: &mut Ui, row: Selection, costs: &Costs, selection: &mut Option<Selection>) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    if response.clicked() {
        *selection = Some(row);
    }
    if !ui.is_rect_visible(rect) {
        return response;
    }

    let mut painter = ui.painter_at(rect);
    if response.hovered() {
        painter.rect_filled(rect, 2, style::TITLE_FILL);
    }
    if selection.is_some_and(|selection| selection.step == row.step) {
        painter.rect_stroke(rect, 2, (1.0, Color32::WHITE), egui::StrokeKind::Inside);
    }
    if !costs.has_run(row.step) {
        painter.set_opacity(IDLE_OPACITY);
    }
    match row.step {
        Step::Pass(name) => paint_pass(&painter, rect, name, costs),
        Step::Barrier(name) => {
            let position = rect.left_center() + vec2(BARRIER_INDENT, 0.0);
            painter.text(position, Align2::LEFT_CENTER, name, BARRIER_FONT, style::BARRIER);
        }
    }
    response
}

/// Paints a pass's name and time, over a bar that is as long as that time.
fn paint_pass(painter: &egui::Painter, row: Rect, name: &str, costs: &Costs) {
    let mut name_room = row;
    if let Some(cost) = costs.of_pass(name) {
        let share = cost.ms.unwrap_or(0.0) / costs.max_ms().max(f64::MIN_POSITIVE);
        let inside = row.shrink(1.5);
        let bar = inside.with_max_x(inside.left() + inside.width() * share as f32);
        painter.rect_filled(bar, 2, queue_color(cost.queue).gamma_multiply(0.55));
        name_room.max.x = paint_numbers(painter, row, cost) - PADDING;
    }
    let position = row.left_center() + vec2(PADDING, 0.0);
    painter.with_clip_rect(name_room).text(position, Align2::LEFT_CENTER, name, PASS_FONT, Color32::WHITE);
}

/// Paints the time and the number of runs at the right of a row. Returns where they start.
fn paint_numbers(painter: &egui::Painter, row: Rect, cost: &PassCost) -> f32 {
    let time = cost.ms.map_or("untimed".into(), format_ms);
    let right = pos2(row.right() - PADDING, row.center().y);
    let mut painted = painter.text(right, Align2::RIGHT_CENTER, format!("{time:>8}"), style::NUMBER_FONT, style::TEXT);
    if let Some(frequency) = cost.frequency() {
        let position = painted.left_center() - vec2(2.0 * PADDING, 0.0);
        painted = painter.text(position, Align2::RIGHT_CENTER, frequency, style::PLOT_FONT, style::HEADING);
    }
    painted.left()
}
