//! Asks a driver what it compiles a pipeline into, by `VK_KHR_pipeline_executable_properties`.
//!
//! A driver keeps those statistics only for a pipeline that is created with a flag, which may slow its compiler and its
//! cache. So the pipelines that draw never have it. They are made once more, on a device that is opened for this alone.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::{khr, vk};

use super::{Adapter, Device, Recipe};
use crate::analysis::shader_cost::ShaderCost;

/// A device that compiles pipelines to tell what they cost, and runs nothing.
pub(crate) struct DriverCompiler {
    device: Rc<Device>,
    functions: khr::pipeline_executable_properties::Device,
}

impl DriverCompiler {
    /// Opens the device that `wanted` names, or else the physical device of `drawing`, for the same GLSL as that one.
    pub fn open(drawing: &Device, wanted: Option<&str>) -> Result<Self> {
        let adapter = match wanted {
            Some(_) => Adapter::best(&Adapter::all(&drawing.instance, None)?, wanted)?.clone(),
            None => drawing.adapter.clone(),
        };
        ensure!(
            adapter.reports_shader_costs(),
            "{} lacks VK_KHR_pipeline_executable_properties. Name another device with --compiler",
            adapter.name
        );
        let device = Device::for_statistics(drawing.instance.clone(), adapter)?;
        device.set_shader_sources(drawing.shader_sources())?;
        let functions = khr::pipeline_executable_properties::Device::new(&device.instance.raw, &device.raw);
        Ok(Self { device, functions })
    }

    /// The name of the device and of its driver.
    pub fn name(&self) -> String {
        format!("{}, {}", self.device.adapter.name, self.device.adapter.driver)
    }

    /// Compiles a pipeline, and returns the cost of each program that the driver makes of it.
    pub fn costs(&self, recipe: &Recipe) -> Result<Vec<ShaderCost>> {
        let pipeline = (recipe.make)(&self.device)?;
        let raw = pipeline.compilation.wait()?;
        let info = vk::PipelineInfoKHR::default().pipeline(raw);
        // SAFETY: the pipeline is alive, and its device has the feature.
        let executables = unsafe { self.functions.get_pipeline_executable_properties(&info) }?;
        let mut costs = Vec::new();
        for (number, executable) in (0..).zip(executables) {
            let index = usize::from(executable.stages.contains(vk::ShaderStageFlags::FRAGMENT));
            // A driver may add a fragment shader of its own to a pipeline that has none.
            let Some(shader) = recipe.shaders.get(index) else { continue };
            let info = vk::PipelineExecutableInfoKHR::default().pipeline(raw).executable_index(number);
            // SAFETY: every pipeline of this device is created with `CAPTURE_STATISTICS`, and this one has this index.
            let statistics = unsafe { self.functions.get_pipeline_executable_statistics(&info) }?;
            costs.push(ShaderCost::new(shader.name, recipe.variant(index), by_name(&statistics)));
        }
        Ok(costs)
    }
}

fn by_name(statistics: &[vk::PipelineExecutableStatisticKHR]) -> BTreeMap<String, f64> {
    let mut values = BTreeMap::new();
    for statistic in statistics {
        // SAFETY: the format says which member of the union the driver has written.
        let value = unsafe {
            match statistic.format {
                vk::PipelineExecutableStatisticFormatKHR::BOOL32 => statistic.value.b32.into(),
                vk::PipelineExecutableStatisticFormatKHR::INT64 => statistic.value.i64 as f64,
                vk::PipelineExecutableStatisticFormatKHR::UINT64 => statistic.value.u64 as f64,
                vk::PipelineExecutableStatisticFormatKHR::FLOAT64 => statistic.value.f64,
                _ => continue,
            }
        };
        // JSON has no number that is not finite.
        if value.is_finite() {
            values.insert(statistic.name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(), value);
        }
    }
    values
}
