//! Works out where each part of a scene goes in the arena and in the tables. This is plain data, and needs no device.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::cache_layout::CachePlace;
use super::changes::ChangeRows;
use super::material_groups::{GroupMember, MaterialGroup, MaterialRow, sort_materials};
use super::materials::{Mask, Relief, moss_controls};
use super::ray_use::RayUse;
use super::textures::TextureLayout;
use crate::assets::{LoadedMesh, LoadedScene};
use crate::geometry::RenderMesh;
use crate::geometry::animation::Rig;
use crate::scene::{Material, Quality};

/// A displaced mesh is subdivided up to this many triangles, over all its instances.
const DISPLACED_TRIANGLES: usize = 12_000;

/// A smaller mesh is built again by an edit, which takes about as long as waiting for the frames in flight to copy it.
const MIN_KEPT_TRIANGLES: usize = 20_000;

/// Rays find no more than this many instances, and the triangles of their distinct meshes. Four texels for each such
/// triangle are half of the least that desktop drivers allow a texel buffer.
const MAX_RAY_INSTANCES: usize = 1 << 20;
const MAX_TRACED_TRIANGLES: usize = 1 << 24;

/// Where a scene's objects, meshes, materials and textures go.
pub(crate) struct WorldLayout {
    /// One for each object of the loaded scene.
    pub objects: Vec<ObjectLayout>,
    pub groups: Vec<MaterialGroup>,
    /// The meshes that are rasterised or traced.
    pub(super) meshes: Vec<MeshLayout>,
    pub(super) textures: TextureLayout,
    /// The objects that have a material group, in the order of the instance table. Those that can share a draw follow
    /// each other.
    pub table_order: Vec<usize>,
    pub rays: RayUse,
    /// Objects that play one clip of one model at the same times share its pose. This has the first of each such set.
    pub(super) players: Vec<usize>,
    /// The objects that rays can find, in the order of their table. Clear bodies come first, since a ray has only 16
    /// bits for each one that it is inside of.
    pub(super) ray_order: Vec<usize>,
}

/// One object's places.
#[derive(Clone, Default)]
pub(crate) struct ObjectLayout {
    pub(super) mesh: Option<usize>,
    /// For an object that a clip moves, an index into the layout's `players`.
    pub(super) player: Option<usize>,
    /// `None` for a transmissive body that casts no shadow.
    pub group: Option<usize>,
    /// Its row of its group's material table.
    pub(super) material: u32,
    /// Its rows of the instance table.
    pub instances: Range<u32>,
    /// Its rows of the table of instances that rays can find.
    pub ray_instances: Range<u32>,
    /// `None` unless it is opaque and rays can find it.
    pub cache: Option<CachePlace>,
    /// The most that its material raises its mesh by, in metres at the size that it starts with.
    pub(super) max_relief: f64,
    pub(super) changes: ChangeRows,
}

/// A loaded mesh, compared by its address.
#[derive(Clone)]
pub(super) struct SharedMesh(pub Rc<LoadedMesh>);

