//! Compiles `glsl/` to SPIR-V, generates the host side of each shader's interface, and embeds `effects/`.

#[path = "tools/build/blocks.rs"]
mod blocks;
#[path = "tools/build/glsl.rs"]
mod glsl;
#[path = "tools/build/limits.rs"]
mod limits;
#[path = "tools/build/shaders.rs"]
mod shaders;
#[path = "tools/build/spirv.rs"]
mod spirv;

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use blocks::Blocks;
use limits::Needs;
use shaders::CompiledShader;

fn main() {
    println!("cargo::rerun-if-changed=glsl");
    println!("cargo::rerun-if-changed=effects");
    let out = PathBuf::from(env::var("OUT_DIR").unwrap());

    let mut blocks = Blocks::default();
    let mut needs = Needs::default();
    let mut statics = String::new();
    for shader in compile_all() {
        statics += &shader.to_rust(&out);
        needs.include(&shader.name, &shader.needs());
        blocks.collect(&shader.declared);
    }
    fs::write(out.join("shaders.rs"), statics).unwrap();
    fs::write(out.join("blocks.rs"), blocks.to_rust()).unwrap();
    fs::write(out.join("limits.rs"), needs.to_rust()).unwrap();
    fs::write(out.join("effects.rs"), built_in_scenes()).unwrap();
}

/// Compiles every shader, on all cores. The order of the result does not depend on how many there are.
fn compile_all() -> Vec<CompiledShader> {
    let paths: Vec<_> = sorted_entries("glsl").iter().flat_map(sorted_entries).collect();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for share in paths.chunks(paths.len().div_ceil(cores)) {
            workers.push(scope.spawn(|| compile_each(share)));
        }
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

fn compile_each(paths: &[PathBuf]) -> Vec<CompiledShader> {
    paths.iter().filter_map(|path| CompiledShader::new(path)).collect()
}

/// A Rust array of each built-in scene's name and source.
fn built_in_scenes() -> String {
    let mut rows = String::new();
    for path in sorted_entries("effects") {
        if path.extension().is_some_and(|extension| extension == "ron") {
            let name = path.file_stem().unwrap();
            let file = path.canonicalize().unwrap();
            rows += &format!("({name:?}, include_str!({file:?})),");
        }
    }
    format!("&[{rows}]")
}

/// The entries of a folder; a file has none. Extensions do not count in the order, so `clouds.ron` comes before
/// `clouds-flight.ron`.
fn sorted_entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort_by_key(|path| path.with_extension(""));
    paths
}
