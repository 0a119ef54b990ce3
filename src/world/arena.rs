//! The mesh arena: one buffer each for all the vertices, all the indices and all the BVHs of a scene.

use std::ops::Range;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{Vec3, Vec4};

use super::layout::{MeshLayout, WorldLayout};
use crate::geometry::bvh::Bvh;
use crate::geometry::{Cluster, RenderMesh, RenderVertex, encode_octahedral};
use crate::gpu::blocks::ArenaVertex;
use crate::gpu::{
    Access, Buffer, BufferUsage, Commands, Format, Memory, ScopeBuilder, Stage, TexelView, VertexAttribute,
    VertexLayout,
};

/// A descriptor may have to start on 256 bytes, so every mesh and every BVH does.
const ALIGNMENT_BYTES: usize = 256;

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
    /// In the order of the layout's BVHs.
    pub bvhs: Vec<ArenaBvh>,
    /// `None` if no mesh is rasterised.
    pub geometry: Option<Geometry>,
    /// `None` if no mesh is ray traced.
    pub bvh: Option<Buffer>,
    has_opaque_objects: bool,
}

pub(super) struct Geometry {
    pub vertices: Buffer,
    /// They count from the start of the arena, so a draw needs no vertex offset.
    pub indices: Buffer,
}

/// Where one mesh lies in the arena.
pub(crate) struct ArenaMesh {
    pub triangles: Range<u32>,
    /// Runs of its triangles that can be culled by themselves. They count from its first triangle.
    pub clusters: Vec<Cluster>,
    /// No back of a triangle can be seen from outside.
    pub is_one_sided: bool,
    pub(super) vertices: Range<u32>,
    /// For a displaced mesh, each triangle's area as a vector, from which the vertices' spacing follows at any scale.
    pub(super) areas: Vec<Vec3>,
}

/// One mesh's BVH, as `glsl/lib/bvh.glsl` reads it.
pub(crate) struct ArenaBvh {
    pub nodes: TexelView,
    pub triangles: TexelView,
    /// The distinct planes of a convex mesh's triangles. It is empty if the mesh is not convex or has too many.
    pub facets: Vec<Vec4>,
}

impl MeshArena {
    /// Builds every mesh of the layout, and records the copies into the arena.
    pub fn upload(commands: &mut Commands, layout: &WorldLayout) -> Result<Self> {
        let mut vertices = Vec::new();
        let mut triangles = Vec::new();
        let meshes = layout.meshes.iter().map(|mesh| append_mesh(mesh, &mut vertices, &mut triangles)).collect();
        let mut geometry = None;
        if !triangles.is_empty() {
            let vertex_usage = BufferUsage::VERTEX_BUFFER | BufferUsage::STORAGE_BUFFER;
            geometry = Some(Geometry {
                vertices: upload_buffer(commands, "world.vertices", &vertices, vertex_usage)?,
                indices: upload_buffer(commands, "world.indices", &triangles, BufferUsage::INDEX_BUFFER)?,
            });
        }

        let mut texels: Vec<[f32; 4]> = Vec::new();
        let mut ranges = Vec::new();
        for mesh in &layout.bvhs {
            let bvh = Bvh::new(&mesh.0.surface.triangles(&mesh.0.mesh));
            let nodes = append_aligned(&mut texels, bytemuck::cast_slice(&bvh.nodes));
            let triangles = append_aligned(&mut texels, bvh.triangles.as_flattened());
            let facets = if mesh.0.surface.convex { bvh.facet_planes() } else { Vec::new() };
            ranges.push((nodes, triangles, facets));
        }
        let mut bvh = None;
        let mut bvhs = Vec::new();
        if !texels.is_empty() {
            let buffer = bvh.insert(upload_buffer(commands, "world.bvh", &texels, BufferUsage::empty())?);
            let view = |range| TexelView::new(buffer.slice::<[f32; 4]>(range), Format::R32G32B32A32_SFLOAT);
            for (nodes, triangles, facets) in ranges {
                bvhs.push(ArenaBvh { nodes: view(nodes)?, triangles: view(triangles)?, facets });
            }
        }
        Ok(Self { meshes, bvhs, geometry, bvh, has_opaque_objects: layout.has_opaque_objects() })
    }