impl PartialEq for SharedMesh {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// One mesh of the arena. Objects with the same source share it, unless they displace it differently.
pub(super) struct MeshLayout {
    pub source: SharedMesh,
    pub is_rasterised: bool,
    /// It has a BVH.
    pub is_traced: bool,
    /// It is drawn into the visibility buffer, so each triangle needs a provoking vertex of its own.
    pub is_opaque: bool,
    /// It is drawn in a glTF material.
    pub is_textured: bool,
    pub displacement: Option<MeshDisplacement>,
    /// For a mesh that a clip deforms, an index into the layout's `players`. Such a mesh is not displaced.
    pub player: Option<usize>,
    /// It is a jelly's, which the host deforms.
    pub is_simulated: bool,
    /// The host keeps its triangles, to start particles on them or to pose them for collisions.
    pub is_kept_on_host: bool,
}

pub(super) struct MeshDisplacement {
    /// `None` where only moss raises it.
    pub relief: Option<Relief>,
    /// The first object that has this mesh, whose size and material say how it is displaced.
    pub object: usize,
    pub triangle_budget: usize,
}

/// Two objects share a mesh of the arena if this is equal.
#[derive(PartialEq, Eq, Hash)]
struct MeshKey {
    source: *const LoadedMesh,
    is_rasterised: bool,
    /// The object whose simulation deforms it.
    deformed_by: Option<usize>,
    player: Option<usize>,
    is_opaque: bool,
    is_textured: bool,
    displaced_by: Option<DisplacementKey>,
}

/// Two objects share a pose if this is equal.
#[derive(PartialEq, Eq, Hash)]
struct PlayerKey {
    rig: *const Rig,
    speed_bits: u64,
    start_bits: u64,
    repeats: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct DisplacementKey {
    group: Option<usize>,
    material: u32,
    scale_bits: [u64; 3],
    triangle_budget: usize,
}

impl WorldLayout {
    pub fn new(loaded: &LoadedScene, quality: Quality) -> Self {
        let mut layout = Self {
            objects: vec![ObjectLayout::default(); loaded.scene.objects.len()],
            groups: Vec::new(),
            meshes: Vec::new(),
            rays: RayUse::of(loaded),
            players: Vec::new(),
            ray_order: Vec::new(),
            textures: TextureLayout::new(loaded),
            table_order: Vec::new(),
        };
        for (object, changes) in layout.objects.iter_mut().zip(ChangeRows::all(loaded)) {
            object.changes = changes;
        }
        layout.share_players(loaded);
        let reliefs = layout.group_materials(loaded);
        layout.share_meshes(loaded, &reliefs);
        for surface in loaded.written.layers().filter_map(|(_, layer)| layer.emitter.surface()) {
            for mesh in layout.objects[loaded.parts_of(surface.object as usize)].iter().filter_map(|part| part.mesh) {
                layout.meshes[mesh].is_kept_on_host = true;
            }
        }
        layout.order_instances(loaded);
        if layout.rays.has_bvhs {
            layout.order_ray_instances(loaded);
            layout.place_in_cache(loaded, quality);
        }
        layout
    }

    fn share_players(&mut self, loaded: &LoadedScene) {
        let mut player_indices = HashMap::new();
        for (index, object) in loaded.scene.objects.iter().enumerate() {
            let (Some(motion), Some(animation)) = (&loaded.motions[index], &object.animation) else { continue };
            let key = PlayerKey {
                rig: Rc::as_ptr(&motion.rig),
                speed_bits: animation.speed.to_bits(),
                start_bits: animation.start.to_bits(),
                repeats: animation.repeat,
            };
            self.objects[index].player = Some(*player_indices.entry(key).or_insert_with(|| {
                self.players.push(index);
                self.players.len() - 1
            }));
        }
    }

    /// Sorts the materials into groups, and returns each object's relief.
    fn group_materials(&mut self, loaded: &LoadedScene) -> Vec<Option<Relief>> {
        let members = sort_materials(loaded, &self.textures, |index| self.objects[index].changes.count > 0);
        let mut reliefs = vec![None; self.objects.len()];
        for (key, members) in members {
            let mut group = MaterialGroup::new(key, &members, loaded);
            for GroupMember { object: index, material } in members {
                let moss = moss_controls(loaded.scene.objects[index].moss().as_ref());
                reliefs[index] = material.relief;
                group.has_clearcoat |= material.has_clearcoat;
                let object = &mut self.objects[index];
                object.group = Some(self.groups.len());
                object.material = group.row_of(MaterialRow { controls: material.controls, moss });
                object.max_relief = material.relief.map_or(0.0, |relief| relief.max_height);
            }
            self.textures.used.extend(group.textures.iter().map(|binding| binding.texture.clone()));
            if group.mask == Mask::AlphaTest {
                self.textures.alpha_tested.insert(group.textures[0].texture.clone());
            }
            self.groups.push(group);
        }
        reliefs
    }

    fn share_meshes(&mut self, loaded: &LoadedScene, reliefs: &[Option<Relief>]) {
        let mut mesh_indices = HashMap::new();
        for (index, object) in loaded.scene.objects.iter().enumerate() {
            let source = SharedMesh(loaded.meshes[index].clone());
            let layout = &mut self.objects[index];
            if matches!(object.material, Material::Bubbles(_)) {
                continue;
            }

            let player = layout.player.filter(|_| source.0.mesh.is_deformed());
            let is_rasterised = layout.group.is_some() || object.material.is_rasterised();
            let deformed_by = matches!(object.material, Material::Jelly(_)).then_some(index);
            let is_displaced = layout.group.is_some_and(|group| self.groups[group].is_displaced);
            let triangle_budget = (DISPLACED_TRIANGLES / loaded.instances[index].len()).max(1);
            let is_opaque = object.material.uses_visibility_buffer();
            let is_textured = matches!(object.material, Material::Pbr(_));
            let displaced_by = is_displaced.then(|| DisplacementKey {
                group: layout.group,
                material: layout.material,
                scale_bits: object.starting_scale().to_array().map(f64::to_bits),
                triangle_budget,
            });
            let key = MeshKey {
                source: Rc::as_ptr(&source.0),
                is_rasterised,
                deformed_by,
                player,
                is_opaque,
                is_textured,
                displaced_by,
            };
            layout.mesh = Some(*mesh_indices.entry(key).or_insert_with(|| {
                let displacement = MeshDisplacement { relief: reliefs[index], object: index, triangle_budget };
                let displacement = is_displaced.then_some(displacement);
                self.meshes.push(MeshLayout {
                    source,
                    is_rasterised,
                    is_traced: false,
                    is_opaque,
                    is_textured,
                    displacement,
                    player,
                    is_simulated: deformed_by.is_some(),
                    is_kept_on_host: self.rays.has_colliders && player.is_some(),
                });
                self.meshes.len() - 1
            }));
        }
    }

