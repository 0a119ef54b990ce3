//! Finds what the automatic camera has to frame.

use glam::{DAffine3, DVec3};

use super::landing::Landing;
use super::meshes::Parts;
use crate::geometry::Sphere;
use crate::scene::{Instance, Scene, Subject, Time};

const SPELL_REACH_M: f64 = 2.0;
const MAX_POINTS: usize = 30_000;
/// A jelly grows this many times as wide when it hits the floor.
const JELLY_SPREAD: f64 = 1.3;

/// An object's meshes, at one of the places where the camera has to see them.
struct PlacedParts<'a> {
    parts: &'a Parts,
    transform: DAffine3,
}

/// Each slice has one entry for each object as it is written.
pub fn subject(scene: &Scene, parts: &[Parts], instances: &[Vec<Instance>], landings: &[Option<Landing>]) -> Subject {
    let mut placed = Vec::new();
    for (index, object) in scene.objects.iter().enumerate() {
        let parts = &parts[index];
        let start = object.transform(Time::default());
        if let Some(landing) = landings[index] {
            placed.extend(jelly_transforms(parts, start, landing).map(|transform| PlacedParts { parts, transform }));
        } else {
            let transforms = instances[index].iter().map(|instance| start * instance.transform());
            placed.extend(transforms.map(|transform| PlacedParts { parts, transform }));
        }
    }

    let object_spheres = placed.iter().map(|placed| placed.parts.sphere.transformed(placed.transform));
    let spell_ends = scene.spells.iter().flat_map(|spell| [spell.stage.cast, spell.stage.target]);
    let spell_spheres = spell_ends.map(|end| Sphere { centre: end.0, radius: SPELL_REACH_M });
    let sphere = object_spheres.chain(spell_spheres).reduce(Sphere::union).unwrap_or(Sphere::UNIT);
    let points = if scene.camera.fill.is_some() { sample_vertices(&placed) } else { Vec::new() };
    Subject { sphere, points }
}

/// Returns where a jelly starts, and where it lands and spreads.
fn jelly_transforms(parts: &Parts, start: DAffine3, landing: Landing) -> [DAffine3; 2] {
    let lifted = DAffine3::from_translation(-landing.fall.min(0.0) * DVec3::Y) * start;
    let centre = start.transform_point3(parts.sphere.centre);
    let spread = if landing.fall > 0.0 { JELLY_SPREAD } else { 1.0 };
    let landed = DAffine3::from_translation(centre - landing.fall * DVec3::Y)
        * DAffine3::from_scale(DVec3::new(spread, 1.0, spread))
        * DAffine3::from_translation(-centre)
        * start;
    [lifted, landed]
}

/// Takes about the same number of vertices from each mesh.
fn sample_vertices(placed: &[PlacedParts]) -> Vec<DVec3> {
    let mesh_count: usize = placed.iter().map(|placed| placed.parts.each.len()).sum();
    let points_per_mesh = MAX_POINTS.div_ceil(mesh_count.max(1));
    let mut points = Vec::new();
    for PlacedParts { parts, transform } in placed {
        for (loaded, _) in &parts.each {
            let mesh = &loaded.mesh;
            let to_world = *transform * mesh.placement();
            let indices = mesh.triangles.as_flattened();
            for index in indices.iter().step_by(indices.len().div_ceil(points_per_mesh)) {
                points.push(to_world.transform_point3(mesh.positions[*index as usize].as_dvec3()));
            }
        }
    }
    points
}
