//! A solid's BVH on the device.

use anyhow::Result;

use crate::geometry::Solid;
use crate::geometry::bvh::Bvh;
use crate::gpu::{Access, Commands, Stage, TexelBuffer};

pub struct Hierarchy {
    pub nodes: TexelBuffer,
    pub triangles: TexelBuffer,
}

impl Hierarchy {
    pub fn upload(commands: &mut Commands, solid: &Solid) -> Result<Self> {
        let (device, bvh) = (commands.gpu(), Bvh::new(&solid.triangles));
        let nodes = TexelBuffer::new(&device, "gem.nodes", size_of_val(&bvh.nodes[..]))?;
        let triangles = TexelBuffer::new(&device, "gem.triangles", size_of_val(&bvh.triangles[..]))?;
        commands.upload_buffer("gem.upload", &bvh.nodes, &nodes.buffer)?;
        commands.upload_buffer("gem.upload", &bvh.triangles, &triangles.buffer)?;
        commands.barrier(
            "gem.upload-to-trace",
            "The first frame follows the upload without a fence, and its trace fetches what the copies wrote.",
            [&nodes, &triangles].map(|texels| {
                texels
                    .buffer
                    .barrier()
                    .src(Stage::COPY, Access::TRANSFER_WRITE)
                    .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
            }),
        );
        Ok(Self { nodes, triangles })
    }
}
