//! `profile`. No test here depends on how fast the machine is.

use serde_json::{Value, json};

use crate::support::Program;

const QUICK: &str = "--size 96x54 --frames 8 --time 1.2";
const TINY: &str = "--size 32x18 --quality low";

fn pass<'a>(profile: &'a Value, name: &str) -> &'a Value {
    profile["passes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|pass| pass["name"] == name)
        .unwrap_or_else(|| panic!("{profile:#}"))
}

#[test]
fn a_profile_has_times_counts_and_memory_and_a_steady_frame_allocates_nothing() {
    // The last stands in for a GPU, whose passes are timed by begin and end stamps.
    for (quirk, flag, method) in
        [("", "", "differences"), ("", "--isolate", "full barrier"), ("discrete", "", "may overlap")]
    {
        let profile = Program::on_two_families(quirk).json(&format!("profile fireball {QUICK} {flag}"));
        assert!(profile["method"].as_str().unwrap().contains(method));
        assert_eq!(profile["device_is_cpu"], quirk.is_empty());
        for stats in [
            &profile["wall_ms"],
            &profile["gpu_ms"],
            &profile["record_ms"],
            &pass(&profile, "particles.simulate")["ms"],
        ] {
            let [min, median, p95] = ["min", "median", "p95"].map(|key| stats[key].as_f64().unwrap());
            assert!(0.0 < min && min <= median && median <= p95 && stats["samples"] == 8, "{stats}");
        }
        let queues = profile["queues"].as_array().unwrap();
        assert!(queues.len() == 2 && queues.iter().all(|queue| queue["busy_ms"].as_f64() > Some(0.0)));
        let passes_ms: f64 =
            profile["passes"].as_array().unwrap().iter().map(|pass| pass["ms_per_frame"].as_f64().unwrap()).sum();
        assert!((0.0..passes_ms).contains(&profile["critical_path_ms"].as_f64().unwrap()));
        let gap_at = |kind: &str| profile["gaps"].as_array().unwrap().iter().find(|gap| gap["kind"] == kind).unwrap();
        assert!(gap_at("semaphore")["ms_per_frame"].is_number());
        assert_eq!(gap_at("barrier")["ms_per_frame"].is_null(), method == "differences");
        // The 54 rows are rounded up to whole workgroups, which are 2 high on a CPU driver and 8 high on a GPU.
        let dispatched_rows = if quirk.is_empty() { 54 } else { 56 };
        assert_eq!(pass(&profile, "post.tone-map")["invocations"]["compute"], 96 * dispatched_rows);
        assert!(pass(&profile, "particles.simulate")["invocations"]["compute"].as_u64() > Some(500));
        assert!(pass(&profile, "particles.draw")["invocations"]["fragment"].as_u64() > Some(500));
        assert!(profile["counters"]["particles_alive"].as_f64() > Some(300.0));
        assert!(profile["memory"]["color"].as_u64() >= Some(96 * 54 * 8) && profile["steady_allocations"] == 0);
    }
}

#[test]
fn a_gems_counters_follow_its_budget() {
    // A convex cut is traced by its planes, so the nodes are those of the star's BVH.
    let star = Program::new().json(&format!("profile diamond {QUICK} --set objects=[(mesh:Star)]"));
    assert!(star["counters"]["nodes_per_ray"].as_f64().unwrap() > 3.0);
    let profile = Program::new().json(&format!("profile diamond {QUICK} --set objects=[(material:Gem(bounces:2))]"));
    let counter = |name: &str| profile["counters"][name].as_f64().unwrap();
    assert!((counter("rays_per_path") - 3.0).abs() < 0.01 && profile["steady_allocations"] == 0);
}

#[test]
fn a_queue_without_timestamps_is_reported_as_unavailable() {
    let program = Program::on_two_families("no-timestamps");
    let profile = program.json(&format!("profile fireball {QUICK}"));
    assert!(pass(&profile, "particles.simulate")["ms"] == "unavailable" && profile["gpu_ms"] == "unavailable");
    assert!(pass(&profile, "particles.draw")["ms"]["median"].as_f64() > Some(0.0));
    let table = program.succeed(&format!("profile fireball {QUICK}"));
    assert!(table.contains("unavailable") && table.contains("This device is a CPU"));
}

