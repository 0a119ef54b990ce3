//! The triangles of a Wavefront OBJ file.

use std::path::Path;

use anyhow::{Result, ensure};
use earcut::Earcut;
use glam::{DAffine3, DVec3};

use super::builder::MeshBuilder;
use crate::assets::inputs::{Inputs, MAX_ASSET_BYTES};
use crate::geometry::Mesh;

/// The time that triangulating a polygon takes can grow with the square of its corners.
const MAX_CORNERS: usize = 20_000;

pub(super) fn load(path: &Path, inputs: &Inputs) -> Result<Mesh> {
    let text = inputs.read_text(path, MAX_ASSET_BYTES)?;
    check_face_counts(&text)?;
    let options = tobj::LoadOptions { triangulate: false, ignore_points: true, ignore_lines: true, single_index: true };
    let (models, _materials) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))?;
    let mut whole = MeshBuilder::default();
    for model in models {
        whole.append(&triangulate_mesh(&model.mesh)?, DAffine3::IDENTITY);
    }
    whole.build()
}

/// Refuses a file that is past the limits, before the parser makes room for it.
fn check_face_counts(text: &str) -> Result<()> {
    let mut triangles = 0;
    for face in text.lines().filter_map(|line| line.trim_start().strip_prefix('f')) {
        let corners = face.split_ascii_whitespace().count();
        ensure!(corners <= MAX_CORNERS, "a face has {corners} corners, and the limit is {MAX_CORNERS}");
        triangles += corners.saturating_sub(2);
        Mesh::check_count(triangles)?;
    }
    Ok(())
}

fn triangulate_mesh(mesh: &tobj::Mesh) -> Result<MeshBuilder> {
    let positions: Vec<_> = mesh.positions.chunks_exact(3).map(DVec3::from_slice).collect();
    Mesh::check_finite(positions.iter().copied())?;
    let mut builder = MeshBuilder { positions, ..MeshBuilder::default() };
    // Where only some faces have normals, nothing says which vertices they belong to.
    if mesh.normals.len() == mesh.positions.len() {
        builder.normals = mesh.normals.chunks_exact(3).map(|normal| DVec3::from_slice(normal).as_vec3()).collect();
    }

    let mut earcut = Earcut::new();
    let mut corner_counts = mesh.face_arities.iter();
    let mut remaining = &mesh.indices[..];
    loop {
        // A mesh of nothing but triangles lists no counts.
        let corner_count = corner_counts.next().map_or(3, |count| *count as usize);
        let Some(polygon) = remaining.split_off(..corner_count) else { return Ok(builder) };
        triangulate_polygon(polygon, &mut builder, &mut earcut);
    }
}

/// A convex polygon becomes a fan, and any other has its ears clipped in its own plane.
fn triangulate_polygon(polygon: &[u32], builder: &mut MeshBuilder, earcut: &mut Earcut<f64>) {
    let positions = &builder.positions;
    // Corners are measured from the first one, which keeps their precision far from the origin.
    let point = |corner: usize| positions[polygon[corner % polygon.len()] as usize] - positions[polygon[0] as usize];
    let edge = |corner: usize| point(corner + 1) - point(corner);
    let area_vector: DVec3 = (0..polygon.len()).map(|corner| point(corner).cross(point(corner + 1))).sum();
    let is_convex = (0..polygon.len()).all(|corner| edge(corner).cross(edge(corner + 1)).dot(area_vector) > 0.0);

    if !is_convex && let Some(normal) = area_vector.try_normalize() {
        let (tangent, bitangent) = normal.any_orthonormal_pair();
        let in_plane = (0..polygon.len()).map(|corner| [point(corner).dot(tangent), point(corner).dot(bitangent)]);
        let mut ears: Vec<usize> = Vec::new();
        earcut.earcut(in_plane, &[], &mut ears);
        for &[a, b, c] in ears.as_chunks().0 {
            let is_reversed = (point(b) - point(a)).cross(point(c) - point(a)).dot(normal) < 0.0;
            let corners = if is_reversed { [a, c, b] } else { [a, b, c] };
            builder.triangles.push(corners.map(|corner| polygon[corner]));
        }
    } else {
        for corner in 2..polygon.len() {
            builder.triangles.push([polygon[0], polygon[corner - 1], polygon[corner]]);
        }
    }
}
