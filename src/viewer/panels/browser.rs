//! The panel that opens built-in scenes, and files from any folder.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Button, ScrollArea, TextEdit, Ui};

use crate::assets::FileKind;
use crate::scene::catalogue;
use crate::viewer::controls::Controls;
use crate::viewer::document::Change;

/// The folder is read again this often, so that new files appear.
const REFRESH_PERIOD: Duration = Duration::from_secs(2);
const PARENT_FOLDER: &str = "..";

struct BuiltInScene {
    name: &'static str,
    about: String,
}

/// A file or a folder in the folder that is shown.
#[derive(Clone)]
struct Entry {
    name: String,
    is_folder: bool,
}

struct Listing {
    entries: Vec<Entry>,
    read_at: Instant,
}

pub struct Browser {
    built_in: Vec<BuiltInScene>,
    folder: PathBuf,
    /// The entries of `folder`, once they have been read.
    listing: Option<Listing>,
    /// Only names that contain this are shown, in any letter case.
    filter: String,
}

impl Browser {
    pub fn new() -> Self {
        let built_in = catalogue().into_iter().map(|(name, scene)| BuiltInScene { name, about: scene.about }).collect();
        Self { built_in, folder: std::env::current_dir().unwrap_or_default(), listing: None, filter: String::new() }
    }

    /// `open_name` is the name of the scene that is open.
    pub fn show(&mut self, ui: &mut Ui, controls: &mut Controls, open_name: &str) {
        ui.add(TextEdit::singleline(&mut self.filter).hint_text("filter").desired_width(f32::INFINITY));
        ui.columns_const(|[left, right]| {
            if let Some(name) = self.show_built_in(left, open_name) {
                controls.change = Some(Change::Open(name.into()));
            }
            if let Some(path) = self.show_folder(right) {
                controls.change = Some(Change::Open(path.to_string_lossy().into()));
            }
        });
    }

    /// Returns the name of the scene that was clicked.
    fn show_built_in(&self, ui: &mut Ui, open_name: &str) -> Option<&'static str> {
        let mut clicked = None;
        ui.strong("built in");
        ScrollArea::vertical().id_salt("built in").auto_shrink(false).show(ui, |ui| {
            for scene in self.built_in.iter().filter(|scene| matches_filter(scene.name, &self.filter)) {
                if ui.selectable_label(scene.name == open_name, scene.name).on_hover_text(&scene.about).clicked() {
                    clicked = Some(scene.name);
                }
            }
        });
        clicked
    }

    /// Returns the path of the file that was clicked. A click on a folder goes into it.
    fn show_folder(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let folder_name = self.folder.file_name().map_or("/".into(), |name| name.to_string_lossy());
        ui.strong(folder_name).on_hover_text(self.folder.to_string_lossy());

        self.listing.take_if(|listing| listing.read_at.elapsed() > REFRESH_PERIOD);
        let listing = self.listing.get_or_insert_with(|| Listing::of(&self.folder));
        let is_shown = |entry: &&Entry| entry.name == PARENT_FOLDER || matches_filter(&entry.name, &self.filter);
        let shown: Vec<&Entry> = listing.entries.iter().filter(is_shown).collect();
        let clicked = show_entries(ui, &shown)?;

        let path = self.folder.join(clicked.name);
        if !clicked.is_folder {
            return Some(path);
        }
        if let Ok(folder) = path.canonicalize() {
            self.folder = folder;
            self.listing = None;
        }
        None
    }
}

fn matches_filter(name: &str, filter: &str) -> bool {
    name.to_lowercase().contains(&filter.to_lowercase())
}

/// Returns the entry that was clicked. Only the rows in sight are laid out, since a folder may have thousands.
fn show_entries(ui: &mut Ui, entries: &[&Entry]) -> Option<Entry> {
    let mut clicked = None;
    let row_height = ui.spacing().interact_size.y;
    let area = ScrollArea::vertical().id_salt("files").auto_shrink(false);
    area.show_rows(ui, row_height, entries.len(), |ui, rows_in_sight| {
        for &entry in &entries[rows_in_sight] {
            let label = if entry.is_folder { format!("{}/", entry.name) } else { entry.name.clone() };
            if ui.add(Button::selectable(false, label).truncate()).clicked() {
                clicked = Some(entry.clone());
            }
        }
    });
    clicked
}

impl Listing {
    /// Lists the folders, and then the files that the viewer can open. Whatever is hidden or unreadable is left out.
    fn of(folder: &Path) -> Self {
        let mut entries = Vec::new();
        if let Ok(found) = folder.read_dir() {
            entries.extend(found.flatten().filter_map(|found| Entry::of(&found.path())));
        }
        entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
        if folder.parent().is_some() {
            entries.insert(0, Entry { name: PARENT_FOLDER.into(), is_folder: true });
        }
        Self { entries, read_at: Instant::now() }
    }
}

impl Entry {
    fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let is_folder = path.is_dir();
        let is_usable = is_folder || FileKind::of(path).is_some();
        let is_hidden = name.starts_with('.');
        (is_usable && !is_hidden).then(|| Self { name: name.into(), is_folder })
    }
}
