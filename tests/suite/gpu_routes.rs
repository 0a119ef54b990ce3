//! The routes that only a GPU takes, on a lavapipe that claims to be one. Each must give the picture of the plain route.

use std::fs;

use exr::prelude::{FlatSamples, read_first_flat_layer_from_file};
use spellglass::gpu::ShaderSources;

use crate::support::Program;

/// Rays leave these bodies for each other, so some of their paths live long.
pub const CLEAR_NEIGHBOURS: &str = r##"Scene(
    camera: (position: (0, 2, 4), target: (0, 0, 0)), floor: Matte(height: -1), light: None,
    objects: [
        (material: Gem(wavelengths: 8), position: (-1, 0, 0)),
        (mesh: Sphere, material: Glass(), position: (1, 0, 0)),
        (mesh: Sphere, material: Glass(), position: (0, 0, -2)),
    ],
)"##;

/// Streaks of one colour, some of which reach out of their windows, and discs of many.
pub const DENSE_SWARMS: &str = r##"Scene(spells: [(layers: [
    (count: 30000, life: 3, size: 0.15, screen_sized: true, intensity: 0.002, emitter: (speed: 1), stretch: 0.05),
    (count: 30000, life: 3, size: 0.15, screen_sized: true, intensity: 0.002, emitter: (speed: 2),
        color: [(0, "#ff4000"), (1, "#2040ff")]),
])])"##;

/// A change to the text of one built-in shader.
struct ShaderEdit {
    file: &'static str,
    from: &'static str,
    to: &'static str,
}

fn on_a_gpu(scene: &str) -> Program {
    let program = Program::on_two_families("discrete");
    program.write("scene.ron", scene);
    program
}

fn radiance(program: &Program, flags: &str, edit: Option<ShaderEdit>) -> Vec<FlatSamples> {
    let mut arguments = format!("render scene.ron {flags} -o out.exr");
    if let Some(ShaderEdit { file, from, to }) = edit {
        let sources = ShaderSources::default();
        let text = sources.text(file).unwrap();
        assert!(text.contains(from), "{file} no longer holds {from}");
        let path = program.path("mine").join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.replace(from, to)).unwrap();
        arguments += " --shaders mine";
    }
    program.succeed(&arguments);
    let channels = read_first_flat_layer_from_file(program.path("out.exr")).unwrap().layer_data.channel_data.list;
    channels.into_iter().map(|channel| channel.sample_data).collect()
}

#[test]
fn a_path_gives_the_same_light_whether_or_not_it_finds_room_to_be_parked() {
    let program = on_a_gpu(CLEAR_NEIGHBOURS);
    let flags = "--size 96x54";
    let edit = |from, to| Some(ShaderEdit { file: "transmissive/long_paths.glsl", from, to });
    let parked = radiance(&program, flags, None);
    let overflowing = radiance(&program, flags, edit("uint(parked_traces.length())", "64"));
    assert!(overflowing == parked);
    let never_resumed = radiance(&program, flags, edit("trace = parked_traces[slot].trace;", ""));
    assert!(never_resumed != parked, "no path was parked");
}

#[test]
fn binned_sparks_add_the_same_light_as_those_that_go_straight_to_the_image() {
    let program = on_a_gpu(DENSE_SWARMS);
    let flags = "--size 160x90 --time 2";
    let explained = program.succeed(&format!("explain scene.ron {flags}"));
    assert_eq!(explained.matches("pass particles.splat-bins").count(), 2);
    let binned = radiance(&program, flags, None);
    let edit = |to| Some(ShaderEdit { file: "particles/splat.glsl", from: "area > MAX_PIXELS_PER_INVOCATION", to });
    assert!(radiance(&program, flags, edit("true")) == binned);
    // This draws every other spark at once, and bins the rest.
    assert!(radiance(&program, flags, edit("slot % 2 == 0")) == binned);
    let edit = Some(ShaderEdit {
        file: "particles/splat.glsl",
        from: "count_into_bin(splat,",
        to: "splat.rows = ivec2(0); count_into_bin(splat,",
    });
    assert!(radiance(&program, flags, edit) != binned, "no spark was binned");
}
