//! The scene on the GPU: one arena for its meshes, and a table each of objects, instances, materials and lights.
//!
//! Passes read these and own no geometry, so the commands of a frame follow the kinds of material in a scene and not
//! the number of its objects. An edit is a write to a table, unless it changes the [`WorldLayout`].
//! `glsl/world` has the shaders' side.

mod arena;
mod arena_buffer;
mod cache_layout;
mod cache_shares;
mod camera;
mod changes;
mod colliders;
mod culling;
mod deformation;
mod displacement;
mod draw_order;
mod instance_bvh;
mod layout;
mod light_bins;
mod lights;
mod material_groups;
mod material_table;
mod materials;
mod objects;
mod ray_instances;
mod ray_tables;
mod ray_use;
mod refit;
mod skinning;
mod tables;
mod textures;
mod uniform;

use std::rc::Rc;

use anyhow::Result;
use arena::MeshArena;
pub(crate) use arena::{ArenaBvh, ArenaMesh, POSITION_AND_NORMAL, VERTEX_ATTRIBUTES};
pub(crate) use cache_layout::CACHE_TILE_TEXELS;
pub(crate) use camera::{Camera, Containment, LensPatch, PerView, per_view};
pub(crate) use changes::change_rows;
pub(crate) use colliders::{Colliders, Texel};
pub(crate) use culling::MeshDraw;
pub(crate) use deformation::DeformedBody;
use displacement::Displacement;
pub(crate) use draw_order::{Culling, DrawOrder, Placement};
use glam::DVec3;
pub(crate) use instance_bvh::FocusingBody;
pub(crate) use layout::WorldLayout;
pub(crate) use lights::LightTable;
pub(crate) use material_groups::MaterialGroup;
use material_table::MaterialTable;
pub(crate) use materials::{Mask, air_depth};
pub(crate) use objects::{ObjectPose, WorldObject};
pub(crate) use ray_instances::SHEET_THICKNESS;
use ray_tables::RayTables;
pub(crate) use ray_use::{RayUse, has_neighbours};
use skinning::Skinning;
pub(crate) use tables::FIRST_CACHE_SLOT;
use tables::Tables;
use textures::Textures;
pub(crate) use uniform::{ToUniform, uniform_block};

use crate::assets::LoadedScene;
use crate::gpu::{Access, Commands, DescriptorSet, Frames, RenderPass, Shader, Stage};
use crate::scene::{Quality, Time};

/// A scene's geometry and materials on the device.
pub(crate) struct World {
    pub loaded: Rc<LoadedScene>,
    pub layout: WorldLayout,
    /// One for each object of the loaded scene.
    pub objects: Vec<WorldObject>,
    arena: MeshArena,
    /// `None` if no object is rasterised into the visibility buffer or the shadow map.
    surfaces: Option<Surfaces>,
    /// `None` if no shader declares them.
    rays: Option<RayTables>,
    /// `None` if no clip deforms a mesh.
    skinning: Option<Skinning>,
    /// Where the objects were in the frame before. It is empty until a frame has been drawn.
    last_poses: Vec<ObjectPose>,
    quality: Quality,
}

/// What only opaque objects and shadow casters need.
struct Surfaces {
    tables: Tables,
    materials: MaterialTable,
    textures: Rc<Textures>,
    displacement: Displacement,
}

impl World {
    /// Records the uploads. The textures and the large meshes of an `earlier` world are kept if they are the same.
    pub fn new(
        commands: &mut Commands,
        loaded: Rc<LoadedScene>,
        quality: Quality,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let layout = WorldLayout::new(&loaded, quality);
        let objects = WorldObject::all(&loaded, &layout);
        let arena = MeshArena::upload(commands, &loaded, &layout, earlier.map(|world| (&world.arena, &world.layout)))?;
        let mut surfaces = None;
        if !layout.groups.is_empty() {
            let earlier = earlier.filter(|earlier| earlier.layout.textures == layout.textures);
            let textures = match earlier.and_then(|earlier| earlier.surfaces.as_ref()) {
                Some(earlier) => earlier.textures.clone(),
                None => Rc::new(Textures::upload(commands, &loaded, &layout.textures, quality)?),
            };
            let materials = MaterialTable::new(commands.frames, &layout)?;
            let displacement = Displacement::new(commands, &layout, &objects, &arena, &materials)?;
            let tables = Tables::new(commands, &loaded, &layout, &arena)?;
            surfaces = Some(Surfaces { tables, materials, textures, displacement });
        }
        let rays = RayTables::new(&commands.gpu(), &loaded, &layout, &objects, &arena)?;
        let skinning = Skinning::new(commands, &loaded, &layout, &arena)?;
        let world = Self { loaded, layout, objects, arena, surfaces, rays, skinning, last_poses: Vec::new(), quality };
        world.hand_meshes_to_passes(commands);
        world.refit_displaced(commands);
        Ok(world)
    }

    fn refit_displaced(&self, commands: &mut Commands) {
        if let Some(refit) = self.rays.as_ref().and_then(|rays| rays.refit.as_ref()) {
            let displacement_of = |mesh| refit::displacement_of(&self.loaded, &self.layout, &self.objects, mesh);
            refit.run(commands, &self.arena, displacement_of);
        }
    }

