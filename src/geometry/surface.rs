//! Turns a mesh as files hold it into a surface of joined triangles that all face outwards.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use glam::{IVec3, Vec3};

use super::Mesh;

/// Vertices nearer than this, in the unit ball, are one. It is some tens of roundings of a 32-bit float.
const WELD: f32 = 4e-6;
/// How far a neighbour may rise above a triangle's plane in a convex solid.
const FLATNESS: f32 = 2e-5;

pub struct Surface {
    /// Vertices of the mesh, anticlockwise from outside. No face repeats or is without area.
    pub faces: Vec<[u32; 3]>,
    /// Edges with a triangle on one side only. A surface with none has an inside.
    pub open_edges: usize,
    /// One closed shell, which leaves no doubt about which side is out.
    pub simple: bool,
    /// A ray that leaves a convex solid never meets it again.
    pub convex: bool,
    /// For each vertex of the mesh, the first one in the same place.
    welded: Vec<u32>,
}

/// The triangle across an edge, and whether the two disagree about which side is out.
type Neighbour = Option<(u32, bool)>;
type Neighbours = Vec<[Neighbour; 3]>;

impl Surface {
    pub fn new(mesh: &Mesh) -> Result<Self> {
        let welded = weld(mesh);
        let joined = |face: &[u32; 3]| face.map(|index| welded[index as usize]);
        let corners = |face: &[u32; 3]| joined(face).map(|index| mesh.positions[index as usize]);
        let mut seen = HashSet::new();
        let is_new = |face: &[u32; 3]| {
            let mut sorted = joined(face);
            sorted.sort_unstable();
            sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted)
        };
        let mut faces: Vec<_> = mesh.triangles.iter().copied().filter(is_new).collect();
        let (neighbours, open_edges, manifold) = connect(faces.iter().map(joined));
        let shells = orient(&mut faces, &neighbours, corners);

        let is_convex_at = |(face, neighbours): (&[u32; 3], &[Neighbour; 3])| {
            let triangle = corners(face);
            let normal = area_vector(&triangle).normalize_or_zero();
            let mut around = neighbours.iter().flatten().flat_map(|(other, _)| corners(&faces[*other as usize]));
            around.all(|corner| {
                normal.dot(corner - triangle[0]) <= FLATNESS * corner.distance(triangle[0]).min(1.0) + WELD / 8.0
            })
        };
        let simple = open_edges == 0 && manifold && shells == 1;
        let convex = simple && faces.iter().zip(&neighbours).all(is_convex_at);
        faces.retain(|face| area_vector(&corners(face)).length() > WELD * WELD);
        ensure!(!faces.is_empty(), "its triangles have no area");
        Ok(Self { faces, open_edges, simple, convex, welded })
    }

    /// For a material that tells fronts from backs: the triangles face as the mesh has them, repeats and all.
    pub fn as_wound(mesh: &Mesh) -> Result<Self> {
        let mut surface = Self::new(mesh)?;
        let has_area =
            |face: &&[u32; 3]| area_vector(&face.map(|at| surface.position(mesh, at))).length() > WELD * WELD;
        surface.faces = mesh.triangles.iter().filter(has_area).copied().collect();
        Ok(surface)
    }

    pub fn welded(&self, vertex: u32) -> u32 {
        self.welded[vertex as usize]
    }

    /// In the mesh's unit ball. Triangles that share a corner agree on it to the last bit.
    pub(super) fn position(&self, mesh: &Mesh, vertex: u32) -> Vec3 {
        mesh.positions[self.welded(vertex) as usize]
    }

    pub fn triangles(&self, mesh: &Mesh) -> Vec<[Vec3; 3]> {
        self.faces.iter().map(|face| face.map(|vertex| self.position(mesh, vertex))).collect()
    }
}

fn area_vector([a, b, c]: &[Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}

fn weld(mesh: &Mesh) -> Vec<u32> {
    let cell = |position: Vec3| (position / (4.0 * WELD)).round().as_ivec3();
    let mut kept: HashMap<IVec3, u32> = HashMap::new();
    let merge = |(index, &position): (u32, &Vec3)| {
        let (low, high) = (cell(position - WELD), cell(position + WELD));
        let nearby = (low.x..=high.x)
            .flat_map(|x| (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| IVec3::new(x, y, z))));
        let found = nearby.into_iter().find_map(|key| kept.get(&key).copied());
        found.unwrap_or_else(|| *kept.entry(cell(position)).or_insert(index))
    };
    (0..).zip(&mesh.positions).map(merge).collect()
}

