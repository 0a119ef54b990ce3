//! Chrome trace events, which Perfetto opens. Each scene is a process, with a track for the host and one for each
//! queue.

use std::ops::Range;

use serde_json::{Value, json};

use super::log::{Command, Event, Queue, Signal};
use super::profile::Profile;
use super::timeline::{GapCause, Timeline};
use super::timing::{TimedFrame, duration};

/// The format calls a track a thread, and names it by a number.
const HOST_TRACK: usize = 0;
/// An arrow belongs to the slice that holds its end, so that end lies this far within the slice.
const ARROW_INSET_MS: f64 = 1e-4;
/// A signal is waited for within a few frames, so no more than these are remembered.
const MAX_REMEMBERED_SIGNALS: usize = 4096;

fn queue_track(queue: Queue) -> usize {
    1 + queue as usize
}

/// A trace, being written. The frames must be calibrated, so that all tracks share the host's clock.
#[derive(Default)]
pub(crate) struct Trace {
    events: Vec<Value>,
    /// The number of the current scene's process.
    process: usize,
    arrows: usize,
    /// Where the last slice of each queue ends.
    busy_until_ms: [f64; 2],
    /// The latest signals, each with the end of the last pass before it.
    signals: Vec<(Signal, Point)>,
    /// Where each of the current scene's frames starts on the device.
    frame_starts_ms: Vec<f64>,
}

/// A moment on a track.
#[derive(Clone, Copy)]
struct Point {
    track: usize,
    ms: f64,
}

impl Trace {
    /// Starts the tracks of a scene.
    pub fn begin_scene(&mut self, title: &str) {
        *self = Self {
            events: std::mem::take(&mut self.events),
            process: self.process + 1,
            arrows: self.arrows,
            ..Self::default()
        };
        self.name("process_name", HOST_TRACK, title);
        self.name("thread_name", HOST_TRACK, "host");
        for queue in Queue::ALL {
            self.name("thread_name", queue_track(queue), &format!("{} queue", queue.name()));
        }
    }

    pub fn add(&mut self, frame: &TimedFrame) {
        self.add_host(frame);
        let timeline = Timeline::new(&frame.log, &frame.times);
        self.add_queues(frame, &timeline);

        let starts_ms = timeline.passes().filter_map(|pass| Some(pass.span_ms.as_ref()?.start));
        let start_ms = starts_ms.reduce(f64::min).unwrap_or(frame.times.host_ms.start);
        self.frame_starts_ms.push(start_ms);
        self.counter("frame ms", start_ms, Some(frame.wall_ms));
        self.counter("GPU busy ms", start_ms, frame.times.busy_ms());
        self.counter("critical path ms", start_ms, timeline.critical_path_ms);
        self.counter("passes", start_ms, Some(frame.log.passes().count() as f64));
        self.counter("barriers", start_ms, Some(frame.log.barriers().count() as f64));
    }

    /// Adds what was counted after the scene's frames had been timed.
    pub fn end_scene(&mut self, profile: &Profile) {
        for (frame, start_ms) in profile.frames.iter().zip(std::mem::take(&mut self.frame_starts_ms)) {
            self.counter("particles alive", start_ms, frame.particles_alive.map(|alive| alive as f64));
        }
    }

    pub fn to_json(&self) -> Value {
        json!({"displayTimeUnit": "ms", "traceEvents": self.events})
    }

    fn add_host(&mut self, frame: &TimedFrame) {
        let times = &frame.times;
        let details = json!({"frame": times.number, "time": frame.time.seconds()});
        self.slice(HOST_TRACK, "wait for a frame slot", &times.wait_ms, details.clone());
        self.slice(HOST_TRACK, "record", &times.host_ms, details.clone());
        for submit in &times.submits {
            self.slice(HOST_TRACK, &format!("submit {}", submit.batch), &submit.span_ms, details.clone());
        }
        for event in &frame.log.events {
            if let Event::HostWait(signal) = event {
                self.arrow(*signal, Point { track: HOST_TRACK, ms: times.wait_ms.end - ARROW_INSET_MS });
            }
        }
    }

