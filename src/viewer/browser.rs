//! The panel that opens built-in scenes, and files from any folder.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Context, ScrollArea, TextEdit, Ui};

use super::controls::Controls;
use super::document::Change;
use crate::assets::FileKind;
use crate::scene::catalogue;

/// How soon a new file shows.
const REFRESH: Duration = Duration::from_secs(2);

pub struct Browser {
    /// Names, and what they are about.
    built_in: Vec<(&'static str, String)>,
    folder: PathBuf,
    /// Whether it is a file, and its name. The folders come first.
    listing: Option<(Instant, Vec<(bool, String)>)>,
    filter: String,
}

impl Browser {
    pub fn new() -> Self {
        let built_in = catalogue().into_iter().map(|(name, scene)| (name, scene.about)).collect();
        Self { built_in, folder: std::env::current_dir().unwrap_or_default(), listing: None, filter: String::new() }
    }

    pub fn show(&mut self, context: &Context, controls: &mut Controls, open: &str) {
        let window = egui::Window::new("scenes").default_pos([310.0, 12.0]).default_size([400.0, 420.0]);
        window.open(&mut controls.browser_open).show(context, |ui| {
            ui.add(TextEdit::singleline(&mut self.filter).hint_text("filter").desired_width(f32::INFINITY));
            let filter = self.filter.to_lowercase();
            let is_shown = |name: &str| name.to_lowercase().contains(&filter);
            ui.columns_const(|[left, right]| {
                left.strong("built in");
                ScrollArea::vertical().id_salt("built in").auto_shrink(false).show(left, |ui| {
                    for (name, about) in self.built_in.iter().filter(|(name, _)| is_shown(name)) {
                        if ui.selectable_label(*name == open, *name).on_hover_text(about).clicked() {
                            controls.change = Some(Change::Open(name.to_string()));
                        }
                    }
                });
                if let Some(path) = self.files(right, is_shown) {
                    controls.change = Some(Change::Open(path.to_string_lossy().into()));
                }
            });
        });
    }

    /// Returns the one that was clicked.
    fn files(&mut self, ui: &mut Ui, is_shown: impl Fn(&str) -> bool) -> Option<PathBuf> {
        let here = self.folder.file_name().map_or("/".into(), |name| name.to_string_lossy());
        ui.strong(here).on_hover_text(self.folder.to_string_lossy());
        self.listing.take_if(|(listed, _)| listed.elapsed() > REFRESH);
        let (_, entries) = self.listing.get_or_insert_with(|| (Instant::now(), list(&self.folder)));
        let entries: Vec<_> = entries.iter().filter(|(_, name)| name == ".." || is_shown(name)).collect();
        let (area, mut clicked) = (ScrollArea::vertical().id_salt("files").auto_shrink(false), None);
        area.show_rows(ui, ui.spacing().interact_size.y, entries.len(), |ui, rows| {
            for (is_file, name) in entries[rows].iter().copied() {
                let label = if *is_file { name.clone() } else { format!("{name}/") };
                if ui.add(egui::Button::selectable(false, label).truncate()).clicked() {
                    clicked = Some((*is_file, self.folder.join(name)));
                }
            }
        });
        let (is_file, path) = clicked?;
        if !is_file {
            (self.folder, self.listing) = (path.canonicalize().ok()?, None);
        }
        is_file.then_some(path)
    }
}

fn list(folder: &Path) -> Vec<(bool, String)> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let usable = paths.filter(|path| path.is_dir() || FileKind::of(path).is_some());
    let named = usable.filter_map(|path| Some((!path.is_dir(), path.file_name()?.to_str()?.to_string())));
    let mut entries: Vec<_> = named.filter(|(_, name)| !name.starts_with('.')).collect();
    entries.sort_by_cached_key(|(is_file, name)| (*is_file, name.to_lowercase()));
    entries.splice(..0, folder.parent().map(|_| (false, "..".into())));
    entries
}
