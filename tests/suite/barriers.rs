//! The hand-written barriers are sufficient, precise, and none is spare.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use spellglass::scene::BUILT_IN;

use crate::gpu_routes::{CLEAR_NEIGHBOURS, DENSE_SWARMS};
use crate::support::Program;

/// A spell with a layer for each way that sprites are drawn, and with children.
const EVERY_ROUTE: &str = r#"Scene(floor: Mirror(height: -1), spells: [(layers: [
    (name: "stones", count: 3, life: 3, sprite: Rock, blend: Solid, size: 1, forces: (floor: ())),
    (parent: (layer: "stones", on: Life), count: 9, life: 3, sprite: Ribbon()),
    (count: 2048, life: 3, emitter: (speed: 1)),
    (count: 2048, life: 3, emitter: (speed: 2)),
    (count: 9, life: 3, sprite: Glow, size: 12),
    (count: 9, life: 3, sprite: Glow, blend: Alpha, size: 12),
    (count: 1, life: 3, sprite: Mist, blend: Distort, size: 3),
])])"#;

/// The name of every barrier in the source below `folder`.
pub fn barriers_in(folder: impl AsRef<Path>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            names.extend(barriers_in(path));
        } else {
            let source = std::fs::read_to_string(path).unwrap();
            let calls = ["commands.barrier(", "commands.set_event("].map(|method| source.split(method).skip(1));
            names.extend(calls.into_iter().flatten().map(|call| call.split('"').nth(1).unwrap().to_string()));
        }
    }
    names
}

fn strings<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[key].as_str().unwrap()).collect()
}

#[test]
fn every_built_in_scene_is_clean_at_some_quality_and_each_quality_in_some_scenes() {
    let program = Program::on_two_families("idle");
    for (turn, quality) in ["low", "medium", "high", "ultra"].into_iter().enumerate() {
        let scenes: Vec<_> = BUILT_IN.iter().skip(turn).step_by(4).map(|(name, _)| *name).collect();
        let verdict = program.json(&format!("validate {} --size 61x37 --quality {quality}", scenes.join(" ")));
        assert!(verdict["frames"].as_u64().unwrap() > 10 * scenes.len() as u64);
    }
}

#[test]
fn full_barriers_and_gpu_assisted_validation_are_clean() {
    let full = "validate still-life fireball clouds --size 32x18 --quality low --barriers full --time 1";
    Program::on_two_families("idle").succeed(&format!("{full} --queues single"));
    let program = Program::new();
    // The tracers, and each kind of particle layer, take up to minutes to compile once they are instrumented.
    program.write("sparks.ron", "Scene(spells: [(layers: [(count: 2048, life: 3, emitter: (speed: 1))])])");
    program.write("objects.ron", "Scene(objects: [(mesh: Prism, material: Lit())])");
    program.succeed("validate sparks.ron objects.ron --size 32x18 --quality low --gpu-assisted --time 1");
}

