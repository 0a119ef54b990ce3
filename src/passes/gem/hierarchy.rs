//! A solid's BVH on the device.

use anyhow::Result;
use glam::Vec3;

use crate::geometry::bvh::Bvh;
use crate::gpu::{Access, Commands, Descriptor, DescriptorSet, Memory, Stage, TexelBuffer, shaders};

pub struct Hierarchy {
    /// Set 3 of `glsl/gem/bvh.glsl`.
    pub set: DescriptorSet,
    _buffers: [TexelBuffer; 2],
}

impl Hierarchy {
    pub fn upload(commands: &mut Commands, triangles: &[[Vec3; 3]]) -> Result<Self> {
        let (device, bvh) = (commands.gpu(), Bvh::new(triangles));
        let nodes = TexelBuffer::new(&device, "gem.nodes", size_of_val(&bvh.nodes[..]), Memory::Device)?;
        let triangles = TexelBuffer::new(&device, "gem.triangles", size_of_val(&bvh.triangles[..]), Memory::Device)?;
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
        let texels = [("nodes", Descriptor::Texels(&nodes)), ("triangles", Descriptor::Texels(&triangles))];
        let set = DescriptorSet::new(&device, &shaders::GEM_TRACE_COMP, 3, &texels)?;
        Ok(Self { set, _buffers: [nodes, triangles] })
    }
}
