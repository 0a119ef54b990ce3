//! The user's camera moves, laid over the scene's own camera so that an animated one keeps playing.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DVec2, DVec3};

use crate::scene::Pose;

/// Just short of the poles, where the camera's up would flip.
const STEEPEST: f64 = FRAC_PI_2 - 1e-3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orbit {
    yaw: f64,
    pitch: f64,
    /// The distance is multiplied by e to the power of this.
    zoom: f64,
    pan: DVec3,
}

impl Orbit {
    pub fn apply(&self, pose: Pose) -> Pose {
        let [right, _, forward] = [0, 1, 2].map(|axis| pose.axes().col(axis));
        let turn = DMat3::from_rotation_y(self.yaw) * DMat3::from_axis_angle(right, -limit_pitch(self.pitch, forward));
        let target = pose.target + self.pan;
        Pose { position: target - turn * forward * pose.distance() * self.zoom.exp(), target, ..pose }
    }

    /// `drag` is in window heights, as in `pan`. `pose` is the scene's own.
    pub fn turn(&mut self, drag: DVec2, pose: Pose) {
        const RADIANS_PER_HEIGHT: f64 = 4.0;
        self.yaw -= drag.x * RADIANS_PER_HEIGHT;
        self.pitch = limit_pitch(self.pitch + drag.y * RADIANS_PER_HEIGHT, pose.axes().z_axis);
    }

    /// Whatever is as far away as the target stays under the pointer.
    pub fn pan(&mut self, drag: DVec2, pose: Pose) {
        let seen = self.apply(pose);
        let height = 2.0 * seen.distance() * (seen.fov_y.to_radians() / 2.0).tan();
        self.pan += seen.axes() * DVec3::new(-drag.x, drag.y, 0.0) * height;
    }

    pub fn zoom(&mut self, wheel_points: f64) {
        self.zoom = (self.zoom - wheel_points * 0.003).clamp(-7.0, 7.0);
    }
}

fn limit_pitch(pitch: f64, forward: DVec3) -> f64 {
    let elevation = (-forward.y).clamp(-1.0, 1.0).asin();
    (elevation + pitch).clamp(-STEEPEST, STEEPEST) - elevation
}

#[cfg(test)]
mod tests {
    use super::*;

    const POSE: Pose = Pose { position: DVec3::new(0.0, 0.0, 5.0), target: DVec3::ZERO, fov_y: 90.0 };

    #[test]
    fn dragging_down_raises_the_camera_but_never_over_the_top() {
        let mut orbit = Orbit::default();
        orbit.turn(DVec2::new(0.0, 10.0), POSE);
        let position = orbit.apply(POSE).position;
        assert!(position.z > 0.0 && position.abs_diff_eq(DVec3::Y * 5.0, 0.01));
    }

    #[test]
    fn a_pan_keeps_the_target_under_the_pointer() {
        let mut orbit = Orbit::default();
        orbit.pan(DVec2::new(0.5, 0.0), POSE);
        assert!(orbit.apply(POSE).target.abs_diff_eq(DVec3::NEG_X * 5.0, 1e-9));
    }
}
