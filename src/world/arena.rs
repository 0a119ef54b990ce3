//! The mesh arena: one buffer each for the vertices, the indices, the BVH nodes and the BVH triangles of a scene.

use std::ops::Range;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::arena_buffer::ArenaBuffer;
use super::layout::{MeshLayout, WorldLayout};
use crate::assets::LoadedScene;
use crate::geometry::animation::BindMesh;
use crate::geometry::bvh::{Bvh, Node, Triangle};
use crate::geometry::{Cluster, Mesh, RenderMesh, RenderVertex, encode_octahedral};
use crate::gpu::blocks::ArenaVertex;
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Descriptor, Format, Memory, ScopeBuilder, Stage, TexelView, VertexAttribute,
    VertexLayout,
};

/// One dispatch writes this many vertices, which keeps its range within what any device allows a storage buffer.
const VERTICES_PER_DISPATCH: usize = 1 << 21;

/// The members of `ArenaVertex` that `glsl/opaque/vertex.glsl` takes.
pub(crate) const VERTEX_ATTRIBUTES: VertexLayout = VertexLayout {
    stride: size_of::<ArenaVertex>(),
    attributes: &[
        VertexAttribute { format: Format::R32G32B32_SFLOAT, offset: std::mem::offset_of!(ArenaVertex, position) },
        VertexAttribute {
            format: Format::R32G32_SFLOAT,
            offset: std::mem::offset_of!(ArenaVertex, uv_or_displacement),
        },
        VertexAttribute { format: Format::R8G8B8A8_UNORM, offset: std::mem::offset_of!(ArenaVertex, color) },
        VertexAttribute { format: Format::R32_UINT, offset: std::mem::offset_of!(ArenaVertex, outward) },
    ],
};

/// The members that the depth layers of a transmissive body take.
pub(crate) const POSITION_AND_NORMAL: VertexLayout = VertexLayout {
    stride: size_of::<ArenaVertex>(),
    attributes: &[
        VertexAttribute { format: Format::R32G32B32_SFLOAT, offset: std::mem::offset_of!(ArenaVertex, position) },
        VertexAttribute { format: Format::R32_UINT, offset: std::mem::offset_of!(ArenaVertex, normal) },
    ],
};

pub(super) struct MeshArena {
    /// In the order of the layout's meshes.
    pub meshes: Vec<ArenaMesh>,
    /// `None` if no mesh is rasterised or deformed.
    pub geometry: Option<Geometry>,
    /// `None` if no shader declares them.
    pub bvh: Option<BvhBuffers>,
    /// One for each vertex of each deformed mesh.
    pub bindings: Vec<VertexBinding>,
    /// Whether any of its meshes is.
    is_rasterised: bool,
    is_fetched_in_compute: bool,
}

/// What `glsl/world/skin.comp` makes a vertex of the arena from. It fills one texel.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct VertexBinding {
    /// Its index in the rig's bind mesh.
    bind_vertex: u32,
    /// If it has no normal, the indices there of the next two corners of its triangle.
    other_corners: [u32; 2],
    /// Its packed tangent as it was loaded, which has its handedness. It is zero if there is none.
    tangent: u32,
}

pub(super) struct Geometry {
    pub vertices: Buffer,
    /// They count from the start of the arena, so a draw needs no vertex offset.
    pub indices: Buffer,
}

pub(super) struct BvhBuffers {
    pub nodes: Buffer,
    pub triangles: Buffer,
    pub node_view: TexelView,
    pub triangle_view: TexelView,
    /// `None` unless particles meet a rigid mesh.
    pub rigid_views: Option<RigidViews>,
}

/// The BVHs that no frame writes, which come first in their buffers. The compute queue can read these at any time.
pub(super) struct RigidViews {
    pub nodes: TexelView,
    pub triangles: TexelView,
}

/// A mesh's triangles on the host, in the order of its BVH.
#[derive(Clone)]
pub(super) struct HostMesh {
    /// They are in the unit ball, and are not displaced.
    pub positions: Vec<Vec3>,
    /// For a deformed mesh, each vertex's index in the rig's bind mesh.
    pub bind_vertices: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
}