    fn order_instances(&mut self, loaded: &LoadedScene) {
        self.table_order = (0..self.objects.len()).filter(|index| self.objects[*index].group.is_some()).collect();
        self.table_order.sort_by_key(|index| (self.objects[*index].group, self.objects[*index].mesh));
        let mut next_row = 0;
        for &index in &self.table_order {
            let end = next_row + loaded.instances[index].len() as u32;
            self.objects[index].instances = next_row..end;
            next_row = end;
        }
    }

    /// An object that would pass a limit is left out, so it is drawn but casts no traced shadow and is not reflected.
    fn order_ray_instances(&mut self, loaded: &LoadedScene) {
        let is_clear = |index: &usize| loaded.scene.objects[*index].material.is_clear();
        let mut candidates: Vec<usize> = (0..self.objects.len()).collect();
        candidates.sort_by_key(|index| !is_clear(index));
        let mut instance_count = 0;
        let mut triangle_count = 0;
        for index in candidates {
            let Some(mesh) = self.objects[index].mesh.map(|mesh| &mut self.meshes[mesh]) else { continue };
            let instances = instance_count + loaded.instances[index].len();
            let triangles = triangle_count + if mesh.is_traced { 0 } else { mesh.triangle_count() };
            if !is_clear(&index) && (instances > MAX_RAY_INSTANCES || triangles > MAX_TRACED_TRIANGLES) {
                continue;
            }
            mesh.is_traced = true;
            self.objects[index].ray_instances = instance_count as u32..instances as u32;
            self.ray_order.push(index);
            instance_count = instances;
            triangle_count = triangles;
        }
    }

    /// Whether the buffers, the textures and the pipelines that were made for `other` also suit this layout.
    pub(super) fn has_structure_of(&self, other: &Self) -> bool {
        fn all_match<T>(ours: &[T], theirs: &[T], matches: impl Fn(&T, &T) -> bool) -> bool {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| matches(a, b))
        }
        let same_places = |a: &ObjectLayout, b: &ObjectLayout| {
            let same_rows = a.instances == b.instances && a.ray_instances == b.ray_instances;
            a.mesh == b.mesh && a.group == b.group && a.player == b.player && same_rows && a.cache == b.cache
        };
        let same_pipeline = |a: &MaterialGroup, b: &MaterialGroup| {
            let same_shader = a.pass == b.pass && a.shading_constants() == b.shading_constants();
            let same_mask = a.mask == b.mask && a.dissolves == b.dissolves;
            same_shader && same_mask && a.is_only_a_shadow == b.is_only_a_shadow && a.textures == b.textures
        };
        let same_mesh = |a: &MeshLayout, b: &MeshLayout| {
            let same_uses = a.is_rasterised == b.is_rasterised && a.is_opaque == b.is_opaque;
            let same_uses = same_uses && a.is_kept_on_host == b.is_kept_on_host;
            a.source == b.source && same_uses && a.triangle_budget() == b.triangle_budget()
        };
        all_match(&self.objects, &other.objects, same_places)
            && all_match(&self.groups, &other.groups, same_pipeline)
            && all_match(&self.meshes, &other.meshes, same_mesh)
            && self.rays == other.rays
            && self.textures == other.textures
    }

