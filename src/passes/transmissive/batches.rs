//! Which objects of a view share a dispatch. This is plain data, and needs no device.

use std::mem::discriminant;
use std::ops::Range;

use glam::{IVec2, UVec2};

use super::layer_atlas::LayerAtlas;
use crate::gpu::Constants;
use crate::gpu::blocks::Interior;
use crate::physics::optics::Medium;
use crate::scene::Material;
use crate::world::Placement;

/// A clear medium, and the number of wavelengths to follow through it.
#[derive(Clone, Copy)]
pub(crate) struct Spectrum {
    pub medium: Medium,
    pub wavelengths: u32,
}

impl Spectrum {
    /// Without dispersion every wavelength goes the same way, so one is enough.
    pub fn new(medium: Medium, wavelengths: u32) -> Self {
        Self { medium, wavelengths: if medium.law.disperses() { wavelengths } else { 1 } }
    }
}

/// What an effect says of a body that it can trace together with others.
pub(crate) struct ClearBody {
    pub spectrum: Spectrum,
    pub interior: Interior,
    /// The effect's own specialization constants. Only bodies with the same can share a dispatch.
    pub variant: Constants,
    /// The invocations that one pixel takes.
    pub invocations_per_pixel: u32,
    /// An estimate of the steps that one of those takes inside the body.
    pub steps: u64,
}

/// Objects that one dispatch shades. They have neighbouring rows of the object table.
pub(crate) struct Batch<'a> {
    pub placements: Vec<&'a Placement<'a>>,
    /// There is one for each placement, or none for an object that is shaded by itself.
    pub bodies: Vec<ClearBody>,
    /// The rectangle round all of them.
    pub pixels: Range<UVec2>,
    /// It has a rectangle for each placement, or none if they need no depth layers.
    pub atlas: LayerAtlas,
    pub first_row: u32,
}

/// The batches that one composite takes.
pub(crate) struct Run<'a> {
    pub batches: Vec<Batch<'a>>,
    pub pixels: Range<UVec2>,
}

impl<'a> Run<'a> {
    /// Batches a run of [`DrawOrder::sorted_runs`](crate::world::DrawOrder::sorted_runs). The batch of the nearest body
    /// comes first, so that those behind it cost little. Its rows start at `first_row`.
    pub fn new(
        run: &'a [Placement<'a>],
        first_row: u32,
        picture_size: UVec2,
        describe: impl Fn(&Placement) -> Option<ClearBody>,
    ) -> Self {
        let mut batches: Vec<Batch> = Vec::new();
        for placement in run.iter().rev() {
            let body = describe(placement);
            let fitting = body.as_ref().and_then(|body| batches.iter().position(|batch| batch.takes(placement, body)));
            let index = fitting.unwrap_or_else(|| {
                let pixels = placement.pixels.clone();
                let atlas = LayerAtlas::new(picture_size);
                batches.push(Batch { placements: Vec::new(), bodies: Vec::new(), pixels, atlas, first_row: 0 });
                batches.len() - 1
            });
            let batch = &mut batches[index];
            batch.placements.push(placement);
            batch.bodies.extend(body);
            batch.pixels = union(&batch.pixels, &placement.pixels);
            if has_layers(placement.material) {
                batch.atlas.add(placement.extent());
            }
        }

        let mut pixels = run[0].pixels.clone();
        let mut row = first_row;
        for batch in &mut batches {
            batch.first_row = row;
            row += batch.placements.len() as u32;
            pixels = union(&pixels, &batch.pixels);
        }
        Self { batches, pixels }
    }
}

impl Batch<'_> {
    pub fn rows(&self) -> Range<u32> {
        self.first_row..self.first_row + self.placements.len() as u32
    }

    fn takes(&self, placement: &Placement, body: &ClearBody) -> bool {
        let has_same_effect = discriminant(self.placements[0].material) == discriminant(placement.material);
        let has_same_variant = self.bodies.first().is_some_and(|first| first.variant == body.variant);
        let has_room = !has_layers(placement.material) || self.atlas.has_room_for(placement.extent());
        has_same_effect && has_same_variant && has_room
    }

    /// What takes a pixel of the picture to its texel in the depth layers, for the placement with this index.
    pub fn layer_offset(&self, index: usize) -> IVec2 {
        let start = self.placements[index].pixels.start.as_ivec2();
        self.atlas.corners.get(index).map_or(IVec2::ZERO, |corner| corner.as_ivec2() - start)
    }
}

/// Whether an object of this material is rasterised into the depth layers.
pub(super) fn has_layers(material: &Material) -> bool {
    !material.uses_visibility_buffer() && material.is_rasterised()
}

fn union(first: &Range<UVec2>, second: &Range<UVec2>) -> Range<UVec2> {
    first.start.min(second.start)..first.end.max(second.end)
}
