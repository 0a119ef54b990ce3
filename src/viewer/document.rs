//! The open scene: where it came from, the edits made to it, and saving them.

use std::path::{Path, PathBuf, absolute};
use std::rc::Rc;

use anyhow::{Result, bail, ensure};

use super::watch::Watch;
use crate::assets::write::{write_file, write_new_file};
use crate::assets::{FileKind, LoadedScene, SceneSource, is_same_file};
use crate::scene::{Environment, Panorama, Scene};

const MAX_UNDO_STEPS: usize = 100;

/// Something that turns one document into the next.
pub enum Change {
    /// Opens a built-in scene, a scene file or a mesh. A panorama lights the open scene instead.
    Open(String),
    /// Reads the scene's file again, after another program has saved it.
    Reload,
    /// Replaces the scene with an edited one. Edits in a row to the same field are undone as one.
    Edit {
        /// The path of the field that was edited.
        field: String,
        scene: Box<Scene>,
    },
    /// Goes back one step.
    Undo,
}

/// Which existing file a save may replace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replace {
    /// It may replace only the file that the viewer last saved, if nothing else has changed that since.
    OnlyOwnSave,
    /// It may replace any scene file, since the user has confirmed that.
    AnyFile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveOutcome {
    Saved,
    /// Nothing was written, because the file holds something that the viewer did not put there.
    NeedsConfirmation,
}

/// An earlier state of the document. It holds no meshes, so a long history costs little.
struct UndoStep {
    source: SceneSource,
    scene: Scene,
    /// The folder that the scene's paths start from.
    folder: PathBuf,
    last_edited_field: Option<String>,
}

/// The file that the viewer last saved, and what it put there.
#[derive(Clone)]
struct SavedFile {
    path: PathBuf,
    text: String,
}

/// The open scene, with its undo history. A change makes a new document, so one that fails leaves the old as it was.
#[derive(Clone)]
pub struct Document {
    pub watch: Watch,
    pub loaded: Rc<LoadedScene>,
    /// The path of the field that was edited last. It is `None` while there are no unsaved edits.
    last_edited_field: Option<String>,
    /// The steps that can be undone, from the oldest.
    history: Vec<Rc<UndoStep>>,
    last_save: Option<SavedFile>,
}

impl Document {
    pub fn open(source: SceneSource) -> Result<Self> {
        let watch = Watch::new(source);
        let loaded = Rc::new(watch.source.load()?);
        Ok(Self { watch, loaded, last_edited_field: None, history: Vec::new(), last_save: None })
    }

    /// Whether there are edits that no file has.
    pub fn is_edited(&self) -> bool {
        self.last_edited_field.is_some()
    }

    pub fn can_undo(&self) -> bool {
        !self.history.is_empty()
    }

    /// The document that a change leads to. If the change drops unsaved edits, undoing it brings them back.
    pub fn after(&self, change: Change) -> Result<Self> {
        match change {
            Change::Open(name) if FileKind::of(name.as_ref()).is_some_and(FileKind::is_panorama) => {
                self.after_opening_panorama(name.as_ref())
            }
            Change::Open(name) => {
                let opened = Self::open(SceneSource::named(name))?;
                Ok(Self { history: self.history_with_unsaved_edits(), last_save: self.last_save.clone(), ..opened })
            }
            Change::Reload => Ok(Self {
                loaded: Rc::new(self.watch.source.load()?),
                last_edited_field: None,
                history: self.history_with_unsaved_edits(),
                ..self.clone()
            }),
            Change::Edit { field, scene } => {
                let continues_last_edit = self.last_edited_field.as_ref() == Some(&field);
                let history = if continues_last_edit { self.history.clone() } else { self.history_with_present() };
                self.after_edit(field, *scene, history)
            }
            Change::Undo => self.after_undo(),
        }
    }

    fn after_edit(&self, field: String, scene: Scene, history: Vec<Rc<UndoStep>>) -> Result<Self> {
        let loaded = Rc::new(self.loaded.edited(scene)?);
        Ok(Self { loaded, last_edited_field: Some(field), history, ..self.clone() })
    }

