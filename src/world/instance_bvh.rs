//! The BVH over a scene's instances, which is the top level of the two that a ray walks.
//!
//! The host builds it for time 0, and refits it in each frame in which something moves. So a frame does not depend on
//! those before it. Its positions count from an anchor, the camera's first target, so it serves every view.

use std::rc::Rc;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec3};

use super::arena::MeshArena;
use super::layout::WorldLayout;
use super::objects::{ObjectPose, WorldObject, half_extent_in_ball};
use super::ray_instances::{Flags, RayInstanceRow, RowSources};
use super::ray_use::starting_pose;
use crate::assets::LoadedScene;
use crate::geometry::tree::{Aabb, Node, Tree};
use crate::geometry::{Mesh, Sphere};
use crate::gpu::{Buffer, BufferUsage, Descriptor, Device, Format, Frames, Memory, PerFrame, TexelView, per_frame};
use crate::scene::Material;

/// The host writes the tables directly, so there is a copy for each frame in flight and they need no barrier.
pub(super) struct InstanceBvh {
    tables: HostTables,
    copies: PerFrame<TableCopy>,
}

struct HostTables {
    anchor: DVec3,
    rows: Vec<RayInstanceRow>,
    boxes: Vec<Aabb>,
    /// Each instance's box in its own unit ball.
    local_boxes: Vec<Aabb>,
    /// `None` in a scene whose objects have no BVHs.
    tree: Option<Tree>,
    /// The objects that are animated or simulated.
    moving: Vec<usize>,
    /// The instances that photons are sent at.
    focusing: Vec<InstanceOfObject>,
}

struct InstanceOfObject {
    object: usize,
    /// Its index among that object's instances.
    instance: usize,
}

/// A clear body that photons are sent at.
pub(crate) struct FocusingBody {
    /// Its index among the instances that rays find.
    pub instance: u32,
    pub bounds: Sphere,
}

struct TableCopy {
    nodes: Buffer,
    rows: Buffer,
    node_view: TexelView,
    row_view: TexelView,
    is_stale: bool,
}

impl InstanceBvh {
    pub fn new(
        device: &Rc<Device>,
        loaded: &LoadedScene,
        layout: &WorldLayout,
        objects: &[WorldObject],
        arena: &MeshArena,
    ) -> Result<Self> {
        let tables = HostTables::new(loaded, layout, objects, arena);
        let copies = per_frame(|slot| {
            let buffer = |name: &str, bytes| {
                Buffer::new(
                    device,
                    &format!("{name}[{slot}]"),
                    bytes,
                    BufferUsage::UNIFORM_TEXEL_BUFFER,
                    Memory::Upload,
                )
            };
            // Each leaf has one instance, so an edit that keeps the instances keeps the number of nodes.
            let nodes = buffer("world.instance-bvh", (2 * tables.rows.len() - 1) * size_of::<Node>())?;
            let rows = buffer("world.ray-instances", size_of_val(&tables.rows[..]))?;
            let view = |buffer: &Buffer| TexelView::new(buffer.whole(), Format::R32G32B32A32_UINT);
            Ok(TableCopy { node_view: view(&nodes)?, row_view: view(&rows)?, nodes, rows, is_stale: true })
        })?;
        Ok(Self { tables, copies })
    }

    /// Takes an edited scene with the same structure.
    pub fn update(&mut self, loaded: &LoadedScene, layout: &WorldLayout, objects: &[WorldObject], arena: &MeshArena) {
        self.tables = HostTables::new(loaded, layout, objects, arena);
        self.mark_stale();
    }

    /// Has each frame in flight write its copy again.
    pub fn mark_stale(&mut self) {
        for copy in &mut self.copies {
            copy.is_stale = true;
        }
    }

    /// Refits the tree to the objects that move, and brings this frame's copy up to date.
    pub fn write(&mut self, frames: &mut Frames, loaded: &LoadedScene, layout: &WorldLayout, poses: &[ObjectPose]) {
        let copy = &mut self.copies[frames.slot()];
        if !std::mem::take(&mut copy.is_stale) && self.tables.moving.is_empty() {
            return;
        }
        let tables = &mut self.tables;
        for object in tables.moving.clone() {
            tables.place(loaded, layout, object, &poses[object]);
        }
        if let Some(tree) = &mut tables.tree {
            tree.refit(|index| tables.boxes[index]);
        }
        frames.write(&mut copy.nodes, &tables.nodes());
        frames.write(&mut copy.rows, &tables.rows);
    }

    pub fn descriptors(&self, frame_slot: usize) -> [(&'static str, Descriptor<'_>); 2] {
        let copy = &self.copies[frame_slot];
        [("instance_nodes", Descriptor::Texels(&copy.node_view)), ("ray_instances", Descriptor::Texels(&copy.row_view))]
    }

    pub fn anchor(&self) -> DVec3 {
        self.tables.anchor
    }

