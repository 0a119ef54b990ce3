//! Finds the scene that a name stands for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{FileKind, Inputs, LoadedScene, MAX_TEXT_BYTES};
use crate::scene::{Environment, Material, MeshSource, Object, Override, Panorama, Scene, built_in};
use crate::usage::UsageError;

/// Where a model is shown as its file has it. An OBJ file may be a gem, which needs the default lamps.
const MODEL_STAGE: &str = include_str!("model-stage.ron");

/// A scene as the command line names it.
#[derive(Clone, Debug, Default)]
pub struct SceneSource {
    /// A built-in name, a `.ron` file or a mesh file.
    pub name: String,
    /// Replaces the material of every object.
    pub material: Option<Material>,
    /// Replaces the environment. Relative to the working folder.
    pub environment: Option<PathBuf>,
    pub overrides: Vec<Override>,
}

impl SceneSource {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn load(&self) -> Result<LoadedScene> {
        let inputs = Inputs::default();
        let (original, folder) = self.read(&inputs)?;
        let mut scene = original.clone();
        if let Some(material) = &self.material {
            scene.objects.iter_mut().for_each(|object| object.material = material.clone());
        }
        if let Some(path) = &self.environment {
            scene.environment = Environment::Image(Panorama::new(std::path::absolute(path)?));
        }
        let scene = self.overrides.iter().try_fold(scene, |scene, change| change.apply(&scene))?;
        let loaded = LoadedScene::with_inputs(&self.name, scene, folder, inputs)?;
        // A flag may have taken the place of one of the scene's files, which is still the user's.
        loaded.add_unread_inputs(original);
        Ok(loaded)
    }

    /// `None` for a built-in scene.
    pub fn file(&self) -> Option<&Path> {
        Some(Path::new(&self.name)).filter(|path| FileKind::of(path).is_some())
    }

    /// The scene, and the folder that its paths start from.
    fn read(&self, inputs: &Inputs) -> Result<(Scene, &Path)> {
        let (path, here) = (Path::new(&self.name), Path::new(""));
        let usage = |problem: &str| Err(UsageError(format!("{} {problem}", self.name)).into());
        match FileKind::of(path) {
            Some(FileKind::Scene) => {
                let source =
                    inputs.read_text(path, MAX_TEXT_BYTES).with_context(|| format!("cannot read {}", self.name))?;
                Ok((Scene::parse(&source, &self.name)?, path.parent().unwrap_or(here)))
            }
            Some(kind @ (FileKind::Gltf | FileKind::Obj | FileKind::Stl)) => {
                let object =
                    Object { mesh: MeshSource::File(path.into()), material: Material::Own, ..Object::default() };
                let is_own = kind != FileKind::Obj && self.material.as_ref().is_none_or(|it| *it == Material::Own);
                let stage = if is_own { Scene::parse(MODEL_STAGE, "the model stage")? } else { Scene::default() };
                Ok((
                    Scene { objects: vec![object], sun: stage.sun.filter(|_| self.environment.is_none()), ..stage },
                    here,
                ))
            }
            Some(FileKind::Radiance | FileKind::OpenExr) => {
                usage("is a panorama; name a scene, and pass it with --environment")
            }
            None if path.extension().is_some() => usage("is not a .ron scene, or a .glb, .gltf, .obj or .stl mesh"),
            None => Ok((Scene::parse(built_in(&self.name)?, &self.name)?, here)),
        }
    }
}