    /// Each panorama that is opened is a step of its own in the history.
    fn after_opening_panorama(&self, path: &Path) -> Result<Self> {
        let environment = Environment::Image(Panorama::new(absolute(path)?));
        // A photograph has its own sun and clouds in it.
        let scene = Scene { environment, sun: None, clouds: None, ..self.loaded.written.clone() };
        self.after_edit("environment".into(), scene, self.history_with_present())
    }

    fn after_undo(&self) -> Result<Self> {
        let mut history = self.history.clone();
        let Some(step) = history.pop() else { bail!("there is nothing to undo") };
        // An earlier version of the same scene can share the meshes that are already loaded.
        let loaded = if step.source.name == self.loaded.name {
            self.loaded.edited(step.scene.clone())?
        } else {
            LoadedScene::new(&step.source.name, step.scene.clone(), &step.folder)?
        };
        Ok(Self {
            watch: Watch::new(step.source.clone()),
            loaded: Rc::new(loaded),
            last_edited_field: step.last_edited_field.clone(),
            history,
            last_save: self.last_save.clone(),
        })
    }

    /// The history, with the present state as its newest step.
    fn history_with_present(&self) -> Vec<Rc<UndoStep>> {
        let mut history = self.history.clone();
        history.push(Rc::new(UndoStep {
            source: self.watch.source.clone(),
            scene: self.loaded.written.clone(),
            folder: self.loaded.folder.clone(),
            last_edited_field: self.last_edited_field.clone(),
        }));
        if history.len() > MAX_UNDO_STEPS {
            history.remove(0);
        }
        history
    }

    /// The history, with the present state in it only if leaving that would lose edits.
    fn history_with_unsaved_edits(&self) -> Vec<Rc<UndoStep>> {
        if self.is_edited() { self.history_with_present() } else { self.history.clone() }
    }

    /// Writes the scene to `path`. A mesh or an image that the scene reads is never replaced.
    pub fn save(&mut self, path: &Path, replace: Replace) -> Result<SaveOutcome> {
        ensure!(FileKind::of(path) == Some(FileKind::Scene), "a scene is saved as a .ron file");
        if !self.was_read_from(path) {
            self.loaded.inputs.refuse_as_output(path)?;
        }
        let text = self.text_to_save_at(path)?;
        if replace == Replace::AnyFile || self.is_own_save(path) {
            write_file(path, text.as_bytes())?;
        } else if !write_new_file(path, text.as_bytes())? {
            return Ok(SaveOutcome::NeedsConfirmation);
        }
        self.last_save = Some(SavedFile { path: path.into(), text });
        self.last_edited_field = None;
        Ok(SaveOutcome::Saved)
    }

    /// Whether `path` is the scene file that was opened. A mesh that was opened by itself is not a scene file.
    fn was_read_from(&self, path: &Path) -> bool {
        let Some(opened) = self.watch.source.file() else { return false };
        FileKind::of(opened) == Some(FileKind::Scene) && is_same_file(opened, path)
    }

    /// Whether the file at `path` still holds exactly what the viewer last saved there.
    fn is_own_save(&self, path: &Path) -> bool {
        let Some(saved) = &self.last_save else { return false };
        saved.path == path && std::fs::read_to_string(path).is_ok_and(|text| text == saved.text)
    }

