//! The triangles of a Wavefront OBJ file.

use std::path::Path;

use anyhow::{Result, ensure};
use earcut::Earcut;
use glam::{DMat4, DVec3};

use super::soup::Soup;
use crate::assets::{Inputs, MAX_ASSET_BYTES};
use crate::geometry::Mesh;

/// Cutting a polygon can take the square of this.
const MAX_CORNERS: usize = 20_000;

pub(super) fn load(path: &Path, inputs: &Inputs) -> Result<Mesh> {
    let text = inputs.read_text(path, MAX_ASSET_BYTES)?;
    let faces = text.lines().filter_map(|line| line.trim_start().strip_prefix('f'));
    let mut triangles = 0;
    for corners in faces.map(|face| face.split_ascii_whitespace().count()) {
        ensure!(corners <= MAX_CORNERS, "a face has {corners} corners, and the limit is {MAX_CORNERS}");
        triangles += corners.saturating_sub(2);
        Mesh::check_count(triangles)?;
    }

    let options = tobj::LoadOptions { triangulate: false, ignore_points: true, ignore_lines: true, single_index: true };
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))?;
    let (mut all, mut cutter) = (Soup::default(), Earcut::new());
    for tobj::Model { mesh, .. } in models {
        let mut soup =
            Soup { positions: mesh.positions.chunks_exact(3).map(DVec3::from_slice).collect(), ..Soup::default() };
        ensure!(soup.positions.iter().all(|at| at.as_vec3().is_finite()), "a vertex is infinite or not a number");
        // Where only some faces have normals, nothing says which vertices they belong to.
        if mesh.normals.len() == mesh.positions.len() {
            soup.normals = mesh.normals.chunks_exact(3).map(|normal| DVec3::from_slice(normal).as_vec3()).collect();
        }
        // A mesh of nothing but triangles lists no arities.
        let (mut arities, mut rest) = (mesh.face_arities.iter(), &mesh.indices[..]);
        while let Some(polygon) = rest.split_off(..arities.next().map_or(3, |arity| *arity as usize)) {
            cut(polygon, &mut soup, &mut cutter);
        }
        all.append(&soup, DMat4::IDENTITY);
    }
    all.into_mesh()
}

/// A convex polygon becomes a fan, and any other has its ears clipped in its own plane.
fn cut(polygon: &[u32], Soup { positions, triangles, .. }: &mut Soup, cutter: &mut Earcut<f64>) {
    let at = |corner: usize| positions[polygon[corner % polygon.len()] as usize] - positions[polygon[0] as usize];
    let corners = 0..polygon.len();
    let area: DVec3 = corners.clone().map(|corner| at(corner).cross(at(corner + 1))).sum();
    let turns_left = |corner| (at(corner + 1) - at(corner)).cross(at(corner + 2) - at(corner + 1)).dot(area) > 0.0;
    let Some(normal) = area.try_normalize().filter(|_| !corners.clone().all(turns_left)) else {
        return triangles.extend((2..polygon.len()).map(|corner| [0, corner - 1, corner].map(|it| polygon[it])));
    };
    let ((across, up), mut ears) = (normal.any_orthonormal_pair(), Vec::<usize>::new());
    cutter.earcut(corners.map(|corner| [at(corner).dot(across), at(corner).dot(up)]), &[], &mut ears);
    for &[a, b, c] in ears.as_chunks().0 {
        let is_turned = (at(b) - at(a)).cross(at(c) - at(a)).dot(normal) < 0.0;
        triangles.push(if is_turned { [a, c, b] } else { [a, b, c] }.map(|corner| polygon[corner]));
    }
}
