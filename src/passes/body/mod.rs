//! What the effects that draw objects share.
//!
//! Objects are drawn one at a time from back to front. Each is shaded into a canvas while it reads the scene
//! drawn so far, and is then copied into that scene, where the next one finds it.

mod canvas;
mod layers;
mod placement;

use std::rc::Rc;

use anyhow::Result;
pub use canvas::{Canvas, Spectrum};
pub use layers::Layers;
pub use placement::{Order, Placement};

use crate::assets::{LoadedMesh, LoadedScene};
use crate::scene::Material;

/// For each object whose material is `wanted`, what `upload` makes of its mesh. Instances share one.
pub fn per_mesh<T>(
    loaded: &LoadedScene,
    wanted: impl Fn(&Material) -> bool,
    mut upload: impl FnMut(&LoadedMesh) -> Result<T>,
) -> Result<Vec<Option<Rc<T>>>> {
    let mut uploads: Vec<Option<Rc<T>>> = Vec::new();
    for (object, mesh) in loaded.scene.objects.iter().zip(&loaded.meshes) {
        let mut earlier = loaded.meshes.iter().zip(&uploads).filter(|(other, _)| Rc::ptr_eq(other, mesh));
        let shared = earlier.find_map(|(_, upload)| upload.clone());
        let own = wanted(&object.material).then(|| shared.map_or_else(|| upload(mesh).map(Rc::new), Ok));
        uploads.push(own.transpose()?);
    }
    Ok(uploads)
}
