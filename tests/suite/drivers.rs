//! What real drivers ask of a program: few instances, modest limits and short submissions.

use std::sync::Arc;

use spellglass::analysis::log::{Batch, Command};
use spellglass::assets::output::PictureKind;
use spellglass::gpu::{Instance, Pipeline, shaders};
use spellglass::renderer::{Cutout, Offscreen, Renderer, Request, Setup};
use spellglass::scene::{Quality, built_in};

use crate::support::{Program, device, open_at, parse, seconds};

const TINY: &str = "--size 32x18 --quality low";

#[test]
fn validation_and_its_proof_make_one_instance() {
    let program = Program::on_two_families("one-instance idle");
    program.write("empty.ron", "Scene()");
    program.succeed(&format!("validate empty.ron empty.ron {TINY}"));
    program.succeed(&format!("validate empty.ron --prove {TINY}"));
    // An idle driver would write no timestamps.
    let program = program.with("TEST_DRIVER_QUIRK", "one-instance");
    program.succeed(&format!("profile empty.ron --frames 4 --versus barriers=full {TINY}"));
}

#[test]
fn the_instance_outlives_a_library_users_devices() {
    let instance = Arc::downgrade(&Instance::shared(None, None).unwrap());
    for _ in 0..3 {
        Setup::new((8, 8).into()).open().unwrap();
    }
    assert!(Arc::ptr_eq(&instance.upgrade().unwrap(), &Instance::shared(None, None).unwrap()));
}

#[test]
fn a_layer_message_names_its_rule_and_its_objects() {
    let run = Program::new().run(&format!("validate fireball {TINY} --drop-barrier particles.simulate-to-read --json"));
    let verdict = run.json();
    let (head, _) = verdict["layer"][0].as_str().unwrap().split_once(": ").unwrap();
    assert!(head.starts_with("[SYNC-HAZARD-") && head.contains("] on BUFFER_VIEW \"particles."), "{head}");
    assert_eq!(verdict["layer_notices"], serde_json::json!([]));
}

#[test]
fn the_least_limits_are_enough_and_less_is_refused_by_name() {
    let program = Program::on_two_families("least-limits");
    program.write("model.glb", crate::models::layered().glb());
    program.succeed(&format!("validate model.glb grating fireball {TINY}"));
    let passes = program.json(&format!("profile fireball --frames 2 {TINY}"))["passes"].clone();
    assert!(passes.as_array().unwrap().iter().any(|pass| pass["ms"]["median"].as_f64().unwrap() > 0.0));
    let lacks = "lacks a maxPerStageDescriptorSamplers of 16 (it has 15)";
    Program::on_two_families("few-samplers").refuse("render fireball -o out.png", 1, lacks);
}

#[test]
fn a_refused_pipeline_cache_is_started_afresh() {
    let program = Program::on_two_families("refuse-cache");
    let cache = program.path("cache");
    let program = program.with("XDG_CACHE_HOME", &cache);
    program.write("empty.ron", "Scene()");
    program.succeed(&format!("render empty.ron {TINY} -o first.png"));
    let saved = std::fs::read_dir(cache.join("spellglass")).unwrap().next().unwrap().unwrap();
    assert!(saved.metadata().unwrap().len() > 0);
    program.succeed(&format!("render empty.ron {TINY} -o second.png"));
}

#[test]
fn a_device_without_a_readable_clock_is_profiled_but_not_traced() {
    let program = Program::on_two_families("no-device-clock");
    program.write("empty.ron", "Scene()");
    program.succeed(&format!("profile empty.ron --frames 2 {TINY}"));
    program.refuse(&format!("profile empty.ron --frames 2 {TINY} --trace trace.json"), 1, "--trace needs");
}

fn steps_of(batch: &Batch) -> u64 {
    let steps = batch.commands.iter().map(|command| match command {
        Command::Pass(pass) => pass.steps,
        Command::Barrier(_) => 0,
    });
    steps.sum()
}

#[test]
fn a_frame_that_is_cut_into_many_submissions_is_the_same_picture() {
    let sparks = "Scene(spells: [(layers: [(count: 20000, life: 3, emitter: (speed: 1))])])";
    let built_in = ["fireball", "soil-moss", "clouds"].map(|name| built_in(name).unwrap());
    let traced = "Scene(floor: Matte(height: -1), light: (), objects: [(mesh: Sphere, material: Glass())])";
    for source in built_in.into_iter().chain([sparks, traced]) {
        let mut whole = open_at(Quality::Low, source, (48, 27));
        let expected = whole.radiance(1.2, 1);
        let frame = whole.frames.log();
        let longest_pass = frame.passes().map(|pass| pass.steps).max().unwrap();

        let mut cut = open_at(Quality::Low, source, (48, 27));
        cut.frames.submission_budget = longest_pass / 3;
        assert!(cut.radiance(1.2, 1) == expected, "{}", whole.renderer.loaded().scene.about);
        assert!(cut.frames.log().passes().count() > frame.passes().count());
    }
}

