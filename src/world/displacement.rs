//! Raises the vertices of meshes whose material has relief or moss. The heights are stored in the arena.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::Result;
use glam::DVec3;

use super::WorldObject;
use super::arena::{ArenaMesh, MeshArena};
use super::layout::WorldLayout;
use super::material_groups::MaterialRow;
use super::material_table::MaterialTable;
use crate::gpu::blocks::{ArenaVertex, DisplacePush};
use crate::gpu::{
    Access, Commands, ComputePass, Constants, Descriptor, DescriptorSet, Pipeline, STORAGE_READ_WRITE, Stage, Workload,
    shaders,
};

/// An estimate of the work for one vertex, which is a few sums of noise.
const STEPS_PER_VERTEX: u64 = 128;

pub(super) struct Displacement {
    /// By the index of the material group.
    pipelines: BTreeMap<usize, Pipeline>,
    /// What each mesh of the arena was last displaced by.
    inputs: Vec<Option<Inputs>>,
}

/// All that a mesh's heights depend on.
#[derive(PartialEq)]
struct Inputs {
    group: usize,
    material: MaterialRow,
    push: DisplacePush,
}

impl Displacement {
    /// Displaces the meshes that have just been copied into the arena.
    pub fn new(
        commands: &mut Commands,
        layout: &WorldLayout,
        objects: &[WorldObject],
        arena: &MeshArena,
        materials: &MaterialTable,
    ) -> Result<Self> {
        let mut pipelines = BTreeMap::new();
        for displacement in layout.meshes.iter().filter_map(|mesh| mesh.displacement.as_ref()) {
            let group = layout.objects[displacement.object].group.expect("a displaced object has a group");
            if let Entry::Vacant(entry) = pipelines.entry(group) {
                let shader = displacement.relief.map_or(&shaders::WORLD_DISPLACE_MOSS_COMP, |relief| relief.shader);
                let constants = Constants::default().with("MOSS", layout.groups[group].moss as u32);
                entry.insert(Pipeline::specialized(&commands.gpu(), shader, &constants)?);
            }
        }
        let displacement = Self { pipelines, inputs: all_inputs(layout, objects, arena) };
        let meshes: Vec<_> = (0..layout.meshes.len()).filter(|mesh| displacement.inputs[*mesh].is_some()).collect();
        if !meshes.is_empty() {
            commands.barrier(
                "world.upload-to-displace",
                "The displacement reads each vertex that the copy wrote, and stores its heights into it.",
                [arena
                    .vertices()
                    .barrier()
                    .src(Stage::COPY, Access::TRANSFER_WRITE)
                    .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE)],
            );
            displacement.displace(commands, &meshes, arena, materials)?;
        }
        Ok(displacement)
    }

    /// Displaces again the meshes whose material or size an edit has changed.
    pub fn update(
        &mut self,
        commands: &mut Commands,
        layout: &WorldLayout,
        objects: &[WorldObject],
        arena: &MeshArena,
        materials: &MaterialTable,
    ) -> Result<()> {
        let inputs = all_inputs(layout, objects, arena);
        let meshes: Vec<_> = (0..inputs.len()).filter(|mesh| inputs[*mesh] != self.inputs[*mesh]).collect();
        self.inputs = inputs;
        if meshes.is_empty() {
            return Ok(());
        }
        commands.barrier(
            "world.reuse-vertices",
            "An edit stores new heights into vertices that the frame before may still be drawing.",
            [arena
                .vertices()
                .barrier()
                .src(arena.vertex_readers(), Access::NONE)
                .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE)],
        );
        self.displace(commands, &meshes, arena, materials)?;
        commands.barrier(
            "world.displace-to-read",
            "The next frame assembles triangles from the new heights, and its material pass fetches them.",
            [arena.to_first_vertex_readers().src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)],
        );
        Ok(())
    }

    /// The meshes have ranges of their own, so their dispatches need no barriers between them.
    fn displace(
        &self,
        commands: &mut Commands,
        meshes: &[usize],
        arena: &MeshArena,
        materials: &MaterialTable,
    ) -> Result<()> {
        let device = commands.gpu();
        let mut pass = ComputePass::default();
        for &mesh in meshes {
            let inputs = self.inputs[mesh].as_ref().expect("the mesh is displaced");
            let pipeline = &self.pipelines[&inputs.group];
            let tables = materials.descriptors(inputs.group, commands.frames.slot());
            let material_set = DescriptorSet::choosing_from(&device, pipeline.shader(), 3, &tables)?;
            for vertices in arena.meshes[mesh].vertex_batches() {
                let vertex_count = vertices.len() as u32;
                let range = arena.vertices().slice::<ArenaVertex>(vertices);
                let vertex_set = pipeline.set(1, &[("vertices", Descriptor::Buffer(range))])?;
                let push = DisplacePush { vertex_count, ..inputs.push };
                pass.dispatch(
                    pipeline,
                    &[&vertex_set, &material_set],
                    &push,
                    Workload::row(vertex_count, STEPS_PER_VERTEX),
                );
            }
        }
        commands.compute_pass("world.displace", |list| *list = pass);
        Ok(())
    }
}

fn all_inputs(layout: &WorldLayout, objects: &[WorldObject], arena: &MeshArena) -> Vec<Option<Inputs>> {
    let inputs = |(index, mesh): (usize, &ArenaMesh)| {
        let object_index = layout.meshes[index].displacement.as_ref()?.object;
        let object = &objects[object_index];
        let group = layout.objects[object_index].group?;
        let push = DisplacePush {
            to_model: object.to_model.as_vec3(),
            half_size: object.half_size.as_vec3(),
            material: object.material,
            vertex_count: 0,
            spacing: vertex_spacing(mesh, object.to_model),
        };
        Some(Inputs { group, material: layout.groups[group].rows[object.material as usize].clone(), push })
    };
    arena.meshes.iter().enumerate().map(inputs).collect()
}

/// The side of the square that two triangles of the mean area make, in metres.
fn vertex_spacing(mesh: &ArenaMesh, to_model: DVec3) -> f32 {
    // Scaling a triangle scales each component of its area vector by the two other factors.
    let area_scale = DVec3::new(to_model.y * to_model.z, to_model.z * to_model.x, to_model.x * to_model.y);
    let total: f64 = mesh.areas.iter().map(|area| (area.as_dvec3() * area_scale).length()).sum();
    (2.0 * total / mesh.areas.len() as f64).sqrt() as f32
}
