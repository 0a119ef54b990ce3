//! The panel that edits the open scene. It is made from the scene's outline, so a new field needs no code here.

use std::path::Path;
use std::rc::{Rc, Weak};

use anyhow::Result;
use egui::{Button, Color32, Context, ScrollArea, TextEdit, Ui};

use super::controls::Controls;
use super::document::{Change, Document};
use super::field_tree::{self, ChoiceCache, FieldEdit};
use crate::assets::LoadedScene;
use crate::scene::{Camera, Outline, Pose, Scene, Vector};

#[derive(Default)]
pub struct Inspector {
    /// And the scene that it is of.
    outline: Option<(Weak<LoadedScene>, Outline)>,
    choices: ChoiceCache,
    /// The scene's name, and where it is to be saved.
    destination: (String, String),
    needs_leave: bool,
    /// Why the last edit or save was refused.
    pub refusal: Option<String>,
}

impl Inspector {
    /// `pose` is the camera as the user has put it. Returns a notice.
    pub fn show(
        &mut self,
        context: &Context,
        controls: &mut Controls,
        document: &mut Document,
        pose: Pose,
    ) -> Option<String> {
        let (room, mut is_open, mut notice) = (context.content_rect(), controls.inspector_open, None);
        let window = egui::Window::new("inspector").default_pos([room.right() - 372.0, 12.0]);
        window.default_size([345.0, 0.72 * room.height()]).open(&mut is_open).show(context, |ui| {
            let saved = self.saving(ui, document, std::mem::take(&mut controls.wants_save));
            ui.horizontal(|ui| {
                if ui.add_enabled(document.can_undo(), Button::new("undo")).clicked() {
                    controls.change = Some(Change::Undo);
                }
                if ui
                    .button("keep this camera")
                    .on_hover_text("Puts the scene's camera where you have moved it")
                    .clicked()
                {
                    let Pose { position, target, fov_y } = pose;
                    let camera = Camera {
                        position: Some(Vector(position)),
                        target: Some(Vector(target)),
                        fov_y,
                        ..Camera::default()
                    };
                    let scene = Box::new(Scene { camera, ..document.loaded.written.clone() });
                    (controls.change, controls.rig) =
                        (Some(Change::Edit { field: "camera".into(), scene }), Default::default());
                }
            });
            ui.separator();
            // The line keeps its room, so that a refusal does not move the field from under the pointer.
            let refusal = self.refusal.clone().unwrap_or_default();
            ui.add(egui::Label::new(egui::RichText::new(refusal).color(Color32::LIGHT_RED)).truncate());
            let edit = ScrollArea::both().auto_shrink(false).show(ui, |ui| self.tree(ui, &document.loaded)).inner;
            match (saved, edit) {
                (Err(error), _) | (_, Err(error)) => self.refusal = Some(format!("{error:#}")),
                (Ok(saved), Ok(edit)) => (notice, controls.change) = (saved, edit.or(controls.change.take())),
            }
        });
        controls.inspector_open = is_open;
        notice
    }

    fn saving(&mut self, ui: &mut Ui, document: &mut Document, mut is_asked: bool) -> Result<Option<String>> {
        let (name, mut has_leave) = (&document.loaded.name, false);
        if self.destination.0 != *name {
            let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
            let beside = Path::new(name).with_file_name(format!("{}-edited.ron", stem.trim_end_matches("-edited")));
            (self.destination, self.needs_leave) = ((name.clone(), beside.to_string_lossy().into()), false);
        }
        ui.horizontal(|ui| {
            is_asked |= ui.button("save as").clicked();
            self.needs_leave &=
                !ui.add(TextEdit::singleline(&mut self.destination.1).desired_width(f32::INFINITY)).changed();
        });
        if self.needs_leave {
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(Color32::LIGHT_YELLOW, "That file exists. Its comments and layout would be lost.");
                has_leave = ui.button("replace it").clicked();
                self.needs_leave = !ui.button("keep it").clicked();
            });
        }
        if !is_asked && !has_leave {
            return Ok(None);
        }
        (self.needs_leave, self.refusal) = (!document.save(self.destination.1.as_ref(), has_leave)?, None);
        Ok((!self.needs_leave).then(|| format!("saved {}", self.destination.1)))
    }

    fn tree(&mut self, ui: &mut Ui, loaded: &Rc<LoadedScene>) -> Result<Option<Change>> {
        let outline = match self.outline.take().filter(|(of, _)| of.ptr_eq(&Rc::downgrade(loaded))) {
            Some((_, outline)) => outline,
            None => {
                self.choices = Default::default();
                Outline::new(&loaded.written)?
            }
        };
        let (_, outline) = &*self.outline.insert((Rc::downgrade(loaded), outline));
        let Some(FieldEdit { path, edit }) = field_tree::show(ui, outline, &mut self.choices) else { return Ok(None) };
        let scene = Box::new(outline.edited_scene(&path, edit)?);
        Ok(Some(Change::Edit { field: path, scene }))
    }
}
