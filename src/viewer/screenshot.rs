//! Saves what the window shows, without its panels.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::assets::output::{Extras, Picture};
use crate::assets::write::write_new_file;

/// Saves a picture in the working folder, under the first free name of the form `SCENE-001.png`. Returns that name.
pub fn save(picture: &Picture, scene_name: &str) -> Result<PathBuf> {
    let stem = Path::new(scene_name).file_stem().unwrap_or_default().to_string_lossy();
    let bytes = picture.encode(&Extras::default())?;
    for number in 1..=u32::MAX {
        let path = PathBuf::from(format!("{stem}-{number:03}.png"));
        // Another program may take the name after this test, and then `write_new_file` leaves its file alone.
        if !path.exists() && write_new_file(&path, &bytes)? {
            return Ok(path);
        }
    }
    unreachable!("no folder holds four billion files")
}
