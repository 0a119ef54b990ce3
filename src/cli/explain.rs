//! `spellglass explain`.

use std::io::Write;

use anyhow::Result;
use clap::Args;

use super::args::{Drawing, HD, SCENE_HELP};
use super::report;
use crate::analysis::dot::to_dot;
use crate::analysis::explain::{Timeline, to_json};
use crate::assets::output::PictureKind;
use crate::renderer::{Offscreen, Request};
use crate::scene::Time;

#[derive(Args)]
pub struct Explain {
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
        let (loaded, setup) = (self.drawing.load(&self.scene)?, self.drawing.setup(HD));
        let mut frames = setup.open()?;
        // Only the recording is wanted, so nothing has to run.
        (frames.keep_logs, frames.barriers.withhold) = (true, true);
        let mut offscreen = Offscreen::with_frames(frames, &setup, loaded)?;
        // After two frames of a range, the third has one in flight before it and takes one step.
        for ticks in -2..=0 {
            let request = Request::at(self.drawing.start() + Time::from_ticks(ticks));
            offscreen.start(request, 1, PictureKind::Display, || {})?;
        }
        let logs = offscreen.frames.take_logs();
        setup.check_dropped(&logs)?;
        let mut with_work = logs.iter().filter(|log| !log.events.is_empty());
        let frame = if self.load { with_work.next() } else { with_work.next_back() }.expect("frames were recorded");
        match (self.json, self.dot) {
            (true, _) => report::json(out, &to_json(frame)),
            (_, true) => Ok(write!(out, "{}", to_dot(frame))?),
            _ => Ok(writeln!(out, "{}", Timeline(frame).to_string().trim_end())?),
        }
    }
}
