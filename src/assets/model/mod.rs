//! Mesh files: all their triangles as one mesh, or as parts that each have the file's own material.

mod gltf;
mod obj;
mod soup;
mod stl;

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::FileKind;
use crate::geometry::{Mesh, Sphere};
use crate::scene::Material;

/// A mesh file, split by its materials.
pub struct Model {
    pub parts: Vec<(Mesh, Material)>,
    /// Round all of them.
    pub sphere: Sphere,
}

/// What the file holds and will not be drawn is named in `warnings`.
pub fn load_mesh(path: &Path, warnings: &mut Vec<String>) -> Result<Mesh> {
    let mut load = || match FileKind::of(path) {
        Some(FileKind::Gltf) => gltf::load_mesh(path, warnings),
        Some(FileKind::Obj) => obj::load(path),
        Some(FileKind::Stl) => stl::load(path),
        _ => bail!("meshes must be .glb, .gltf, .obj or .stl files"),
    };
    load().with_context(|| format!("cannot load the mesh {}", path.display()))
}

/// `path` is a glTF file, the one kind that has materials.
pub fn load_model(path: &Path, warnings: &mut Vec<String>) -> Result<Model> {
    gltf::load_model(path, warnings).with_context(|| format!("cannot load the mesh {}", path.display()))
}
