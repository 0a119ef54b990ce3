//! The page as a whole: its head, its contents and its sections.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::frame::{Walk, shader_anchor};
use super::{pictures, profile, timeline};
use crate::analysis::timeline::Timeline;
use crate::assets::LoadedScene;
use crate::cli::profile::Results;
use crate::harness::{Omission, SteadyFrame, Survey};
use crate::renderer::Setup;
use crate::scene::Time;

/// The longest side that the finished picture is stored with.
const PICTURE_SIDE: u32 = 1280;

pub struct Page<'a> {
    pub loaded: &'a LoadedScene,
    pub setup: &'a Setup,
    pub time: Time,
    /// The flags that change the frame.
    pub options: Vec<String>,
    pub timed: &'a SteadyFrame,
    pub profile: &'a Results,
    pub survey: &'a Survey,
    pub omissions: &'a BTreeMap<&'static str, Omission>,
}

impl Page<'_> {
    pub fn render(&self) -> Result<Markup> {
        // The page is for sending on, so it has the scene's name and not the folders above it.
        let name = Path::new(&self.loaded.name).file_name().unwrap_or_default().to_string_lossy();
        let timeline = Timeline::new(&self.timed.log, &self.timed.times);
        let walk = Walk::new(self.survey, &timeline, self.omissions);
        Ok(html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy"
                        content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                    title { (name) ": one frame - spellglass" }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    nav {
                        a.section href="#top" { (name) }
                        a.section href="#queues" { "The queues" }
                        a.section href="#frame" { "The frame" }
                        (walk.contents())
                        a.section href="#profile" { "The profile" }
                        a.section href="#shaders" { "The shaders" }
                    }
                    main {
                        (self.header(&name)?)
                        section #queues {
                            h2 { "The queues" }
                            (timeline::render(&timeline, self.timed.times.calibrated))
                        }
                        section #frame {
                            h2 { "The frame, step by step" }
                            (walk.render()?)
                        }
                        section #profile {
                            h2 { "The profile" }
                            (profile::render(self.profile))
                        }
                        section #shaders {
                            h2 { "The shaders" }
                            (self.shaders())
                        }
                    }
                }
            }
        })
    }

    fn header(&self, name: &str) -> Result<Markup> {
        let frame = &self.survey.explanation.frame;
        let adapter = &self.survey.offscreen.frames.device.adapter;
        let size = self.setup.size;
        let hazards = self.survey.explanation.findings().len();
        Ok(html! {
            header #top {
                (pictures::of_picture(&self.survey.picture, PICTURE_SIDE, "The finished picture")?)
                div {
                    h1 { (name) }
                    @if !self.loaded.scene.about.is_empty() { p { (self.loaded.scene.about) } }
                    dl {
                        dt { "Frame" }
                        dd { "at " (format!("{:.2}", self.time.seconds())) " s, " (size.x) "×" (size.y) ", " (self.setup.quality.name()) " quality" }
                        dt { "Steps" }
                        dd {
                            (frame.passes().count()) " passes and " (frame.barriers().count()) " barriers, in "
                            (frame.batches().count()) " submissions"
                        }
                        dt { "Audit" }
                        dd.hazard-count[hazards > 0] {
                            @if hazards == 0 { "no hazard" } @else { "hazards found: " (hazards) }
                        }
                        dt { "Device" }
                        dd { (adapter.name) }
                        dt { "Driver" }
                        dd { (adapter.driver) }
                        @if !self.options.is_empty() {
                            dt { "Options" }
                            dd { @for option in &self.options { code { (option) } " " } }
                        }
                    }
                    @if adapter.is_cpu() { p.note { "This device is a CPU, so its times say little about a GPU's." } }
                }
            }
        })
    }

    /// The source of each shader that the frame runs, and of each file that those include.
    fn shaders(&self) -> Markup {
        let sources = self.survey.offscreen.frames.device.shader_sources();
        let mut names: BTreeSet<&str> = BTreeSet::new();
        let mut unread: Vec<&str> =
            self.survey.explanation.frame.passes().flat_map(|pass| pass.shaders.clone()).collect();
        while let Some(name) = unread.pop() {
            if names.insert(name) {
                unread.extend(sources.text(name).unwrap_or_default().lines().filter_map(included_file));
            }
        }
        html! {
            p.note { "These are the files that the frame's passes run, and all that those include." }
            @for name in names {
                details.source {
                    summary { code { "glsl/" (name) } }
                    // A link to what is inside a closed element opens it.
                    pre id=(shader_anchor(name)) {
                        @for line in sources.text(name).unwrap_or_default().lines() { (source_line(line)) "\n" }
                    }
                }
            }
        }
    }
}

fn included_file(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix("#include")?.split('"').nth(1)
}

fn source_line(line: &str) -> Markup {
    let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
    html! {
        span.line {
            @match included_file(line) {
                Some(file) => a href={ "#" (shader_anchor(file)) } { (code) },
                None => (code),
            }
            @if !comment.is_empty() { i { (comment) } }
        }
    }
}
