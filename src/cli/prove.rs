//! `spellglass validate --prove`: shows that no barrier is spare, by running without each.

use std::io::Write;
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::args::word;
use super::report;
use super::validate::Verdict;
use crate::analysis::audit::{Audit, Finding};
use crate::analysis::masks::Stage;
use crate::analysis::proof::{Need, barrier_names, need};
use crate::assets::LoadedScene;
use crate::gpu::QueueMode;
use crate::harness::exercise;
use crate::renderer::Setup;
use crate::scene::Time;

/// The run in which a barrier's need shows best.
struct Case {
    name: &'static str,
    scene: Rc<LoadedScene>,
    queues: QueueMode,
    need: Need,
    /// The layer tracks neither ownership nor the host's reads.
    layer_can_see: bool,
}

#[derive(Serialize)]
struct Proof {
    barrier: &'static str,
    scene: String,
    queues: String,
    covered_by: Vec<&'static str>,
    /// What broke when the frames were recorded without it; `None` for a spare barrier.
    audit: Option<Finding>,
    layer_messages: usize,
    layer_can_see: bool,
}

/// What dropping each barrier showed.
pub struct Proofs(Vec<Proof>);

/// Proves each barrier that these scenes record. The runs with every barrier in place are added to `verdict`.
pub fn run(setup: &Setup, scenes: &[Rc<LoadedScene>], start: Time, verdict: &mut Verdict) -> Result<Proofs> {
    let cases = find_cases(setup, scenes, start, verdict)?;
    let bar = report::progress(cases.len() as u64, "barriers");
    let proofs = bar.wrap_iter(cases.iter()).map(|case| prove(setup, case, start)).collect::<Result<_>>()?;
    bar.finish_and_clear();
    Ok(Proofs(proofs))
}

impl Proofs {
    pub fn total(&self) -> usize {
        self.0.len()
    }

    /// How many barriers the audit found to be needed.
    pub fn needed(&self) -> usize {
        self.0.iter().filter(|proof| proof.audit.is_some()).count()
    }

    fn visible_to_layer(&self) -> usize {
        self.0.iter().filter(|proof| proof.layer_can_see).count()
    }

    fn confirmed_by_layer(&self) -> usize {
        self.0.iter().filter(|proof| proof.layer_can_see && proof.layer_messages > 0).count()
    }

    pub fn print_json(&self, out: &mut impl Write, verdict: &Verdict) -> Result<()> {
        let mut report = json!(verdict);
        report["proofs"] = json!(self.0);
        report["layer_confirms"] = json!([self.confirmed_by_layer(), self.visible_to_layer()]);
        report::json(out, &report)
    }

    pub fn print(&self, out: &mut impl Write, verdict: &Verdict) -> Result<()> {
        report::table(out, &["dropped barrier", "in", "layer", "audit"], 4, self.0.iter().map(row))?;
        writeln!(out, "\n{} of {} barriers are needed.", self.needed(), self.total())?;
        writeln!(
            out,
            "The layer confirms {} of {}; it cannot see ownership transfers or host reads.",
            self.confirmed_by_layer(),
            self.visible_to_layer()
        )?;
        write!(out, "With every barrier in place, ")?;
        verdict.print(out)
    }
}

/// Runs every scene whole, in each queue mode, and replays its log without each barrier.
fn find_cases(setup: &Setup, scenes: &[Rc<LoadedScene>], start: Time, verdict: &mut Verdict) -> Result<Vec<Case>> {
    let mut cases = Vec::<Case>::new();
    // Fewer covers make a clearer proof.
    let weakness = |need: &Need| need.finding().map_or(usize::MAX, |_| need.covers().len());
    for scene in scenes {
        for queues in [setup.queues, QueueMode::Single] {
            let run = exercise(&Setup { queues, ..setup.clone() }, scene, start)?;
            verdict.add(setup, &run.logs, run.messages);
            for name in barrier_names(&run.logs) {
                let recordings = run.logs.iter().flat_map(|log| log.barriers()).filter(|barrier| barrier.name == name);
                let mut scopes = recordings.flat_map(|barrier| &barrier.scopes);
                let layer_can_see = scopes.all(|scope| scope.transfer.is_none() && scope.dst.stage != Stage::HOST);
                let case = Case { name, scene: scene.clone(), queues, need: need(&run.logs, name), layer_can_see };
                match cases.iter_mut().find(|known| known.name == name) {
                    Some(known) if weakness(&case.need) < weakness(&known.need) => *known = case,
                    Some(_) => {}
                    None => cases.push(case),
                }
            }
            if !run.used_compute_queue {
                break;
            }
        }
    }
    cases.sort_by_key(|case| case.name);
    Ok(cases)
}

/// Records the case again with the barrier really gone.
fn prove(setup: &Setup, case: &Case, start: Time) -> Result<Proof> {
    let dropped = case.need.covers().iter().chain([&case.name]).map(ToString::to_string).collect();
    let run = exercise(&Setup { queues: case.queues, dropped, ..setup.clone() }, &case.scene, start)?;
    let is_predicted = |finding: &Finding| case.need.finding().is_some_and(|predicted| predicted.repeats(finding));
    Ok(Proof {
        barrier: case.name,
        scene: case.scene.name.clone(),
        queues: word(case.queues),
        covered_by: case.need.covers().to_vec(),
        audit: Audit::run(&run.logs, &[]).into_iter().find(is_predicted),
        layer_messages: run.messages.iter().filter(|message| !message.is_settings_notice()).count(),
        layer_can_see: case.layer_can_see,
    })
}

fn row(proof: &Proof) -> [String; 4] {
    let covers = proof.covered_by.iter().map(|cover| format!("\n  with {cover}"));
    let layer = match (proof.layer_messages, proof.layer_can_see) {
        (0, true) => "silent",
        (0, false) => "blind",
        _ => "objects",
    };
    [
        proof.barrier.to_string() + &covers.collect::<String>(),
        format!("{}, {}", proof.scene, proof.queues),
        layer.into(),
        proof.audit.as_ref().map_or("SPARE: nothing broke".into(), Finding::headline),
    ]
}
