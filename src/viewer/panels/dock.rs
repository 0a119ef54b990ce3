//! The docks at the sides of the window and under the picture. The panels of a dock share it as tiles.

use egui::{Align, Button, Frame, Id, Layout, Panel, Rangef, Rect, RichText, Ui, UiBuilder, vec2};

use super::style;

const TITLE_HEIGHT: f32 = 22.0;
const MARGIN: egui::Vec2 = vec2(8.0, 5.0);
/// A dock can be dragged down to this share of its first size.
const MIN_SIZE_SHARE: f32 = 0.75;

#[derive(Clone, Copy)]
pub enum Side {
    Left,
    Right,
}

/// The size of a dock across its edge.
struct Size {
    /// The size in points, until the user drags the edge.
    first: f32,
    /// The most that the dock may take of the window, so that the picture stays in sight in a small one.
    max_share: f32,
}

const LEFT_SIZE: Size = Size { first: 280.0, max_share: 0.33 };
const RIGHT_SIZE: Size = Size { first: 370.0, max_share: 0.45 };
const BOTTOM_SIZE: Size = Size { first: 250.0, max_share: 0.5 };

/// A column of tiles of equal height.
pub struct Dock {
    /// It is `None` if no panel of the dock is open.
    ui: Option<Ui>,
    tile_count: usize,
    tiles_shown: usize,
}

impl Dock {
    /// Takes a side of `parent`, if any of the dock's panels is open.
    pub fn new(parent: &mut Ui, side: Side, open_panels: &[bool]) -> Self {
        let tile_count = open_panels.iter().filter(|is_open| **is_open).count();
        let window_width = parent.ctx().content_rect().width();
        let ui = (tile_count > 0).then(|| match side {
            Side::Left => take_room(parent, Panel::left("left dock"), &LEFT_SIZE, window_width),
            Side::Right => take_room(parent, Panel::right("right dock"), &RIGHT_SIZE, window_width),
        });
        Self { ui, tile_count, tiles_shown: 0 }
    }

    /// Shows the title of the next tile, with a button that closes it. Returns the room under the title.
    pub fn tile(&mut self, title: &'static str, is_open: &mut bool) -> Option<Ui> {
        let ui = self.ui.as_mut()?;
        let dock = ui.max_rect();
        let height = dock.height() / self.tile_count as f32;
        let top = (dock.top() + height * self.tiles_shown as f32).round();
        self.tiles_shown += 1;
        let tile = Rect::from_x_y_ranges(dock.x_range(), top..=top + height);
        let (title_bar, body) = tile.split_top_bottom_at_y(top + TITLE_HEIGHT);

        ui.painter().rect_filled(title_bar, 0, style::TITLE_FILL);
        let mut title_ui = confined(ui, Id::unique(("title", title)), title_bar.shrink2(vec2(MARGIN.x, 0.0)));
        title_ui.horizontal_centered(|ui| {
            ui.label(RichText::new(title).strong());
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.add(Button::new("×").frame(false)).on_hover_text("Close").clicked() {
                    *is_open = false;
                }
            });
        });
        Some(confined(ui, Id::unique(("tile", title)), body.shrink2(MARGIN)))
    }
}

/// Takes the bottom of the room between the side docks.
pub fn under_picture(parent: &mut Ui) -> Ui {
    let room_height = parent.available_height();
    let mut dock = take_room(parent, Panel::bottom("bottom dock"), &BOTTOM_SIZE, room_height);
    let inside = dock.max_rect().shrink2(MARGIN);
    confined(&mut dock, Id::unique("under the picture"), inside)
}

/// The room that the docks have left, for something that is shown in place of the picture.
pub fn over_picture(parent: &mut Ui) -> Ui {
    let inside = parent.available_rect_before_wrap().shrink2(MARGIN);
    confined(parent, Id::unique("over the picture"), inside)
}

/// Shows an empty panel whose edge can be dragged, and returns its inside. egui would let a panel grow to fit what is
/// put in it, so the contents go in afterwards.
fn take_room(parent: &mut Ui, panel: Panel, size: &Size, whole: f32) -> Ui {
    let max_size = size.max_share * whole.max(0.0);
    let min_size = (MIN_SIZE_SHARE * size.first).min(max_size);
    let panel = panel.resizable(true).default_size(size.first).size_range(Rangef::new(min_size, max_size));
    let shown = panel.frame(Frame::NONE.fill(style::DOCK_FILL)).show(parent, |ui| {
        ui.take_available_space();
        confined(ui, ui.scope_id().with("inside"), ui.max_rect())
    });
    shown.inner
}

/// Makes a `Ui` that paints only within `rect`. Its widgets keep their state when other panels open and close.
fn confined(parent: &mut Ui, id: Id, rect: Rect) -> Ui {
    // In a tiny window, the margins may leave less than nothing.
    let rect = Rect::from_min_size(rect.min, rect.size().max(egui::Vec2::ZERO));
    let mut ui = parent.new_child(UiBuilder::new().scope_id(id).max_rect(rect).layout(Layout::top_down(Align::Min)));
    // The outline of a widget under the pointer reaches a little beyond it.
    ui.shrink_clip_rect(rect.expand(2.0));
    ui
}
