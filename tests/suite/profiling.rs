//! `profile`. No test here depends on how fast the machine is.

use serde_json::Value;

use crate::support::Program;

const QUICK: &str = "--size 96x54 --frames 8 --time 1.2";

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
        assert_eq!(pass(&profile, "post.tone-map")["invocations"]["compute"], 96 * 56);
        assert!(pass(&profile, "particles.simulate")["invocations"]["compute"].as_u64() > Some(500));
        assert!(pass(&profile, "particles.draw")["invocations"]["fragment"].as_u64() > Some(500));
        assert!(profile["counters"]["particles_alive"].as_f64() > Some(300.0));
        assert!(profile["memory"]["color"].as_u64() >= Some(96 * 54 * 16) && profile["steady_allocations"] == 0);
    }
}

#[test]
fn a_gems_counters_follow_its_budget() {
    let profile = Program::new().json(&format!("profile diamond {QUICK} --set objects=[(material:Gem(bounces:2))]"));
    let counter = |name: &str| profile["counters"][name].as_f64().unwrap();
    assert!(
        (counter("rays_per_path") - 3.0).abs() < 0.01
            && counter("nodes_per_ray") > 3.0
            && profile["steady_allocations"] == 0
    );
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
}

#[test]
fn a_baseline_passes_fails_or_is_called_out() {
    let (program, command) = (Program::new(), format!("profile fireball {QUICK}"));
    let measured = program.json(&command);
    let with_frame_time = |ms: f64| {
        let mut baseline = measured.clone();
        (baseline["wall_ms"]["median"], baseline["wall_ms"]["spread"], baseline["passes"]) =
            (ms.into(), 0.into(), Value::Array(vec![]));
        program.write("baseline.json", baseline.to_string());
        program.run(&format!("{command} --frames 40 --baseline baseline.json").replace("--frames 8", ""))
    };
    let (generous, impossible) = (with_frame_time(1e6), with_frame_time(1e-6));
    assert!(generous.status == 0 && generous.out.contains("noise"), "{generous:?}");
    assert!(impossible.status == 1 && impossible.out.contains("SLOWER"), "{impossible:?}");

    program.refuse(
        "profile diamond --size 32x18 --baseline baseline.json",
        1,
        "its scene is fireball, not diamond; its size is 96x54",
    );
    program.write("baseline.json", "{}");
    program.refuse(&format!("{command} --baseline baseline.json"), 1, "not the output of");
}

#[test]
fn versus_runs_two_configurations_in_turns() {
    let program = Program::on_two_families("");
    let report = program.json(&format!("profile fireball {QUICK} --versus queues=single --versus picture.bloom=0"));
    let second = &report["versus"]["profile"];
    assert!(report["versus"]["ratio"]["samples"] == 2 && report["versus"]["ratio"]["median"].as_f64() > Some(0.0));
    assert_eq!(
        [&pass(&report, "particles.simulate")["queue"], &pass(second, "particles.simulate")["queue"]],
        ["compute", "graphics"]
    );
    assert_eq!(second["options"], serde_json::json!(["picture.bloom=0", "queues=single"]));
    assert!(program.succeed(&format!("profile fireball {QUICK} --versus timestamps=off")).contains("times as long"));
    program.refuse("profile fireball --versus barriers=ful", 2, "nearest are full");
}
