//! The open scene: where it came from, the edits made to it, and saving them.

use std::path::{Path, PathBuf, absolute};
use std::rc::Rc;

use anyhow::{Result, bail, ensure};

use super::watch::Watch;
use crate::assets::write::{write_file, write_new_file};
use crate::assets::{FileKind, LoadedScene, SceneSource, is_same_file};
use crate::scene::{Environment, Panorama, Scene};

const MAX_UNDONE: usize = 100;

pub enum Change {
    /// A built-in name, a scene or a mesh; or a panorama, to light the open scene.
    Open(String),
    /// The file has been saved by another program.
    Reload,
    /// Edits in a row to the same field are undone as one.
    Edit {
        field: String,
        scene: Box<Scene>,
    },
    Undo,
}

/// It holds no meshes, so a long history costs little.
struct Version {
    watch: Watch,
    scene: Scene,
    folder: PathBuf,
    edited: Option<String>,
}

#[derive(Clone)]
pub struct Document {
    pub watch: Watch,
    pub loaded: Rc<LoadedScene>,
    /// The field that was edited last, while there are edits that no file has.
    edited: Option<String>,
    history: Vec<Rc<Version>>,
    /// The file that was last saved, and what was put in it.
    saved: Option<(PathBuf, String)>,
}

impl Document {
    pub fn open(source: SceneSource) -> Result<Self> {
        let watch = Watch::new(source);
        Ok(Self { loaded: Rc::new(watch.source.load()?), watch, edited: None, history: Vec::new(), saved: None })
    }

    pub fn is_edited(&self) -> bool {
        self.edited.is_some()
    }

    pub fn can_undo(&self) -> bool {
        !self.history.is_empty()
    }

    /// What a change leads to. Edits that it would lose can be had back by undoing it.
    pub fn after(&self, change: Change) -> Result<Self> {
        let mut next = self.clone();
        let is_a_step = match change {
            Change::Open(name) if FileKind::of(name.as_ref()).is_some_and(FileKind::is_panorama) => {
                let environment = Environment::Image(Panorama::new(absolute(name)?));
                // It has its own sun and clouds.
                let scene = Box::new(Scene { environment, sun: None, clouds: None, ..self.loaded.written.clone() });
                return Self { edited: self.edited.as_ref().map(|_| String::new()), ..next }
                    .after(Change::Edit { field: "environment".into(), scene });
            }
            Change::Open(name) => {
                next = Self { history: next.history, saved: next.saved, ..Self::open(SceneSource::named(name))? };
                self.is_edited()
            }
            Change::Reload => {
                (next.loaded, next.edited) = (Rc::new(self.watch.source.load()?), None);
                self.is_edited()
            }
            Change::Edit { field, scene } => {
                next.loaded = Rc::new(self.loaded.edited(*scene)?);
                next.edited.replace(field.clone()) != Some(field)
            }
            Change::Undo => {
                let Some(version) = next.history.pop() else { bail!("there is nothing to undo") };
                let Version { watch, scene, folder, edited } = &*version;
                next.loaded = Rc::new(if watch.source.name == self.loaded.name {
                    self.loaded.edited(scene.clone())?
                } else {
                    LoadedScene::new(&watch.source.name, scene.clone(), folder)?
                });
                (next.watch, next.edited) = (Watch::new(watch.source.clone()), edited.clone());
                false
            }
        };
        if is_a_step {
            let (scene, folder) = (self.loaded.written.clone(), self.loaded.folder.clone());
            next.history.push(Rc::new(Version {
                watch: self.watch.clone(),
                scene,
                folder,
                edited: self.edited.clone(),
            }));
            next.history.drain(..next.history.len().saturating_sub(MAX_UNDONE));
        }
        Ok(next)
    }

