//! Where the instances of an object are.

use anyhow::{Result, ensure};
use glam::{DAffine3, DVec3, IVec3};

use super::meshes::Parts;
use crate::geometry::noise::chance;
use crate::scene::{Color, Instance, Rotation, Scale, Scatter, Span, Vector};

/// `to_object` goes from the world to the scattered object's coordinates, and `ground` is placed by `to_world`.
pub fn scatter(
    scatter: &Scatter,
    (ground, to_world): (&Parts, DAffine3),
    to_object: DAffine3,
) -> Result<Vec<Instance>> {
    let holds = |span: Span, value: f64| (span.0..=span.1).contains(&value);
    let (mut suitable, mut total) = (Vec::new(), 0.0);
    let triangles = ground.each.iter().flat_map(|(part, _)| {
        let to_world = to_world * part.mesh.placement();
        part.surface.triangles(&part.mesh).into_iter().map(move |triangle| (part, to_world, triangle))
    });
    for (ground, to_world, triangle) in triangles {
        let [a, b, c] = triangle.map(|corner| to_world.transform_point3(corner.as_dvec3()));
        let (area, centre) = ((b - a).cross(c - a) * to_world.matrix3.determinant().signum(), (a + b + c) / 3.0);
        // An open sheet has no outside, so its upper side counts.
        let up = if ground.surface.open_edges > 0 { area.y.abs() } else { area.y };
        let reach = [a, b, c].map(|corner| corner.distance(centre)).into_iter().fold(0.0, f64::max);
        let is_near = centre.distance(scatter.around.0) <= scatter.radius + reach;
        let spans_height = a.y.min(b.y).min(c.y) <= scatter.height.1 && a.y.max(b.y).max(c.y) >= scatter.height.0;
        if is_near && spans_height && holds(scatter.slope, (up / area.length()).clamp(-1.0, 1.0).acos().to_degrees()) {
            total += area.length();
            suitable.push((total, [a, b, c]));
        }
    }

    let attempt = |index: i32| {
        let draw = |stream| chance(IVec3::new(index, stream, 0), scatter.seed);
        let within = |span: Span, share: f64| span.0 + span.length() * share;
        let (_, [a, b, c]) = suitable.get(suitable.partition_point(|(below, _)| *below < total * draw(0)))?;
        let place = a.lerp(b.lerp(*c, draw(1)), draw(2).sqrt());
        let tilt = |stream| scatter.tilt * (2.0 * draw(stream) - 1.0);
        let tint = scatter.tint.0.to_be_bytes().map(|level| (255.0 + (f64::from(level) - 255.0) * draw(7)) as u8);
        (holds(scatter.height, place.y) && place.distance(scatter.around.0) <= scatter.radius).then(|| Instance {
            position: Vector(to_object.transform_point3(place)),
            rotation: Rotation(DVec3::new(tilt(3), 360.0 * draw(4), tilt(5))),
            scale: Scale(DVec3::splat(within(scatter.scale, draw(6).powi(3)))),
            tint: Color(u32::from_be_bytes(tint) & 0xff_ffff),
            accent: draw(8) < scatter.accent,
            removal: scatter.removal.map(|span| within(span, draw(9))),
        })
    };
    const MAX_ATTEMPTS: i32 = 4_000_000;
    let instances: Vec<_> = (0..MAX_ATTEMPTS).filter_map(attempt).take(scatter.count as usize).collect();
    ensure!(
        instances.len() == scatter.count as usize,
        "too little of objects[{}] has that `height` and `slope`, within that `radius`",
        scatter.on
    );
    Ok(instances)
}
