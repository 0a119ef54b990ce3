//! The list of keys, and the hint for a file that is dragged over the window.

use egui::{Align2, Context, Grid, Order, RichText, Window};

/// Each row is an input, and what it does.
const KEYS: &[(&str, &str)] = &[
    ("drag", "orbit; with the right button or shift, pan"),
    ("wheel", "zoom; in flight, change speed"),
    ("click", "burst a bubble; hold a jelly"),
    ("c", "fly or orbit"),
    ("w a s d, q e", "in flight, move; shift is faster"),
    ("r", "reset the camera"),
    ("space", "play from the start"),
    ("p", "pause"),
    ("[ ]", "slower, faster"),
    (", .", "a frame back, a frame on"),
    ("1 to 9", "the spells"),
    ("n", "next built-in scene"),
    ("b", "scenes and files"),
    ("i", "inspector"),
    ("ctrl s, ctrl z", "save the scene, undo"),
    ("l", "layers, with solo and mute"),
    ("f", "queues and barriers"),
    ("v", "next view"),
    ("g", "next glow level"),
    ("h", "hide the panels"),
    ("s, F12", "save a PNG"),
    ("?, F1", "this list"),
    ("esc, ctrl q", "quit"),
];

pub fn show_keys(context: &Context, is_open: &mut bool) {
    centred_window("keys").open(is_open).show(context, |ui| {
        Grid::new("keys").min_row_height(0.0).spacing([24.0, 3.0]).show(ui, |ui| {
            for (key, effect) in KEYS {
                ui.label(RichText::new(*key).monospace().strong());
                ui.label(*effect);
                ui.end_row();
            }
        });
    });
}

/// Says what a drop would do, while a file is dragged over the window.
pub fn show_drop_hint(context: &Context) {
    if context.input(|input| input.raw.hovered_files.is_empty()) {
        return;
    }
    centred_window("drop").title_bar(false).show(context, |ui| {
        ui.heading("Drop a scene or a mesh to open it, or a panorama to light this one");
    });
}

fn centred_window<'a>(title: &'static str) -> Window<'a> {
    Window::new(title)
        .collapsible(false)
        .resizable(false)
        .order(Order::Foreground)
        .anchor(Align2::CENTER_CENTER, [0.0, 0.0])
}
