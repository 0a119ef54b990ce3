//! `spellglass render`.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};

use super::args::{Drawing, HD, SCENE_HELP, word};
use super::report::progress;
use super::resume::{WantedFrame, is_finished};
use super::stills::Stills;
use crate::assets::animation::{MAX_FPS, save_gif};
use crate::assets::montage::Grid;
use crate::assets::output::{Extras, PictureKind};
use crate::assets::write::check_outputs;
use crate::assets::{LoadedScene, Stamp, extension};
use crate::renderer::Palette;
use crate::renderer::{Request, Setup};
use crate::scene::{Scene, Time, limits};
use crate::usage::UsageError;

/// A day, at 60 frames a second.
const MAX_FRAMES: usize = 5_184_001;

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
    /// Finishes a range: keeps its whole frames, draws missing and broken ones, and refuses those of another render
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
        let file_numbers = if self.is_gathered() { numbers.start..numbers.start + 1 } else { numbers.clone() };
        check_outputs(file_numbers.map(|number| self.path(number)), &loaded.inputs)?;

        let stamp = self.stamp(&loaded, &setup, &request)?;
        let stamp_of = |number| stamp.clone().with("time", format!("{} s", self.time(number).seconds()));
        // Every file is judged before any frame is drawn, so that a refusal changes nothing.
        let mut unfinished = Vec::new();
        for number in numbers {
            let wanted = || WantedFrame { kind, size: setup.size, stamp: stamp_of(number) };
            if !(self.resume && is_finished(&self.path(number), &wanted())?) {
                unfinished.push(number);
            }
        }

        let samples = self.stills.samples;
        let bar =
            progress(unfinished.len() as u64 * u64::from(samples), if samples == 1 { "frames" } else { "samples" });
        let times = unfinished.iter().map(|number| self.time(*number));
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
            grid.finish().save_with(&self.output, &Extras { has_alpha, stamp: None })?;
        } else {
            for (&number, frame) in unfinished.iter().zip(frames) {
                frame?.save_with(&self.path(number), &Extras { has_alpha, stamp: Some(stamp_of(number)) })?;
            }
        }
        bar.finish_and_clear();
        Ok(())
    }

    /// What decides the pixels of every frame, but for the size, which a picture's header has. The device, the queues
    /// and the barriers' masks are left out, so that a range can be finished on another machine.
    fn stamp(&self, loaded: &LoadedScene, setup: &Setup, request: &Request) -> Result<Stamp> {
        Ok(Stamp::of_scene(loaded)?
            .with("--quality", word(setup.quality))
            .with("--samples", self.stills.samples)
            .with("--view", request.view.map_or("final", |view| view.name))
            .with("--transparent", if self.transparent { "on" } else { "off" })
            .with("--drop-barrier", if setup.dropped.is_empty() { "off" } else { "on" }))
    }

    fn time(&self, number: u32) -> Time {
        self.drawing.start() + Time::from_seconds(f64::from(number) / self.fps())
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
            (self.is_gif() && self.fps() > MAX_FPS, "a GIF plays at most 50 frames a second: lower --fps"),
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
        if numbers.len() > MAX_FRAMES {
            return Err(UsageError(format!("the range has more than the limit of {MAX_FRAMES} frames")));
        }
        let name = self.output.file_name().unwrap_or_default().to_string_lossy();
        if numbers.len() > 1 && !self.is_gathered() && !name.contains('#') {
            return Err(UsageError(format!("every frame would overwrite {name}: put #### in the name for its number")));
        }
        Ok(numbers)
    }

    /// In a range, the last run of `#` in the file's name gives way to the number, padded to its length.
    fn path(&self, number: u32) -> PathBuf {
        let is_range = self.frames.is_some() && !self.is_gathered();
        let name = self.output.file_name().unwrap_or_default().to_string_lossy();
        let Some(last) = name.rfind('#').filter(|_| is_range) else { return self.output.clone() };
        let head = name[..last].trim_end_matches('#');
        let width = last + 1 - head.len();
        self.output.with_file_name(format!("{head}{number:0width$}{}", &name[last + 1..]))
    }
}

fn parse_range(text: &str) -> Result<Range<u32>, &'static str> {
    let range = text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    range.filter(|range| range.start < range.end).ok_or("expected a range such as 0..120, whose end is past its start")
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.01..=10_000.0).contains(rate)).ok_or("expected a rate from 0.01 to 10000")
}
