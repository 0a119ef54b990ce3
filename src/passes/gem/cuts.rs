//! Set 3 of the gem tracer: the planes of the scene's convex cuts.

use std::collections::BTreeMap;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::Vec4;

use crate::gpu::blocks::Facets;
use crate::gpu::{Descriptor, DescriptorSet, Frames, shaders};
use crate::scene::Material;
use crate::world::World;

/// The count of planes is rounded up to a multiple of this, so that scenes with about as many share a pipeline.
const FACET_COUNT_STEP: usize = 8;

pub(super) struct Cuts {
    /// Set 3 of `glsl/gem/facets.glsl`.
    pub set: DescriptorSet,
    /// `FACETS` in that file. Every cut takes this many planes, so that all can share a dispatch.
    pub planes_per_cut: u32,
    pub count: usize,
    /// Where each object's planes start. One that is left out is traced through its BVH.
    pub first_planes: BTreeMap<usize, u32>,
}

impl Cuts {
    pub fn new(frames: &mut Frames, world: &World) -> Result<Self> {
        let mut stones = Vec::new();
        for (index, object) in world.loaded.scene.objects.iter().enumerate() {
            if matches!(object.material, Material::Gem(_)) && !world.bvh(index).facets.is_empty() {
                stones.push(index);
            }
        }
        let most_planes = stones.iter().map(|stone| world.bvh(*stone).facets.len()).max().unwrap_or(1);
        let planes_per_cut = most_planes.next_multiple_of(FACET_COUNT_STEP);

        let mut facets = Facets::zeroed();
        let max_count = facets.planes.len() / planes_per_cut;
        let mut cuts: Vec<&[Vec4]> = Vec::new();
        let mut first_planes = BTreeMap::new();
        for stone in stones {
            let planes = &world.bvh(stone).facets[..];
            if !cuts.contains(&planes) && cuts.len() < max_count {
                cuts.push(planes);
            }
            if let Some(cut) = cuts.iter().position(|known| *known == planes) {
                first_planes.insert(stone, (cut * planes_per_cut) as u32);
            }
        }
        for (entries, planes) in facets.planes.chunks_mut(planes_per_cut).zip(&cuts) {
            entries[..planes.len()].copy_from_slice(bytemuck::cast_slice(planes));
        }

        let buffer = frames.uniform("gem.facets", &[facets])?;
        let descriptors = [("facets", Descriptor::Buffer(buffer.whole()))];
        let set = DescriptorSet::new(&frames.device, &shaders::GEM_TRACE_COMP, 3, &descriptors)?;
        Ok(Self { set, planes_per_cut: planes_per_cut as u32, count: cuts.len(), first_planes })
    }
}
