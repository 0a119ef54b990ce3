//! Triangles as a file gives them, gathered until they make a mesh.

use anyhow::Result;
use glam::{DMat3, DMat4, DVec3, Vec3};

use crate::geometry::{Mesh, Texturing};

#[derive(Clone, Default)]
pub struct Soup {
    pub positions: Vec<DVec3>,
    /// These two may stop short of the positions.
    pub normals: Vec<Vec3>,
    pub texturing: Vec<Texturing>,
    pub triangles: Vec<[u32; 3]>,
}

impl Soup {
    /// A mirror turns the triangles over, so that their fronts stay fronts.
    pub fn append(&mut self, other: &Self, transform: DMat4) {
        let (first, linear) = (self.positions.len(), DMat3::from_mat4(transform));
        self.positions.extend(other.positions.iter().map(|at| transform.transform_point3(*at)));
        if !other.normals.is_empty() {
            // These take normals where the inverse transpose does, and are also there when a node is flattened.
            let [x, y, z] = [0, 1, 2].map(|axis| linear.col(axis));
            let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * linear.determinant().signum();
            self.normals.resize(first, Vec3::ZERO);
            self.normals.extend(other.normals.iter().map(|at| (cofactors * at.as_dvec3()).normalize().as_vec3()));
        }
        if !other.texturing.is_empty() {
            self.texturing.resize(first, Texturing::default());
            self.texturing.extend(&other.texturing);
        }
        let order = if linear.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        self.triangles.extend(other.triangles.iter().map(|face| order.map(|corner| first as u32 + face[corner])));
    }

    pub fn into_mesh(self) -> Result<Mesh> {
        let Self { positions, normals, texturing, triangles } = self;
        Ok(Mesh { normals, texturing, ..Mesh::new(&positions, triangles)? })
    }
}
