//! Pipelines, with layouts taken from their shaders. `raster.rs` has the fixed state of those that draw.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::rc::Rc;

use anyhow::{Context, Result};
use ash::vk;

use super::descriptors::SetLayout;
use super::handle::Owned;
use super::{Descriptor, DescriptorSet, Device, Shader};

pub struct Pipeline {
    pub(super) raw: vk::Pipeline,
    pub(super) bind_point: vk::PipelineBindPoint,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) shaders: Vec<&'static Shader>,
    pub(super) push_bytes: usize,
    pub(super) set_layouts: Vec<Rc<SetLayout>>,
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
        // The flag lets a long dispatch be cut into parts that start at any workgroup.
        let flags = vk::PipelineCreateFlags::DISPATCH_BASE;
        let info = vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(*pipeline.layout);
        // SAFETY: the layout was made from this shader's own declarations.
        pipeline.adopt(unsafe { device.raw.create_compute_pipelines(device.pipeline_cache, &[info], None) })
    }

    /// Allocates and writes set `number`. `descriptors` names each of its bindings as the GLSL does, in order.
    pub fn set(&self, number: usize, descriptors: &[(&str, Descriptor)]) -> Result<DescriptorSet> {
        DescriptorSet::with_layout(self.set_layouts[number].clone(), number, descriptors)
    }

    pub(super) fn with_layout(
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

    pub(super) fn adopt(mut self, created: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>) -> Result<Self> {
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

pub(super) fn module(device: &Rc<Device>, shader: &Shader) -> Result<Owned<vk::ShaderModule>> {
    let words = ash::util::read_spv(&mut Cursor::new(shader.spirv))?;
    Owned::new(device, shader.name, &vk::ShaderModuleCreateInfo::default().code(&words))
}

pub(super) fn specialization(constants: &[u32]) -> vk::SpecializationInfo<'_> {
    const fn entry(id: u32) -> vk::SpecializationMapEntry {
        vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 }
    }
    static ENTRIES: [vk::SpecializationMapEntry; 6] = [entry(0), entry(1), entry(2), entry(3), entry(4), entry(5)];
    vk::SpecializationInfo::default().map_entries(&ENTRIES[..constants.len()]).data(bytemuck::cast_slice(constants))
}

pub(super) fn stage(
    module: &vk::ShaderModule,
    stage: vk::ShaderStageFlags,
) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(*module).name(c"main")
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let raw = self.raw;
        // SAFETY: retired objects are destroyed only after the fences of the frames that used them.
        self.layout.device.retire(move |device| unsafe { device.raw.destroy_pipeline(raw, None) });
    }
}
