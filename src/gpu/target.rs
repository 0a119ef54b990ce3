//! A render target that several effects share, and that remembers its last use.

use std::cell::Cell;
use std::ops::Deref;

use super::{Access, Image, Layout, ScopeBuilder, Stage};
use crate::analysis::log::Usage;
use crate::analysis::masks::WRITES;

/// An image that optional passes share. The source scope of a barrier on it depends on which of them ran before,
/// so each user states only its own scope, and the target hands that on to the next.
///
/// An image that one effect owns is a plain [`Image`], whose barriers state both scopes.
pub struct Target {
    image: Image,
    last_use: Cell<Usage>,
}

impl Target {
    /// Wraps an image that nothing has used yet.
    pub fn new(image: Image) -> Self {
        Self { image, last_use: Cell::default() }
    }

    /// The barrier from the last use to this one, which keeps the contents.
    pub fn next_use(&self, stage: Stage, access: Access, layout: Layout) -> ScopeBuilder {
        let last = self.last_use.replace(Usage { stage, access, layout });
        // Only writes need to be made available. After a read, waiting for its stage is enough.
        self.image.barrier().src(last.stage, last.access & WRITES).dst(stage, access).layout(last.layout, layout)
    }

    /// The barrier from the last use to one that overwrites the image. Its old layout is `UNDEFINED`, which lets the
    /// driver discard the contents.
    pub fn discard_for(&self, stage: Stage, access: Access, layout: Layout) -> ScopeBuilder {
        self.next_use(stage, access, layout).layout(Layout::UNDEFINED, layout)
    }
}

impl Deref for Target {
    type Target = Image;

    fn deref(&self) -> &Image {
        &self.image
    }
}
