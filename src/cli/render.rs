//! `spellglass render`.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};

use super::args::{Drawing, HD, SCENE_HELP};
use super::report::progress;
use super::stills::Stills;
use crate::assets::animation::{MOST_FPS, save_gif};
use crate::assets::extension;
use crate::assets::montage::Grid;
use crate::assets::output::{PictureKind, check_writable};
use crate::passes::Palette;
use crate::renderer::Request;
use crate::scene::{Scene, Time, limits};
use crate::usage::UsageError;

/// A day, at 60 frames a second.
const MOST_FRAMES: usize = 5_184_001;

#[derive(Args)]
pub struct Render {
    #[arg(help = SCENE_HELP)]
    scene: String,
    /// A .png for the displayed picture, an .exr for linear radiance, or a .gif for an animation.
    /// With --frames, #### is the frame's number
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Draws the frames from A up to but not including B. Frame n is at n / fps seconds
    /// [default for a GIF or a flipbook: the whole scene]
    #[arg(long, value_name = "A..B", value_parser = parse_range, conflicts_with = "time")]
    frames: Option<Range<u32>>,
    /// Leaves out the frames whose files are there already, to finish a range that was interrupted
    #[arg(long, requires = "frames", conflicts_with = "flipbook")]
    resume: bool,
    /// Frames a second [default: 60; 25 for a GIF or a flipbook]
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    fps: Option<f64>,
    /// Puts all the frames in one picture, this many to a row
    #[arg(long, value_name = "COLUMNS", value_parser = value_parser!(u32).range(1..))]
    flipbook: Option<u32>,
    /// Draws the spells alone, with alpha: straight in a .png, and premultiplied in an .exr
    #[arg(long, conflicts_with = "view")]
    transparent: bool,
    #[command(flatten)]
    stills: Stills,
    #[command(flatten)]
    drawing: Drawing,
}

impl Render {
    pub fn run(&self) -> Result<()> {
        let kind = if self.is_gif() { PictureKind::Display } else { PictureKind::of(&self.output)? };
        self.check_flags()?;
        let (loaded, setup) = (self.drawing.load(&self.scene)?, self.drawing.setup(HD));
        let numbers = self.numbers(&loaded.scene)?;
        let request = Request { is_cutout: self.transparent, ..self.stills.request(&loaded.scene)? };
        if self.transparent && loaded.scene.layers().next().is_none() {
            return Err(UsageError(format!("--transparent draws spells alone, and {} has none", self.scene)).into());
        }
        let grid = self.flipbook.map(|columns| Grid::new(setup.size, numbers.len() as u32, columns, 0)).transpose()?;
        check_writable(&self.path(numbers.start)?)?;

        // A file is there whole or not at all.
        let numbers = numbers.filter(|number| !(self.resume && self.path(*number).is_ok_and(|path| path.is_file())));
        let numbers: Vec<_> = numbers.collect();
        let samples = self.stills.samples;
        let bar = progress(numbers.len() as u64 * u64::from(samples), if samples == 1 { "frames" } else { "samples" });
        let times =
            numbers.iter().map(|number| self.drawing.start() + Time::from_seconds(f64::from(*number) / self.fps()));
        let frames = self.stills.draw(&setup, loaded, (request, kind), times, &bar)?.map(|frame| {
            let mut frame = frame?;
            if self.transparent {
                frame.bleed();
            }
            anyhow::Ok(frame)
        });
        let is_four_channel_view = request.view.is_some_and(|view| matches!(view.palette, Palette::Channels(_)));
        let has_alpha = self.transparent || (is_four_channel_view && kind == PictureKind::Linear);
        if self.is_gif() {
            save_gif(&self.output, self.fps(), frames)?;
        } else if let Some(mut grid) = grid {
            (0..).zip(frames).try_for_each(|(index, frame)| frame.map(|frame| grid.place(index, &frame)))?;
            grid.finish().save_channels(&self.output, has_alpha)?;
        } else {
            numbers
                .iter()
                .zip(frames)
                .try_for_each(|(number, frame)| frame?.save_channels(&self.path(*number)?, has_alpha))?;
        }
        bar.finish_and_clear();
        Ok(())
    }

    fn is_gif(&self) -> bool {
        extension(&self.output) == "gif"
    }

    /// Whether one file takes all the frames.
    fn is_gathered(&self) -> bool {
        self.is_gif() || self.flipbook.is_some()
    }

    fn fps(&self) -> f64 {
        self.fps.unwrap_or(if self.is_gathered() { 25.0 } else { 60.0 })
    }

    fn check_flags(&self) -> Result<(), UsageError> {
        let problems = [
            (self.fps.is_some() && self.frames.is_none() && !self.is_gathered(), "--fps needs --frames"),
            (self.is_gif() && self.fps() > MOST_FPS, "a GIF plays at most 50 frames a second: lower --fps"),
            (self.is_gif() && self.transparent, "a GIF has no partial transparency: write a .png range or flipbook"),
            (self.is_gif() && self.resume, "a GIF is written in one go: --resume is for a range of files"),
            (self.is_gif() && self.flipbook.is_some(), "a flipbook is a still picture: name it .png or .exr"),
        ];
        problems.into_iter().find(|problem| problem.0).map_or(Ok(()), |problem| Err(UsageError(problem.1.into())))
    }

    fn numbers(&self, scene: &Scene) -> Result<Range<u32>, UsageError> {
        let whole = (self.drawing.span(scene).length() * self.fps()).round().max(1.0) as u32;
        let numbers = self.frames.clone().unwrap_or(0..if self.is_gathered() { whole } else { 1 });
        if f64::from(numbers.end - 1) / self.fps() > limits::SECONDS {
            return Err(UsageError(format!("the range runs past the limit of {} seconds", limits::SECONDS)));
        }
        if numbers.len() > MOST_FRAMES {
            return Err(UsageError(format!("the range has more than the limit of {MOST_FRAMES} frames")));
        }
        Ok(numbers)
    }

    /// In a range, the last run of `#` in the file's name gives way to the number, padded to its length.
    fn path(&self, number: u32) -> Result<PathBuf, UsageError> {
        let Some(frames) = self.frames.as_ref().filter(|_| !self.is_gathered()) else { return Ok(self.output.clone()) };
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
