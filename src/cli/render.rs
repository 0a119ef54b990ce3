//! `spellglass render`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use clap::{Args, value_parser};
use glam::UVec2;

use super::args::{DEFAULT_SIZE, Drawing, SCENE_HELP, choice_name};
use super::flipbook::{CellCamera, Description, MotionSheet, is_cut_off};
use super::motion_vectors;
use super::report::progress;
use super::resume::{Found, WantedFrame, judge};
use super::stills::{StillSequence, Stills};
use crate::assets::animation::{MAX_FPS, save_gif};
use crate::assets::montage::Grid;
use crate::assets::output::{Extras, Picture, PictureKind, is_jpeg};
use crate::assets::range_writer::{self, PictureFile};
use crate::assets::video::{VideoEncoder, VideoFormat, VideoSettings};
use crate::assets::write::check_outputs;
use crate::assets::{LoadedScene, Stamp, extension};
use crate::renderer::Palette;
use crate::renderer::{Cutout, Renderer, Request, Setup, read_shaders};
use crate::scene::{Scene, Time, limits};
use crate::usage::{UsageError, remark};

/// This is a day at 60 frames a second, with both its ends.
const MAX_FRAMES: usize = 5_184_001;

#[derive(Args)]
pub(super) struct Render {
    #[arg(help = SCENE_HELP)]
    scene: String,
    /// A .png or a .jpg for the displayed picture, an .exr for linear radiance, or a .gif, .mp4 or .webm for an
    /// animation. With --frames, #### is the frame's number
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Draws the frames from A up to but not including B. Frame n is at n / fps seconds
    /// [default for a GIF, a video or a flipbook: the whole scene]
    #[arg(long, value_name = "A..B", value_parser = parse_range, conflicts_with = "time")]
    frames: Option<Range<u32>>,
    /// Finishes a range: keeps its whole frames, draws missing and broken ones, and refuses those of another render
    #[arg(long, requires = "frames", conflicts_with = "flipbook")]
    resume: bool,
    /// Frames a second [default: 60; 25 for a GIF or a flipbook]
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    fps: Option<f64>,
    /// Puts all the frames in one picture, this many to a row, and describes it in a .json beside it
    #[arg(long, value_name = "COLUMNS", value_parser = value_parser!(u32).range(1..))]
    flipbook: Option<u32>,
    /// Draws a transparent flipbook through the scene's own camera, and does not fit the effect to its cells
    #[arg(long, requires = "flipbook")]
    keep_camera: bool,
    /// Also writes how the particles move from each cell of the flipbook to the next, to a .png or an .exr
    #[arg(long, value_name = "FILE", requires = "flipbook")]
    motion_vectors: Option<PathBuf>,
    /// Leaves out the background and the floor, with alpha: straight in a .png or a .webm, and premultiplied in an .exr
    /// [default: spells in a scene that has particles, and otherwise all]
    #[arg(long, value_name = "KEPT", conflicts_with = "view", require_equals = true)]
    transparent: Option<Option<Cutout>>,
    #[command(flatten)]
    stills: Stills,
    #[command(flatten)]
    drawing: Drawing,
}

