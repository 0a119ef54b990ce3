//! Notices when the open scene's file is saved.

use std::time::SystemTime;

use crate::assets::SceneSource;

/// It asks after the path in each frame, and holds no handle on the file, so an editor may save by renaming another
/// over it.
#[derive(Clone)]
pub struct Watch {
    pub source: SceneSource,
    seen: Option<(SystemTime, u64)>,
}

impl Watch {
    /// Start it before the scene is read, so that no save can fall between the two.
    pub fn new(source: SceneSource) -> Self {
        let mut watch = Self { source, seen: None };
        watch.has_changed();
        watch
    }

    /// A file that is missing, as it may be in the middle of a save, has not changed yet.
    pub fn has_changed(&mut self) -> bool {
        let facts = self.source.file().and_then(|path| path.metadata().ok());
        let stamp = facts.and_then(|facts| Some((facts.modified().ok()?, facts.len())));
        stamp.is_some_and(|stamp| self.seen.replace(stamp) != Some(stamp))
    }
}
