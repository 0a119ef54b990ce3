//! `spellglass new`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use crate::assets::write::write_new_file;
use crate::scene::built_in;

#[derive(Args)]
pub(super) struct New {
    /// The built-in scene to start from
    name: String,
    /// The .ron file to make; it must not exist yet
    file: PathBuf,
}

impl New {
    pub fn run(&self) -> Result<()> {
        let source = built_in(&self.name)?;
        let was_made = write_new_file(&self.file, source.as_bytes())?;
        ensure!(was_made, "cannot make {}: it exists", self.file.display());
        Ok(())
    }
}
