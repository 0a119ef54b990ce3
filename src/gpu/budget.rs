//! How much work goes into one submission.
//!
//! A driver's watchdog resets the GPU if one submission runs for too long: 2 s on Windows and with amdgpu. So each pass
//! estimates its work in steps, and the recorder starts a new submission before their sum passes a budget. A step is
//! about one texture fetch with the arithmetic that goes with it.

use std::ops::Range;

use glam::UVec2;

use super::Adapter;

/// What an invocation with no long loop is taken to cost.
const STEPS_OF_A_SHORT_SHADER: u64 = 16;

/// The size of a dispatch, and an estimate of its cost.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// The invocations along x and y. The dispatch rounds them up to whole workgroups.
    pub invocations: UVec2,
    /// The steps that one invocation may take. It should err on the high side.
    pub steps_each: u64,
}

impl Workload {
    /// `count` invocations along x.
    pub fn row(count: u32, steps_each: u64) -> Self {
        Self { invocations: UVec2::new(count, 1), steps_each }
    }

    /// The steps of all the invocations.
    pub fn steps(self) -> u64 {
        self.invocations.as_u64vec2().element_product() * self.steps_each
    }
}

/// An extent alone stands for a short shader with an invocation for each pixel.
impl From<UVec2> for Workload {
    fn from(invocations: UVec2) -> Self {
        Self { invocations, steps_each: STEPS_OF_A_SHORT_SHADER }
    }
}

/// The steps that one submission may hold. A slow integrated GPU is assumed to take 4 billion steps a second, and a
/// slow discrete one 16 billion, so either needs about an eighth of the watchdog's time.
pub(super) fn default_budget(adapter: &Adapter) -> u64 {
    if adapter.is_discrete() { 1 << 32 } else { 1 << 30 }
}

/// Cuts a grid of workgroups into rectangles of at most `max_groups`. They are bands of whole rows where a row fits.
pub(super) fn cut_grid(groups: UVec2, max_groups: u64) -> Vec<Range<UVec2>> {
    let max_groups = max_groups.clamp(1, u32::MAX.into()) as u32;
    let width = groups.x.clamp(1, max_groups);
    let size = UVec2::new(width, (max_groups / width).min(groups.y).max(1));
    let mut parts = Vec::new();
    for y in (0..groups.y).step_by(size.y as usize) {
        for x in (0..groups.x).step_by(size.x as usize) {
            let start = UVec2::new(x, y);
            parts.push(start..(start + size).min(groups));
        }
    }
    parts
}

/// Cuts a range of sprites or instances into runs of at most `max_length`.
pub(super) fn cut_range(range: Range<u32>, max_length: u64) -> impl Iterator<Item = Range<u32>> {
    let length = max_length.clamp(1, u32::MAX.into()) as u32;
    range.clone().step_by(length as usize).map(move |start| start..start.saturating_add(length).min(range.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_cover_each_workgroup_once_and_keep_to_the_limit() {
        let groups = UVec2::new(7, 5);
        for max_groups in [0, 1, 3, 7, 15, 35, u64::MAX] {
            let mut visits = [[0; 7]; 5];
            for part in cut_grid(groups, max_groups) {
                assert!(u64::from((part.end - part.start).element_product()) <= max_groups.max(1));
                for row in &mut visits[part.start.y as usize..part.end.y as usize] {
                    for count in &mut row[part.start.x as usize..part.end.x as usize] {
                        *count += 1;
                    }
                }
            }
            assert_eq!(visits, [[1; 7]; 5], "{max_groups}");
        }
        assert_eq!(cut_grid(groups, 35), [UVec2::ZERO..groups]);
        assert_eq!(cut_grid(UVec2::new(0, 1), 9), []);
    }

    #[test]
    fn runs_follow_each_other() {
        assert_eq!(Vec::from_iter(cut_range(3..10, 3)), [3..6, 6..9, 9..10]);
        assert_eq!(cut_range(3..10, u64::MAX).count(), 1);
    }
}
