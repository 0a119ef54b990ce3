//! Saving what the window shows, without its panels.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::assets::output::{Extras, Picture};
use crate::assets::write::write_new_file;

/// Saves to the first free name of the form `SCENE-001.png`, in the working folder.
pub fn save(picture: &Picture, scene: &str) -> Result<PathBuf> {
    let stem = Path::new(scene).file_stem().unwrap_or_default().to_string_lossy();
    let bytes = picture.encode(&Extras::default())?;
    let names = (1..=u32::MAX).map(|number| PathBuf::from(format!("{stem}-{number:03}.png")));
    for path in names.filter(|path| !path.exists()) {
        if write_new_file(&path, &bytes)? {
            return Ok(path);
        }
    }
    unreachable!("no folder holds four billion files")
}
