//! `spellglass report`: one HTML page that walks through a frame and its profile.
//!
//! The page has no script, and holds its own pictures and styles. The templates escape every text that they are given.

mod chart;
mod frame;
mod page;
mod pictures;
mod profile;
mod timeline;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::slice::from_ref;

use anyhow::Result;
use clap::Args;
use glam::UVec2;

use self::page::Page;
use super::args::{Drawing, SCENE_HELP};
use super::profile::{Baseline, with_defaults};
use super::report::progress;
use crate::analysis::proof::barrier_names;
use crate::assets::extension;
use crate::assets::write::{check_outputs, write_file};
use crate::harness::{Omission, SteadyFrame, Survey};
use crate::renderer::Request;
use crate::scene::{Scene, Time};
use crate::usage::UsageError;

/// The frame is drawn again for each barrier, so it is small.
const DEFAULT_SIZE: UVec2 = UVec2::new(480, 270);

#[derive(Args)]
pub(super) struct HtmlReport {
    #[arg(help = SCENE_HELP)]
    scene: String,
    /// An .html
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Leaves out the picture without each barrier, which takes most of the time
    #[arg(long)]
    brief: bool,
    /// Compares the profile with the output of an earlier `profile --json`, at its size and in its frames
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
}

impl HtmlReport {
    pub fn run(&self) -> Result<()> {
        if !["html", "htm"].contains(&&*extension(&self.output)) {
            return Err(
                UsageError(format!("a report is a web page, so {} must end in .html", self.output.display())).into()
            );
        }
        let loaded = self.drawing.load(&self.scene)?;
        let baseline = self.baseline.as_deref().map(|path| Baseline::read(path, from_ref(&loaded))).transpose()?;
        check_outputs([&self.output], &loaded.inputs)?;
        let setup = self.drawing.setup(DEFAULT_SIZE);
        let request = Request::at(self.time(&loaded.scene));

        let timed = SteadyFrame::draw(&setup, loaded.clone(), request)?;
        let mut survey = Survey::new(&setup, loaded.clone(), request, &timed.log)?;
        let profile = with_defaults(&self.drawing, DEFAULT_SIZE, loaded.clone(), baseline.as_ref())?;
        let omissions = if self.brief { BTreeMap::new() } else { omit_each_barrier(&mut survey)? };
        let page = Page {
            loaded: &loaded,
            setup: &setup,
            time: request.time,
            options: self.drawing.describe(),
            timed: &timed,
            profile: &profile,
            survey: &survey,
            omissions: &omissions,
        };
        write_file(&self.output, page.render()?.into_string().as_bytes())
    }

    /// A spell shows nothing at its start, so the default is a third of the way through. On a whole tenth of a second,
    /// the frame also renews the sky's lighting.
    fn time(&self, scene: &Scene) -> Time {
        let third = scene.duration.map_or(0.0, |seconds| (seconds / 3.0 * 10.0).round() / 10.0);
        self.drawing.time.unwrap_or(Time::from_seconds(third))
    }
}

fn omit_each_barrier(survey: &mut Survey) -> Result<BTreeMap<&'static str, Omission>> {
    let names = barrier_names(from_ref(&survey.explanation.frame));
    let bar = progress(names.len() as u64, "barriers");
    let mut omissions = BTreeMap::new();
    for name in names {
        omissions.insert(name, survey.omit(name)?);
        bar.inc(1);
    }
    bar.finish_and_clear();
    Ok(omissions)
}
