//! `spellglass validate --prove`: shows that no barrier is spare, by running without each.

use std::io::Write;
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::args::choice_name;
use super::report;
use super::verdict::Verdict;
use crate::analysis::audit::{Audit, Finding};
use crate::analysis::masks::Stage;
use crate::analysis::proof::{Necessity, barrier_names, necessity, scopes_of};
use crate::assets::LoadedScene;
use crate::gpu::QueueMode;
use crate::harness::Exerciser;
use crate::renderer::Setup;
use crate::scene::Time;

/// The scene and queue mode that show most plainly that a barrier is needed.
struct Case {
    barrier: &'static str,
    /// The scene's index.
    scene: usize,
    queues: QueueMode,
    /// What a replay of the log without the barrier predicts.
    necessity: Necessity,
    /// Whether the layer could notice that the barrier is gone. It tracks neither ownership nor the host's reads.
    layer_can_see: bool,
}

impl Case {
    /// A case is plainer the fewer other barriers it must drop. One in which nothing breaks is the least plain.
    fn is_plainer_than(&self, other: &Self) -> bool {
        if self.necessity.finding().is_none() {
            return false;
        }
        other.necessity.finding().is_none() || self.necessity.covered_by().len() < other.necessity.covered_by().len()
    }
}

/// What happened when the frames were recorded again without one barrier.
#[derive(Serialize)]
struct Proof {
    barrier: &'static str,
    scene: String,
    queues: String,
    /// The barriers that happen to do the same work, and so were dropped too.
    covered_by: Vec<&'static str>,
    /// The fault that the audit found. It is `None` for a spare barrier.
    audit: Option<Finding>,
    layer_messages: usize,
    layer_can_see: bool,
}

/// The proof of each barrier, in the order of their names.
pub(super) struct Proofs {
    proofs: Vec<Proof>,
}

impl Proofs {
    /// Proves each barrier that these scenes record. The runs with every barrier in place are added to `verdict`.
    pub fn run(setup: &Setup, scenes: &[Rc<LoadedScene>], start: Time, verdict: &mut Verdict) -> Result<Self> {
        let cases = find_cases(setup, scenes, start, verdict)?;
        let bar = report::progress(cases.len() as u64, "barriers");
        let mut proofs = Vec::new();
        for of_one_scene in cases.chunk_by(|a, b| a.scene == b.scene) {
            let scene = &scenes[of_one_scene[0].scene];
            let mut exerciser = Exerciser::new(setup, scene, start)?;
            for case in of_one_scene {
                proofs.push(prove(&mut exerciser, setup, case)?);
                bar.inc(1);
            }
            verdict.add_messages(exerciser.close());
        }
        bar.finish_and_clear();
        proofs.sort_by_key(|proof| proof.barrier);
        Ok(Self { proofs })
    }

    pub fn has_spare_barrier(&self) -> bool {
        self.needed() < self.proofs.len()
    }

    /// How many barriers the audit found to be needed.
    fn needed(&self) -> usize {
        self.proofs.iter().filter(|proof| proof.audit.is_some()).count()
    }

    fn visible_to_layer(&self) -> usize {
        self.proofs.iter().filter(|proof| proof.layer_can_see).count()
    }

    fn confirmed_by_layer(&self) -> usize {
        self.proofs.iter().filter(|proof| proof.layer_can_see && proof.layer_messages > 0).count()
    }

    pub fn print_json(&self, out: &mut impl Write, verdict: &Verdict) -> Result<()> {
        let mut report = json!(verdict);
        report["proofs"] = json!(self.proofs);
        report["layer_confirms"] = json!([self.confirmed_by_layer(), self.visible_to_layer()]);
        report::json(out, &report)
    }

    pub fn print(&self, out: &mut impl Write, verdict: &Verdict) -> Result<()> {
        report::table(out, &["dropped barrier", "in", "layer", "audit"], 4, self.proofs.iter().map(table_row))?;
        writeln!(out, "\n{} of {} barriers are needed.", self.needed(), self.proofs.len())?;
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

/// Runs every scene whole, in each queue mode, and replays its log without each barrier. The cases come in the order of
/// their scenes.
fn find_cases(setup: &Setup, scenes: &[Rc<LoadedScene>], start: Time, verdict: &mut Verdict) -> Result<Vec<Case>> {
    let mut cases: Vec<Case> = Vec::new();
    for (scene, loaded) in scenes.iter().enumerate() {
        let mut exerciser = Exerciser::new(setup, loaded, start)?;
        for queues in [setup.queues, QueueMode::Single] {
            let run = exerciser.run(&Setup { queues, ..setup.clone() })?;
            verdict.add_run(setup, &run.logs, run.messages);
            for barrier in barrier_names(&run.logs) {
                let mut scopes = scopes_of(&run.logs, barrier);
                let layer_can_see = scopes.all(|scope| scope.transfer.is_none() && scope.dst.stage != Stage::HOST);
                let necessity = necessity(&run.logs, barrier);
                let case = Case { barrier, scene, queues, necessity, layer_can_see };
                match cases.iter_mut().find(|known| known.barrier == barrier) {
                    Some(known) if case.is_plainer_than(known) => *known = case,
                    Some(_) => {}
                    None => cases.push(case),
                }
            }
            // If this run was on one queue already, a second would repeat it.
            if !run.used_compute_queue {
                break;
            }
        }
        verdict.add_messages(exerciser.close());
    }
    cases.sort_by_key(|case| case.scene);
    Ok(cases)
}

/// Records the case again with the barrier really gone.
fn prove(exerciser: &mut Exerciser, setup: &Setup, case: &Case) -> Result<Proof> {
    let covered_by = case.necessity.covered_by().to_vec();
    let mut dropped: Vec<String> = covered_by.iter().map(ToString::to_string).collect();
    dropped.push(case.barrier.into());
    let run = exerciser.run(&Setup { queues: case.queues, dropped, ..setup.clone() })?;

    let predicted = case.necessity.finding();
    let is_predicted = |finding: &Finding| predicted.is_some_and(|predicted| predicted.repeats(finding));
    Ok(Proof {
        barrier: case.barrier,
        scene: exerciser.scene_name().into(),
        queues: choice_name(case.queues),
        covered_by,
        audit: Audit::run(&run.logs, &[]).into_iter().find(is_predicted),
        layer_messages: run.messages.iter().filter(|message| !message.is_settings_notice()).count(),
        layer_can_see: case.layer_can_see,
    })
}

fn table_row(proof: &Proof) -> [String; 4] {
    let mut dropped = proof.barrier.to_string();
    for other in &proof.covered_by {
        dropped += &format!("\n  with {other}");
    }
    let layer = if proof.layer_messages > 0 {
        "objects"
    } else if proof.layer_can_see {
        "silent"
    } else {
        "blind"
    };
    let audit = proof.audit.as_ref().map_or("SPARE: nothing broke".into(), Finding::headline);
    [dropped, format!("{}, {}", proof.scene, proof.queues), layer.into(), audit]
}
