//! The camera, and where it is at a given time.

use anyhow::{Result, ensure};
use glam::{DMat3, DVec2, DVec3};
use serde::{Deserialize, Serialize};

use super::keyframes::{check_order, interpolate};
use super::surfaces::controls;
use super::{Time, Vector, limits};
use crate::geometry::Sphere;

/// The scene's camera. If it is not placed, it frames the subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Camera {
    /// Where the camera stands, in metres. Left out, it stands back until the subject fits.
    #[serde(deserialize_with = "limits::coordinate")]
    pub position: Option<Vector>,
    /// The name of a camera in an object's glTF file. With no `position`, the scene is seen through that.
    pub from_file: Option<String>,
    /// The direction from the target in which the camera stands back, if it has no `position`.
    #[serde(deserialize_with = "limits::direction")]
    pub vantage: Vector,
    /// The share of the picture that the objects' outline fills. Left out, a sphere round the objects fits, however
    /// they turn.
    #[serde(deserialize_with = "limits::fill")]
    pub fill: Option<f64>,
    /// The point that the camera looks at, in metres. Left out, it is the subject's centre.
    #[serde(deserialize_with = "limits::coordinate")]
    pub target: Option<Vector>,
    /// The vertical field of view, in degrees.
    #[serde(deserialize_with = "limits::fov_y")]
    pub fov_y: f64,
    /// Whether its rays spread from a point, or are parallel.
    pub projection: Projection,
    /// The diameter of the lens, in metres. Left out with `f_stop`, the camera is a pinhole, and all is sharp.
    #[serde(deserialize_with = "limits::aperture")]
    pub aperture: Option<f64>,
    /// Gives the aperture as an f-number, for a full-frame camera with this field of view.
    #[serde(deserialize_with = "limits::f_stop")]
    pub f_stop: Option<f64>,
    /// A point in the plane that is sharp, in metres. Left out, it is the target.
    #[serde(deserialize_with = "limits::coordinate")]
    pub focus: Option<Vector>,
    /// How fast the camera circles the vertical through its target, in degrees a second.
    #[serde(deserialize_with = "limits::angle")]
    pub spin: f64,
    /// Keyframes that move the camera, in rising order of time.
    pub keys: Vec<CameraKey>,
}

checked!(Camera);

/// How the camera projects the scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Projection {
    /// Nearer things look larger.
    Perspective,
    /// Things have the same size at any distance.
    Orthographic(Orthographic),
}

controls! {
    /// A parallel projection.
    Orthographic {
        /// The height of the picture, in metres. Left out, it is what `fov_y` spans at the target.
        height: Option<f64> = None => "limits::length",
    }
}

/// A keyframe of the camera. A field that it leaves out follows the other keyframes, or else the camera's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CameraKey {
    /// The keyframe's time on the scene's clock, in seconds.
    #[serde(deserialize_with = "limits::seconds")]
    pub time: f64,
    /// Where the camera stands then, in metres.
    #[serde(deserialize_with = "limits::coordinate")]
    pub position: Option<Vector>,
    /// The point that the camera looks at then, in metres.
    #[serde(deserialize_with = "limits::coordinate")]
    pub target: Option<Vector>,
    /// The vertical field of view then, in degrees.
    #[serde(deserialize_with = "limits::fov_y")]
    pub fov_y: Option<f64>,
    /// The point that is in focus then, in metres.
    #[serde(deserialize_with = "limits::coordinate")]
    pub focus: Option<Vector>,
}

impl Default for Camera {
    fn default() -> Self {
        let vantage = Vector(DVec3::new(0.3, 0.6, 0.75));
        Self {
            position: None,
            from_file: None,
            vantage,
            fill: None,
            target: None,
            fov_y: 35.0,
            projection: Projection::Perspective,
            aperture: None,
            f_stop: None,
            focus: None,
            spin: 0.0,
            keys: Vec::new(),
        }
    }
}

