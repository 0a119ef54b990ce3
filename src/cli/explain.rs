//! `spellglass explain`.

use std::io::Write;

use anyhow::Result;
use clap::Args;

use super::args::{DEFAULT_SIZE, Drawing, SCENE_HELP};
use super::report;
use crate::analysis::dot::to_dot;
use crate::analysis::explain::{to_json, to_text};
use crate::analysis::log::FrameLog;
use crate::assets::output::PictureKind;
use crate::harness::Offscreen;
use crate::renderer::Request;
use crate::scene::Time;

#[derive(Args)]
pub(super) struct Explain {
    #[arg(help = SCENE_HELP)]
    scene: String,
    /// Explains the frame that loads the scene, and not a steady one
    #[arg(long)]
    load: bool,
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
        let mut busy_frames = logs.iter().filter(|log| !log.events.is_empty());
        let frame = if self.load { busy_frames.next() } else { busy_frames.next_back() };
        let frame = frame.expect("frames were recorded");
        if self.json {
            report::json(out, &to_json(frame))?;
        } else if self.dot {
            write!(out, "{}", to_dot(frame))?;
        } else {
            writeln!(out, "{}", to_text(frame).trim_end())?;
        }
        Ok(())
    }

    /// Records the frame that loads the scene, and then three frames that end at `--time`.
    fn record_frames(&self) -> Result<Vec<FrameLog>> {
        let loaded = self.drawing.load(&self.scene)?;
        let setup = self.drawing.setup(DEFAULT_SIZE);
        let mut frames = setup.open()?;
        frames.keep_logs = true;
        // Only the recording is wanted, so nothing has to run.
        frames.barriers.withhold = true;
        let mut offscreen = Offscreen::with_frames(frames, &setup, loaded)?;
        // The third frame is a steady one: another is in flight before it, and its simulations take one step.
        for ticks in -2..=0 {
            let request = Request::at(self.drawing.start() + Time::from_ticks(ticks));
            offscreen.start(request, 1, PictureKind::Display, || {})?;
        }
        let logs = offscreen.frames.take_logs();
        setup.check_dropped(&logs)?;
        Ok(logs)
    }
}
