//! What every effect is told about the shot that it draws. A frame is one shot, after another for a mirror in the floor.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2};

use super::DiagnosticView;
use crate::geometry::Sphere;
use crate::gpu::{Constants, DescriptorSet, Device, FRAMES_IN_FLIGHT, Format, Image, ImageUsage, Target};
use crate::scene::{Environment, Floor, Material, Pose, Scene, Time};

/// What the host writes for a shot exists once for each that can be in flight.
pub type PerView<T> = [T; 2 * FRAMES_IN_FLIGHT];

pub fn per_view<T>(mut make: impl FnMut(usize) -> Result<T>) -> Result<PerView<T>> {
    Ok([make(0)?, make(1)?, make(2)?, make(3)?])
}

/// The specialization constants of `glsl/lib/floor.glsl` and `glsl/lib/lighting.glsl`.
pub fn scene_constants(scene: &Scene) -> Constants {
    let floor: u32 = match scene.floor {
        Floor::None => 0,
        Floor::Flagstones(_) => 1,
        Floor::Mirror(_) => 2,
    };
    let has_sky = matches!(scene.environment, Environment::Sky(_));
    Constants::default()
        .offering("FLOOR", floor)
        .offering("HAS_SKY", has_sky)
        .offering("HAS_SUN", has_sky || scene.sun.is_some())
        .offering("HAS_SHADOWS", scene.casts_shadows())
        .offering("HAS_STARS", scene.stars > 0.0)
}

pub struct RenderView<'a> {
    /// Its place in a [`PerView`].
    pub slot: usize,
    pub time: Time,
    pub camera: Camera,
    pub diagnostic: Option<DiagnosticView>,
    /// Slides the spectral bands from sample to sample, as jitter slides the pixels.
    pub spectral_shift: f64,
    /// Counts up from frame to frame, and from sample to sample of a still.
    pub phase: u32,
    /// Set 0 with only the uniforms of `glsl/lib/frame.glsl`.
    pub frame_set: &'a DescriptorSet,
    /// Set 0 for shaders that also include `glsl/lib/light_maps.glsl`.
    pub lit_frame_set: &'a DescriptorSet,
    pub targets: &'a Targets,
}

/// The images that effects draw the scene into.
pub struct Targets {
    /// Linear radiance. Half floats would clip a sun, and stop adding faint sprites to a bright pixel.
    pub color: Target,
    /// Reversed depth, in an image that compute shaders can write.
    pub depth: Target,
    /// The spells as bodies see them, in a scene that has both: `glsl/particles/glimpse.frag`.
    pub glimpse: Option<[Target; 2]>,
}

impl Targets {
    pub const COLOR_FORMAT: Format = Format::R32G32B32A32_SFLOAT;

    pub fn new(device: &Rc<Device>, scene: &Scene, size: UVec2) -> Result<Self> {
        let shaded = ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::COLOR_ATTACHMENT;
        let color_usage = shaded | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
        let halved = |name| {
            let usage = ImageUsage::SAMPLED | ImageUsage::COLOR_ATTACHMENT;
            Image::new(device, name, (size + 1) / 2, Self::COLOR_FORMAT, usage).map(Target::new)
        };
        let glimpse = || anyhow::Ok([halved("glimpse.light")?, halved("glimpse.depths")?]);
        Ok(Self {
            glimpse: (scene.uses(Material::refracts) && scene.layers().next().is_some()).then(glimpse).transpose()?,
            color: Target::new(Image::new(device, "color", size, Self::COLOR_FORMAT, color_usage)?),
            depth: Target::new(Image::new(device, "depth", size, Format::R32_SFLOAT, shaded)?),
        })
    }
}

/// The camera's projection. The host subtracts `eye` in double precision, so shaders see only nearby numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: DVec3,
    /// Right, up and forward.
    pub axes: DMat3,
    pub tan_half_fov: DVec2,
    pub near: f64,
    pub size: UVec2,
}

/// Only rasterised geometry is clipped by the near plane, and reversed depth loses nothing by a close one.
const NEAR_SHARE: f64 = 1e-4;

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

    /// The distance to what it looks at.
    pub fn focus(&self) -> f64 {
        self.near / NEAR_SHARE
    }

    /// Whether a sphere, with the eye as the origin, may be in view under any jitter.
    pub fn sees(&self, Sphere { centre, radius }: Sphere) -> bool {
        let (at, tangent) = (self.axes.transpose() * centre, self.tan_half_fov + self.pixel_angle());
        (at.truncate().abs() - at.z * tangent).cmple(radius * (1.0 + tangent * tangent).map(f64::sqrt)).all()
    }

    /// How many rows, from the top, look nowhere below the plane that has this `up`.
    pub fn rows_above(&self, up: DVec3) -> u32 {
        let up = self.axes.transpose() * up;
        let lowest = (up.x.abs() * (self.tan_half_fov.x + self.pixel_angle()) - up.z) / up.y;
        let rows = (self.tan_half_fov.y - lowest) / self.pixel_angle() - 1.0;
        if up.y > 0.0 { (rows as u32).min(self.size.y) } else { 0 }
    }

    pub fn pixel_angle(&self) -> f64 {
        2.0 * self.tan_half_fov.y / f64::from(self.size.y)
    }

    /// The pixels that a box round the origin can cover, under any jitter, once `from_eye` has placed it.
    pub fn cover(&self, from_eye: DAffine3, half_extent: DVec3) -> Option<Range<UVec2>> {
        let corner = |index: u32| {
            let signs = DVec3::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
            signs * half_extent
        };
        self.cover_points(from_eye, (0..8).map(corner))
    }

    /// The same for the hull of some points.
    pub fn cover_points(
        &self,
        from_eye: DAffine3,
        points: impl Iterator<Item = DVec3> + Clone,
    ) -> Option<Range<UVec2>> {
        let to_view = DAffine3::from_mat3(self.axes.transpose()) * from_eye;
        let mut points = points.map(|point| to_view.transform_point3(point));
        if points.clone().any(|point| point.z <= 0.0) {
            return points.any(|point| point.z > 0.0).then_some(UVec2::ZERO..self.size);
        }
        let size = self.size.as_dvec2();
        let pixels = points.map(|at| (DVec2::new(at.x, -at.y) / (at.z * self.tan_half_fov) + 1.0) / 2.0 * size);
        let (low, high) = pixels.fold((DVec2::MAX, DVec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let [start, end] =
            [low.floor() - 1.0, high.ceil() + 1.0].map(|corner| corner.clamp(DVec2::ZERO, size).as_uvec2());
        start.cmplt(end).all().then_some(start..end)
    }
}
