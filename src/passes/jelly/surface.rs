//! The surface that light meets: the mesh, deformed by the soft body, in a BVH that is refitted to it.

use glam::{DVec3, Vec3, Vec4};

use crate::assets::LoadedMesh;
use crate::geometry::Sphere;
use crate::geometry::bvh::Bvh;
use crate::physics::jelly::{Cage, SoftBody};

pub(super) struct DeformedSurface {
    /// The bounding sphere in the world. The BVH's coordinates make this the unit ball.
    pub bounds: Sphere,
    pub bvh: Bvh,
    /// `corners` in `glsl/jelly/surface.glsl`.
    pub corners: Vec<Vec4>,
    faces: Vec<[usize; 3]>,
    /// For each vertex, these are the cage's nodes that carry it, each with its weight.
    node_weights: Vec<Vec<(usize, f64)>>,
}

impl DeformedSurface {
    /// `rest_positions` are the mesh's vertices in the cage's coordinates, to which `scale` has taken them.
    /// The result has no shape until `deform` is called.
    pub fn new(loaded: &LoadedMesh, scale: DVec3, rest_positions: &[DVec3], cage: &Cage) -> Self {
        let LoadedMesh { mesh, surface } = loaded;
        let mut faces = Vec::new();
        for &[a, b, c] in &surface.faces {
            // A mirror image turns the winding round.
            let face = if scale.x < 0.0 { [a, c, b] } else { [a, b, c] };
            faces.push(face.map(|vertex| surface.welded(vertex) as usize));
        }
        Self {
            bounds: Sphere::UNIT,
            bvh: Bvh::new(&surface.triangles(mesh)),
            corners: Vec::new(),
            faces,
            node_weights: rest_positions.iter().map(|position| cage.bind(*position)).collect(),
        }
    }

    /// Moves the surface to the body's present state. Where it bulges past the cage, the floor presses it flat.
    pub fn deform(&mut self, body: &SoftBody, floor_height: f64) {
        let node_strains = body.strains();
        let min_height = floor_height + 2e-3 * body.height();
        let mut positions = Vec::new();
        let mut strains = Vec::new();
        for weights in &self.node_weights {
            let mut position = DVec3::ZERO;
            let mut strain = 0.0;
            for &(node, weight) in weights {
                position += weight * body.positions[node];
                strain += weight * node_strains[node];
            }
            positions.push(position.with_y(position.y.max(min_height)));
            strains.push(strain as f32);
        }

        let centre = positions.iter().sum::<DVec3>() / positions.len() as f64;
        let radius = positions.iter().map(|position| position.distance(centre)).fold(0.0, f64::max);
        self.bounds = Sphere { centre, radius };
        let in_unit_ball: Vec<Vec3> =
            positions.iter().map(|position| ((position - centre) / radius).as_vec3()).collect();
        self.refit(&in_unit_ball, &strains);
    }

    /// Fits the BVH and the corners to vertices in the unit ball.
    fn refit(&mut self, positions: &[Vec3], strains: &[f32]) {
        let mut triangles = Vec::new();
        let mut normals = vec![Vec3::ZERO; positions.len()];
        for face in &self.faces {
            let [a, b, c] = face.map(|vertex| positions[vertex]);
            triangles.push([a, b, c]);
            for &vertex in face {
                normals[vertex] += (b - a).cross(c - a);
            }
        }
        self.bvh.refit(&triangles);

        // A point's distance from an edge, over the opposite vertex's, is its barycentric weight for that vertex.
        // Dividing here leaves the shader only the product.
        self.corners.clear();
        for (&face_index, planes) in self.bvh.order.iter().zip(&self.bvh.triangles) {
            let face = self.faces[face_index as usize];
            for edge in 0..3 {
                let opposite = face[(edge + 2) % 3];
                let altitude = Vec4::from(planes[1 + edge]).dot(positions[opposite].extend(1.0));
                let attributes = normals[opposite].normalize_or_zero().extend(strains[opposite]);
                self.corners.push(attributes / altitude.max(1e-9));
            }
        }
    }
}
