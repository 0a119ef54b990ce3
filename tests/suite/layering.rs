//! The source keeps to the layering that `docs/source.md` describes. These tests only read it, and need no device.

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use imports::{Crate, Import};

/// The modules of `src`, from the top down. Each may import those in its own row and in the rows below.
const LAYERS: &[&[&str]] = &[
    &["cli", "viewer"],
    &["harness"],
    &["renderer"],
    &["passes"],
    &["world"],
    &["gpu"],
    &["compiler"],
    &["analysis"],
    &["assets"],
    &["scene"],
    &["geometry", "physics"],
    &["usage"],
];

/// `src/gpu` wraps Vulkan, and knows nothing of these, though they lie below it.
const HIDDEN_FROM_GPU: &[&str] = &["assets", "scene", "geometry", "physics"];

/// The folder of `src/passes` and of `glsl` that holds what the transmissive effects share.
const SHARED_TRANSMISSIVE: &str = "transmissive";
const TRANSMISSIVE_EFFECTS: &[&str] = &["bubbles", "foil", "gem", "glass", "jelly", "lava", "water"];

const MAX_GLSL_COLUMNS: usize = 120;

#[test]
fn imports_point_down_the_layers() {
    let mut violations = BTreeSet::new();
    for import in imports() {
        let (Some(from), Some(to)) = (import.from.first(), import.to.first()) else { continue };
        let is_hidden = from == "gpu" && HIDDEN_FROM_GPU.contains(&to.as_str());
        if layer_of(to) < layer_of(from) || is_hidden {
            violations.insert(import.to_string());
        }
    }
    assert_none(violations);
}

#[test]
fn effects_do_not_import_each_other() {
    let mut violations = BTreeSet::new();
    for import in imports() {
        if let Some(from) = effect_of(&import.from)
            && let Some(to) = effect_of(&import.to)
            && !effect_may_use(from, to)
        {
            violations.insert(import.to_string());
        }
    }
    assert_none(violations);
}

/// A folder counts as one sibling of the files beside it. A module and its own children may import each other.
#[test]
fn siblings_do_not_import_each_other_in_a_circle() {
    let mut graph = Graph::new();
    for Import { from, to } in imports() {
        let Some(depth) = from.iter().zip(&to).position(|(a, b)| a != b) else { continue };
        // The types of `src/gpu` own each other as Vulkan's objects do. A device holds the samplers and descriptor
        // pools, and every image and set keeps its device alive. `Frames` lends out `Commands`, which submits through
        // it. Only merging those files would untie them, so that folder is left out.
        if depth > 0 && from[0] == "gpu" {
            continue;
        }
        graph.entry(from[..=depth].join("::")).or_default().insert(to[..=depth].join("::"));
    }

    let mut violations = BTreeSet::new();
    for (from, targets) in &graph {
        for to in targets {
            if leads_to(&graph, to, from) {
                violations.insert(format!("{from} imports {to}, which leads back to it"));
            }
        }
    }
    assert_none(violations);
}

#[test]
fn only_the_gpu_folder_has_unsafe_code() {
    let mut violations = BTreeSet::new();
    for path in files_in("src").into_iter().chain(files_in("tests")).chain(files_in("tools/build")) {
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        if is_rust && !path.starts_with("src/gpu") && imports::has_keyword(&read(&path), "unsafe") {
            violations.insert(path.display().to_string());
        }
    }
    assert_none(violations);
}

#[test]
fn glsl_includes_point_down_the_layers() {
    let mut violations = BTreeSet::new();
    for path in files_in("glsl") {
        let folder = path.iter().nth(1).unwrap().to_str().unwrap();
        for line in read(&path).lines() {
            let Some(quoted) = line.trim_start().strip_prefix("#include") else { continue };
            // The build resolves every include from the top of `glsl`, so each starts with its folder.
            let included = quoted.split('"').nth(1).unwrap();
            let (included_folder, _) = included.split_once('/').unwrap();
            if !shader_may_include(folder, included_folder) {
                violations.insert(format!("{} includes {included}", path.display()));
            }
        }
    }
    assert_none(violations);
}

#[test]
fn glsl_lines_are_no_longer_than_rust_lines() {
    let mut violations = BTreeSet::new();
    for path in files_in("glsl") {
        for (index, line) in read(&path).lines().enumerate() {
            if line.chars().count() > MAX_GLSL_COLUMNS {
                violations.insert(format!("{}:{}", path.display(), index + 1));
            }
        }
    }
    assert_none(violations);
}

fn layer_of(module: &str) -> usize {
    let layer = LAYERS.iter().position(|layer| layer.contains(&module));
    layer.unwrap_or_else(|| panic!("src/{module} has no place in LAYERS"))
}

/// The folder of `src/passes` that holds a module. The files directly in `src/passes` belong to no effect.
fn effect_of(module: &[String]) -> Option<&str> {
    let [top, effect, ..] = module else { return None };
    let is_effect = top == "passes" && Path::new("src/passes").join(effect).is_dir();
    is_effect.then_some(effect.as_str())
}

fn effect_may_use(effect: &str, other: &str) -> bool {
    effect == other || (TRANSMISSIVE_EFFECTS.contains(&effect) && other == SHARED_TRANSMISSIVE)
}

fn shader_may_include(folder: &str, included: &str) -> bool {
    match folder {
        "lib" => included == "lib",
        "world" => matches!(included, "lib" | "world"),
        // The probes are the tests' shaders, which run functions from anywhere on given inputs.
        "probes" => true,
        // The material shaders are a step of the opaque effect.
        "materials" if included == "opaque" => true,
        effect => matches!(included, "lib" | "world") || effect_may_use(effect, included),
    }
}

/// The modules that each module imports.
type Graph = BTreeMap<String, BTreeSet<String>>;

fn leads_to(graph: &Graph, start: &str, goal: &str) -> bool {
    let mut seen = BTreeSet::new();
    let mut unvisited = vec![start];
    while let Some(module) = unvisited.pop() {
        if seen.insert(module) {
            unvisited.extend(graph.get(module).into_iter().flatten().map(String::as_str));
        }
    }
    seen.contains(goal)
}

/// Every import within the library, but for one: `renderer::Offscreen` is the path that the crate's example shows.
fn imports() -> Vec<Import> {
    let mut library = Crate::default();
    for path in files_in("src") {
        let Some(module) = module_of(&path) else { continue };
        let mut source = read(&path);
        if module == ["renderer"] {
            source = source.replacen("pub use crate::harness::Offscreen;", "", 1);
        }
        library.add_file(module, &source);
    }
    let imports = library.imports();
    assert!(imports.len() > 500, "only {} imports were found", imports.len());
    imports
}

/// The module that a file of `src` holds. Unit tests are left out, since they may use whatever helps them.
fn module_of(path: &Path) -> Option<Vec<String>> {
    let name = path.strip_prefix("src").unwrap().to_str()?.strip_suffix(".rs")?;
    let mut module: Vec<String> = name.split(std::path::MAIN_SEPARATOR).map(String::from).collect();
    if matches!(name, "lib" | "main") || module.iter().any(|segment| segment == "tests") {
        return None;
    }
    module.pop_if(|last| last == "mod");
    Some(module)
}

fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_in(path));
        } else {
            files.push(path);
        }
    }
    files
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

#[track_caller]
fn assert_none(violations: BTreeSet<String>) {
    assert!(violations.is_empty(), "these break the rule:\n{}", Vec::from_iter(violations).join("\n"));
}
