//! The vertices that are rasterised: a surface with a normal at every corner.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Mesh, Surface};

/// Where a mesh has no normals, triangles that meet at less than this many degrees are shaded as one curve.
const CREASE_DEGREES: f32 = 30.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    /// A file's may point either way.
    pub normal: Vec3,
}

pub struct ShadedMesh {
    pub vertices: Vec<Vertex>,
    /// For each of them, a vertex of the mesh with its place and its texturing.
    pub origins: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
}

impl ShadedMesh {
    pub fn new(mesh: &Mesh, surface: &Surface) -> Self {
        let stored = |index: u32| mesh.normals.get(index as usize).and_then(|normal| normal.try_normalize());
        let vertex =
            |index, or: Vec3| Vertex { position: surface.position(mesh, index), normal: stored(index).unwrap_or(or) };
        let corners = surface.faces.as_flattened();
        if corners.iter().all(|index| stored(*index).is_some()) {
            let origins: Vec<_> = (0..mesh.positions.len() as u32).collect();
            let vertices = origins.iter().map(|index| vertex(*index, Vec3::Y)).collect();
            return Self { vertices, origins, triangles: surface.faces.clone() };
        }

        // Each triangle counts by its angle at the corner, so the way that polygons were cut does not show
        // (Thürmer and Wüthrich 1998, "Computing Vertex Normals from Polygonal Facets").
        let triangles = surface.triangles(mesh);
        let normals: Vec<_> = triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).normalize_or_zero()).collect();
        let leaders = smooth_groups(surface, &normals);
        let (mut sums, mut slots) = (vec![Vec3::ZERO; corners.len()], vec![None; corners.len()]);
        for (corner, leader) in leaders.iter().enumerate() {
            let [at, next, last] = [0, 1, 2].map(|step| triangles[corner / 3][(corner + step) % 3]);
            sums[*leader] += normals[corner / 3] * (next - at).angle_between(last - at);
        }
        let (mut vertices, mut origins) = (Vec::new(), Vec::new());
        let mut slot = |corner: usize| {
            // A corner with a normal of its own shares it with no other, and one across a seam shares nothing more.
            let (origin, leader) = (corners[corner], leaders[corner]);
            let is_own = stored(origin).is_some() || stored(corners[leader]).is_some();
            let is_shared = !is_own && mesh.texturing(origin) == mesh.texturing(corners[leader]);
            *slots[if is_shared { leader } else { corner }].get_or_insert_with(|| {
                vertices.push(vertex(origin, sums[leader].normalize_or(normals[corner / 3])));
                origins.push(origin);
                vertices.len() as u32 - 1
            })
        };
        let triangles = (0..triangles.len()).map(|face| [0, 1, 2].map(|corner| slot(3 * face + corner))).collect();
        Self { vertices, origins, triangles }
    }
}

/// For each corner of each face, one corner that stands for all those joined to it without a crease.
fn smooth_groups(surface: &Surface, normals: &[Vec3]) -> Vec<usize> {
    fn leader(leaders: &mut [usize], mut corner: usize) -> usize {
        while leaders[corner] != corner {
            leaders[corner] = leaders[leaders[corner]];
            corner = leaders[corner];
        }
        corner
    }

    let corners = surface.faces.as_flattened();
    let edge = |from: usize| {
        let mut ends = [from, from - from % 3 + (from + 1) % 3];
        ends.sort_by_key(|corner| surface.welded(corners[*corner]));
        (ends.map(|corner| surface.welded(corners[corner])), ends.map(|corner| corner as u32))
    };
    let mut edges: Vec<_> = (0..corners.len()).map(edge).collect();
    edges.sort_unstable();
    let (mut leaders, least_cosine) = ((0..corners.len()).collect::<Vec<_>>(), CREASE_DEGREES.to_radians().cos());
    for pair in edges.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        let [ours, theirs] = [0, 1].map(|side| pair[side].1.map(|corner| corner as usize));
        if normals[ours[0] / 3].dot(normals[theirs[0] / 3]) > least_cosine {
            for end in 0..2 {
                let [a, b] = [ours[end], theirs[end]].map(|corner| leader(&mut leaders, corner));
                leaders[a] = b;
            }
        }
    }
    (0..corners.len()).map(|corner| leader(&mut leaders, corner)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::shapes::{cube, sphere};

    fn skin(mesh: Mesh) -> ShadedMesh {
        ShadedMesh::new(&mesh, &Surface::new(&mesh).unwrap())
    }

    #[test]
    fn missing_normals_are_smooth_on_curves_and_flat_between_creases() {
        let ball = skin(sphere().with_normals(Vec::new()));
        assert!(ball.vertices.iter().all(|vertex| vertex.normal.abs_diff_eq(vertex.position, 2e-3)));
        let block = skin(cube().with_normals(Vec::new()));
        assert_eq!(block.vertices.len(), 24);
        assert!(block.vertices.iter().all(|vertex| vertex.normal.abs().max_element() > 0.9999));
    }

    #[test]
    fn stored_normals_are_kept_and_broken_ones_replaced() {
        let mut normals = vec![Vec3::splat(2.0); 24];
        (normals[0], normals[1]) = (Vec3::NAN, Vec3::ZERO);
        let ShadedMesh { vertices, .. } = skin(cube().with_normals(normals));
        assert!(vertices.iter().all(|vertex| vertex.normal.is_normalized()));
        assert_eq!(vertices.iter().filter(|vertex| vertex.normal.abs_diff_eq(Vec3::X, 1e-5)).count(), 2);
    }
}
