//! Pipelines, with layouts taken from their shaders. `raster.rs` has the fixed state of those that draw.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::Cursor;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use ash::vk;

use super::constants::Resolved;
use super::descriptors::SetLayout;
use super::handle::Owned;
use super::{Constants, Descriptor, DescriptorSet, Device, Recipe, Shader};
use crate::analysis::log::PipelineId;
use crate::compiler::ShaderStage;

/// A compute or graphics pipeline, with its layout.
pub struct Pipeline {
    pub(super) raw: vk::Pipeline,
    pub(super) id: PipelineId,
    pub(super) bind_point: vk::PipelineBindPoint,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) shaders: Vec<&'static Shader>,
    pub(super) push_bytes: usize,
    pub(super) set_layouts: Vec<Rc<SetLayout>>,
    /// For a graphics pipeline, the formats of its colour attachments and then of its depth attachment.
    pub(super) attachment_formats: Vec<vk::Format>,
}

/// What `vkCreate*Pipelines` returns in ash.
type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Pipeline {
    /// Compiles a compute shader that has no specialization constants.
    pub fn compute(device: &Rc<Device>, shader: &'static Shader) -> Result<Self> {
        Self::specialized(device, shader, &Constants::default())
    }

    /// Compiles a compute shader with these values for its specialization constants.
    pub fn specialized(device: &Rc<Device>, shader: &'static Shader, constants: &Constants) -> Result<Self> {
        ensure!(shader.stage == ShaderStage::Compute, "{} is not a compute shader", shader.name);
        let recipe = Recipe::compute(shader, constants);
        let shader = device.shaders_in_force(&[shader])?[0];
        let pipeline = Self::with_layout(device, vec![shader], vk::PipelineBindPoint::COMPUTE)?;
        let stage = StageModule::new(device, shader, &constants.resolve(&[shader])[0])?;
        let specialization = stage.specialization();
        // The flag lets a long dispatch be cut into parts that start at any workgroup.
        let info = vk::ComputePipelineCreateInfo::default()
            .flags(vk::PipelineCreateFlags::DISPATCH_BASE | device.pipeline_flags)
            .stage(stage.info(vk::ShaderStageFlags::COMPUTE, &specialization))
            .layout(*pipeline.layout);
        // SAFETY: the layout was made from this shader's own declarations.
        pipeline.adopt(recipe, unsafe { device.raw.create_compute_pipelines(device.pipeline_cache, &[info], None) })
    }

    /// Its compute shader, or its vertex shader.
    pub fn shader(&self) -> &'static Shader {
        self.shaders[0]
    }

    /// Allocates and writes set `number`. `descriptors` names each of its bindings as the GLSL does.
    pub fn set(&self, number: usize, descriptors: &[(&str, Descriptor)]) -> Result<DescriptorSet> {
        DescriptorSet::with_layout(self.set_layouts[number].clone(), number, descriptors)
    }

    /// Makes the layouts. The pipeline itself follows in [`Self::adopt`].
    pub(super) fn with_layout(
        device: &Rc<Device>,
        shaders: Vec<&'static Shader>,
        bind_point: vk::PipelineBindPoint,
    ) -> Result<Self> {
        let bindings = shaders.iter().flat_map(|shader| shader.bindings);
        let set_count = bindings.map(|binding| binding.set + 1).max().unwrap_or(0);
        let mut set_layouts = Vec::new();
        for set in 0..set_count {
            set_layouts.push(Rc::new(SetLayout::new(device, &shaders, set)?));
        }
        let raw_layouts: Vec<_> = set_layouts.iter().map(|layout| *layout.raw).collect();

        let push_bytes = shaders.iter().map(|shader| shader.push_bytes).max().unwrap_or(0);
        let push_range = vk::PushConstantRange::default().stage_flags(push_stages(bind_point)).size(push_bytes as u32);
        let push_ranges = if push_bytes > 0 { &[push_range][..] } else { &[] };
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&raw_layouts).push_constant_ranges(push_ranges);
        let layout = Owned::new(device, shaders[0].name, &info)?;
        Ok(Self {
            raw: vk::Pipeline::null(),
            id: PipelineId::default(),
            bind_point,
            layout,
            shaders,
            push_bytes,
            set_layouts,
            attachment_formats: Vec::new(),
        })
    }

    pub(super) fn adopt(mut self, recipe: Recipe, created: Created) -> Result<Self> {
        let name = self.shaders[0].name;
        self.raw = created.map_err(|(_, error)| error).with_context(|| format!("the driver cannot compile {name}"))?[0];
        let device = &self.layout.device;
        device.name(self.raw, name);
        device.pipelines_made.update(|count| count + 1);
        self.id = recipe.id;
        device.recipes.borrow_mut().insert(recipe.id, recipe);
        Ok(self)
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let raw = self.raw;
        // SAFETY: retired objects are destroyed only after the fences of the frames that used them.
        self.layout.device.retire(move |device| unsafe { device.raw.destroy_pipeline(raw, None) });
    }
}

/// The specializations of one compute shader, each compiled when it is first wanted.
pub struct Variants {
    device: Rc<Device>,
    shader: &'static Shader,
    compiled: BTreeMap<Vec<Resolved>, Pipeline>,
}

impl Variants {
    /// Compiles nothing yet.
    pub fn new(device: &Rc<Device>, shader: &'static Shader) -> Self {
        Self { device: device.clone(), shader, compiled: BTreeMap::new() }
    }

    /// The pipeline with these values for the shader's specialization constants.
    pub fn get(&mut self, constants: &Constants) -> Result<&Pipeline> {
        Ok(match self.compiled.entry(constants.resolve(&[self.shader]).remove(0)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Pipeline::specialized(&self.device, self.shader, constants)?),
        })
    }
}

/// A shader module with the values of its specialization constants, while a pipeline is being created.
pub(super) struct StageModule {
    module: Owned<vk::ShaderModule>,
    entries: Vec<vk::SpecializationMapEntry>,
    values: Vec<u32>,
}

impl StageModule {
    pub fn new(device: &Rc<Device>, shader: &Shader, constants: &[Resolved]) -> Result<Self> {
        let spirv = shader.cpu_driver_spirv.filter(|_| device.adapter.is_cpu()).unwrap_or(shader.spirv);
        let words = ash::util::read_spv(&mut Cursor::new(spirv))?;
        let entry = |(index, constant): (u32, &Resolved)| vk::SpecializationMapEntry {
            constant_id: constant.id,
            offset: index * size_of::<u32>() as u32,
            size: size_of::<u32>(),
        };
        Ok(Self {
            module: Owned::new(device, shader.name, &vk::ShaderModuleCreateInfo::default().code(&words))?,
            entries: (0..).zip(constants).map(entry).collect(),
            values: constants.iter().map(|constant| constant.value).collect(),
        })
    }

    pub fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.entries).data(bytemuck::cast_slice(&self.values))
    }

    pub fn info<'a>(
        &self,
        stage: vk::ShaderStageFlags,
        specialization: &'a vk::SpecializationInfo<'a>,
    ) -> vk::PipelineShaderStageCreateInfo<'a> {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(*self.module)
            .name(c"main")
            .specialization_info(specialization)
    }
}

pub(super) fn push_stages(bind_point: vk::PipelineBindPoint) -> vk::ShaderStageFlags {
    match bind_point {
        vk::PipelineBindPoint::COMPUTE => vk::ShaderStageFlags::COMPUTE,
        _ => vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT,
    }
}
