//! Skins and morphs the meshes that a clip deforms, in each frame, and refits their BVHs.
//!
//! The posed vertices take the place of the last frame's in the arena. So every pass that draws or traces a mesh sees
//! the pose, and none needs to know of animation.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3};

use super::arena::MeshArena;
use super::arena_buffer::ArenaBuffer;
use super::layout::WorldLayout;
use super::objects::pose_of_clip;
use super::refit::{Refit, Subtrees};
use crate::assets::LoadedScene;
use crate::geometry::animation::{BindMesh, Rig};
use crate::gpu::blocks::{ArenaVertex, RefitPush, SkinPush};
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Descriptor, DescriptorSet, Device, Format, Memory, PerFrame, Pipeline,
    Stage, TexelView, Workload, per_frame, shaders,
};
use crate::scene::Time;

/// The three rows of a transform.
type JointRow = [[f32; 4]; 3];

pub(super) struct Skinning {
    pipeline: Pipeline,
    players: Vec<Player>,
    /// The tables that are copied at load, and only read after that.
    pub uploaded: Vec<Buffer>,
    /// `None` if no deformed mesh has a BVH.
    refit: Option<Refit>,
}

/// One playing of one clip, with the meshes that it deforms.
struct Player {
    /// The first object that plays it.
    object: usize,
    /// The joints lead to coordinates that count from here, so a model far from its origin loses no precision.
    origin: DVec3,
    /// The host writes these directly, so there is a copy for each frame in flight and they need no barrier.
    poses: PerFrame<PoseTables>,
    dispatches: Vec<SkinDispatch>,
}

struct PoseTables {
    joints: Buffer,
    morph_weights: Buffer,
    /// Set 2 of `glsl/world/skin.comp`.
    set: DescriptorSet,
}

struct SkinDispatch {
    /// Set 1 of `glsl/world/skin.comp`.
    set: DescriptorSet,
    push: SkinPush,
    steps_each: u64,
}

/// A bind mesh on the device.
struct BindTables {
    vertices: TexelView,
    influences: TexelView,
    morph_offsets: TexelView,
}

impl Skinning {
    /// Records the uploads. Returns `None` if no mesh is deformed.
    pub fn new(
        commands: &mut Commands,
        loaded: &LoadedScene,
        layout: &WorldLayout,
        arena: &MeshArena,
    ) -> Result<Option<Self>> {
        if !layout.meshes.iter().any(|mesh| mesh.player.is_some()) {
            return Ok(None);
        }
        let device = commands.gpu();
        let mut skinning = Self {
            pipeline: Pipeline::compute(&device, &shaders::WORLD_SKIN_COMP)?,
            players: Vec::new(),
            uploaded: Vec::new(),
            refit: Refit::new(&device, layout, arena, |mesh| mesh.player.is_some(), Subtrees::FOR_EVERY_FRAME)?,
        };
        let bindings = skinning.upload(commands, "world.bindings", &arena.bindings, Format::R32G32B32A32_UINT)?;

        let mut tables_by_rig: HashMap<*const Rig, BindTables> = HashMap::new();
        let mut player_indices = HashMap::new();
        for (mesh, placed) in layout.meshes.iter().zip(&arena.meshes) {
            let Some(player) = mesh.player else { continue };
            let object = layout.players[player];
            let rig = &loaded.motions[object].as_ref().expect("the object plays a clip").rig;
            let source = &mesh.source.0.mesh;
            let tables = match tables_by_rig.entry(Rc::as_ptr(rig)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(skinning.upload_bind_mesh(commands, &rig.bind_mesh)?),
            };
            let index = *player_indices.entry(player).or_insert(skinning.players.len());
            if index == skinning.players.len() {
                let poses = per_frame(|slot| PoseTables::new(&device, &skinning.pipeline, rig, tables, slot))?;
                skinning.players.push(Player { object, origin: source.sphere.centre, poses, dispatches: Vec::new() });
            }

            let player = &mut skinning.players[index];
            for vertices in placed.vertex_batches() {
                let push = SkinPush {
                    centre: (source.sphere.centre - player.origin).as_vec3(),
                    inverse_radius: source.sphere.radius.recip() as f32,
                    first_binding: placed.first_binding + (vertices.start as u32 - placed.vertices.start),
                    vertex_count: vertices.len() as u32,
                };
                let descriptors = [
                    ("vertices", Descriptor::Buffer(arena.vertices().slice::<ArenaVertex>(vertices))),
                    ("bindings", Descriptor::Texels(&bindings)),
                ];
                let set = skinning.pipeline.set(1, &descriptors)?;
                let steps_each = steps_per_vertex(&rig.bind_mesh, &source.bind_vertices);
                player.dispatches.push(SkinDispatch { set, push, steps_each });
            }
        }
        Ok(Some(skinning))
    }