impl Camera {
    /// Where the camera is at `time`. If the scene does not place it, it frames `subject` in a picture that is `aspect`
    /// times as wide as it is high.
    pub fn pose(&self, time: Time, subject: &Subject, aspect: f64) -> Pose {
        let seconds = time.seconds();
        let keyed_fov_y = self.keyed(seconds, |key| key.fov_y.map(DVec3::splat));
        let fov_y = keyed_fov_y.map_or(self.fov_y, |fov_y| fov_y.x);
        let target = self.keyed(seconds, |key| Some(key.target?.0)).or(self.target.map(|target| target.0));
        let position = self.keyed(seconds, |key| Some(key.position?.0)).or(self.position.map(|position| position.0));

        let backward = self.vantage.0.normalize_or(DVec3::Z);
        let tan_half_fov_y = (fov_y.to_radians() / 2.0).tan();
        let can_fit_points = position.is_none() && target.is_none() && !subject.points.is_empty();
        let framing = match self.fill {
            Some(fill) if can_fit_points => {
                subject.fit_points(backward, fill * tan_half_fov_y * DVec2::new(aspect, 1.0), &self.projection)
            }
            _ => subject.fit_sphere(tan_half_fov_y * aspect.min(1.0)),
        };
        let target = target.unwrap_or(framing.target);
        let position = position.unwrap_or(target + backward * framing.distance);

        let spin = DMat3::from_rotation_y((self.spin * seconds).to_radians());
        let mut pose = Pose { position: target + spin * (position - target), target, fov_y };
        if let Projection::Orthographic(Orthographic { height: Some(height) }) = self.projection {
            pose.fov_y = 2.0 * (height / 2.0).atan2(pose.distance()).to_degrees();
        }
        pose
    }

    /// This camera, standing still at `pose`.
    pub fn fixed_at(&self, pose: &Pose) -> Self {
        let mut fixed = Self {
            position: Some(Vector(pose.position)),
            target: Some(Vector(pose.target)),
            fill: None,
            spin: 0.0,
            keys: Vec::new(),
            ..self.clone()
        };
        match &mut fixed.projection {
            Projection::Perspective => fixed.fov_y = pose.fov_y,
            Projection::Orthographic(orthographic) => orthographic.height = Some(pose.height_at_target()),
        }
        fixed
    }

    /// Whether it is more than a pinhole.
    pub(crate) fn has_lens(&self) -> bool {
        self.aperture.or(self.f_stop).is_some_and(|size| size > 0.0)
    }

    /// The lens at `time`, when the camera is at `pose`. A pinhole has none.
    pub(crate) fn lens(&self, time: Time, pose: &Pose) -> Option<Lens> {
        const FULL_FRAME_HEIGHT_M: f64 = 0.024;
        // A focus that a moving camera has passed stays this share of the way to the target.
        const MIN_FOCUS_SHARE: f64 = 0.01;
        let focal_length = FULL_FRAME_HEIGHT_M / 2.0 / (pose.fov_y.to_radians() / 2.0).tan();
        let diameter = self.aperture.or(self.f_stop.map(|f_stop| focal_length / f_stop))?;
        let keyed_focus = self.keyed(time.seconds(), |key| Some(key.focus?.0));
        let focus = keyed_focus.or(self.focus.map(|focus| focus.0)).unwrap_or(pose.target);
        let view_depth = (focus - pose.position).dot(pose.axes().z_axis);
        let focus_depth = view_depth.max(MIN_FOCUS_SHARE * pose.distance());
        (diameter > 0.0 && focus_depth > 0.0).then_some(Lens { radius: diameter / 2.0, focus_depth })
    }

    /// Interpolates one property between the keyframes that set it.
    fn keyed(&self, seconds: f64, property: fn(&CameraKey) -> Option<DVec3>) -> Option<DVec3> {
        interpolate(self.keys.iter().map(|key| (key.time, property(key))), seconds)
    }

