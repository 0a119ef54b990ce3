//! Where each jelly of a scene lands.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::instance::Aabb;
use super::objects::LoadedObject;
use crate::geometry::Mesh;
use crate::scene::{Material, Scene, Time};

#[derive(Clone, Copy)]
pub(super) struct Landing {
    /// The height of the plane that the jelly lands on.
    pub floor: f64,
    /// How far the jelly falls. It is negative for a jelly that starts in the floor and is lifted out.
    pub fall: f64,
}

/// A search straight down from the centre of a jelly.
struct Probe {
    /// The index of the jelly's object.
    object: usize,
    start: DVec3,
    /// The height of the highest support that has been found.
    support_height: f64,
}

/// Returns one entry for each object as it is written, which is `None` unless the object is a jelly.
pub(super) fn find_landings(scene: &Scene, objects: &[LoadedObject]) -> Vec<Option<Landing>> {
    let mut probes = Vec::new();
    for (index, object) in scene.objects.iter().enumerate() {
        if matches!(object.material, Material::Jelly(_)) {
            let start = object.transform(Time::default()).transform_point3(objects[index].geometry.sphere.centre);
            probes.push(Probe { object: index, start, support_height: scene.floor.height() });
        }
    }
    if !probes.is_empty() {
        find_supports(scene, objects, &mut probes);
    }

    let mut landings = vec![None; objects.len()];
    for probe in probes {
        let object = &scene.objects[probe.object];
        let Material::Jelly(jelly) = &object.material else { continue };
        let mesh = &objects[probe.object].geometry.parts[0].loaded.mesh;
        let corners = world_triangles(mesh, object.transform(Time::default())).flatten();
        let bottom = corners.map(|corner| corner.y).fold(f64::MAX, f64::min);
        let floor = jelly.floor.unwrap_or(probe.support_height);
        let fall = if jelly.gravity > 0.0 { bottom - floor } else { (bottom - floor).min(0.0) };
        landings[probe.object] = Some(Landing { floor, fall });
    }
    landings
}

/// Raises each probe's support to the highest level face under its start, such as a table's top.
fn find_supports(scene: &Scene, objects: &[LoadedObject], probes: &mut [Probe]) {
    // With the probes in order, a binary search finds those that an instance may lie under.
    probes.sort_by(|a, b| a.start.x.total_cmp(&b.start.x));
    for (object, loaded) in scene.objects.iter().zip(objects) {
        // These materials do not have the shape of their mesh.
        if matches!(object.material, Material::Water(_) | Material::Bubbles(_) | Material::Jelly(_)) {
            continue;
        }
        let object_transform = object.transform(Time::default());
        for (part, placed) in loaded.geometry.parts.iter().zip(loaded.placed_parts.iter()) {
            for instance in placed.instances.iter() {
                probe_mesh(&part.loaded.mesh, object_transform * instance.transform, probes);
            }
        }
    }
}

/// `probes` are in the order of their x.
fn probe_mesh(mesh: &Mesh, transform: DAffine3, probes: &mut [Probe]) {
    let bounds = Aabb::of_mesh(mesh, transform);
    let low = bounds.centre - bounds.half_extent;
    let high = bounds.centre + bounds.half_extent;
    let first = probes.partition_point(|probe| probe.start.x < low.x);
    for probe in probes[first..].iter_mut().take_while(|probe| probe.start.x <= high.x) {
        if !(low.z..=high.z).contains(&probe.start.z) {
            continue;
        }
        for triangle in world_triangles(mesh, transform) {
            if is_level_and_under(triangle, probe.start) {
                probe.support_height = probe.support_height.max(triangle[0].y);
            }
        }
    }
}

fn world_triangles(mesh: &Mesh, transform: DAffine3) -> impl Iterator<Item = [DVec3; 3]> {
    let to_world = transform * mesh.placement();
    let world_position = move |index: u32| to_world.transform_point3(mesh.positions[index as usize].as_dvec3());
    mesh.triangles.iter().map(move |triangle| triangle.map(world_position))
}

fn is_level_and_under([a, b, c]: [DVec3; 3], point: DVec3) -> bool {
    /// This allows for the rounding of a mesh's 32-bit positions.
    const MAX_SLOPE: f64 = 1e-4;
    let normal = (b - a).cross(c - a);
    let is_level = normal.xz().length() < MAX_SLOPE * normal.y.abs();
    let is_inside_edge = |from: DVec3, to: DVec3| (to - from).cross(point - from).y * normal.y >= 0.0;
    is_level && a.y <= point.y && is_inside_edge(a, b) && is_inside_edge(b, c) && is_inside_edge(c, a)
}
