//! Compiles `glsl/` to SPIR-V, generates the host side of each shader's interface, and embeds the sources of
//! `glsl/` and `effects/`.

#[path = "src/analysis"]
mod analysis {
    pub mod data_type;
}
#[path = "tools/build/blocks.rs"]
mod blocks;
#[path = "src/compiler/mod.rs"]
mod compiler;
#[path = "tools/build/shaders.rs"]
mod shaders;
#[path = "tools/build/statics.rs"]
mod statics;

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use blocks::Blocks;
use statics::Statics;

fn main() {
    println!("cargo::rerun-if-changed=glsl");
    println!("cargo::rerun-if-changed=effects");
    // The browser embeds this folder as its thumbnails, and the compiler alone would not notice a new file there.
    println!("cargo::rerun-if-changed=tests/golden");
    let out = PathBuf::from(env::var("OUT_DIR").unwrap());

    let glsl_files = glsl_files();
    let shaders = shaders::compile_all(&glsl_files).unwrap_or_else(|error| {
        eprintln!("{error:#}");
        process::exit(1);
    });
    let mut blocks = Blocks::default();
    let mut statics = Statics::default();
    for shader in &shaders {
        blocks.collect(shader);
        statics.add(shader, &out);
    }
    fs::write(out.join("shaders.rs"), statics.to_rust()).unwrap();
    fs::write(out.join("blocks.rs"), blocks.to_rust()).unwrap();
    fs::write(out.join("glsl.rs"), glsl_sources(&glsl_files)).unwrap();
    fs::write(out.join("effects.rs"), built_in_scenes()).unwrap();
}

/// The name of each file of GLSL, which is its path below `glsl/`.
fn glsl_files() -> Vec<String> {
    let mut names = Vec::new();
    for path in sorted_entries("glsl").iter().flat_map(sorted_entries) {
        let name = path.strip_prefix("glsl").unwrap().to_string_lossy().replace('\\', "/");
        if compiler::is_glsl_file(&name) {
            names.push(name);
        }
    }
    names
}

/// A Rust array of each GLSL file's name and text.
fn glsl_sources(names: &[String]) -> String {
    let mut rows = String::new();
    for name in names {
        let text = included_text(&Path::new("glsl").join(name));
        rows += &format!("({name:?}, {text}),");
    }
    format!("&[{rows}]")
}

/// A Rust array of each built-in scene's name and source.
fn built_in_scenes() -> String {
    let mut rows = String::new();
    for path in sorted_entries("effects") {
        if path.extension().is_some_and(|extension| extension == "ron") {
            let name = path.file_stem().unwrap();
            let text = included_text(&path);
            rows += &format!("({name:?}, {text}),");
        }
    }
    format!("&[{rows}]")
}

/// A Rust expression for the text of one of the project's files. It holds no absolute path, since cargo does not run
/// this script again when the project's folder has moved.
fn included_text(file: &Path) -> String {
    format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?}))"#)
}

/// The entries of a folder; a file has none. Extensions do not count in the order, so `clouds.ron` comes before
/// `clouds-flight.ron`.
fn sorted_entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort_by_key(|path| path.with_extension(""));
    paths
}
