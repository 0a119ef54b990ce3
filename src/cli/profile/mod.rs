//! `spellglass profile`.

mod tables;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum, value_parser};
use serde::Serialize;

use super::args::{Drawing, HD, SCENE_HELP};
use super::{Outcome, report};
use crate::analysis::baseline::{self, Comparison};
use crate::analysis::profile::{self, Subject};
use crate::analysis::trace::chrome_trace;
use crate::assets::write::{check_outputs, write_file};
use crate::assets::{Inputs, LoadedScene, MAX_TEXT_BYTES};
use crate::gpu::Timing;
use crate::harness::{Profiler, Versus};
use crate::usage::{UsageError, remark};

#[derive(Args, Clone)]
pub struct Profile {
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

#[derive(Serialize)]
struct Results {
    #[serde(flatten)]
    profile: profile::Profile,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    versus: Option<Versus>,
}

impl Profile {
    pub fn run(&self, out: &mut impl Write) -> Result<Outcome> {
        let rival = self.rival()?;
        let loaded = self.drawing.load(&self.scene)?;
        let baseline = self.baseline.as_deref().map(|path| read_baseline(path, &loaded.inputs)).transpose()?;
        check_outputs(&self.trace, &loaded.inputs)?;
        let mut profiler = self.warmed_up(loaded)?;
        if let Some(baseline) = &baseline {
            check_comparable(&baseline.subject, &profiler.subject)?;
        }
        let device = profiler.offscreen.frames.device.clone();
        let can_trace = self.trace.is_none() || device.has_calibrated_timestamps();
        ensure!(can_trace, "--trace needs VK_EXT_calibrated_timestamps, which {} lacks", device.adapter.name);

        let bar = report::progress(self.frames.into(), "frames");
        let versus = match rival {
            Some(rival) => {
                let rival = rival.warmed_up(rival.drawing.load(&rival.scene)?)?;
                Some(profiler.run_against(rival, self.frames, || bar.inc(1))?)
            }
            None => profiler.run(self.frames, || bar.inc(1)).map(|()| None)?,
        };
        bar.finish_and_clear();
        if let Some(path) = &self.trace {
            let trace = chrome_trace(&format!("spellglass {} on {}", self.scene, device.adapter.name), &profiler.times);
            write_file(path, trace.to_string().as_bytes())?;
        }

        let profile = profiler.report()?;
        let baseline = baseline.map(|before| Comparison::new(&before, &profile, self.threshold.into()));
        let results = Results { profile, baseline, versus };
        if self.json { report::json(out, &results) } else { tables::print(out, &results, &self.versus) }?;
        Ok(Outcome::clean_if(!results.baseline.is_some_and(|comparison| comparison.regressed())))
    }

    fn warmed_up(&self, loaded: Rc<LoadedScene>) -> Result<Profiler> {
        let timing =
            Timing { host: true, timestamps: self.timestamps == Switch::On, isolate: self.isolate, statistics: false };
        let mut options = self.drawing.describe();
        options.extend(self.isolate.then(|| "isolate".into()));
        options.extend((!timing.timestamps).then(|| "timestamps=off".into()));
        Profiler::new(&self.drawing.setup(HD), loaded, timing, self.drawing.start(), self.warm_up, options)
    }

    /// This command as `--versus` changes it.
    fn rival(&self) -> Result<Option<Self>, UsageError> {
        let mut rival = self.clone();
        for change in &self.versus {
            let refuse = |problem: &str| UsageError(format!("--versus {change}: {problem}"));
            match change.split_once('=') {
                Some(("barriers", value)) => rival.drawing.barriers = choice(value)?,
                Some(("queues", value)) => rival.drawing.queues = choice(value)?,
                Some(("quality", value)) => rival.drawing.quality = Some(choice(value)?),
                Some(("timestamps", value)) => rival.timestamps = choice(value)?,
                _ => rival.drawing.overrides.push(change.parse().map_err(refuse)?),
            }
        }
        Ok((!self.versus.is_empty()).then_some(rival))
    }
}

fn choice<T: ValueEnum>(text: &str) -> Result<T, UsageError> {
    let known = T::value_variants().iter().cloned().map(super::args::word);
    T::from_str(text, true).map_err(|_| UsageError::unknown("choice", text, known))
}

fn read_baseline(path: &Path, inputs: &Inputs) -> Result<profile::Profile> {
    let read = inputs.read_text(path, MAX_TEXT_BYTES).and_then(|text| baseline::parse(&text));
    read.with_context(|| format!("cannot use the baseline {}", path.display()))
}

fn check_comparable(baseline: &Subject, now: &Subject) -> Result<()> {
    let [fatal, notable] = baseline::differences(baseline, now);
    if !fatal.is_empty() {
        bail!("the baseline measures something else: {}", fatal.join("; "));
    }
    notable.iter().for_each(|difference| remark(format!("warning: the baseline differs: {difference}")));
    Ok(())
}
