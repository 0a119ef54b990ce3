//! The scene clock.

use std::ops::Add;

/// A moment on the scene's clock, counted in flicks. A flick is 1/705,600,000 s, which divides the frame time of every
/// common frame rate. Frame 30 at 24 Hz, frame 75 at 60 Hz and `--time 1.25` are therefore exactly the same moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    const FLICKS_PER_SECOND: i64 = 705_600_000;
    const FLICKS_PER_TICK: i64 = Self::FLICKS_PER_SECOND / 60;

    /// The moment that is nearest to this many seconds.
    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * Self::FLICKS_PER_SECOND as f64).round() as i64)
    }

    /// The moment after this many ticks. A tick is 1/60 s, which is the step of the simulations, and of commands that
    /// draw several frames.
    pub const fn from_ticks(ticks: i64) -> Self {
        Self(ticks * Self::FLICKS_PER_TICK)
    }

    /// The moment in seconds.
    pub const fn seconds(self) -> f64 {
        self.0 as f64 / Self::FLICKS_PER_SECOND as f64
    }

    /// The first tick at or after this moment.
    pub fn next_tick(self) -> i64 {
        (self.0 + Self::FLICKS_PER_TICK - 1).div_euclid(Self::FLICKS_PER_TICK)
    }
}

impl Add for Time {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}
