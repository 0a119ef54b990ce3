//! The triangles of an opaque object as they are drawn: fine enough to displace, and in clusters that can be culled.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;

use super::{Mesh, Paint, ShadedMesh, Sphere, Surface, Texturing};

const CLUSTER_TRIANGLES: usize = 256;

#[derive(Clone, Copy)]
pub struct RenderVertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// The same on both sides of a crease, so that displacing along it opens no crack.
    pub outward: Vec3,
    pub paint: Paint,
    pub texturing: Texturing,
}

pub struct RenderMesh {
    pub corners: Vec<RenderVertex>,
    pub triangles: Vec<[u32; 3]>,
    /// Runs of triangles, each within a sphere.
    pub clusters: Vec<(Range<u32>, Sphere)>,
    /// No back of a triangle can be seen from outside.
    pub is_one_sided: bool,
}

impl RenderMesh {
    /// Each triangle is quartered for as long as that leaves at most `triangle_budget`.
    pub fn new(mesh: &Mesh, surface: &Surface, triangle_budget: usize) -> Self {
        // Only generators paint their meshes, and their triangles are taken as they are.
        let is_painted = !mesh.paints.is_empty();
        let corner = |position, normal: Vec3, origin: u32| {
            let paint = mesh.paints.get(origin as usize).copied().unwrap_or_default();
            RenderVertex { position, normal, outward: normal, paint, texturing: mesh.texturing(origin) }
        };
        let (corners, triangles) = if is_painted {
            let painted = |index: usize| corner(mesh.positions[index], mesh.normals[index], index as u32);
            ((0..mesh.positions.len()).map(painted).collect(), mesh.triangles.clone())
        } else {
            let ShadedMesh { vertices, origins, triangles } = ShadedMesh::new(mesh, surface);
            (
                vertices.iter().zip(origins).map(|(it, origin)| corner(it.position, it.normal, origin)).collect(),
                triangles,
            )
        };
        let mut hide = Self { corners, triangles, clusters: Vec::new(), is_one_sided: is_painted || surface.simple };
        while 4 * hide.triangles.len() <= triangle_budget {
            hide.quarter();
        }
        if triangle_budget > 0 {
            hide.join_creases(surface.open_edges == 0 || is_painted);
        }
        hide.cluster();
        hide
    }

    fn quarter(&mut self) {
        let (corners, mut middles) = (&mut self.corners, HashMap::new());
        let mut middle = |a: u32, b: u32| {
            *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                let [a, b] = [a, b].map(|index| corners[index as usize]);
                let normal = (a.normal + b.normal).normalize_or(a.normal);
                corners.push(RenderVertex { position: a.position.midpoint(b.position), normal, outward: normal, ..a });
                corners.len() as u32 - 1
            })
        };
        let quartered = |&[a, b, c]: &[u32; 3]| {
            let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        self.triangles = self.triangles.iter().flat_map(quartered).collect();
    }

    /// A file's normals may point either way, so the triangles say which way is out. An open sheet's is up.
    fn join_creases(&mut self, is_oriented: bool) {
        let mut sums: HashMap<[u32; 3], Vec3> = HashMap::new();
        let key = |corner: &RenderVertex| (corner.position + Vec3::ZERO).to_array().map(f32::to_bits);
        let (mut normals, mut rise) = (vec![Vec3::ZERO; self.corners.len()], 0.0);
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| self.corners[index as usize].position);
            let area = (b - a).cross(c - a);
            triangle.iter().for_each(|index| normals[*index as usize] += area);
            rise += area.y;
        }
        for (corner, normal) in self.corners.iter().zip(normals) {
            *sums.entry(key(corner)).or_default() += normal.normalize_or_zero();
        }
        let side = if is_oriented { 1.0 } else { rise.signum() };
        self.corners.iter_mut().for_each(|corner| corner.outward = side * sums[&key(corner)].normalize_or_zero());
    }

    /// Sorts the triangles along a Z-order curve (Morton 1966), so that a run of them is a patch.
    fn cluster(&mut self) {
        let corners = &self.corners;
        let places = |triangle: &[u32; 3]| triangle.map(|index| corners[index as usize].position);
        self.triangles.sort_by_cached_key(|triangle| {
            let cell = ((places(triangle).into_iter().sum::<Vec3>() / 3.0 + 1.0) * 511.0).as_uvec3();
            (0..30).fold(0, |code, bit| code | (cell[bit % 3] >> (bit / 3) & 1) << bit)
        });
        let bound = |(index, run): (usize, &[[u32; 3]])| {
            let points = || run.iter().flat_map(places);
            let centre = points().fold(Vec3::MAX, Vec3::min).midpoint(points().fold(Vec3::MIN, Vec3::max));
            let radius = points().map(|point| point.distance(centre)).fold(0.0, f32::max).into();
            let first = (index * CLUSTER_TRIANGLES) as u32;
            (first..first + run.len() as u32, Sphere { centre: centre.as_dvec3(), radius })
        };
        self.clusters = self.triangles.chunks(CLUSTER_TRIANGLES).enumerate().map(bound).collect();
    }
}
