//! `spellglass profile`.

mod cells;
mod comparison_tables;
mod configuration;
mod csv;
mod measure;
mod results;
mod tables;
mod waiting_tables;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Result, ensure};
use clap::{Args, Command, FromArgMatches, value_parser};
use serde_json::json;

use self::configuration::Configuration;
pub(super) use self::measure::{Baseline, with_defaults};
use self::measure::{DEFAULT_RETRIES, DEFAULT_THRESHOLD_PERCENT, Rules, WindowFlags};
pub(super) use self::results::Results;
use super::args::SCENE_HELP;
use super::report::{self, Outcome};
use crate::analysis::gate::Gate;
use crate::analysis::profile::FORMAT_VERSION;
use crate::analysis::trace::Trace;
use crate::assets::LoadedScene;
use crate::assets::write::{check_outputs, write_file};
use crate::harness::{round_count, run_in_turns};
use crate::usage::{UsageError, remark};

#[derive(Args)]
pub(super) struct Profile {
    #[arg(help = SCENE_HELP, value_name = "SCENE", required = true)]
    scenes: Vec<String>,
    #[command(flatten)]
    window: WindowFlags,
    /// Writes a Chrome trace for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Writes the table of passes as comma-separated values
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Compares with the output of an earlier --json, in the same frames, and exits with 1 if a gate fails
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// What to compare with the baseline
    #[arg(long, default_value = "both", requires = "baseline")]
    gate: Gate,
    /// How much slower than the baseline is too slow
    #[arg(long, value_name = "PERCENT", default_value_t = DEFAULT_THRESHOLD_PERCENT, requires = "baseline")]
    threshold: u32,
    /// How often a scene that looks slower is measured again before it fails
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RETRIES, requires = "baseline")]
    #[arg(value_parser = value_parser!(u32).range(0..=20))]
    retries: u32,
    /// Times a second configuration in turns with the first. KEY is a drawing flag, such as size or drop-barrier, or
    /// timestamps, isolate, or a path as for --set
    #[arg(long, value_name = "KEY=VALUE", conflicts_with_all = ["baseline", "trace"])]
    versus: Vec<String>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    configuration: Configuration,
}

impl Profile {
    pub fn run(&self, out: &mut impl Write) -> Result<Outcome> {
        let drawing = &self.configuration.drawing;
        let scenes: Vec<_> = self.scenes.iter().map(|name| drawing.load(name)).collect::<Result<_>>()?;
        let baseline = self.baseline.as_deref().map(|path| Baseline::read(path, &scenes)).transpose()?;
        self.check_outputs(&scenes)?;

        let mut trace = self.trace.is_some().then(Trace::default);
        let mut all_results = Vec::new();
        for (name, loaded) in self.scenes.iter().zip(scenes) {
            let results = if self.versus.is_empty() {
                self.measure(loaded, baseline.as_ref(), trace.as_mut())?
            } else {
                self.measure_in_turns(name, loaded)?
            };
            for skipped in results.baseline.iter().flat_map(|comparison| &comparison.skipped) {
                remark(format!("warning: {name}: {skipped}"));
            }
            if !self.json {
                if !all_results.is_empty() {
                    writeln!(out, "\n")?;
                }
                results.print(out, &self.versus.join(" "))?;
            }
            all_results.push(results);
        }

        if let (Some(path), Some(trace)) = (&self.trace, trace) {
            write_file(path, trace.to_json().to_string().as_bytes())?;
        }
        if let Some(path) = &self.csv {
            write_file(path, &csv::table_of_passes(&all_results)?)?;
        }
        self.conclude(out, &all_results)
    }

    fn check_outputs(&self, scenes: &[Rc<LoadedScene>]) -> Result<()> {
        let are_distinct = self.trace.is_none() || self.trace != self.csv;
        ensure!(are_distinct, UsageError("--trace and --csv name the same file".into()));
        for loaded in scenes {
            check_outputs(self.trace.iter().chain(&self.csv), &loaded.inputs)?;
        }
        Ok(())
    }

    fn measure(
        &self,
        loaded: Rc<LoadedScene>,
        baseline: Option<&Baseline>,
        trace: Option<&mut Trace>,
    ) -> Result<Results> {
        let earlier_window = baseline.and_then(|baseline| baseline.window_of(&loaded.name));
        let window = self.window.resolve(self.configuration.drawing.time, &loaded.scene, earlier_window);
        let job = self.configuration.job(loaded, window);
        let rules = Rules { gate: self.gate, threshold_percent: self.threshold, retries: self.retries };
        let bar = report::progress(window.frames.into(), "frames");
        let results = measure::run(&job, baseline, rules, trace, &bar);
        bar.finish_and_clear();
        results
    }

    fn measure_in_turns(&self, name: &str, loaded: Rc<LoadedScene>) -> Result<Results> {
        let second = self.second_configuration(&loaded)?;
        let second_loaded = second.drawing.load(name)?;
        let first_window = self.window.resolve(self.configuration.drawing.time, &loaded.scene, None);
        let second_window = self.window.resolve(second.drawing.time, &second_loaded.scene, None);
        let jobs = [&self.configuration.job(loaded, first_window), &second.job(second_loaded, second_window)];
        for job in jobs {
            job.check_barrier_names()?;
        }
        let bar = report::progress(round_count(&first_window) as u64, "rounds");
        let (profile, versus) = run_in_turns(jobs, &|| bar.inc(1))?;
        bar.finish_and_clear();
        Ok(Results { profile, before: None, baseline: None, versus: Some(versus) })
    }

    /// Parses the command line again, with each change of `--versus` added to it as a flag.
    fn second_configuration(&self, loaded: &LoadedScene) -> Result<Configuration, UsageError> {
        // The first two arguments are the program and the word `profile`. After a `--` there are only scenes.
        let mut arguments: Vec<OsString> = std::env::args_os().skip(2).collect();
        let mut scenes = arguments.split_off(arguments.iter().position(|it| it == "--").unwrap_or(arguments.len()));
        for change in &self.versus {
            arguments.push(Configuration::flag_for(change, &loaded.written)?.into());
        }
        arguments.append(&mut scenes);

        let command = Command::new("profile").no_binary_name(true).disable_help_flag(true).args_override_self(true);
        let command = Self::augment_args(command).mut_args(|flag| {
            let takes_values = flag.get_action().takes_values();
            flag.ignore_case(takes_values)
        });
        match command.try_get_matches_from(arguments).and_then(|matches| Self::from_arg_matches(&matches)) {
            Ok(second) => Ok(second.configuration),
            Err(error) => {
                Err(UsageError(format!("--versus: {}", error.to_string().trim_start_matches("error: ").trim())))
            }
        }
    }

    /// Prints what covers all the scenes. Only a failed gate is a finding.
    fn conclude(&self, out: &mut impl Write, all_results: &[Results]) -> Result<Outcome> {
        let failed = all_results.iter().filter(|results| results.regressed());
        let failed: Vec<&str> = failed.map(|results| results.profile.subject.scene.as_str()).collect();
        match all_results {
            [results] if self.json => report::json(out, results)?,
            _ if self.json => report::json(out, &json!({"version": FORMAT_VERSION, "profiles": all_results}))?,
            [_, _, ..] if !failed.is_empty() => writeln!(out, "\nThe gate fails for {}.", failed.join(", "))?,
            _ => {}
        }
        Ok(if failed.is_empty() { Outcome::Clean } else { Outcome::Findings })
    }
}