/// The vertices and the indices, as `glsl/world/arena.glsl` fetches them.
pub(super) struct GeometryViews {
    vertices: TexelView,
    indices: TexelView,
}

impl GeometryViews {
    pub fn descriptors(&self) -> [(&'static str, Descriptor<'_>); 2] {
        [("vertices", Descriptor::Texels(&self.vertices)), ("indices", Descriptor::Texels(&self.indices))]
    }
}

/// Where one mesh lies in the arena. One that is neither rasterised nor deformed has only its BVH there.
#[derive(Clone, Default)]
pub(crate) struct ArenaMesh {
    pub(super) bvh: Option<ArenaBvh>,
    pub triangles: Range<u32>,
    /// Runs of its triangles that can be culled by themselves. They count from its first triangle.
    pub clusters: Vec<Cluster>,
    /// No back of a triangle can be seen from outside.
    pub is_one_sided: bool,
    pub(super) vertices: Range<u32>,
    /// For a deformed mesh, where its vertices start among the arena's `bindings`.
    pub(super) first_binding: u32,
    /// For a displaced mesh, each triangle's area as a vector, from which the vertices' spacing follows at any scale.
    pub(super) areas: Vec<Vec3>,
}

impl ArenaMesh {
    /// Its vertices, in ranges that one dispatch can write.
    pub(super) fn vertex_batches(&self) -> impl Iterator<Item = Range<usize>> {
        let end = self.vertices.end as usize;
        let starts = (self.vertices.start as usize..end).step_by(VERTICES_PER_DISPATCH);
        starts.map(move |start| start..end.min(start + VERTICES_PER_DISPATCH))
    }
}

/// Where one mesh's BVH lies in the arena.
#[derive(Clone)]
pub(crate) struct ArenaBvh {
    pub(super) nodes: Range<usize>,
    pub(super) triangles: Range<usize>,
    /// For an opaque mesh, the index in the arena's index buffer of each of the BVH's triangles.
    pub arena_triangles: Vec<u32>,
    /// The distinct planes of a convex mesh's triangles. It is empty if the mesh is not convex or has too many.
    pub facets: Vec<Vec4>,
    /// `None` unless its layout asks for it.
    pub(super) host: Option<HostMesh>,
}

impl MeshArena {
    /// Builds the meshes of the layout, and records the copies into the arena. The large meshes that an `earlier`
    /// arena has in the same places are copied from there, so that an edit beside them does not build them again.
    pub fn upload(
        commands: &mut Commands,
        loaded: &LoadedScene,
        layout: &WorldLayout,
        earlier: Option<(&Self, &WorldLayout)>,
    ) -> Result<Self> {
        let mut contents = Contents::default();
        let mut meshes: Vec<ArenaMesh> = layout.meshes.iter().map(|_| ArenaMesh::default()).collect();
        let mut kept = Vec::new();
        if let Some((arena, earlier_layout)) = earlier {
            kept.extend(layout.meshes_kept_from(earlier_layout).map(|index| &arena.meshes[index]));
        }
        if !kept.is_empty() {
            // The fences of the frames that wrote the earlier arena order the copies, which then need no barrier.
            commands.frames.wait_for_earlier_frames()?;
        }
        let mut rigid_nodes = 0;
        let mut rigid_triangles = 0;
        for (place, index) in layout.arena_order().into_iter().enumerate() {
            let mesh = &layout.meshes[index];
            let motion = mesh.player.and_then(|player| loaded.motions[layout.players[player]].as_ref());
            meshes[index] = match kept.get(place) {
                Some(built) => contents.keep(built),
                None => contents.append(mesh, motion.map(|motion| &motion.rig.bind_mesh)),
            };
            if mesh.is_rigid() {
                rigid_nodes = contents.nodes.len();
                rigid_triangles = contents.bvh_triangles.len();
            }
        }

        let Contents { mut vertices, second_uvs, bindings, triangles, nodes, bvh_triangles } = contents;
        append_second_uvs(&mut vertices, second_uvs);
        let mut geometry = None;
        if triangles.len() > 0 {
            let earlier = earlier.and_then(|(arena, _)| arena.geometry.as_ref());
            let usage = BufferUsage::VERTEX_BUFFER | BufferUsage::STORAGE_BUFFER;
            let vertices =
                vertices.upload(commands, "world.vertices", usage, Memory::Device, earlier.map(|it| &it.vertices))?;
            let usage = BufferUsage::INDEX_BUFFER;
            let indices =
                triangles.upload(commands, "world.indices", usage, Memory::Device, earlier.map(|it| &it.indices))?;
            geometry = Some(Geometry { vertices, indices });
        }

        let mut bvh = None;
        if layout.rays.has_tables {
            let earlier = earlier.and_then(|(arena, _)| arena.bvh.as_ref());
            let usage = BufferUsage::STORAGE_BUFFER;
            let memory = layout.rays.table_memory();
            let nodes = nodes.upload(commands, "world.bvh-nodes", usage, memory, earlier.map(|it| &it.nodes))?;
            let triangles = bvh_triangles.upload(
                commands,
                "world.bvh-triangles",
                usage,
                memory,
                earlier.map(|it| &it.triangles),
            )?;
            let view = |slice| TexelView::new(slice, Format::R32G32B32A32_UINT);
            let mut rigid_views = None;
            if layout.rays.has_colliders && rigid_nodes > 0 {
                rigid_views = Some(RigidViews {
                    nodes: view(nodes.slice::<Node>(0..rigid_nodes))?,
                    triangles: view(triangles.slice::<Triangle>(0..rigid_triangles))?,
                });
            }
            let node_view = view(nodes.whole())?;
            let triangle_view = view(triangles.whole())?;
            bvh = Some(BvhBuffers { nodes, triangles, node_view, triangle_view, rigid_views });
        }
        let is_rasterised = layout.meshes.iter().any(|mesh| mesh.is_rasterised);
        let is_fetched_in_compute = layout.fetches_vertices_in_compute();
        Ok(Self { meshes, geometry, bvh, bindings, is_rasterised, is_fetched_in_compute })
    }