#[test]
fn every_barrier_is_needed_and_the_layer_confirms_most() {
    let program = Program::on_two_families("idle");
    program.write("fire.ron", "Scene(camera: (aperture: 0.5), objects: [(material: Gem(wavelengths: 8))])");
    // A level camera sees enough sky for the backdrop to take two passes.
    let level = "camera: (position: (0, 1, 6), target: (0, 1, 0))";
    program.write(
        "smoke.ron",
        format!("Scene({level}, floor: Flagstones(), spells: [(layers: [(life: 3, blend: Alpha)])])"),
    );
    program.write("routes.ron", EVERY_ROUTE);
    program.write("pane.ron", "Scene(objects: [(mesh: Star, material: Glass())], spells: [(layers: [(life: 3)])])");
    let mut model = crate::animation::with_a_widening_square(crate::models::layered());
    let frosted = serde_json::json!({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}});
    model.square(frosted, serde_json::json!({"translation": [0, 0, 2]}));
    program.write("model.glb", model.glb());
    program.write("lit.ron", "Scene(floor: Matte(height: -1), objects: [(mesh: Cube, material: Lit())])");
    program.write(
        "ground.ron",
        "Scene(sun: (), objects: [(mesh: Plane(cells: 64), material: Soil()), (mesh: Prism, material: Lit())])",
    );
    program.write("clouds.ron", "Scene(environment: Sky(), clouds: (), floor: Matte(height: -1))");
    // Over a mirror, the barrier after the shadow map is not split.
    program.write(
        "mirror.ron",
        "Scene(sun: (), light: None, floor: Mirror(height: -1), objects: [(mesh: Cube, material: Lit())])",
    );
    program.write("air.ron", "Scene(objects: [(mesh: Globe(cells: 4), material: Planet())])");
    program.write(
        "jelly.ron",
        "Scene(objects: [(mesh: Cube, material: Jelly(gravity: 0)), (mesh: Cube, material: Bubbles(count: 1))])",
    );
    // A barrier is proven in the first scene that needs it, so the quickest scenes come first.
    let scenes =
        "smoke.ron routes.ron fire.ron air.ron pane.ron lit.ron clouds.ron jelly.ron ground.ron mirror.ron model.glb";
    let report = prove(&program, &format!("--size 48x27 {scenes}"));
    let [confirmed, visible] = [0, 1].map(|index| report["layer_confirms"][index].as_f64().unwrap());
    assert!(confirmed >= 0.6 * visible, "{confirmed} of {visible}");

    // Only a GPU parks paths and bins sparks.
    let program = Program::on_two_families("idle discrete");
    program.write("neighbours.ron", CLEAR_NEIGHBOURS);
    program.write("swarms.ron", DENSE_SWARMS);
    let gpu_report = prove(&program, "--size 160x90 swarms.ron neighbours.ron");

    let names = [&report, &gpu_report].into_iter().flat_map(|report| strings(&report["proofs"], "barrier"));
    let proven: BTreeSet<_> = names.map(String::from).collect();
    let all = &barriers_in("src") - &barriers_in("src/passes/overlay");
    assert_eq!(proven, all, "the viewer's tests prove the overlay's");
}

/// Returns the report of `validate --prove`, having checked that the audit objects to each dropped barrier.
fn prove(program: &Program, arguments: &str) -> Value {
    let report = program.run(&format!("validate --prove --quality low --json {arguments}"));
    let status = report.status;
    let report = report.json();
    let spare: Vec<_> = report["proofs"].as_array().unwrap().iter().filter(|it| !it["audit"].is_object()).collect();
    assert!(status == 0 && spare.is_empty(), "{spare:?}, {}, {}", report["audit"], report["layer"]);
    report
}

#[test]
fn the_layer_and_the_audit_both_object_to_a_dropped_barrier() {
    let run = Program::new()
        .run("validate fireball --size 32x18 --quality low --drop-barrier particles.simulate-to-read --json");
    let verdict = run.json();
    assert_eq!(run.status, 1);
    assert!(verdict["layer"].to_string().contains("SYNC-HAZARD"), "{verdict:#}");
    let finding = &verdict["audit"][0];
    assert_eq!([&finding["fault"], &finding["earlier"]], ["read-after-write", "particles.simulate"]);
}

#[test]
fn a_covered_barrier_names_its_cover() {
    let (program, drop) =
        (Program::new(), "validate fireball --size 32x18 --quality low --queues single --drop-barrier");
    let covered = program.run(&format!("{drop} particles.reuse-state --json")).json();
    assert_eq!(covered["audit"], serde_json::json!([]));
    let covers = covered["covered_by"]
        .as_array()
        .unwrap()
        .iter()
        .map(|name| format!(" --drop-barrier {}", name.as_str().unwrap()));
    let uncovered = program.run(&format!("{drop} particles.reuse-state{} --json", covers.collect::<String>())).json();
    assert!(strings(&uncovered["audit"], "resource").contains(&"particles.position-age[0]"), "{uncovered:#}");
}

#[test]
fn queue_and_barrier_modes_give_the_same_pixels() {
    let program = Program::on_two_families("");
    // Only particles and a sky put work on the compute queue.
    for scene in ["fireball", "meteor", "whirlwind", "clouds", "showcase"] {
        let pictures = ["", "--queues single --barriers full"].map(|flags| {
            program.succeed(&format!(
                "render {scene} --size 64x36 --quality low --time 1.2 --samples 2 -o out.exr {flags}"
            ));
            program.read("out.exr")
        });
        assert!(pictures[0] == pictures[1], "{scene}");
    }
}

