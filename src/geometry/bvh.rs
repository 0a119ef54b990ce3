//! A mesh's bounding volume hierarchy (BVH), laid out as `glsl/world/bvh.glsl` reads it.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec3A, Vec4};

use super::octahedral::encode_octahedral;
use super::tree::Aabb;
pub use super::tree::{Node, Tree};

const MAX_LEAF_TRIANGLES: usize = 4;
/// Boxes are padded so that rounding never lets a ray slip past a flat one. `EDGE_SLACK` in the shader is less.
const PADDING: f32 = 1e-5;

/// A triangle, which fills four texels. Each plane is a gradient, and the value at the origin.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Triangle {
    /// This gives the height over the triangle.
    pub plane: [f32; 4],
    /// These give a point's barycentric weights for the second and the third corner.
    pub weights: [[f32; 4]; 2],
    /// The smooth normal at each corner, in the octahedral encoding.
    pub normals: [u32; 3],
    /// A word for whoever owns the BVH.
    pub owner: u32,
}

/// A tree of boxes over a mesh's triangles.
pub struct Bvh {
    /// Its nodes, and for each of `triangles` the index among those that it was built from.
    pub tree: Tree,
    /// The triangles in the order of the leaves.
    pub triangles: Vec<Triangle>,
}

impl Bvh {
    /// Builds the tree. The triangles have no smooth normals until `describe_corners` is called.
    pub fn new(triangles: &[[Vec3; 3]]) -> Self {
        Self::from_fn(triangles.len(), |index| triangles[index])
    }

    /// Does the same without a list of the triangles, whose corners `corners_of` gives by their index.
    pub(crate) fn from_fn(count: usize, corners_of: impl Fn(usize) -> [Vec3; 3]) -> Self {
        let tree = Tree::new((0..count).map(|index| box_of(&corners_of(index))), MAX_LEAF_TRIANGLES);
        Self { triangles: tree.order.iter().map(|index| Triangle::new(corners_of(*index as usize))).collect(), tree }
    }

    /// Keeps the tree, and fits its boxes round the same triangles in new places.
    pub fn refit(&mut self, triangles: &[[Vec3; 3]]) {
        self.refit_swept(triangles, triangles);
    }

    /// Does the same, with boxes that also hold each triangle where it was `before`.
    pub(crate) fn refit_swept(&mut self, before: &[[Vec3; 3]], triangles: &[[Vec3; 3]]) {
        self.triangles = self.tree.order.iter().map(|index| Triangle::new(triangles[*index as usize])).collect();
        self.tree.refit(|index| box_of(&before[index]).union(box_of(&triangles[index])));
    }

    /// Sets each triangle's normals and its owner's word, from its index among those that the tree was built from.
    pub(crate) fn describe_corners(&mut self, normals: impl Fn(usize) -> [Vec3; 3], owner: impl Fn(usize) -> u32) {
        for (triangle, &index) in self.triangles.iter_mut().zip(&self.tree.order) {
            triangle.normals = normals(index as usize).map(encode_octahedral);
            triangle.owner = owner(index as usize);
        }
    }

    /// The distinct planes that its triangles lie in, or none if they are more than a cut stone has.
    pub fn facet_planes(&self) -> Vec<Vec4> {
        const MAX_FACETS: usize = 128;
        let mut planes: Vec<Vec4> = Vec::new();
        for plane in self.triangles.iter().map(|triangle| Vec4::from(triangle.plane)) {
            if !planes.iter().any(|known| known.abs_diff_eq(plane, 1e-5)) {
                if planes.len() == MAX_FACETS {
                    return Vec::new();
                }
                planes.push(plane);
            }
        }
        planes
    }
}

impl Triangle {
    /// A triangle with no area gets planes of zeros, which no ray meets.
    fn new(corners: [Vec3; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let area = (b - a).cross(c - a);
        let over_area = area / area.length_squared().max(1e-36);
        let plane = |gradient: DVec3| gradient.extend(-gradient.dot(a)).as_vec4().to_array();
        Self {
            plane: plane(area.normalize_or_zero()),
            weights: [plane((c - a).cross(over_area)), plane(over_area.cross(b - a))],
            ..Self::zeroed()
        }
    }
}

fn box_of(&[a, b, c]: &[Vec3; 3]) -> Aabb {
    Aabb { low: Vec3A::from(a.min(b).min(c)) - PADDING, high: Vec3A::from(a.max(b).max(c)) + PADDING }
}
