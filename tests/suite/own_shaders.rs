//! Shaders that are compiled at run time: those of `--shaders`, and a library user's own, with their passes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use glam::Vec3;
use spellglass::gpu::{
    Commands, Constants, Descriptor, DescriptorSet, Layout, Pipeline, STORAGE_READ_WRITE, Shader, ShaderSources, Stage,
    shaders,
};
use spellglass::renderer::{CustomPass, FrameInputs, SceneTargets};

use crate::docs::blocks;
use crate::support::{FURNACE, Pixels, Program, device, open};

const TONE_MAP: &str = "post/tone_map.comp";
/// An empty scene takes the fewest shaders.
const FRAME: &str = "empty.ron --size 16x9 --quality low";

fn built_in(name: &str) -> String {
    ShaderSources::default().text(name).unwrap().into()
}

fn edited(name: &str, from: &str, to: &str) -> String {
    let text = built_in(name);
    assert!(text.contains(from), "{name} no longer holds {from}");
    text.replace(from, to)
}

/// A program beside an empty scene, and a folder `mine` of these files.
fn program_with(files: &[(&str, &str)]) -> Program {
    let program = Program::new();
    program.write("empty.ron", "Scene()");
    for (name, text) in files {
        let path = program.path("mine").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    program
}

#[test]
fn the_manual_can_be_followed() {
    let page = fs::read_to_string("docs/own-shaders.md").unwrap();
    let program = program_with(&[]);
    // The page's scene would only make the test slower.
    let arguments = |line: &str| line.split_once("spellglass ").unwrap().1.replace("diamond", FRAME);
    let apply = |diff: &str| {
        let [old, new] = ['-', '+'].map(|sign| diff.lines().find_map(|line| line.strip_prefix(sign)).unwrap());
        program.write("my-glsl/post/tone_map.comp", edited(TONE_MAP, old, new));
    };
    let commands = blocks(&page, "sh");
    let diffs = blocks(&page, "diff");

    program.succeed(&arguments(commands[0]));
    program.succeed(&format!("render {FRAME} -o built-in.png"));
    program.succeed(&format!("render {FRAME} --shaders my-glsl -o copy.png"));
    assert!(program.read("copy.png") == program.read("built-in.png"), "an unchanged copy changes the file");

    apply(diffs[0]);
    // Writing the shaders again restores what is missing, and keeps the edit.
    fs::remove_file(program.path("my-glsl/lib/hash.glsl")).unwrap();
    program.succeed(&arguments(commands[0]));
    assert_eq!(program.read("my-glsl/lib/hash.glsl"), fs::read("glsl/lib/hash.glsl").unwrap());
    for line in commands[1].lines() {
        program.succeed(&arguments(line));
    }
    let poster = image::open(program.path("poster.png")).unwrap().into_rgb8();
    assert!(poster.iter().all(|level| [0, 64, 127, 128, 191, 255].contains(level)), "{poster:?}");
    assert_ne!(poster, image::open(program.path("built-in.png")).unwrap().into_rgb8());

    apply(diffs[1]);
    let (command, error) = blocks(&page, "console")[0].split_once('\n').unwrap();
    program.refuse(&arguments(command), 1, error);
}

#[test]
fn an_include_alone_can_be_replaced_and_can_bring_a_new_file() {
    let curves = edited("post/tone_curves.glsl", "vec3 aces(", "vec3 unused_aces(") + "#include \"extra/green.glsl\"\n";
    let as_windows_saves = format!("\u{feff}{}", curves.replace('\n', "\r\n"));
    let program = program_with(&[
        ("post/tone_curves.glsl", &as_windows_saves),
        ("extra/green.glsl", "vec3 aces(vec3 radiance) { return vec3(0.0, 1.0, 0.0); }\n"),
        // The scene has no gem, so this is never compiled.
        ("gem/trace.comp", "not GLSL"),
        ("tone_map.comp", ""),
    ]);
    let render = format!("render {FRAME} --frames 0..1 --resume -o frame#.png");
    let run = program.run(&format!("{render} --shaders mine"));
    assert!(run.status == 0 && run.err.contains("warning: no pass runs mine/tone_map.comp"), "{run:#?}");
    let picture = image::open(program.path("frame0.png")).unwrap().into_rgb8();
    assert!(picture.pixels().all(|pixel| pixel[0] <= 1 && pixel[1] >= 254), "{picture:?}");

    program.succeed(&format!("{render} --shaders mine"));
    program.refuse(&render, 1, "its --shaders is");
    program.write("mine/extra/green.glsl", "\nvec3 aces(vec3 radiance) { return grene; }\n");
    program.refuse(&format!("{render} --shaders mine"), 1, "its --shaders is");
    let error = "mine/extra/green.glsl:2: 'grene' : undeclared identifier\n    2 | vec3 aces(";
    program.refuse(&format!("render {FRAME} --shaders mine -o broken.png"), 1, error);
}

#[test]
fn a_folder_is_an_input_and_must_hold_a_shader() {
    let program = program_with(&[(TONE_MAP, &built_in(TONE_MAP)), ("notes/todo.txt", "")]);
    fs::hard_link(program.path("mine").join(TONE_MAP), program.path("link.png")).unwrap();
    program.refuse(&format!("render {FRAME} --shaders mine -o link.png"), 2, "would replace the input mine/post");
    program.refuse(&format!("explain {FRAME} --shaders mine/notes"), 1, "mine/notes holds no shader");
    program.refuse(&format!("explain {FRAME} --shaders missing"), 1, "cannot read the folder of shaders missing");
}

#[test]
fn the_log_follows_the_replacement() {
    let without_bloom = edited(TONE_MAP, "textureLod(bloom, uv, 0.0).rgb", "exposed").replace("tone.bloom", "0.0");
    let reads_display = without_bloom.replace("writeonly", "").replace("tone.exposure", "imageLoad(display, pixel).a");
    let program = program_with(&[(TONE_MAP, &reads_display)]);
    let frame = program.json(&format!("explain {FRAME} --shaders mine"));
    let pass = frame["steps"].as_array().unwrap().iter().find(|step| step["name"] == "post.tone-map").unwrap();
    let accesses = pass["accesses"].as_array().unwrap().iter().map(|it| format!("{} {}", it["resource"], it["access"]));
    let expected = [r#""color" "SHADER_SAMPLED_READ""#, r#""display" "SHADER_STORAGE_READ | SHADER_STORAGE_WRITE""#];
    assert_eq!(BTreeSet::from_iter(accesses), expected.map(String::from).into());
}

#[test]
fn a_device_keeps_its_last_good_sources_and_compiles_only_what_changed() {
    let sources = |name: &str, text: String| {
        Rc::new(ShaderSources::new(Path::new("mine"), BTreeMap::from([(name.into(), text)])).unwrap())
    };
    let frames = device();
    let device = &frames.device;
    let bloom = || Pipeline::compute(device, &shaders::POST_BLOOM_UP_COMP).unwrap().shader();
    assert!(std::ptr::eq(bloom(), &shaders::POST_BLOOM_UP_COMP));

    let good = sources("post/bloom_up.comp", built_in("post/bloom_up.comp") + "// edited\n");
    assert!(device.set_shader_sources(good.clone()).unwrap());
    let replacement = bloom();
    assert!(!std::ptr::eq(replacement, &shaders::POST_BLOOM_UP_COMP));
    assert!(!device.set_shader_sources(good.clone()).unwrap());
    device.set_shader_sources(sources("post/bloom_up.comp", "not GLSL".into())).unwrap_err();
    assert!(device.shader_sources() == good && std::ptr::eq(bloom(), replacement));

    // No pipeline has used this shader yet, so its error comes later.
    device.set_shader_sources(sources("world/downsample.comp", "not GLSL".into())).unwrap();
    let constants = Constants::default().with("IS_COLOR", true);
    let downsample = || Pipeline::specialized(device, &shaders::WORLD_DOWNSAMPLE_COMP, &constants);
    assert!(downsample().is_err());
    device.fall_back_to_built_in_shaders();
    assert!(std::ptr::eq(downsample().unwrap().shader(), &shaders::WORLD_DOWNSAMPLE_COMP));
    assert!(
        device.take_shader_error().unwrap().to_string().contains("mine/world/downsample.comp:1: a shader must start")
    );
}

#[test]
fn a_shader_that_could_not_run_is_an_error() {
    let frames = device();
    for [name, body, words] in [
        ["a.glsl", "", "must end in .comp, .vert or .frag"],
        ["a.comp", "#include \"lib/nois.glsl\"", "a.comp:2: '#include' : there is no lib/nois.glsl"],
        ["a.comp", "// \0", "a.comp:2: a NUL"],
        ["a.comp", "layout(binding = 0) buffer B { double x; };", "capability Float64"],
        ["a.comp", "layout(binding = 0) uniform sampler2D maps[2];", "`maps` is an array of descriptors"],
        ["a.comp", "layout(binding = 0) uniform sampler alone;", "`alone` is a descriptor of the type Sampler"],
        ["a.comp", "layout(binding = 0) uniform sampler2D a, b;", "`a` and `b` are both at set 0, binding 0"],
        ["a.comp", "layout(local_size_x_id = 0) in;", "cannot be a specialization constant"],
        ["a.comp", "shared float big[1 << 20];", "lacks a maxComputeSharedMemorySize"],
        ["a.frag", "layout(binding = 0) buffer B { uint x; };", "`x` must be `readonly`"],
    ] {
        let outcome = Shader::compile(&frames.device, name, &format!("#version 460\n{body}\nvoid main() {{}}"));
        let error = format!("{:#}", outcome.err().unwrap_or_else(|| panic!("{body} was accepted")));
        assert!(error.contains(words), "{body}: {error}");
    }
}

/// Halves the red of the picture's left half.
struct Dim {
    pipeline: Pipeline,
    set: Option<DescriptorSet>,
}

const DIM: &str = r#"#version 460
#include "lib/frame.glsl"
#include "factor.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 1, binding = 0, rgba16f) uniform image2D color;
void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (pixel.x >= frame.size.x / 2.0 || pixel.y >= frame.size.y) return;
    imageStore(color, pixel, FACTOR * imageLoad(color, pixel));
}"#;

impl CustomPass for Dim {
    fn attach(&mut self, _: &mut Commands, scene: &SceneTargets) -> Result<()> {
        self.set = Some(self.pipeline.set(1, &[("color", Descriptor::Storage(scene.color.whole()))])?);
        Ok(())
    }

    fn draw(&mut self, commands: &mut Commands, scene: &SceneTargets, frame: &FrameInputs) -> Result<()> {
        let scope = scene.color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL);
        commands.barrier("dim.before", "The pass updates the colour.", [scope]);
        let sets = [frame.frame_set, self.set.as_ref().unwrap()];
        commands.dispatch("dim", &self.pipeline, &sets, &(), scene.color.extent());
        Ok(())
    }
}

