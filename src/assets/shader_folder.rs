//! Reads a user's copy of `glsl/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::inputs::{Inputs, MAX_TEXT_BYTES};

/// The built-in files lie one folder down. The limit ends the search of a link that leads back up.
const MAX_FOLDER_DEPTH: usize = 2;

/// The path of each file in `folder` whose name `is_wanted`, by that name, such as `post/tone_map.comp`.
/// Hidden files are left out, since editors and archivers put their own beside the user's.
pub(crate) fn list_files(folder: &Path, is_wanted: fn(&str) -> bool) -> Result<BTreeMap<String, PathBuf>> {
    let mut files = BTreeMap::new();
    let mut unvisited = vec![String::new()];
    while let Some(prefix) = unvisited.pop() {
        let subfolder = folder.join(&prefix);
        let cannot_read = || format!("cannot read the folder of shaders {}", subfolder.display());
        for entry in fs::read_dir(&subfolder).with_context(cannot_read)? {
            let entry = entry.with_context(cannot_read)?;
            let file_name = entry.file_name().to_string_lossy().into_owned();
            if file_name.starts_with('.') {
                continue;
            }
            let name = format!("{prefix}{file_name}");
            if is_wanted(&name) {
                files.insert(name, entry.path());
            } else if prefix.matches('/').count() < MAX_FOLDER_DEPTH && entry.path().is_dir() {
                unvisited.push(format!("{name}/"));
            }
        }
    }
    Ok(files)
}

/// The text of each of those files, by its name.
pub(crate) fn read_files(
    folder: &Path,
    is_wanted: fn(&str) -> bool,
    inputs: &Inputs,
) -> Result<BTreeMap<String, String>> {
    let mut texts = BTreeMap::new();
    for (name, path) in list_files(folder, is_wanted)? {
        let text =
            inputs.read_text(&path, MAX_TEXT_BYTES).with_context(|| format!("cannot read {}", path.display()))?;
        texts.insert(name, text);
    }
    Ok(texts)
}