impl Render {
    pub fn run(&self) -> Result<()> {
        let kind = if self.is_animation() { PictureKind::Display } else { PictureKind::of(&self.output)? };
        let setup = self.drawing.setup(DEFAULT_SIZE);
        self.check_flags(setup.size)?;
        let loaded = self.drawing.load(&self.scene)?;
        let numbers = self.frame_numbers(&loaded.scene)?;
        let request = self.request(&loaded.scene)?;
        let flipbook =
            self.flipbook.map(|columns| Grid::new(setup.size, numbers.len() as u32, columns, 0)).transpose()?;
        let file_count = if self.is_one_file() { 1 } else { numbers.len() };
        let pictures = numbers.clone().take(file_count).map(|number| self.path(number));
        let description = self.flipbook.map(|_| Description::path_beside(&self.output));
        check_outputs(pictures.chain(description).chain(self.motion_vectors.clone()), &loaded.inputs)?;
        let encoder = self.start_encoder(setup.size)?;

        // Every file is judged before any frame is drawn, so that a refusal changes nothing.
        let stamp = self.stamp(&loaded, &setup, &request)?;
        let mut unfinished = Vec::new();
        let mut keeps_unstamped = false;
        for number in numbers {
            if self.resume {
                let wanted = WantedFrame { kind, size: setup.size, stamp: self.frame_stamp(&stamp, number) };
                let found = judge(&self.path(number), &wanted)?;
                keeps_unstamped |= found == Found::Unstamped;
                if found != Found::Missing {
                    continue;
                }
            }
            unfinished.push(number);
        }

        let samples = self.stills.samples(&request, setup.quality);
        if keeps_unstamped && samples > 1 && !unfinished.is_empty() {
            remark(format!(
                "warning: some kept frames do not say how they were drawn, and the rest will have {samples} samples a \
                 pixel. Version 0.1.0 drew one unless told otherwise: --samples 1 matches that"
            ));
        }
        let at_frame = |&number: &u32| Request { time: self.time(number), ..request };
        let mut camera = CellCamera::new(loaded.clone(), setup.size);
        if self.flipbook.is_some() && self.transparent.is_some() && !self.keep_camera {
            camera.fit(&setup, &Vec::from_iter(unfinished.iter().map(at_frame)))?;
        }
        let unit = if samples == 1 { "frames" } else { "samples" };
        let bar = progress(unfinished.len() as u64 * u64::from(samples), unit);
        let requests = unfinished.iter().map(at_frame).map(|frame| Request { pose: camera.pose(frame.time), ..frame });
        let pictures = StillSequence::start(&setup, loaded.clone(), requests, samples, kind, &bar)?;
        let pictures = pictures.map(|picture| Ok(self.with_colour_bleed(picture?)));

        let is_four_channel_view = request.view.is_some_and(|view| matches!(view.palette, Palette::Channels(_)));
        let has_alpha = self.transparent.is_some() || (is_four_channel_view && kind == PictureKind::Linear);
        if self.is_gif() {
            save_gif(&self.output, setup.size, self.fps(), pictures)?;
        } else if let Some(encoder) = encoder {
            encoder.encode(pictures)?;
        } else if let Some(mut flipbook) = flipbook {
            let mut cut_off = Vec::new();
            for (cell, picture) in (0..).zip(pictures) {
                let picture = picture?;
                if self.transparent.is_some() && is_cut_off(&picture, setup.size) {
                    cut_off.push(cell);
                }
                flipbook.place(cell, &picture);
            }
            bar.finish_and_clear();
            let motion_path = self.motion_vectors.as_deref();
            let motion = motion_path.map(|path| self.save_motion_vectors(path, &setup, loaded, &unfinished, &camera));
            let motion = motion.transpose()?;
            flipbook.finish().save_with(&self.output, &Extras { has_alpha, stamp: None })?;
            self.describe_flipbook(&unfinished, &camera, &cut_off, motion)?;
        } else {
            let files = unfinished.iter().zip(pictures).map(|(&number, picture)| {
                let extras = Extras { has_alpha, stamp: Some(self.frame_stamp(&stamp, number)) };
                Ok(PictureFile { path: self.path(number), picture: picture?, extras })
            });
            range_writer::write_all(setup.size, files)?;
        }
        bar.finish_and_clear();
        Ok(())
    }

    /// Returns `None` unless the output is a video.
    fn start_encoder(&self, size: UVec2) -> Result<Option<VideoEncoder>> {
        let Some(format) = VideoFormat::of(&self.output) else { return Ok(None) };
        let settings = VideoSettings { format, size, fps: self.fps(), has_alpha: self.transparent.is_some() };
        Ok(Some(VideoEncoder::start(&self.output, &settings)?))
    }

