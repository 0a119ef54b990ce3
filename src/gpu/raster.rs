//! The fixed-function state of pipelines that draw triangles.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::vk;

use super::compilation::{CreateInputs, Created};
use super::run_time::check_stages;
use super::{Compare, Constants, DEPTH_FORMAT, Device, Format, Pipeline, Recipe, Shader};
use crate::compiler::ShaderStage;

/// The description of a graphics pipeline.
pub struct Raster<'a> {
    /// The vertex shader.
    pub vertex: &'static Shader,
    /// The fragment shader. A pass that writes only depth needs none.
    pub fragment: Option<&'static Shader>,
    /// The formats of the colour attachments.
    pub targets: &'a [Format],
    /// How a fragment joins what the attachments hold.
    pub state: BlendDepthState,
    /// What the input assembler fetches.
    pub vertices: VertexLayout,
    /// The specialization constants of both shaders.
    pub constants: &'a Constants,
}

impl Raster<'_> {
    /// Refuses shaders that do not fit each other or the vertices.
    fn check_shaders(&self) -> Result<()> {
        let vertex = self.vertex;
        ensure!(vertex.stage == ShaderStage::Vertex, "{} is not a vertex shader", vertex.name);
        for input in vertex.inputs {
            let is_fetched = (input.location as usize) < self.vertices.attributes.len();
            ensure!(is_fetched, "{} reads `{}`, for which the vertices have no attribute", vertex.name, input.name);
        }
        let mut shaders = vec![vertex];
        if let Some(fragment) = self.fragment {
            ensure!(fragment.stage == ShaderStage::Fragment, "{} is not a fragment shader", fragment.name);
            shaders.push(fragment);
        }
        check_stages(&shaders)
    }
}

/// The attributes of an interleaved vertex.
#[derive(Clone, Copy, Debug)]
pub struct VertexLayout {
    /// The bytes from one vertex to the next.
    pub stride: usize,
    /// In the order of their locations.
    pub attributes: &'static [VertexAttribute],
}

impl VertexLayout {
    /// For a vertex shader that makes or fetches its own vertices.
    pub const NONE: Self = Self { stride: 0, attributes: &[] };
}

/// One input of a vertex shader.
#[derive(Clone, Copy, Debug)]
pub struct VertexAttribute {
    /// Its format in the vertex buffer.
    pub format: Format,
    /// Its offset in a vertex, in bytes.
    pub offset: usize,
}

/// The blend state and the depth state of a pipeline. Those that test depth take their culling from
/// [`super::RenderPass::cull`], which must be called before they draw.
#[derive(Clone, Copy, Debug)]
pub enum BlendDepthState {
    /// Each fragment replaces what the attachment holds.
    Replace,
    /// Premultiplied colour is blended over the attachment.
    PremultipliedOver,
    /// Each fragment is added to what the attachment holds.
    Add,
    /// In each channel, the greater of the two values stays.
    Max,
    /// The nearest fragment stays. Depth is reversed, so that is the greatest.
    Nearest,
}

impl BlendDepthState {
    fn depth_test(self) -> Option<Compare> {
        match self {
            Self::Replace | Self::PremultipliedOver | Self::Add | Self::Max => None,
            Self::Nearest => Some(Compare::GREATER),
        }
    }

    fn blend(self) -> vk::PipelineColorBlendAttachmentState {
        let state = vk::PipelineColorBlendAttachmentState::default();
        match self {
            Self::PremultipliedOver => state
                .blend_enable(true)
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .src_alpha_blend_factor(vk::BlendFactor::ONE)
                .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .color_write_mask(vk::ColorComponentFlags::RGBA),
            Self::Add => state
                .blend_enable(true)
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .dst_color_blend_factor(vk::BlendFactor::ONE)
                .src_alpha_blend_factor(vk::BlendFactor::ONE)
                .dst_alpha_blend_factor(vk::BlendFactor::ONE)
                .color_write_mask(vk::ColorComponentFlags::RGBA),
            Self::Max => state
                .blend_enable(true)
                .color_blend_op(vk::BlendOp::MAX)
                .alpha_blend_op(vk::BlendOp::MAX)
                .color_write_mask(vk::ColorComponentFlags::RGBA),
            Self::Replace | Self::Nearest => state.color_write_mask(vk::ColorComponentFlags::RGBA),
        }
    }
}

impl Pipeline {
    /// Compiles a graphics pipeline for dynamic rendering.
    pub fn raster(device: &Rc<Device>, raster: &Raster) -> Result<Self> {
        raster.check_shaders()?;
        let state = FixedState { targets: raster.targets.to_vec(), state: raster.state, vertices: raster.vertices };
        let create = move |inputs: CreateInputs| state.create(inputs);
        let mut pipeline = Self::start(device, Recipe::raster(raster), vk::PipelineBindPoint::GRAPHICS, create)?;
        pipeline.attachment_formats = raster.targets.to_vec();
        if raster.state.depth_test().is_some() {
            pipeline.attachment_formats.push(DEPTH_FORMAT);
        }
        Ok(pipeline)
    }
}

/// The part of a [`Raster`] that goes to the thread which compiles it.
struct FixedState {
    targets: Vec<Format>,
    state: BlendDepthState,
    vertices: VertexLayout,
}

impl FixedState {
    fn create(&self, inputs: CreateInputs) -> Created {
        let attribute = |(location, &VertexAttribute { format, offset }): (u32, _)| {
            vk::VertexInputAttributeDescription { location, binding: 0, format, offset: offset as u32 }
        };
        let attributes: Vec<_> = (0..).zip(self.vertices.attributes).map(attribute).collect();
        let buffer = vk::VertexInputBindingDescription::default().stride(self.vertices.stride as u32);
        let buffers = if attributes.is_empty() { &[] } else { &[buffer][..] };
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let blends = vec![self.state.blend(); self.targets.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

        let mut depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&self.targets);
        let mut dynamic = vec![vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
        if let Some(compare) = self.state.depth_test() {
            depth = depth.depth_test_enable(true).depth_write_enable(true).depth_compare_op(compare);
            rendering = rendering.depth_attachment_format(DEPTH_FORMAT);
            dynamic.extend([vk::DynamicState::FRONT_FACE, vk::DynamicState::CULL_MODE]);
        }
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);

        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(inputs.flags)
            .stages(inputs.stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .depth_stencil_state(&depth)
            .dynamic_state(&dynamic)
            .layout(inputs.layout)
            .push_next(&mut rendering);
        // SAFETY: the layout was made from these shaders' own declarations, and all state outlives the call.
        unsafe { inputs.device.create_graphics_pipelines(inputs.cache, &[info], None) }
    }
}