#[test]
fn a_custom_pass_survives_a_resize_and_an_edit() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("dim.comp"), DIM).unwrap();
    fs::write(folder.path().join("factor.glsl"), "const vec4 FACTOR = vec4(0.5, 1.0, 1.0, 1.0);\n").unwrap();
    let scene = format!("Scene(environment: {FURNACE})");
    let mut checked = open(&scene, [16, 8]);
    let offscreen = &mut *checked;
    let shader = Shader::compile_file(&offscreen.frames.device, folder.path().join("dim.comp")).unwrap();
    offscreen
        .renderer
        .add_pass(Dim { pipeline: Pipeline::compute(&offscreen.frames.device, shader).unwrap(), set: None });

    let assert_dimmed = |picture: Pixels| {
        let left = picture.at(picture.size.x / 2 - 1, 0);
        let right = picture.at(picture.size.x / 2, 0);
        assert!((left / right).abs_diff_eq(Vec3::new(0.5, 1.0, 1.0), 0.01), "{left} beside {right}");
    };
    assert_dimmed(checked.radiance(0.0, 2));
    let offscreen = &mut *checked;
    offscreen.renderer.resize(&mut offscreen.frames, [32, 12].into()).unwrap();
    assert_dimmed(checked.radiance(0.0, 1));

    // A sun changes the scene's specialization constants, so the renderer is built anew.
    let offscreen = &mut *checked;
    let with_sun = crate::support::parse(&scene.replace("Scene(", "Scene(sun: (), "));
    let edited = offscreen.renderer.loaded().edited(with_sun).unwrap();
    offscreen.renderer.edit(&mut offscreen.frames, edited.into()).unwrap();
    assert_dimmed(checked.radiance(0.0, 1));
}
