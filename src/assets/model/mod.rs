//! Mesh files: all their triangles as one mesh, or as parts that each have the file's own material.

mod gltf;
mod obj;
mod soup;
mod stl;

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::{FileKind, Inputs};
use crate::geometry::{Mesh, Sphere};
use crate::scene::Material;

/// A mesh file, split by its materials.
pub struct Model {
    pub parts: Vec<(Mesh, Material)>,
    /// Round all of them.
    pub sphere: Sphere,
}

/// What the file holds and will not be drawn is named in `warnings`.
pub fn load_mesh(path: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Mesh> {
    let mut load = || match FileKind::of(path) {
        Some(FileKind::Gltf) => gltf::load_mesh(path, inputs, warnings),
        Some(FileKind::Obj) => obj::load(path, inputs),
        Some(FileKind::Stl) => stl::load(path, inputs),
        _ => bail!("meshes must be .glb, .gltf, .obj or .stl files"),
    };
    load().with_context(|| format!("cannot load the mesh {}", path.display()))
}

/// Records a glTF file's external buffers and images as inputs, and loads no triangles.
pub(super) fn add_gltf_files(path: &Path, inputs: &Inputs) -> Result<()> {
    gltf::add_files(path, inputs)
}

/// `path` is a glTF file, the one kind that has materials.
pub fn load_model(path: &Path, inputs: &Inputs, warnings: &mut Vec<String>) -> Result<Model> {
    gltf::load_model(path, inputs, warnings).with_context(|| format!("cannot load the mesh {}", path.display()))
}