    /// Puts the meshes that clips deform in their pose at `time`. Call it before the frame draws or traces any.
    pub fn skin(&mut self, commands: &mut Commands, time: Time) {
        if let Some(skinning) = &mut self.skinning {
            skinning.pose(commands, &self.loaded, &self.arena, time);
        }
    }

    fn hand_meshes_to_passes(&self, commands: &mut Commands) {
        let mut scopes = Vec::new();
        if self.arena.geometry.is_some() {
            let mut vertices = self.arena.to_first_vertex_readers();
            vertices = match self.layout.has_displacement() {
                true => vertices.src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE),
                false => vertices.src(Stage::COPY, Access::TRANSFER_WRITE),
            };
            scopes.push(vertices);
            scopes.push(self.arena.to_index_readers().src(Stage::COPY, Access::TRANSFER_WRITE));
        }
        let bvhs = self.arena.bvh.iter().flat_map(|bvh| [&bvh.nodes, &bvh.triangles]);
        for buffer in bvhs.chain(self.skinning.iter().flat_map(|skinning| &skinning.uploaded)) {
            let copied = buffer.barrier().src(Stage::COPY, Access::TRANSFER_WRITE);
            scopes.push(copied.dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ));
        }
        if !scopes.is_empty() {
            commands.barrier(
                "world.meshes-to-read",
                "The first frame follows the load without a fence. It assembles triangles from the arena, and its \
                 compute shaders fetch vertices and BVH nodes there.",
                scopes,
            );
        }
    }

    /// Takes an edited scene by writing to the tables. Returns false, and changes nothing, if its structure differs.
    pub fn update(&mut self, commands: &mut Commands, loaded: &Rc<LoadedScene>) -> Result<bool> {
        let layout = WorldLayout::new(loaded, self.quality);
        if !layout.has_structure_of(&self.layout) {
            return Ok(false);
        }
        let objects = WorldObject::all(loaded, &layout);
        if let Some(surfaces) = &mut self.surfaces {
            surfaces.materials.update(commands.frames, &layout);
            surfaces.displacement.update(commands, &layout, &objects, &self.arena, &surfaces.materials)?;
            surfaces.tables.update_instances(commands, loaded, &layout, &self.arena)?;
        }
        if let Some(rays) = &mut self.rays {
            rays.instances.update(loaded, &layout, &objects, &self.arena);
        }
        self.loaded = loaded.clone();
        self.layout = layout;
        self.objects = objects;
        self.refit_displaced(commands);
        Ok(true)
    }

    /// Writes this frame's copy of the material table, if an edit has made it stale.
    pub fn write_materials(&mut self, frames: &mut Frames) {
        if let Some(surfaces) = &mut self.surfaces {
            surfaces.materials.refresh(frames);
        }
    }

    /// Writes the object table of one view, with positions relative to its eye.
    pub fn write_objects(&mut self, frames: &mut Frames, slot: usize, eye: DVec3, poses: &[ObjectPose]) {
        if let Some(surfaces) = &mut self.surfaces {
            surfaces.tables.write_objects(frames, slot, eye, &self.objects, poses, &self.last_poses);
        }
    }

    /// Notes the poses that the next frame's motion counts from.
    pub fn remember_poses(&mut self, poses: &[ObjectPose]) {
        poses.clone_into(&mut self.last_poses);
    }

    /// Forgets the frames that were rehearsed, which wrote none of its tables.
    pub fn forget_frames(&mut self) {
        self.last_poses.clear();
        if let Some(surfaces) = &mut self.surfaces {
            surfaces.materials.mark_stale();
        }
        if let Some(rays) = &mut self.rays {
            rays.instances.mark_stale();
        }
    }

    /// Set 2 of `glsl/world/tables.glsl`, for the view in this slot.
    pub fn table_set(&self, slot: usize) -> &DescriptorSet {
        &self.surfaces().tables.sets[slot]
    }

    /// Makes set 3 for a shader of a material group, with whichever of the group's tables and textures it declares.
    pub fn material_set(&self, shader: &'static Shader, group: usize, frame_slot: usize) -> Result<DescriptorSet> {
        let surfaces = self.surfaces();
        let mut descriptors = surfaces.materials.descriptors(group, frame_slot);
        for binding in &self.layout.groups[group].textures {
            descriptors.push((binding.name, surfaces.textures.descriptor(&binding.texture)));
        }
        DescriptorSet::choosing_from(surfaces.materials.device(), shader, 3, &descriptors)
    }

    /// Binds the arena's vertices and indices, from which every mesh is drawn.
    pub fn bind_meshes(&self, pass: &mut RenderPass) {
        let geometry = self.arena.geometry.as_ref().expect("a world with a rasterised object has geometry");
        pass.bind_mesh(&geometry.vertices, &geometry.indices);
    }

    /// The triangles of an object that is rasterised.
    pub fn mesh(&self, object: usize) -> &ArenaMesh {
        &self.arena.meshes[self.layout.objects[object].mesh.expect("the object is rasterised")]
    }

    fn surfaces(&self) -> &Surfaces {
        self.surfaces.as_ref().expect("a world with a material group has tables")
    }
}
