//! `spellglass sheet`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use glam::UVec2;

use super::args::{Drawing, SCENE_HELP, parse_time};
use super::report::progress;
use super::stills::Stills;
use crate::assets::montage::{Grid, label};
use crate::assets::output::PictureKind;
use crate::assets::write::check_outputs;
use crate::scene::Time;
use crate::usage::UsageError;

const CELL: UVec2 = UVec2::new(480, 270);
const USUAL_FRAMES: u32 = 12;

#[derive(Args)]
pub struct Sheet {
    #[arg(help = SCENE_HELP)]
    scene: String,
    /// A .png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// In seconds, such as 0.4,0.7,1.0 [default: twelve, through the scene]
    #[arg(long, value_name = "T,...", value_delimiter = ',', value_parser = parse_time, conflicts_with = "time")]
    times: Vec<Time>,
    /// Frames in a row [default: as near to a square as they go]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    columns: Option<u32>,
    #[command(flatten)]
    stills: Stills,
    #[command(flatten)]
    drawing: Drawing,
}

impl Sheet {
    pub fn run(&self) -> Result<()> {
        if PictureKind::of(&self.output).ok() != Some(PictureKind::Display) {
            return Err(UsageError(format!("a sheet is a PNG, so {} must end in .png", self.output.display())).into());
        }
        let loaded = self.drawing.load(&self.scene)?;
        let (start, span) = (self.drawing.start(), self.drawing.span(&loaded.scene).length());
        let spread = |index| start + Time::from_seconds(span * (f64::from(index) + 0.5) / f64::from(USUAL_FRAMES));
        let times = if self.times.is_empty() { (0..USUAL_FRAMES).map(spread).collect() } else { self.times.clone() };
        let (count, setup) = (times.len() as u32, self.drawing.setup(CELL));
        let columns = self.columns.unwrap_or(if count <= 3 { count } else { f64::from(count).sqrt().round() as u32 });
        let mut grid = Grid::new(setup.size, count, columns.min(count), 2)?;
        let request = self.stills.request(&loaded.scene)?;
        check_outputs([&self.output], &loaded.inputs)?;

        let bar = progress(u64::from(count * self.stills.samples), "samples");
        let frames = self.stills.draw(&setup, loaded, (request, PictureKind::Display), times.iter().copied(), &bar)?;
        for ((index, time), frame) in (0..).zip(&times).zip(frames) {
            let mut frame = frame?;
            label(&mut frame, &format!("{:.2} s", time.seconds()));
            grid.place(index, &frame);
        }
        bar.finish_and_clear();
        grid.finish().save(&self.output)
    }
}
