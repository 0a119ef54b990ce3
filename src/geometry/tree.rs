//! The tree of a bounding volume hierarchy (BVH), split by the surface area heuristic over bins
//! (Wald 2007, "On fast Construction of SAH-based Bounding Volume Hierarchies").
//!
//! Nodes are stored depth first, and each inner node knows where its subtree ends, so a ray walks
//! the tree with no stack (Smits 1998, "Efficiency Issues for Ray Tracing").

use std::num::NonZero;
use std::thread;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

const BINS: usize = 16;
/// What a box test costs, in tests of a primitive.
const NODE_COST: f32 = 0.6;
/// A smaller subtree is not worth a thread.
const MIN_PRIMITIVES_PER_THREAD: usize = 10_000;

/// A node, which fills two texels.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Node {
    /// The lowest corner of its box.
    pub low: Vec3,
    /// A leaf's first place in [`Tree::order`], or the node after an inner node's subtree.
    pub link: u32,
    /// The highest corner of its box.
    pub high: Vec3,
    /// The number of a leaf's primitives, or zero for an inner node.
    pub count: u32,
}

/// A tree of boxes over primitives, which are a mesh's triangles or a scene's instances.
pub struct Tree {
    /// The nodes in depth-first order, with the root first.
    pub nodes: Vec<Node>,
    /// The indices of the primitives, in the order of the leaves.
    pub order: Vec<u32>,
}

impl Tree {
    /// Builds the tree over one box or more.
    pub(crate) fn new(boxes: impl Iterator<Item = Aabb>, max_leaf_size: usize) -> Self {
        let mut primitives: Vec<_> = (0..).zip(boxes).map(|(index, bounds)| Primitive { bounds, index }).collect();
        let mut nodes = Vec::new();
        let mut threads = primitives.len() / MIN_PRIMITIVES_PER_THREAD;
        if threads > 1 {
            // The two sides of a split are seldom equal, so with more threads than cores all finish nearer together.
            threads = threads.min(2 * thread::available_parallelism().map_or(1, NonZero::get));
        }
        build(&mut nodes, &mut primitives, 0, Limits { max_leaf_size, threads });
        Self { nodes, order: primitives.iter().map(|primitive| primitive.index).collect() }
    }

    /// Keeps the tree, and fits its nodes round the same primitives in new places.
    pub(crate) fn refit(&mut self, box_of: impl Fn(usize) -> Aabb) {
        // Children are stored after their parent, so going backwards fits them first.
        for index in (0..self.nodes.len()).rev() {
            let bounds = match self.children(index) {
                Some([left, right]) => Aabb::of_node(self.nodes[left]).union(Aabb::of_node(self.nodes[right])),
                None => {
                    self.members(index).iter().map(|member| box_of(*member as usize)).fold(Aabb::EMPTY, Aabb::union)
                }
            };
            self.nodes[index].low = bounds.low.into();
            self.nodes[index].high = bounds.high.into();
        }
    }

    /// Whether any primitive passes `test`, among those of the leaves that overlap `bounds`.
    pub(crate) fn any_near(&self, bounds: Aabb, test: impl Fn(usize) -> bool) -> bool {
        let mut index = 0;
        while let Some(&node) = self.nodes.get(index) {
            let is_met = Aabb::of_node(node).overlaps(bounds);
            let is_leaf = node.count > 0;
            if is_met && is_leaf && self.members(index).iter().any(|member| test(*member as usize)) {
                return true;
            }
            index = if is_met || is_leaf { index + 1 } else { node.link as usize };
        }
        false
    }

    /// The indices of a node's two children, or `None` for a leaf.
    pub(crate) fn children(&self, index: usize) -> Option<[usize; 2]> {
        if self.nodes[index].count > 0 {
            return None;
        }
        let left = self.nodes[index + 1];
        Some([index + 1, if left.count > 0 { index + 2 } else { left.link as usize }])
    }

    /// The primitives of a leaf.
    pub(crate) fn members(&self, leaf: usize) -> &[u32] {
        let Node { link, count, .. } = self.nodes[leaf];
        &self.order[link as usize..][..count as usize]
    }
}

/// An axis-aligned bounding box.
#[derive(Clone, Copy)]
pub(crate) struct Aabb {
    pub low: Vec3A,
    pub high: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { low: Vec3A::MAX, high: Vec3A::MIN };

    fn of_node(node: Node) -> Self {
        Self { low: node.low.into(), high: node.high.into() }
    }