#[test]
fn explain_tells_of_both_queues_and_the_transfer_between_them() {
    let program = Program::on_two_families("");
    let steps = program.json("explain fireball --time 0.8 --size 96x54")["steps"].clone();
    let step = |name: &str| steps.as_array().unwrap().iter().find(|step| step["name"] == name).unwrap();
    assert_eq!([&step("particles.simulate")["queue"], &step("particles.draw")["queue"]], ["compute", "graphics"]);
    assert_eq!(step("post.tone-map")["extent"], serde_json::json!([96, 54]));
    assert!(step("particles.release")["ownership"] == true && step("particles.acquire")["ownership"] == true);
    assert_eq!(step("particles.acquire")["scopes"][0]["dst_stage"], "VERTEX_SHADER | COMPUTE_SHADER");
    assert!(step("transmissive and post")["waits"][0]["semaphore"].as_str().unwrap().starts_with("compute timeline"));
    // The vertex shader declares the panorama and never reads it.
    assert!(!strings(&step("particles.draw")["accesses"], "resource").contains(&"panorama"));

    let (file, line) = step("particles.release")["source"].as_str().unwrap().split_once(':').unwrap();
    let source = std::fs::read_to_string(file).unwrap();
    assert!(source.lines().nth(line.parse().unwrap()).unwrap().contains("\"particles.release\""));

    let graph = program.succeed("explain fireball --time 0.8 --dot");
    assert!(
        graph.starts_with("digraph") && graph.contains("style=dashed") && graph.contains("label=\"particles.sprites[")
    );
    assert!(
        program
            .succeed("explain gallery --load --size 16x9 --quality low --set light=None")
            .contains("barrier world.meshes-to-read")
    );
}

#[test]
fn the_clouds_are_marched_on_the_compute_queue_once_the_depth_that_stops_them_is_drawn() {
    let program = Program::on_two_families("idle");
    let order_at = |altitude: u32| {
        let source = format!(
            "Scene(camera: (position: (0, {altitude}, 6), target: (0, {altitude}, 0)), environment: Sky(), \
            clouds: (), light: None, objects: [(mesh: Cube, position: (1, {altitude}, 0), material: Lit()), \
                (mesh: Cube, position: (-1, {altitude}, 0), material: Glass(method: ImageSpace))])"
        );
        program.write("scene.ron", source);
        let steps = program.json("explain scene.ron --time 1 --size 32x18 --quality low")["steps"].clone();
        let watched = ["sky.view", "opaque.visibility", "clouds.march", "shadows.draw", "clouds.resolve"];
        let passes = steps.as_array().unwrap().iter().filter(|step| watched.iter().any(|name| step["name"] == *name));
        Vec::from_iter(passes.map(|step| format!("{} {}", step["name"], step["queue"]).replace('"', ""))).join(", ")
    };
    assert_eq!(
        order_at(2),
        "sky.view compute, opaque.visibility graphics, clouds.march compute, shadows.draw graphics, \
        clouds.resolve graphics"
    );
    // Within the clouds, the rays must also stop at the glass.
    assert!(order_at(1000).ends_with("opaque.visibility graphics, clouds.march compute, clouds.resolve graphics"));
    program.succeed("validate scene.ron --size 32x18 --quality low");
}

#[test]
fn a_gpu_runs_a_frame_with_a_dropped_barrier_only_on_request() {
    let (program, flags) = (
        Program::on_two_families("discrete"),
        "stone.ron --size 32x18 --quality low --drop-barrier transmissive.before-shading",
    );
    program.write("stone.ron", "Scene(objects: [()])");
    let verdict = program.run(&format!("validate {flags} --json")).json();
    assert!(verdict["withheld"] == true && strings(&verdict["audit"], "later").contains(&"gem.trace"));
    program.refuse(&format!("render {flags} -o out.png"), 2, "--submit-dropped");
    program.succeed(&format!("render {flags} -o out.png --submit-dropped"));
}

#[test]
fn an_unknown_barrier_lists_the_nearest() {
    for command in ["validate", "explain", "profile", "render -o out.png"] {
        let program = Program::new();
        program.refuse(
            &format!("{command} fireball --size 16x9 --quality low --drop-barrier particles.before-drwa"),
            2,
            "nearest are particles.before-draw",
        );
        assert_eq!(program.files(), [""; 0]);
    }
}
