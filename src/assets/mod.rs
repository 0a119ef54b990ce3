//! Reading scenes, meshes and panoramas from files, and writing pictures to them.

pub mod animation;
mod atlas;
mod inputs;
mod landing;
mod loaded;
mod maps;
mod meshes;
mod model;
pub mod montage;
pub mod output;
mod panorama;
pub mod saved;
mod scatter;
mod source;
mod stamp;
mod subject;
pub mod write;

use std::borrow::Cow;
use std::path::Path;

pub use atlas::Atlas;
pub use inputs::{Inputs, is_same_file};
pub use loaded::{Aabb, LoadedScene, PlacedInstance};
pub use maps::Maps;
pub use meshes::LoadedMesh;
pub use model::{load_mesh, load_model};
pub use panorama::PanoramaImage;
pub use source::SceneSource;
pub use stamp::Stamp;

/// What a file holds, going by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Scene,
    Gltf,
    Obj,
    Stl,
    Radiance,
    OpenExr,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match &*extension(path) {
            "ron" => Self::Scene,
            "gltf" | "glb" => Self::Gltf,
            "obj" => Self::Obj,
            "stl" => Self::Stl,
            "hdr" => Self::Radiance,
            "exr" => Self::OpenExr,
            _ => return None,
        })
    }

    pub fn is_panorama(self) -> bool {
        matches!(self, Self::Radiance | Self::OpenExr)
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// UTF-8, or UTF-16 with a byte-order mark.
fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The limit for meshes and panoramas.
const MAX_ASSET_BYTES: u64 = 2 << 30;
/// The limit for scenes and baselines.
pub const MAX_TEXT_BYTES: u64 = 16 << 20;
