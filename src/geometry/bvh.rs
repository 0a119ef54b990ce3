//! A bounding volume hierarchy, split by the surface area heuristic over bins
//! (Wald 2007, "On fast Construction of SAH-based Bounding Volume Hierarchies").
//!
//! Nodes are stored depth first, and each inner node knows where its subtree ends, so a ray walks
//! the tree with no stack (Smits 1998, "Efficiency Issues for Ray Tracing").

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec3A, Vec4};

const BINS: usize = 16;
const MAX_LEAF_TRIANGLES: usize = 4;
/// What a box test costs, in triangle tests.
const NODE_COST: f32 = 0.6;
/// Boxes are padded so that rounding never lets a ray slip past a flat one. `EDGE_SLACK` in the shader is less.
const PADDING: f32 = 1e-5;

/// A node fills two texels. Indices are held as floats, which are exact to 2²⁴.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Node {
    /// The lowest corner of its box.
    pub low: Vec3,
    /// A leaf's first triangle, or the node after an inner node's subtree.
    pub link: f32,
    /// The highest corner of its box.
    pub high: Vec3,
    /// The number of a leaf's triangles, or zero for an inner node.
    pub triangles: f32,
}

/// A triangle as four planes, each a unit normal and an offset: its own, and one through each edge, facing in.
pub type Planes = [[f32; 4]; 4];

/// A tree of boxes over a mesh's triangles, laid out as the shaders read it.
pub struct Bvh {
    /// The nodes in depth-first order, with the root first.
    pub nodes: Vec<Node>,
    /// The triangles in the order of the leaves.
    pub triangles: Vec<Planes>,
    /// For each entry of `triangles`, its index among the triangles that the tree was built from.
    pub order: Vec<u32>,
}

/// An axis-aligned bounding box.
#[derive(Clone, Copy)]
struct Aabb {
    low: Vec3A,
    high: Vec3A,
}

impl Aabb {
    const EMPTY: Self = Self { low: Vec3A::MAX, high: Vec3A::MIN };

    fn of_triangle([a, b, c]: [Vec3; 3]) -> Self {
        Self { low: a.min(b).min(c).into(), high: a.max(b).max(c).into() }
    }

