//! The default scene of a glTF file, with node transforms applied.
//!
//! The `gltf` crate gives the JSON its types. Its reader knows neither compression nor quantization, and trusts
//! counts and indices, so the bytes are read here.

mod accessor;
mod file;
mod material;
mod meshopt;
mod parts;
mod primitive;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use file::File;
use glam::{DMat4, Mat4, Quat, Vec3, Vec4};
use gltf::json::{Index, Material, Node};

use super::Model;
use super::soup::Soup;
use crate::assets::Inputs;
use crate::geometry::Mesh;

/// One primitive, where one node puts it.
struct Piece {
    soup: Rc<Soup>,
    transform: DMat4,
    node: usize,
    material: Option<Index<Material>>,
}

pub(super) fn load_mesh(path: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Mesh> {
    let file = File::open(path, inputs)?;
    let mesh = joined(&pieces(&file)?).into_mesh()?;
    warnings.extend(file.omissions());
    Ok(mesh)
}

pub(super) fn load_model(path: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Model> {
    let file = File::open(path, inputs)?;
    let model = parts::model(&file, &pieces(&file)?)?;
    warnings.extend(file.omissions());
    Ok(model)
}

pub(super) fn add_files(path: &Path, inputs: &Inputs) -> Result<()> {
    File::open(path, inputs).map(drop)
}

fn joined<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> Soup {
    let mut all = Soup::default();
    pieces.into_iter().for_each(|piece| all.append(&piece.soup, piece.transform));
    all
}

fn pieces(file: &File) -> Result<Vec<Piece>> {
    let scene = file.get(file.root.scene.unwrap_or(Index::new(0))).context("it has no scene")?;
    let mut pending: Vec<_> = scene.nodes.iter().rev().map(|index| (*index, DMat4::IDENTITY)).collect();
    let (mut visited, mut meshes) = (vec![false; file.root.nodes.len()], BTreeMap::new());
    let (mut pieces, mut triangles) = (Vec::new(), 0);
    while let Some((index, parent)) = pending.pop() {
        let node = file.get(index)?;
        ensure!(!std::mem::replace(&mut visited[index.value()], true), "node {index} has two parents");
        let transform = parent * transform_of(node);
        pending.extend(node.children.iter().flatten().rev().map(|child| (*child, transform)));
        let Some(mesh) = node.mesh else { continue };
        let primitives = match meshes.entry(mesh.value()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(primitive::all_of(file, mesh).with_context(|| format!("mesh {mesh}"))?),
        };
        for (soup, material) in primitives {
            triangles += soup.triangles.len();
            Mesh::check_count(triangles)?;
            pieces.push(Piece { soup: soup.clone(), transform, node: index.value(), material: *material });
        }
    }
    Ok(pieces)
}

fn transform_of(node: &Node) -> DMat4 {
    let (scale, translation) = (node.scale.map_or(Vec3::ONE, Vec3::from), node.translation.unwrap_or_default());
    let rotation = Vec4::from(node.rotation.unwrap_or_default().0).normalize_or(Vec4::W);
    let composed = Mat4::from_scale_rotation_translation(scale, Quat::from_vec4(rotation), translation.into());
    node.matrix.as_ref().map_or(composed, Mat4::from_cols_array).as_dmat4()
}
