//! `spellglass measure`.

use std::io::Write;

use anyhow::Result;
use clap::Args;
use glam::UVec2;
use serde::Serialize;
use serde_json::json;

use super::args::{Drawing, SCENE_HELP, parse_time};
use super::report;
use crate::assets::output::{Picture, PictureKind};
use crate::renderer::{Offscreen, Request, Setup};
use crate::scene::{Span, Spell, Time};
use crate::usage::UsageError;

const SIZE: UVec2 = UVec2::new(480, 270);
/// A displayed channel counts as clipped from here.
const CLIPPED: u8 = 252;
const MAX_SAMPLES: f64 = 100_000.0;

#[derive(Args)]
pub struct Measure {
    #[arg(help = SCENE_HELP)]
    scene: String,
    /// In seconds, both ends included [default: the whole scene]
    #[arg(long, value_name = "FROM..TO", value_parser = parse_sweep, conflicts_with = "time")]
    sweep: Option<Span>,
    /// Seconds between samples
    #[arg(long, value_name = "S", default_value = "0.06", value_parser = parse_step)]
    step: f64,
    /// Measures again without each layer, to find which one is to blame
    #[arg(long)]
    leave_one_out: bool,
    /// Prints JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    drawing: Drawing,
}

/// Shares of a picture's pixels. White has lost its hue, and wants removing; a saturated hue only wants keeping small.
#[derive(Clone, Copy, Default, Serialize)]
struct Clipped {
    /// In every channel.
    white: f64,
    /// In any channel.
    saturated: f64,
}

impl Clipped {
    fn of(picture: &Picture) -> Self {
        let Picture::Display(_, pixels) = picture else { unreachable!("only a displayed picture clips") };
        let share = |least: usize| {
            let is_clipped = |pixel: &&[u8; 4]| pixel[..3].iter().filter(|level| **level >= CLIPPED).count() >= least;
            pixels.iter().filter(is_clipped).count() as f64 / pixels.len() as f64
        };
        Self { white: share(3), saturated: share(1) }
    }
}

#[derive(Serialize)]
struct Sample {
    time: f64,
    #[serde(flatten)]
    clipped: Clipped,
}

/// The shares of all the sweep's clipped pixels that go when one layer does. Smoke that hides fire has less than none.
#[derive(Serialize)]
struct Blame {
    spell: usize,
    layer: String,
    #[serde(flatten)]
    removed: Clipped,
}

impl Measure {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let loaded = self.drawing.load(&self.scene)?;
        let sweep = self.sweep.unwrap_or_else(|| self.drawing.span(&loaded.scene));
        let count = (sweep.length() / self.step + 1e-6).floor() + 1.0;
        if count > MAX_SAMPLES {
            return Err(UsageError(format!("the sweep has {count} samples, and the limit is {MAX_SAMPLES}")).into());
        }
        let setup = self.drawing.setup(SIZE);
        let mut offscreen = Offscreen::new(&setup, loaded.clone())?;
        Setup::check_submits(&offscreen.frames)?;

        let spells = loaded.scene.spells.iter().enumerate().filter(|_| self.leave_one_out);
        let layers =
            spells.flat_map(|(number, spell)| (0..spell.layers.len()).map(move |index| (number, spell, index)));
        let blameless = |(spell, of, index): (_, &Spell, _)| {
            (Blame { spell, layer: of.name(index), removed: Clipped::default() }, of.active(index))
        };
        let (mut blames, active): (Vec<_>, Vec<_>) = layers.map(blameless).unzip();
        let (mut samples, bar) = (Vec::new(), report::progress(count as u64, "samples"));
        for index in bar.wrap_iter(0..count as u32) {
            let time = Time::from_seconds(sweep.0 + self.step * f64::from(index));
            let mut measure = |muted| {
                let picture = offscreen.still(Request { muted, ..Request::at(time) }, 1, PictureKind::Display)?;
                anyhow::Ok(Clipped::of(&picture))
            };
            let clipped = measure(Default::default())?;
            for (layer, (blame, active)) in blames.iter_mut().zip(&active).enumerate() {
                if (active.0..=active.1).contains(&time.seconds()) {
                    let without = measure([layer].into_iter().collect())?;
                    blame.removed.white += clipped.white - without.white;
                    blame.removed.saturated += clipped.saturated - without.saturated;
                }
            }
            if index == 0 {
                setup.check_dropped(&offscreen.frames.take_logs())?;
                offscreen.frames.keep_logs = false;
            }
            samples.push(Sample { time: time.seconds(), clipped });
        }
        bar.finish_and_clear();

        let share_of = |removed: f64, part: fn(&Clipped) -> f64| {
            let total: f64 = samples.iter().map(|sample| part(&sample.clipped)).sum();
            if total > 0.0 { removed / total } else { 0.0 }
        };
        for Blame { removed: Clipped { white, saturated }, .. } in &mut blames {
            (*white, *saturated) = (share_of(*white, |it| it.white), share_of(*saturated, |it| it.saturated));
        }
        let rank = |blame: &Blame| (blame.removed.white, blame.removed.saturated);
        blames.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).expect("shares are numbers"));
        self.print(out, &samples, &blames)
    }

    fn print(&self, out: &mut impl Write, samples: &[Sample], blames: &[Blame]) -> Result<()> {
        let most = |part: fn(&Clipped) -> f64| samples.iter().map(|sample| part(&sample.clipped)).fold(0.0, f64::max);
        let peak = Clipped { white: most(|it| it.white), saturated: most(|it| it.saturated) };
        // One white sample is an ignition flash, and two in a row are a plateau.
        let held = samples.windows(2).map(|pair| pair[0].clipped.white.min(pair[1].clipped.white)).fold(0.0, f64::max);
        if self.json {
            return report::json(out, &json!({"samples": samples, "peak": peak, "white_held": held, "layers": blames}));
        }

        let percent = |share: f64| format!("{:.2} %", 100.0 * share);
        let row = |name: String, it: &Clipped| [name, percent(it.white), percent(it.saturated)];
        let rows = samples.iter().map(|sample| row(format!("{:.3} s", sample.time), &sample.clipped));
        report::table(out, &["time", "white", "saturated"], 0, rows.chain([row("peak".into(), &peak)]))?;
        writeln!(out, "\nWhite is held, from one sample to the next, over {} of the picture.", percent(held))?;
        if self.leave_one_out {
            writeln!(out, "\nThe share of those pixels that goes when a layer is left out:")?;
            let has_several = blames.iter().any(|blame| blame.spell > 0);
            let name = |it: &Blame| if has_several { format!("{}: {}", it.spell, it.layer) } else { it.layer.clone() };
            report::table(
                out,
                &["layer", "white", "saturated"],
                1,
                blames.iter().map(|it| row(name(it), &it.removed)),
            )?;
        }
        Ok(())
    }
}

fn parse_sweep(text: &str) -> Result<Span, &'static str> {
    let ends = text.split_once("..").and_then(|(from, to)| parse_time(from).ok().zip(parse_time(to).ok()));
    let span = ends.map(|(from, to)| Span(from.seconds(), to.seconds())).filter(|span| span.length() >= 0.0);
    span.ok_or("expected two times such as 0.5..1.2, the earlier first")
}

fn parse_step(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|step| (0.001..=3600.0).contains(step)).ok_or("expected seconds, from 0.001 to 3600")
}
