//! `spellglass shaders`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::assets::write::write_new_file;
use crate::gpu::ShaderSources;
use crate::usage::remark;

#[derive(Args)]
pub(super) struct Shaders {
    /// The folder to write into; a file that is there already is kept
    folder: PathBuf,
}

impl Shaders {
    pub fn run(&self) -> Result<()> {
        let mut written = 0;
        for (name, text) in ShaderSources::built_in() {
            if write_new_file(&self.folder.join(name), text.as_bytes())? {
                written += 1;
            }
        }
        let folder = self.folder.display();
        match ShaderSources::built_in().len() - written {
            0 => remark(format!("wrote {written} files to {folder}")),
            kept => remark(format!("wrote {written} files to {folder}, and kept the {kept} that were there")),
        }
        Ok(())
    }
}
