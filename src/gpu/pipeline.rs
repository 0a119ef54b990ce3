//! Pipelines, with layouts taken from their shaders. `raster.rs` has the fixed state of those that draw.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use anyhow::{Result, ensure};
use ash::vk;
use glam::UVec2;

use super::compilation::{Compilation, CompilationKey, CreateInputs, Created, StageSource};
use super::constants::Resolved;
use super::descriptors::SetLayout;
use super::handle::Owned;
use super::{Constants, Descriptor, DescriptorSet, Device, Recipe, Shader};
use crate::analysis::log::PipelineId;
use crate::compiler::ShaderStage;

/// A compute or graphics pipeline, with its layout. It compiles in the background, and its first use waits for that.
pub struct Pipeline {
    pub(super) compilation: Rc<Compilation>,
    pub(super) id: PipelineId,
    pub(super) bind_point: vk::PipelineBindPoint,
    pub(super) layout: Rc<Owned<vk::PipelineLayout>>,
    pub(super) shaders: Vec<&'static Shader>,
    /// The size of a workgroup, in the build of its shader that this device has.
    pub(crate) workgroup: UVec2,
    pub(super) push_bytes: usize,
    pub(super) set_layouts: Vec<Rc<SetLayout>>,
    /// For a graphics pipeline, the formats of its colour attachments and then of its depth attachment.
    pub(super) attachment_formats: Vec<vk::Format>,
}

impl Pipeline {
    /// Compiles a compute shader that has no specialization constants.
    pub fn compute(device: &Rc<Device>, shader: &'static Shader) -> Result<Self> {
        Self::specialized(device, shader, &Constants::default())
    }

    /// Compiles a compute shader with these values for its specialization constants.
    pub fn specialized(device: &Rc<Device>, shader: &'static Shader, constants: &Constants) -> Result<Self> {
        ensure!(shader.stage == ShaderStage::Compute, "{} is not a compute shader", shader.name);
        Self::start(device, Recipe::compute(shader, constants), vk::PipelineBindPoint::COMPUTE, |inputs| {
            // The flag lets a long dispatch be cut into parts that start at any workgroup.
            let info = vk::ComputePipelineCreateInfo::default()
                .flags(vk::PipelineCreateFlags::DISPATCH_BASE | inputs.flags)
                .stage(inputs.stages[0])
                .layout(inputs.layout);
            // SAFETY: the layout was made from this shader's own declarations.
            unsafe { inputs.device.create_compute_pipelines(inputs.cache, &[info], None) }
        })
    }

    /// Its compute shader, or its vertex shader.
    pub fn shader(&self) -> &'static Shader {
        self.shaders[0]
    }

    /// Allocates and writes set `number`. `descriptors` names each of its bindings as the GLSL does.
    pub fn set(&self, number: usize, descriptors: &[(&str, Descriptor)]) -> Result<DescriptorSet> {
        DescriptorSet::with_layout(self.set_layouts[number].clone(), number, descriptors)
    }

    /// Makes the layouts, and has a worker call `create`, unless an equal pipeline is alive.
    pub(super) fn start(
        device: &Rc<Device>,
        recipe: Recipe,
        bind_point: vk::PipelineBindPoint,
        create: impl FnOnce(CreateInputs) -> Created + Send + 'static,
    ) -> Result<Self> {
        let shaders = device.shaders_in_force(&recipe.shaders)?;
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
        let layout = Rc::new(Owned::<vk::PipelineLayout>::new(device, shaders[0].name, &info)?);

        let id = recipe.id;
        let key = CompilationKey { id, shaders: shaders.iter().map(|&shader| std::ptr::from_ref(shader)).collect() };
        let mut compilations = device.compilations.borrow_mut();
        let compilation = compilations.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let stages = shaders.iter().zip(recipe.constants.resolve(&shaders));
            let sources = stages.map(|(shader, constants)| StageSource { shader, constants }).collect();
            device.pipelines_made.update(|count| count + 1);
            Rc::new(Compilation::start(layout.clone(), set_layouts.clone(), sources, create))
        });
        compilations.insert(key, Rc::downgrade(&compilation));
        if let Some(rehearsal) = &mut *device.rehearsal.borrow_mut() {
            rehearsal.compilations.push(compilation.clone());
        }
        device.recipes.borrow_mut().insert(id, recipe);
        Ok(Self {
            compilation,
            id,
            bind_point,
            layout,
            workgroup: shaders[0].build_for(device.adapter.driver()).workgroup.into(),
            shaders,
            push_bytes,
            set_layouts,
            attachment_formats: Vec::new(),
        })
    }
}

/// Keeps pipelines alive. Whoever makes an equal one later gets it without another compilation.
#[derive(Default)]
pub(crate) struct KeptPipelines {
    compilations: Vec<Rc<Compilation>>,
}

impl KeptPipelines {
    /// All that are alive on a device.
    pub fn all_of(device: &Device) -> Self {
        Self { compilations: device.compilations.borrow().values().filter_map(Weak::upgrade).collect() }
    }
}

/// The specializations of one compute shader, each made when it is first wanted. The renderer rehearses its frames
/// beforehand, so that no real frame is the first to want one.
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
        let key = constants.resolve(&[self.shader]).remove(0);
        if !self.compiled.contains_key(&key) {
            self.compiled.insert(key.clone(), Pipeline::specialized(&self.device, self.shader, constants)?);
            for alternative in constants.alternatives() {
                self.get(&alternative)?;
            }
        }
        Ok(&self.compiled[&key])
    }
}

pub(super) fn push_stages(bind_point: vk::PipelineBindPoint) -> vk::ShaderStageFlags {
    match bind_point {
        vk::PipelineBindPoint::COMPUTE => vk::ShaderStageFlags::COMPUTE,
        _ => vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT,
    }
}
