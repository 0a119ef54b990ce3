//! The Earth as a sphere whose top touches the origin. `glsl/lib/planet.glsl` has the same sizes.

use glam::DVec3;

/// The radius of the ground.
pub const RADIUS_M: f64 = 6360e3;
/// The altitude at which the atmosphere ends.
pub const AIR_HEIGHT_M: f64 = 100e3;

/// Where a point stands over the planet.
#[derive(Clone, Copy, Debug)]
pub struct LocalVertical {
    /// The direction away from the planet's centre.
    pub up: DVec3,
    /// In metres over the ground.
    pub altitude: f64,
}

/// The vertical at a point. A point underground counts as just above the ground.
pub fn local_vertical(point: DVec3) -> LocalVertical {
    const MIN_ALTITUDE_M: f64 = 0.5;
    let from_centre = point + DVec3::Y * RADIUS_M;
    let altitude = (from_centre.length() - RADIUS_M).max(MIN_ALTITUDE_M);
    LocalVertical { up: from_centre.normalize_or(DVec3::Y), altitude }
}

/// The angle from straight up to the edge of a shell. From inside it there is none, which counts as zero.
pub fn angle_to_limb(altitude_m: f64, shell_m: f64) -> f64 {
    if altitude_m < shell_m {
        0.0
    } else {
        std::f64::consts::PI - ((RADIUS_M + shell_m) / (RADIUS_M + altitude_m)).asin()
    }
}
