//! A scene together with the meshes and the panorama that it names.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use glam::{DMat3, DVec2, DVec3};
use image::RgbaImage;

use super::maps::read_image;
use super::scatter::scatter;
use super::{Atlas, FileKind, MOST_TEXT_BYTES, Maps, PanoramaImage, load_mesh, read_text};
use crate::geometry::{Mesh, Sphere, Surface, cuts, frames, landforms, shapes, voxels};
use crate::scene::{
    Environment, Foil, Instance, Instances, Jelly, Lathe, Material, MeshSource, Object, Override, Panorama, Pose,
    Scene, Time, built_in,
};
use crate::usage::UsageError;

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
    pub fn load(&self) -> Result<LoadedScene> {
        let (mut scene, folder) = self.read()?;
        if let Some(material) = &self.material {
            scene.objects.iter_mut().for_each(|object| object.material = material.clone());
        }
        if let Some(path) = &self.environment {
            scene.environment = Environment::Image(Panorama::new(std::path::absolute(path)?));
        }
        let scene = self.overrides.iter().try_fold(scene, |scene, change| change.apply(&scene))?;
        let loaded = LoadedScene::new(&self.name, scene, folder)?;
        loaded.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        Ok(loaded)
    }

    /// `None` for a built-in scene.
    pub fn file(&self) -> Option<&Path> {
        Some(Path::new(&self.name)).filter(|path| FileKind::of(path).is_some())
    }

    /// The scene, and the folder that its paths start from.
    fn read(&self) -> Result<(Scene, &Path)> {
        let (path, here) = (Path::new(&self.name), Path::new(""));
        let usage = |problem: &str| Err(UsageError(format!("{} {problem}", self.name)).into());
        match FileKind::of(path) {
            Some(FileKind::Scene) => {
                let source = read_text(path, MOST_TEXT_BYTES).with_context(|| format!("cannot read {}", self.name))?;
                Ok((Scene::parse(&source, &self.name)?, path.parent().unwrap_or(here)))
            }
            Some(FileKind::Gltf | FileKind::Obj) => {
                let object = Object { mesh: MeshSource::File(path.into()), ..Object::default() };
                Ok((Scene { objects: vec![object], ..Scene::default() }, here))
            }
            Some(FileKind::Radiance | FileKind::OpenExr) => {
                usage("is a panorama; name a scene, and pass it with --environment")
            }
            None if path.extension().is_some() => usage("is not a .ron scene, or a .glb, .gltf or .obj mesh"),
            None => Ok((Scene::parse(built_in(&self.name)?, &self.name)?, here)),
        }
    }
}

pub struct LoadedMesh {
    pub mesh: Mesh,
    pub surface: Surface,
}

pub struct LoadedScene {
    pub name: String,
    pub scene: Scene,
    /// One for each object. Objects with the same source share it.
    pub meshes: Vec<Rc<LoadedMesh>>,
    /// For each object, at least one.
    pub instances: Vec<Vec<Instance>>,
    /// For each object, the centre and the half-extent of a box round its instances, in its own coordinates.
    pub bounds: Vec<(DVec3, DVec3)>,
    pub panorama: Option<PanoramaImage>,
    /// By the paths that the scene gives. The atlas without one is the built-in.
    pub maps: BTreeMap<PathBuf, Maps>,
    pub atlases: BTreeMap<Option<PathBuf>, Atlas>,
    pub prints: BTreeMap<PathBuf, RgbaImage>,
    /// What was amiss in its files, but could be done without.
    pub warnings: Vec<String>,
    /// What the camera frames where the scene does not place it.
    pub subject: Sphere,
}

impl LoadedScene {
    pub fn new(name: &str, scene: Scene, folder: &Path) -> Result<Self> {
        scene.check()?;
        let mut meshes: Vec<Rc<LoadedMesh>> = Vec::new();
        for object in &scene.objects {
            let earlier = scene.objects.iter().zip(&meshes).find(|(other, _)| other.mesh == object.mesh);
            let mesh = match earlier {
                Some((_, mesh)) => mesh.clone(),
                None => Rc::new(LoadedMesh::new(&object.mesh, folder)?),
            };
            let open_edges = mesh.surface.open_edges;
            ensure!(
                open_edges == 0 || !matches!(object.material, Material::Gem(_)),
                "{} is not closed: {open_edges} edges have a triangle on one side only. A gem needs an inside, \
                 but glass takes any mesh: use --material glass, or `material: Glass()`",
                object.mesh
            );
            if let Material::Jelly(jelly) = &object.material {
                check_jelly(jelly, object, &mesh).with_context(|| format!("objects[{}]", meshes.len()))?;
            }
            meshes.push(mesh);
        }
        let panorama = match &scene.environment {
            Environment::Image(image) => Some(PanoramaImage::load(&folder.join(&image.path))?),
            Environment::Studio(_) | Environment::Sky(_) => None,
        };

        let (mut maps, mut atlases, mut warnings) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        let mut prints = BTreeMap::new();
        for object in &scene.objects {
            if let Material::Foil(Foil { art: Some(path), .. }) = &object.material {
                prints.insert(path.clone(), read_image(&folder.join(path))?.into_rgba8());
            }
            let soil = if let Material::Soil(soil) = &object.material { soil.textures.clone() } else { None };
            for path in soil.into_iter().chain(object.moss().and_then(|moss| moss.textures)) {
                if let Entry::Vacant(entry) = maps.entry(path.clone()) {
                    entry.insert(Maps::load(&folder.join(path), &mut warnings)?);
                }
            }
            if let Material::Blocks(blocks) = &object.material {
                let own = blocks.atlas.as_ref().map(|path| Atlas::load(&folder.join(path))).transpose()?;
                atlases.insert(blocks.atlas.clone(), own.unwrap_or_default());
            }
        }

        let placed = |index: usize| scene.objects[index].transform(Time::default());
        let instances_of = |(index, object): (usize, &Object)| match &object.instances {
            None => Ok(vec![Instance::default()]),
            Some(Instances::List(list)) => Ok(list.clone()),
            Some(Instances::Scatter(how)) => {
                let ground = (&*meshes[how.on as usize], placed(how.on as usize));
                scatter(how, ground, placed(index).inverse())
                    .with_context(|| format!("cannot scatter objects[{index}]"))
            }
        };
        let instances: Vec<_> = scene.objects.iter().enumerate().map(instances_of).collect::<Result<_>>()?;
        let bounds = instances.iter().zip(&meshes).map(|(instances, at)| enclose(&at.mesh, instances)).collect();

        const SPELL_REACH_M: f64 = 2.0;
        let bodies = instances.iter().zip(&meshes).enumerate().flat_map(|(index, (instances, at))| {
            instances.iter().map(move |instance| at.mesh.sphere.transformed(placed(index) * instance.transform()))
        });
        let spell_ends = scene.spells.iter().flat_map(|spell| [spell.stage.cast, spell.stage.target]);
        let spells = spell_ends.map(|end| Sphere { centre: end.0, radius: SPELL_REACH_M });
        let subject = bodies.chain(spells).reduce(Sphere::union).unwrap_or(Sphere::UNIT);
        Ok(Self {
            name: name.into(),
            scene,
            meshes,
            instances,
            bounds,
            panorama,
            maps,
            atlases,
            prints,
            warnings,
            subject,
        })
    }

