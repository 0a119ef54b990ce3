//! Which frames of a scene a profile times.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::scene::Time;

/// The length of a short burst. The sky's lighting is renewed in every second, third or sixth frame, by the quality, so
/// six frames always hold their fair share of that.
const SHORT_BURST_FRAMES: u32 = 6;
/// A burst's logs are kept until it ends, so a longer run of frames is cut into bursts of this length.
const MAX_BURST_FRAMES: u32 = 1200;
/// The multiples of this, modulo 1, are as evenly spread as any can be, and never repeat.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// The frames that are timed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// Where the clock starts, in seconds.
    pub start: f64,
    /// With an end, the frames are spread up to it in short bursts. Without one, they follow the warm-up in one run.
    pub end: Option<f64>,
    /// How many frames are timed.
    pub frames: u32,
    /// How many frames are drawn, untimed, before each burst.
    pub warm_up: u32,
}

/// Frames that are timed one after another, a tick apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Burst {
    /// The scene's time in the first timed frame.
    pub first: Time,
    /// How many frames are timed.
    pub frames: u32,
    /// How many untimed frames lead up to those.
    pub warm_up: u32,
}

impl Window {
    /// The bursts of a profile.
    pub fn bursts(&self) -> Vec<Burst> {
        self.cut(if self.end.is_some() { SHORT_BURST_FRAMES } else { MAX_BURST_FRAMES })
    }

    /// The same frames in short bursts, at which two configurations can take turns.
    pub fn short_bursts(&self) -> Vec<Burst> {
        self.cut(SHORT_BURST_FRAMES)
    }

    fn cut(&self, burst_frames: u32) -> Vec<Burst> {
        let count = self.frames.div_ceil(burst_frames);
        let mut bursts = Vec::new();
        for index in 0..count {
            let earlier_frames = index * burst_frames;
            let frames = burst_frames.min(self.frames - earlier_frames);
            let ticks = match self.end {
                None => i64::from(self.warm_up + earlier_frames),
                Some(end) => {
                    // Each burst has an equal part of the window. Its place in that part varies, or else a scene that
                    // loops could show every burst the same moment.
                    let place = (0.5 + f64::from(index) * GOLDEN_RATIO).fract();
                    let window_ticks = Time::from_seconds(end - self.start).next_tick() as f64;
                    let part_ticks = window_ticks / f64::from(count);
                    let first = f64::from(index) * part_ticks + place * (part_ticks - f64::from(frames));
                    first.min(window_ticks - f64::from(frames)).max(0.0) as i64
                }
            };
            let first = Time::from_seconds(self.start) + Time::from_ticks(ticks);
            bursts.push(Burst { first, frames, warm_up: self.warm_up });
        }
        bursts
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { start, frames, warm_up, .. } = self;
        let noun = if *frames == 1 { "frame" } else { "frames" };
        match self.end {
            Some(end) => write!(f, "{frames} {noun} spread from {start} to {end} s, with {warm_up} before each burst"),
            None => write!(f, "{frames} {noun} in a row, after {warm_up} from {start} s"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_follows_its_warm_up_however_it_is_cut() {
        let window = Window { start: 1.0, end: None, frames: 14, warm_up: 6 };
        assert_eq!(window.bursts(), [Burst { first: Time::from_ticks(66), frames: 14, warm_up: 6 }]);
        let short: Vec<_> = window.short_bursts().iter().map(|burst| (burst.first.next_tick(), burst.frames)).collect();
        assert_eq!(short, [(66, 6), (72, 6), (78, 2)]);
    }

    #[test]
    fn spread_bursts_hold_every_frame_and_stay_within_the_scene() {
        for frames in [1, 4, 60, 61, 1000] {
            let bursts = Window { start: 0.0, end: Some(4.0), frames, warm_up: 3 }.bursts();
            assert_eq!(bursts.iter().map(|burst| burst.frames).sum::<u32>(), frames);
            for burst in bursts {
                let first = burst.first.next_tick();
                assert!(first >= 0 && first + i64::from(burst.frames) <= 240, "{burst:?}");
            }
        }
    }

    #[test]
    fn spread_bursts_meet_a_loop_at_different_moments() {
        let bursts = Window { start: 0.0, end: Some(40.0), frames: 60, warm_up: 3 }.bursts();
        for (index, burst) in bursts.iter().enumerate() {
            assert_eq!((burst.first.seconds() / 4.0) as usize, index);
        }
        for second in 0..4 {
            assert!(bursts.iter().any(|burst| burst.first.seconds() as u32 % 4 == second));
        }
    }
}
