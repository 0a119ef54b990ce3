//! Compiles pipelines on all cores. Making a [`super::Pipeline`] only starts that, and its first use waits for it.

use std::io::Cursor;
use std::num::NonZero;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

use anyhow::{Context, Result};
use ash::prelude::VkResult;
use ash::{ext, vk};

use super::constants::Resolved;
use super::descriptors::SetLayout;
use super::device::name_object;
use super::handle::Owned;
use super::{Device, Shader};
use crate::analysis::log::PipelineId;
use crate::compiler::{Driver, ShaderStage};

/// A driver's compiler recurses deeply, and expects the stack of a main thread.
const WORKER_STACK_BYTES: usize = 8 << 20;
/// The compiler may take 100 MB for a large shader, so only this many workers run.
const MAX_WORKERS: usize = 8;

/// The first thread to ask for the pipeline compiles it, and any other waits for that one. So the recording thread
/// never idles behind a queue of pipelines that it does not need yet.
type Job = Arc<LazyLock<VkResult<vk::Pipeline>, Box<dyn FnOnce() -> VkResult<vk::Pipeline> + Send>>>;

/// What `vkCreate*Pipelines` returns in ash.
pub(super) type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

/// The queue of the process's workers, of which there is one for each core.
static WORKERS: LazyLock<Sender<Job>> = LazyLock::new(|| {
    let (sender, receiver) = mpsc::channel::<Job>();
    let receiver = Arc::new(Mutex::new(receiver));
    for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(MAX_WORKERS) {
        let receiver = receiver.clone();
        let next_job = move || receiver.lock().ok()?.recv().ok();
        let work = move || {
            while let Some(job) = next_job() {
                LazyLock::force(&job);
            }
        };
        // Without a worker, each pipeline is compiled by its first use.
        let _ = thread::Builder::new().name("pipelines".into()).stack_size(WORKER_STACK_BYTES).spawn(work);
    }
    sender
});

/// Two pipelines with equal keys share one `VkPipeline`.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct CompilationKey {
    pub id: PipelineId,
    /// The shaders in force, since an edited one has the name of the one that it replaces.
    pub shaders: Vec<*const Shader>,
}

/// One shader with the values of its specialization constants.
pub(super) struct StageSource {
    pub shader: &'static Shader,
    pub constants: Vec<Resolved>,
}

/// What `vkCreate*Pipelines` needs besides the fixed-function state.
pub(super) struct CreateInputs<'a> {
    pub device: &'a ash::Device,
    pub cache: vk::PipelineCache,
    pub flags: vk::PipelineCreateFlags,
    pub layout: vk::PipelineLayout,
    pub stages: &'a [vk::PipelineShaderStageCreateInfo<'a>],
}

/// A `VkPipeline` that may still be compiling.
pub(super) struct Compilation {
    name: &'static str,
    job: Job,
    is_cancelled: Arc<AtomicBool>,
    /// This keeps the device alive too, for as long as a worker may use it.
    layout: Rc<Owned<vk::PipelineLayout>>,
    /// A pipeline is valid only while the layouts that it was made with are, and it may outlive its first owner.
    _set_layouts: Vec<Rc<SetLayout>>,
}

impl Compilation {
    /// Hands `create` to the workers.
    pub fn start(
        layout: Rc<Owned<vk::PipelineLayout>>,
        set_layouts: Vec<Rc<SetLayout>>,
        sources: Vec<StageSource>,
        create: impl FnOnce(CreateInputs) -> Created + Send + 'static,
    ) -> Self {
        let name = sources[0].shader.name;
        let compiler = Compiler::new(&layout.device, **layout);
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let sees_cancelling = is_cancelled.clone();
        let job: Job = Arc::new(LazyLock::new(Box::new(move || match sees_cancelling.load(Ordering::Relaxed) {
            true => Ok(vk::Pipeline::null()),
            false => compiler.compile(&sources, create),
        })));
        let _ = WORKERS.send(job.clone());
        Self { name, job, is_cancelled, layout, _set_layouts: set_layouts }
    }

