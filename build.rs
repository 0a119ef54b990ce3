//! Compiles `glsl/` to SPIR-V, generates the host side of each shader's interface, and embeds `effects/`.

#[path = "tools/build/blocks.rs"]
mod blocks;
#[path = "tools/build/limits.rs"]
mod limits;
#[path = "tools/build/shaders.rs"]
mod shaders;

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

fn main() {
    println!("cargo::rerun-if-changed=glsl");
    println!("cargo::rerun-if-changed=effects");
    let out = PathBuf::from(env::var("OUT_DIR").unwrap());

    let mut blocks = blocks::Blocks::default();
    let mut needs = limits::Needs::default();
    let mut statics = String::new();
    for shader in compile_all() {
        statics += &shader.to_rust(&out);
        needs.include(&shader.name, &shader.needs());
        blocks.collect(&shader.declared);
    }
    fs::write(out.join("shaders.rs"), statics).unwrap();
    fs::write(out.join("blocks.rs"), blocks.to_rust()).unwrap();
    fs::write(out.join("limits.rs"), needs.to_rust()).unwrap();
    fs::write(out.join("effects.rs"), effects()).unwrap();
}

/// Compiles every shader, on all cores.
fn compile_all() -> Vec<shaders::Compiled> {
    let paths: Vec<_> = entries("glsl").iter().flat_map(entries).collect();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let compile = |paths: &[PathBuf]| Vec::from_iter(paths.iter().filter_map(|path| shaders::Compiled::new(path)));
    thread::scope(|scope| {
        let shares = paths.chunks(paths.len().div_ceil(cores));
        let workers: Vec<_> = shares.map(|share| scope.spawn(move || compile(share))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

/// A Rust array of each built-in scene's name and source.
fn effects() -> String {
    let mut rows = String::new();
    for path in entries("effects") {
        if path.extension().is_some_and(|extension| extension == "ron") {
            let (name, file) = (path.file_stem().unwrap(), path.canonicalize().unwrap());
            rows += &format!("({name:?}, include_str!({file:?})),");
        }
    }
    format!("&[{rows}]")
}

fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort_by_key(|path| path.with_extension(""));
    paths
}
