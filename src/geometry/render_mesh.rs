//! The triangles of a mesh as they are drawn: fine enough to displace, and in clusters that can be culled.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};

use super::bvh::Bvh;
use super::octahedral::encode_octahedral;
use super::{Mesh, Paint, ShadedMesh, Sphere, Surface, Texturing};

const CLUSTER_TRIANGLES: usize = 256;

/// One vertex, with all that any material may ask of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct RenderVertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// The direction of displacement. It is the same on both sides of a crease, so that displacing opens no crack.
    pub outward: Vec3,
    pub paint: Paint,
    pub texturing: Texturing,
    pub second_uv: Vec2,
    /// It is packed by [`encode_tangent`].
    pub tangent: u32,
    /// The index of the mesh's vertex that it was made from.
    pub source: u32,
}

/// Triangles that follow each other in the index buffer and lie close together.
#[derive(Clone)]
pub(crate) struct Cluster {
    pub triangles: Range<u32>,
    pub sphere: Sphere,
}

/// A mesh that is ready for the rasteriser.
pub(crate) struct RenderMesh {
    pub vertices: Vec<RenderVertex>,
    pub triangles: Vec<[u32; 3]>,
    pub clusters: Vec<Cluster>,
    /// No back of a triangle can be seen from outside.
    pub is_one_sided: bool,
}

impl RenderMesh {
    /// Each triangle is subdivided into four for as long as that leaves at most `triangle_budget`.
    pub fn new(mesh: &Mesh, surface: &Surface, triangle_budget: usize) -> Self {
        let vertex = |position: Vec3, normal: Vec3, source: u32| RenderVertex {
            position,
            normal,
            outward: normal,
            paint: mesh.paints.get(source as usize).copied().unwrap_or_default(),
            texturing: mesh.texturing(source),
            second_uv: mesh.second_uvs.get(source as usize).copied().unwrap_or_default(),
            tangent: encode_tangent(mesh.tangents.get(source as usize).copied().unwrap_or_default()),
            source,
        };
        let is_generated = mesh.is_generated();
        let vertices;
        let triangles;
        if is_generated {
            let indices = 0..mesh.positions.len();
            vertices = indices.map(|index| vertex(mesh.positions[index], mesh.normals[index], index as u32)).collect();
            triangles = mesh.triangles.clone();
        } else {
            let shaded = ShadedMesh::new(mesh, surface);
            let with_sources = shaded.vertices.iter().zip(shaded.origins);
            vertices = with_sources.map(|(shaded, source)| vertex(shaded.position, shaded.normal, source)).collect();
            triangles = shaded.triangles;
        }

        let mut built =
            Self { vertices, triangles, clusters: Vec::new(), is_one_sided: is_generated || surface.simple };
        while 4 * built.triangles.len() <= triangle_budget {
            built.subdivide();
        }
        if triangle_budget > 0 {
            built.find_outward_directions(surface.open_edges == 0 || is_generated);
        }
        built.cluster();
        built
    }

    /// The number of triangles that [`Self::new`] starts from.
    pub fn unsubdivided_count(mesh: &Mesh, surface: &Surface) -> usize {
        if mesh.is_generated() { mesh.triangles.len() } else { surface.faces.len() }
    }

    /// Makes the first vertex of triangle `n` be vertex `n`. That is the provoking vertex, whose flat outputs the whole
    /// triangle gets, so a fragment shader learns its triangle without `gl_PrimitiveID`. That built-in needs the
    /// geometry shader feature, and is slow on some GPUs.
    pub fn give_triangles_provoking_vertices(&mut self) {
        let (indices, order) = meshopt::generate_provoking_indices(self.triangles.as_flattened(), self.vertices.len());
        self.vertices = order.iter().map(|source| self.vertices[*source as usize]).collect();
        self.triangles = bytemuck::cast_slice(&indices).to_vec();
    }

    /// Puts the vertices in the order of their first use, so that neighbouring triangles find them in a cache.
    pub fn order_vertices_by_use(&mut self) {
        self.vertices = meshopt::optimize_vertex_fetch(self.triangles.as_flattened_mut(), &self.vertices);
    }

    /// Builds a BVH with the smooth normals. A triangle's owner's word is its index here plus `first_triangle`.
    pub fn bvh(&self, first_triangle: u32) -> Bvh {
        let normals = |index: usize| self.triangles[index].map(|vertex| self.vertices[vertex as usize].normal);
        let mut bvh = Bvh::from_fn(self.triangles.len(), |index| positions(&self.vertices, &self.triangles[index]));
        bvh.describe_corners(normals, |index| first_triangle + index as u32);
        bvh
    }

