//! `spellglass profile`.

mod results;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum, value_parser};

use self::results::Results;
use super::args::{DEFAULT_SIZE, Drawing, SCENE_HELP, choice_name};
use super::report::{self, Outcome};
use crate::analysis::baseline::{self, Comparison, Differences};
use crate::analysis::profile::{self, Subject};
use crate::analysis::trace::chrome_trace;
use crate::assets::write::{check_outputs, write_file};
use crate::assets::{Inputs, LoadedScene, MAX_TEXT_BYTES};
use crate::gpu::Timing;
use crate::harness::Profiler;
use crate::usage::{UsageError, remark};

#[derive(Args, Clone)]
pub(super) struct Profile {
    #[arg(help = SCENE_HELP)]
    scene: String,
    /// Frames to time
    #[arg(long, value_name = "N", default_value = "60", value_parser = value_parser!(u32).range(1..=100_000))]
    frames: u32,
    /// Frames to draw first, untimed
    #[arg(long, value_name = "N", default_value = "6", value_parser = value_parser!(u32).range(3..=100_000))]
    warm_up: u32,
    /// Puts a full barrier on both sides of each pass, so that none overlap
    #[arg(long)]
    isolate: bool,
    /// Whether passes are timed at all; turn it off to see what timing costs
    #[arg(long, default_value = "on")]
    timestamps: Switch,
    /// Writes a Chrome trace for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Compares with the output of an earlier --json, and exits with 1 if something got slower
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// How much slower than the baseline is too slow
    #[arg(long, value_name = "PERCENT", default_value = "10", requires = "baseline", value_parser = value_parser!(u32))]
    threshold: u32,
    /// Times a second configuration in turns with the first: barriers=, queues=, quality=, timestamps=, or as --set
    #[arg(long, value_name = "KEY=VALUE", conflicts_with_all = ["baseline", "trace"])]
    versus: Vec<String>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    drawing: Drawing,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Switch {
    On,
    Off,
}

impl Profile {
    pub fn run(&self, out: &mut impl Write) -> Result<Outcome> {
        let second_configuration = self.second_configuration()?;
        let loaded = self.drawing.load(&self.scene)?;
        let baseline = self.baseline.as_deref().map(|path| read_baseline(path, &loaded.inputs)).transpose()?;
        check_outputs(&self.trace, &loaded.inputs)?;
        let mut profiler = self.warmed_up_profiler(loaded)?;
        if let Some(baseline) = &baseline {
            check_comparable(&baseline.subject, &profiler.subject)?;
        }
        let device = profiler.offscreen.frames.device.clone();
        let can_trace = self.trace.is_none() || device.has_calibrated_timestamps();
        ensure!(can_trace, "--trace needs VK_EXT_calibrated_timestamps, which {} lacks", device.adapter.name);

        let bar = report::progress(self.frames.into(), "frames");
        let mut versus = None;
        if let Some(second) = second_configuration {
            let second_profiler = second.warmed_up_profiler(second.drawing.load(&second.scene)?)?;
            versus = Some(profiler.run_against(second_profiler, self.frames, || bar.inc(1))?);
        } else {
            profiler.run(self.frames, || bar.inc(1))?;
        }
        bar.finish_and_clear();
        if let Some(path) = &self.trace {
            let title = format!("spellglass {} on {}", self.scene, device.adapter.name);
            write_file(path, chrome_trace(&title, &profiler.times).to_string().as_bytes())?;
        }

        let profile = profiler.report()?;
        let baseline = baseline.map(|before| Comparison::new(&before, &profile, self.threshold.into()));
        let results = Results { profile, baseline, versus };
        if self.json {
            report::json(out, &results)?;
        } else {
            results.print(out, &self.versus.join(" "))?;
        }
        Ok(results.outcome())
    }

    fn warmed_up_profiler(&self, loaded: Rc<LoadedScene>) -> Result<Profiler> {
        let timestamps = self.timestamps == Switch::On;
        let timing = Timing { host: true, timestamps, isolate: self.isolate, statistics: false };
        let mut options = self.drawing.describe();
        if self.isolate {
            options.push("isolate".into());
        }
        if !timestamps {
            options.push("timestamps=off".into());
        }
        Profiler::new(&self.drawing.setup(DEFAULT_SIZE), loaded, timing, self.drawing.start(), self.warm_up, options)
    }

    /// This command as `--versus` changes it, if that flag is given.
    fn second_configuration(&self) -> Result<Option<Self>, UsageError> {
        if self.versus.is_empty() {
            return Ok(None);
        }
        let mut second = self.clone();
        for change in &self.versus {
            let refuse = |problem: &str| UsageError(format!("--versus {change}: {problem}"));
            match change.split_once('=') {
                Some(("barriers", value)) => second.drawing.barriers = parse_choice(value)?,
                Some(("queues", value)) => second.drawing.queues = parse_choice(value)?,
                Some(("quality", value)) => second.drawing.quality = Some(parse_choice(value)?),
                Some(("timestamps", value)) => second.timestamps = parse_choice(value)?,
                _ => second.drawing.overrides.push(change.parse().map_err(refuse)?),
            }
        }
        Ok(Some(second))
    }
}

fn parse_choice<T: ValueEnum>(text: &str) -> Result<T, UsageError> {
    let ignore_case = true;
    let known = T::value_variants().iter().cloned().map(choice_name);
    T::from_str(text, ignore_case).map_err(|_| UsageError::unknown("choice", text, known))
}

fn read_baseline(path: &Path, inputs: &Inputs) -> Result<profile::Profile> {
    let baseline = inputs.read_text(path, MAX_TEXT_BYTES).and_then(|text| baseline::parse(&text));
    baseline.with_context(|| format!("cannot use the baseline {}", path.display()))
}

/// Refuses a baseline of another scene, size or device, and warns of lesser differences.
fn check_comparable(baseline: &Subject, now: &Subject) -> Result<()> {
    let differences = Differences::between(baseline, now);
    if !differences.fatal.is_empty() {
        bail!("the baseline measures something else: {}", differences.fatal.join("; "));
    }
    for difference in differences.notable {
        remark(format!("warning: the baseline differs: {difference}"));
    }
    Ok(())
}