    /// Waits for the pipeline.
    pub fn wait(&self) -> Result<vk::Pipeline> {
        (**self.job).with_context(|| format!("the driver cannot compile {}", self.name))
    }
}

impl Drop for Compilation {
    fn drop(&mut self) {
        // After this wait no worker uses the layout or the device.
        self.is_cancelled.store(true, Ordering::Relaxed);
        if let Ok(raw) = **self.job {
            // SAFETY: retired objects are destroyed only after the fences of the frames that used them.
            self.layout.device.retire(move |device| unsafe { device.raw.destroy_pipeline(raw, None) });
        }
    }
}

/// The handles that a worker needs. Vulkan lets any thread create objects, and a pipeline cache locks itself.
struct Compiler {
    device: ash::Device,
    debug: ext::debug_utils::Device,
    cache: vk::PipelineCache,
    flags: vk::PipelineCreateFlags,
    layout: vk::PipelineLayout,
    driver: Driver,
}

impl Compiler {
    fn new(device: &Device, layout: vk::PipelineLayout) -> Self {
        Self {
            device: device.raw.clone(),
            debug: device.debug.clone(),
            cache: device.pipeline_cache,
            flags: device.pipeline_flags,
            layout,
            driver: device.adapter.driver(),
        }
    }

    fn compile(&self, sources: &[StageSource], create: impl FnOnce(CreateInputs) -> Created) -> VkResult<vk::Pipeline> {
        let modules = sources.iter().map(|source| StageModule::new(self, source)).collect::<VkResult<Vec<_>>>()?;
        let specializations: Vec<_> = modules.iter().map(StageModule::specialization).collect();
        let stages: Vec<_> = modules.iter().zip(&specializations).map(|(module, values)| module.info(values)).collect();
        let Self { ref device, cache, flags, layout, .. } = *self;
        let raw =
            create(CreateInputs { device, cache, flags, layout, stages: &stages }).map_err(|(_, error)| error)?[0];
        name_object(&self.debug, raw, sources[0].shader.name);
        Ok(raw)
    }
}

/// A shader module with the values of its specialization constants, while a pipeline is being created.
struct StageModule<'a> {
    device: &'a ash::Device,
    module: vk::ShaderModule,
    stage: ShaderStage,
    entries: Vec<vk::SpecializationMapEntry>,
    values: Vec<u32>,
}

impl<'a> StageModule<'a> {
    fn new(compiler: &'a Compiler, StageSource { shader, constants }: &StageSource) -> VkResult<Self> {
        let spirv = shader.build_for(compiler.driver).spirv;
        let words = ash::util::read_spv(&mut Cursor::new(spirv)).expect("the shader compiler writes whole words");
        let device = &compiler.device;
        // SAFETY: the words are valid SPIR-V, and the compilation keeps the device alive.
        let module = unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) }?;
        name_object(&compiler.debug, module, shader.name);
        let entry = |(index, constant): (u32, &Resolved)| vk::SpecializationMapEntry {
            constant_id: constant.id,
            offset: index * size_of::<u32>() as u32,
            size: size_of::<u32>(),
        };
        Ok(Self {
            device,
            module,
            stage: shader.stage,
            entries: (0..).zip(constants).map(entry).collect(),
            values: constants.iter().map(|constant| constant.value).collect(),
        })
    }

    fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.entries).data(bytemuck::cast_slice(&self.values))
    }

    fn info<'b>(&self, specialization: &'b vk::SpecializationInfo<'b>) -> vk::PipelineShaderStageCreateInfo<'b> {
        let stage = match self.stage {
            ShaderStage::Compute => vk::ShaderStageFlags::COMPUTE,
            ShaderStage::Vertex => vk::ShaderStageFlags::VERTEX,
            ShaderStage::Fragment => vk::ShaderStageFlags::FRAGMENT,
        };
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(self.module)
            .name(c"main")
            .specialization_info(specialization)
    }
}

impl Drop for StageModule<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline needs its modules only while it is created.
        unsafe { self.device.destroy_shader_module(self.module, None) };
    }
}
