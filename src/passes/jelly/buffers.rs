//! A jelly's deformed surface on the device. The host writes a copy for each view, so it needs no barrier.

use std::rc::Rc;

use anyhow::Result;

use super::surface::DeformedSurface;
use crate::gpu::{
    Buffer, BufferUsage, Descriptor, DescriptorSet, Device, Format, Frames, Image, Memory, Sampler, TexelView, shaders,
};

pub(super) struct SurfaceBuffers {
    nodes: Buffer,
    triangles: Buffer,
    corners: Buffer,
    /// Set 3 of `glsl/jelly/photons.comp`.
    pub photon_set: DescriptorSet,
    /// Set 3 of `glsl/jelly/trace.comp`, which also has the caustic map.
    pub trace_set: DescriptorSet,
}

impl SurfaceBuffers {
    /// The sizes follow from the mesh alone, since a refit keeps the shape of the BVH.
    pub fn new(device: &Rc<Device>, slot: usize, surface: &DeformedSurface, caustic_map: &Image) -> Result<Self> {
        let texel_buffer = |name: &str, bytes: usize| {
            let name = format!("jelly.{name}[{slot}]");
            Buffer::new(device, &name, bytes, BufferUsage::UNIFORM_TEXEL_BUFFER, Memory::Upload)
        };
        let nodes = texel_buffer("nodes", size_of_val(surface.bvh.nodes.as_slice()))?;
        let triangles = texel_buffer("triangles", size_of_val(surface.bvh.triangles.as_slice()))?;
        let corners = texel_buffer("corners", size_of_val(surface.corners.as_slice()))?;

        let node_view = TexelView::new(nodes.whole(), Format::R32G32B32A32_SFLOAT)?;
        let triangle_view = TexelView::new(triangles.whole(), Format::R32G32B32A32_SFLOAT)?;
        let corner_view = TexelView::new(corners.whole(), Format::R32G32B32A32_SFLOAT)?;
        let mut descriptors = vec![
            ("nodes", Descriptor::Texels(&node_view)),
            ("triangles", Descriptor::Texels(&triangle_view)),
            ("corners", Descriptor::Texels(&corner_view)),
        ];
        let photon_set = DescriptorSet::new(device, &shaders::JELLY_PHOTONS_COMP, 3, &descriptors)?;
        descriptors.push(("caustic_map", Descriptor::Sampled(caustic_map.whole(), Sampler::Linear)));
        let trace_set = DescriptorSet::new(device, &shaders::JELLY_TRACE_COMP, 3, &descriptors)?;
        Ok(Self { nodes, triangles, corners, photon_set, trace_set })
    }

    pub fn write(&mut self, frames: &mut Frames, surface: &DeformedSurface) {
        frames.write(&mut self.nodes, &surface.bvh.nodes);
        frames.write(&mut self.triangles, &surface.bvh.triangles);
        frames.write(&mut self.corners, &surface.corners);
    }
}
