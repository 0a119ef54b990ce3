//! `spellglass render`.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};

use super::args::{Drawing, HD, SCENE_HELP};
use super::report::progress;
use crate::assets::output::{Picture, PictureKind, check_writable};
use crate::passes::Palette;
use crate::renderer::{Offscreen, Renderer, Request, Setup};
use crate::scene::{Time, limits};
use crate::usage::UsageError;

#[derive(Args)]
pub struct Render {
    #[arg(help = SCENE_HELP)]
    scene: String,
    /// A .png for the displayed picture, or an .exr for linear radiance. With --frames, #### is the frame's number
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Draws the frames from A up to but not including B. Frame n is at n / fps seconds
    #[arg(long, value_name = "A..B", value_parser = parse_range, conflicts_with = "time")]
    frames: Option<Range<u32>>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value = "60", value_parser = parse_rate, requires = "frames")]
    fps: f64,
    /// Samples a pixel
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..=4096))]
    samples: u32,
    /// Shows a diagnostic channel; `spellglass list` names them
    #[arg(long, value_name = "NAME")]
    view: Option<String>,
    #[command(flatten)]
    drawing: Drawing,
}

impl Render {
    pub fn run(&self) -> Result<()> {
        let (kind, numbers) = (PictureKind::of(&self.output)?, self.frames.clone().unwrap_or(0..1));
        if f64::from(numbers.end - 1) / self.fps > limits::SECONDS {
            return Err(UsageError(format!("the range runs past the limit of {} seconds", limits::SECONDS)).into());
        }
        let first_path = self.path(numbers.start)?;
        let loaded = self.drawing.load(&self.scene)?;
        let view = self
            .view
            .as_deref()
            .filter(|name| *name != "final")
            .map(|name| Renderer::view_named(&loaded.scene, name))
            .transpose()?;
        check_writable(&first_path)?;

        let setup = self.drawing.setup(HD);
        let mut offscreen = Offscreen::new(&setup, loaded)?;
        Setup::check_submits(&offscreen.frames)?;
        let bar = progress(
            numbers.len() as u64 * u64::from(self.samples),
            if self.samples == 1 { "frames" } else { "samples" },
        );
        let start = |offscreen: &mut Offscreen, number: u32| {
            let time = self.drawing.start() + Time::from_seconds(f64::from(number) / self.fps);
            offscreen.start(Request { view, ..Request::at(time) }, self.samples, kind, || bar.inc(1))
        };

        let has_four_channels = view.is_some_and(|view| matches!(view.palette, Palette::Channels(_)));
        let save = if has_four_channels { Picture::save_all_channels } else { Picture::save };
        let mut pending = Some(start(&mut offscreen, numbers.start)?);
        setup.check_dropped(&offscreen.frames.take_logs())?;
        offscreen.frames.keep_logs = false;
        for number in numbers.clone() {
            // The GPU draws the next frame while this one is encoded.
            let next = (number + 1 < numbers.end).then(|| start(&mut offscreen, number + 1)).transpose()?;
            if let Some(readback) = std::mem::replace(&mut pending, next) {
                save(&offscreen.collect(readback)?, &self.path(number)?)?;
            }
        }
        bar.finish_and_clear();
        Ok(())
    }

    /// In a range, the last run of `#` in the file's name gives way to the number, padded to its length.
    fn path(&self, number: u32) -> Result<PathBuf, UsageError> {
        let Some(frames) = &self.frames else { return Ok(self.output.clone()) };
        let name = self.output.file_name().unwrap_or_default().to_string_lossy();
        match name.rfind('#') {
            Some(last) => {
                let head = name[..last].trim_end_matches('#');
                let width = last + 1 - head.len();
                Ok(self.output.with_file_name(format!("{head}{number:0width$}{}", &name[last + 1..])))
            }
            None if frames.len() == 1 => Ok(self.output.clone()),
            None => Err(UsageError(format!("every frame would overwrite {name}: put #### in the name for its number"))),
        }
    }
}

fn parse_range(text: &str) -> Result<Range<u32>, &'static str> {
    let range = text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    range.filter(|range| range.start < range.end).ok_or("expected a range such as 0..120, whose end is past its start")
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.01..=10_000.0).contains(rate)).ok_or("expected a rate from 0.01 to 10000")
}