    fn upload_bind_mesh(&mut self, commands: &mut Commands, mesh: &BindMesh) -> Result<BindTables> {
        let four_words = Format::R32G32B32A32_UINT;
        Ok(BindTables {
            vertices: self.upload(commands, "world.bind-vertices", &mesh.vertices, four_words)?,
            influences: self.upload(commands, "world.influences", &mesh.influences, Format::R32G32_UINT)?,
            morph_offsets: self.upload(commands, "world.morph-offsets", &mesh.morph_offsets, four_words)?,
        })
    }

    fn upload<T: Pod>(&mut self, commands: &mut Commands, name: &str, rows: &[T], format: Format) -> Result<TexelView> {
        let buffer =
            ArenaBuffer::of(rows.to_vec()).upload(commands, name, BufferUsage::empty(), Memory::Device, None)?;
        let view = TexelView::new(buffer.whole(), format)?;
        self.uploaded.push(buffer);
        Ok(view)
    }

    /// Leaves the vertices ready to be drawn, and the BVHs ready to be traced.
    pub fn pose(&mut self, commands: &mut Commands, loaded: &LoadedScene, arena: &MeshArena, time: Time) {
        let slot = commands.frames.slot();
        for player in &mut self.players {
            let pose = pose_of_clip(loaded, player.object, time);
            let joints: Vec<_> = pose.joints.iter().map(|joint| joint_row(*joint, player.origin)).collect();
            commands.frames.write(&mut player.poses[slot].joints, &joints);
            commands.frames.write(&mut player.poses[slot].morph_weights, &pose.morph_weights);
        }

        commands.barrier(
            "world.before-skin",
            "The skinning overwrites vertices that the frame before may still be drawing.",
            [arena
                .vertices()
                .barrier()
                .src(arena.vertex_readers(), Access::NONE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)],
        );
        // The meshes have ranges of their own, so their dispatches need no barriers between them.
        commands.compute_pass("world.skin", |pass| {
            for player in &self.players {
                for SkinDispatch { set, push, steps_each } in &player.dispatches {
                    let workload = Workload::row(push.vertex_count, *steps_each);
                    pass.dispatch(&self.pipeline, &[set, &player.poses[slot].set], push, workload);
                }
            }
        });
        commands.barrier(
            "world.skin-to-read",
            "This frame assembles triangles from the posed vertices, and its refit and its material pass fetch them.",
            [arena.to_vertex_readers().src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)],
        );
        if let Some(refit) = &self.refit {
            refit.run(commands, arena, |_| RefitPush::zeroed());
        }
    }
}

impl PoseTables {
    fn new(device: &Rc<Device>, pipeline: &Pipeline, rig: &Rig, tables: &BindTables, slot: usize) -> Result<Self> {
        let buffer = |name: &str, bytes| {
            Buffer::new(device, &format!("{name}[{slot}]"), bytes, BufferUsage::UNIFORM_TEXEL_BUFFER, Memory::Upload)
        };
        let joints = buffer("world.joints", rig.joints.len() * size_of::<JointRow>())?;
        let morph_weights = buffer("world.morph-weights", rig.morph_weights.len().max(1) * size_of::<[f32; 4]>())?;
        let descriptors = [
            ("bind_vertices", Descriptor::Texels(&tables.vertices)),
            ("influences", Descriptor::Texels(&tables.influences)),
            ("morph_offsets", Descriptor::Texels(&tables.morph_offsets)),
            ("joints", Descriptor::Texels(&TexelView::new(joints.whole(), Format::R32G32B32A32_UINT)?)),
            ("morph_weights", Descriptor::Texels(&TexelView::new(morph_weights.whole(), Format::R32_UINT)?)),
        ];
        Ok(Self { set: pipeline.set(2, &descriptors)?, joints, morph_weights })
    }
}

fn joint_row(joint: DAffine3, origin: DVec3) -> JointRow {
    let translation = joint.translation - origin;
    [0, 1, 2].map(|axis| joint.matrix3.row(axis).extend(translation[axis]).as_vec4().to_array())
}

/// An estimate of the work for the mean vertex. One that is shaded flat poses all three corners of its triangle.
fn steps_per_vertex(mesh: &BindMesh, vertices: &[u32]) -> u64 {
    let fetches = |index: &u32| {
        let vertex = &mesh.vertices[*index as usize];
        4 * (1 + u64::from(vertex.influence_count) + u64::from(vertex.morph_offset_count))
    };
    3 * vertices.iter().map(fetches).sum::<u64>() / vertices.len() as u64
}
