//! Which pixels a frame marches, and whether the frames before it still count.

use glam::IVec2;

use crate::gpu::blocks::CloudPush;
use crate::passes::{Camera, RenderView};
use crate::scene::{Clouds, Time};

/// The ticks that it takes to fill the history: every pixel is marched twice.
const WARM_UP_TICKS: i64 = 32;

/// Bayer 1973, "An Optimum Method for Two-Level Rendition of Continuous-Tone Pictures". Each pixel of a cell
/// comes as far as it can from those just before it.
fn bayer_offset(phase: u32) -> IVec2 {
    let corner = |digit: u32| [IVec2::ZERO, IVec2::ONE, IVec2::X, IVec2::Y][digit as usize % 4];
    2 * corner(phase) + corner(phase / 4)
}

pub struct History {
    /// The side of the cell in which one pixel is marched.
    pub cell: u32,
    memory: f32,
    disocclusion: f32,
    /// The sun moved between the last two shadow maps.
    pub is_relit: bool,
    last: Option<(Time, Camera)>,
}

impl History {
    pub fn new(clouds: &Clouds) -> Self {
        let cell = if clouds.full_resolution { 1 } else { 4 };
        // A pixel gets a sample less often at quarter resolution, so it must let go of old ones after fewer.
        let memory = (clouds.history_weight / (1.0 - clouds.history_weight)) as f32 / cell as f32;
        Self { cell, memory, disocclusion: clouds.disocclusion as f32, is_relit: false, last: None }
    }

    pub fn reset(&mut self) {
        self.last = None;
    }

    /// The ticks before `time` that must be drawn for the history to be full by then.
    pub fn missing(&self, time: Time) -> Vec<Time> {
        let is_missing = |tick: &Time| self.last.is_none_or(|(last, _)| last > time || *tick > last);
        (-WARM_UP_TICKS..0).map(|ticks| time + Time::from_ticks(ticks)).filter(is_missing).collect()
    }

    /// Takes the shot as the newest frame.
    pub fn advance(&mut self, shot: &RenderView, view: u32) -> CloudPush {
        let kept = self.last.replace((shot.time, shot.camera)).filter(|(time, lens)| !is_cut((*time, lens), shot));
        let (time, lens) = kept.unwrap_or((shot.time, shot.camera));
        CloudPush {
            old_axes: lens.axes.as_mat3(),
            old_eye: (lens.eye - shot.camera.eye).as_vec3(),
            old_tan_half_fov: lens.tan_half_fov.as_vec2(),
            elapsed: (shot.time.seconds() - time.seconds()) as f32,
            cell: self.cell as i32,
            offset: if self.cell == 1 { IVec2::ZERO } else { bayer_offset(shot.phase) },
            round: shot.phase / self.cell.pow(2),
            memory: if kept.is_some() { self.memory } else { 0.0 },
            disocclusion: self.disocclusion,
            is_relit: self.is_relit.into(),
            view,
        }
    }
}

/// A jump in time, place, direction or zoom that reprojection cannot follow.
fn is_cut((time, lens): (Time, &Camera), shot: &RenderView) -> bool {
    const FARTHEST_M: f64 = 300.0;
    let (elapsed, zoom) = (shot.time.seconds() - time.seconds(), shot.camera.tan_half_fov.y / lens.tan_half_fov.y);
    !(0.0..0.5).contains(&elapsed)
        || lens.eye.distance(shot.camera.eye) > FARTHEST_M + 0.1 * lens.eye.y.abs()
        || lens.axes.z_axis.angle_between(shot.camera.axes.z_axis) > 30f64.to_radians()
        || !(0.7..1.4).contains(&zoom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_sixteen_frames_in_a_row_take_each_pixel_of_a_cell_once() {
        for first in [0, 5, u32::MAX - 20] {
            let taken: std::collections::BTreeSet<_> =
                (first..first + 16).map(|phase| bayer_offset(phase).to_array()).collect();
            assert!(taken.len() == 16 && taken.iter().flatten().all(|coordinate| (0..4).contains(coordinate)));
        }
    }
}
