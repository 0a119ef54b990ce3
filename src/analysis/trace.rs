//! Chrome trace events, which Perfetto opens: one track for the host and one for each queue.

use std::ops::Range;

use serde_json::{Value, json};

use super::log::Queue;
use super::timing::{FrameTimes, duration};

/// The format calls a track a thread, and names it by a number.
const HOST_TRACK: usize = 0;

fn queue_track(queue: Queue) -> usize {
    1 + queue as usize
}

/// The frames must be calibrated, so that all tracks share the host's clock.
pub(crate) fn chrome_trace(title: &str, frames: &[FrameTimes]) -> Value {
    let mut events = vec![metadata("process_name", HOST_TRACK, title), metadata("thread_name", HOST_TRACK, "host")];
    for queue in Queue::ALL {
        events.push(metadata("thread_name", queue_track(queue), &format!("{} queue", queue.name())));
    }

    let mut queue_busy_until_ms = [0.0f64; 2];
    for frame in frames {
        events.push(slice(frame, HOST_TRACK, "wait for a frame slot", &frame.wait_ms));
        events.push(slice(frame, HOST_TRACK, "record", &frame.host_ms));
        for submit in &frame.submits {
            events.push(slice(frame, HOST_TRACK, &format!("submit {}", submit.batch), &submit.span_ms));
        }
        for pass in &frame.passes {
            let Some(measured_ms) = &pass.span_ms else { continue };
            // The slices of a track may not overlap in part, and each frame's calibration is off by a few
            // microseconds. So a slice starts no earlier than the previous one ends.
            let busy_until_ms = &mut queue_busy_until_ms[pass.queue as usize];
            let span_ms = measured_ms.start.max(*busy_until_ms)..measured_ms.end.max(*busy_until_ms);
            events.push(slice(frame, queue_track(pass.queue), pass.name, &span_ms));
            *busy_until_ms = span_ms.end;
        }
    }
    json!({"displayTimeUnit": "ms", "traceEvents": events})
}

/// An event that names the process or a track.
fn metadata(kind: &str, track: usize, name: &str) -> Value {
    json!({"ph": "M", "name": kind, "pid": 1, "tid": track, "args": {"name": name}})
}

/// An event with a start and a duration, which the format counts in microseconds.
fn slice(frame: &FrameTimes, track: usize, name: &str, span_ms: &Range<f64>) -> Value {
    json!({
        "ph": "X",
        "name": name,
        "pid": 1,
        "tid": track,
        "ts": span_ms.start * 1e3,
        "dur": duration(span_ms) * 1e3,
        "args": {"frame": frame.number},
    })
}
