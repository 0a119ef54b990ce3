//! What the programs in `examples/` share: their flags, and the account that they give of a frame.

use std::fmt::Debug;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser};

use super::args::{DEFAULT_SIZE, Drawing};
use super::report::Outcome;
use super::verdict::Verdict;
use crate::analysis::explain::Explanation;
use crate::analysis::focus::Focus;
use crate::assets::LoadedScene;
use crate::assets::write::check_outputs;
use crate::gpu::{Frames, Timing, Validation};
use crate::renderer::Setup;
use crate::scene::Time;
use crate::usage::Console;

/// The flags that only a lesson which draws a scene has a use for.
const SCENE_FLAGS: [&str; 7] = ["size", "time", "quality", "overrides", "material", "environment", "output"];

/// One lesson on barriers, which checks its own result
#[derive(Parser)]
struct Flags {
    /// Makes the lesson's mistake, under --worst-case
    #[arg(long)]
    broken: bool,
    /// Runs under the Khronos validation layer too
    #[arg(long)]
    validate: bool,
    /// The .png file to write the picture to
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
}

/// A program that records a frame of its own, and then prints that frame, its times, the audit's findings and whether
/// its result is right. It takes `--broken`, `--validate`, and the flags of `spellglass` that choose a device or change
/// a barrier.
pub struct Lesson {
    /// What the flags ask for.
    pub setup: Setup,
    flags: Flags,
    /// The one pass to print, of a frame that is too long to print whole.
    shown_pass: Option<&'static str>,
}

impl Lesson {
    /// Reads the process's arguments. `--broken` stands for `--worst-case` and the flags in `mistake`, such as
    /// `"--drop-barrier NAME"`.
    pub fn new(mistake: &str) -> Self {
        let mut command = Flags::command();
        for flag in SCENE_FLAGS {
            command = command.mut_arg(flag, |flag| flag.hide(true));
        }
        Self::parse(command, mistake)
    }

    /// Does the same for a lesson that adds `pass` to a scene. It also takes `--size`, `--time`, `-o` and the like, and
    /// prints only that pass and its barriers.
    pub fn with_scene(pass: &'static str, mistake: &str) -> Self {
        Self { shown_pass: Some(pass), ..Self::parse(Flags::command(), mistake) }
    }

    fn parse(command: clap::Command, mistake: &str) -> Self {
        let command = command.args_override_self(true);
        let mut arguments: Vec<_> = std::env::args_os().collect();
        if command.clone().get_matches_from(&arguments).get_flag("broken") {
            arguments.extend(mistake.split_whitespace().chain(["--worst-case"]).map(Into::into));
        }
        let flags = Flags::from_arg_matches(&command.get_matches_from(arguments)).unwrap_or_else(|error| error.exit());
        let setup = Setup { validation: flags.validate.then(Validation::default), ..flags.drawing.setup(DEFAULT_SIZE) };
        Self { setup, flags, shown_pass: None }
    }

    /// Opens the device. Its frames keep their logs, and time their passes.
    pub fn open(&self) -> Result<Frames> {
        let mut frames = self.setup.open()?;
        Setup::check_submits(&frames)?;
        frames.keep_logs = true;
        frames.timing = Timing { timestamps: true, ..Timing::default() };
        Ok(frames)
    }

    /// Loads a scene, as the flags change it.
    pub fn load(&self, scene: &str) -> Result<Rc<LoadedScene>> {
        let loaded = self.flags.drawing.load(scene)?;
        check_outputs(self.output(), &loaded.inputs)?;
        Ok(loaded)
    }

    /// The value of `--time`.
    pub fn time(&self) -> Time {
        self.flags.drawing.start()
    }

    /// The value of `-o`.
    pub fn output(&self) -> Option<&Path> {
        self.flags.output.as_deref()
    }

    /// Prints the last frame, its passes' times, what the audit finds in all the frames, and the result.
    /// The status is 1 if anything is wrong.
    pub fn conclude<T: Debug + PartialEq>(&self, frames: &mut Frames, found: T, expected: T) -> Result<ExitCode> {
        let out = &mut Console(std::io::stdout());
        frames.finish()?;
        let logs = frames.take_logs();
        self.setup.experiment().check_names(&logs)?;
        let focus = Focus { pass: self.shown_pass, resource: None };
        writeln!(out, "{}\n", focus.apply(Explanation::of_last(&logs))?.to_text().trim_end())?;
        self.print_times(out, frames)?;

        if self.setup.breaks_barriers() {
            writeln!(out, "{}", self.setup.experiment())?;
        }
        let messages = self.setup.validation.as_ref().map(|validation| validation.messages.take());
        let mut verdict = Verdict::default();
        verdict.add_run(&self.setup, &logs, messages.unwrap_or_default());
        verdict.print(out)?;

        let is_right = found == expected;
        writeln!(out, "\nexpected {expected:?}\n   found {found:?}")?;
        writeln!(out, "The result is {}.", if is_right { "right" } else { "WRONG" })?;
        Ok(if is_right && verdict.outcome() == Outcome::Clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn print_times(&self, out: &mut impl Write, frames: &mut Frames) -> Result<()> {
        let Some(last_frame) = frames.take_times().pop() else { return Ok(()) };
        for pass in last_frame.totals_by_pass() {
            if let Some(ms) = pass.ms
                && self.shown_pass.is_none_or(|shown| shown == pass.name)
            {
                writeln!(out, "{ms:9.3} ms  {}", pass.name)?;
            }
        }
        Ok(writeln!(out)?)
    }
}
