//! Fetches what the selected pass reads and writes. A capture waits for the GPU, so it is made only now and then.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::controls::PassRun;
use crate::analysis::log::Pass;
use crate::gpu::{Capture, CaptureRequest, Frames, Moment, Selection};
use crate::renderer::{DiagnosticView, Muted};
use crate::scene::{Pose, Time};

/// While the picture moves, captures are at least this far apart.
const MIN_PERIOD: Duration = Duration::from_millis(400);
/// After a capture, frames run freely for this many times as long as it took.
const REST_FACTOR: u32 = 4;
/// A pass that has not run in this many frames is not run by the picture as it stands.
const FRAMES_BEFORE_GIVING_UP: u32 = 2;

/// Frames that agree in all of this hold the same contents, but for the jitter of TAA.
#[derive(Clone, Copy, PartialEq)]
pub struct FrameKey {
    pub time: Time,
    pub pose: Option<Pose>,
    pub muted: Muted,
    pub view: Option<DiagnosticView>,
    pub bloom: Option<f64>,
}

/// One run of a pass, with its resources.
pub struct Inspection {
    pub target: PassRun,
    pub frame: u64,
    pub time: Time,
    /// The pass as that frame logged it. The two sides of a ping-pong pair swap from frame to frame.
    pub pass: Pass,
    /// What it read, as it found that.
    pub read: Vec<Capture>,
    /// What it wrote, as it left that.
    pub written: Vec<Capture>,
}

/// A capture that waits for a frame to run its pass.
struct OpenRequest {
    target: PassRun,
    frames_waited: u32,
}

#[derive(Default)]
pub struct Capturer {
    pub inspection: Option<Inspection>,
    request: Option<OpenRequest>,
    /// The picture that `inspection` is of. It is `None` once that is known to be out of date.
    captured_key: Option<FrameKey>,
    rest_until: Option<Instant>,
}

impl Capturer {
    /// Asks for a new capture, because the scene, its size or its barriers have changed.
    pub fn invalidate(&mut self) {
        self.captured_key = None;
        self.rest_until = None;
    }

    /// Asks the lab to capture `wanted` from the next frame on, if that is due.
    pub fn before_frame(&mut self, frames: &mut Frames, wanted: Option<PassRun>, key: FrameKey) -> Result<()> {
        if self.request.take_if(|request| Some(request.target) != wanted).is_some() {
            // This ends the requests for the pass that was selected before.
            frames.take_captures()?;
        }
        self.inspection.take_if(|inspection| Some(inspection.target) != wanted);
        let Some(target) = wanted else { return Ok(()) };

        let is_out_of_date = self.captured_key != Some(key);
        let has_rested = self.rest_until.is_none_or(|until| Instant::now() >= until);
        let is_due = self.inspection.is_none() || (is_out_of_date && has_rested);
        if is_due && self.request.is_none() {
            let request = |moment, resources| CaptureRequest {
                pass: target.name.into(),
                run: Some(target.run),
                moment,
                resources,
            };
            frames.capture(request(Moment::Before, Selection::Read));
            frames.capture(request(Moment::After, Selection::Written));
            self.request = Some(OpenRequest { target, frames_waited: 0 });
        }
        Ok(())
    }

    /// Collects the capture, if the frame that was just submitted ran its pass.
    pub fn after_frame(&mut self, frames: &mut Frames, key: FrameKey) -> Result<()> {
        let Some(request) = &mut self.request else { return Ok(()) };
        let target = request.target;
        let frame = frames.log().number;
        let Some(pass) = frames.log().passes().filter(|pass| pass.name == target.name).nth(target.run).cloned() else {
            request.frames_waited = request.frames_waited.saturating_add(1);
            return Ok(());
        };

        let start = Instant::now();
        let mut captures = frames.take_captures()?.into_iter();
        let read = captures.next().unwrap_or_default();
        let written = captures.next().unwrap_or_default();
        self.inspection = Some(Inspection { target, frame, time: key.time, pass, read, written });
        self.request = None;
        self.captured_key = Some(key);
        self.rest_until = Some(Instant::now() + MIN_PERIOD.max(REST_FACTOR * start.elapsed()));
        Ok(())
    }

    /// Whether the last few frames did not run the wanted pass. It is true only once for each request.
    pub fn has_just_missed_its_pass(&self) -> bool {
        self.request.as_ref().is_some_and(|request| request.frames_waited == FRAMES_BEFORE_GIVING_UP)
    }
}