    pub fn round(points: impl Iterator<Item = Vec3A>) -> Self {
        points.fold(Self::EMPTY, |bounds, point| bounds.union(Self { low: point, high: point }))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.low.max(other.low).cmple(self.high.min(other.high)).all()
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn centre(self) -> Vec3A {
        self.low.midpoint(self.high)
    }

    fn half_area(self) -> f32 {
        let size = (self.high - self.low).max(Vec3A::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

/// A triangle or an instance, while the tree is built.
struct Primitive {
    bounds: Aabb,
    index: u32,
}

/// The primitives whose centres lie in one slab of a node, or in several slabs side by side.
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

/// What a subtree may use. It comes out the same with any number of threads.
#[derive(Clone, Copy)]
struct Limits {
    max_leaf_size: usize,
    threads: usize,
}

/// Appends the subtree over `primitives`, which start at `first`, and sorts them into leaf order.
fn build(nodes: &mut Vec<Node>, primitives: &mut [Primitive], first: usize, limits: Limits) {
    let bounds = primitives.iter().map(|primitive| primitive.bounds).fold(Aabb::EMPTY, Aabb::union);
    let Aabb { low, high } = bounds;
    let index = nodes.len();
    nodes.push(Node { low: low.into(), link: first as u32, high: high.into(), count: primitives.len() as u32 });
    let Some(left_count) = partition(primitives, bounds, limits.max_leaf_size) else { return };
    let (left, right) = primitives.split_at_mut(left_count);
    if limits.threads < 2 {
        build(nodes, left, first, limits);
        build(nodes, right, first + left_count, limits);
    } else {
        let halved = Limits { threads: limits.threads / 2, ..limits };
        let mut right_nodes = Vec::new();
        thread::scope(|scope| {
            scope.spawn(|| build(&mut right_nodes, right, first + left_count, halved));
            build(nodes, left, first, halved);
        });
        // The links of the right side's inner nodes counted from its own root.
        let root = nodes.len() as u32;
        let moved = |node: Node| if node.count == 0 { Node { link: root + node.link, ..node } } else { node };
        nodes.extend(right_nodes.into_iter().map(moved));
    }
    nodes[index].link = nodes.len() as u32;
    nodes[index].count = 0;
}

/// Partitions `primitives` at the cheapest plane, and returns how many are on its left. Returns `None` for a leaf.
fn partition(primitives: &mut [Primitive], bounds: Aabb, max_leaf_size: usize) -> Option<usize> {
    let mut centres = Aabb::EMPTY;
    for primitive in &*primitives {
        let centre = primitive.bounds.centre();
        centres = centres.union(Aabb { low: centre, high: centre });
    }
    let bins_per_unit = BINS as f32 / (centres.high - centres.low).max(Vec3A::splat(1e-12));
    let bins_of = |primitive: &Primitive| {
        ((primitive.bounds.centre() - centres.low) * bins_per_unit).min(Vec3A::splat((BINS - 1) as f32))
    };

    let fits_in_leaf = primitives.len() <= max_leaf_size;
    let Some(split) = cheapest_split(primitives, bins_of) else {
        // All the centres are in one place, so any halving is as good as another.
        return (!fits_in_leaf).then_some(primitives.len() / 2);
    };
    let cost_of_leaf = primitives.len() as f32;
    let cost_of_split = 2.0 * NODE_COST + split.cost / bounds.half_area();
    if fits_in_leaf && cost_of_leaf <= cost_of_split {
        return None;
    }
    let is_on_right = |primitive: &Primitive| bins_of(primitive)[split.axis] as usize >= split.first_right_bin;
    primitives.select_nth_unstable_by_key(split.left_count, is_on_right);
    Some(split.left_count)
}

/// Tries every plane between two bins that has primitives on both sides.
fn cheapest_split(primitives: &[Primitive], bins_of: impl Fn(&Primitive) -> Vec3A) -> Option<Split> {
    let mut bins_by_axis = [[Bin::EMPTY; BINS]; 3];
    for primitive in primitives {
        let places = bins_of(primitive).to_array();
        for (bins, place) in bins_by_axis.iter_mut().zip(places) {
            let bin = &mut bins[place as usize];
            *bin = bin.merge(Bin { bounds: primitive.bounds, count: 1 });
        }
    }

    let mut best: Option<Split> = None;
    for (axis, bins) in bins_by_axis.iter_mut().enumerate() {
        // Most nodes are small, and most of their bins empty. The plane after an empty bin is the same split as the
        // plane before it.
        let mut filled = [0; BINS];
        let mut filled_count = 0;
        for index in 0..BINS {
            if bins[index].count > 0 {
                filled[filled_count] = index;
                bins[filled_count] = bins[index];
                filled_count += 1;
            }
        }
        // Each of these holds one bin and all the bins to its right.
        let mut right_sides = *bins;
        for index in (1..filled_count).rev() {
            right_sides[index - 1] = bins[index - 1].merge(right_sides[index]);
        }
        let mut left = Bin::EMPTY;
        for index in 1..filled_count {
            left = left.merge(bins[index - 1]);
            let cost = left.cost() + right_sides[index].cost();
            if best.is_none_or(|best| cost < best.cost) {
                best = Some(Split { cost, axis, first_right_bin: filled[index], left_count: left.count });
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_build_the_same_tree() {
        let build_with = |threads| {
            let primitive = |index: u32| {
                let low = Vec3A::from([7, 31, 101].map(|stride| (index * stride % 997) as f32));
                Primitive { bounds: Aabb { low, high: low + 3.0 }, index }
            };
            let mut primitives = Vec::from_iter((0..2000).map(primitive));
            let mut nodes = Vec::new();
            build(&mut nodes, &mut primitives, 0, Limits { max_leaf_size: 4, threads });
            (bytemuck::cast_slice::<Node, u32>(&nodes).to_vec(), Vec::from_iter(primitives.iter().map(|it| it.index)))
        };
        assert!(build_with(8) == build_with(1));
    }
}
