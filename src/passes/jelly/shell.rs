//! The surface that light meets: the mesh, carried along by the soft body, in a BVH that is refitted to it.

use glam::{DVec3, Vec3, Vec4};

use crate::assets::LoadedMesh;
use crate::geometry::Sphere;
use crate::geometry::bvh::Bvh;
use crate::physics::jelly::{Cage, SoftBody};

pub struct Shell {
    /// Round it, in the world. The hierarchy is in this ball.
    pub bounds: Sphere,
    pub bvh: Bvh,
    /// `corners` in `glsl/jelly/shell.glsl`.
    pub corners: Vec<Vec4>,
    faces: Vec<[usize; 3]>,
    /// For each vertex, its nodes and their weights.
    bindings: Vec<Vec<(usize, f64)>>,
}

impl Shell {
    /// `points` are the mesh's vertices, where the cage has them.
    pub fn new(LoadedMesh { mesh, surface }: &LoadedMesh, points: &[DVec3], cage: &Cage, is_mirrored: bool) -> Self {
        let outwards = |[a, b, c]: [u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
        let faces = surface.faces.iter().map(|face| outwards(*face).map(|at| surface.welded(at) as usize)).collect();
        Self {
            bounds: Sphere::UNIT,
            bvh: Bvh::new(&surface.triangles(mesh)),
            corners: Vec::new(),
            faces,
            bindings: points.iter().map(|point| cage.bind(*point)).collect(),
        }
    }

    /// Where it bulges past the cage, it is pressed flat by the floor.
    pub fn follow(&mut self, body: &SoftBody, floor: f64) {
        let (strains, least) = (body.strains(), floor + 2e-3 * body.height());
        let blend = |binding: &Vec<(usize, f64)>| {
            binding
                .iter()
                .map(|(node, weight)| weight * body.positions[*node].extend(strains[*node]))
                .sum::<glam::DVec4>()
        };
        let (places, strains): (Vec<_>, Vec<_>) =
            self.bindings.iter().map(blend).map(|at| (at.truncate().with_y(at.y.max(least)), at.w as f32)).unzip();
        let centre = places.iter().sum::<DVec3>() / places.len() as f64;
        self.bounds = Sphere { centre, radius: places.iter().map(|at| at.distance(centre)).fold(0.0, f64::max) };
        let places: Vec<_> = places.iter().map(|at| ((at - centre) / self.bounds.radius).as_vec3()).collect();

        let triangles: Vec<_> = self.faces.iter().map(|face| face.map(|at| places[at])).collect();
        let mut normals = vec![Vec3::ZERO; places.len()];
        for (face, [a, b, c]) in self.faces.iter().zip(&triangles) {
            face.iter().for_each(|at| normals[*at] += (b - a).cross(c - a));
        }
        self.bvh.refit(&triangles);
        self.corners.clear();
        for (face, planes) in self.bvh.order.iter().map(|at| self.faces[*at as usize]).zip(&self.bvh.triangles) {
            self.corners.extend([0, 1, 2].map(|edge| {
                let across = face[(edge + 2) % 3];
                let distance = Vec4::from(planes[1 + edge]).dot(places[across].extend(1.0));
                normals[across].normalize_or_zero().extend(strains[across]) / distance.max(1e-9)
            }));
        }
    }
}
