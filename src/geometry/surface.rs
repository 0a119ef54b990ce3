//! Turns a mesh as files hold it into a surface of joined triangles that all face outwards.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use glam::{IVec3, Vec3};

use super::cracks::{Edge, MendedMesh, OpenMesh};
use super::mesh::Mesh;
use super::vertex_sort::sort_by_vertex;

/// Vertices nearer than this, in the unit ball, are one. It is some tens of roundings of a 32-bit float.
const WELD_DISTANCE: f32 = 4e-6;
/// In a convex solid, a neighbour may rise above a triangle's plane at this slope, which allows for rounding.
const MAX_CONCAVE_SLOPE: f32 = 2e-5;
/// Cracks of these widths in the unit ball are tried in turn, so that no vertex moves much further than it must.
/// The widest is a thousandth of the mesh's size.
const CRACK_WIDTHS: [f32; 3] = [2e-5, 2e-4, 2e-3];
/// Closing a gap tilts the faces at it, which can make a flat edge concave by a few times the gap's width.
const CONCAVITY_PER_GAP: f32 = 4.0;

/// The topology of a [`Mesh`]: its triangles after welding and orienting, and what kind of solid they bound.
pub struct Surface {
    /// Indices of the mesh's vertices, anticlockwise from outside. No face repeats or is without area.
    pub faces: Vec<[u32; 3]>,
    /// The number of edges with a triangle on one side only. A surface with none has an inside.
    pub open_edges: usize,
    /// Whether it is one closed manifold shell, which leaves no doubt about which side is out.
    pub simple: bool,
    /// Whether it bounds a convex solid, which a ray that leaves it never meets again.
    pub convex: bool,
    /// For each vertex of the mesh, the first one in the same place.
    welded: Vec<u32>,
    /// The open edges themselves.
    border: Vec<Edge>,
}

impl Surface {
    /// Welds the vertices, drops repeated and degenerate triangles, and turns the rest outwards.
    pub fn new(mesh: &Mesh) -> Result<Self> {
        Self::with_gaps(mesh, &[])
    }

    /// Does as [`Self::new`] does, but first mends a mesh that only T-junctions and hairline cracks keep from being
    /// closed. A mesh with a real hole is left as it is.
    pub(crate) fn closing_cracks(mesh: &mut Mesh) -> Result<Self> {
        let surface = Self::new(mesh)?;
        if surface.open_edges == 0 || mesh.is_generated() {
            return Ok(surface);
        }
        for width in CRACK_WIDTHS {
            let open = OpenMesh { mesh, welded: &surface.welded, open_edges: &surface.border };
            if let Some(MendedMesh { mesh: mended, gaps }) = open.mend(width)
                && let Ok(closed) = Self::with_gaps(&mended, &gaps)
                && closed.open_edges == 0
            {
                *mesh = mended;
                return Ok(closed);
            }
        }
        Ok(surface)
    }

    /// `gaps` is empty, or holds for each vertex the width of the crack that was closed at it.
    fn with_gaps(mesh: &Mesh, gaps: &[f32]) -> Result<Self> {
        let welded = weld(mesh);
        let mut surface =
            Self { faces: Vec::new(), open_edges: 0, simple: false, convex: false, welded, border: Vec::new() };
        let mut faces = surface.distinct_faces(mesh);
        let adjacency = Adjacency::new(&faces, &surface.welded);
        let shell_count = orient_outwards(&mut faces, &adjacency, |face| surface.corners(mesh, face));

        surface.faces = faces;
        surface.open_edges = adjacency.open_edges.len();
        surface.simple = surface.open_edges == 0 && adjacency.is_manifold && shell_count == 1;
        surface.convex = surface.simple && surface.is_convex_at_every_edge(mesh, &adjacency, gaps);
        surface.border = adjacency.open_edges;
        // Faces without area were kept until now, since they can be what joins their neighbours.
        surface.faces = surface.faces_with_area(mesh, &surface.faces);
        ensure!(!surface.faces.is_empty(), "its triangles have no area");
        Ok(surface)
    }

