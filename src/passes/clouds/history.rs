//! The host's side of the temporal reconstruction: which pixels a frame marches, and whether earlier frames count.

use glam::{DVec3, IVec2};

use crate::gpu::blocks::CloudPush;
use crate::passes::RenderView;
use crate::scene::{Clouds, Time};
use crate::world::Camera;

/// In this many ticks every pixel is marched twice, which fills the history.
const WARM_UP_TICKS: i64 = 32;

pub(super) struct History {
    /// The side, in pixels, of the cell in which one pixel is marched.
    pub cell_size: u32,
    /// The most samples that a pixel's history can be worth.
    max_samples: f32,
    disocclusion_threshold: f32,
    /// The direction of the sun in the newest shadow map.
    sun: Option<DVec3>,
    /// Whether the sun moved between the last two shadow maps.
    has_sun_moved: bool,
    /// `None` while the history is empty.
    newest: Option<HistoryFrame>,
}

/// When a frame of the history was drawn, and from where.
#[derive(Clone, Copy)]
struct HistoryFrame {
    time: Time,
    camera: Camera,
    marched_offset: IVec2,
}

impl History {
    pub fn new(clouds: &Clouds) -> Self {
        let cell_size = if clouds.full_resolution { 1 } else { 4 };
        // A running mean gives its history the weight n / (n + 1) when that is worth n samples.
        let samples = clouds.history_weight / (1.0 - clouds.history_weight);
        Self {
            cell_size,
            // At quarter resolution a pixel gets a new sample less often, so it must keep fewer old ones.
            max_samples: samples as f32 / cell_size as f32,
            disocclusion_threshold: clouds.disocclusion as f32,
            sun: None,
            has_sun_moved: false,
            newest: None,
        }
    }

    pub fn reset(&mut self) {
        self.newest = None;
    }

    /// Takes the direction of the sun in a new shadow map.
    pub fn note_sun(&mut self, sun: DVec3) {
        self.has_sun_moved = self.sun.is_some_and(|earlier| earlier != sun);
        self.sun = Some(sun);
    }

    /// The ticks before `time` that must be drawn for the history to be full by then.
    pub fn missing_times(&self, time: Time) -> Vec<Time> {
        let mut times: Vec<_> = (-WARM_UP_TICKS..0).map(|ticks| time + Time::from_ticks(ticks)).collect();
        // After a seek backwards, nothing in the history is of use.
        if let Some(newest) = self.newest.filter(|newest| newest.time <= time) {
            times.retain(|tick| *tick > newest.time);
        }
        times
    }

    /// Takes `view` as the newest frame, and returns the push constants of its passes.
    pub fn advance(&mut self, view: &RenderView, diagnostic: u32) -> CloudPush {
        let marched_offset = if self.cell_size == 1 { IVec2::ZERO } else { bayer_offset(view.phase) };
        let current = HistoryFrame { time: view.time, camera: view.camera, marched_offset };
        let usable = self.newest.filter(|earlier| !is_cut(earlier, &current));
        self.newest = Some(current);
        let old = usable.unwrap_or(current);
        CloudPush {
            old_axes: old.camera.axes.as_mat3(),
            old_eye: (old.camera.eye - current.camera.eye).as_vec3(),
            old_tan_half_fov: old.camera.tan_half_fov.as_vec2(),
            old_lens_shift: old.camera.lens_shift().as_vec2(),
            lens_shift: current.camera.lens_shift().as_vec2(),
            elapsed_seconds: (current.time.seconds() - old.time.seconds()) as f32,
            cell_size: self.cell_size as i32,
            marched_offset,
            old_marched_offset: old.marched_offset,
            cycle: view.phase / self.cell_size.pow(2),
            max_history_samples: self.max_samples,
            has_history: (usable.is_some() && self.max_samples > 0.0).into(),
            disocclusion_threshold: self.disocclusion_threshold,
            has_sun_moved: self.has_sun_moved.into(),
            diagnostic,
        }
    }
}

/// The pixel of a 4 x 4 cell that a frame marches. Each lies as far as it can from those just before it
/// (Bayer 1973, "An Optimum Method for Two-Level Rendition of Continuous-Tone Pictures").
fn bayer_offset(phase: u32) -> IVec2 {
    const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::ONE, IVec2::X, IVec2::Y];
    let quadrant = CORNERS[phase as usize % 4];
    let within_quadrant = CORNERS[phase as usize / 4 % 4];
    2 * quadrant + within_quadrant
}

/// Whether there is a jump in time, place, direction or zoom that reprojection cannot follow.
fn is_cut(earlier: &HistoryFrame, later: &HistoryFrame) -> bool {
    const MAX_SECONDS: f64 = 0.5;
    const MAX_MOVE_M: f64 = 300.0;
    const MAX_TURN_DEGREES: f64 = 30.0;
    let elapsed_seconds = later.time.seconds() - earlier.time.seconds();
    let moved_m = earlier.camera.eye.distance(later.camera.eye);
    let turn = earlier.camera.axes.z_axis.angle_between(later.camera.axes.z_axis);
    let zoom = later.camera.tan_half_fov.y / earlier.camera.tan_half_fov.y;
    !(0.0..MAX_SECONDS).contains(&elapsed_seconds)
        || moved_m > MAX_MOVE_M + 0.1 * earlier.camera.eye.y.abs()
        || turn > MAX_TURN_DEGREES.to_radians()
        || !(0.7..1.4).contains(&zoom)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn any_sixteen_frames_in_a_row_take_each_pixel_of_a_cell_once() {
        for first in [0, 5, u32::MAX - 20] {
            let taken: BTreeSet<_> = (first..first + 16).map(|phase| bayer_offset(phase).to_array()).collect();
            assert_eq!(taken.len(), 16);
            assert!(taken.iter().flatten().all(|coordinate| (0..4).contains(coordinate)));
        }
    }
}
