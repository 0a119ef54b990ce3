//! `spellglass list`.

use std::io::Write;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::report;
use crate::assets::SceneSource;
use crate::renderer::Renderer;
use crate::scene::{Scene, catalogue};

#[derive(Args)]
pub(super) struct List {
    /// Says what each view of this scene shows: a built-in name, a .ron file, or a mesh file
    scene: Option<String>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let Some(name) = &self.scene else { return self.print_catalogue(out) };
        let scene = SceneSource::named(name).load()?.scene;
        if self.json {
            return report::json(out, &json!({"scenes": [json_entry(name, &scene)]}));
        }
        let views = Renderer::views(&scene);
        report::glossary(out, views.iter().map(|view| [view.name.into(), view.about.into()]))
    }

    fn print_catalogue(&self, out: &mut impl Write) -> Result<()> {
        let scenes = catalogue();
        if self.json {
            let entries: Value = scenes.iter().map(|(name, scene)| json_entry(name, scene)).collect();
            return report::json(out, &json!({"scenes": entries}));
        }
        let describe = |scene: &Scene| format!("{}\nViews: {}\n", scene.about, view_names(scene).join(", "));
        report::glossary(out, scenes.iter().map(|(name, scene)| [name.to_string(), describe(scene)]))
    }
}

fn json_entry(name: &str, scene: &Scene) -> Value {
    json!({"name": name, "kind": scene.kind(), "about": scene.about, "views": view_names(scene)})
}

/// The names that `--view` takes for this scene.
pub(super) fn view_names(scene: &Scene) -> Vec<&'static str> {
    Renderer::views(scene).iter().map(|view| view.name).collect()
}