    pub fn bvh_buffers(&self) -> &BvhBuffers {
        self.bvh.as_ref().expect("a shader traces rays")
    }

    /// The BVH of an object that rays can find.
    pub fn bvh_of(&self, layout: &WorldLayout, object: usize) -> &ArenaBvh {
        let mesh = layout.objects[object].mesh.map(|mesh| &self.meshes[mesh]);
        mesh.and_then(|mesh| mesh.bvh.as_ref()).expect("rays can find the object")
    }

    pub fn geometry_views(&self) -> Result<GeometryViews> {
        let geometry = self.geometry.as_ref().expect("a mesh is rasterised");
        Ok(GeometryViews {
            vertices: TexelView::new(geometry.vertices.whole(), Format::R32G32B32A32_UINT)?,
            indices: TexelView::new(geometry.indices.whole(), Format::R32_UINT)?,
        })
    }

    pub fn vertices(&self) -> &Buffer {
        &self.geometry.as_ref().expect("a mesh is rasterised").vertices
    }

    /// The stages that read vertices in a frame.
    pub fn vertex_readers(&self) -> Stage {
        self.readers(Stage::VERTEX_ATTRIBUTE_INPUT, Access::VERTEX_ATTRIBUTE_READ).stage
    }

    /// A barrier on the vertices, with those stages as its destination.
    pub fn to_vertex_readers(&self) -> ScopeBuilder {
        let Readers { stage, access } = self.readers(Stage::VERTEX_ATTRIBUTE_INPUT, Access::VERTEX_ATTRIBUTE_READ);
        self.vertices().barrier().dst(stage, access)
    }

    /// The same, for what a load or an edit has written. Where a frame starts by skinning, the barrier after that hands
    /// all the vertices to the rasteriser, so this one need only reach the compute shaders that come first.
    pub fn to_first_vertex_readers(&self) -> ScopeBuilder {
        if self.is_fetched_in_compute && !self.bindings.is_empty() {
            return self.vertices().barrier().dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ);
        }
        self.to_vertex_readers()
    }

    /// A barrier on the indices, with all that reads them as its destination.
    pub fn to_index_readers(&self) -> ScopeBuilder {
        let Readers { stage, access } = self.readers(Stage::INDEX_INPUT, Access::INDEX_READ);
        self.geometry.as_ref().expect("a mesh is rasterised").indices.barrier().dst(stage, access)
    }

    /// Who reads a buffer of geometry, given the way that the rasteriser would.
    fn readers(&self, input_stage: Stage, input_access: Access) -> Readers {
        let mut readers = Readers { stage: Stage::NONE, access: Access::NONE };
        if self.is_rasterised {
            readers.stage |= input_stage;
            readers.access |= input_access;
        }
        if self.is_fetched_in_compute {
            readers.stage |= Stage::COMPUTE_SHADER;
            readers.access |= Access::SHADER_SAMPLED_READ;
        }
        readers
    }
}

