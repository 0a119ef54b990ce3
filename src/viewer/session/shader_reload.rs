//! Reloads the folder of `--shaders` when one of its files is saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Error, Result};

use super::Session;
use crate::assets::Inputs;
use crate::renderer::{list_shaders, read_shaders};
use crate::usage::remark;
use crate::viewer::watch::FileVersion;

/// The folder has hundreds of files, which are too many to look at in every frame.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// The version of each file of the folder, by its name.
type Versions = BTreeMap<String, Option<FileVersion>>;

/// Polls a folder of shaders.
pub(super) struct ShaderWatch {
    folder: PathBuf,
    last_poll: Instant,
    last_seen: Versions,
    last_loaded: Versions,
}

impl ShaderWatch {
    /// Starts to watch. Call this before the folder is read, so that no save can fall between the two.
    pub fn new(folder: &Path) -> Self {
        let versions = versions(folder);
        Self { folder: folder.into(), last_poll: Instant::now(), last_seen: versions.clone(), last_loaded: versions }
    }

    /// Whether the files have changed, and have then stayed the same for one poll. In the middle of a save a file may
    /// be missing or half written.
    fn has_changed(&mut self) -> bool {
        if self.last_poll.elapsed() < POLL_INTERVAL {
            return false;
        }
        self.last_poll = Instant::now();
        let before = std::mem::replace(&mut self.last_seen, versions(&self.folder));
        let has_changed = self.last_seen == before && self.last_seen != self.last_loaded;
        if has_changed {
            self.last_loaded = before;
        }
        has_changed
    }
}

/// A folder that cannot be read counts as empty here. Loading it then says why.
fn versions(folder: &Path) -> Versions {
    let files = list_shaders(folder).unwrap_or_default();
    files.into_iter().map(|(name, path)| (name, FileVersion::of(&path))).collect()
}

impl Session {
    /// Takes up saved shaders, and shows the errors of those that cannot run.
    pub(super) fn follow_shaders(&mut self) {
        // An error in the first frame ends the program, as one in the scene does. After that the window stays open.
        let Some(watch) = self.shader_watch.as_mut().filter(|_| self.frames_drawn > 0) else { return };
        self.frames.device.fall_back_to_built_in_shaders();
        if watch.has_changed() {
            let folder = watch.folder.clone();
            match self.reload_shaders(&folder) {
                Ok(()) => {
                    self.gui.panels.messages.shader_error = None;
                    self.gui.panels.messages.notify(format!("reloaded {}", folder.display()));
                }
                Err(error) => self.show_shader_error(&error),
            }
        }
        // A shader is compiled only when a pass first needs it, which may be long after it was saved.
        if let Some(error) = self.frames.device.take_shader_error() {
            self.show_shader_error(&error);
        }
    }

    /// If it fails, the last good shaders stay in force.
    fn reload_shaders(&mut self, folder: &Path) -> Result<()> {
        let device = self.frames.device.clone();
        let last_good = device.shader_sources();
        let changes_a_pipeline = device.set_shader_sources(read_shaders(folder, &Inputs::default())?.into())?;
        // Some shaders run only while the scene loads, so new pipelines alone would not be enough.
        if changes_a_pipeline && let Err(error) = self.rebuild_renderer(self.document.clone()) {
            device.set_shader_sources(last_good)?;
            return Err(error);
        }
        Ok(())
    }

    fn show_shader_error(&mut self, error: &Error) {
        remark(format!("error: {error:#}"));
        // The window does not wrap an error, so each cause gets a line.
        let causes: Vec<_> = error.chain().map(ToString::to_string).collect();
        self.gui.panels.messages.shader_error = Some(causes.join(":\n"));
    }
}
