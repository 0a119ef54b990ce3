//! Where each jelly of a scene lands.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::meshes::Parts;
use crate::geometry::Mesh;
use crate::scene::{Instance, Material, Scene, Time};

#[derive(Clone, Copy)]
pub struct Landing {
    /// The height of the plane that the jelly lands on.
    pub floor: f64,
    /// How far the jelly falls. It is negative for a jelly that starts in the floor and is lifted out.
    pub fall: f64,
}

/// Returns one entry for each object as it is written, which is `None` unless the object is a jelly.
pub fn find_landings(scene: &Scene, parts: &[Parts], instances: &[Vec<Instance>]) -> Vec<Option<Landing>> {
    let landing_of = |index: usize| {
        let object = &scene.objects[index];
        let Material::Jelly(jelly) = &object.material else { return None };
        let mesh = &parts[index].each[0].0.mesh;
        let transform = object.transform(Time::default());
        let heights = world_triangles(mesh, transform).flatten().map(|corner| corner.y);
        let bottom = heights.fold(f64::MAX, f64::min);
        let centre = transform.transform_point3(mesh.sphere.centre);
        let floor = jelly.floor.unwrap_or_else(|| support_height(scene, parts, instances, centre));
        let fall = if jelly.gravity > 0.0 { bottom - floor } else { (bottom - floor).min(0.0) };
        Some(Landing { floor, fall })
    };
    (0..scene.objects.len()).map(landing_of).collect()
}

/// The height of the scene's floor, or of the highest level face between it and `point`, such as a table's top.
fn support_height(scene: &Scene, parts: &[Parts], instances: &[Vec<Instance>], point: DVec3) -> f64 {
    let mut height = scene.floor.height();
    for ((object, parts), instances) in scene.objects.iter().zip(parts).zip(instances) {
        // These materials do not have the shape of their mesh.
        if matches!(object.material, Material::Water(_) | Material::Bubbles(_) | Material::Jelly(_)) {
            continue;
        }
        let object_transform = object.transform(Time::default());
        for instance in instances {
            let transform = object_transform * instance.transform();
            let bounds = parts.sphere.transformed(transform);
            if bounds.centre.xz().distance(point.xz()) > bounds.radius {
                continue;
            }
            let triangles = parts.each.iter().flat_map(|(loaded, _)| world_triangles(&loaded.mesh, transform));
            for triangle in triangles.filter(|triangle| is_level_and_under(*triangle, point)) {
                height = height.max(triangle[0].y);
            }
        }
    }
    height
}

fn world_triangles(mesh: &Mesh, transform: DAffine3) -> impl Iterator<Item = [DVec3; 3]> {
    let to_world = transform * mesh.placement();
    let place = move |index: u32| to_world.transform_point3(mesh.positions[index as usize].as_dvec3());
    mesh.triangles.iter().map(move |triangle| triangle.map(place))
}

fn is_level_and_under([a, b, c]: [DVec3; 3], point: DVec3) -> bool {
    /// This allows for the rounding of a mesh's 32-bit positions.
    const MAX_SLOPE: f64 = 1e-4;
    let normal = (b - a).cross(c - a);
    let is_level = normal.xz().length() < MAX_SLOPE * normal.y.abs();
    let is_inside_edge = |from: DVec3, to: DVec3| (to - from).cross(point - from).y * normal.y >= 0.0;
    is_level && a.y <= point.y && is_inside_edge(a, b) && is_inside_edge(b, c) && is_inside_edge(c, a)
}
