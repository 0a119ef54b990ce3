//! The commands that draw nothing: `check`, `devices` and `new`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::{Value, json};

use super::list::view_names;
use super::report;
use crate::assets::write::write_new_file;
use crate::assets::{FileKind, Inputs, PanoramaImage, SceneSource, summarize_mesh};
use crate::gpu::{Adapter, Instance};
use crate::scene::built_in;
use crate::usage::remark;

#[derive(Args)]
pub struct Check {
    /// A scene, mesh or panorama
    file: String,
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let path = Path::new(&self.file);
        let mut inputs = Inputs::default();
        let mut facts = match FileKind::of(path) {
            Some(FileKind::Gltf | FileKind::Obj | FileKind::Stl) => {
                let mut warnings = Vec::new();
                let mesh = summarize_mesh(path, &inputs, &mut warnings)?;
                json!({
                    "kind": "mesh",
                    "triangles": mesh.triangles,
                    "bounds": mesh.bounds.map(|corner| corner.to_array()),
                    "closed": mesh.is_closed,
                    "convex": mesh.is_convex,
                    "warnings": warnings,
                })
            }
            Some(FileKind::Radiance | FileKind::OpenExr) => {
                let mut warnings = Vec::new();
                let PanoramaImage { size, peak, .. } = PanoramaImage::load(path, &inputs, &mut warnings)?;
                json!({"kind": "panorama", "size": size.to_array(), "peak": peak, "warnings": warnings})
            }
            Some(FileKind::Scene) | None => {
                let loaded = SceneSource::named(&self.file).load()?;
                let scene = &loaded.scene;
                inputs = loaded.inputs.clone();
                json!({
                    "kind": "scene",
                    "objects": scene.objects.len(),
                    "triangles": loaded.drawn_triangles(),
                    "spells": scene.spells.len(),
                    "layers": scene.layers().count(),
                    "particles": scene.particles(),
                    "views": view_names(scene),
                    "warnings": ([loaded.warnings.clone(), scene.warnings()].concat()),
                })
            }
        };
        let files: Vec<_> = inputs.files().iter().map(|path| path.display().to_string()).collect();
        if self.json {
            facts["files"] = files.into();
            return report::json(out, &facts);
        }
        let warnings = facts.as_object_mut().and_then(|facts| facts.shift_remove("warnings")).unwrap_or_default();
        for warning in warnings.as_array().into_iter().flatten().filter_map(Value::as_str) {
            remark(format!("warning: {warning}"));
        }
        for (name, value) in facts.as_object().into_iter().flatten() {
            writeln!(out, "{name}: {}", value.to_string().replace('"', "").replace(',', ", "))?;
        }
        for file in files {
            writeln!(out, "file: {file}")?;
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Devices {
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let adapters = Adapter::all(&*Instance::shared(None, None)?, None)?;
        let default = Adapter::choose(adapters.clone(), None).ok().map(|adapter| adapter.index);
        if self.json {
            return report::json(out, &json!({"default": default, "devices": adapters}));
        }
        for Adapter { index, name, kind, driver, vulkan, families, missing, .. } in &adapters {
            writeln!(out, "{index}: {name}{}", if default == Some(*index) { " (the default)" } else { "" })?;
            writeln!(out, "   {kind}, Vulkan {vulkan}, {driver}")?;
            for family in families {
                let work = match (family.graphics, family.compute) {
                    (true, true) => "graphics and compute",
                    (true, false) => "graphics",
                    (false, true) => "compute",
                    (false, false) => "neither graphics nor compute",
                };
                let stamps =
                    if family.timestamp_bits == 0 { "no".into() } else { format!("{}-bit", family.timestamp_bits) };
                writeln!(
                    out,
                    "   queue family {}: {work}, {} in all, {stamps} timestamps",
                    family.index, family.queues
                )?;
            }
            if !missing.is_empty() {
                writeln!(out, "   cannot be used: it lacks {}", missing.join(", "))?;
            }
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct New {
    /// The built-in scene to start from
    name: String,
    /// The .ron file to make; it must not exist yet
    file: PathBuf,
}

impl New {
    pub fn run(&self) -> Result<()> {
        let is_made = write_new_file(&self.file, built_in(&self.name)?.as_bytes())?;
        ensure!(is_made, "cannot make {}: it exists", self.file.display());
        Ok(())
    }
}
