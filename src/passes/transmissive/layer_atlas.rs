//! Where the objects of a batch lie in the depth layers. This is plain data, and needs no device.
//!
//! The layers have room for one object at each texel, but objects may overlap on the screen. So the layers are an
//! atlas, in which the objects' rectangles stand side by side on shelves.

use glam::UVec2;

pub(crate) struct LayerAtlas {
    size: UVec2,
    /// The first texel of each rectangle, in the order in which they were added.
    pub corners: Vec<UVec2>,
    /// The size of the part that is in use. It starts at the first texel.
    pub used: UVec2,
    /// Where the last shelf has room.
    shelf_end: UVec2,
}

impl LayerAtlas {
    pub fn new(size: UVec2) -> Self {
        Self { size, corners: Vec::new(), used: UVec2::ZERO, shelf_end: UVec2::ZERO }
    }

    pub fn has_room_for(&self, extent: UVec2) -> bool {
        self.find_corner(extent).is_some()
    }

    /// Panics if there is no room.
    pub fn add(&mut self, extent: UVec2) {
        let corner = self.find_corner(extent).expect("the atlas has room");
        self.corners.push(corner);
        self.used = self.used.max(corner + extent);
        self.shelf_end = corner + extent.with_y(0);
    }

    /// A rectangle goes at the end of the last shelf, or else starts a new one under all the others.
    fn find_corner(&self, extent: UVec2) -> Option<UVec2> {
        let new_shelf = self.used.with_x(0);
        [self.shelf_end, new_shelf].into_iter().find(|corner| (corner + extent).cmple(self.size).all())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SIZE: UVec2 = UVec2::new(40, 30);

    fn any_extent() -> impl Strategy<Value = UVec2> {
        (1..=SIZE.x, 1..=SIZE.y).prop_map(UVec2::from)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn the_first_rectangle_fits_and_no_two_share_a_texel(extents in prop::collection::vec(any_extent(), 1..30)) {
            let mut atlas = LayerAtlas::new(SIZE);
            let mut taken = std::collections::HashSet::new();
            for extent in extents {
                prop_assert!(atlas.has_room_for(extent) || !taken.is_empty());
                if !atlas.has_room_for(extent) {
                    continue;
                }
                atlas.add(extent);
                let corner = *atlas.corners.last().unwrap();
                for index in 0..extent.element_product() {
                    let texel = corner + UVec2::new(index % extent.x, index / extent.x);
                    prop_assert!(taken.insert(texel) && texel.cmplt(atlas.used.min(SIZE)).all());
                }
            }
        }
    }
}
