//! Gives every vertex of a surface a normal, and splits the vertices that lie on a crease.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::mesh::Mesh;
use super::surface::Surface;
use super::vertex_sort::sort_by_vertex;

/// Where a mesh has no normals, triangles that meet at less than this many degrees are shaded as one curve.
const CREASE_DEGREES: f32 = 30.0;

/// A position with its normal, laid out for a vertex buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    /// Its position in the mesh's unit ball.
    pub position: Vec3,
    /// Its unit normal. One that a file gave may point to either side of the surface.
    pub normal: Vec3,
}

/// The triangles of a [`Surface`], over vertices that all have normals.
pub struct ShadedMesh {
    /// The vertices, which are split along creases and texture seams.
    pub vertices: Vec<Vertex>,
    /// For each of them, the index of a vertex of the mesh that has its position and its texturing.
    pub origins: Vec<u32>,
    /// Indices into `vertices`, in the order of the surface's faces.
    pub triangles: Vec<[u32; 3]>,
}

impl ShadedMesh {
    /// Keeps the normals that the mesh has, and computes those that it lacks.
    pub fn new(mesh: &Mesh, surface: &Surface) -> Self {
        let has_all_normals = surface.faces.as_flattened().iter().all(|vertex| mesh.normal(*vertex).is_some());
        // The vertices of a deformed mesh cannot be shared, and get their normals anew in each pose.
        if has_all_normals || mesh.is_deformed() {
            Self::with_stored_normals(mesh, surface)
        } else {
            Self::with_computed_normals(mesh, surface)
        }
    }

    fn with_stored_normals(mesh: &Mesh, surface: &Surface) -> Self {
        let origins: Vec<_> = (0..mesh.positions.len() as u32).collect();
        let mut vertices = Vec::with_capacity(origins.len());
        for &origin in &origins {
            // A vertex can lack a normal here only if that is never used.
            let normal = mesh.normal(origin).unwrap_or(Vec3::Y);
            vertices.push(Vertex { position: surface.position(mesh, origin), normal });
        }
        Self { vertices, origins, triangles: surface.faces.clone() }
    }

    /// A corner is one use of a vertex by a face. Corner `c` belongs to face `c / 3`.
    fn with_computed_normals(mesh: &Mesh, surface: &Surface) -> Self {
        let triangles = surface.triangles(mesh);
        let face_normals: Vec<_> = triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).normalize_or_zero()).collect();
        let groups = smoothing_groups(surface, mesh.positions.len(), &face_normals);
        let normal_sums = sum_normals(&triangles, &face_normals, &groups);

        let corners = surface.faces.as_flattened();
        let mut shaded = Self { vertices: Vec::new(), origins: Vec::new(), triangles: surface.faces.clone() };
        let mut vertex_of_corner = vec![None; corners.len()];
        for (corner, index) in shaded.triangles.as_flattened_mut().iter_mut().enumerate() {
            let origin = corners[corner];
            let group = groups[corner];
            // A group's corners share one vertex, unless a stored normal or a texture seam tells them apart.
            let has_stored_normal = mesh.normal(origin).is_some() || mesh.normal(corners[group]).is_some();
            let is_shared = !has_stored_normal && mesh.texturing(origin) == mesh.texturing(corners[group]);
            let owner = if is_shared { group } else { corner };
            *index = *vertex_of_corner[owner].get_or_insert_with(|| {
                let computed = normal_sums[group].normalize_or(face_normals[corner / 3]);
                let normal = mesh.normal(origin).unwrap_or(computed);
                shaded.vertices.push(Vertex { position: surface.position(mesh, origin), normal });
                shaded.origins.push(origin);
                shaded.vertices.len() as u32 - 1
            });
        }
        shaded
    }
}