    fn add_queues(&mut self, frame: &TimedFrame, timeline: &Timeline) {
        let number = frame.times.number;
        let earliest_ms = self.busy_until_ms;
        // The timeline has a step for each command of each batch, in order.
        let mut steps = timeline.steps.iter();
        let mut waits: [Vec<Signal>; 2] = Default::default();
        for batch in frame.log.batches() {
            let queue = batch.queue as usize;
            let track = queue_track(batch.queue);
            waits[queue].extend(batch.waits.iter().map(|wait| wait.signal));
            for step in steps.by_ref().take(batch.commands.len()) {
                let Some(measured_ms) = &step.span_ms else { continue };
                let span_ms = no_earlier_than(measured_ms, self.busy_until_ms[queue]);
                if let Command::Barrier(barrier) = step.command {
                    let details = json!({"frame": number, "why": barrier.why, "dropped": barrier.dropped, "split": barrier.split});
                    let mark = json!({"ph": "i", "s": "t", "cat": "barrier", "name": barrier.name, "args": details});
                    self.push(Point { track, ms: span_ms.start }, mark);
                    continue;
                }
                let details = json!({"frame": number, "batch": batch.name, "on the critical path": step.is_critical});
                self.slice(track, step.name(), &span_ms, details);
                self.busy_until_ms[queue] = span_ms.end;
                for signal in waits[queue].drain(..) {
                    self.arrow(signal, Point { track, ms: span_ms.start + ARROW_INSET_MS });
                }
            }
            let end = Point { track, ms: self.busy_until_ms[queue] - ARROW_INSET_MS };
            if self.busy_until_ms[queue] > earliest_ms[queue] {
                self.signals.extend(batch.signals.iter().map(|operation| (operation.signal, end)));
            }
        }
        self.signals.drain(..self.signals.len().saturating_sub(MAX_REMEMBERED_SIGNALS));

        for gap in timeline.gaps.iter().filter(|gap| !matches!(gap.cause, GapCause::Submission(_))) {
            let Some(measured_ms) = &gap.span_ms else { continue };
            let span_ms = no_earlier_than(measured_ms, earliest_ms[gap.queue as usize]);
            if !span_ms.is_empty() {
                let name = format!("{}: {}", gap.cause.kind(), gap.cause.name());
                self.slice(queue_track(gap.queue), &name, &span_ms, json!({"frame": number}));
            }
        }
    }

    /// Draws an arrow from a signal to a wait for it, if the signal is in the trace.
    fn arrow(&mut self, awaited: Signal, mut to: Point) {
        let Some(&(_, from)) = self.signals.iter().rfind(|(signal, _)| *signal == awaited) else { return };
        // An arrow cannot point backwards, as an error of calibration could make it.
        to.ms = to.ms.max(from.ms);
        self.arrows += 1;
        let name = awaited.to_string();
        self.push(from, json!({"ph": "s", "cat": "signal", "name": name, "id": self.arrows}));
        self.push(to, json!({"ph": "f", "bp": "e", "cat": "signal", "name": name, "id": self.arrows}));
    }

    fn slice(&mut self, track: usize, name: &str, span_ms: &Range<f64>, details: Value) {
        let event = json!({"ph": "X", "name": name, "dur": duration(span_ms) * 1e3, "args": details});
        self.push(Point { track, ms: span_ms.start }, event);
    }

    fn counter(&mut self, name: &str, ms: f64, value: Option<f64>) {
        if let Some(value) = value {
            self.push(Point { track: HOST_TRACK, ms }, json!({"ph": "C", "name": name, "args": {"value": value}}));
        }
    }

    /// Names the process or a track.
    fn name(&mut self, kind: &str, track: usize, name: &str) {
        self.push(Point { track, ms: 0.0 }, json!({"ph": "M", "name": kind, "args": {"name": name}}));
    }

    /// The format counts time in microseconds.
    fn push(&mut self, at: Point, mut event: Value) {
        event["pid"] = self.process.into();
        event["tid"] = at.track.into();
        event["ts"] = (at.ms * 1e3).into();
        self.events.push(event);
    }
}

/// The slices of a track may not overlap in part, and each frame's calibration is off by a few microseconds. So a slice
/// starts no earlier than the previous one ends.
fn no_earlier_than(span_ms: &Range<f64>, earliest_ms: f64) -> Range<f64> {
    span_ms.start.max(earliest_ms)..span_ms.end.max(earliest_ms)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixtures::*;
    use crate::analysis::log::SemaphoreOperation;
    use crate::analysis::masks::Stage;

    #[test]
    fn an_arrow_leads_from_the_last_pass_before_a_signal_to_the_first_after_its_wait() {
        let sprites = buffer("sprites");
        let wait = SemaphoreOperation { signal: timeline(Queue::Compute, 1), stage: Stage::COMPUTE_SHADER };
        let simulation =
            [pass("step", &sprites, WRITE), barrier("between", &sprites, WRITE, READ), pass("pack", &sprites, READ)];
        let events = [
            batch(Queue::Compute, 1, &[], simulation),
            batch(Queue::Graphics, 1, &[wait], [pass("draw", &sprites, READ)]),
        ];
        let log = frame(events).remove(0);
        let times = times_of(&log, [1.0..2.0, 2.5..3.0, 4.0..5.0]);
        let mut trace = Trace::default();
        trace.begin_scene("scene");
        trace.add(&TimedFrame { log, times, ..TimedFrame::default() });

        let place = |key: &str, value: &str| {
            let event = trace.events.iter().find(|event| event[key] == value).unwrap();
            (event["tid"].as_u64().unwrap(), event["ts"].as_f64().unwrap().round())
        };
        assert_eq!([place("ph", "s"), place("ph", "f")], [(2, 3000.0), (1, 4000.0)]);
        assert_eq!([place("name", "between"), place("name", "barrier: between")], [(2, 2000.0); 2]);
        assert_eq!(place("name", "critical path ms").1, 1000.0);
    }
}
