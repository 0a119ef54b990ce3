//! Meshes, the shapes that are generated, and the structures that rays are traced through.

pub(crate) mod animation;
pub mod bvh;
mod cracks;
pub mod cuts;
pub(crate) mod frames;
pub(crate) mod landforms;
mod mesh;
pub(crate) mod noise;
mod octahedral;
mod render_mesh;
pub mod shapes;
mod sphere;
mod surface;
pub(crate) mod tree;
mod vertex_normals;
mod vertex_sort;
pub mod voxels;

pub(crate) use mesh::bounds_of;
pub use mesh::{Mesh, Paint, Texturing};
pub(crate) use octahedral::encode_octahedral;
pub(crate) use render_mesh::{Cluster, RenderMesh, RenderVertex};
pub use sphere::Sphere;
pub use surface::Surface;
pub use vertex_normals::{ShadedMesh, Vertex};