    pub fn vertices(&self) -> &Buffer {
        &self.geometry.as_ref().expect("a mesh is rasterised").vertices
    }

    /// The stages that read vertices in a frame. Only the material pass of opaque objects fetches them in compute.
    pub fn vertex_readers(&self) -> Stage {
        match self.has_opaque_objects {
            true => Stage::VERTEX_ATTRIBUTE_INPUT | Stage::COMPUTE_SHADER,
            false => Stage::VERTEX_ATTRIBUTE_INPUT,
        }
    }

    /// A barrier on the vertices, with those stages as its destination.
    pub fn to_vertex_readers(&self) -> ScopeBuilder {
        let access = match self.has_opaque_objects {
            true => Access::VERTEX_ATTRIBUTE_READ | Access::SHADER_SAMPLED_READ,
            false => Access::VERTEX_ATTRIBUTE_READ,
        };
        self.vertices().barrier().dst(self.vertex_readers(), access)
    }
}

/// The one path by which geometry reaches the device.
fn upload_buffer(
    commands: &mut Commands,
    name: &str,
    data: &[impl bytemuck::NoUninit],
    usage: BufferUsage,
) -> Result<Buffer> {
    let usage = usage | BufferUsage::UNIFORM_TEXEL_BUFFER | BufferUsage::TRANSFER_DST;
    let buffer = Buffer::new(&commands.gpu(), name, size_of_val(data), usage, Memory::Device)?;
    commands.upload_buffer("world.upload", data, &buffer.whole())?;
    Ok(buffer)
}

/// Appends `items` at the next aligned place, and returns where they are.
fn append_aligned<T: Zeroable + Copy>(arena: &mut Vec<T>, items: &[T]) -> Range<usize> {
    let start = arena.len().next_multiple_of(ALIGNMENT_BYTES / size_of::<T>());
    arena.resize(start, T::zeroed());
    arena.extend_from_slice(items);
    start..arena.len()
}

fn append_mesh(layout: &MeshLayout, vertices: &mut Vec<ArenaVertex>, triangles: &mut Vec<[u32; 3]>) -> ArenaMesh {
    let source = &layout.source.0;
    let mut mesh = RenderMesh::new(&source.mesh, &source.surface, layout.triangle_budget());
    if layout.is_opaque {
        mesh.give_triangles_provoking_vertices();
    }
    let packed: Vec<_> = mesh.vertices.iter().map(|vertex| pack_vertex(vertex, layout.is_textured)).collect();
    let placed = append_aligned(vertices, &packed);
    let first_vertex = placed.start as u32;
    let first_triangle = triangles.len() as u32;
    triangles.extend(mesh.triangles.iter().map(|corners| corners.map(|corner| first_vertex + corner)));
    ArenaMesh {
        triangles: first_triangle..triangles.len() as u32,
        vertices: first_vertex..placed.end as u32,
        areas: if layout.displacement.is_some() { mesh.area_vectors() } else { Vec::new() },
        is_one_sided: mesh.is_one_sided,
        clusters: mesh.clusters,
    }
}

/// A glTF material takes a vertex's colour, and a procedural one takes the paint of the generator that made the mesh.
fn pack_vertex(vertex: &RenderVertex, is_textured: bool) -> ArenaVertex {
    let paint = vertex.paint;
    let color = if is_textured { vertex.texturing.color } else { [paint.shade, paint.cover, paint.tint, paint.kind] };
    ArenaVertex {
        position: vertex.position,
        normal: encode_octahedral(vertex.normal),
        uv_or_displacement: vertex.texturing.uv,
        color: u32::from_le_bytes(color),
        outward: encode_octahedral(vertex.outward),
    }
}
