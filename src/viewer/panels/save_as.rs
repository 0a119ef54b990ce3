//! The inspector's "save as" row, and its question before a file is replaced.

use std::path::Path;

use anyhow::Result;
use egui::{Color32, TextEdit, Ui};

use crate::viewer::document::{Document, Replace, SaveOutcome};

#[derive(Default)]
pub struct SaveAs {
    /// The name of the scene that `path` was suggested for.
    scene_name: String,
    /// The path in the text box.
    path: String,
    /// Whether the user is being asked to confirm replacing the file at `path`.
    is_asking: bool,
}

impl SaveAs {
    /// Shows the row. Returns how to save, in a frame in which the user clicks a button that saves.
    pub fn show(&mut self, ui: &mut Ui, scene_name: &str) -> Option<Replace> {
        if self.scene_name != scene_name {
            *self = Self { scene_name: scene_name.into(), path: suggested_path(scene_name), is_asking: false };
        }
        let mut request = None;
        ui.horizontal(|ui| {
            if ui.button("save as").clicked() {
                request = Some(Replace::OnlyOwnSave);
            }
            if ui.add(TextEdit::singleline(&mut self.path).desired_width(f32::INFINITY)).changed() {
                self.is_asking = false;
            }
        });
        if self.is_asking {
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(Color32::LIGHT_YELLOW, "That file exists. Its comments and layout would be lost.");
                if ui.button("replace it").clicked() {
                    request = Some(Replace::AnyFile);
                }
                if ui.button("keep it").clicked() {
                    self.is_asking = false;
                }
            });
        }
        request
    }

    /// Saves the document and returns a notice of that, or else starts to ask about the file that is in the way.
    pub fn save(&mut self, document: &mut Document, replace: Replace) -> Result<Option<String>> {
        let outcome = document.save(self.path.as_ref(), replace)?;
        self.is_asking = outcome == SaveOutcome::NeedsConfirmation;
        Ok((outcome == SaveOutcome::Saved).then(|| format!("saved {}", self.path)))
    }
}

/// Suggests a new file beside the scene's own, so that the original keeps its comments.
fn suggested_path(scene_name: &str) -> String {
    let scene_path = Path::new(scene_name);
    let stem = scene_path.file_stem().unwrap_or_default().to_string_lossy();
    let file_name = format!("{}-edited.ron", stem.trim_end_matches("-edited"));
    scene_path.with_file_name(file_name).to_string_lossy().into()
}