#[test]
fn a_trace_puts_each_pass_after_its_recording_on_one_clock() {
    let program = Program::on_two_families("");
    program.succeed(&format!("profile fireball {QUICK} --trace trace.json"));
    let trace: Value = serde_json::from_slice(&program.read("trace.json")).unwrap();
    let slices = |name: &str| -> Vec<(f64, f64, u64)> {
        let named = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == name);
        let number = |event: &Value, key: &str| event[key].as_f64().unwrap();
        named
            .map(|event| {
                (number(event, "ts"), number(event, "ts") + number(event, "dur"), event["tid"].as_u64().unwrap())
            })
            .collect()
    };
    let [recorded, simulated, drawn] = ["record", "particles.simulate", "particles.draw"].map(slices);
    assert_eq!([recorded[0].2, simulated[0].2, drawn[0].2], [0, 2, 1]);
    // A calibration is as vague as the host's own scheduling, so the order is asked of most frames.
    let in_order = (0..6)
        .filter(|&n| recorded[n].0 < simulated[n].0 && simulated[n].1 <= drawn[n].0 && drawn[n].1 < recorded[n + 2].1);
    assert!(drawn.len() == 8 && in_order.count() >= 4, "{recorded:?} {simulated:?} {drawn:?}");

    let count = |phase: &str, name: &str| {
        let is_named = |event: &&Value| event["name"].as_str().unwrap().starts_with(name);
        trace["traceEvents"].as_array().unwrap().iter().filter(is_named).filter(|event| event["ph"] == phase).count()
    };
    assert_eq!([count("i", "particles.simulate-to-read"), count("C", "frame ms"), count("C", "particles")], [8, 8, 2]);
    // The graphics queue waits for each simulation, and two frames later the host waits for its fence.
    assert_eq!([count("s", "compute timeline"), count("f", "compute timeline")], [8 + 6; 2]);
}

#[test]
fn a_baseline_brings_its_window_and_passes_fails_or_is_called_out() {
    let program = Program::new();
    program.write("empty.ron", "Scene()");
    let mut baseline = program.json(&format!("profile empty.ron {TINY} --time 2 --frames 5"));
    baseline["passes"] = json!([]);
    let command = format!("profile empty.ron {TINY} --baseline baseline.json --gate time --retries 1");
    let mut with_frame_time = |ms: f64, flags: &str| {
        baseline["wall_ms"]["median"] = ms.into();
        baseline["wall_ms"]["mean"] = ms.into();
        program.write("baseline.json", baseline.to_string());
        program.run(&format!("{command} {flags}"))
    };
    let generous = with_frame_time(1e6, "--json");
    assert!(generous.status == 0 && generous.err.is_empty(), "{generous:?}");
    let report = generous.json();
    assert!(report["time"] == 2.0 && report["wall_ms"]["samples"] == 5 && report["baseline"]["measurements"] == 1);
    let impossible = with_frame_time(1e-6, "");
    assert!(impossible.status == 1 && impossible.out.contains("SLOWER"), "{impossible:?}");
    assert!(impossible.out.contains("measured 2 times"), "{impossible:?}");

    program.refuse("profile diamond --baseline baseline.json", 1, "its scene is empty.ron, not diamond");
    program.refuse("profile empty.ron --size 8x8 --baseline baseline.json", 1, "its size is 32x18, not 8x8");
    program.refuse(
        &format!("profile empty.ron {TINY} --baseline baseline.json --gate work --time 3"),
        1,
        "other frames",
    );
    program.write("baseline.json", "{}");
    program.refuse(&command, 1, "not the output of");
}

#[test]
fn a_released_baseline_compares_its_times_and_says_that_it_lacks_the_work() {
    let program = Program::new();
    let mut released: Value = serde_json::from_str(include_str!("../data/baseline-v1.json")).unwrap();
    released["size"] = json!([32, 18]);
    released["device"] = program.json("devices")["devices"][0]["name"].clone();
    program.write("released.json", released.to_string());
    let run = program.run("profile fireball --size 32x18 --baseline released.json --threshold 1000000 --json");
    assert!(run.status == 0 && run.err.contains("The work is not compared"), "{run:?}");
    let report = run.json();
    assert!(report["time"] == 1.2 && report["frames"].as_array().unwrap().len() == 8);
    assert_eq!(report["baseline"]["changes"][0]["name"], "particles.simulate");
}

