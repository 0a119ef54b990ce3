//! Split barriers: in a frame of three dispatches whose second has nothing to do with the others, and in a real one.

use serde_json::{Value, json};
use spellglass::analysis::audit::{Audit, Fault};
use spellglass::analysis::log::{Command, Half};
use spellglass::gpu::{
    Access, BarrierMode, Buffer, BufferUsage, Descriptor, Format, Frames, Image, ImageUsage, Layout, Memory, Pipeline,
    Queue, Sampler, Shader, Stage, Workload,
};
use spellglass::renderer::Setup;

use crate::support::{Program, device};

const STORE: &str = "#version 460
layout(set = 0, binding = 0, r32f) writeonly uniform image2D stored;
layout(push_constant) uniform Push { float value; };
void main() { imageStore(stored, ivec2(0), vec4(value)); }";

const FETCH: &str = "#version 460
layout(set = 0, binding = 0) uniform sampler2D fetched;
layout(set = 0, binding = 1) writeonly buffer Result { float result; };
void main() { result = texelFetch(fetched, ivec2(0), 0).r; }";

/// Hands each frame's number through an image, with two frames in flight, and returns the last that arrived.
fn hand_on_numbers(frames: &mut Frames, frame_count: u8) -> f32 {
    let device = frames.device.clone();
    let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED;
    let [handed, unrelated] = ["handed", "unrelated"]
        .map(|name| Image::new(&device, name, (1, 1).into(), Format::R32_SFLOAT, usage).unwrap());
    let result = Buffer::new(&device, "result", 4, BufferUsage::STORAGE_BUFFER, Memory::Readback).unwrap();
    let [store, fetch] = [("store.comp", STORE), ("fetch.comp", FETCH)]
        .map(|(name, text)| Pipeline::compute(&device, Shader::compile(&device, name, text).unwrap()).unwrap());
    let [handed_set, unrelated_set] =
        [&handed, &unrelated].map(|image| store.set(0, &[("stored", Descriptor::Storage(image.whole()))]).unwrap());
    let fetched = Descriptor::Sampled(handed.whole(), Sampler::Nearest);
    let fetch_set = fetch.set(0, &[("fetched", fetched), ("result", Descriptor::Buffer(result.whole()))]).unwrap();

    let compute = Stage::COMPUTE_SHADER;
    let write = Access::SHADER_STORAGE_WRITE;
    let one = Workload::row(1, 1);
    for number in 1..=frame_count {
        let record = |frames: &mut Frames| {
            let mut commands = frames.commands("test", Queue::Graphics)?;
            let images = [&handed, &unrelated].map(|image| image.barrier().layout(Layout::UNDEFINED, Layout::GENERAL));
            let reused = images.into_iter().chain([result.barrier()]);
            commands.barrier("reuse", "", reused.map(|scope| scope.src(compute, write).dst(compute, write)));
            commands.dispatch("store", &store, &[&handed_set], &f32::from(number), one);
            let stored = handed.barrier().src(compute, write).dst(compute, Access::SHADER_SAMPLED_READ);
            let split =
                commands.set_event("split", "", [stored.layout(Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL)]);
            commands.dispatch("unrelated", &store, &[&unrelated_set], &0f32, one);
            commands.wait_event(split);
            commands.dispatch("fetch", &fetch, &[&fetch_set], &(), one);
            commands.barrier("to-host", "", [result.barrier().src(compute, write).dst(Stage::HOST, Access::HOST_READ)]);
            commands.submit()
        };
        frames.frame(record).unwrap();
    }
    frames.finish().unwrap();
    frames.read(&result)[0]
}

fn halves(frames: &Frames) -> Vec<Option<Half>> {
    let halves = frames.log().commands().filter_map(|command| match command {
        Command::Barrier(barrier) if barrier.name == "split" => Some(barrier.half()),
        _ => None,
    });
    halves.collect()
}

#[test]
fn a_split_barrier_holds_frame_after_frame_and_where_the_budget_cuts_between_the_halves() {
    let mut frames = device();
    assert_eq!(hand_on_numbers(&mut frames, 5), 5.0);
    assert_eq!(halves(&frames), [Some(Half::Set), Some(Half::Wait)]);

    frames.submission_budget = 1;
    assert_eq!(hand_on_numbers(&mut frames, 4), 4.0);
    assert_eq!(frames.log().batches().count(), 3);
}

#[test]
fn a_full_barrier_is_not_split() {
    let mut frames = device();
    frames.barriers.mode = BarrierMode::Full;
    assert_eq!(hand_on_numbers(&mut frames, 3), 3.0);
    assert_eq!(halves(&frames), [None]);
}

#[test]
fn the_lab_shows_the_damage_of_a_split_barrier_that_is_dropped_or_edited() {
    let run = |setup: Setup| {
        let mut frames = Setup { worst_case: true, ..setup }.open().unwrap();
        frames.keep_logs = true;
        let arrived = hand_on_numbers(&mut frames, 3);
        (arrived == 3.0, Audit::run(&frames.take_logs(), &[]).first().map(|finding| finding.fault))
    };
    let whole = Setup::new((1, 1).into());
    assert_eq!(run(whole.clone()), (true, None));
    assert_eq!(run(Setup { dropped: vec!["split".into()], ..whole.clone() }), (false, Some(Fault::WrongLayout)));
    for (edit, fault) in [("src_access", Fault::WriteAfterWrite), ("dst_access", Fault::ReadAfterWrite)] {
        let edits = vec![format!("split:{edit}=NONE").parse().unwrap()];
        assert_eq!(run(Setup { edits, ..whole.clone() }), (false, Some(fault)), "{edit}");
    }
}

#[test]
fn a_frame_splits_a_barrier_unless_the_device_has_no_events() {
    for (quirk, expected) in [("idle", json!(["set", "wait"])), ("no-events", json!([null]))] {
        let program = Program::on_two_families(quirk);
        program.write("cube.ron", "Scene(sun: (), light: None, objects: [(mesh: Cube, material: Lit())])");
        let flags = "cube.ron --size 32x18 --quality low";
        program.succeed(&format!("validate {flags}"));
        let steps = program.json(&format!("explain {flags}"))["steps"].clone();
        let halves = steps.as_array().unwrap().iter().filter(|step| step["name"] == "shadows.map-to-backdrop");
        assert_eq!(Value::from_iter(halves.map(|step| step["split"]["half"].clone())), expected);
    }
}
