//! The fixed-function state of pipelines that draw triangles.

use std::rc::Rc;

use anyhow::Result;
use ash::vk;

use super::pipeline::{module, specialization, stage};
use super::{Compare, DEPTH_FORMAT, Device, Format, Pipeline, Shader};

pub struct Raster<'a> {
    pub vertex: &'static Shader,
    pub fragment: &'static Shader,
    pub targets: &'a [Format],
    pub merge: BlendDepthState,
    /// The format and size of each attribute of an interleaved vertex. Empty if the shader fetches its own.
    pub attributes: &'a [(Format, u32)],
    /// Specialization constants, for both shaders.
    pub constants: &'a [u32],
}

/// How a fragment joins what the targets hold.
#[derive(Clone, Copy)]
pub enum BlendDepthState {
    /// Premultiplied colour is blended over it.
    PremultipliedOver,
    /// The greater of the two stays.
    Max,
    /// If it is the nearest so far, it replaces them. [`super::RenderPass::cull`] must be called before drawing.
    Nearest,
    /// If it passes the depth test, it replaces one channel. [`super::RenderPass::cull`] must be called before drawing.
    OneChannel { compare: Compare, channel: u32 },
}

impl Pipeline {
    pub fn raster(device: &Rc<Device>, raster: &Raster) -> Result<Self> {
        let pipeline =
            Self::with_layout(device, vec![raster.vertex, raster.fragment], vk::PipelineBindPoint::GRAPHICS)?;
        let (vertex, fragment) = (module(device, raster.vertex)?, module(device, raster.fragment)?);
        let stages = [stage(&vertex, vk::ShaderStageFlags::VERTEX), stage(&fragment, vk::ShaderStageFlags::FRAGMENT)];
        let values = specialization(raster.constants);
        let stages = stages.map(|stage| stage.specialization_info(&values));

        let (mut attributes, mut stride) = (Vec::new(), 0);
        for (location, &(format, bytes)) in (0..).zip(raster.attributes) {
            attributes.push(vk::VertexInputAttributeDescription { location, binding: 0, format, offset: stride });
            stride += bytes;
        }
        let buffer = (stride > 0).then(|| vk::VertexInputBindingDescription::default().stride(stride));
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(buffer.as_slice())
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let mut depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(raster.targets);
        let mut dynamic = vec![vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
        let mut tested = |compare, mask| {
            depth = depth.depth_test_enable(true).depth_write_enable(true).depth_compare_op(compare);
            rendering = rendering.depth_attachment_format(DEPTH_FORMAT);
            dynamic.extend([vk::DynamicState::FRONT_FACE, vk::DynamicState::CULL_MODE]);
            vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask)
        };
        let target = match raster.merge {
            BlendDepthState::PremultipliedOver => vk::PipelineColorBlendAttachmentState::default()
                .blend_enable(true)
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .src_alpha_blend_factor(vk::BlendFactor::ONE)
                .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .color_write_mask(vk::ColorComponentFlags::RGBA),
            BlendDepthState::Max => vk::PipelineColorBlendAttachmentState::default()
                .blend_enable(true)
                .color_blend_op(vk::BlendOp::MAX)
                .color_write_mask(vk::ColorComponentFlags::R),
            BlendDepthState::Nearest => tested(Compare::GREATER, vk::ColorComponentFlags::RGBA),
            BlendDepthState::OneChannel { compare, channel } => {
                tested(compare, vk::ColorComponentFlags::from_raw(1 << channel))
            }
        };
        let targets = vec![target; raster.targets.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .depth_stencil_state(&depth)
            .dynamic_state(&dynamic)
            .layout(*pipeline.layout)
            .push_next(&mut rendering);
        // SAFETY: the layout was made from these shaders' own declarations, and all state outlives the call.
        pipeline.adopt(unsafe { device.raw.create_graphics_pipelines(device.pipeline_cache, &[info], None) })
    }
}
