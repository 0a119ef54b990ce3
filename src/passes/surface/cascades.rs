//! Where the squares of the sun's shadow map lie.
//!
//! Each is round a sphere that holds a slice of the view, so turning the camera does not change its size; and it moves by
//! whole texels, so no edge crawls (Valient 2008, "Stable Rendering of Cascaded Shadow Maps").

use bytemuck::Zeroable;
use glam::{DMat3, DVec2, DVec3};

use crate::geometry::Sphere;
use crate::gpu::blocks::{ShadowCascade, Sunlight};
use crate::passes::Camera;

const COUNT: usize = 4;
/// The shader keeps this many texels clear of a square's edge, and the snapping takes one more.
const MARGIN_TEXELS: f64 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cascade {
    /// Across the light, from the world's origin.
    pub centre: DVec2,
    pub reach: f64,
    pub texel: f64,
}

pub struct Cascades {
    /// The third points at the sun.
    pub axes: DMat3,
    casters: Sphere,
    /// From the finest. There are fewer than four if one holds all the casters.
    pub squares: Vec<Cascade>,
}

impl Cascades {
    /// They end at `distance` from the eye, or where the casters do.
    pub fn new(sunward: DVec3, casters: Sphere, lens: &Camera, distance: Option<f64>, resolution: u32) -> Self {
        let right = DVec3::Y.cross(sunward).normalize_or(DVec3::X);
        let axes = DMat3::from_cols(right, sunward.cross(right), sunward);
        // Sizes go in steps of √2, so that most changes of a distance change nothing.
        let steps = |length: f64| 2.0 * length.log2();
        let [up, down] = [f64::ceil, f64::floor].map(|round| move |length: f64| (round(steps(length)) / 2.0).exp2());
        let to_casters = lens.eye.distance(casters.centre);
        let far = distance.unwrap_or(up((to_casters + casters.radius).min(lens.focus() * 24.0)));
        let near = down((to_casters - casters.radius).clamp(far / 40.0, far / 2.0));

        let mut squares = Vec::new();
        for index in 0..COUNT {
            let [start, end] = [index, index + 1].map(|split| near * (far / near).powf(split as f64 / COUNT as f64));
            let slice =
                enclose_slice(lens, if index == 0 && to_casters < casters.radius + near { 0.0 } else { start }, end);
            let whole = Sphere { radius: up(casters.radius), ..casters };
            let sphere = if slice.radius < whole.radius { slice } else { whole };
            let texel = 2.0 * sphere.radius / (f64::from(resolution) - 2.0 * MARGIN_TEXELS).max(2.0);
            let centre = ((axes.transpose() * sphere.centre).truncate() / texel).round() * texel;
            squares.push(Cascade { centre, reach: texel * f64::from(resolution) / 2.0, texel });
            if sphere == whole {
                break;
            }
        }
        Self { axes, casters, squares }
    }

    /// For a shot from `eye`.
    pub fn describe(&self, sun: &mut Sunlight, eye: DVec3) {
        // Depth 0 is kept for where nothing is drawn.
        let (eye, depth) = (self.axes.transpose() * eye, 2.1 * self.casters.radius);
        sun.axes = self.axes.as_mat3();
        sun.farthest = (self.casters.centre.dot(self.axes.z_axis) - depth / 2.0 - eye.z) as f32;
        sun.inverse_depth = depth.recip() as f32;
        sun.cascade_count = self.squares.len() as i32;
        sun.cascades = Zeroable::zeroed();
        for (slot, Cascade { centre, reach, texel }) in sun.cascades.iter_mut().zip(&self.squares) {
            let centre = (centre - eye.truncate()).as_vec2();
            *slot = ShadowCascade { centre, inverse_reach: reach.recip() as f32, texel: *texel as f32 };
        }
    }
}

/// The least sphere round the part of the view between two distances ahead.
fn enclose_slice(lens: &Camera, start: f64, end: f64) -> Sphere {
    let spread = lens.tan_half_fov.length_squared();
    let ahead = (start.midpoint(end) * (1.0 + spread)).min(end);
    Sphere { centre: lens.eye + ahead * lens.axes.z_axis, radius: ((end - ahead).powi(2) + spread * end * end).sqrt() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Pose;

    #[test]
    fn a_moving_camera_changes_no_texel_and_moves_the_squares_by_whole_ones() {
        let squares = |position: DVec3, look: DVec3| {
            let lens =
                Camera::new(&Pose { position, target: position + 9.0 * look.normalize(), fov_y: 40.0 }, (16, 9).into());
            let casters = Sphere { centre: DVec3::ZERO, radius: 300.0 };
            Cascades::new(DVec3::new(0.6, 0.8, 0.0), casters, &lens, None, 512).squares
        };
        let (first, second) =
            (squares(DVec3::Y, DVec3::X), squares(DVec3::new(0.37, 1.2, 3.3), DVec3::new(1.0, -0.3, 2.0)));
        assert!(first.len() == 4 && first.is_sorted_by(|a, b| a.texel < b.texel));
        for (a, b) in first.iter().zip(&second) {
            let moved = (b.centre - a.centre) / a.texel;
            assert!(
                (a.texel / b.texel - 1.0).abs() < 1e-12
                    && moved.abs_diff_eq(moved.round(), 1e-6)
                    && moved.length() > 1.0
            );
        }
    }
}
