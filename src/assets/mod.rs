//! Reading scenes, meshes and panoramas from files, and writing pictures to them.
//!
//! [`SceneSource`] finds a scene by its name, and [`LoadedScene`] is that scene with all that its files hold.

pub mod animation;
mod atlas;
pub(crate) mod exr_encoder;
mod file_kind;
mod fixtures;
mod geometry;
mod images;
mod inputs;
mod instance;
mod landing;
mod loaded;
mod maps;
mod meshes;
mod model;
pub mod montage;
mod motion;
mod objects;
pub mod output;
mod panorama;
mod pool;
pub(crate) mod range_writer;
pub mod saved;
mod scatter;
pub(crate) mod shader_folder;
mod source;
mod stamp;
mod subject;
pub mod video;
pub mod write;

pub use atlas::Atlas;
pub use file_kind::FileKind;
pub(crate) use file_kind::extension;
pub use fixtures::{LightCone, ModelLight};
pub use inputs::Inputs;
pub(crate) use inputs::{MAX_TEXT_BYTES, is_same_file};
pub use instance::{Aabb, PlacedInstance};
pub use loaded::LoadedScene;
pub use maps::Maps;
pub use meshes::LoadedMesh;
pub use model::load_mesh;
pub(crate) use model::summarize_mesh;
pub use panorama::PanoramaImage;
pub use source::SceneSource;
pub use stamp::Stamp;
