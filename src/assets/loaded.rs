//! A scene together with the meshes and the images that it names.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use glam::{DAffine3, DMat3, DVec3, UVec2};
use image::RgbaImage;

use super::landing::find_landings;
use super::maps::{find_maps, read_image};
use super::meshes::Parts;
use super::model::add_gltf_files;
use super::scatter::scatter;
use super::subject::subject;
use super::{Atlas, FileKind, Inputs, LoadedMesh, Maps, PanoramaImage};
use crate::geometry::Mesh;
use crate::scene::{
    Color, Environment, Foil, Instance, Instances, Material, Object, Pose, Scene, Subject, Time, limits,
};
use crate::usage::remark;

/// One copy of an object's mesh: an entry of its `instances`, a node of its glTF file, or both at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedInstance {
    /// From the mesh's coordinates to the object's.
    pub transform: DAffine3,
    /// Multiplies the material's colour.
    pub tint: Color,
    /// Whether debris takes its accent colour.
    pub accent: bool,
    /// When debris starts to dissolve, in seconds.
    pub removal: Option<f64>,
}

impl From<&Instance> for PlacedInstance {
    fn from(instance: &Instance) -> Self {
        Self {
            transform: instance.transform(),
            tint: instance.tint,
            accent: instance.accent,
            removal: instance.removal,
        }
    }
}

/// An axis-aligned bounding box (AABB).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// Its middle.
    pub centre: DVec3,
    /// Half its size along each axis.
    pub half_extent: DVec3,
}

pub struct LoadedScene {
    pub name: String,
    /// As its file has it, and the folder that its paths start from.
    pub written: Scene,
    pub folder: PathBuf,
    /// As it is drawn, with an object for each part of a model, and a `floor` for each jelly.
    pub scene: Scene,
    /// One for each object. Objects with the same source share it.
    pub meshes: Vec<Rc<LoadedMesh>>,
    /// For each object, at least one.
    pub instances: Vec<Rc<[PlacedInstance]>>,
    /// For each object, the box round its instances, in its own coordinates.
    pub bounds: Vec<Aabb>,
    pub panorama: Option<Rc<PanoramaImage>>,
    /// By the paths that the scene gives. The atlas without one is the built-in.
    pub maps: BTreeMap<PathBuf, Maps>,
    pub atlases: BTreeMap<Option<PathBuf>, Atlas>,
    pub prints: BTreeMap<PathBuf, RgbaImage>,
    /// What was amiss in its files, but could be done without.
    pub warnings: Vec<String>,
    /// The files that it was made from.
    pub inputs: Inputs,
    pub subject: Subject,
    /// For each object as it is written.
    parts: Vec<Parts>,
}

impl LoadedScene {
    pub fn new(name: &str, written: Scene, folder: &Path) -> Result<Self> {
        Self::with_inputs(name, written, folder, Inputs::default())
    }

    /// `inputs` holds what was read on the way to the scene, such as its own file.
    pub(super) fn with_inputs(name: &str, written: Scene, folder: &Path, inputs: Inputs) -> Result<Self> {
        Self::load(name, written, folder, inputs, None)
    }

    /// Another version of this scene. The meshes and the panorama that it shares are not read again.
    pub fn edited(&self, written: Scene) -> Result<Self> {
        Self::load(&self.name, written, &self.folder, self.inputs.clone(), Some(self))
    }

