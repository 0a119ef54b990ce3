//! Triangle meshes.

use anyhow::{Result, ensure};
use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

use super::Sphere;

/// What a generator knows of a vertex, for the material to use. A mesh without it has all zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Paint {
    /// How deep in a corner or a hollow it lies.
    pub shade: u8,
    /// How much of the sky is hidden from it.
    pub cover: u8,
    pub tint: u8,
    /// A block's tile, from 1; or the way that a rail's grain runs.
    pub kind: u8,
}

/// Where a vertex of a file lies on its textures, and its own colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texturing {
    pub uv: Vec2,
    /// The square root of a linear colour, and alpha.
    pub color: [u8; 4],
}

impl Default for Texturing {
    fn default() -> Self {
        Self { uv: Vec2::ZERO, color: [u8::MAX; 4] }
    }
}

impl Texturing {
    pub fn pack(linear: Vec4) -> [u8; 4] {
        linear.map(f32::sqrt).with_w(linear.w).to_array().map(|level| (255.0 * level).round() as u8)
    }
}

/// Positions lie in the unit ball, so that 32-bit precision and every tolerance suit a mesh of any
/// size at any place. `sphere` holds the real size and place.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// For the first positions, or all. Those that are zero or not finite are missing.
    pub normals: Vec<Vec3>,
    /// One for each position, or none.
    pub paints: Vec<Paint>,
    /// For the first positions, or all.
    pub texturing: Vec<Texturing>,
    pub triangles: Vec<[u32; 3]>,
    pub sphere: Sphere,
    /// The lowest and highest corner of the triangles, in the mesh's own coordinates.
    pub bounds: [DVec3; 2],
}

impl Mesh {
    pub const MAX_TRIANGLES: usize = 4_000_000;

    pub fn check_count(triangles: usize) -> Result<()> {
        ensure!(triangles <= Self::MAX_TRIANGLES, "it has more than the limit of {} triangles", Self::MAX_TRIANGLES);
        Ok(())
    }

    /// Refuses a position that a 32-bit float cannot hold.
    pub(crate) fn check_finite(positions: impl IntoIterator<Item = DVec3>) -> Result<()> {
        let are_finite = positions.into_iter().all(|position| position.as_vec3().is_finite());
        ensure!(are_finite, "a vertex is infinite or not a number");
        Ok(())
    }

    pub fn new(positions: &[DVec3], triangles: Vec<[u32; 3]>) -> Result<Self> {
        ensure!(!triangles.is_empty(), "it has no triangles");
        Self::check_count(triangles.len())?;
        let corners = || triangles.iter().flatten().map(|&index| index as usize);
        ensure!(corners().all(|index| index < positions.len()), "a triangle names a vertex that is not there");
        let used = || corners().map(|index| positions[index]);
        Self::check_finite(used())?;

        let bounds = bounds_of(used());
        let centre = bounds[0].midpoint(bounds[1]);
        let radius = used().map(|at| at.distance(centre)).fold(0.0, f64::max);
        ensure!(radius > 0.0, "all its vertices are in one place");
        let positions = positions.iter().map(|at| ((at - centre) / radius).as_vec3()).collect();
        Ok(Self {
            positions,
            normals: Vec::new(),
            paints: Vec::new(),
            texturing: Vec::new(),
            triangles,
            sphere: Sphere { centre, radius },
            bounds,
        })
    }

    pub fn texturing(&self, vertex: u32) -> Texturing {
        self.texturing.get(vertex as usize).copied().unwrap_or_default()
    }

    pub fn with_normals(self, normals: Vec<Vec3>) -> Self {
        Self { normals, ..self }
    }

    /// Flat faces, each of which can be cut into triangles round its first corner.
    pub(super) fn from_facets(facets: impl IntoIterator<Item = Vec<DVec3>>) -> Self {
        let mut positions = Vec::new();
        let mut normals = Vec::new();
        let mut triangles = Vec::new();
        for corners in facets.into_iter().filter(|corners| corners.len() >= 3) {
            let first = positions.len() as u32;
            let area: DVec3 = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0])).sum();
            positions.extend(corners);
            normals.resize(positions.len(), area.normalize_or_zero().as_vec3());
            triangles.extend((first + 2..positions.len() as u32).map(|corner| [first, corner - 1, corner]));
        }
        Self::new(&positions, triangles).expect("the facets enclose a body").with_normals(normals)
    }

    /// From the unit ball to the mesh's own coordinates.
    pub fn placement(&self) -> DAffine3 {
        DAffine3::from_translation(self.sphere.centre) * DAffine3::from_scale(DVec3::splat(self.sphere.radius))
    }

    /// The box of the triangles, in the unit ball.
    pub fn half_extent(&self) -> DVec3 {
        (self.bounds[1] - self.bounds[0]) / (2.0 * self.sphere.radius)
    }
}

/// The lowest and the highest corner of the box round some points.
pub(crate) fn bounds_of(points: impl IntoIterator<Item = DVec3>) -> [DVec3; 2] {
    let mut low = DVec3::MAX;
    let mut high = DVec3::MIN;
    for point in points {
        low = low.min(point);
        high = high.max(point);
    }
    [low, high]
}
