//! `spellglass validate`.

use std::io::Write;
use std::rc::Rc;

use anyhow::Result;
use clap::Args;
use glam::UVec2;

use super::args::Drawing;
use super::prove::Proofs;
use super::report::{self, Outcome};
use super::verdict::Verdict;
use crate::analysis::log::FrameLog;
use crate::assets::LoadedScene;
use crate::gpu::Validation;
use crate::harness::Exerciser;
use crate::renderer::Setup;
use crate::scene::{BUILT_IN, Quality};
use crate::usage::remark;

/// Hazards do not depend on the size, so a small one saves time.
const DEFAULT_SIZE: UVec2 = UVec2::new(160, 90);

#[derive(Args)]
pub(super) struct Validate {
    /// Built-in names, .ron files or mesh files [default: every built-in scene]
    scenes: Vec<String>,
    /// Drops each barrier in turn, and shows what breaks
    #[arg(long, conflicts_with_all = ["dropped", "edits", "worst_case", "barriers"])]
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

impl Validate {
    pub fn run(&self, out: &mut impl Write) -> Result<Outcome> {
        let scenes = self.load_scenes()?;
        let validation = Validation { best_practices: self.best_practices, ..Validation::default() };
        let setup = Setup { validation: Some(validation.clone()), ..self.drawing.setup(DEFAULT_SIZE) };
        let mut verdict = Verdict::default();
        let logs = self.exercise_scenes(&setup, &validation, &scenes, &mut verdict)?;

        if self.prove {
            let proofs = Proofs::run(&setup, &scenes, self.drawing.start(), &mut verdict)?;
            verdict.add_teardown(&validation);
            if self.json {
                proofs.print_json(out, &verdict)?;
            } else {
                proofs.print(out, &verdict)?;
            }
            return Ok(if proofs.has_spare_barrier() { Outcome::Findings } else { verdict.outcome() });
        }

        verdict.add_teardown(&validation);
        let experiment = setup.experiment();
        experiment.check_names(&logs)?;
        if setup.breaks_barriers() {
            remark(experiment);
        }
        if self.json {
            report::json(out, &verdict)?;
        } else {
            verdict.print(out)?;
        }
        Ok(verdict.outcome())
    }

    fn load_scenes(&self) -> Result<Vec<Rc<LoadedScene>>> {
        if self.scenes.is_empty() {
            BUILT_IN.iter().map(|(name, _)| self.drawing.load(name)).collect()
        } else {
            self.scenes.iter().map(|name| self.drawing.load(name)).collect()
        }
    }

    /// Runs each scene at each quality under each setting of the layer, and returns the logs of all the runs.
    fn exercise_scenes(
        &self,
        setup: &Setup,
        validation: &Validation,
        scenes: &[Rc<LoadedScene>],
        verdict: &mut Verdict,
    ) -> Result<Vec<FrameLog>> {
        let has_one_quality = self.drawing.quality.is_some() || self.prove;
        let qualities = if has_one_quality { vec![setup.quality] } else { Quality::ALL.to_vec() };
        let mut layer_settings = Vec::new();
        // The proof makes the ordinary runs itself.
        if !self.prove {
            layer_settings.push(validation.clone());
        }
        if self.gpu_assisted {
            layer_settings.push(Validation { gpu_assisted: true, best_practices: false, ..validation.clone() });
        }

        let run_count = layer_settings.len() * scenes.len() * qualities.len();
        let bar = report::progress(run_count as u64, "runs");
        let mut logs = Vec::new();
        for validation in layer_settings {
            let setup = Setup { validation: Some(validation), ..setup.clone() };
            for scene in scenes {
                let mut exerciser = Exerciser::new(&setup, scene, self.drawing.start())?;
                for &quality in &qualities {
                    let setup = Setup { quality, ..setup.clone() };
                    let run = exerciser.run(&setup)?;
                    verdict.add_run(&setup, &run.logs, run.messages);
                    verdict.withheld |= run.withheld;
                    logs.extend(run.logs);
                    bar.inc(1);
                }
                verdict.add_messages(exerciser.close());
            }
        }
        bar.finish_and_clear();
        Ok(logs)
    }
}
