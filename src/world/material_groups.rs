//! Sorts a scene's materials into the groups that one dispatch can shade.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::materials::{Mask, MeshSize, SurfaceMaterial, TextureBinding, moss_bindings};
use super::textures::TextureLayout;
use crate::assets::LoadedScene;
use crate::gpu::blocks::MossControls;
use crate::gpu::{Constants, Shader};
use crate::scene::{Material, Object};

/// Materials that one dispatch shades, since they have the same shader, constants and textures.
pub(crate) struct MaterialGroup {
    /// The name of its pass.
    pub pass: &'static str,
    pub shader: &'static Shader,
    pub mask: Mask,
    pub is_displaced: bool,
    /// Its objects have `changes`.
    is_changing: bool,
    /// One of those cuts holes into them.
    pub dissolves: bool,
    /// Its meshes are deformed, and its pattern follows their vertices.
    has_rest_positions: bool,
    /// Its objects are transmissive bodies, which are in the tables only for their shadows.
    pub is_only_a_shadow: bool,
    /// Its objects show what is behind them.
    pub is_blended: bool,
    pub has_clearcoat: bool,
    /// One of its objects, whose material has the diagnostic views of them all.
    pub first_object: usize,
    pub(super) textures: Vec<TextureBinding>,
    pub(super) moss: MossMode,
    /// Its distinct materials.
    pub(super) rows: Vec<MaterialRow>,
    /// Its table has a row for each of its objects, so that an edit can part two that shared a material.
    pub(super) capacity: usize,
    constants: Constants,
    row_indices: HashMap<Vec<u8>, u32>,
}

/// `MOSS` in `glsl/world/moss.glsl`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MossMode {
    None,
    OnGround,
    OnModel,
}

#[derive(Clone, PartialEq)]
pub(super) struct MaterialRow {
    pub controls: Vec<u8>,
    pub moss: MossControls,
}

/// What the materials of a group have in common. The mask comes first, so that draws with one pipeline are neighbours.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct GroupKey {
    mask: Mask,
    dissolves: bool,
    is_changing: bool,
    moss: MossMode,
    is_only_a_shadow: bool,
    has_rest_positions: bool,
    pass: &'static str,
    constants: Constants,
    textures: Vec<TextureBinding>,
}

/// One object of a group.
pub(super) struct GroupMember {
    /// Its index among the scene's objects.
    pub object: usize,
    pub material: SurfaceMaterial,
}

/// The members of each group. `is_changing` tells of an object whether it has rows of `changes`.
pub(super) fn sort_materials(
    loaded: &LoadedScene,
    textures: &TextureLayout,
    is_changing: impl Fn(usize) -> bool,
) -> BTreeMap<GroupKey, Vec<GroupMember>> {
    let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let casters: HashSet<usize> = loaded.scene.shadow_map_casters().collect();
    let casts_shadows = loaded.scene.casts_shadows();
    for (index, object) in loaded.scene.objects.iter().enumerate() {
        let is_only_a_shadow = !object.material.uses_visibility_buffer();
        if is_only_a_shadow && !(casts_shadows && casters.contains(&index)) {
            continue;
        }
        let sphere = loaded.meshes[index].mesh.sphere;
        let scale = object.starting_scale();
        let size = MeshSize { centre: sphere.centre * scale, radius: sphere.radius * scale.max_element() };
        let material = SurfaceMaterial::of(&object.material, &size, textures);
        let key = GroupKey {
            mask: material.mask,
            dissolves: object.dissolves(),
            is_changing: is_changing(index),
            moss: moss_mode(object),
            is_only_a_shadow,
            has_rest_positions: loaded.meshes[index].mesh.is_deformed() && !matches!(object.material, Material::Pbr(_)),
            pass: material.pass,
            constants: material.constants.clone(),
            textures: [material.textures.clone(), moss_bindings(object.moss().as_ref())].concat(),
        };
        members.entry(key).or_default().push(GroupMember { object: index, material });
    }
    members
}

impl MaterialGroup {
    pub(super) fn new(key: GroupKey, members: &[GroupMember], loaded: &LoadedScene) -> Self {
        let GroupMember { object: first_object, material: first } = &members[0];
        Self {
            pass: key.pass,
            shader: first.shader,
            mask: key.mask,
            is_changing: key.is_changing,
            dissolves: key.dissolves,
            is_displaced: (first.relief.is_some() || key.moss != MossMode::None) && !key.has_rest_positions,
            has_rest_positions: key.has_rest_positions,
            is_only_a_shadow: key.is_only_a_shadow,
            is_blended: loaded.scene.objects[*first_object].material.is_blended(),
            has_clearcoat: false,
            first_object: *first_object,
            textures: key.textures,
            moss: key.moss,
            rows: Vec::new(),
            capacity: members.len(),
            constants: key.constants,
            row_indices: HashMap::new(),
        }
    }

    /// Adds a row, unless an equal one is there, and returns its index.
    pub(super) fn row_of(&mut self, row: MaterialRow) -> u32 {
        let bytes = [&row.controls, bytemuck::bytes_of(&row.moss)].concat();
        *self.row_indices.entry(bytes).or_insert_with(|| {
            self.rows.push(row);
            self.rows.len() as u32 - 1
        })
    }

    /// All the specialization constants of its shader.
    pub fn shading_constants(&self) -> Constants {
        self.constants
            .clone()
            .with("MOSS", self.moss as u32)
            .with("IS_DISPLACED", self.is_displaced)
            .with("HAS_REST_POSITIONS", self.has_rest_positions)
            .with("IS_CHANGING", self.is_changing)
            .with("HAS_ONE_MATERIAL", self.capacity == 1)
    }
}

fn moss_mode(object: &Object) -> MossMode {
    match (&object.moss, object.moss()) {
        (Some(_), _) => MossMode::OnModel,
        (None, Some(_)) => MossMode::OnGround,
        (None, None) => MossMode::None,
    }
}
