//! Scatters the instances of one object over the triangles of another.

use anyhow::{Result, ensure};
use glam::{DAffine3, DVec3, IVec3};

use super::geometry::Geometry;
use crate::geometry::noise::lattice_random;
use crate::scene::{Color, Instance, Rotation, Scale, Scatter, Span, Vector};

/// A point that falls outside the wanted heights or radius is rejected, and another is tried.
const MAX_ATTEMPTS: i32 = 4_000_000;
/// Each suitable triangle is kept in memory, and the instances of a model can come to far more than its meshes hold.
const MAX_SUITABLE_TRIANGLES: usize = 12_000_000;

/// The object that instances are scattered on.
pub(super) struct Ground<'a> {
    pub geometry: &'a Geometry,
    pub to_world: DAffine3,
}

/// The triangles that may take an instance, as a distribution that is sampled by area.
#[derive(Default)]
struct SuitableTriangles {
    /// The corners are in world coordinates.
    corners: Vec<[DVec3; 3]>,
    /// For each triangle, twice the area of it and of all before it.
    cumulative_areas: Vec<f64>,
}

/// Each property of an instance has a random stream of its own.
#[derive(Clone, Copy)]
enum Stream {
    Triangle,
    AlongEdge,
    TowardsEdge,
    TiltAboutX,
    Heading,
    TiltAboutZ,
    Scale,
    Tint,
    Accent,
    Removal,
}

/// `to_object` goes from the world to the scattered object's coordinates.
pub(super) fn scatter(settings: &Scatter, ground: &Ground, to_object: DAffine3) -> Result<Vec<Instance>> {
    let triangles = SuitableTriangles::find(settings, ground)?;
    let placed = (0..MAX_ATTEMPTS).filter_map(|attempt| try_instance(settings, &triangles, to_object, attempt));
    let instances: Vec<_> = placed.take(settings.count as usize).collect();
    ensure!(
        instances.len() == settings.count as usize,
        "too little of objects[{}] has that `height` and `slope`, within that `radius`",
        settings.on
    );
    Ok(instances)
}

impl SuitableTriangles {
    fn find(settings: &Scatter, ground: &Ground) -> Result<Self> {
        let mut suitable = Self::default();
        for part in &ground.geometry.parts {
            let triangles = part.loaded.surface.triangles(&part.loaded.mesh);
            let is_open = part.loaded.surface.open_edges > 0;
            for node in part.nodes.iter() {
                let to_world = ground.to_world * node.transform * part.loaded.mesh.placement();
                let handedness = to_world.matrix3.determinant().signum();
                for triangle in &triangles {
                    let corners = triangle.map(|corner| to_world.transform_point3(corner.as_dvec3()));
                    let [a, b, c] = corners;
                    let normal = (b - a).cross(c - a) * handedness;
                    // An open sheet has no outside, so its upper side counts.
                    let rise = if is_open { normal.y.abs() } else { normal.y };
                    let slope_degrees = (rise / normal.length()).clamp(-1.0, 1.0).acos().to_degrees();
                    if contains(settings.slope, slope_degrees) && may_reach_region(settings, corners) {
                        suitable.cumulative_areas.push(suitable.total_area() + normal.length());
                        suitable.corners.push(corners);
                    }
                }
                ensure!(
                    suitable.corners.len() <= MAX_SUITABLE_TRIANGLES,
                    "more than {MAX_SUITABLE_TRIANGLES} triangles of objects[{}] suit it. Give it a smaller `radius`",
                    settings.on
                );
            }
        }
        Ok(suitable)
    }

    fn total_area(&self) -> f64 {
        self.cumulative_areas.last().copied().unwrap_or(0.0)
    }

    /// Picks a triangle by a number from 0 to 1, so that each is as likely as it is large.
    fn pick(&self, random: f64) -> Option<[DVec3; 3]> {
        let target = self.total_area() * random;
        self.corners.get(self.cumulative_areas.partition_point(|area| *area < target)).copied()
    }
}

/// Whether a triangle may have a point within the wanted heights and radius.
fn may_reach_region(settings: &Scatter, [a, b, c]: [DVec3; 3]) -> bool {
    let centre = (a + b + c) / 3.0;
    let radius = a.distance(centre).max(b.distance(centre)).max(c.distance(centre));
    let is_near = centre.distance(settings.around.0) <= settings.radius + radius;
    let Span(min_height, max_height) = settings.height;
    is_near && a.min(b).min(c).y <= max_height && a.max(b).max(c).y >= min_height
}

fn try_instance(
    settings: &Scatter,
    triangles: &SuitableTriangles,
    to_object: DAffine3,
    attempt: i32,
) -> Option<Instance> {
    let random = |stream: Stream| lattice_random(IVec3::new(attempt, stream as i32, 0), settings.seed);
    let [a, b, c] = triangles.pick(random(Stream::Triangle))?;
    // The square root makes the point uniform over the triangle's area.
    let on_edge = b.lerp(c, random(Stream::AlongEdge));
    let point = a.lerp(on_edge, random(Stream::TowardsEdge).sqrt());
    if !contains(settings.height, point.y) || point.distance(settings.around.0) > settings.radius {
        return None;
    }

    let tilt = |stream: Stream| settings.tilt * (2.0 * random(stream) - 1.0);
    let rotation = DVec3::new(tilt(Stream::TiltAboutX), 360.0 * random(Stream::Heading), tilt(Stream::TiltAboutZ));
    // Cubing the random number makes small instances the commonest.
    let scale = interpolate(settings.scale, random(Stream::Scale).powi(3));
    let tint_strength = random(Stream::Tint);
    let tint = settings.tint.0.to_be_bytes().map(|level| (255.0 + (f64::from(level) - 255.0) * tint_strength) as u8);
    Some(Instance {
        position: Vector(to_object.transform_point3(point)),
        rotation: Rotation(rotation),
        scale: Scale(DVec3::splat(scale)),
        tint: Color(u32::from_be_bytes(tint) & 0xff_ffff),
        accent: random(Stream::Accent) < settings.accent,
        removal: settings.removal.map(|span| interpolate(span, random(Stream::Removal))),
    })
}

fn contains(Span(min, max): Span, value: f64) -> bool {
    (min..=max).contains(&value)
}

fn interpolate(span: Span, share: f64) -> f64 {
    span.0 + span.length() * share
}
