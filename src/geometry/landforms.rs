//! Generated ground: a plane, a globe, a boulder and an island.

use glam::{DVec3, IVec3, Vec3};

use super::mesh::Mesh;
use super::noise::{fbm, lattice_random, smoothstep, value_noise};
use super::shapes::patch;

/// A level square that faces up, and is two metres on a side.
pub fn plane(cells: u32) -> Mesh {
    heightfield(cells, |_| 0.0)
}

fn heightfield(cells: u32, height: impl Fn(DVec3) -> f64) -> Mesh {
    let point = |u: f64, v: f64| DVec3::new(2.0 * v - 1.0, 0.0, 2.0 * u - 1.0);
    let mesh = patch([cells; 2], |u, v| point(u, v).with_y(height(point(u, v)))).expect("it is two metres wide");
    // The ground has no creases, however steep it is, so each normal averages all the triangles round its vertex.
    let mut normals = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
        for index in triangle {
            normals[*index as usize] += (b - a).cross(c - a);
        }
    }
    mesh.with_normals(normals)
}

/// A cube sphere with `cells` along each edge of the cube. `radius` places each vertex along its direction.
fn cube_sphere(cells: u32, radius: impl Fn(DVec3) -> f64) -> Mesh {
    // Equal steps of angle space the vertices about evenly on the sphere.
    let coordinate = |step: u32| (std::f64::consts::FRAC_PI_4 * (2.0 * f64::from(step) / f64::from(cells) - 1.0)).tan();
    let mut positions = Vec::new();
    let mut triangles = Vec::new();
    for face in 0..6 {
        let side = if face < 3 { 1.0 } else { -1.0 };
        for row in 0..=cells {
            for column in 0..=cells {
                let index = positions.len() as u32;
                let mut point = [side * coordinate(column), coordinate(row), side];
                point.rotate_left(face % 3);
                let direction = DVec3::from_array(point).normalize();
                positions.push(direction * radius(direction));
                if row < cells && column < cells {
                    let above = index + cells + 1;
                    triangles.extend([[index, index + 1, above + 1], [index, above + 1, above]]);
                }
            }
        }
    }
    Mesh::new(&positions, triangles).expect("a ball has an extent")
}

/// A unit sphere whose triangles are all of about one size.
pub fn globe(cells: u32) -> Mesh {
    let mesh = cube_sphere(cells, |_| 1.0);
    let normals = mesh.positions.clone();
    mesh.with_normals(normals)
}

/// A ball that is split along random planes, and then weathered.
pub fn boulder(seed: u32, cells: u32) -> Mesh {
    let random = |plane: i32, part: i32| lattice_random(IVec3::new(plane, part, 0), seed);
    // A plane is its normal divided by its distance, so its dot product with a direction is one over the distance
    // to it in that direction.
    let random_plane = |plane| {
        let normal = (DVec3::new(random(plane, 0), random(plane, 1), random(plane, 2)) - 0.5).normalize();
        normal / (0.62 + 0.3 * random(plane, 3))
    };
    let planes: Vec<_> = (0..18).map(random_plane).collect();
    cube_sphere(cells, |direction| {
        // A p-norm with a high p is a smooth maximum, which rounds the edges between the planes.
        const SHARPNESS: i32 = 14;
        let nearness: f64 = planes.iter().map(|plane| plane.dot(direction).max(0.0).powi(SHARPNESS)).sum();
        (nearness + 1.0).powf(-1.0 / f64::from(SHARPNESS)) * (1.12 + 0.11 * fbm(3.0 * direction, 4, seed))
    })
}

/// An island's shore is at height 0. It rises to about 1, through beaches and bluffs, and its rim is at -0.5.
pub fn island(seed: u32, cells: u32) -> Mesh {
    heightfield(cells, |point| {
        let warp = DVec3::new(value_noise(2.3 * point, seed ^ 1), 0.0, value_noise(2.3 * point, seed ^ 2));
        let inland = 0.56 - (point + 0.17 * warp).length() + 0.2 * fbm(3.0 * point, 4, seed);
        let beach = (0.75 * inland).clamp(-0.5, 0.07 + 0.1 * inland.max(0.0));
        // A bluff stands back from the water in the bays, and over it on the headlands.
        let foot = 0.15 + 0.15 * value_noise(2.7 * point, seed ^ 3) + 0.05 * fbm(14.0 * point, 3, seed ^ 4);
        let bluff = smoothstep(foot, foot + 0.06, inland) * (0.3 + 0.16 * value_noise(3.1 * point, seed ^ 5));
        let hills = smoothstep(foot, foot + 0.45, inland) * (0.5 + 0.35 * fbm(4.0 * point, 4, seed ^ 6));
        let rim = smoothstep(0.8, 1.0, point.abs().max_element());
        (beach + bluff + hills) * (1.0 - rim) - 0.5 * rim
    })
}