    /// The indices of the meshes, in the order in which they lie in the arena. Those that an edit keeps come first, so
    /// that no other moves them, and those that frames deform come last.
    pub(super) fn arena_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.meshes.len()).collect();
        order.sort_by_key(|index| (!self.meshes[*index].is_rigid(), !self.meshes[*index].is_worth_keeping()));
        order
    }

    /// The indices in `earlier` of the meshes with which both arenas start.
    pub(super) fn meshes_kept_from(&self, earlier: &Self) -> impl Iterator<Item = usize> {
        let pairs = self.arena_order().into_iter().zip(earlier.arena_order());
        pairs
            .map_while(|(ours, theirs)| self.meshes[ours].can_be_copied_from(&earlier.meshes[theirs]).then_some(theirs))
    }

    pub fn has_opaque_objects(&self) -> bool {
        self.groups.iter().any(|group| !group.is_only_a_shadow)
    }

    /// The material pass of opaque objects does, and so does the refit of a deformed mesh.
    pub(super) fn fetches_vertices_in_compute(&self) -> bool {
        self.has_opaque_objects() || self.meshes.iter().any(|mesh| mesh.player.is_some() && mesh.is_traced)
    }

    pub(super) fn has_displacement(&self) -> bool {
        self.groups.iter().any(|group| group.is_displaced)
    }
}

impl MeshLayout {
    /// Whether its BVH stays the same from frame to frame.
    pub fn is_rigid(&self) -> bool {
        self.player.is_none() && !self.is_simulated
    }

    /// Whether it is slow to build, and is on the device just as the host built it, in one piece.
    fn is_worth_keeping(&self) -> bool {
        let is_plain = self.is_rigid() && self.displacement.is_none() && self.source.0.mesh.second_uvs.is_empty();
        is_plain && self.triangle_count() >= MIN_KEPT_TRIANGLES
    }

    fn can_be_copied_from(&self, other: &Self) -> bool {
        let uses =
            |mesh: &Self| [mesh.is_rasterised, mesh.is_traced, mesh.is_opaque, mesh.is_textured, mesh.is_kept_on_host];
        self.is_worth_keeping() && other.is_worth_keeping() && self.source == other.source && uses(self) == uses(other)
    }

    /// The number of its triangles in the arena.
    pub fn triangle_count(&self) -> usize {
        let source = &self.source.0;
        let mut count = RenderMesh::unsubdivided_count(&source.mesh, &source.surface);
        while 4 * count <= self.triangle_budget() {
            count *= 4;
        }
        count
    }

    /// The triangles that it may be subdivided into, or zero if it is not displaced.
    pub fn triangle_budget(&self) -> usize {
        self.displacement.as_ref().map_or(0, |displacement| displacement.triangle_budget)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::scene::Scene;

    fn scene(objects: &str) -> Scene {
        Scene::parse(&format!("Scene(objects: [{objects}])"), "test").unwrap()
    }

    fn load(objects: &str) -> LoadedScene {
        LoadedScene::new("test", scene(objects), Path::new("")).unwrap()
    }

    const RED: &str = r##"(mesh: Cube, material: Lit(color: "#ff0000")),"##;
    const BLUE: &str = r##"(mesh: Cube, material: Lit(color: "#0000ff")),"##;
    const WOOD: &str = "(mesh: Cube, material: Walnut()),";

    #[test]
    fn equal_meshes_and_materials_are_shared_and_a_kind_is_one_group() {
        let layout = WorldLayout::new(&load(&[RED, WOOD, BLUE, RED, "(mesh: Cube),"].concat()), Quality::Low);
        assert_eq!(Vec::from_iter(layout.meshes.iter().map(|mesh| mesh.is_rasterised)), [true, false]);
        assert_eq!(layout.ray_order, [4, 0, 1, 2, 3]);
        let groups = layout.groups.iter().map(|group| (group.pass, group.rows.len(), group.capacity));
        assert_eq!(Vec::from_iter(groups), [("opaque.lit", 2, 3), ("opaque.wood", 1, 1)]);
        assert_eq!(layout.table_order, [0, 2, 3, 1]);
        assert_eq!(layout.objects[0].material, layout.objects[3].material);
    }

    #[test]
    fn an_edited_colour_keeps_the_structure_and_another_kind_does_not() {
        let loaded = load(&[RED, RED].concat());
        let after =
            |objects: [&str; 2]| WorldLayout::new(&loaded.edited(scene(&objects.concat())).unwrap(), Quality::Low);
        assert!(after([RED, BLUE]).has_structure_of(&WorldLayout::new(&loaded, Quality::Low)));
        assert!(!after([RED, WOOD]).has_structure_of(&WorldLayout::new(&loaded, Quality::Low)));
    }
}