    /// Keeps the triangles as the mesh winds them, repeats and all, for a material that tells fronts from backs.
    pub(crate) fn as_wound(mesh: &Mesh) -> Result<Self> {
        let mut surface = Self::new(mesh)?;
        surface.faces = surface.faces_with_area(mesh, &mesh.triangles);
        Ok(surface)
    }

    /// Makes the surface suit every pose of a mesh that is deformed. A triangle that has no area or repeats another in
    /// this pose may not in the next, and what is convex may bend.
    pub(crate) fn for_any_pose(mut self, mesh: &Mesh) -> Self {
        let sorted = |mut face: [u32; 3]| {
            face.sort_unstable();
            face
        };
        let kept: HashSet<[u32; 3]> = self.faces.iter().copied().map(sorted).collect();
        self.faces.extend(mesh.triangles.iter().filter(|face| !kept.contains(&sorted(**face))));
        self.convex = false;
        self
    }

    /// Returns the first vertex of the mesh that is in the same place as this one.
    pub fn welded(&self, vertex: u32) -> u32 {
        self.welded[vertex as usize]
    }

    /// A vertex's position in the mesh's unit ball. Triangles that share a corner agree on it to the last bit.
    pub(super) fn position(&self, mesh: &Mesh, vertex: u32) -> Vec3 {
        mesh.positions[self.welded(vertex) as usize]
    }

    /// The corners of each face, in the mesh's unit ball.
    pub fn triangles(&self, mesh: &Mesh) -> Vec<[Vec3; 3]> {
        self.faces.iter().map(|face| self.corners(mesh, *face)).collect()
    }

    fn corners(&self, mesh: &Mesh, face: [u32; 3]) -> [Vec3; 3] {
        face.map(|vertex| self.position(mesh, vertex))
    }

    /// Leaves out the triangles that repeat an earlier one, or that welding has collapsed.
    fn distinct_faces(&self, mesh: &Mesh) -> Vec<[u32; 3]> {
        let keys = (0u32..).zip(&mesh.triangles).map(|(index, face)| {
            let mut vertices = face.map(|vertex| self.welded(vertex));
            vertices.sort_unstable();
            (vertices, index)
        });
        let keys = sort_by_vertex(keys, self.welded.len(), |(vertices, _)| vertices[0]);
        let mut is_kept = vec![false; mesh.triangles.len()];
        for repeats in keys.chunk_by(|(first, _), (second, _)| first == second) {
            let ([a, b, c], earliest) = repeats[0];
            is_kept[earliest as usize] = a != b && b != c;
        }
        mesh.triangles.iter().zip(is_kept).filter_map(|(face, is_kept)| is_kept.then_some(*face)).collect()
    }

    fn faces_with_area(&self, mesh: &Mesh, faces: &[[u32; 3]]) -> Vec<[u32; 3]> {
        let has_area =
            |face: &[u32; 3]| area_vector(&self.corners(mesh, *face)).length() > WELD_DISTANCE * WELD_DISTANCE;
        faces.iter().copied().filter(has_area).collect()
    }

    /// Whether no face has a neighbour that rises above its plane.
    fn is_convex_at_every_edge(&self, mesh: &Mesh, adjacency: &Adjacency, gaps: &[f32]) -> bool {
        let widest_gap =
            |face: [u32; 3]| face.iter().filter_map(|vertex| gaps.get(*vertex as usize)).copied().fold(0.0, f32::max);
        for (&face, neighbours) in self.faces.iter().zip(&adjacency.neighbours) {
            for neighbour in neighbours.iter().flatten() {
                let other = self.faces[neighbour.face as usize];
                let slack = CONCAVITY_PER_GAP * widest_gap(face).max(widest_gap(other));
                // A gap can tilt a narrow face steeply, so there the neighbour's plane has to agree.
                let is_concave = self.rises_above(mesh, other, face, slack)
                    && (slack == 0.0 || self.rises_above(mesh, face, other, slack));
                if is_concave {
                    return false;
                }
            }
        }
        true
    }

    /// Whether a corner of `face` is above the plane of `base`, by more than rounding and `slack` together.
    fn rises_above(&self, mesh: &Mesh, face: [u32; 3], base: [u32; 3], slack: f32) -> bool {
        let base = self.corners(mesh, base);
        let normal = area_vector(&base).normalize_or_zero();
        self.corners(mesh, face).into_iter().any(|corner| {
            let rounding = MAX_CONCAVE_SLOPE * corner.distance(base[0]).min(1.0) + WELD_DISTANCE / 8.0;
            normal.dot(corner - base[0]) > rounding + slack
        })
    }
}

