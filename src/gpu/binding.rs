//! A pipeline together with the descriptor sets and the push constants that it runs with.

use ash::vk;
use bytemuck::NoUninit;

use super::barrier::Subject;
use super::pipeline::push_stages;
use super::{DescriptorSet, Pipeline};
use crate::analysis::contents::Elements;
use crate::analysis::log::{PipelineId, ResourceAccess, Usage};

/// A resource that a command uses: its entry in the frame log, and its handle.
#[derive(Clone)]
pub(super) struct Operand {
    pub access: ResourceAccess,
    pub subject: Subject,
}

/// All that is bound before a dispatch or a draw. A pass that is cut binds it again in each command buffer.
pub(super) struct BoundPipeline {
    pipeline: vk::Pipeline,
    bind_point: vk::PipelineBindPoint,
    layout: vk::PipelineLayout,
    sets: Vec<BoundSet>,
    push_constants: Vec<u8>,
    /// What the shaders read and write through the sets.
    pub operands: Vec<Operand>,
    /// What the log calls the pipeline.
    pub id: PipelineId,
    /// The names of the shaders.
    pub shaders: Vec<&'static str>,
}

struct BoundSet {
    number: u32,
    raw: vk::DescriptorSet,
}

impl BoundPipeline {
    /// Panics if a set or the push constants do not have the shape that the shaders declare.
    pub fn new(pipeline: &Pipeline, sets: &[&DescriptorSet], push: &impl NoUninit) -> Self {
        let name = pipeline.shaders[0].name;
        let push_constants = bytemuck::bytes_of(push).to_vec();
        assert_eq!(push_constants.len(), pipeline.push_bytes, "push constants of {name}");
        for set in sets {
            let fits = pipeline.set_layouts.get(set.number).is_some_and(|layout| layout.matches(&set.layout));
            assert!(fits, "{name} declares another set {} than {:?}", set.number, set.layout.names());
        }

        let mut operands = Vec::new();
        for shader in &pipeline.shaders {
            for binding in shader.bindings.iter().filter(|binding| !binding.access().is_empty()) {
                let set = sets.iter().find(|set| set.number == binding.set);
                let set = set.unwrap_or_else(|| panic!("{} needs set {}", shader.name, binding.set));
                let written = set.descriptor_at(binding);
                let usage = Usage { stage: shader.pipeline_stage(), access: binding.access(), layout: written.layout };
                let mut access = ResourceAccess::new(binding.name, &written.region, usage);
                access.is_placeholder = written.is_placeholder;
                access.elements = binding.element.map(Elements::Declared).or(written.texels.map(Elements::Texels));
                operands.push(Operand { access, subject: written.subject.clone() });
            }
        }
        Self {
            pipeline: compiled(pipeline),
            bind_point: pipeline.bind_point,
            layout: **pipeline.layout,
            sets: sets.iter().map(|set| BoundSet { number: set.number as u32, raw: set.raw }).collect(),
            push_constants,
            operands,
            id: pipeline.id,
            shaders: pipeline.shaders.iter().map(|shader| shader.name).collect(),
        }
    }

    pub fn accesses(&self) -> impl Iterator<Item = ResourceAccess> {
        self.operands.iter().map(|operand| operand.access.clone())
    }

    /// # Safety
    /// `commands` must be recording, in the frame in which `self` was made.
    pub unsafe fn bind(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        // SAFETY: `new` checked the shapes of the sets and the constants, and what is dropped outlives its frame.
        unsafe {
            device.cmd_bind_pipeline(commands, self.bind_point, self.pipeline);
            for set in &self.sets {
                device.cmd_bind_descriptor_sets(commands, self.bind_point, self.layout, set.number, &[set.raw], &[]);
            }
            if !self.push_constants.is_empty() {
                device.cmd_push_constants(commands, self.layout, push_stages(self.bind_point), 0, &self.push_constants);
            }
        }
    }
}

/// Waits for a pipeline to be compiled. The handle is null in a rehearsal and after a failure, when no pass is issued.
fn compiled(pipeline: &Pipeline) -> vk::Pipeline {
    let device = &pipeline.layout.device;
    if device.is_rehearsing() {
        return vk::Pipeline::null();
    }
    pipeline.compilation.wait().unwrap_or_else(|failure| {
        device.compile_failure.set(Some(failure));
        vk::Pipeline::null()
    })
}
