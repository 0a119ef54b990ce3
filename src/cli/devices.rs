//! `spellglass devices`.

use std::io::Write;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::report;
use crate::gpu::{Adapter, Instance, QueueFamily};

#[derive(Args)]
pub(super) struct Devices {
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let instance = Instance::shared(None, None)?;
        let adapters = Adapter::all(&instance, None)?;
        let default = Adapter::choose(adapters.clone(), None).ok().map(|adapter| adapter.index);
        if self.json {
            return report::json(out, &json!({"default": default, "devices": adapters}));
        }
        for adapter in &adapters {
            let note = if default == Some(adapter.index) { " (the default)" } else { "" };
            writeln!(out, "{}: {}{note}", adapter.index, adapter.name)?;
            writeln!(out, "   {}, Vulkan {}, {}", adapter.kind, adapter.vulkan, adapter.driver)?;
            for family in &adapter.families {
                writeln!(out, "   {}", describe_family(family))?;
            }
            if !adapter.missing.is_empty() {
                writeln!(out, "   cannot be used: it lacks {}", adapter.missing.join(", "))?;
            }
        }
        Ok(())
    }
}

fn describe_family(family: &QueueFamily) -> String {
    let work = match family {
        QueueFamily { graphics: true, compute: true, .. } => "graphics and compute",
        QueueFamily { graphics: true, compute: false, .. } => "graphics",
        QueueFamily { graphics: false, compute: true, .. } => "compute",
        QueueFamily { graphics: false, compute: false, .. } => "neither graphics nor compute",
    };
    let timestamps = match family.timestamp_bits {
        0 => "no timestamps".into(),
        bits => format!("{bits}-bit timestamps"),
    };
    format!("queue family {}: {work}, {} in all, {timestamps}", family.index, family.queues)
}
