//! Dynamic resolution: the scene is drawn smaller while frames are too slow for input to feel responsive.

use std::collections::VecDeque;

use glam::UVec2;

/// The render scales, in per cent of the window's sides. Each has about half the pixels of the one before.
const SCALES: [u32; 5] = [100, 70, 50, 35, 25];
/// The scale goes down when frames take longer than this.
const MAX_FRAME_SECONDS: f64 = 0.1;
/// The scale goes up when frames take less than this. That about doubles their time, which must not then be too long.
const MIN_FRAME_SECONDS: f64 = 0.048;
/// This many frames in a row must be slow. One slow frame, in which a shader is compiled, then changes nothing.
const FRAMES_BEFORE_LOWERING: usize = 4;
/// This many frames in a row must be fast. Going up waits longer than going down, so that the scale does not waver.
const FRAMES_BEFORE_RAISING: usize = 30;

/// Chooses the render scale from the times of recent frames.
#[derive(Default)]
pub struct DynamicResolution {
    /// The index of the current scale in `SCALES`.
    level: usize,
    /// The times of the last frames at this scale, from the newest.
    frame_seconds: VecDeque<f64>,
}

impl DynamicResolution {
    /// The render scale, in per cent of the window's sides.
    pub fn percent(&self) -> u32 {
        SCALES[self.level]
    }

    /// Takes the time of a frame that was drawn at the current scale.
    pub fn observe(&mut self, seconds: f64) {
        self.frame_seconds.push_front(seconds);
        self.frame_seconds.truncate(FRAMES_BEFORE_RAISING);
        let frames = self.frame_seconds.len();
        let times = self.frame_seconds.iter().copied();
        let fastest_of_late = times.clone().take(FRAMES_BEFORE_LOWERING).fold(f64::MAX, f64::min);
        let slowest = times.fold(0.0, f64::max);

        if frames >= FRAMES_BEFORE_LOWERING && fastest_of_late > MAX_FRAME_SECONDS {
            // Each level about halves the time, so the right one can be reached in one jump.
            let halvings = (fastest_of_late / MAX_FRAME_SECONDS).log2().ceil() as usize;
            self.change_level(self.level + halvings);
        } else if frames >= FRAMES_BEFORE_RAISING && slowest < MIN_FRAME_SECONDS {
            self.change_level(self.level.saturating_sub(1));
        }
    }

    fn change_level(&mut self, level: usize) {
        self.level = level.min(SCALES.len() - 1);
        self.frame_seconds.clear();
    }
}

/// The size that the scene is drawn at, to the nearest pixel, at a render scale of `percent`.
pub fn scaled(window_size: UVec2, percent: u32) -> UVec2 {
    ((window_size * percent + 50) / 100).max(UVec2::ONE)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The scale after each of 200 frames, whose time is in proportion to their pixels.
    fn scales(resolution: &mut DynamicResolution, full_size_seconds: f64) -> Vec<u32> {
        let mut scales = Vec::new();
        for _ in 0..200 {
            let share_of_pixels = (f64::from(resolution.percent()) / 100.0).powi(2);
            resolution.observe(full_size_seconds * share_of_pixels);
            scales.push(resolution.percent());
        }
        scales
    }

    #[test]
    fn it_settles_at_once_on_a_slow_device_and_recovers_on_a_light_scene() {
        let mut resolution = DynamicResolution::default();
        resolution.observe(3.0);
        assert_eq!(scales(&mut resolution, 0.016), [100; 200]);
        assert_eq!(scales(&mut resolution, 0.35)[4..], [50; 196]);
        assert_eq!(scales(&mut resolution, 0.016)[70..], [100; 130]);
    }
}
