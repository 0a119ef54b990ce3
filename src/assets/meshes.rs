//! Gives each object of a scene its triangles, and a model its own materials.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, DVec3};

use super::{FileKind, Inputs, load_mesh, load_model};
use crate::geometry::{Mesh, Sphere, Surface, cuts, frames, landforms, shapes, voxels};
use crate::scene::{Color, Gem, Jelly, Lathe, Lit, Material, MeshSource, Object, Time};

pub struct LoadedMesh {
    pub mesh: Mesh,
    pub surface: Surface,
}

/// What one object of a scene file is drawn as.
#[derive(Clone)]
pub struct Parts {
    /// More than one only for a model in its own materials.
    pub each: Vec<(Rc<LoadedMesh>, Material)>,
    pub sphere: Sphere,
}

impl Parts {
    /// Objects with the same source share their meshes, also with those that are `known`.
    pub fn of_all(
        objects: &[Object],
        known: (&[Object], &[Self]),
        folder: &Path,
        inputs: &Inputs,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = Vec::new();
        for (index, object) in objects.iter().enumerate() {
            let is_twin = |other: &Object| other.mesh == object.mesh && model(other) == model(object);
            let earlier = objects
                .iter()
                .zip(&all)
                .chain(known.0.iter().zip(known.1))
                .find(|(other, _)| is_twin(other))
                .map(|(_, parts)| parts);
            let parts = match (model(object), earlier) {
                (Some(_), Some(earlier)) => earlier.clone(),
                (Some(path), None) => Self::of_model(&folder.join(path), inputs, warnings)?,
                (None, Some(earlier)) => Self::of_mesh(earlier.each[0].0.clone(), object),
                (None, None) => {
                    Self::of_mesh(Rc::new(LoadedMesh::new(&object.mesh, folder, inputs, warnings)?), object)
                }
            };
            let check = |(mesh, material): &(Rc<LoadedMesh>, Material)| mesh.check(object, material);
            parts.each.iter().try_for_each(check).with_context(|| format!("objects[{index}]"))?;
            all.push(parts);
        }
        Ok(all)
    }

    fn of_mesh(loaded: Rc<LoadedMesh>, object: &Object) -> Self {
        let is_obj = matches!(&object.mesh, MeshSource::File(path) if FileKind::of(path) == Some(FileKind::Obj));
        let is_stone = is_obj && loaded.surface.open_edges == 0 && object.instances.is_none();
        let material = match &object.material {
            Material::Own if is_stone => Material::Gem(Gem::default()),
            Material::Own => Material::Lit(Lit { color: Color(0xc4b8a4), ..Lit::default() }),
            given => given.clone(),
        };
        Self { sphere: loaded.mesh.sphere, each: vec![(loaded, material)] }
    }

    fn of_model(path: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Self> {
        let model = load_model(path, inputs, warnings)?;
        let part = |(mesh, material): (Mesh, Material)| {
            let surface = if material.is_opaque() { Surface::as_wound(&mesh) } else { Surface::new(&mesh) };
            Some((Rc::new(LoadedMesh { surface: surface.ok()?, mesh }), material))
        };
        let each: Vec<_> = model.parts.into_iter().filter_map(part).collect();
        ensure!(!each.is_empty(), "cannot load the mesh {}: it has no triangles with an area", path.display());
        Ok(Self { each, sphere: model.sphere })
    }
}

/// The file whose own materials an object is drawn in.
fn model(object: &Object) -> Option<&Path> {
    let MeshSource::File(path) = &object.mesh else { return None };
    (object.material == Material::Own && FileKind::of(path) == Some(FileKind::Gltf)).then_some(path)
}

impl LoadedMesh {
    fn new(source: &MeshSource, folder: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Self> {
        let mesh = match source {
            MeshSource::File(path) => load_mesh(&folder.join(path), inputs, warnings)?,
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

    fn check(&self, object: &Object, material: &Material) -> Result<()> {
        let open_edges = self.surface.open_edges;
        ensure!(
            open_edges == 0 || !matches!(material, Material::Gem(_)),
            "{} is not closed: {open_edges} edges have a triangle on one side only. A gem needs an inside, \
             but glass takes any mesh: use --material glass, or `material: Glass()`",
            object.mesh
        );
        ensure!(
            object.instances.is_none() || material.is_opaque(),
            "only opaque surfaces take `instances`, and {} has glass in it",
            object.mesh
        );
        if let Material::Jelly(jelly) = material { check_jelly(jelly, object, self) } else { Ok(()) }
    }
}

fn check_jelly(jelly: &Jelly, object: &Object, LoadedMesh { mesh, surface }: &LoadedMesh) -> Result<()> {
    const MAX_TRIANGLES: usize = 100_000;
    let size =
        object.transform(Time::default()).to_scale_rotation_translation().0.abs() * (mesh.bounds[1] - mesh.bounds[0]);
    ensure!(surface.open_edges == 0, "a jelly needs a closed `mesh`, and {} is not", object.mesh);
    ensure!(surface.faces.len() <= MAX_TRIANGLES, "a jelly's `mesh` may have {MAX_TRIANGLES} triangles");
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
