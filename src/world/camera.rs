//! The camera of one view: its projection and its frustum.

use std::ops::Range;

use anyhow::Result;
use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2};

use crate::geometry::Sphere;
use crate::gpu::FRAMES_IN_FLIGHT;
use crate::scene::Pose;

/// A frame has a main view, and may have a second one that is mirrored in the floor. What the host writes for a view
/// exists once for each that can be in flight.
pub(crate) type PerView<T> = [T; 2 * FRAMES_IN_FLIGHT];

pub(crate) fn per_view<T>(mut make: impl FnMut(usize) -> Result<T>) -> Result<PerView<T>> {
    Ok([make(0)?, make(1)?, make(2)?, make(3)?])
}

/// The near plane's distance, as a share of the distance to the camera's target. Only rasterised geometry is clipped
/// by it, and reversed depth loses nothing by a close one.
const NEAR_SHARE: f64 = 1e-4;

/// A pinhole camera. The host subtracts `eye` in double precision, so shaders see only nearby numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub eye: DVec3,
    /// Right, up and forward.
    pub axes: DMat3,
    pub tan_half_fov: DVec2,
    pub near: f64,
    /// The picture's size in pixels.
    pub size: UVec2,
}

/// How a bounding sphere lies to a frustum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Containment {
    Outside,
    Crossing,
    Inside,
}

impl Containment {
    /// `distance` is that of a sphere's centre from the nearest side of a convex volume, and is negative inside it.
    pub fn of(distance: f64, radius: f64) -> Self {
        match distance {
            _ if distance > radius => Self::Outside,
            _ if distance < -radius => Self::Inside,
            _ => Self::Crossing,
        }
    }
}

impl Camera {
    pub fn new(pose: &Pose, size: UVec2) -> Self {
        let tan_half_fov = (pose.fov_y.to_radians() / 2.0).tan() * size.as_dvec2() / f64::from(size.y);
        Self { eye: pose.position, axes: pose.axes(), tan_half_fov, near: NEAR_SHARE * pose.distance().max(1e-6), size }
    }

    /// The camera whose rays are this one's after a level mirror at `height`.
    pub fn mirrored(self, height: f64) -> Self {
        let flip = DMat3::from_diagonal(DVec3::new(1.0, -1.0, 1.0));
        Self { eye: self.eye.with_y(2.0 * height - self.eye.y), axes: flip * self.axes, ..self }
    }

    /// Whether it shows the world mirrored. A camera's own axes are left-handed, since its z points forward.
    pub fn is_mirrored(&self) -> bool {
        self.axes.determinant() > 0.0
    }

    /// The distance to its target.
    pub fn focus(&self) -> f64 {
        self.near / NEAR_SHARE
    }

    /// Returns the frustum test for spheres in the world. The frustum is a pixel wider, to allow for any jitter.
    pub fn frustum(&self) -> impl Fn(Sphere) -> Containment + use<> {
        let to_view = self.axes.transpose();
        let eye = self.eye;
        let slopes = self.tan_half_fov + self.pixel_angle();
        let normal_lengths = (1.0 + slopes * slopes).map(f64::sqrt);
        move |sphere| {
            let centre = to_view * (sphere.centre - eye);
            let distances = (centre.truncate().abs() - centre.z * slopes) / normal_lengths;
            Containment::of(distances.max_element(), sphere.radius)
        }
    }

    /// How many rows, from the top, look nowhere below the plane that has this `up`.
    pub fn rows_above(&self, up: DVec3) -> u32 {
        let up = self.axes.transpose() * up;
        let lowest = (up.x.abs() * (self.tan_half_fov.x + self.pixel_angle()) - up.z) / up.y;
        let rows = (self.tan_half_fov.y - lowest) / self.pixel_angle() - 1.0;
        if up.y > 0.0 { (rows as u32).min(self.size.y) } else { 0 }
    }

    /// The angle that a pixel at the centre of the picture spans, in radians.
    pub fn pixel_angle(&self) -> f64 {
        2.0 * self.tan_half_fov.y / f64::from(self.size.y)
    }

    /// The pixels that a box round the origin can cover under any jitter, once `from_eye` has placed it.
    pub fn project_box(&self, from_eye: DAffine3, half_extent: DVec3) -> Option<Range<UVec2>> {
        let corner = |index: u32| {
            let signs = DVec3::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
            signs * half_extent
        };
        self.project_points(from_eye, (0..8).map(corner))
    }

    /// The pixels that the convex hull of some points can cover under any jitter, once `from_eye` has placed them.
    pub fn project_points(&self, from_eye: DAffine3, points: impl Iterator<Item = DVec3>) -> Option<Range<UVec2>> {
        let to_view = DAffine3::from_mat3(self.axes.transpose()) * from_eye;
        let size = self.size.as_dvec2();
        let mut low = DVec2::MAX;
        let mut high = DVec2::MIN;
        let mut any_is_behind = false;
        for point in points.map(|point| to_view.transform_point3(point)) {
            if point.z <= 0.0 {
                any_is_behind = true;
                continue;
            }
            let pixel = (DVec2::new(point.x, -point.y) / (point.z * self.tan_half_fov) + 1.0) / 2.0 * size;
            low = low.min(pixel);
            high = high.max(pixel);
        }
        if any_is_behind {
            let any_is_in_front = low.x <= high.x;
            return any_is_in_front.then_some(UVec2::ZERO..self.size);
        }
        let start = (low.floor() - 1.0).clamp(DVec2::ZERO, size).as_uvec2();
        let end = (high.ceil() + 1.0).clamp(DVec2::ZERO, size).as_uvec2();
        start.cmplt(end).all().then_some(start..end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_frustum_tells_inside_from_crossing_from_outside() {
        let pose = Pose { position: DVec3::Y, target: DVec3::new(0.0, 1.0, -1.0), fov_y: 90.0 };
        let frustum = Camera::new(&pose, UVec2::splat(1000)).frustum();
        let at = |x, z| frustum(Sphere { centre: DVec3::new(x, 1.0, z), radius: 1.0 });
        assert_eq!(at(8.0, -10.0), Containment::Inside);
        assert_eq!(at(11.0, -10.0), Containment::Crossing);
        assert_eq!(at(-12.0, -10.0), Containment::Outside);
        assert_eq!(at(0.0, 2.0), Containment::Outside);
    }
}