    /// Returns false, and writes nothing, if that needs the user's leave: the file holds what the viewer did not put there.
    pub fn save(&mut self, path: &Path, has_leave: bool) -> Result<bool> {
        ensure!(FileKind::of(path) == Some(FileKind::Scene), "a scene is saved as a .ron file");
        let own_file = self.watch.source.file().filter(|file| FileKind::of(file) == Some(FileKind::Scene));
        if !own_file.is_some_and(|own_file| is_same_file(own_file, path)) {
            self.loaded.inputs.refuse_as_output(path)?;
        }
        let (mut scene, home) = (self.loaded.written.clone(), absolute(path)?.with_file_name(""));
        for named in scene.paths_mut() {
            let whole = absolute(self.loaded.folder.join(&*named))?;
            *named = whole.strip_prefix(&home).unwrap_or(&whole).into();
        }
        let text = format!("Scene{}\n", scene.to_ron()?);
        let is_ours = |(ours, text): &(PathBuf, String)| {
            ours == path && std::fs::read_to_string(path).is_ok_and(|now| now == *text)
        };
        if has_leave || self.saved.as_ref().is_some_and(is_ours) {
            write_file(path, text.as_bytes())?;
        } else if !write_new_file(path, text.as_bytes())? {
            return Ok(false);
        }
        (self.saved, self.edited) = (Some((path.into(), text)), None);
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::assets::output::Picture;

    fn brighter(document: &Document, exposure: f64) -> Document {
        let mut scene = Box::new(document.loaded.written.clone());
        scene.picture.exposure = exposure;
        document.after(Change::Edit { field: "picture.exposure".into(), scene }).unwrap()
    }

    #[test]
    fn a_file_that_a_person_wrote_is_replaced_only_with_leave() {
        let folder = tempfile::tempdir().unwrap();
        let (typed, new) = (folder.path().join("typed.ron"), folder.path().join("new.ron"));
        fs::write(&typed, "// mine\nScene()").unwrap();
        let mut document = brighter(&Document::open(SceneSource::named(typed.to_str().unwrap())).unwrap(), 1.0);
        assert!(!document.save(&typed, false).unwrap() && document.is_edited());
        assert_eq!(fs::read_to_string(&typed).unwrap(), "// mine\nScene()");
        assert!(document.save(&new, false).unwrap() && document.save(&new, false).unwrap());
        fs::write(&new, fs::read_to_string(&new).unwrap() + "// a note").unwrap();
        assert!(!document.save(&new, false).unwrap() && document.save(&typed, true).unwrap());
        assert_eq!(document.after(Change::Reload).unwrap().loaded.scene.picture.exposure, 1.0);
    }

    #[test]
    fn a_mesh_and_a_panorama_that_were_opened_are_found_again_from_another_folder() {
        let folder = tempfile::tempdir().unwrap();
        let [mesh, sky, saved] = ["a \"b\".obj", "out/sky.exr", "out/saved.ron"].map(|name| folder.path().join(name));
        fs::create_dir(folder.path().join("out")).unwrap();
        fs::write(&mesh, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
        Picture::Linear((2, 1).into(), vec![[1.0; 4]; 2]).save(&sky).unwrap();
        let open =
            |document: Document, path: &Path| document.after(Change::Open(path.to_str().unwrap().into())).unwrap();
        let mut document = open(open(Document::open(SceneSource::named("clouds")).unwrap(), &mesh), &sky);
        assert!(document.save(&saved, false).unwrap() && fs::read_to_string(&saved).unwrap().contains("\"sky.exr\""));
        let again = open(document, &saved).loaded;
        assert!(again.panorama.is_some() && again.meshes[0].mesh.triangles.len() == 1);
    }

    #[test]
    fn a_scene_is_never_saved_over_its_mesh() {
        let folder = tempfile::tempdir().unwrap();
        let [mesh, link] = ["part.obj", "part.ron"].map(|name| folder.path().join(name));
        fs::write(&mesh, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
        fs::hard_link(&mesh, &link).unwrap();
        let mut document = brighter(&Document::open(SceneSource::named(mesh.to_str().unwrap())).unwrap(), 1.0);
        assert!(document.save(&link, true).unwrap_err().to_string().contains("would replace the input"));
    }

    #[test]
    fn undo_takes_back_a_whole_drag_and_recovers_edits_from_a_scene_that_was_left() {
        let dragged = brighter(&brighter(&Document::open(SceneSource::named("diamond")).unwrap(), 1.0), 2.0);
        let back = dragged.after(Change::Open("lava".into())).unwrap().after(Change::Undo).unwrap();
        assert!(back.loaded.name == "diamond" && back.is_edited() && back.loaded.scene.picture.exposure == 2.0);
        let first = back.after(Change::Undo).unwrap();
        assert!(!first.is_edited() && !first.can_undo() && first.loaded.scene.picture.exposure < 1.0);
    }
}