#[test]
fn the_work_gate_needs_no_clock_and_one_baseline_holds_several_scenes() {
    let program = Program::on_two_families("no-clock");
    program.write("empty.ron", "Scene()");
    program.write("new.ron", "Scene()");
    let flags = format!("--frames 12 {TINY}");
    let baseline = program.json(&format!("profile fireball empty.ron {flags} --csv passes.csv"));
    program.write("baseline.json", baseline.to_string());

    // Without `--time` the frames reach from the spell's start to its end.
    let fireball = &baseline["profiles"][0];
    assert!(fireball["frames"][0]["time"].as_f64() < Some(1.7) && fireball["frames"][11]["time"].as_f64() > Some(1.7));
    assert!(fireball["critical_path_ms"].is_null() && fireball["unmeasured"].to_string().contains("no timestamps"));
    assert!(pass(fireball, "post.tone-map")["critical_runs"] == 12);
    assert!(fireball["could_overlap"].as_array().is_some());
    let csv = String::from_utf8(program.read("passes.csv")).unwrap();
    assert!(csv.starts_with("scene,") && csv.contains("empty.ron,first,post,post.tone-map,graphics,,,12,12,"), "{csv}");

    let gate = format!("{TINY} --baseline baseline.json --gate work");
    let same = program.run(&format!("profile fireball new.ron empty.ron {gate}"));
    assert!(same.status == 0 && same.out.matches("The work gate passes").count() == 2, "{same:?}");
    assert!(same.err.contains("new.ron: Nothing is compared"), "{same:?}");
    let more = program.run(&format!("profile fireball {gate} --set spells.0.layers.0.count=3000"));
    assert!(more.status == 1 && more.out.contains("bytes of memory"), "{more:?}");
}

#[test]
fn versus_takes_any_flag_or_field_and_gives_an_interval() {
    let program = Program::new();
    program.write("empty.ron", "Scene()");
    let command = format!("profile empty.ron {TINY} --frames 8 --set picture.exposure=1");
    let changes = "--versus size=16x16 --versus picture.bloom=0 --versus timestamps=off --versus barriers=full";
    let report = program.json(&format!("{command} {changes}"));
    let versus = &report["versus"];
    let [low, median, high] = [&versus["interval"][0], &versus["ratio"]["median"], &versus["interval"][1]];
    assert!(Some(0.0) < low.as_f64() && low.as_f64() <= median.as_f64() && median.as_f64() <= high.as_f64());
    assert!(versus["ratio"]["samples"] == 6 && report["wall_ms"]["samples"] == 8, "{versus}");
    assert_eq!([&report["size"], &versus["profile"]["size"]], [&json!([32, 18]), &json!([16, 16])]);
    let options = json!(["picture.exposure=1", "picture.bloom=0", "barriers=full", "timestamps=off"]);
    assert_eq!(versus["profile"]["options"], options);

    program.refuse(&format!("{command} --versus barriers=ful"), 2, "'full'");
    program.refuse(&format!("{command} --versus picture.blom=0"), 2, "nearest are picture.bloom");
    program.refuse(&format!("{command} --versus drop-barrier=absent"), 2, "`absent`");
}

/// Mesa's AMD driver compiles for a GPU that is not there, while lavapipe draws.
#[test]
fn another_devices_compiler_gives_each_pass_its_shaders_and_holds_them_to_a_budget() {
    let program = Program::new().with("RADV_FORCE_FAMILY", "navi21");
    program.write("empty.ron", "Scene()");
    let profile = program.json(&format!("profile empty.ron {TINY} --frames 2 --compiler radv"));
    assert!(profile["device_is_cpu"] == true && profile["compiler"].as_str().unwrap().contains("NAVI21"));
    let shaders = &pass(&profile, "post.tone-map")["shaders"];
    assert!(shaders.as_array().unwrap().len() == 1 && shaders[0]["shader"] == "post/tone_map.comp", "{shaders}");
    assert!(shaders[0]["registers"].as_u64() > Some(0) && shaders[0]["instructions"].as_u64() > Some(50), "{shaders}");
    assert!(shaders[0]["spills"] == 0 && shaders[0]["scratch_bytes"] == 0, "{shaders}");

    let command = format!("shader-cost diamond {TINY} --compiler radv --max-scratch 0 --max-spills 0");
    let over = program.run(&command);
    assert!(over.status == 1 && over.out.contains("gem/trace.comp has"), "{over:?}");
    program.succeed(&format!("{command} --max-spills gem/trace.comp=1000"));
    program.refuse("shader-cost --max-spills gem/trace=1", 2, "nearest are gem/trace.comp");
    program.refuse("shader-cost empty.ron", 1, "lacks VK_KHR_pipeline_executable_properties");
    program.refuse("render empty.ron --device radv -o out.png", 1, "lacks hardware");
}
