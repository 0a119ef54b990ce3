//! How an object's triangles are rasterised, and the pipelines for each way that the scene has.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;

use super::screen::FORMATS;
use super::thing::Thing;
use crate::gpu::{
    BlendDepthState, Constants, Device, Format, Pipeline, Raster, Shader, VertexAttribute, VertexLayout, shaders::*,
};
use crate::scene::Material;

/// `SurfaceVertex`, as `glsl/surface/vertex.glsl` takes it.
const VERTICES: VertexLayout = VertexLayout {
    stride: 56,
    attributes: &[
        VertexAttribute { format: Format::R32G32B32_SFLOAT, offset: 0 },
        VertexAttribute { format: Format::R32G32B32_SFLOAT, offset: 12 },
        VertexAttribute { format: Format::R32G32B32_SFLOAT, offset: 24 },
        VertexAttribute { format: Format::R32G32_SFLOAT, offset: 36 },
        VertexAttribute { format: Format::R8G8B8A8_UNORM, offset: 44 },
        VertexAttribute { format: Format::R32G32_SFLOAT, offset: 48 },
    ],
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cover {
    /// It dissolves, or its alpha cuts it.
    pub has_holes: bool,
    /// The fragment stage is given texture coordinates, and the material's set.
    pub is_mapped: bool,
}

impl Cover {
    pub fn of(material: &Material) -> Self {
        match material {
            Material::Pbr(pbr) => Self { has_holes: pbr.alphas.start > 0.0, is_mapped: true },
            _ => Self { has_holes: matches!(material, Material::Debris(_)), is_mapped: false },
        }
    }

    /// The sun cares for textures only where they make holes.
    pub fn for_sun(self) -> Self {
        Self { is_mapped: self.is_mapped && self.has_holes, ..self }
    }
}

pub fn camera_pipelines(device: &Rc<Device>, things: &[Option<Thing>]) -> Result<BTreeMap<Cover, Pipeline>> {
    let covers = things.iter().flatten().map(|thing| thing.cover);
    pipelines(device, covers, [&SURFACE_GEOMETRY_VERT, &SURFACE_GEOMETRY_FRAG, &SURFACE_MAPPED_FRAG], &FORMATS)
}

pub fn sun_pipelines(device: &Rc<Device>, things: &[Option<Thing>]) -> Result<BTreeMap<Cover, Pipeline>> {
    let covers = things.iter().flatten().map(|thing| thing.cover.for_sun());
    pipelines(device, covers, [&SURFACE_SHADOW_VERT, &SURFACE_SHADOW_FRAG, &SURFACE_CUT_SHADOW_FRAG], &[])
}

fn pipelines(
    device: &Rc<Device>,
    covers: impl Iterator<Item = Cover>,
    [vertex, plain, mapped]: [&'static Shader; 3],
    targets: &[Format],
) -> Result<BTreeMap<Cover, Pipeline>> {
    let pipeline = |cover: Cover| {
        let (fragment, merge) = (if cover.is_mapped { mapped } else { plain }, BlendDepthState::Nearest);
        let constants = &Constants::default().with("HAS_HOLES", cover.has_holes).with("IS_MAPPED", cover.is_mapped);
        Ok((
            cover,
            Pipeline::raster(
                device,
                &Raster { vertex, fragment: Some(fragment), targets, state: merge, vertices: VERTICES, constants },
            )?,
        ))
    };
    covers.collect::<BTreeSet<_>>().into_iter().map(pipeline).collect()
}