    /// Draws the flipbook's cells again as the view `motion`, and writes the vectors that follow from it.
    fn save_motion_vectors<'a>(
        &self,
        path: &'a Path,
        setup: &Setup,
        loaded: Rc<LoadedScene>,
        numbers: &[u32],
        camera: &CellCamera,
    ) -> Result<MotionSheet<'a>> {
        let view = Some(Renderer::view_named(&loaded.scene, "motion")?);
        let times = numbers.iter().map(|number| self.time(*number));
        let requests = times.clone().map(|time| Request { view, pose: camera.pose(time), ..Request::at(time) });
        let bar = progress(numbers.len() as u64, "frames");
        let views = StillSequence::start(setup, loaded, requests, 1, PictureKind::Linear, &bar)?;
        let mut sheet =
            Grid::new(setup.size, numbers.len() as u32, self.flipbook.expect("the output is a flipbook"), 0)?;
        for (cell, (time, view)) in (0..).zip(times.zip(views)) {
            sheet.place(cell, &motion_vectors::of_cell(&view?, camera, time, self.fps().recip()));
        }
        bar.finish_and_clear();
        Ok(MotionSheet { image: path, scale: motion_vectors::save(sheet.finish(), path)? })
    }

    /// Writes the flipbook's JSON file, and warns of the cells that are `cut_off`.
    fn describe_flipbook(
        &self,
        numbers: &[u32],
        camera: &CellCamera,
        cut_off: &[u32],
        motion_vectors: Option<MotionSheet>,
    ) -> Result<()> {
        if let Some(first) = cut_off.first() {
            let cure = if self.keep_camera { "Leave out --keep-camera" } else { "Move the camera back" };
            let cells = format!("{} of the {} cells, from cell {first} on", cut_off.len(), numbers.len());
            remark(format!("warning: the effect is cut off at the edge of {cells}. {cure} to fit it"));
        }
        let description = Description {
            image: &self.output,
            columns: self.flipbook.expect("the output is a flipbook"),
            frames: numbers.len() as u32,
            fps: self.fps(),
            start: self.time(numbers[0]),
            cut_off,
            motion_vectors,
        };
        description.save(camera)
    }

    /// The request for every frame, but for its time.
    fn request(&self, scene: &Scene) -> Result<Request, UsageError> {
        let request = self.stills.request(scene)?;
        let cutout = self.transparent.map(|chosen| chosen.unwrap_or(Cutout::default_for(scene)));
        if cutout == Some(Cutout::Spells) && scene.layers().next().is_none() {
            return Err(UsageError(format!("--transparent=spells draws spells alone, and {} has none", self.scene)));
        }
        if self.motion_vectors.is_some() && scene.layers().next().is_none() {
            return Err(UsageError(format!("--motion-vectors follows particles, and {} has none", self.scene)));
        }
        Ok(Request { cutout, ..request })
    }

    /// Gives the clear pixels of a transparent picture a colour, so that filtering darkens no edge.
    fn with_colour_bleed(&self, mut picture: Picture) -> Picture {
        if self.transparent.is_some() {
            picture.bleed();
        }
        picture
    }

    /// What decides the pixels of every frame, but for the size, which a picture's header has. The device, the queues
    /// and the barriers' masks are left out, so that a range can be finished on another machine.
    fn stamp(&self, loaded: &LoadedScene, setup: &Setup, request: &Request) -> Result<Stamp> {
        let shaders_hash = match &setup.shaders {
            Some(folder) => read_shaders(folder, &loaded.inputs)?.hash(),
            None => None,
        };
        let transparency = match request.cutout {
            None => "off",
            Some(Cutout::Spells) => "on",
            Some(Cutout::All) => "all",
        };
        Ok(Stamp::of_scene(loaded)?
            .with("--shaders", shaders_hash.map_or("off".into(), |hash| format!("{hash:016x}")))
            .with("--quality", choice_name(setup.quality))
            .with("--samples", self.stills.samples(request, setup.quality))
            .with("--view", request.view.map_or("final", |view| view.name))
            .with("--transparent", transparency)
            .with("--drop-barrier", if setup.breaks_barriers() { "on" } else { "off" }))
    }

    fn frame_stamp(&self, stamp: &Stamp, number: u32) -> Stamp {
        stamp.clone().with("time", format!("{} s", self.time(number).seconds()))
    }

    fn time(&self, number: u32) -> Time {
        self.drawing.start() + Time::from_seconds(f64::from(number) / self.fps())
    }

    fn is_gif(&self) -> bool {
        extension(&self.output) == "gif"
    }

    /// Whether the output is a GIF or a video.
    fn is_animation(&self) -> bool {
        self.is_gif() || VideoFormat::of(&self.output).is_some()
    }

    /// Whether one file takes all the frames.
    fn is_one_file(&self) -> bool {
        self.is_animation() || self.flipbook.is_some()
    }

    fn fps(&self) -> f64 {
        self.fps.unwrap_or(if self.is_gif() || self.flipbook.is_some() { 25.0 } else { 60.0 })
    }

    fn check_flags(&self, size: UVec2) -> Result<(), UsageError> {
        let refuse = |problem: &str| Err(UsageError(problem.into()));
        if self.fps.is_some() && self.frames.is_none() && !self.is_one_file() {
            return refuse("--fps needs --frames");
        }
        if is_jpeg(&self.output) && self.transparent.is_some() {
            return refuse("a JPEG has no transparency: write a .png or an .exr");
        }
        if is_jpeg(&self.output) && self.resume {
            return refuse(
                "a JPEG does not record how it was drawn, so --resume cannot judge it: \
                 name the missing frames with --frames, or write .png frames",
            );
        }
        if self.is_gif() && self.fps() > MAX_FPS {
            return refuse("a GIF plays at most 50 frames a second: lower --fps");
        }
        if self.is_gif() && self.transparent.is_some() {
            return refuse("a GIF has no partial transparency: write a .webm, or a .png range or flipbook");
        }
        let is_mp4 = VideoFormat::of(&self.output) == Some(VideoFormat::Mp4);
        if is_mp4 && self.transparent.is_some() {
            return refuse("an MP4 has no transparency: write a .webm");
        }
        if is_mp4 && size % 2 != UVec2::ZERO {
            return refuse("an MP4 needs an even width and height: change --size, or write a .webm");
        }
        if self.is_animation() && self.resume {
            return refuse("a GIF or a video is written in one go: --resume is for a range of files");
        }
        if self.motion_vectors.as_ref().is_some_and(|path| !matches!(&*extension(path), "png" | "exr")) {
            return refuse("motion vectors need exact values: write them to a .png or an .exr");
        }
        if self.motion_vectors.as_ref() == Some(&self.output) {
            return refuse("the motion vectors would overwrite the flipbook: give them another name");
        }
        if self.is_animation() && self.flipbook.is_some() {
            return refuse("a flipbook is a still picture: name it .png, .jpg or .exr");
        }
        Ok(())
    }

    /// The frames to draw. Without `--frames`, a still is frame 0, and any other file takes the whole scene.
    fn frame_numbers(&self, scene: &Scene) -> Result<Range<u32>, UsageError> {
        let numbers = match &self.frames {
            Some(numbers) => numbers.clone(),
            None if self.is_one_file() => 0..(self.drawing.span(scene).length() * self.fps()).round().max(1.0) as u32,
            None => 0..1,
        };
        if f64::from(numbers.end - 1) / self.fps() > limits::SECONDS {
            return Err(UsageError(format!("the range runs past the limit of {} seconds", limits::SECONDS)));
        }
        if numbers.len() > MAX_FRAMES {
            return Err(UsageError(format!("the range has more than the limit of {MAX_FRAMES} frames")));
        }
        let name = self.output.file_name().unwrap_or_default().to_string_lossy();
        if numbers.len() > 1 && !self.is_one_file() && !name.contains('#') {
            return Err(UsageError(format!("every frame would overwrite {name}: put #### in the name for its number")));
        }
        Ok(numbers)
    }

    /// The file of one frame. In a range, the number replaces the last run of `#` in the name, padded to its length.
    fn path(&self, number: u32) -> PathBuf {
        if self.frames.is_none() || self.is_one_file() {
            return self.output.clone();
        }
        let name = self.output.file_name().unwrap_or_default().to_string_lossy();
        let Some(last_hash) = name.rfind('#') else { return self.output.clone() };
        let prefix = name[..last_hash].trim_end_matches('#');
        let suffix = &name[last_hash + 1..];
        let width = name.len() - prefix.len() - suffix.len();
        self.output.with_file_name(format!("{prefix}{number:0width$}{suffix}"))
    }
}

fn parse_range(text: &str) -> Result<Range<u32>, &'static str> {
    if let Some((start, end)) = text.split_once("..")
        && let Ok(start) = start.parse()
        && let Ok(end) = end.parse()
        && start < end
    {
        return Ok(start..end);
    }
    Err("expected a range such as 0..120, whose end is past its start")
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(rate) if (0.01..=10_000.0).contains(&rate) => Ok(rate),
        _ => Err("expected a rate from 0.01 to 10000"),
    }
}
