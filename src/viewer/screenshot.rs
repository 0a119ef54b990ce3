//! Saving what the window shows, without its panels.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::assets::output::Picture;

/// Saves to the first free name of the form `SCENE-001.png`, in the working folder.
pub fn save(picture: &Picture, scene: &str) -> Result<PathBuf> {
    let stem = Path::new(scene).file_stem().unwrap_or_default().to_string_lossy();
    let mut names = (1..=u32::MAX).map(|number| PathBuf::from(format!("{stem}-{number:03}.png")));
    let path = names.find(|path| !path.exists()).expect("no folder holds four billion files");
    picture.save(&path)?;
    Ok(path)
}
