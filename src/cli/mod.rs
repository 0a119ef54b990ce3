//! The command line: arguments in, reports out.

mod args;
mod explain;
mod inspect;
mod measure;
mod profile;
mod prove;
mod render;
mod report;
mod sheet;
mod stills;
mod validate;
mod view;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::usage::UsageError;

const EXAMPLES: &str = "Examples:
  spellglass                                  the fireball, in a window
  spellglass render diamond --samples 16 -o diamond.png
  spellglass render gem.glb --environment studio.hdr -o gem.png
  spellglass sheet ice-lance -o sheet.png
  spellglass render meteor --size 480x270 -o meteor.gif
  spellglass profile fireball --time 1 --versus barriers=full
  spellglass validate fireball --drop-barrier particles.simulate-to-read";

/// A Vulkan renderer whose barriers are written by hand and checked by machine
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Open a scene in a window
    View(view::View),
    /// Draw a still, a range of frames, a flipbook or a GIF, without a display
    Render(render::Render),
    /// Draw a labelled contact sheet
    Sheet(sheet::Sheet),
    /// Measure the white and the saturated shares of the picture over time
    Measure(measure::Measure),
    /// Time each pass by GPU timestamps
    Profile(profile::Profile),
    /// Print one frame's passes, barriers and submissions
    Explain(explain::Explain),
    /// Run scenes under the barrier audit and the Khronos validation layer
    Validate(validate::Validate),
    /// Load a scene, mesh or panorama without a GPU, and say what it holds
    Check(inspect::Check),
    /// List the built-in scenes and their views
    List(inspect::List),
    /// List the Vulkan devices and their queues
    Devices(inspect::Devices),
    /// Write a built-in scene's source to a new file
    New(inspect::New),
}

/// Whether a command that ran to its end found something wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Clean,
    Findings,
}

impl Outcome {
    fn clean_if(is_clean: bool) -> Self {
        if is_clean { Self::Clean } else { Self::Findings }
    }
}

pub fn main() -> ExitCode {
    match run(Cli::parse().command.unwrap_or_else(|| Command::View(view::View::parse_from(["view"])))) {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::FAILURE,
        Err(error) if error.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
        }
    }
}

fn run(command: Command) -> Result<Outcome> {
    let out = &mut std::io::stdout();
    let done = |()| Outcome::Clean;
    match command {
        Command::View(command) => command.run(out),
        Command::Render(command) => command.run().map(done),
        Command::Sheet(command) => command.run().map(done),
        Command::Measure(command) => command.run(out).map(done),
        Command::Profile(command) => command.run(out),
        Command::Explain(command) => command.run(out).map(done),
        Command::Validate(command) => command.run(out),
        Command::Check(command) => command.run(out).map(done),
        Command::List(command) => command.run(out).map(done),
        Command::Devices(command) => command.run(out).map(done),
        Command::New(command) => command.run().map(done),
    }
}