    fn check(&self) -> Result<()> {
        ensure!(
            self.aperture.is_none() || self.f_stop.is_none(),
            "`aperture` and `f_stop` say the same, so give only one"
        );
        ensure!(
            self.projection == Projection::Perspective || self.aperture.or(self.f_stop).is_none(),
            "an orthographic camera has no lens, so leave out `aperture` and `f_stop`"
        );
        let check_view = |position: Option<Vector>, target: Option<Vector>| {
            ensure!(position.is_none() || position != target, "the camera stands on its target, so it looks nowhere");
            Ok(())
        };
        for key in &self.keys {
            check_view(key.position.or(self.position), key.target.or(self.target))?;
        }
        check_view(self.position, self.target)?;
        check_order(self.keys.iter().map(|key| key.time))
    }
}

/// A thin lens. Its lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    pub radius: f64,
    /// The view depth of the plane that is sharp.
    pub focus_depth: f64,
}

/// What the camera frames if the scene does not place it.
#[derive(Clone, PartialEq)]
pub struct Subject {
    /// A bounding sphere of all that is framed.
    pub sphere: Sphere,
    /// A sample of the objects' vertices in world space, if the camera has a `fill`.
    pub points: Vec<DVec3>,
}

/// What a camera must look at, and from how far, to have the subject in view.
struct Framing {
    target: DVec3,
    distance: f64,
}

impl Subject {
    /// Fits the bounding sphere in the picture's narrower field of view, with a small margin.
    fn fit_sphere(&self, tan_half_fov: f64) -> Framing {
        const MARGIN: f64 = 1.08;
        Framing { target: self.sphere.centre, distance: MARGIN * self.sphere.radius / tan_half_fov.atan().sin() }
    }

    /// Finds the nearest view, from the direction `backward`, that has all the points in its frustum.
    fn fit_points(&self, backward: DVec3, tan_half_fov: DVec2, projection: &Projection) -> Framing {
        // The camera stays outside the bounding sphere, by this factor on its radius.
        const MIN_DISTANCE: f64 = 1.2;
        let axes = Pose { position: backward, target: DVec3::ZERO, fov_y: 0.0 }.axes();

        // Each side plane of the frustum is pushed out until it touches a point. These are the x and the y at which the
        // four planes then cross the view-space plane through the subject's centre.
        let slopes = if *projection == Projection::Perspective { tan_half_fov } else { DVec2::ZERO };
        let mut max = DVec2::MIN;
        let mut min = DVec2::MAX;
        for point in &self.points {
            let in_view = axes.transpose() * (point - self.sphere.centre);
            max = max.max(in_view.truncate() - in_view.z * slopes);
            min = min.min(in_view.truncate() + in_view.z * slopes);
        }
        let distance = ((max - min) / (2.0 * tan_half_fov)).max_element();
        Framing {
            target: self.sphere.centre + axes * max.midpoint(min).extend(0.0),
            distance: distance.max(MIN_DISTANCE * self.sphere.radius),
        }
    }
}

/// Where a camera is at one moment, and what it looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The eye's position in the world, in metres.
    pub position: DVec3,
    /// The point that it looks at, in metres.
    pub target: DVec3,
    /// The vertical field of view, in degrees. An orthographic picture is as high as this spans at the target.
    pub fov_y: f64,
}

impl Pose {
    /// The camera's axes in world space. The columns are right, up and forward. Looking straight down, -Z is up.
    pub fn axes(&self) -> DMat3 {
        let forward = (self.target - self.position).normalize_or(DVec3::NEG_Z);
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        DMat3::from_cols(right, right.cross(forward), forward)
    }

    /// The height of the picture at the target's distance, in metres.
    pub fn height_at_target(&self) -> f64 {
        2.0 * self.distance() * (self.fov_y.to_radians() / 2.0).tan()
    }

    /// The distance from the eye to the target, in metres.
    pub fn distance(&self) -> f64 {
        self.position.distance(self.target)
    }
}