#[test]
fn no_submission_of_the_heaviest_scenes_passes_the_budget() {
    let heavy = [
        // A seek through the whole life of a million particles.
        "spells: [(layers: [(count: 1000000, life: 60)])]",
        "spells: [(layers: [(count: 2000, life: 60, sprite: Puff, blend: Alpha, size: 50)])]",
        "objects: [(material: Gem(bounces: 64, wavelengths: 32))], camera: (fill: 4)",
        "objects: [(mesh: Sphere, material: Glass(segments: 32, wavelengths: 32))], camera: (fill: 4)",
        "environment: Sky(), clouds: (full_resolution: true, steps: 2000, sun_steps: 8)",
        "objects: [(mesh: Plane(), material: Lit()), (mesh: Sphere, material: Lit(), instances: Scatter(count: 90000))]",
    ];
    for fields in heavy {
        let mut offscreen = open_at(Quality::Low, &format!("Scene({fields})"), (1024, 1024));
        // Only the recording is wanted, since lavapipe would take hours.
        offscreen.frames.barriers.withhold = true;
        offscreen.draw(&Request::at(seconds(59.0))).unwrap();
        let budget = offscreen.frames.submission_budget;
        let submissions: Vec<_> = offscreen.frames.log().batches().map(steps_of).collect();
        assert!(submissions.iter().sum::<u64>() > budget, "{fields}");
        assert!(submissions.iter().all(|steps| *steps <= budget), "{fields}: {submissions:?}");
    }
}

/// Records pictures without running them, and checks that none makes a pipeline.
fn assert_compiles_nothing(offscreen: &mut Offscreen, requests: impl IntoIterator<Item = Request>, what: &str) {
    offscreen.frames.barriers.withhold = true;
    for request in requests {
        offscreen.renderer.prepare(&mut offscreen.frames, &request).unwrap();
        let before = offscreen.frames.device.pipelines_made();
        for samples in [1, 2] {
            offscreen.still(request, samples, PictureKind::Display).unwrap();
        }
        assert_eq!(offscreen.frames.device.pipelines_made(), before, "{what}: {request:?}");
    }
}

#[test]
fn no_frame_of_a_built_in_scene_compiles_a_pipeline() {
    for name in ["fireball", "clouds", "shoreline", "showcase"] {
        let mut offscreen = open_at(Quality::Low, built_in(name).unwrap(), (320, 180));
        let scene = offscreen.renderer.loaded().scene.clone();
        let later = Request::at(seconds(1.2));
        let mut requests = vec![Request::default(), later, Request { cutout: Some(Cutout::All), ..later }];
        requests.extend(Renderer::views(&scene).into_iter().map(|view| Request { view: Some(view), ..later }));
        let Offscreen { frames, renderer, .. } = &mut *offscreen;
        renderer.prepare_views(frames).unwrap();
        assert_compiles_nothing(&mut offscreen, requests, name);
    }
}

#[test]
fn no_pose_compiles_a_pipeline() {
    let camera =
        "camera: (position: (0, 3, 8), target: (0, 0, 0), keys: [(time: 0), (time: 1, position: (0, 0, 0.5))])";
    let scenes = [
        // The stone starts behind the camera, and ends round the cube.
        "objects: [(mesh: Cube, material: Lit(), scale: 0.2),
            (keys: [(time: 0, position: (0, 0, 50)), (time: 1, position: (0, 0, 0))])]",
        "objects: [(mesh: Sphere, material: Glass(), keys: [(time: 0, scale: 0.000001), (time: 1, scale: 0.3)])]",
        // The camera ends under water.
        "objects: [(mesh: Cube, material: Water(), scale: 2)]",
    ];
    for objects in scenes {
        let mut offscreen = open_at(Quality::Low, &format!("Scene({camera}, {objects})"), (64, 36));
        assert_compiles_nothing(&mut offscreen, [0.0, 0.5, 1.0].map(|time| Request::at(seconds(time))), objects);
    }
}

#[test]
fn an_edit_compiles_what_its_frames_will_need() {
    let before = "Scene(environment: Sky(), clouds: (sun_steps: 1), camera: (aperture: 0), picture: (tone_map: Agx),
        objects: [(material: Gem(wavelengths: 3)), (mesh: Cube, material: Lit(), scale: 0.2, position: (5, 0, 0))])";
    let edits = [
        ["sun_steps: 1", "sun_steps: 3"],
        ["aperture: 0", "aperture: 0.1"],
        ["Agx", "Aces"],
        ["wavelengths: 3", "wavelengths: 8"],
        ["Lit()", "Glass()"],
    ];
    let mut offscreen = open_at(Quality::Low, before, (64, 36));
    offscreen.frames.barriers.withhold = true;
    let mut source = before.to_string();
    for [old, new] in edits {
        source = source.replace(old, new);
        let edited = offscreen.renderer.loaded().edited(parse(&source)).unwrap();
        let Offscreen { frames, renderer, .. } = &mut *offscreen;
        let made = frames.device.pipelines_made();
        renderer.edit(frames, edited.into()).unwrap();
        assert!(frames.device.pipelines_made() > made, "{new} needs no new pipeline");
        assert_compiles_nothing(&mut offscreen, [Request::default()], new);
    }
}

#[test]
fn an_equal_pipeline_is_compiled_once() {
    let frames = device();
    let _twins = [(); 2].map(|()| Pipeline::compute(&frames.device, &shaders::POST_BLOOM_UP_COMP).unwrap());
    assert_eq!(frames.device.pipelines_made(), 1);
}
