//! Has a scene make all of its pipelines. A load makes only those of the plain picture.

use std::rc::Rc;

use anyhow::Result;

use crate::assets::LoadedScene;
use crate::gpu::Frames;
use crate::renderer::{Accumulation, Cutout, Renderer, Request, Sampling, Setup};
use crate::scene::{Span, Time};

/// How many moments of the scene are drawn. A spell's layers and their draw paths change as it goes on.
const MOMENTS: u32 = 24;

/// Records every kind of frame of a scene, and runs none. The device of `frames` then has the recipes of the pipelines.
pub(crate) fn make_pipelines(frames: &mut Frames, setup: &Setup, loaded: Rc<LoadedScene>, span: Span) -> Result<()> {
    frames.barriers.withhold = true;
    let mut requests = Vec::new();
    for moment in 0..MOMENTS {
        let seconds = span.0 + span.length() * (f64::from(moment) + 0.5) / f64::from(MOMENTS);
        requests.push(Request::at(Time::from_seconds(seconds)));
    }
    // A still sums its samples, the viewer runs TAA, and `render --transparent` cuts the picture out.
    let still = Request::at(Time::from_seconds(span.1));
    requests.extend(Sampling::summed(2).map(|sampling| Request { sampling, ..still }));
    for index in 0..2 {
        requests
            .push(Request { sampling: Sampling::Running { index, accumulation: Accumulation::Moving(0.2) }, ..still });
    }
    requests.push(Request { cutout: Some(Cutout::default_for(&loaded.scene)), ..still });
    for view in Renderer::views(&loaded.scene) {
        requests.push(Request { view: Some(view), ..still });
    }

    let mut renderer = setup.renderer(frames, loaded)?;
    for request in requests {
        frames.frame(|frames| renderer.draw(frames, &request))?;
    }
    Ok(())
}
