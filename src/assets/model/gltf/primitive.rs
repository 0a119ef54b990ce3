//! The triangles of a mesh's primitives, plain or compressed by Draco.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use glam::Vec4Swizzles;
use gltf::json::buffer::View;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Material};
use serde::Deserialize;

use super::accessor::Values;
use super::file::{File, valid};
use super::material::coordinate_set;
use crate::assets::model::soup::Soup;
use crate::geometry::{Mesh, Texturing};

type Decoded = (Rc<Soup>, Option<Index<Material>>);

/// Those that have triangles.
pub fn all_of(file: &File, mesh: Index<json::Mesh>) -> Result<Vec<Decoded>> {
    let (mut all, mut triangles) = (Vec::new(), 0);
    for primitive in &file.get(mesh)?.primitives {
        let soup = decode(file, primitive)?;
        triangles += soup.triangles.len();
        Mesh::check_count(triangles)?;
        all.extend((!soup.triangles.is_empty()).then(|| (Rc::new(soup), primitive.material)));
    }
    Ok(all)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DracoPacking {
    buffer_view: Index<View>,
    attributes: BTreeMap<String, u32>,
}

fn decode(file: &File, primitive: &Primitive) -> Result<Soup> {
    let mode = valid(&primitive.mode, "mode")?;
    if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
        file.leave_out("points and lines");
        return Ok(Soup::default());
    }
    if primitive.targets.is_some() {
        file.leave_out("morph targets");
    }
    let packing = primitive.extensions.as_ref().and_then(|all| all.others.get("KHR_draco_mesh_compression"));
    let draco = packing.map(|packing| unpack(file, DracoPacking::deserialize(packing)?)).transpose()?;
    let attribute = |semantic: Semantic| {
        let (name, index) = (semantic.to_string(), primitive.attributes.get(&Checked::Valid(semantic)));
        let packed =
            draco.as_ref().and_then(|(mesh, ids)| Some((mesh, mesh.attribute_by_unique_id(*ids.get(&name)?)?)));
        let read = |index: &Index<_>| match packed {
            Some((mesh, it)) => Values::of_floats(file.get(*index)?, |width| it.read_f32s(mesh.num_points(), width)),
            None => Values::new(file, *index),
        };
        index.map(read).transpose().with_context(|| format!("its {name} values"))
    };
    let Some(positions) = attribute(Semantic::Positions)? else { return Ok(Soup::default()) };
    ensure!(positions.width == 3, "its positions are not three numbers each");
    let mut triangles = match &draco {
        Some((mesh, _)) => mesh.faces().iter().map(|face| face.map(|point| point.0)).collect(),
        None => assemble(file, primitive, mode, positions.count)?,
    };

    let used = renumber(file, &mut triangles, positions.count)?;
    let optional = |semantic| Ok::<_, anyhow::Error>(attribute(semantic)?.filter(|it| it.count >= positions.count));
    let mut soup =
        Soup { positions: used.iter().map(|at| positions.at(*at).xyz()).collect(), triangles, ..Soup::default() };
    if let Some(normals) = optional(Semantic::Normals)? {
        soup.normals = used.iter().map(|at| normals.at(*at).xyz().as_vec3()).collect();
    }
    let set = coordinate_set(file, primitive.material)?;
    let (uvs, colors) = (optional(Semantic::TexCoords(set))?, optional(Semantic::Colors(0))?);
    if uvs.is_some() || colors.is_some() {
        let texturing = |at: &usize| Texturing {
            uv: uvs.as_ref().map(|uvs| uvs.at(*at).xy().as_vec2()).filter(|uv| uv.is_finite()).unwrap_or_default(),
            color: colors.as_ref().map_or([u8::MAX; 4], |colors| Texturing::pack(colors.at(*at).as_vec4())),
        };
        soup.texturing = used.iter().map(texturing).collect();
    }
    Ok(soup)
}

fn unpack(file: &File, packing: DracoPacking) -> Result<(draco_core::Mesh, BTreeMap<String, u32>)> {
    let most = Mesh::MAX_TRIANGLES as u64;
    let limits = DecodeLimits::default().with_max_faces(most).with_max_points(3 * most);
    let (mut bytes, mut mesh) =
        (DecoderBuffer::new(file.view(packing.buffer_view)?).with_limits(limits), draco_core::Mesh::new());
    MeshDecoder::new()
        .decode(&mut bytes, &mut mesh)
        .map_err(|error| anyhow!("cannot unpack its Draco data: {error}"))?;
    Ok((mesh, packing.attributes))
}

fn assemble(file: &File, primitive: &Primitive, mode: Mode, vertices: usize) -> Result<Vec<[u32; 3]>> {
    let indices = primitive.indices.map(|index| Values::new(file, index)).transpose().context("its indices")?;
    let corners = indices.as_ref().map_or(vertices, |indices| indices.count);
    let count = if mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) };
    Mesh::check_count(count)?;
    let triangle = |n: usize| match mode {
        Mode::TriangleStrip => [n, n + 1 + n % 2, n + 2 - n % 2],
        Mode::TriangleFan => [0, n + 1, n + 2],
        _ => [3 * n, 3 * n + 1, 3 * n + 2],
    };
    let vertex = |corner: usize| indices.as_ref().map_or(corner as u32, |indices| indices.at(corner).x as u32);
    Ok((0..count).map(|n| triangle(n).map(vertex)).collect())
}

/// Primitives often share one long list of vertices. Returns those that the triangles use, and has them count in that.
fn renumber(file: &File, triangles: &mut [[u32; 3]], vertices: usize) -> Result<Vec<usize>> {
    let corners = triangles.as_flattened_mut();
    let (first, last) = corners.iter().fold((u32::MAX, 0), |(low, high), index| (low.min(*index), high.max(*index)));
    let Some(span) = last.checked_sub(first) else { return Ok(Vec::new()) };
    ensure!((last as usize) < vertices, "a triangle names a vertex that is not there");
    file.reserve(span.into(), size_of::<u32>())?;
    let (mut numbers, mut used) = (vec![None; span as usize + 1], Vec::new());
    for corner in corners {
        *corner = *numbers[(*corner - first) as usize].get_or_insert_with(|| {
            used.push(*corner as usize);
            used.len() as u32 - 1
        });
    }
    Ok(used)
}
