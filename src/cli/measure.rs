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
use crate::harness::Offscreen;
use crate::renderer::{Request, Setup};
use crate::scene::{Scene, Span, Time};
use crate::usage::UsageError;

const DEFAULT_SIZE: UVec2 = UVec2::new(480, 270);
/// A displayed channel counts as clipped from this level up.
const MIN_CLIPPED_LEVEL: u8 = 252;
const MAX_SAMPLES: f64 = 100_000.0;

#[derive(Args)]
pub(super) struct Measure {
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

/// The shares of a picture's pixels that are clipped. A white pixel has lost its hue, and should be avoided.
/// A saturated one keeps a hue, so a small area of them does no harm.
#[derive(Clone, Copy, Default, Serialize)]
struct Clipped {
    /// The share that is clipped in every channel.
    white: f64,
    /// The share that is clipped in any channel.
    saturated: f64,
}

impl Clipped {
    /// Draws a still, and counts its clipped pixels.
    fn measure(offscreen: &mut Offscreen, request: Request) -> Result<Self> {
        let picture = offscreen.still(request, 1, PictureKind::Display)?;
        let Picture::Display(_, pixels) = picture else { unreachable!("a displayed picture was asked for") };
        let mut white_pixels = 0;
        let mut saturated_pixels = 0;
        for pixel in &pixels {
            let clipped_channels = pixel[..3].iter().filter(|&&level| level >= MIN_CLIPPED_LEVEL).count();
            white_pixels += u32::from(clipped_channels == 3);
            saturated_pixels += u32::from(clipped_channels > 0);
        }
        let all_pixels = pixels.len() as f64;
        Ok(Self { white: f64::from(white_pixels) / all_pixels, saturated: f64::from(saturated_pixels) / all_pixels })
    }

    fn table_row(self, name: String) -> [String; 3] {
        [name, percent(self.white), percent(self.saturated)]
    }
}

/// The measurement at one time of the sweep.
#[derive(Serialize)]
struct Sample {
    time: f64,
    #[serde(flatten)]
    clipped: Clipped,
}

/// How much of the sweep's clipping one layer of a spell causes.
#[derive(Serialize)]
struct LayerContribution {
    spell: usize,
    layer: String,
    /// The seconds in which the layer has particles.
    #[serde(skip)]
    active: Span,
    /// The clipping that goes away when the layer is left out. It is negative for smoke that hides fire.
    #[serde(flatten)]
    removed: Clipped,
}

impl LayerContribution {
    /// One entry for each layer, with nothing counted yet. They are in the order by which a request mutes layers.
    fn for_each_layer(scene: &Scene) -> Vec<Self> {
        let mut layers = Vec::new();
        for (spell_index, spell) in scene.spells.iter().enumerate() {
            for index in 0..spell.layers.len() {
                layers.push(Self {
                    spell: spell_index,
                    layer: spell.name(index),
                    active: spell.active(index),
                    removed: Clipped::default(),
                });
            }
        }
        layers
    }
}

impl Measure {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let loaded = self.drawing.load(&self.scene)?;
        let sweep = self.sweep.unwrap_or_else(|| self.drawing.span(&loaded.scene));
        let times = self.sample_times(sweep)?;
        let mut layers = if self.leave_one_out { LayerContribution::for_each_layer(&loaded.scene) } else { Vec::new() };
        let setup = self.drawing.setup(DEFAULT_SIZE);
        let mut offscreen = Offscreen::new(&setup, loaded)?;
        Setup::check_submits(&offscreen.frames)?;

        let bar = report::progress(times.len() as u64, "samples");
        let mut samples = Vec::new();
        for time in times {
            let clipped = Clipped::measure(&mut offscreen, Request::at(time))?;
            for (index, layer) in layers.iter_mut().enumerate() {
                let Span(start, end) = layer.active;
                if (start..=end).contains(&time.seconds()) {
                    let muted = [index].into_iter().collect();
                    let without = Clipped::measure(&mut offscreen, Request { muted, ..Request::at(time) })?;
                    layer.removed.white += clipped.white - without.white;
                    layer.removed.saturated += clipped.saturated - without.saturated;
                }
            }
            if samples.is_empty() {
                setup.check_first_frames(&mut offscreen.frames)?;
            }
            samples.push(Sample { time: time.seconds(), clipped });
            bar.inc(1);
        }
        bar.finish_and_clear();