/// Sums the face normals of each group. A triangle counts by its angle at the corner, so the way that polygons were
/// triangulated does not show (Thürmer and Wüthrich 1998, "Computing Vertex Normals from Polygonal Facets").
fn sum_normals(triangles: &[[Vec3; 3]], face_normals: &[Vec3], groups: &[usize]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; groups.len()];
    for (corner, group) in groups.iter().enumerate() {
        let face = corner / 3;
        let [apex, next, previous] = [0, 1, 2].map(|step| triangles[face][(corner + step) % 3]);
        sums[*group] += face_normals[face] * (next - apex).angle_between(previous - apex);
    }
    sums
}

/// One side of one face. Sorting brings together the faces that share an edge.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct FaceEdge {
    /// The welded vertices at its ends, with the lower first.
    vertices: [u32; 2],
    /// The face's corners at those ends.
    corners: [u32; 2],
}

/// For each corner, returns the corner that stands for all those that are joined to it without a crease.
fn smoothing_groups(surface: &Surface, vertex_count: usize, face_normals: &[Vec3]) -> Vec<usize> {
    let corners = surface.faces.as_flattened();
    let welded_vertex = |corner: u32| surface.welded(corners[corner as usize]);
    let edges = (0..corners.len() as u32).map(|corner| {
        let next_corner = corner - corner % 3 + (corner + 1) % 3;
        let is_ascending = welded_vertex(corner) <= welded_vertex(next_corner);
        let ends = if is_ascending { [corner, next_corner] } else { [next_corner, corner] };
        FaceEdge { vertices: ends.map(welded_vertex), corners: ends }
    });
    let edges = sort_by_vertex(edges, vertex_count, |edge| edge.vertices[0]);

    let min_cosine = CREASE_DEGREES.to_radians().cos();
    let normal_of = |edge: &FaceEdge| face_normals[edge.corners[0] as usize / 3];
    let mut groups = DisjointSets::new(corners.len());
    for [first, second] in edges.array_windows() {
        if first.vertices == second.vertices && normal_of(first).dot(normal_of(second)) > min_cosine {
            for end in 0..2 {
                groups.union(first.corners[end] as usize, second.corners[end] as usize);
            }
        }
    }
    (0..corners.len()).map(|corner| groups.find(corner)).collect()
}

/// A union-find forest, with path halving.
struct DisjointSets {
    parents: Vec<usize>,
}

impl DisjointSets {
    fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    fn find(&mut self, mut item: usize) -> usize {
        while self.parents[item] != item {
            self.parents[item] = self.parents[self.parents[item]];
            item = self.parents[item];
        }
        item
    }

    fn union(&mut self, first: usize, second: usize) {
        let first_root = self.find(first);
        let second_root = self.find(second);
        self.parents[first_root] = second_root;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::shapes::{cube, sphere};

    fn shaded(mesh: Mesh) -> ShadedMesh {
        ShadedMesh::new(&mesh, &Surface::new(&mesh).unwrap())
    }

    #[test]
    fn missing_normals_are_smooth_on_curves_and_flat_between_creases() {
        let ball = shaded(sphere().with_normals(Vec::new()));
        assert!(ball.vertices.iter().all(|vertex| vertex.normal.abs_diff_eq(vertex.position, 2e-3)));
        let block = shaded(cube().with_normals(Vec::new()));
        assert_eq!(block.vertices.len(), 24);
        assert!(block.vertices.iter().all(|vertex| vertex.normal.abs().max_element() > 0.9999));
    }

    #[test]
    fn stored_normals_are_kept_and_broken_ones_replaced() {
        let mut normals = vec![Vec3::splat(2.0); 24];
        normals[0] = Vec3::NAN;
        normals[1] = Vec3::ZERO;
        let ShadedMesh { vertices, .. } = shaded(cube().with_normals(normals));
        assert!(vertices.iter().all(|vertex| vertex.normal.is_normalized()));
        assert_eq!(vertices.iter().filter(|vertex| vertex.normal.abs_diff_eq(Vec3::X, 1e-5)).count(), 2);
    }
}
