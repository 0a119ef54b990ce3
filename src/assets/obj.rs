//! The triangles of a Wavefront OBJ file.

use std::path::Path;

use anyhow::Result;
use glam::{DVec3, Vec3};

use super::{MOST_ASSET_BYTES, read_text};
use crate::geometry::Mesh;

pub(super) fn load(path: &Path) -> Result<Mesh> {
    let options = tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, single_index: true };
    let text = read_text(path, MOST_ASSET_BYTES)?;
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))?;
    let (mut positions, mut normals, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    for tobj::Model { mesh, .. } in models {
        let first = positions.len() as u32;
        positions.extend(mesh.positions.chunks_exact(3).map(DVec3::from_slice));
        // Where only some faces have normals, nothing says which vertices they belong to.
        if mesh.normals.len() == mesh.positions.len() {
            normals.extend(mesh.normals.chunks_exact(3).map(|normal| DVec3::from_slice(normal).as_vec3()));
        }
        normals.resize(positions.len(), Vec3::ZERO);
        triangles.extend(mesh.indices.as_chunks().0.iter().map(|face: &[u32; 3]| face.map(|index| first + index)));
    }
    Ok(Mesh::new(&positions, triangles)?.with_normals(normals))
}