    fn load(name: &str, written: Scene, folder: &Path, inputs: Inputs, earlier: Option<&Self>) -> Result<Self> {
        written.check()?;
        let (mut warnings, known) = (Vec::new(), earlier.map(|it| (&it.written.objects[..], &it.parts[..])));
        let parts = Parts::of_all(&written.objects, known.unwrap_or_default(), folder, &inputs, &mut warnings)?;
        let copies = instances_of_all(&written, &parts)?;
        let landings = find_landings(&written, &parts, &copies);
        let subject = subject(&written, &parts, &copies, &landings);

        let mut scene = Scene { objects: Vec::new(), ..written.clone() };
        let (mut meshes, mut instances, mut bounds) = (Vec::new(), Vec::new(), Vec::new());
        for (index, object) in written.objects.iter().enumerate() {
            let copies: Rc<[PlacedInstance]> = copies[index].iter().map(PlacedInstance::from).collect();
            for (loaded, mut material) in parts[index].each.iter().cloned() {
                if let Material::Jelly(jelly) = &mut material {
                    jelly.floor = landings[index].map(|landing| landing.floor);
                }
                scene.objects.push(Object { material, ..object.clone() });
                limits::check_total("scene", "objects and parts of models", scene.objects.len(), limits::OBJECTS)?;
                bounds.push(enclose(&loaded.mesh, &copies));
                instances.push(copies.clone());
                meshes.push(loaded);
            }
        }
        let panorama = match (panorama_path(&scene), earlier) {
            (path, Some(earlier)) if path == panorama_path(&earlier.scene) => earlier.panorama.clone(),
            (path, _) => path
                .map(|path| PanoramaImage::load(&folder.join(path), &inputs, &mut warnings).map(Rc::new))
                .transpose()?,
        };

        let (mut maps, mut atlases, mut prints) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for object in &scene.objects {
            if let Material::Foil(Foil { art: Some(path), .. }) = &object.material {
                prints.insert(path.clone(), read_image(&folder.join(path), &inputs)?.into_rgba8());
            }
            let soil = if let Material::Soil(soil) = &object.material { soil.textures.clone() } else { None };
            for path in soil.into_iter().chain(object.moss().and_then(|moss| moss.textures)) {
                if let Entry::Vacant(entry) = maps.entry(path.clone()) {
                    entry.insert(Maps::load(&folder.join(path), &inputs, &mut warnings)?);
                }
            }
            if let Material::Blocks(blocks) = &object.material {
                let own = blocks.atlas.as_ref().map(|path| Atlas::load(&folder.join(path), &inputs)).transpose()?;
                atlases.insert(blocks.atlas.clone(), own.unwrap_or_default());
            }
        }

        let (name, folder) = (name.into(), folder.into());
        Ok(Self {
            name,
            written,
            folder,
            scene,
            meshes,
            instances,
            bounds,
            panorama,
            maps,
            atlases,
            prints,
            warnings,
            inputs,
            subject,
            parts,
        })
    }

    /// Records as inputs the files that `scene` names and that loading did not read, so that no output replaces them.
    pub(super) fn add_unread_inputs(&self, mut scene: Scene) {
        for named in scene.paths_mut() {
            let path = self.folder.join(named);
            if self.inputs.has_read(&path) {
                continue;
            }
            self.inputs.add(&path);
            // Nothing is drawn from these, so it is no error if one is missing or broken.
            if path.is_dir() {
                let _ = find_maps(&path, &self.inputs);
            } else if FileKind::of(&path) == Some(FileKind::Gltf) {
                let _ = add_gltf_files(&path, &self.inputs);
            }
        }
    }

    /// On standard error.
    pub fn print_warnings(&self) {
        self.warnings.iter().for_each(|warning| remark(format!("warning: {warning}")));
    }

    /// The scene's own camera, for a picture of this size.
    pub fn pose(&self, time: Time, size: UVec2) -> Pose {
        self.scene.camera.pose(time, &self.subject, f64::from(size.x) / f64::from(size.y))
    }
}

fn panorama_path(scene: &Scene) -> Option<&Path> {
    if let Environment::Image(image) = &scene.environment { Some(&image.path) } else { None }
}

fn instances_of_all(scene: &Scene, parts: &[Parts]) -> Result<Vec<Vec<Instance>>> {
    let placed = |index: usize| scene.objects[index].transform(Time::default());
    let instances_of = |(index, object): (usize, &Object)| match &object.instances {
        None => Ok(vec![Instance::default()]),
        Some(Instances::List(list)) => Ok(list.clone()),
        Some(Instances::Scatter(how)) => {
            let ground = (&parts[how.on as usize], placed(how.on as usize));
            scatter(how, ground, placed(index).inverse()).with_context(|| format!("cannot scatter objects[{index}]"))
        }
    };
    scene.objects.iter().enumerate().map(instances_of).collect()
}

fn enclose(mesh: &Mesh, instances: &[PlacedInstance]) -> Aabb {
    let grow = |[low, high]: [DVec3; 2], instance: &PlacedInstance| {
        let transform = instance.transform * mesh.placement();
        let reach = DMat3::abs(&transform.matrix3) * mesh.half_extent();
        [low.min(transform.translation - reach), high.max(transform.translation + reach)]
    };
    let [low, high] = instances.iter().fold([DVec3::MAX, DVec3::MIN], grow);
    Aabb { centre: low.midpoint(high), half_extent: (high - low) / 2.0 }
}