    /// Whether another instance, or what lies under `floor_height`, may reach into the instance of this row.
    /// A body that only touches another does not count.
    pub fn may_be_entered(&self, row: usize, mesh: &Mesh, floor_height: Option<f64>) -> bool {
        const MAX_VERTICES: usize = 4096;
        const SHRUNK: f32 = 0.995;
        let HostTables { anchor, rows, local_boxes, tree, .. } = &self.tables;
        let half_extent = mesh.half_extent().as_vec3();
        let corner =
            |index: u32| half_extent * Vec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
        let corners: Vec<Vec3> = (0..8).map(corner).collect();
        let hull = if mesh.positions.len() <= MAX_VERTICES { &mesh.positions } else { &corners };
        let bounds_in = |space: Affine3A| {
            let transform = space * rows[row].to_mesh().inverse();
            Aabb::round(hull.iter().map(|point| transform.transform_point3a((SHRUNK * point).into())))
        };

        let bounds = bounds_in(Affine3A::IDENTITY);
        let is_sunk = floor_height.is_some_and(|height| f64::from(bounds.low.y) < height - anchor.y);
        let overlaps = |other: usize| other != row && bounds_in(rows[other].to_mesh()).overlaps(local_boxes[other]);
        is_sunk || tree.as_ref().is_some_and(|tree| tree.any_near(bounds, overlaps))
    }

    pub fn focusing_bodies(
        &self,
        loaded: &LoadedScene,
        layout: &WorldLayout,
        poses: &[ObjectPose],
    ) -> Vec<FocusingBody> {
        let body = |&InstanceOfObject { object, instance }: &InstanceOfObject| FocusingBody {
            instance: layout.objects[object].ray_instances.start + instance as u32,
            bounds: Sphere::UNIT.transformed(ball_of(loaded, object, instance, &poses[object])),
        };
        self.tables.focusing.iter().map(body).collect()
    }
}

impl HostTables {
    fn new(loaded: &LoadedScene, layout: &WorldLayout, objects: &[WorldObject], arena: &MeshArena) -> Self {
        let sources = RowSources { loaded, layout, arena, starting_pose: starting_pose(loaded) };
        // An empty table still has a row, which is in no category.
        let count = layout.ray_order.last().map_or(1, |last| layout.objects[*last].ray_instances.end as usize);
        let mut tables = Self {
            anchor: sources.starting_pose.target,
            rows: vec![RayInstanceRow::zeroed(); count],
            boxes: vec![Aabb::EMPTY; count],
            local_boxes: vec![Aabb::EMPTY; count],
            tree: None,
            moving: Vec::new(),
            focusing: Vec::new(),
        };
        let poses = ObjectPose::all_as_loaded(objects, loaded);
        for &object in &layout.ray_order {
            let first_row = layout.objects[object].ray_instances.start as usize;
            for (instance, placed) in loaded.instances[object].iter().enumerate() {
                let row = RayInstanceRow::new(&sources, object, placed);
                if row.flags & Flags::FOCUSES_LIGHT != 0 {
                    tables.focusing.push(InstanceOfObject { object, instance });
                }
                tables.rows[first_row + instance] = row;
            }
            tables.place(loaded, layout, object, &poses[object]);
            if objects[object].is_animated() || matches!(loaded.scene.objects[object].material, Material::Jelly(_)) {
                tables.moving.push(object);
            }
        }
        tables.tree = (!layout.ray_order.is_empty()).then(|| Tree::new(tables.boxes.iter().copied(), 1));
        tables
    }

    /// Writes the transforms and the boxes of one object's instances.
    fn place(&mut self, loaded: &LoadedScene, layout: &WorldLayout, object: usize, pose: &ObjectPose) {
        let half_extent = half_extent_in_ball(loaded, object);
        for (instance, row) in layout.objects[object].ray_instances.clone().enumerate() {
            let ball = DAffine3::from_translation(-self.anchor) * ball_of(loaded, object, instance, pose);
            self.rows[row as usize].place(ball);
            let local_reach = half_extent + pose.max_displacement / shortest_axis(ball.matrix3);
            self.local_boxes[row as usize] = Aabb { low: -local_reach.as_vec3a(), high: local_reach.as_vec3a() };
            self.boxes[row as usize] = box_round(ball, half_extent, pose);
        }
    }

    /// The nodes as the shaders read them: a leaf links to its row, and each node has the categories that lie under it.
    fn nodes(&self) -> Vec<Node> {
        let Some(tree) = &self.tree else { return vec![Node::zeroed()] };
        let mut nodes = tree.nodes.clone();
        for index in (0..nodes.len()).rev() {
            if let Some([left, right]) = tree.children(index) {
                nodes[index].count = (nodes[left].count | nodes[right].count) & Flags::CATEGORIES << 8;
            } else {
                let row = tree.members(index)[0];
                nodes[index].link = row;
                nodes[index].count |= (self.rows[row as usize].flags & Flags::CATEGORIES) << 8;
            }
        }
        nodes
    }
}

/// From the unit ball of an instance's mesh to the world.
pub(super) fn ball_of(loaded: &LoadedScene, object: usize, instance: usize, pose: &ObjectPose) -> DAffine3 {
    pose.placement * loaded.instances[object][instance].transform * loaded.meshes[object].mesh.placement()
}

/// The box round an instance whose mesh has this `half_extent` in its unit `ball`.
pub(super) fn box_round(ball: DAffine3, half_extent: DVec3, pose: &ObjectPose) -> Aabb {
    let reach = ball.matrix3.abs() * half_extent + pose.max_displacement;
    // The padding is for the rounding of the box, and of a ray.
    let padded = reach + 2e-5 * (reach + ball.translation.abs()).max_element();
    Aabb { low: (ball.translation - padded).as_vec3a(), high: (ball.translation + padded).as_vec3a() }
}

fn shortest_axis(linear: DMat3) -> f64 {
    linear.x_axis.length().min(linear.y_axis.length()).min(linear.z_axis.length())
}
