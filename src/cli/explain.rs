//! `spellglass explain`.

use std::io::Write;

use anyhow::Result;
use clap::Args;

use super::args::{DEFAULT_SIZE, Drawing, SCENE_HELP};
use super::report;
use crate::analysis::dot::to_dot;
use crate::analysis::explain::Explanation;
use crate::analysis::focus::Focus;
use crate::analysis::log::FrameLog;
use crate::harness::Offscreen;
use crate::renderer::Request;

#[derive(Args)]
pub(super) struct Explain {
    #[arg(help = SCENE_HELP)]
    scene: String,
    /// Explains the frame that loads the scene, and not a steady one
    #[arg(long)]
    load: bool,
    /// Shows only this pass, with the barriers that lead to it and from it
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// Shows only what is done to this image or buffer
    #[arg(long, value_name = "NAME")]
    resource: Option<String>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    /// Prints a Graphviz graph
    #[arg(long, conflicts_with = "json")]
    dot: bool,
    #[command(flatten)]
    drawing: Drawing,
}

impl Explain {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let logs = self.record_frames()?;
        let first_busy = logs.iter().position(|log| !log.events.is_empty()).expect("frames were recorded");
        let whole = Explanation::of_last(if self.load { &logs[..=first_busy] } else { &logs });
        let focus = Focus { pass: self.pass.as_deref(), resource: self.resource.as_deref() };
        let explanation = focus.apply(whole)?;
        if self.json {
            report::json(out, &explanation.to_json())?;
        } else if self.dot {
            write!(out, "{}", to_dot(&explanation.frame))?;
        } else {
            writeln!(out, "{}", explanation.to_text().trim_end())?;
        }
        Ok(())
    }

    /// Records the frame that loads the scene, and then frames up to a steady one at `--time`.
    fn record_frames(&self) -> Result<Vec<FrameLog>> {
        let loaded = self.drawing.load(&self.scene)?;
        let setup = self.drawing.setup(DEFAULT_SIZE);
        let mut frames = setup.open()?;
        frames.keep_logs = true;
        // Only the recording is wanted, so nothing has to run.
        frames.barriers.withhold = true;
        let mut offscreen = Offscreen::with_frames(frames, &setup, loaded)?;
        offscreen.steady_picture(Request::at(self.drawing.start()))?;
        let logs = offscreen.frames.take_logs();
        setup.announce_experiment(&logs)?;
        Ok(logs)
    }
}
