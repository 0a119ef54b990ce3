//! Compiles the built-in shaders, and holds each to the limits that Vulkan 1.3 guarantees.

use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use crate::compiler::{self, Driver, Limit, Need, Shader, ShaderStage, SourceFile};

/// Compiles those of the files that are shaders, on all cores. The order of the result is that of the files.
pub fn compile_all(files: &[String]) -> Result<Vec<Shader>> {
    let names: Vec<_> = files.iter().filter(|name| ShaderStage::of_file(name).is_some()).collect();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for share in names.chunks(names.len().div_ceil(cores)) {
            workers.push(scope.spawn(|| share.iter().map(|name| compile(name)).collect::<Vec<_>>()));
        }
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

/// Compiles a shader for a GPU, and adds the build for a CPU driver if that is another.
fn compile(name: &str) -> Result<Shader> {
    let for_gpu = compiler::compile(read(name)?, Driver::Gpu, &read)?;
    let for_cpu = compiler::compile(read(name)?, Driver::Cpu, &read)?;
    for &Need { limit, amount } in for_gpu.needs {
        let allowed = allowed(limit);
        ensure!(amount <= allowed, "glsl/{name} needs {} to be {amount}, and may ask for only {allowed}", limit.name());
    }
    let cpu_driver_build = compiler::has_other_code(&for_gpu, &for_cpu).then_some(for_cpu.build);
    Ok(Shader { cpu_driver_build, ..for_gpu })
}

/// Every include is named from the top of `glsl/`, whichever file it is in.
fn read(name: &str) -> Result<SourceFile> {
    let path = format!("glsl/{name}");
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
    Ok(SourceFile { name: name.into(), path, text })
}

/// The most that a built-in shader may ask for. All but two are from the specification's table "Required Limits".
fn allowed(limit: Limit) -> u32 {
    match limit {
        Limit::Sets | Limit::StorageImages => 4,
        // Vulkan 1.3 guarantees 16. Texel buffers count too, and a shader that traces rays reads six of those.
        Limit::SampledImages => 32,
        Limit::UniformBuffers => 12,
        Limit::Samplers => 16,
        Limit::WorkgroupDepth => 64,
        Limit::Invocations | Limit::WorkgroupWidth | Limit::WorkgroupHeight | Limit::PushBytes => 128,
        Limit::SharedBytes | Limit::UniformBytes => 16_384,
        // Vulkan guarantees 4, and the particles' interpolation alone reads two states of
        // two buffers each and writes a fifth. A device with too few is refused when the program starts.
        Limit::StorageBuffers => 8,
    }
}