/// The triangle's normal, times its area.
fn area_vector([a, b, c]: &[Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}

/// The standard hasher would take most of the time of welding.
type VertexByCell = HashMap<IVec3, u32, foldhash::fast::RandomState>;

/// For each vertex, finds the first one in the same place, through a spatial hash.
fn weld(mesh: &Mesh) -> Vec<u32> {
    let cell_of = |position: Vec3| (position / (4.0 * WELD_DISTANCE)).round().as_ivec3();
    let mut vertex_by_cell = VertexByCell::default();
    let mut welded = Vec::with_capacity(mesh.positions.len());
    for (vertex, &position) in (0..).zip(&mesh.positions) {
        // A vertex near the border of its cell may have its twin in the next one.
        let low = cell_of(position - WELD_DISTANCE);
        let high = cell_of(position + WELD_DISTANCE);
        let twin = find_in_cells(&vertex_by_cell, low, high);
        welded.push(twin.unwrap_or_else(|| *vertex_by_cell.entry(cell_of(position)).or_insert(vertex)));
    }
    welded
}

fn find_in_cells(vertex_by_cell: &VertexByCell, low: IVec3, high: IVec3) -> Option<u32> {
    for x in low.x..=high.x {
        for y in low.y..=high.y {
            for z in low.z..=high.z {
                if let Some(vertex) = vertex_by_cell.get(&IVec3::new(x, y, z)) {
                    return Some(*vertex);
                }
            }
        }
    }
    None
}

/// Which faces meet at each edge.
struct Adjacency {
    /// For each side of each face, the face across it, if there is exactly one.
    neighbours: Vec<[Option<Neighbour>; 3]>,
    open_edges: Vec<Edge>,
    /// Whether no edge joins more than two faces, as one does where two solids touch.
    is_manifold: bool,
}

#[derive(Clone, Copy)]
struct Neighbour {
    face: u32,
    /// Whether the two faces disagree about which side is out.
    is_wound_otherwise: bool,
}

/// One side of one face. Sorting brings together the half-edges of an edge.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct HalfEdge {
    /// The vertices at its ends, with the lower first.
    vertices: [u32; 2],
    face: u32,
    side: u8,
    /// Whether the face runs along it from the lower vertex to the higher.
    is_ascending: bool,
}

impl Adjacency {
    fn new(faces: &[[u32; 3]], welded: &[u32]) -> Self {
        let mut adjacency =
            Self { neighbours: vec![[None; 3]; faces.len()], open_edges: Vec::new(), is_manifold: true };
        let half_edges = (0..3 * faces.len()).map(|corner| {
            let face = corner / 3;
            let side = corner % 3;
            let from = welded[faces[face][side] as usize];
            let to = welded[faces[face][(side + 1) % 3] as usize];
            HalfEdge {
                vertices: [from.min(to), from.max(to)],
                face: face as u32,
                side: side as u8,
                is_ascending: from < to,
            }
        });
        let half_edges = sort_by_vertex(half_edges, welded.len(), |edge| edge.vertices[0]);
        for edge in half_edges.chunk_by(|a, b| a.vertices == b.vertices) {
            match edge {
                [only] => adjacency.open_edges.push(only.vertices),
                [first, second] => {
                    adjacency.link(first, second);
                    adjacency.link(second, first);
                }
                _ => adjacency.is_manifold = false,
            }
        }
        adjacency
    }

    fn link(&mut self, from: &HalfEdge, to: &HalfEdge) {
        // Faces that are wound alike run along their shared edge in opposite directions.
        let neighbour = Neighbour { face: to.face, is_wound_otherwise: from.is_ascending == to.is_ascending };
        self.neighbours[from.face as usize][usize::from(from.side)] = Some(neighbour);
    }
}

/// A connected set of faces.
struct Shell {
    faces: Vec<usize>,
    /// It is negative if most of the faces were wound inwards.
    volume: f32,
    low: Vec3,
    high: Vec3,
}