    /// The scene's text. A path in it is relative if its file is under the new folder, and is absolute otherwise.
    fn text_to_save_at(&self, path: &Path) -> Result<String> {
        let new_folder = absolute(path)?.with_file_name("");
        let mut scene = self.loaded.written.clone();
        for asset_path in scene.paths_mut() {
            let absolute_path = absolute(self.loaded.folder.join(&*asset_path))?;
            *asset_path = absolute_path.strip_prefix(&new_folder).unwrap_or(&absolute_path).into();
        }
        Ok(format!("Scene{}\n", scene.to_ron()?))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::assets::output::Picture;

    const TRIANGLE_OBJ: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";

    fn open(name: impl AsRef<Path>) -> Document {
        Document::open(SceneSource::named(name.as_ref().to_str().unwrap())).unwrap()
    }

    fn then_open(document: &Document, name: impl AsRef<Path>) -> Document {
        document.after(Change::Open(name.as_ref().to_str().unwrap().into())).unwrap()
    }

    fn with_exposure(document: &Document, exposure: f64) -> Document {
        let mut scene = Box::new(document.loaded.written.clone());
        scene.picture.exposure = exposure;
        document.after(Change::Edit { field: "picture.exposure".into(), scene }).unwrap()
    }

    #[test]
    fn a_file_that_a_person_wrote_is_replaced_only_after_confirmation() {
        let folder = tempfile::tempdir().unwrap();
        let typed = folder.path().join("typed.ron");
        let new = folder.path().join("new.ron");
        fs::write(&typed, "// mine\nScene()").unwrap();
        let mut document = with_exposure(&open(&typed), 1.0);
        assert_eq!(document.save(&typed, Replace::OnlyOwnSave).unwrap(), SaveOutcome::NeedsConfirmation);
        assert!(document.is_edited());
        assert_eq!(fs::read_to_string(&typed).unwrap(), "// mine\nScene()");

        // The viewer may save over its own file, until a person changes it.
        assert_eq!(document.save(&new, Replace::OnlyOwnSave).unwrap(), SaveOutcome::Saved);
        assert_eq!(document.save(&new, Replace::OnlyOwnSave).unwrap(), SaveOutcome::Saved);
        fs::write(&new, fs::read_to_string(&new).unwrap() + "// a note").unwrap();
        assert_eq!(document.save(&new, Replace::OnlyOwnSave).unwrap(), SaveOutcome::NeedsConfirmation);

        assert_eq!(document.save(&typed, Replace::AnyFile).unwrap(), SaveOutcome::Saved);
        assert_eq!(document.after(Change::Reload).unwrap().loaded.scene.picture.exposure, 1.0);
    }

    #[test]
    fn a_mesh_and_a_panorama_that_were_opened_are_found_again_from_another_folder() {
        let folder = tempfile::tempdir().unwrap();
        let mesh = folder.path().join("a \"b\".obj");
        let sky = folder.path().join("out/sky.exr");
        let saved = folder.path().join("out/saved.ron");
        fs::create_dir(folder.path().join("out")).unwrap();
        fs::write(&mesh, TRIANGLE_OBJ).unwrap();
        Picture::Linear((2, 1).into(), vec![[1.0; 4]; 2]).save(&sky).unwrap();

        let mut document = then_open(&then_open(&open("clouds"), &mesh), &sky);
        assert_eq!(document.save(&saved, Replace::OnlyOwnSave).unwrap(), SaveOutcome::Saved);
        assert!(fs::read_to_string(&saved).unwrap().contains("\"sky.exr\""));
        let again = then_open(&document, &saved).loaded;
        assert!(again.panorama.is_some() && again.meshes[0].mesh.triangles.len() == 1);
    }

    #[test]
    fn a_scene_is_never_saved_over_its_mesh() {
        let folder = tempfile::tempdir().unwrap();
        let mesh = folder.path().join("part.obj");
        let link = folder.path().join("part.ron");
        fs::write(&mesh, TRIANGLE_OBJ).unwrap();
        fs::hard_link(&mesh, &link).unwrap();
        let mut document = with_exposure(&open(&mesh), 1.0);
        let refusal = document.save(&link, Replace::AnyFile).unwrap_err();
        assert!(refusal.to_string().contains("would replace the input"));
    }

    #[test]
    fn undo_takes_back_a_whole_drag_and_recovers_edits_from_a_scene_that_was_left() {
        let dragged = with_exposure(&with_exposure(&open("diamond"), 1.0), 2.0);
        let back = then_open(&dragged, "lava").after(Change::Undo).unwrap();
        assert!(back.loaded.name == "diamond" && back.is_edited() && back.loaded.scene.picture.exposure == 2.0);
        let first = back.after(Change::Undo).unwrap();
        assert!(!first.is_edited() && !first.can_undo() && first.loaded.scene.picture.exposure < 1.0);
    }
}