/// Also counts the open edges, and says whether no edge joins more than two triangles, as where solids touch.
fn connect(faces: impl ExactSizeIterator<Item = [u32; 3]>) -> (Neighbours, usize, bool) {
    let (mut edges, mut neighbours) = (Vec::with_capacity(3 * faces.len()), vec![[None; 3]; faces.len()]);
    for (face, corners) in (0..).zip(faces) {
        for side in 0..3 {
            let (from, to) = (corners[side], corners[(side + 1) % 3]);
            edges.push(([from.min(to), from.max(to)], face, side as u8, from < to));
        }
    }
    edges.sort_unstable();
    let (mut open, mut manifold) = (0, true);
    for sharing in edges.chunk_by(|a, b| a.0 == b.0) {
        match *sharing {
            [_] => open += 1,
            [(_, a, a_side, a_rises), (_, b, b_side, b_rises)] => {
                neighbours[a as usize][usize::from(a_side)] = Some((b, a_rises == b_rises));
                neighbours[b as usize][usize::from(b_side)] = Some((a, a_rises == b_rises));
            }
            _ => manifold = false,
        }
    }
    (neighbours, open, manifold)
}

struct Shell {
    faces: Vec<usize>,
    /// Signed, as most of its triangles were wound in the file.
    volume: f32,
    bounds: [Vec3; 2],
}

/// Turns every triangle outwards, and returns the number of shells.
fn orient(triangles: &mut [[u32; 3]], neighbours: &Neighbours, corners: impl Fn(&[u32; 3]) -> [Vec3; 3]) -> usize {
    let mut flipped = vec![None; triangles.len()];
    let mut shells = Vec::new();
    for seed in 0..triangles.len() {
        if flipped[seed].is_none() {
            shells.push(wind_alike(triangles, neighbours, seed, &mut flipped, &corners));
        }
    }
    let Some(largest) = shells.iter().max_by(|a, b| a.volume.abs().total_cmp(&b.volume.abs())) else { return 0 };
    for shell in &shells {
        // A shell inside the largest and wound against it is a cavity, whose outside is its middle.
        let enclosed = shell.bounds[0].cmpgt(largest.bounds[0]).all() && shell.bounds[1].cmplt(largest.bounds[1]).all();
        let is_cavity = enclosed && shell.volume * largest.volume < 0.0;
        if (shell.volume < 0.0) != is_cavity {
            shell.faces.iter().for_each(|face| triangles[*face].swap(1, 2));
        }
    }
    shells.len()
}

/// Winds all the triangles that are joined to `seed` as the greater part of them are.
fn wind_alike(
    triangles: &mut [[u32; 3]],
    neighbours: &Neighbours,
    seed: usize,
    flipped: &mut [Option<bool>],
    corners: impl Fn(&[u32; 3]) -> [Vec3; 3],
) -> Shell {
    let (mut faces, mut next) = (vec![seed], 0);
    flipped[seed] = Some(false);
    while let Some(&face) = faces.get(next) {
        for &(other, disagrees) in neighbours[face].iter().flatten() {
            if flipped[other as usize].is_none() {
                flipped[other as usize] = flipped[face].map(|flip| flip != disagrees);
                faces.push(other as usize);
            }
        }
        next += 1;
    }
    let majority = 2 * faces.iter().filter(|face| flipped[**face] == Some(true)).count() > faces.len();
    let (mut volume, mut bounds) = (0.0, [Vec3::MAX, Vec3::MIN]);
    for &face in &faces {
        if flipped[face] != Some(majority) {
            triangles[face].swap(1, 2);
        }
        let triangle = corners(&triangles[face]);
        volume += area_vector(&triangle).dot(triangle[0]) / 3.0;
        bounds = triangle.iter().fold(bounds, |[low, high], at| [low.min(*at), high.max(*at)]);
    }
    Shell { faces, volume, bounds }
}

#[cfg(test)]
mod tests {
    use super::*;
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
        mesh.triangles.iter_mut().step_by(2).for_each(|face| face.swap(0, 1));
        mesh.triangles.extend([mesh.triangles[3], [0, 0, 1]]);
        let surface = Surface::new(&mesh).unwrap();
        assert_eq!((surface.faces.len(), surface.convex), (12, true));
        assert!((volume(&mesh) - CUBE).abs() < 1e-5);
    }

    #[test]
    fn a_cavity_stays_hollow() {
        let (mut mesh, inner) = (cube(), cube());
        let offset = mesh.positions.len() as u32;
        mesh.positions.extend(inner.positions.iter().map(|at| at / 2.0));
        mesh.triangles.extend(inner.triangles.iter().map(|[a, b, c]| [a + offset, c + offset, b + offset]));
        assert!(!Surface::new(&mesh).unwrap().convex && (volume(&mesh) - CUBE * 7.0 / 8.0).abs() < 1e-5);
    }

    #[test]
    fn a_hole_is_counted() {
        let mut mesh = cube();
        mesh.triangles.pop();
        assert!(Surface::new(&mesh).is_ok_and(|surface| surface.open_edges == 3 && !surface.convex));
    }
}