    /// Each triangle's normal, with its area as the length.
    pub fn area_vectors(&self) -> Vec<Vec3> {
        let area_vector = |triangle: &[u32; 3]| {
            let [a, b, c] = positions(&self.vertices, triangle);
            0.5 * (b - a).cross(c - a)
        };
        self.triangles.iter().map(area_vector).collect()
    }

    /// Splits each triangle into four at the middles of its edges.
    fn subdivide(&mut self) {
        let vertices = &mut self.vertices;
        let mut midpoints = HashMap::new();
        let mut midpoint = |a: u32, b: u32| {
            *midpoints.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                let [a, b] = [a, b].map(|index| vertices[index as usize]);
                let normal = (a.normal + b.normal).normalize_or(a.normal);
                vertices.push(RenderVertex { position: a.position.midpoint(b.position), normal, outward: normal, ..a });
                vertices.len() as u32 - 1
            })
        };
        let mut triangles = Vec::with_capacity(4 * self.triangles.len());
        for &[a, b, c] in &self.triangles {
            let ab = midpoint(a, b);
            let bc = midpoint(b, c);
            let ca = midpoint(c, a);
            triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
        }
        self.triangles = triangles;
    }

    /// A file's normals may point either way, so the winding says which way is out. For an open sheet, out is up.
    fn find_outward_directions(&mut self, is_closed: bool) {
        let areas = self.area_vectors();
        let mut normals = vec![Vec3::ZERO; self.vertices.len()];
        for (triangle, area) in self.triangles.iter().zip(&areas) {
            for index in triangle {
                normals[*index as usize] += *area;
            }
        }
        // Adding zero turns -0 into 0, so that equal positions have equal bits.
        let key = |vertex: &RenderVertex| (vertex.position + Vec3::ZERO).to_array().map(f32::to_bits);
        let mut sums: HashMap<[u32; 3], Vec3> = HashMap::new();
        for (vertex, normal) in self.vertices.iter().zip(normals) {
            *sums.entry(key(vertex)).or_default() += normal.normalize_or_zero();
        }
        let upward_area: f32 = areas.iter().map(|area| area.y).sum();
        let side = if is_closed { 1.0 } else { upward_area.signum() };
        for vertex in &mut self.vertices {
            vertex.outward = side * sums[&key(vertex)].normalize_or_zero();
        }
    }

    /// Sorts the triangles along a Z-order curve (Morton 1966), so that a run of them is a patch.
    fn cluster(&mut self) {
        let vertices = &self.vertices;
        self.triangles.sort_by_cached_key(|triangle| {
            let centroid = positions(vertices, triangle).into_iter().sum::<Vec3>() / 3.0;
            let cell = ((centroid + 1.0) * 511.0).as_uvec3();
            spread_bits(cell.x) | spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2
        });
        for (index, run) in self.triangles.chunks(CLUSTER_TRIANGLES).enumerate() {
            let points = || run.iter().flat_map(|triangle| positions(vertices, triangle));
            let centre = points().fold(Vec3::MAX, Vec3::min).midpoint(points().fold(Vec3::MIN, Vec3::max));
            let radius = points().map(|point| point.distance(centre)).fold(0.0, f32::max);
            let first = (index * CLUSTER_TRIANGLES) as u32;
            let sphere = Sphere { centre: centre.as_dvec3(), radius: radius.into() };
            self.clusters.push(Cluster { triangles: first..first + run.len() as u32, sphere });
        }
    }
}

/// Moves each of the ten lowest bits to three times its place.
fn spread_bits(value: u32) -> u32 {
    let value = value & 0x3ff;
    let value = (value | value << 16) & 0x0300_00ff;
    let value = (value | value << 8) & 0x0300_f00f;
    let value = (value | value << 4) & 0x030c_30c3;
    (value | value << 2) & 0x0924_9249
}

fn positions(vertices: &[RenderVertex], triangle: &[u32; 3]) -> [Vec3; 3] {
    triangle.map(|index| vertices[index as usize].position)
}

/// Packs a tangent as `unpack_tangent` in `glsl/world/arena.glsl` expects. The lowest bit of each half of a packed
/// direction is given up: one holds the sign of the bitangent, and the other says that there is a tangent at all.
fn encode_tangent(tangent: Vec4) -> u32 {
    const IS_LEFT_HANDED: u32 = 1;
    const IS_GIVEN: u32 = 1 << 16;
    let Some(direction) = tangent.truncate().try_normalize() else { return 0 };
    let handedness = if tangent.w < 0.0 { IS_LEFT_HANDED } else { 0 };
    (encode_octahedral(direction) & !IS_LEFT_HANDED) | handedness | IS_GIVEN
}
