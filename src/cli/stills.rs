//! Drawing a run of stills, for `render` and `sheet`.

use std::rc::Rc;

use anyhow::Result;
use clap::{Args, value_parser};
use indicatif::ProgressBar;

use crate::assets::LoadedScene;
use crate::assets::output::{Picture, PictureKind};
use crate::renderer::{Offscreen, Renderer, Request, Setup};
use crate::scene::{Scene, Time};
use crate::usage::UsageError;

#[derive(Args)]
pub struct Stills {
    /// Samples a pixel
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..=4096))]
    pub samples: u32,
    /// Shows a diagnostic channel; `spellglass list` names them
    #[arg(long, value_name = "NAME")]
    view: Option<String>,
}

impl Stills {
    /// All but its time.
    pub fn request(&self, scene: &Scene) -> Result<Request, UsageError> {
        let name = self.view.as_deref().filter(|name| *name != "final");
        Ok(Request { view: name.map(|name| Renderer::view_named(scene, name)).transpose()?, ..Request::default() })
    }

    /// The GPU draws each picture while the caller is busy with the one before.
    pub fn draw(
        &self,
        setup: &Setup,
        loaded: Rc<LoadedScene>,
        (request, kind): (Request, PictureKind),
        mut times: impl Iterator<Item = Time>,
        bar: &ProgressBar,
    ) -> Result<impl Iterator<Item = Result<Picture>>> {
        let mut offscreen = Offscreen::new(setup, loaded)?;
        Setup::check_submits(&offscreen.frames)?;
        let mut start_next = move |offscreen: &mut Offscreen| {
            let start = |time| offscreen.start(Request { time, ..request }, self.samples, kind, || bar.inc(1));
            times.next().map(start).transpose()
        };
        let mut pending = start_next(&mut offscreen)?;
        setup.check_dropped(&offscreen.frames.take_logs())?;
        offscreen.frames.keep_logs = false;
        Ok(std::iter::from_fn(move || {
            let readback = pending.take()?;
            Some(start_next(&mut offscreen).map(|next| pending = next).and_then(|()| offscreen.collect(readback)))
        }))
    }
}