        normalise_and_rank(&mut layers, &samples);
        self.print(out, &samples, &layers)
    }

    fn sample_times(&self, sweep: Span) -> Result<Vec<Time>, UsageError> {
        // The epsilon keeps the sweep's end when rounding puts it just short of a whole number of steps.
        let count = (sweep.length() / self.step + 1e-6).floor() + 1.0;
        if count > MAX_SAMPLES {
            return Err(UsageError(format!("the sweep has {count} samples, and the limit is {MAX_SAMPLES}")));
        }
        let Span(start, _) = sweep;
        Ok((0..count as u32).map(|index| Time::from_seconds(start + self.step * f64::from(index))).collect())
    }

    fn print(&self, out: &mut impl Write, samples: &[Sample], layers: &[LayerContribution]) -> Result<()> {
        let mut peak = Clipped::default();
        for sample in samples {
            peak.white = peak.white.max(sample.clipped.white);
            peak.saturated = peak.saturated.max(sample.clipped.saturated);
        }
        // One white sample is an ignition flash, and two in a row are a plateau.
        let held = samples.windows(2).map(|pair| pair[0].clipped.white.min(pair[1].clipped.white)).fold(0.0, f64::max);
        if self.json {
            return report::json(out, &json!({"samples": samples, "peak": peak, "white_held": held, "layers": layers}));
        }

        let mut rows = Vec::new();
        for sample in samples {
            rows.push(sample.clipped.table_row(format!("{:.3} s", sample.time)));
        }
        rows.push(peak.table_row("peak".into()));
        report::table(out, &["time", "white", "saturated"], 0, rows)?;
        writeln!(out, "\nWhite is held, from one sample to the next, over {} of the picture.", percent(held))?;
        if self.leave_one_out {
            print_layers(out, layers)?;
        }
        Ok(())
    }
}

/// Turns each layer's sums into shares of all the sweep's clipping, and puts the layer that causes most first.
fn normalise_and_rank(layers: &mut [LayerContribution], samples: &[Sample]) {
    let total_white: f64 = samples.iter().map(|sample| sample.clipped.white).sum();
    let total_saturated: f64 = samples.iter().map(|sample| sample.clipped.saturated).sum();
    let share = |part: f64, total: f64| if total > 0.0 { part / total } else { 0.0 };
    for layer in layers.iter_mut() {
        layer.removed.white = share(layer.removed.white, total_white);
        layer.removed.saturated = share(layer.removed.saturated, total_saturated);
    }
    layers.sort_by(|a, b| {
        let by_white = b.removed.white.total_cmp(&a.removed.white);
        by_white.then(b.removed.saturated.total_cmp(&a.removed.saturated))
    });
}

fn print_layers(out: &mut impl Write, layers: &[LayerContribution]) -> Result<()> {
    let has_several_spells = layers.iter().any(|layer| layer.spell > 0);
    let mut rows = Vec::new();
    for LayerContribution { spell, layer, removed, .. } in layers {
        let name = if has_several_spells { format!("{spell}: {layer}") } else { layer.clone() };
        rows.push(removed.table_row(name));
    }
    writeln!(out, "\nThe share of those pixels that goes when a layer is left out:")?;
    report::table(out, &["layer", "white", "saturated"], 1, rows)
}

fn percent(share: f64) -> String {
    format!("{:.2} %", 100.0 * share)
}

fn parse_sweep(text: &str) -> Result<Span, &'static str> {
    if let Some((from, to)) = text.split_once("..")
        && let Ok(from) = parse_time(from)
        && let Ok(to) = parse_time(to)
        && from.seconds() <= to.seconds()
    {
        return Ok(Span(from.seconds(), to.seconds()));
    }
    Err("expected two times such as 0.5..1.2, the earlier first")
}

fn parse_step(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(seconds) if (0.001..=3600.0).contains(&seconds) => Ok(seconds),
        _ => Err("expected seconds, from 0.001 to 3600"),
    }
}