/// Turns every face outwards, and returns the number of shells.
fn orient_outwards(faces: &mut [[u32; 3]], adjacency: &Adjacency, corners: impl Fn([u32; 3]) -> [Vec3; 3]) -> usize {
    let mut opposes_seed = vec![None; faces.len()];
    let mut shells = Vec::new();
    for seed in 0..faces.len() {
        if opposes_seed[seed].is_none() {
            let members = flood_fill(adjacency, seed, &mut opposes_seed);
            wind_as_the_majority(faces, &members, &opposes_seed);
            shells.push(Shell::new(members, faces, &corners));
        }
    }

    let Some(largest) = shells.iter().max_by(|a, b| a.volume.abs().total_cmp(&b.volume.abs())) else { return 0 };
    for shell in &shells {
        // A shell that is inside the largest and wound against it is a cavity, whose outside is its middle.
        let is_enclosed = shell.low.cmpgt(largest.low).all() && shell.high.cmplt(largest.high).all();
        let is_cavity = is_enclosed && shell.volume * largest.volume < 0.0;
        let faces_its_middle = shell.volume < 0.0;
        if faces_its_middle != is_cavity {
            for face in &shell.faces {
                faces[*face].swap(1, 2);
            }
        }
    }
    shells.len()
}

/// Returns the faces that are joined to `seed`, and records for each whether it is wound against the seed.
fn flood_fill(adjacency: &Adjacency, seed: usize, opposes_seed: &mut [Option<bool>]) -> Vec<usize> {
    opposes_seed[seed] = Some(false);
    // The list is also the queue of a breadth-first search.
    let mut members = vec![seed];
    let mut next = 0;
    while let Some(&face) = members.get(next) {
        let face_opposes_seed = opposes_seed[face] == Some(true);
        for neighbour in adjacency.neighbours[face].iter().flatten() {
            let other = neighbour.face as usize;
            if opposes_seed[other].is_none() {
                opposes_seed[other] = Some(face_opposes_seed != neighbour.is_wound_otherwise);
                members.push(other);
            }
        }
        next += 1;
    }
    members
}

fn wind_as_the_majority(faces: &mut [[u32; 3]], members: &[usize], opposes_seed: &[Option<bool>]) {
    let opposing = members.iter().filter(|face| opposes_seed[**face] == Some(true)).count();
    let majority_opposes_seed = 2 * opposing > members.len();
    for &face in members {
        if opposes_seed[face] != Some(majority_opposes_seed) {
            faces[face].swap(1, 2);
        }
    }
}