    fn of_node(node: Node) -> Self {
        Self { low: node.low.into(), high: node.high.into() }
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn padded(self) -> Self {
        Self { low: self.low - PADDING, high: self.high + PADDING }
    }

    fn centre(self) -> Vec3A {
        self.low.midpoint(self.high)
    }

    fn half_area(self) -> f32 {
        let size = (self.high - self.low).max(Vec3A::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

/// A triangle, while the tree is built.
struct Primitive {
    bounds: Aabb,
    index: u32,
}

/// The triangles whose centres lie in one slab of a node, or in several slabs side by side.
#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Aabb::EMPTY, count: 0 };

    fn merge(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count }
    }

    /// The chance that a ray meets a box is in proportion to the box's area.
    fn cost(self) -> f32 {
        self.bounds.half_area() * self.count as f32
    }
}

/// A plane between two bins, at which a node could be split.
#[derive(Clone, Copy)]
struct Split {
    cost: f32,
    axis: usize,
    first_right_bin: usize,
    left_count: usize,
}

impl Bvh {
    /// The distinct planes that its triangles lie in, or none if they are more than a cut stone has.
    pub fn facet_planes(&self) -> Vec<Vec4> {
        const MAX_FACETS: usize = 128;
        let mut planes: Vec<Vec4> = Vec::new();
        for plane in self.triangles.iter().map(|triangle| Vec4::from(triangle[0])) {
            if !planes.iter().any(|known| known.abs_diff_eq(plane, 1e-5)) {
                if planes.len() == MAX_FACETS {
                    return Vec::new();
                }
                planes.push(plane);
            }
        }
        planes
    }

    /// Builds the tree. Every triangle must have an area.
    pub fn new(triangles: &[[Vec3; 3]]) -> Self {
        let mut primitives = Vec::with_capacity(triangles.len());
        for (index, triangle) in (0..).zip(triangles) {
            primitives.push(Primitive { bounds: Aabb::of_triangle(*triangle), index });
        }
        let mut nodes = Vec::new();
        build(&mut nodes, &mut primitives, 0);
        let order: Vec<_> = primitives.iter().map(|primitive| primitive.index).collect();
        Self { nodes, triangles: order.iter().map(|index| planes(triangles[*index as usize])).collect(), order }
    }

    /// Keeps the tree, and fits its boxes round the same triangles in new places.
    pub fn refit(&mut self, triangles: &[[Vec3; 3]]) {
        self.triangles = self.order.iter().map(|index| planes(triangles[*index as usize])).collect();
        // Children are stored after their parent, so going backwards fits them first.
        for index in (0..self.nodes.len()).rev() {
            let node = self.nodes[index];
            let bounds = if node.triangles > 0.0 {
                let members = &self.order[node.link as usize..][..node.triangles as usize];
                let boxes = members.iter().map(|member| Aabb::of_triangle(triangles[*member as usize]));
                boxes.fold(Aabb::EMPTY, Aabb::union).padded()
            } else {
                let left = self.nodes[index + 1];
                let right_index = if left.triangles > 0.0 { index + 2 } else { left.link as usize };
                Aabb::of_node(left).union(Aabb::of_node(self.nodes[right_index]))
            };
            self.nodes[index].low = bounds.low.into();
            self.nodes[index].high = bounds.high.into();
        }
    }
}

/// Appends the subtree over `primitives`, which start at triangle `first`, and sorts them into leaf order.
fn build(nodes: &mut Vec<Node>, primitives: &mut [Primitive], first: usize) {
    let bounds = primitives.iter().map(|primitive| primitive.bounds).fold(Aabb::EMPTY, Aabb::union);
    let Aabb { low, high } = bounds.padded();
    let index = nodes.len();
    nodes.push(Node { low: low.into(), link: first as f32, high: high.into(), triangles: primitives.len() as f32 });
    if let Some(left_count) = partition(primitives, bounds) {
        let (left, right) = primitives.split_at_mut(left_count);
        build(nodes, left, first);
        build(nodes, right, first + left_count);
        nodes[index].link = nodes.len() as f32;
        nodes[index].triangles = 0.0;
    }
}

/// Partitions `primitives` at the cheapest plane, and returns how many are on its left. Returns `None` for a leaf.
fn partition(primitives: &mut [Primitive], bounds: Aabb) -> Option<usize> {
    let mut centres = Aabb::EMPTY;
    for primitive in &*primitives {
        let centre = primitive.bounds.centre();
        centres = centres.union(Aabb { low: centre, high: centre });
    }
    let bins_per_unit = BINS as f32 / (centres.high - centres.low).max(Vec3A::splat(1e-12));
    let bin_of = |primitive: &Primitive, axis: usize| {
        let position_in_bins = (primitive.bounds.centre() - centres.low) * bins_per_unit;
        (position_in_bins[axis] as usize).min(BINS - 1)
    };

    let fits_in_leaf = primitives.len() <= MAX_LEAF_TRIANGLES;
    let Some(split) = cheapest_split(primitives, bin_of) else {
        // All the centres are in one place, so any halving is as good as another.
        return (!fits_in_leaf).then_some(primitives.len() / 2);
    };
    let cost_of_leaf = primitives.len() as f32;
    let cost_of_split = 2.0 * NODE_COST + split.cost / bounds.half_area();
    if fits_in_leaf && cost_of_leaf <= cost_of_split {
        return None;
    }
    let is_on_right = |primitive: &Primitive| bin_of(primitive, split.axis) >= split.first_right_bin;
    primitives.select_nth_unstable_by_key(split.left_count, is_on_right);
    Some(split.left_count)
}

/// Tries every plane between two bins that has triangles on both sides.
fn cheapest_split(primitives: &[Primitive], bin_of: impl Fn(&Primitive, usize) -> usize) -> Option<Split> {
    let mut best: Option<Split> = None;
    for axis in 0..3 {
        let mut bins = [Bin::EMPTY; BINS];
        for primitive in primitives {
            let bin = &mut bins[bin_of(primitive, axis)];
            *bin = bin.merge(Bin { bounds: primitive.bounds, count: 1 });
        }
        // Each of these holds one bin and all the bins to its right.
        let mut right_sides = bins;
        for index in (0..BINS - 1).rev() {
            right_sides[index] = bins[index].merge(right_sides[index + 1]);
        }
        let mut left = Bin::EMPTY;
        for (first_right_bin, right) in right_sides.iter().enumerate().skip(1) {
            left = left.merge(bins[first_right_bin - 1]);
            let cost = left.cost() + right.cost();
            if left.count > 0 && right.count > 0 && best.is_none_or(|best| cost < best.cost) {
                best = Some(Split { cost, axis, first_right_bin, left_count: left.count });
            }
        }
    }
    best
}

fn planes(triangle: [Vec3; 3]) -> Planes {
    let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
    let normal = (b - a).cross(c - a).normalize();
    let plane = |normal: DVec3, point: DVec3| normal.extend(-normal.dot(point)).as_vec4().to_array();
    let edge_plane = |from: DVec3, to: DVec3| plane(normal.cross(to - from).normalize(), from);
    [plane(normal, a), edge_plane(a, b), edge_plane(b, c), edge_plane(c, a)]
}
