//! The triangles of a glTF file's default scene, with node transforms applied.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{DMat4, DVec3, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Primitive, Semantic, buffer};

use super::{MOST_ASSET_BYTES, read_bytes};
use crate::geometry::Mesh;

pub(super) fn load(path: &Path) -> Result<Mesh> {
    let Gltf { document, blob } = Gltf::from_slice_without_validation(&read_bytes(path, MOST_ASSET_BYTES)?)?;
    // The crate's validation follows these indices before it checks them.
    let json = document.into_json();
    let mut attributes =
        json.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    ensure!(attributes.all(|index| index.value() < json.accessors.len()), "a mesh names an accessor that is not there");
    let document = Document::from_json(json)?;
    let buffers = gltf::import_buffers(&document, path.parent(), blob).context("cannot read its buffers")?;
    let scene = document.default_scene().or(document.scenes().next()).context("it has no scene")?;

    let mut soup = Soup::default();
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, DMat4::IDENTITY)).collect();
    let mut visited = vec![false; document.nodes().len()];
    while let Some((node, parent)) = pending.pop() {
        ensure!(!std::mem::replace(&mut visited[node.index()], true), "node {} has two parents", node.index());
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            append(&primitive, &buffers, transform, &mut soup)?;
            ensure!(
                soup.triangles.len() <= Mesh::MOST_TRIANGLES,
                "it has more than {} triangles",
                Mesh::MOST_TRIANGLES
            );
        }
        pending.extend(node.children().map(|child| (child, transform)));
    }
    Ok(Mesh::new(&soup.positions, soup.triangles)?.with_normals(soup.normals))
}

#[derive(Default)]
struct Soup {
    positions: Vec<DVec3>,
    normals: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

fn append(
    primitive: &Primitive,
    buffers: &[buffer::Data],
    transform: DMat4,
    Soup { positions, normals, triangles }: &mut Soup,
) -> Result<()> {
    let Some(accessor) = primitive.get(&Semantic::Positions) else { return Ok(()) };
    check(&accessor, Dimensions::Vec3, &[DataType::F32]).context("its positions are not three floats each")?;
    let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
    let first = positions.len() as u32;
    let stored = reader.read_positions().context("its positions lie outside their buffer")?;
    positions.extend(stored.map(|at| transform.transform_point3(Vec3::from(at).as_dvec3())));
    if primitive.get(&Semantic::Normals).and_then(|at| check(&at, Dimensions::Vec3, &[DataType::F32])).is_some() {
        let (to_world, stored) = (transform.inverse().transpose(), reader.read_normals().into_iter().flatten());
        normals.extend(stored.map(|at| to_world.transform_vector3(Vec3::from(at).into()).normalize().as_vec3()));
    }
    normals.resize(positions.len(), Vec3::ZERO);

    let count = positions.len() as u32 - first;
    let indices: Vec<u32> = match primitive.indices() {
        Some(accessor) => {
            check(&accessor, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32])
                .context("its indices are malformed")?;
            reader.read_indices().context("its indices lie outside their buffer")?.into_u32().collect()
        }
        None => (0..count).collect(),
    };
    ensure!(indices.iter().all(|index| *index < count), "a triangle names a vertex that is not there");
    let faces: Vec<[u32; 3]> = match primitive.mode() {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => {
            indices.windows(3).enumerate().map(|(n, at)| [at[0], at[1 + n % 2], at[2 - n % 2]]).collect()
        }
        Mode::TriangleFan => indices.windows(3).map(|at| [indices[0], at[1], at[2]]).collect(),
        _ => Vec::new(),
    };
    let order = if transform.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
    triangles.extend(faces.iter().map(|face| order.map(|corner| first + face[corner])));
    Ok(())
}

/// The reader trusts an accessor's type, count and stride.
fn check(accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> Option<()> {
    let stride = accessor.view().and_then(|view| view.stride());
    let sound = accessor.dimensions() == dimensions
        && types.contains(&accessor.data_type())
        && (1..=3 * Mesh::MOST_TRIANGLES).contains(&accessor.count())
        && stride.is_none_or(|stride| stride >= accessor.size());
    sound.then_some(())
}
