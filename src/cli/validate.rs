//! `spellglass validate`.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use clap::Args;
use glam::UVec2;
use serde::Serialize;

use super::args::Drawing;
use super::{Outcome, prove, report};
use crate::analysis::audit::{Audit, Finding};
use crate::analysis::log::FrameLog;
use crate::analysis::precision::{WideMask, wide_masks};
use crate::analysis::proof::{barrier_names, need};
use crate::gpu::{BarrierMode, Instance, LayerMessage, Validation};
use crate::harness::exercise;
use crate::renderer::Setup;
use crate::scene::{BUILT_IN, Quality};

/// Hazards do not depend on the size, so a small one saves time.
const SIZE: UVec2 = UVec2::new(160, 90);
/// The layer repeats itself for every frame, at a page a message.
const MAX_PRINTED: usize = 5;

#[derive(Args)]
pub struct Validate {
    /// Built-in names, .ron files or mesh files [default: every built-in scene]
    scenes: Vec<String>,
    /// Drops each barrier in turn, and shows what breaks
    #[arg(long, conflicts_with_all = ["dropped", "barriers"])]
    prove: bool,
    /// Runs everything a second time, with the layer's checks inside shaders
    #[arg(long)]
    gpu_assisted: bool,
    /// Adds the layer's advice on performance and style
    #[arg(long)]
    best_practices: bool,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    drawing: Drawing,
}

/// All that was found wrong with some runs.
#[derive(Default, Serialize)]
pub struct Verdict {
    pub audit: Vec<Finding>,
    pub wide_masks: Vec<WideMask>,
    pub layer: Vec<String>,
    /// What the layer said about its own settings. These are listed, and are no findings.
    pub layer_notices: Vec<String>,
    /// Barriers that happen to do the work of a dropped one.
    pub covered_by: BTreeSet<&'static str>,
    pub frames: usize,
    /// The frames were recorded and audited, but not run.
    pub withheld: bool,
}

impl Verdict {
    /// Judges the consecutive frames of one run.
    pub fn add(&mut self, setup: &Setup, logs: &[FrameLog], messages: Vec<LayerMessage>) {
        self.frames += logs.len().saturating_sub(1);
        self.add_findings(Audit::run(logs, &[]));
        if setup.barriers == BarrierMode::Precise && setup.dropped.is_empty() {
            extend_distinct(&mut self.wide_masks, wide_masks(logs), WideMask::eq);
        }
        self.add_messages(messages);
        for name in barrier_names(logs).into_iter().filter(|name| setup.dropped.iter().any(|dropped| dropped == name)) {
            self.covered_by.extend(need(logs, name).covers());
        }
    }

    /// Destroys the instance, once every device is gone, and adds what the layer says about that.
    pub fn add_teardown(&mut self, validation: &Validation) {
        Instance::destroy_unused();
        self.add_messages(validation.messages.take());
    }

    fn add_messages(&mut self, messages: Vec<LayerMessage>) {
        for message in messages {
            let list = if message.is_settings_notice() { &mut self.layer_notices } else { &mut self.layer };
            extend_distinct(list, vec![message.to_string()], String::eq);
        }
    }

    pub fn add_findings(&mut self, findings: Vec<Finding>) {
        extend_distinct(&mut self.audit, findings, Finding::repeats);
    }

    pub fn is_clean(&self) -> bool {
        self.audit.is_empty() && self.wide_masks.is_empty() && self.layer.is_empty()
    }

    pub fn print(&self, out: &mut impl Write) -> Result<()> {
        self.audit.iter().try_for_each(|finding| writeln!(out, "audit: {finding}"))?;
        self.wide_masks.iter().try_for_each(|wide| writeln!(out, "audit: {wide}"))?;
        self.layer.iter().take(MAX_PRINTED).try_for_each(|message| writeln!(out, "layer: {message}"))?;
        if self.layer.len() > MAX_PRINTED {
            writeln!(out, "layer: and {} more, which `validate --json` lists", self.layer.len() - MAX_PRINTED)?;
        }
        for notice in &self.layer_notices {
            writeln!(out, "notice about the layer's settings: {notice}")?;
        }
        if !self.covered_by.is_empty() {
            let covers = Vec::from_iter(self.covered_by.iter().copied()).join(", ");
            writeln!(out, "A dropped barrier's work is also done by {covers}. Drop those too to see it missed.")?;
        }
        if self.withheld {
            writeln!(out, "The frames were recorded and not run, since this is a GPU. --submit-dropped runs them.")?;
        }
        let (findings, messages) = (self.audit.len() + self.wide_masks.len(), self.layer.len());
        Ok(writeln!(out, "{} frames: {findings} audit findings, {messages} layer messages", self.frames)?)
    }
}

fn extend_distinct<T>(known: &mut Vec<T>, new: Vec<T>, same: impl Fn(&T, &T) -> bool) {
    for item in new {
        if !known.iter().any(|known| same(known, &item)) {
            known.push(item);
        }
    }
}

impl Validate {
    pub fn run(&self, out: &mut impl Write) -> Result<Outcome> {
        let built_in = BUILT_IN.iter().map(|scene| scene.0).filter(|_| self.scenes.is_empty());
        let names = self.scenes.iter().map(String::as_str).chain(built_in);
        let scenes: Vec<_> = names.map(|name| self.drawing.load(name)).collect::<Result<_>>()?;
        let validation = Validation { best_practices: self.best_practices, ..Validation::default() };
        let setup = Setup { validation: Some(validation.clone()), ..self.drawing.setup(SIZE) };
        let qualities = match self.drawing.quality {
            Some(quality) => vec![quality],
            None if self.prove => vec![setup.quality],
            None => Quality::ALL.to_vec(),
        };
        // The proof makes the ordinary runs itself.
        let mut validations = if self.prove { Vec::new() } else { vec![validation.clone()] };
        if self.gpu_assisted {
            validations.push(Validation { gpu_assisted: true, best_practices: false, ..validation.clone() });
        }

        let bar = report::progress((validations.len() * scenes.len() * qualities.len()) as u64, "runs");
        let mut verdict = Verdict::default();
        let mut all_logs = Vec::new();
        for validation in validations {
            for scene in &scenes {
                for &quality in &qualities {
                    let setup = Setup { quality, validation: Some(validation.clone()), ..setup.clone() };
                    let run = exercise(&setup, scene, self.drawing.start())?;
                    verdict.add(&setup, &run.logs, run.messages);
                    verdict.withheld |= run.withheld;
                    all_logs.extend(run.logs);
                    bar.inc(1);
                }
            }
        }
        bar.finish_and_clear();
        if self.prove {
            let proofs = prove::run(&setup, &scenes, self.drawing.start(), &mut verdict)?;
            verdict.add_teardown(&validation);
            if self.json { proofs.print_json(out, &verdict) } else { proofs.print(out, &verdict) }?;
            return Ok(Outcome::clean_if(verdict.is_clean() && proofs.needed() == proofs.total()));
        }
        verdict.add_teardown(&validation);
        setup.check_dropped(&all_logs)?;
        if self.json { report::json(out, &verdict) } else { verdict.print(out) }?;
        Ok(Outcome::clean_if(verdict.is_clean()))
    }
}
