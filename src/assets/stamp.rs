//! What a picture records of how it was made, so that `--resume` can tell its own frames from another render's.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::loaded::LoadedScene;
use crate::scene::{Outline, Scene};

/// The keyword of the PNG text chunk, and the name of the OpenEXR attribute, that holds a stamp.
pub(super) const STAMP_KEY: &str = "spellglass";

/// All that decides a picture's pixels. The scene and its files enter as hashes, so no path or name of the user's does.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stamp {
    /// The run's settings, such as the size, the quality and the time.
    settings: BTreeMap<String, String>,
    /// A hash of each top-level field of the scene, after the command line's changes.
    scene: BTreeMap<String, String>,
    /// One for each path in the scene, in the scene's order.
    assets: Vec<Asset>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
struct Asset {
    hash: String,
    /// The path is kept only to name a difference, and is never written.
    #[serde(skip)]
    path: PathBuf,
}

impl Stamp {
    /// Starts a stamp with the scene, its files and the program's version.
    pub fn of_scene(loaded: &LoadedScene) -> Result<Self> {
        // The description and the length of the viewer's loop change no pixel.
        let mut scene = Scene { about: String::new(), duration: None, ..loaded.written.clone() };
        let mut assets = Vec::new();
        for named in scene.paths_mut() {
            // Taking the path out of the scene keeps its spelling out of the scene's hash.
            let path = loaded.folder.join(std::mem::take(named));
            assets.push(Asset { hash: hex(loaded.inputs.hash_of(&path)), path });
        }

        let outline = Outline::new(&scene)?;
        let mut fields = BTreeMap::new();
        for field in outline.root().children() {
            if !matches!(field.path.as_str(), "about" | "duration" | "version") {
                fields.insert(field.path.clone(), hex(xxh3_64(field.value.to_string().as_bytes())));
            }
        }
        let stamp = Self { settings: BTreeMap::new(), scene: fields, assets };
        Ok(stamp.with("version", env!("CARGO_PKG_VERSION")))
    }

    /// A stamp that this version cannot read matches no run, so its frame is refused and not replaced.
    pub(super) fn parse(json: &[u8]) -> Self {
        serde_json::from_slice(json).unwrap_or_default()
    }

    /// Adds one of the run's settings.
    pub fn with(mut self, setting: &str, value: impl ToString) -> Self {
        self.settings.insert(setting.into(), value.to_string());
        self
    }

    /// How the stamp that was `found` in a file differs from this one, in words.
    pub fn differences(&self, found: &Self) -> Vec<String> {
        let mut differences = Vec::new();
        for (name, wanted) in &self.settings {
            // A flag that a stamp does not mention was not given. A stamp that cannot be read mentions nothing.
            let unmentioned = if found.settings.is_empty() { "unknown" } else { "off" };
            let value = found.settings.get(name).map_or(unmentioned, String::as_str);
            if value != wanted {
                differences.push(format!("its {name} is {value}, and this run's is {wanted}"));
            }
        }

        let changed = self.scene.iter().filter(|(name, hash)| found.scene.get(*name) != Some(hash));
        let fields: Vec<_> = changed.map(|(name, _)| format!("`{name}`")).collect();
        if !fields.is_empty() {
            differences.push(format!("its scene differs in {}", fields.join(", ")));
            // The paths of two different scenes do not pair up.
            return differences;
        }
        for (wanted, asset) in self.assets.iter().zip(&found.assets) {
            let difference = format!("it was drawn from other contents of {}", wanted.path.display());
            if asset.hash != wanted.hash && !differences.contains(&difference) {
                differences.push(difference);
            }
        }
        differences
    }
}

fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}
