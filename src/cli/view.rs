//! `spellglass view`.

use std::io::Write;

use anyhow::Result;
use clap::{Parser, value_parser};

use super::args::{DEFAULT_SIZE, Drawing, SCENE_HELP};
use super::report::Outcome;
use super::verdict::Verdict;
use crate::gpu::{PresentMode, Validation};
use crate::renderer::Setup;
use crate::viewer;

#[derive(Parser)]
pub(super) struct View {
    #[arg(help = SCENE_HELP, default_value = "showcase")]
    scene: String,
    /// Runs under the barrier audit and the validation layer, and reports when the window closes
    #[arg(long)]
    validate: bool,
    /// How frames reach the display
    #[arg(long, default_value = "fifo")]
    present_mode: PresentMode,
    /// Draws the scene at this share of the window's sides [default: as much as keeps input responsive]
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u32).range(10..=100))]
    render_scale: Option<u32>,
    /// Closes the window after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    #[command(flatten)]
    drawing: Drawing,
}

impl View {
    pub fn run(&self, out: &mut impl Write) -> Result<Outcome> {
        let setup = Setup { validation: self.validate.then(Validation::default), ..self.drawing.setup(DEFAULT_SIZE) };
        let record = viewer::run(viewer::Options {
            source: self.drawing.source(&self.scene),
            setup: setup.clone(),
            start: self.drawing.start(),
            present_mode: self.present_mode,
            render_scale: self.render_scale,
            max_frames: self.frames,
        })?;
        let Some(validation) = &setup.validation else { return Ok(Outcome::Clean) };
        // What is broken in the window runs as the worst case, which explains the layer's silence about it.
        let as_run = Setup { worst_case: record.has_run_worst_case, ..setup.clone() };
        let mut verdict = Verdict::default();
        verdict.add_run(&as_run, &record.opening, validation.messages.take());
        verdict.add_teardown(validation);
        verdict.add_findings(record.audit.findings().to_vec());
        verdict.frames = record.frames;
        verdict.print(out)?;
        Ok(verdict.outcome())
    }
}