struct Readers {
    stage: Stage,
    access: Access,
}

/// Few meshes have a second set of texture coordinates, so a vertex has no room for one. They come after all the
/// vertices, in reverse order, so that a shader finds them from the size of the buffer.
fn append_second_uvs(vertices: &mut ArenaBuffer<ArenaVertex>, mut second_uvs: Vec<Vec2>) {
    const UVS_PER_VERTEX_SLOT: usize = size_of::<ArenaVertex>() / size_of::<Vec2>();
    second_uvs.resize(second_uvs.len().next_multiple_of(UVS_PER_VERTEX_SLOT), Vec2::ZERO);
    second_uvs.reverse();
    vertices.append(bytemuck::pod_collect_to_vec(&second_uvs));
}

/// The arena's buffers, while the host fills them.
#[derive(Default)]
struct Contents {
    vertices: ArenaBuffer<ArenaVertex>,
    /// One for each vertex, up to the last that has any.
    second_uvs: Vec<Vec2>,
    bindings: Vec<VertexBinding>,
    triangles: ArenaBuffer<[u32; 3]>,
    nodes: ArenaBuffer<Node>,
    bvh_triangles: ArenaBuffer<Triangle>,
}

impl Contents {
    /// Leaves a mesh of the earlier arena where it was.
    fn keep(&mut self, mesh: &ArenaMesh) -> ArenaMesh {
        self.vertices.keep_until(mesh.vertices.end as usize);
        self.triangles.keep_until(mesh.triangles.end as usize);
        if let Some(bvh) = &mesh.bvh {
            self.nodes.keep_until(bvh.nodes.end);
            self.bvh_triangles.keep_until(bvh.triangles.end);
        }
        mesh.clone()
    }

    /// Only a deformed mesh has a `bind_mesh`.
    fn append(&mut self, layout: &MeshLayout, bind_mesh: Option<&BindMesh>) -> ArenaMesh {
        let source = &layout.source.0;
        // A refit reads a deformed mesh from the arena, so even a gem then has its vertices there.
        if !layout.is_rasterised && bind_mesh.is_none() {
            let bvh = layout.is_traced.then(|| {
                let corners = source.surface.triangles(&source.mesh);
                self.append_bvh(layout, Bvh::new(&corners), || HostMesh {
                    positions: corners.concat(),
                    bind_vertices: Vec::new(),
                    triangles: (0..corners.len() as u32)
                        .map(|index| [0, 1, 2].map(|corner| 3 * index + corner))
                        .collect(),
                })
            });
            return ArenaMesh { bvh, ..ArenaMesh::default() };
        }

        let mut mesh = RenderMesh::new(&source.mesh, &source.surface, layout.triangle_budget());
        if layout.is_opaque {
            mesh.give_triangles_provoking_vertices();
        } else {
            mesh.order_vertices_by_use();
        }
        // Building the BVH takes the most memory, so it comes before the vertices are packed.
        let first_triangle = self.triangles.len() as u32;
        let bvh = layout.is_traced.then(|| mesh.bvh(first_triangle));
        let packed: Vec<_> = mesh.vertices.iter().map(|vertex| pack_vertex(vertex, layout)).collect();
        let placed = self.vertices.append_aligned(packed);
        if !source.mesh.second_uvs.is_empty() {
            self.second_uvs.resize(placed.start, Vec2::ZERO);
            self.second_uvs.extend(mesh.vertices.iter().map(|vertex| vertex.second_uv));
        }
        let first_binding = self.bindings.len() as u32;
        if let Some(bind_mesh) = bind_mesh {
            self.bindings.extend(bind_vertices(&mesh, &source.mesh, bind_mesh, layout.is_textured));
            // Its clusters are bounded in one pose only.
            mesh.clusters.clear();
        }
        let first_vertex = placed.start as u32;
        let indices = mesh.triangles.iter().map(|corners| corners.map(|corner| first_vertex + corner));
        self.triangles.append(indices.collect());
        let bind_vertices = self.bindings[first_binding as usize..].iter().map(|binding| binding.bind_vertex).collect();
        let host_mesh = || HostMesh {
            positions: mesh.vertices.iter().map(|vertex| vertex.position).collect(),
            bind_vertices,
            triangles: mesh.triangles.clone(),
        };
        ArenaMesh {
            bvh: bvh.map(|bvh| self.append_bvh(layout, bvh, host_mesh)),
            triangles: first_triangle..self.triangles.len() as u32,
            vertices: first_vertex..placed.end as u32,
            first_binding,
            areas: if layout.displacement.is_some() { mesh.area_vectors() } else { Vec::new() },
            is_one_sided: mesh.is_one_sided,
            clusters: mesh.clusters,
        }
    }

