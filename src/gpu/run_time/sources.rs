//! The text of each file of `glsl/`: the built-in one, or a user's in its place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::Xxh3Default;

use crate::compiler::{ShaderStage, SourceFile};

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/glsl.rs"));

/// The GLSL that a device compiles. Files go by their paths below `glsl/`. By default all are the built-in ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShaderSources {
    /// The folder that errors name.
    folder: PathBuf,
    /// The text of each of the folder's files, by its name.
    files: BTreeMap<String, String>,
}

impl ShaderSources {
    /// Takes the `files` of a copy of `glsl/`, which is at `folder`. Those that it lacks stay the built-in ones.
    pub fn new(folder: &Path, files: BTreeMap<String, String>) -> Result<Self> {
        ensure!(
            files.keys().any(|name| built_in_text(name).is_some()),
            "{} holds no shader. It must be laid out as `spellglass shaders FOLDER` writes it, with files such as \
             post/tone_map.comp",
            folder.display()
        );
        Ok(Self { folder: folder.into(), files })
    }

    /// The name and the text of each built-in file.
    pub fn built_in() -> &'static [(&'static str, &'static str)] {
        BUILT_IN
    }

    /// The text of a file, such as `post/tone_map.comp`, as it is in force.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.files.get(name).map(String::as_str).or_else(|| built_in_text(name))
    }

    /// Whether a file is new, or differs from the built-in one in more than its line endings.
    pub fn is_changed(&self, name: &str) -> bool {
        let Some(text) = self.files.get(name) else { return false };
        built_in_text(name).is_none_or(|built_in| !built_in.lines().eq(text.lines()))
    }

    /// One hash of all the changed files, if there are any. It does not depend on where the folder lies.
    pub fn hash(&self) -> Option<u64> {
        let mut hasher = None;
        for (name, text) in self.files.iter().filter(|(name, _)| self.is_changed(name)) {
            let hasher = hasher.get_or_insert_with(Xxh3Default::new);
            for line in [name.as_str()].into_iter().chain(text.lines()) {
                hasher.update(line.as_bytes());
                hasher.update(b"\n");
            }
        }
        hasher.map(|hasher| hasher.digest())
    }

    /// The paths of the folder's shaders that no pass runs, since no built-in shader has their name.
    pub fn strays(&self) -> Vec<String> {
        let is_stray = |name: &&String| ShaderStage::of_file(name).is_some() && built_in_text(name).is_none();
        self.files.keys().filter(is_stray).map(|name| self.path(name)).collect()
    }

    /// Where a file is, for an error.
    pub(super) fn path(&self, name: &str) -> String {
        if self.files.contains_key(name) {
            self.folder.join(name).display().to_string()
        } else {
            format!("the built-in glsl/{name}")
        }
    }

    pub(super) fn file(&self, name: &str) -> Result<SourceFile> {
        let text = self.text(name).with_context(|| {
            format!("there is no {name}. An include is a .glsl file, named from the top, as \"lib/common.glsl\" is")
        })?;
        Ok(SourceFile { name: name.into(), path: self.path(name), text: text.into() })
    }
}

fn built_in_text(name: &str) -> Option<&'static str> {
    BUILT_IN.iter().find(|(built_in, _)| *built_in == name).map(|(_, text)| *text)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: &str = "lib/hash.glsl";

    fn with_text(folder: &str, text: String) -> ShaderSources {
        ShaderSources::new(Path::new(folder), BTreeMap::from([(NAME.into(), text)])).unwrap()
    }

    #[test]
    fn the_hash_follows_the_changes_and_not_the_folder_or_the_line_endings() {
        let built_in = built_in_text(NAME).unwrap();
        assert_eq!(with_text("a", built_in.replace('\n', "\r\n")).hash(), None);
        let edited = with_text("a", format!("{built_in}// one\n")).hash();
        assert!(edited.is_some());
        assert_eq!(with_text("b", format!("{built_in}// one\r\n")).hash(), edited);
        assert_ne!(with_text("a", format!("{built_in}// two\n")).hash(), edited);
    }
}
