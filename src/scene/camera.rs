//! The camera, and where it is at a given time.

use anyhow::{Result, ensure};
use glam::{DMat3, DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::keyframes::{check_order, interpolate};
use super::{Time, Vector, limits};
use crate::geometry::Sphere;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Camera {
    /// Left out, the camera stands back until the subject fits.
    #[serde(deserialize_with = "limits::coordinate")]
    pub position: Option<Vector>,
    /// The way that it stands back, from the target.
    #[serde(deserialize_with = "limits::direction")]
    pub vantage: Vector,
    /// The share of the picture that the objects' outline fills. Left out, a sphere round them fits, however they turn.
    #[serde(deserialize_with = "limits::fill")]
    pub fill: Option<f64>,
    /// Left out, it is the subject's centre.
    #[serde(deserialize_with = "limits::coordinate")]
    pub target: Option<Vector>,
    #[serde(deserialize_with = "limits::fov_y")]
    pub fov_y: f64,
    /// Degrees a second round the vertical through the target.
    #[serde(deserialize_with = "limits::angle")]
    pub spin: f64,
    pub keys: Vec<CameraKey>,
}

checked!(Camera);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CameraKey {
    #[serde(deserialize_with = "limits::seconds")]
    pub time: f64,
    #[serde(deserialize_with = "limits::coordinate")]
    pub position: Option<Vector>,
    #[serde(deserialize_with = "limits::coordinate")]
    pub target: Option<Vector>,
    #[serde(deserialize_with = "limits::fov_y")]
    pub fov_y: Option<f64>,
}

impl Default for Camera {
    fn default() -> Self {
        let vantage = Vector(DVec3::new(0.3, 0.6, 0.75));
        Self { position: None, vantage, fill: None, target: None, fov_y: 35.0, spin: 0.0, keys: Vec::new() }
    }
}

impl Camera {
    /// `subject` is what to frame where the scene does not say, in a picture `aspect` times as wide as high.
    pub fn pose(&self, time: Time, subject: &Subject, aspect: f64) -> Pose {
        const MARGIN: f64 = 1.08;
        let seconds = time.seconds();
        let keyed = |value: fn(&CameraKey) -> Option<DVec3>| {
            interpolate(self.keys.iter().map(|key| (key.time, value(key))), seconds)
        };
        let fov_y = keyed(|key| key.fov_y.map(DVec3::splat)).map_or(self.fov_y, |fov| fov.x);
        let target = keyed(|key| Some(key.target?.0)).or(self.target.map(|at| at.0));
        let position = keyed(|key| Some(key.position?.0)).or(self.position.map(|at| at.0));
        let (back, tangent) = (self.vantage.0.normalize_or(DVec3::Z), (fov_y.to_radians() / 2.0).tan());
        let (centre, distance) = match self.fill.filter(|_| position.or(target).is_none() && !subject.points.is_empty())
        {
            Some(fill) => subject.fit(back, fill * tangent * DVec2::new(aspect, 1.0)),
            None => (subject.sphere.centre, MARGIN * subject.sphere.radius / (tangent * aspect.min(1.0)).atan().sin()),
        };
        let target = target.unwrap_or(centre);
        let position = position.unwrap_or(target + back * distance);
        let turn = DMat3::from_rotation_y((self.spin * seconds).to_radians());
        Pose { position: target + turn * (position - target), target, fov_y }
    }

    fn check(&self) -> Result<()> {
        let keyed = self.keys.iter().map(|key| (key.position.or(self.position), key.target.or(self.target)));
        for (position, target) in keyed.chain([(self.position, self.target)]) {
            ensure!(position.is_none() || position != target, "the camera stands on its target, so it looks nowhere");
        }
        check_order(self.keys.iter().map(|key| key.time))
    }
}

/// What the camera frames where the scene does not place it.
#[derive(Clone)]
pub struct Subject {
    pub sphere: Sphere,
    /// A sample of the objects' vertices, if the camera has a `fill`.
    pub points: Vec<DVec3>,
}

impl Subject {
    /// The target, and the least distance `back` from it, at which all the points are within these tangents.
    fn fit(&self, back: DVec3, tangents: DVec2) -> (DVec3, f64) {
        let axes = Pose { position: back, target: DVec3::ZERO, fov_y: 0.0 }.axes();
        let (mut high, mut low) = (DVec2::MIN, DVec2::MAX);
        for point in self.points.iter().map(|point| axes.transpose() * (point - self.sphere.centre)) {
            (high, low) =
                (high.max(point.truncate() - point.z * tangents), low.min(point.truncate() + point.z * tangents));
        }
        let distance = ((high - low) / (2.0 * tangents)).max_element().max(1.2 * self.sphere.radius);
        (self.sphere.centre + axes * high.midpoint(low).extend(0.0), distance)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: DVec3,
    pub target: DVec3,
    pub fov_y: f64,
}

impl Pose {
    /// The columns are right, up and forward. Looking straight down, -Z is up.
    pub fn axes(&self) -> DMat3 {
        let forward = (self.target - self.position).normalize_or(DVec3::NEG_Z);
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        DMat3::from_cols(right, right.cross(forward), forward)
    }

    pub fn distance(&self) -> f64 {
        self.position.distance(self.target)
    }
}
