//! Reading scenes, meshes and panoramas from files, and writing pictures to them.

pub mod animation;
mod atlas;
mod gltf;
mod loaded;
mod maps;
pub mod montage;
mod obj;
pub mod output;
mod panorama;
mod scatter;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
pub use atlas::Atlas;
pub use loaded::{LoadedMesh, LoadedScene, SceneSource};
pub use maps::Maps;
pub use panorama::PanoramaImage;

use crate::geometry::Mesh;

/// What a file holds, going by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Scene,
    Gltf,
    Obj,
    Radiance,
    OpenExr,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match &*extension(path) {
            "ron" => Self::Scene,
            "gltf" | "glb" => Self::Gltf,
            "obj" => Self::Obj,
            "hdr" => Self::Radiance,
            "exr" => Self::OpenExr,
            _ => return None,
        })
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn load_mesh(path: &Path) -> Result<Mesh> {
    let load = || match FileKind::of(path) {
        Some(FileKind::Gltf) => gltf::load(path),
        Some(FileKind::Obj) => obj::load(path),
        _ => bail!("meshes must be .glb, .gltf or .obj files"),
    };
    load().with_context(|| format!("cannot load the mesh {}", path.display()))
}

/// Reads UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path, most_bytes)?).0.into_owned())
}

fn read_bytes(path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
    ensure!(fs::metadata(path)?.len() <= most_bytes, "it is larger than the limit of {} MB", most_bytes >> 20);
    Ok(fs::read(path)?)
}

/// The limit for meshes and panoramas.
const MOST_ASSET_BYTES: u64 = 2 << 30;
/// The limit for scenes and baselines.
pub const MOST_TEXT_BYTES: u64 = 16 << 20;
