//! Notices when the open scene's file is saved.

use std::path::Path;
use std::time::SystemTime;

use crate::assets::SceneSource;

/// Polls a scene's file. It looks the path up each time and holds no handle on the file, so it also notices an editor
/// that saves by renaming another file over this one.
#[derive(Clone)]
pub struct Watch {
    pub source: SceneSource,
    last_seen: Option<FileVersion>,
}

/// A file whose time and length are both the same is taken to be unchanged.
#[derive(Clone, Copy, PartialEq)]
pub struct FileVersion {
    modified: SystemTime,
    length: u64,
}

impl FileVersion {
    /// A file that is missing has no version.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok()?, length: metadata.len() })
    }
}

impl Watch {
    /// Starts to watch. Call this before the scene is read, so that no save can fall between the two.
    pub fn new(source: SceneSource) -> Self {
        Self { last_seen: file_version(&source), source }
    }

    /// Whether the file has changed since the last call.
    pub fn has_changed(&mut self) -> bool {
        // A file may be missing in the middle of a save. It has not changed until it is back.
        let Some(version) = file_version(&self.source) else { return false };
        let previous = self.last_seen.replace(version);
        previous != Some(version)
    }
}

/// A built-in scene has no file, and so no version.
fn file_version(source: &SceneSource) -> Option<FileVersion> {
    FileVersion::of(source.file()?)
}