    /// The scene's own camera, for a picture of this size.
    pub fn pose(&self, time: Time, size: glam::UVec2) -> Pose {
        self.scene.camera.pose(time, self.subject, f64::from(size.x) / f64::from(size.y))
    }
}

fn check_jelly(jelly: &Jelly, object: &Object, LoadedMesh { mesh, surface }: &LoadedMesh) -> Result<()> {
    const MOST_TRIANGLES: usize = 100_000;
    let size =
        object.transform(Time::default()).to_scale_rotation_translation().0.abs() * (mesh.bounds[1] - mesh.bounds[0]);
    ensure!(surface.open_edges == 0, "a jelly needs a closed `mesh`, and {} is not", object.mesh);
    ensure!(surface.faces.len() <= MOST_TRIANGLES, "a jelly's `mesh` may have {MOST_TRIANGLES} triangles");
    ensure!(
        size.min_element() >= 0.005 && size.max_element() <= 8.0 * size.min_element(),
        "a jelly's `scale` must leave it 5 mm thick, and no more than 8 times as long"
    );
    // A softer one cannot bear its own weight, and a stiffer one needs too short a step.
    let [least, most] = [jelly.weight(size.y), jelly.density * (size.y / 0.003).powi(2)];
    ensure!(
        jelly.shear_modulus.is_none_or(|modulus| (least..=most).contains(&modulus)),
        "at this size, `shear_modulus` must be from {least:.0} to {most:.0} pascals"
    );
    Ok(())
}

fn enclose(mesh: &Mesh, instances: &[Instance]) -> (DVec3, DVec3) {
    let grow = |[low, high]: [DVec3; 2], instance: &Instance| {
        let transform = instance.transform() * mesh.placement();
        let reach = DMat3::abs(&transform.matrix3) * mesh.half_extent();
        [low.min(transform.translation - reach), high.max(transform.translation + reach)]
    };
    let [low, high] = instances.iter().fold([DVec3::MAX, DVec3::MIN], grow);
    (low.midpoint(high), (high - low) / 2.0)
}

impl LoadedMesh {
    fn new(source: &MeshSource, folder: &Path) -> Result<Self> {
        let mesh = match source {
            MeshSource::File(path) => load_mesh(&folder.join(path))?,
            MeshSource::Brilliant(cut) => cuts::brilliant(cut.table, cut.crown, cut.pavilion),
            MeshSource::Emerald => cuts::emerald(),
            MeshSource::Princess => cuts::princess(),
            MeshSource::Star => cuts::star(),
            MeshSource::Cube => shapes::cube(),
            MeshSource::Sphere => shapes::sphere(),
            MeshSource::Prism => shapes::prism(),
            MeshSource::Plane(plane) => landforms::plane(plane.cells),
            MeshSource::Globe(globe) => landforms::globe(globe.cells),
            MeshSource::Boulder(boulder) => landforms::boulder(boulder.seed, boulder.cells),
            MeshSource::Island(island) => landforms::island(island.seed, island.cells),
            MeshSource::Frame(it) => frames::frame(DVec2::new(it.width, it.height), it.rail, it.moulding),
            MeshSource::Voxels(land) => voxels::landscape(land.seed, land.size, land.height),
            MeshSource::Card(card) => shapes::card(DVec3::new(card.width, card.height, card.thickness)),
            MeshSource::Flower(flower) => shapes::flower(flower.petals),
            MeshSource::Lathe(Lathe { profile, flutes, flute_depth, twist }) => {
                let phase = |azimuth: f64, height: f64| f64::from(*flutes) * (azimuth - twist.to_radians() * height);
                let swell = |azimuth, height| 1.0 - flute_depth * (phase(azimuth, height) / 2.0).sin().powi(2);
                shapes::lathe(profile, (16 * flutes).max(96), swell).with_context(|| format!("cannot draw {source}"))?
            }
        };
        Ok(Self { surface: Surface::new(&mesh).with_context(|| format!("cannot draw {source}"))?, mesh })
    }
}
