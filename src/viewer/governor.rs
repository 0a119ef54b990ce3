//! Lowers the size that the scene is drawn at, while frames are too slow for the hand.

use std::collections::VecDeque;

use glam::UVec2;

/// Per cent of the window's sides. Each has about half the pixels of the one before.
const SCALES: [u32; 5] = [100, 70, 50, 35, 25];
const SLOWEST_SECONDS: f64 = 0.1;
/// A step up about doubles a frame, which must then still not be too slow.
const FASTEST_SECONDS: f64 = 0.048;

#[derive(Default)]
pub struct Governor {
    step: usize,
    /// Of the last frames at this step, from the newest.
    seconds: VecDeque<f64>,
}

impl Governor {
    pub fn percent(&self) -> u32 {
        SCALES[self.step]
    }

    /// One slow frame, in which a shader is compiled, changes nothing. Going up waits longer than coming down.
    pub fn observe(&mut self, seconds: f64) {
        self.seconds.push_front(seconds);
        self.seconds.truncate(30);
        let last = |count| self.seconds.iter().copied().take(if self.seconds.len() < count { 0 } else { count });
        let step = match (last(4).reduce(f64::min), last(30).reduce(f64::max)) {
            (Some(best), _) if best > SLOWEST_SECONDS => self.step + (best / SLOWEST_SECONDS).log2().ceil() as usize,
            (_, Some(worst)) if worst < FASTEST_SECONDS => self.step.saturating_sub(1),
            _ => return,
        };
        *self = Self { step: step.min(SCALES.len() - 1), seconds: VecDeque::new() };
    }
}

pub fn scaled(window: UVec2, percent: u32) -> UVec2 {
    ((window * percent + 50) / 100).max(UVec2::ONE)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The scales of 200 frames that take `whole` seconds at full size.
    fn run(governor: &mut Governor, whole: f64) -> Vec<u32> {
        let frame = |_| {
            governor.observe(whole * (f64::from(governor.percent()) / 100.0).powi(2));
            governor.percent()
        };
        (0..200).map(frame).collect()
    }

    #[test]
    fn it_settles_at_once_on_a_slow_device_and_recovers_on_a_light_scene() {
        let mut governor = Governor::default();
        governor.observe(3.0);
        assert_eq!(run(&mut governor, 0.016), [100; 200]);
        assert_eq!(run(&mut governor, 0.35)[4..], [50; 196]);
        assert_eq!(run(&mut governor, 0.016)[70..], [100; 130]);
    }
}
