//! Looks at one frame from every side: its times, what each pass writes, and the picture without each barrier.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;

use super::Offscreen;
use crate::analysis::audit::Finding;
use crate::analysis::explain::Explanation;
use crate::analysis::log::FrameLog;
use crate::analysis::proof::{Necessity, necessity};
use crate::analysis::timing::FrameTimes;
use crate::assets::LoadedScene;
use crate::assets::output::{Picture, PictureKind};
use crate::gpu::{Capture, CaptureRequest, Moment, Selection, Timing};
use crate::renderer::{Request, Setup};

/// One steady frame, timed with its barriers as they are written and with no lab in the way.
pub(crate) struct SteadyFrame {
    pub log: FrameLog,
    pub times: FrameTimes,
}

impl SteadyFrame {
    pub fn draw(setup: &Setup, loaded: Rc<LoadedScene>, request: Request) -> Result<Self> {
        let mut offscreen = Offscreen::new(&setup.without_experiments(), loaded)?;
        offscreen.frames.timing = Timing { timestamps: true, ..Timing::default() };
        offscreen.steady_picture(request)?;
        offscreen.frames.finish()?;
        let log = offscreen.frames.log().clone();
        let times = offscreen.frames.take_times().into_iter().find(|times| times.number == log.number);
        Ok(Self { times: times.expect("the frame was timed"), log })
    }
}

/// What becomes of a frame without one of its barriers.
pub(crate) enum Omission {
    /// The audit finds this fault first. In the worst case the frame gives this picture, in which a share of the pixels
    /// differs from the right one.
    Damages { finding: Finding, picture: Picture, changed_share: f64 },
    /// These other barriers happen to do its work.
    Covered(Vec<&'static str>),
    /// Nothing breaks in these frames, though it does in others.
    Harmless,
}

/// A steady frame in the barrier lab.
pub(crate) struct Survey {
    pub offscreen: Offscreen,
    pub picture: Picture,
    pub explanation: Explanation,
    /// What each run of each pass wrote, by the pass's name.
    pub written: BTreeMap<&'static str, Vec<Vec<Capture>>>,
    request: Request,
    logs: Vec<FrameLog>,
    /// What the worst case gives with no further barrier dropped.
    undamaged: Option<Picture>,
}

impl Survey {
    /// `expected` is the log of the same frame from an earlier run, which says what there is to capture.
    pub fn new(setup: &Setup, loaded: Rc<LoadedScene>, request: Request, expected: &FrameLog) -> Result<Self> {
        let mut frames = setup.open()?;
        frames.keep_logs = true;
        frames.open_lab();
        let mut offscreen = Offscreen::with_frames(frames, setup, loaded)?;
        offscreen.approach(request)?;

        let mut runs: BTreeMap<&'static str, usize> = BTreeMap::new();
        for pass in expected.passes() {
            let count = runs.entry(pass.name).or_default();
            let run = Some(*count);
            *count += 1;
            let request =
                CaptureRequest { pass: pass.name.into(), run, moment: Moment::After, resources: Selection::Written };
            offscreen.frames.capture(request);
        }
        let picture = offscreen.still(request, 1, PictureKind::Display)?;
        let mut written: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (pass, captures) in expected.passes().zip(offscreen.frames.take_captures()?) {
            written.entry(pass.name).or_default().push(captures);
        }

        offscreen.frames.keep_logs = false;
        let logs = offscreen.frames.take_logs();
        setup.announce_experiment(&logs)?;
        let explanation = Explanation::of_last(&logs);
        Ok(Self { offscreen, picture, explanation, written, request, logs, undamaged: None })
    }

    /// Draws the worst case of the frame without the barrier `name`, if the audit finds anything wrong with that.
    pub fn omit(&mut self, name: &'static str) -> Result<Omission> {
        let finding = match necessity(&self.logs, name) {
            Necessity::Needed(finding) => finding,
            Necessity::Covered { by, .. } => return Ok(Omission::Covered(by)),
            Necessity::Spare => return Ok(Omission::Harmless),
        };
        let offscreen = &mut self.offscreen;
        offscreen.frames.barriers.worst_case = true;
        let undamaged = match &mut self.undamaged {
            Some(picture) => picture,
            none => none.insert(offscreen.still(self.request, 1, PictureKind::Display)?),
        };
        offscreen.frames.barriers.dropped.push(name.into());
        let picture = offscreen.still(self.request, 1, PictureKind::Display)?;
        offscreen.frames.barriers.dropped.pop();
        Ok(Omission::Damages { finding, changed_share: changed_share(undamaged, &picture), picture })
    }
}

fn changed_share(first: &Picture, second: &Picture) -> f64 {
    let (Picture::Display(_, first), Picture::Display(_, second)) = (first, second) else {
        unreachable!("displayed pictures were asked for");
    };
    first.iter().zip(second).filter(|(a, b)| a != b).count() as f64 / first.len() as f64
}
