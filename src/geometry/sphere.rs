//! Bounding spheres.

use glam::{DAffine3, DVec3};

/// A bounding sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its middle.
    pub centre: DVec3,
    /// Its radius.
    pub radius: f64,
}

impl Sphere {
    /// The unit ball round the origin.
    pub const UNIT: Self = Self { centre: DVec3::ZERO, radius: 1.0 };

    /// The smallest sphere round both.
    pub fn union(self, other: Self) -> Self {
        let offset = other.centre - self.centre;
        let radius = ((offset.length() + self.radius + other.radius) / 2.0).max(self.radius).max(other.radius);
        Self { centre: self.centre + offset.clamp_length_max(radius - self.radius), radius }
    }

    /// Returns a sphere round this one's image. The transform must scale before it rotates, and so have no shear.
    pub fn transformed(self, transform: DAffine3) -> Self {
        let stretch = [0, 1, 2].map(|axis| transform.matrix3.col(axis).length()).into_iter().fold(0.0, f64::max);
        Self { centre: transform.transform_point3(self.centre), radius: self.radius * stretch }
    }
}
