//! Meshes, the shapes that are generated, and the structures that rays are traced through.

pub mod bvh;
pub mod cuts;
pub mod frames;
pub mod landforms;
mod mesh;
pub mod noise;
mod render_mesh;
pub mod shapes;
mod surface;
mod vertex_normals;
pub mod voxels;

use glam::{DAffine3, DVec3};
pub(crate) use mesh::bounds_of;
pub use mesh::{Mesh, Paint, Texturing};
pub(crate) use render_mesh::{Cluster, RenderMesh, RenderVertex, encode_octahedral};
pub use surface::Surface;
pub use vertex_normals::{ShadedMesh, Vertex};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    pub centre: DVec3,
    pub radius: f64,
}

impl Sphere {
    pub const UNIT: Self = Self { centre: DVec3::ZERO, radius: 1.0 };

    /// The smallest sphere round both.
    pub fn union(self, other: Self) -> Self {
        let offset = other.centre - self.centre;
        let radius = ((offset.length() + self.radius + other.radius) / 2.0).max(self.radius).max(other.radius);
        Self { centre: self.centre + offset.clamp_length_max(radius - self.radius), radius }
    }

    /// Holds for transforms that scale before they rotate.
    pub fn transformed(self, transform: DAffine3) -> Self {
        let stretch = [0, 1, 2].map(|axis| transform.matrix3.col(axis).length()).into_iter().fold(0.0, f64::max);
        Self { centre: transform.transform_point3(self.centre), radius: self.radius * stretch }
    }
}
