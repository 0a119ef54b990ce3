//! Chrome trace events, which Perfetto opens: one track for the host and one for each queue.

use std::ops::Range;

use serde_json::{Value, json};

use super::timing::{FrameTimes, length};

const TRACKS: [&str; 3] = ["host", "graphics queue", "compute queue"];

/// The frames must be calibrated, so that all tracks share the host's clock.
pub fn chrome_trace(title: &str, frames: &[FrameTimes]) -> Value {
    let label = |kind, track, name| json!({"ph": "M", "name": kind, "pid": 1, "tid": track, "args": {"name": name}});
    let mut events = vec![label("process_name", 0, title)];
    events.extend(TRACKS.iter().enumerate().map(|(track, name)| label("thread_name", track, name)));

    let mut queue_free_at = [0.0f64; 2];
    for frame in frames {
        let mut slice = |track: usize, name: &str, span: &Range<f64>| {
            let (ts, dur, args) = (span.start * 1e3, length(span) * 1e3, json!({"frame": frame.number}));
            events.push(json!({"ph": "X", "name": name, "pid": 1, "tid": track, "ts": ts, "dur": dur, "args": args}));
        };
        slice(0, "wait for a frame slot", &frame.wait_ms);
        slice(0, "record", &frame.host_ms);
        frame.submits_ms.iter().for_each(|(batch, span)| slice(0, &format!("submit {batch}"), span));
        for (pass, span) in frame.passes.iter().filter_map(|pass| Some((pass, pass.span_ms.as_ref()?))) {
            // Slices of a track may not straddle, and each frame's calibration is off by a few microseconds.
            let free_at = &mut queue_free_at[pass.queue as usize];
            let span = span.start.max(*free_at)..span.end.max(*free_at);
            slice(1 + pass.queue as usize, pass.name, &span);
            *free_at = span.end;
        }
    }
    json!({"displayTimeUnit": "ms", "traceEvents": events})
}