    /// `host_mesh` gives the triangles that the BVH was built from.
    fn append_bvh(&mut self, layout: &MeshLayout, bvh: Bvh, host_mesh: impl FnOnce() -> HostMesh) -> ArenaBvh {
        let in_bvh_order = |mesh: HostMesh| HostMesh {
            triangles: bvh.tree.order.iter().map(|index| mesh.triangles[*index as usize]).collect(),
            ..mesh
        };
        let owners = bvh.triangles.iter().map(|triangle| triangle.owner);
        let may_be_a_cut = layout.source.0.surface.convex && !layout.is_opaque;
        ArenaBvh {
            arena_triangles: if layout.is_opaque { owners.collect() } else { Vec::new() },
            facets: if may_be_a_cut { bvh.facet_planes() } else { Vec::new() },
            host: layout.is_kept_on_host.then(host_mesh).map(in_bvh_order),
            nodes: self.nodes.append_aligned(bvh.tree.nodes),
            triangles: self.bvh_triangles.append_aligned(bvh.triangles),
        }
    }
}

fn bind_vertices(mesh: &RenderMesh, source: &Mesh, bind_mesh: &BindMesh, is_textured: bool) -> Vec<VertexBinding> {
    const NO_VERTEX: u32 = u32::MAX;
    let binding_of = |vertex: &RenderVertex| VertexBinding {
        bind_vertex: source.bind_vertices[vertex.source as usize],
        other_corners: [NO_VERTEX; 2],
        tangent: if is_textured { vertex.tangent } else { 0 },
    };
    let mut bindings: Vec<_> = mesh.vertices.iter().map(binding_of).collect();
    for triangle in &mesh.triangles {
        let corners = triangle.map(|vertex| bindings[vertex as usize].bind_vertex);
        for (corner, vertex) in triangle.iter().enumerate() {
            if bind_mesh.vertices[corners[corner] as usize].normal == Vec3::ZERO {
                bindings[*vertex as usize].other_corners = [corners[(corner + 1) % 3], corners[(corner + 2) % 3]];
            }
        }
    }
    bindings
}

/// A glTF material takes a vertex's colour, and a procedural one takes the paint of the generator that made the mesh.
/// A textured mesh is never displaced, so its tangent takes the place of the direction of displacement.
/// Nor is a deformed one. If it has no textures, it keeps its rest position there, for its material's pattern.
fn pack_vertex(vertex: &RenderVertex, layout: &MeshLayout) -> ArenaVertex {
    let is_textured = layout.is_textured;
    let paint = vertex.paint;
    let color = if is_textured { vertex.texturing.color } else { [paint.shade, paint.cover, paint.tint, paint.kind] };
    let mut packed = ArenaVertex {
        position: vertex.position,
        normal: encode_octahedral(vertex.normal),
        uv_or_displacement: vertex.texturing.uv,
        color: u32::from_le_bytes(color),
        outward: if is_textured { vertex.tangent } else { encode_octahedral(vertex.outward) },
    };
    if layout.player.is_some() && !is_textured {
        packed.uv_or_displacement = vertex.position.truncate();
        packed.outward = vertex.position.z.to_bits();
    }
    packed
}