impl Shell {
    fn new(members: Vec<usize>, faces: &[[u32; 3]], corners: impl Fn([u32; 3]) -> [Vec3; 3]) -> Self {
        let mut shell = Self { faces: members, volume: 0.0, low: Vec3::MAX, high: Vec3::MIN };
        for &face in &shell.faces {
            let triangle = corners(faces[face]);
            // This is the signed volume of the tetrahedron between the face and the origin.
            shell.volume += area_vector(&triangle).dot(triangle[0]) / 3.0;
            for corner in triangle {
                shell.low = shell.low.min(corner);
                shell.high = shell.high.max(corner);
            }
        }
        shell
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::cuts::{brilliant, star};
    use crate::geometry::shapes::cube;

    fn volume(mesh: &Mesh) -> f32 {
        Surface::new(mesh)
            .unwrap()
            .triangles(mesh)
            .iter()
            .map(|triangle| area_vector(triangle).dot(triangle[0]) / 3.0)
            .sum()
    }

    /// The volume of the cube whose corners touch the unit ball.
    const CUBE: f32 = 1.539_600_7;

    #[test]
    fn mixed_winding_repeats_and_collapsed_triangles_are_mended() {
        let mut mesh = cube();
        for face in mesh.triangles.iter_mut().step_by(2) {
            face.swap(0, 1);
        }
        mesh.triangles.extend([mesh.triangles[3], [0, 0, 1]]);
        let surface = Surface::new(&mesh).unwrap();
        assert_eq!((surface.faces.len(), surface.convex), (12, true));
        assert!((volume(&mesh) - CUBE).abs() < 1e-5);
    }

    #[test]
    fn a_cavity_stays_hollow() {
        let mut mesh = cube();
        let inner = cube();
        let offset = mesh.positions.len() as u32;
        mesh.positions.extend(inner.positions.iter().map(|position| position / 2.0));
        mesh.triangles.extend(inner.triangles.iter().map(|[a, b, c]| [a + offset, c + offset, b + offset]));
        assert!(!Surface::new(&mesh).unwrap().convex && (volume(&mesh) - CUBE * 7.0 / 8.0).abs() < 1e-5);
    }

    /// Gives each triangle vertices of its own, as an STL file does. `change` may move them, and add triangles.
    fn unjoined(mesh: &Mesh, change: impl FnOnce(&mut Vec<[Vec3; 3]>)) -> Mesh {
        let mut triangles = Surface::new(mesh).unwrap().triangles(mesh);
        change(&mut triangles);
        Mesh::from_facets(triangles.iter().map(|triangle| triangle.map(|corner| corner.as_dvec3()).to_vec()))
    }

    /// Splits a triangle at these shares of its first side, and leaves its neighbour there whole.
    fn add_t_junctions(triangles: &mut Vec<[Vec3; 3]>, index: usize, shares: &[f32]) {
        let [a, b, c] = triangles[index];
        triangles[index][1] = a.lerp(b, shares[0]);
        for [from, to] in [shares, &[1.0]].concat().array_windows() {
            triangles.push([a.lerp(b, *from), a.lerp(b, *to), c]);
        }
    }

    #[test]
    fn t_junctions_are_closed_and_each_facet_keeps_its_normal() {
        for (shape, is_convex) in [(cube(), true), (brilliant(0.53, 34.5, 40.75), true), (star(), false)] {
            let mut mesh = unjoined(&shape, |triangles| {
                for index in 0..triangles.len() {
                    add_t_junctions(triangles, index, &[0.05, 0.3 + 0.1 * (index % 5) as f32]);
                }
            });
            assert!(Surface::new(&mesh).unwrap().open_edges > 0);
            let surface = Surface::closing_cracks(&mut mesh).unwrap();
            assert!(surface.simple && surface.convex == is_convex);
            assert!((volume(&mesh) - volume(&shape)).abs() < 1e-4);
            for (face, triangle) in surface.faces.iter().zip(surface.triangles(&mesh)) {
                let normal = area_vector(&triangle).normalize();
                assert!(face.iter().all(|vertex| mesh.normal(*vertex).unwrap().dot(normal) > 0.999));
            }
        }
    }

    #[test]
    fn hairline_cracks_are_closed_and_only_a_convex_stone_counts_as_convex() {
        for width in [1e-5, 1e-4, 5e-4] {
            for (shape, is_convex) in [(cube(), true), (brilliant(0.53, 34.5, 40.75), true), (star(), false)] {
                let mut mesh = unjoined(&shape, |triangles| {
                    add_t_junctions(triangles, 0, &[0.5]);
                    for (index, corner) in triangles.as_flattened_mut().iter_mut().enumerate() {
                        *corner += width * (index as f32 * Vec3::new(1.0, 2.3, 3.7)).map(f32::sin);
                    }
                });
                let surface = Surface::closing_cracks(&mut mesh).unwrap();
                assert!(surface.simple && surface.convex == is_convex, "{width}, {} faces", shape.triangles.len());
            }
        }
    }

    #[test]
    fn a_wide_crack_and_a_small_sheet_are_left_as_they_are() {
        let cracked = unjoined(&cube(), |triangles| triangles[0][0] *= 0.99);
        let with_sheet = unjoined(&cube(), |triangles| triangles.push([Vec3::ZERO, 1e-3 * Vec3::X, 1e-3 * Vec3::Y]));
        for original in [cracked, with_sheet] {
            let mut mesh = original.clone();
            assert!(Surface::closing_cracks(&mut mesh).unwrap().open_edges > 0);
            assert!(mesh.positions == original.positions && mesh.triangles == original.triangles);
        }
    }

    #[test]
    fn a_hole_is_counted() {
        let mut mesh = cube();
        mesh.triangles.pop();
        assert!(Surface::new(&mesh).is_ok_and(|surface| surface.open_edges == 3 && !surface.convex));
    }
}
