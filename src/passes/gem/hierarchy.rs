//! A solid's BVH on the device.

use anyhow::Result;
use bytemuck::Zeroable;
use glam::{Vec3, Vec4};

use crate::geometry::bvh::Bvh;
use crate::gpu::blocks::Facets;
use crate::gpu::{Access, Buffer, Commands, Descriptor, DescriptorSet, Memory, Stage, TexelBuffer, shaders};

pub struct Hierarchy {
    /// Set 3 of `glsl/gem/bvh.glsl`.
    pub set: DescriptorSet,
    /// `FACETS` in `glsl/gem/facets.glsl`.
    pub facets: u32,
    _buffers: ([TexelBuffer; 2], Buffer),
}

impl Hierarchy {
    pub fn upload(commands: &mut Commands, triangles: &[[Vec3; 3]], is_convex: bool) -> Result<Self> {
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
        let (facets, count) = is_convex.then(|| facets(&bvh)).flatten().unwrap_or((Facets::zeroed(), 0));
        let planes = commands.frames.uniform("gem.facets", &[facets])?;
        let descriptors = [
            ("nodes", Descriptor::Texels(&nodes)),
            ("triangles", Descriptor::Texels(&triangles)),
            ("facets", Descriptor::Buffer(planes.whole())),
        ];
        let set = DescriptorSet::new(&device, &shaders::GEM_TRACE_COMP, 3, &descriptors)?;
        // Cuts with about as many facets share a pipeline.
        Ok(Self { set, facets: count.next_multiple_of(16), _buffers: ([nodes, triangles], planes) })
    }
}

/// The planes that its triangles lie in, and their number, unless there is no room for them.
fn facets(bvh: &Bvh) -> Option<(Facets, u32)> {
    let (mut facets, mut count) = (Facets::zeroed(), 0);
    for [plane, ..] in &bvh.triangles {
        if !facets.planes[..count].iter().any(|known| Vec4::from(*known).abs_diff_eq((*plane).into(), 1e-5)) {
            *facets.planes.get_mut(count)? = *plane;
            count += 1;
        }
    }
    Some((facets, count as u32))
}
