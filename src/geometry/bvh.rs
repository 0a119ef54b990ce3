//! A bounding volume hierarchy, split by the surface area heuristic over bins
//! (Wald 2007, "On fast Construction of SAH-based Bounding Volume Hierarchies").
//!
//! Nodes are stored depth first, and each inner node knows where its subtree ends, so a ray walks
//! the tree with no stack (Smits 1998, "Efficiency Issues for Ray Tracing").

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

const BINS: usize = 16;
const LARGEST_LEAF: usize = 4;
/// What a box test costs, in triangle tests.
const NODE_COST: f32 = 0.6;
/// Boxes are padded so that rounding never lets a ray slip past a flat one. `EDGE_SLACK` in the shader is less.
const PADDING: f32 = 1e-5;

/// Two texels. Indices are held as floats, which are exact to 2²⁴.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Node {
    pub low: Vec3,
    /// A leaf's first triangle, or the node after an inner node's subtree.
    pub link: f32,
    pub high: Vec3,
    /// Zero for an inner node.
    pub triangles: f32,
}

/// A triangle as four planes, each a unit normal and an offset: its own, and one through each edge, facing in.
pub type Planes = [[f32; 4]; 4];

pub struct Bvh {
    pub nodes: Vec<Node>,
    pub triangles: Vec<Planes>,
    /// For each of those, its place among the triangles that were given.
    pub order: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Bounds(Vec3A, Vec3A);

impl Bounds {
    const EMPTY: Self = Self(Vec3A::MAX, Vec3A::MIN);

    fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn centre(self) -> Vec3A {
        self.0.midpoint(self.1)
    }

    fn half_area(self) -> f32 {
        let size = (self.1 - self.0).max(Vec3A::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

type Item = (Bounds, u32);

impl Bvh {
    pub fn new(triangles: &[[Vec3; 3]]) -> Self {
        let bounds = |&[a, b, c]: &[Vec3; 3]| Bounds(a.min(b).min(c).into(), a.max(b).max(c).into());
        let mut items: Vec<Item> = triangles.iter().map(bounds).zip(0..).collect();
        let mut nodes = Vec::new();
        build(&mut nodes, &mut items, 0);
        let order: Vec<_> = items.iter().map(|item| item.1).collect();
        Self { nodes, triangles: order.iter().map(|index| planes(triangles[*index as usize])).collect(), order }
    }

    /// Keeps the tree, and fits its boxes round the same triangles in new places.
    pub fn refit(&mut self, triangles: &[[Vec3; 3]]) {
        self.triangles = self.order.iter().map(|index| planes(triangles[*index as usize])).collect();
        for index in (0..self.nodes.len()).rev() {
            let Node { link, triangles: count, .. } = self.nodes[index];
            let bounds = if count > 0.0 {
                let corners =
                    self.order[link as usize..][..count as usize].iter().flat_map(|at| triangles[*at as usize]);
                corners
                    .map(|at| Bounds((at - PADDING).into(), (at + PADDING).into()))
                    .fold(Bounds::EMPTY, Bounds::union)
            } else {
                let left = self.nodes[index + 1];
                let right = self.nodes[if left.triangles > 0.0 { index + 2 } else { left.link as usize }];
                Bounds(left.low.min(right.low).into(), left.high.max(right.high).into())
            };
            (self.nodes[index].low, self.nodes[index].high) = (bounds.0.into(), bounds.1.into());
        }
    }
}

/// Appends the subtree over `items`, which start at triangle `first`, and sorts them into leaf order.
fn build(nodes: &mut Vec<Node>, items: &mut [Item], first: usize) {
    let bounds = items.iter().fold(Bounds::EMPTY, |all, item| all.union(item.0));
    let (index, low, high) = (nodes.len(), (bounds.0 - PADDING).into(), (bounds.1 + PADDING).into());
    nodes.push(Node { low, link: first as f32, high, triangles: items.len() as f32 });
    if let Some(middle) = split(items, bounds) {
        let (left, right) = items.split_at_mut(middle);
        build(nodes, left, first);
        build(nodes, right, first + middle);
        (nodes[index].link, nodes[index].triangles) = (nodes.len() as f32, 0.0);
    }
}

/// Partitions `items` at the cheapest plane, unless a leaf is cheaper.
fn split(items: &mut [Item], bounds: Bounds) -> Option<usize> {
    let centres = items.iter().fold(Bounds::EMPTY, |all, item| all.union(Bounds(item.0.centre(), item.0.centre())));
    let scale = BINS as f32 / (centres.1 - centres.0).max(Vec3A::splat(1e-12));
    let bin = |item: &Item, axis: usize| (((item.0.centre() - centres.0) * scale)[axis] as usize).min(BINS - 1);
    let merge = |a: (Bounds, usize), b: &(Bounds, usize)| (a.0.union(b.0), a.1 + b.1);

    let mut best: Option<(f32, usize, usize, usize)> = None;
    for axis in 0..3 {
        let mut bins = [(Bounds::EMPTY, 0); BINS];
        for item in &*items {
            let bin = &mut bins[bin(item, axis)];
            *bin = merge(*bin, &(item.0, 1));
        }
        let mut rights = bins;
        (0..BINS - 1).rev().for_each(|index| rights[index] = merge(bins[index], &rights[index + 1]));
        let mut left = (Bounds::EMPTY, 0);
        for (plane, right) in rights.iter().enumerate().skip(1) {
            left = merge(left, &bins[plane - 1]);
            let cost = left.0.half_area() * left.1 as f32 + right.0.half_area() * right.1 as f32;
            if left.1 > 0 && right.1 > 0 && best.is_none_or(|best| cost < best.0) {
                best = Some((cost, axis, plane, left.1));
            }
        }
    }
    let Some((cost, axis, plane, left_count)) = best else {
        return (items.len() > LARGEST_LEAF).then_some(items.len() / 2);
    };
    if items.len() <= LARGEST_LEAF && items.len() as f32 <= 2.0 * NODE_COST + cost / bounds.half_area() {
        return None;
    }
    items.select_nth_unstable_by_key(left_count, |item| bin(item, axis) >= plane);
    Some(left_count)
}

fn planes(triangle: [Vec3; 3]) -> Planes {
    let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
    let normal = (b - a).cross(c - a).normalize();
    let plane = |normal: glam::DVec3, point| normal.extend(-normal.dot(point)).as_vec4().to_array();
    let edge = |from, to: glam::DVec3| plane(normal.cross(to - from).normalize(), from);
    [plane(normal, a), edge(a, b), edge(b, c), edge(c, a)]
}
