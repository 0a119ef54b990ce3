//! Compute and graphics pipelines, with layouts taken from their shaders.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result};
use ash::vk;

use super::descriptors::SetLayout;
use super::handle::Owned;
use super::{Descriptor, DescriptorSet, Device, Format, Shader};
use crate::analysis::log::{Touch, Usage};

/// Draws triangles into one colour attachment, blending premultiplied colour over it and adding up alpha.
pub struct Raster<'a> {
    pub vertex: &'static Shader,
    pub fragment: &'static Shader,
    pub target: Format,
    /// The format and size of each attribute of an interleaved vertex. Empty if the shader fetches its own.
    pub attributes: &'a [(Format, u32)],
    /// Specialization constants, for both shaders.
    pub constants: &'a [u32],
}

pub struct Pipeline {
    pub(super) raw: vk::Pipeline,
    pub(super) bind_point: vk::PipelineBindPoint,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) shaders: Vec<&'static Shader>,
    pub(super) push_bytes: usize,
    set_layouts: Vec<Rc<SetLayout>>,
}

impl Pipeline {
    pub fn compute(device: &Rc<Device>, shader: &'static Shader) -> Result<Self> {
        Self::specialized(device, shader, &[])
    }

    /// `constants[i]` is the value of the specialization constant with `constant_id = i`.
    pub fn specialized(device: &Rc<Device>, shader: &'static Shader, constants: &[u32]) -> Result<Self> {
        let pipeline = Self::with_layout(device, vec![shader], vk::PipelineBindPoint::COMPUTE)?;
        let module = module(device, shader)?;
        let values = specialization(constants);
        let stage = stage(&module, vk::ShaderStageFlags::COMPUTE).specialization_info(&values);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*pipeline.layout);
        // SAFETY: the layout was made from this shader's own declarations.
        pipeline.adopt(unsafe { device.raw.create_compute_pipelines(device.pipeline_cache, &[info], None) })
    }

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
        let over = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE)
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&over);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let formats = [raster.target];
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(*pipeline.layout)
            .push_next(&mut rendering);
        // SAFETY: the layout was made from these shaders' own declarations, and all state outlives the call.
        pipeline.adopt(unsafe { device.raw.create_graphics_pipelines(device.pipeline_cache, &[info], None) })
    }

    /// Allocates and writes set `number`. `descriptors` names each of its bindings as the GLSL does, in order.
    pub fn set(&self, number: usize, descriptors: &[(&str, Descriptor)]) -> Result<DescriptorSet> {
        DescriptorSet::with_layout(self.set_layouts[number].clone(), number, descriptors)
    }

    /// What the shaders read and write through these sets.
    pub(super) fn touches<'a>(&'a self, sets: &'a [&DescriptorSet]) -> impl Iterator<Item = Touch> + 'a {
        self.shaders.iter().flat_map(move |shader| {
            shader.bindings.iter().filter(|binding| !binding.access.is_empty()).map(move |binding| {
                let set = sets.iter().find(|set| set.number == binding.set);
                let set = set.unwrap_or_else(|| panic!("{} needs set {}", shader.name, binding.set));
                let (region, layout) = set.target_of(binding);
                Touch {
                    role: binding.name,
                    region,
                    usage: Usage { stage: shader.stage, access: binding.access, layout },
                }
            })
        })
    }

    fn with_layout(
        device: &Rc<Device>,
        shaders: Vec<&'static Shader>,
        bind_point: vk::PipelineBindPoint,
    ) -> Result<Self> {
        let sets = shaders.iter().flat_map(|shader| shader.bindings).map(|binding| binding.set + 1).max().unwrap_or(0);
        let set_layouts =
            (0..sets).map(|set| SetLayout::new(device, &shaders, set).map(Rc::new)).collect::<Result<Vec<_>>>()?;
        let raw_layouts: Vec<_> = set_layouts.iter().map(|layout| *layout.raw).collect();
        let push_bytes = shaders.iter().map(|shader| shader.push_bytes).max().unwrap_or(0);
        let push = (push_bytes > 0)
            .then(|| vk::PushConstantRange::default().stage_flags(push_stages(bind_point)).size(push_bytes as u32));
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&raw_layouts).push_constant_ranges(push.as_slice());
        let layout = Owned::new(device, shaders[0].name, &info)?;
        Ok(Self { raw: vk::Pipeline::null(), bind_point, layout, shaders, push_bytes, set_layouts })
    }

    fn adopt(mut self, created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> Result<Self> {
        let name = self.shaders[0].name;
        self.raw = created.map_err(|(_, error)| error).with_context(|| format!("the driver cannot compile {name}"))?[0];
        self.layout.device.name(self.raw, name);
        Ok(self)
    }
}

/// The specializations of one compute shader, each compiled when it is first wanted.
pub struct Variants {
    device: Rc<Device>,
    shader: &'static Shader,
    compiled: BTreeMap<Vec<u32>, Pipeline>,
}

impl Variants {
    pub fn new(device: &Rc<Device>, shader: &'static Shader) -> Self {
        Self { device: device.clone(), shader, compiled: BTreeMap::new() }
    }

    pub fn get(&mut self, constants: &[u32]) -> Result<&Pipeline> {
        if !self.compiled.contains_key(constants) {
            self.compiled.insert(constants.into(), Pipeline::specialized(&self.device, self.shader, constants)?);
        }
        Ok(&self.compiled[constants])
    }
}

pub(super) fn push_stages(bind_point: vk::PipelineBindPoint) -> vk::ShaderStageFlags {
    match bind_point {
        vk::PipelineBindPoint::COMPUTE => vk::ShaderStageFlags::COMPUTE,
        _ => vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT,
    }
}

fn module(device: &Rc<Device>, shader: &Shader) -> Result<Owned<vk::ShaderModule>> {
    Owned::new(device, shader.name, &vk::ShaderModuleCreateInfo::default().code(shader.words))
}

fn specialization(constants: &[u32]) -> vk::SpecializationInfo<'_> {
    const fn entry(id: u32) -> vk::SpecializationMapEntry {
        vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 }
    }
    static ENTRIES: [vk::SpecializationMapEntry; 4] = [entry(0), entry(1), entry(2), entry(3)];
    vk::SpecializationInfo::default().map_entries(&ENTRIES[..constants.len()]).data(bytemuck::cast_slice(constants))
}

fn stage(module: &vk::ShaderModule, stage: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(*module).name(c"main")
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let raw = self.raw;
        // SAFETY: retired objects are destroyed only after the fences of the frames that used them.
        self.layout.device.retire(move |device| unsafe { device.raw.destroy_pipeline(raw, None) });
    }
}
