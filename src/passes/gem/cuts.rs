//! Set 3 of the gem tracer: the planes of the scene's convex cuts.

use std::collections::BTreeMap;

use anyhow::Result;
use bytemuck::Zeroable;
use glam::Vec4;

use crate::gpu::blocks::Facets;
use crate::gpu::{Constants, Descriptor, DescriptorSet, Frames, shaders};
use crate::passes::transmissive::Prevalence;
use crate::world::World;

/// The count of planes is rounded up to a multiple of this, so that scenes with about as many share a pipeline.
const FACET_COUNT_STEP: usize = 8;

pub(super) struct Cuts {
    /// Set 3 of `glsl/gem/facets.glsl`.
    pub set: DescriptorSet,
    /// The constants of that file. Every cut takes as many planes as the largest, so that all can share a dispatch.
    pub constants: Constants,
    /// Where each object's planes start.
    first_planes: BTreeMap<usize, u32>,
}

impl Cuts {
    pub fn new(frames: &mut Frames, world: &World, stones: &[usize]) -> Result<Self> {
        let most_planes = stones.iter().map(|stone| world.bvh(*stone).facets.len()).fold(1, usize::max);
        let planes_per_cut = most_planes.next_multiple_of(FACET_COUNT_STEP);

        let mut facets = Facets::zeroed();
        let max_count = facets.planes.len() / planes_per_cut;
        let mut cuts: Vec<&[Vec4]> = Vec::new();
        let mut first_planes = BTreeMap::new();
        for &stone in stones {
            let planes = &world.bvh(stone).facets[..];
            if !planes.is_empty() && !cuts.contains(&planes) && cuts.len() < max_count {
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
        let bodies_with_planes = Prevalence::among(stones, |stone| first_planes.contains_key(&stone));
        let constants = Constants::default()
            .with("BODIES_WITH_PLANES", bodies_with_planes)
            .with("FACETS", if cuts.is_empty() { 0 } else { planes_per_cut as u32 })
            .with("HAS_ONE_CUT", cuts.len() == 1);
        Ok(Self { set, constants, first_planes })
    }

    /// What `choose_cut` takes for an object. One with no planes is traced through its BVH.
    pub fn first_plane(&self, object: usize) -> u32 {
        const NO_PLANES: u32 = u32::MAX;
        self.first_planes.get(&object).copied().unwrap_or(NO_PLANES)
    }
}
