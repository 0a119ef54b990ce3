//! The barrier lab: dumps, edited masks, emulated queues and the worst case.

use glam::UVec2;
use serde_json::{Value, json};
use spellglass::analysis::audit::Fault;
use spellglass::analysis::contents::Contents;
use spellglass::assets::SceneSource;
use spellglass::assets::output::{Picture, PictureKind};
use spellglass::gpu::{
    Access, Buffer, BufferUsage, CaptureRequest, Commands, Format, Frames, Image, ImageUsage, Layout, Memory, Moment,
    Queue, QueueMode, Selection, Stage, Validation,
};
use spellglass::renderer::{Offscreen, Request, Setup};

use crate::support::{Program, seconds};

const FIREBALL: &str = "fireball --size 64x36 --quality low --time 1.2";

/// Runs `work` in the worst case. The layer must stay silent, since the device gets every barrier.
fn in_the_worst_case<T>(experiment: &[&str], work: impl FnOnce(Frames, &Setup) -> T) -> T {
    let validation = Validation::default();
    let mut setup = Setup::new(UVec2::new(48, 27));
    setup.worst_case = true;
    setup.queues = QueueMode::Emulated;
    setup.quality = spellglass::scene::Quality::Low;
    setup.validation = Some(validation.clone());
    for change in experiment {
        match change.parse() {
            Ok(edit) => setup.edits.push(edit),
            Err(_) => setup.dropped.push(change.to_string()),
        }
    }
    let result = work(setup.open().unwrap(), &setup);
    assert_eq!(validation.messages.take(), []);
    result
}

fn copy_barrier(commands: &mut Commands, name: &'static str, buffer: &Buffer, src: Access, dst: Access) {
    commands.barrier(name, "A reason.", [buffer.barrier().src(Stage::COPY, src).dst(Stage::COPY, dst)]);
}

/// In frame n, writes 10 n + 1 and then 10 n + 2 to one word, copies it to the host, and writes 10 n + 3.
/// Returns what the host gets in each of three frames.
fn read_after_two_writes(experiment: &[&str]) -> Vec<u32> {
    in_the_worst_case(experiment, |mut frames, _| {
        let usage = BufferUsage::TRANSFER_SRC | BufferUsage::TRANSFER_DST;
        let word = Buffer::new(&frames.device, "word", 4, usage, Memory::Device).unwrap();
        let copy = Buffer::new(&frames.device, "copy", 4, usage, Memory::Readback).unwrap();
        let mut seen = Vec::new();
        for frame in 1..=3u32 {
            frames.begin_take();
            let record = |frames: &mut Frames| {
                let mut commands = frames.commands("test", Queue::Graphics)?;
                commands.upload_buffer("first", &[10 * frame + 1], &word.whole())?;
                copy_barrier(&mut commands, "write-to-write", &word, Access::TRANSFER_WRITE, Access::TRANSFER_WRITE);
                commands.upload_buffer("second", &[10 * frame + 2], &word.whole())?;
                copy_barrier(&mut commands, "write-to-read", &word, Access::TRANSFER_WRITE, Access::TRANSFER_READ);
                commands.copy_buffer("read", &word.whole(), &copy.whole());
                copy_barrier(&mut commands, "read-to-write", &word, Access::NONE, Access::NONE);
                commands.upload_buffer("third", &[10 * frame + 3], &word.whole())?;
                let to_host =
                    copy.barrier().src(Stage::COPY, Access::TRANSFER_WRITE).dst(Stage::HOST, Access::HOST_READ);
                commands.barrier("to-host", "A reason.", [to_host]);
                commands.submit()
            };
            frames.frame(record).unwrap();
            frames.finish().unwrap();
            seen.extend(frames.read::<u32>(&copy));
        }
        seen
    })
}

#[test]
fn each_kind_of_race_goes_the_worst_way() {
    assert_eq!(read_after_two_writes(&[]), [12, 22, 32]);
    // The first write lands last.
    assert_eq!(read_after_two_writes(&["write-to-write"]), [11, 21, 31]);
    // The reader gets the first write. A resource's very first hazard gives poison.
    assert_eq!(read_after_two_writes(&["write-to-read"]), [0, 21, 31]);
    assert_eq!(read_after_two_writes(&["write-to-read:dst_access=TRANSFER_WRITE"]), [0, 21, 31]);
    // The reader gets the third write, as the take before made it.
    assert_eq!(read_after_two_writes(&["read-to-write"]), [12, 13, 23]);
    // The host is a frame behind.
    assert_eq!(read_after_two_writes(&["to-host"]), [0, 12, 22]);
    assert_eq!(read_after_two_writes(&["write-to-read:dst_stage=ALL_COMMANDS"]), [12, 22, 32]);
}

/// Uploads grey to an image, and returns the red of two neighbouring squares of the chequerboard as a copy finds them.
fn read_image(experiment: &[&str]) -> [f64; 2] {
    in_the_worst_case(experiment, |mut frames, _| {
        let usage = ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST | ImageUsage::SAMPLED;
        let image = Image::new(&frames.device, "image", UVec2::splat(16), Format::R32_SFLOAT, usage).unwrap();
        let copy = Buffer::new(&frames.device, "copy", 1024, BufferUsage::TRANSFER_DST, Memory::Readback).unwrap();
        frames.capture(CaptureRequest {
            pass: "read".into(),
            run: None,
            moment: Moment::Before,
            resources: Selection::Read,
        });
        let record = |frames: &mut Frames| {
            let mut commands = frames.commands("test", Queue::Graphics)?;
            let written = image.barrier().dst(Stage::COPY, Access::TRANSFER_WRITE);
            commands.barrier(
                "to-write",
                "A reason.",
                [written.layout(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL)],
            );
            commands.upload_image("write", &[0.25f32; 256], image.whole())?;
            let read = image.barrier().src(Stage::COPY, Access::TRANSFER_WRITE).dst(Stage::COPY, Access::TRANSFER_READ);
            commands.barrier(
                "to-read",
                "A reason.",
                [read.layout(Layout::TRANSFER_DST_OPTIMAL, Layout::TRANSFER_SRC_OPTIMAL)],
            );
            commands.copy_image_to_buffer("read", image.whole(), &copy);
            commands.submit()
        };
        frames.frame(record).unwrap();
        let Contents::Image(contents) = frames.take_captures().unwrap().remove(0).remove(0).contents else { panic!() };
        let plane = contents.levels[0].plane(0).unwrap();
        [UVec2::ZERO, UVec2::X].map(|position| plane.texel(position)[0])
    })
}

#[test]
fn undefined_contents_are_poisoned() {
    assert_eq!(read_image(&[]), [0.25, 0.25]);
    // A read in the wrong layout, a write in the wrong layout, and a transition that does not wait for the write.
    for experiment in ["to-read", "to-write", "to-read:src_access=NONE"] {
        assert_eq!(read_image(&[experiment]), [1.0, 0.25], "{experiment}");
    }
}

/// This scene has both queues, clouds, a visibility buffer and indirect dispatches.
const OUTDOORS: &str = "Scene(environment: Sky(), clouds: (), floor: Flagstones(height: -1),
    camera: (position: (3, 1, 6), target: (0, 0.5, 0)),
    objects: [(mesh: Cube, material: Lit())], spells: [(layers: [(count: 99, life: 3, size: 0.5, emitter: (speed: 2))])])";

#[test]
fn the_worst_case_damages_a_picture_only_while_a_barrier_is_missing() {
    let loaded = crate::support::load(OUTDOORS);
    let request = Request::at(seconds(1.0));
    in_the_worst_case(&[], |frames, setup| {
        let plain = Setup { worst_case: false, validation: None, queues: QueueMode::Single, ..setup.clone() };
        let clean = Offscreen::new(&plain, loaded.clone()).unwrap().still(request, 1, PictureKind::Display).unwrap();
        let mut offscreen = Offscreen::with_frames(frames, setup, loaded.clone()).unwrap();
        let mut draw_without = |names: &[&str]| -> (Picture, Vec<Fault>) {
            offscreen.frames.barriers.dropped = names.iter().map(ToString::to_string).collect();
            let picture = offscreen.still(request, 1, PictureKind::Display).unwrap();
            (picture, offscreen.frames.take_findings().iter().map(|finding| finding.fault).collect())
        };
        assert!(draw_without(&[]) == (clean.clone(), Vec::new()));
        for name in ["particles.acquire", "clouds.acquire"] {
            let (picture, faults) = draw_without(&[name]);
            assert!(picture != clean && faults.contains(&Fault::UnmatchedOwnership), "{name}: {faults:?}");
        }
        assert!(draw_without(&[]).0 == clean);
    });
}

#[test]
fn a_write_of_the_next_frame_can_reach_a_still() {
    let draw = |experiment: &[&str]| {
        in_the_worst_case(experiment, |frames, setup| {
            let loaded = SceneSource::named("fireball").load().unwrap();
            let mut offscreen = Offscreen::with_frames(frames, setup, loaded.into()).unwrap();
            offscreen.still(Request::at(seconds(1.205)), 1, PictureKind::Linear).unwrap()
        })
    };
    let damaged = draw(&["particles.reuse-state"]);
    assert!(damaged != draw(&[]) && damaged == draw(&["particles.reuse-state"]));
}

#[test]
fn a_broken_barrier_is_announced_and_explained_where_it_hurts() {
    let program = Program::new();
    let edit = "--edit-barrier particles.simulate-to-read:dst_access=UNIFORM_READ";
    let run = program.run(&format!("render {FIREBALL} {edit} -o out.png"));
    assert!(run.status == 0 && run.err.contains("edited barrier: particles.simulate-to-read"), "{run:#?}");
    assert!(run.err.contains("audit: read after write on particles.position-age"), "{run:#?}");

    let steps = program.json(&format!("explain {FIREBALL} {edit} --pass particles.interpolate"))["steps"].clone();
    let step = |name: &str| steps.as_array().unwrap().iter().find(|step| step["name"] == name).unwrap();
    assert_eq!(step("particles.simulate-to-read")["edited"], true);
    assert_eq!(step("particles.interpolate")["hazards"][0]["earlier"], "particles.simulate");
    assert_eq!(step("particles.interpolate")["shaders"], json!(["glsl/particles/interpolate.comp"]));

    let backdrop = program.succeed(&format!("explain {FIREBALL} --pass backdrop.draw"));
    assert!(backdrop.contains("has no sun_shadow") && !backdrop.contains("as sun_shadow"), "{backdrop}");
}

#[test]
fn a_forbidden_or_misspelt_edit_is_refused() {
    let program = Program::new();
    let refuse =
        |edit: &str, words| program.refuse(&format!("render {FIREBALL} -o out.png --edit-barrier {edit}"), 2, words);
    refuse("particles.simulate-to-read:dst_stage=COPY", "VUID-VkBufferMemoryBarrier2-dstAccessMask-03905");
    refuse("particles.simulate-to-read:dst_stage=VERTEX_SHADER --queues emulated", "compute queue");
    refuse("particles.simulate-to-red:dst_access=NONE", "nearest are particles.simulate-to-read");
    refuse("particles.before-draw:colour:dst_access=NONE", "nearest are color");
    assert_eq!(program.files(), [""; 0]);
}

#[test]
fn a_gpu_runs_an_edited_barrier_only_in_the_worst_case_or_on_request() {
    let program = Program::on_two_families("discrete");
    let render = format!("render {FIREBALL} -o out.png --edit-barrier particles.acquire:dst_access=NONE");
    program.refuse(&render, 2, "--submit-dropped");
    program.succeed(&format!("{render} --worst-case"));
}

#[test]
fn emulated_queues_give_the_frame_of_two_real_ones() {
    let explain = format!("explain {FIREBALL}");
    let program = Program::new();
    assert_eq!(
        program.succeed(&format!("{explain} --queues emulated")),
        Program::on_two_families("").succeed(&explain)
    );
    program.write("outdoors.ron", OUTDOORS);
    program.succeed("validate outdoors.ron --size 32x18 --quality low --queues emulated");
}

#[test]
fn a_dump_of_the_colour_is_the_picture_and_a_buffer_has_its_fields() {
    let program = Program::new();
    program.succeed(&format!("dump {FIREBALL} --after post.tone-map --resource color -o dump.exr"));
    program.succeed(&format!("render {FIREBALL} -o render.exr"));
    let read = |name: &str| exr::prelude::read_first_flat_layer_from_file(program.path(name)).unwrap().layer_data;
    let dumped = read("dump.exr").channel_data.list;
    // The channels are in the order of their names, so the dump's alpha comes first.
    for (dumped, rendered) in dumped[1..].iter().zip(&read("render.exr").channel_data.list) {
        // The colour target is pre-exposed by a sixteenth.
        let radiance = dumped.sample_data.values_as_f32().map(|value| 16.0 * value);
        assert!(radiance.eq(rendered.sample_data.values_as_f32()));
    }

    program
        .succeed(&format!("dump {FIREBALL} --after particles.interpolate --resource particles.sprites -o dump.json"));
    let dump: Value = serde_json::from_slice(&program.read("dump.json")).unwrap();
    assert_eq!(dump["ranges"][0]["type"], "Sprite");
    let positions = dump["elements"].as_array().unwrap().iter().map(|sprite| &sprite["position"]);
    assert!(positions.filter(|position| position[1].as_f64().unwrap() > 0.1).count() > 100);
}

#[test]
fn depth_integers_mips_and_slices_can_be_dumped() {
    let program = Program::new();
    program.write("outdoors.ron", OUTDOORS);
    let levels = |flags: &str| {
        program.succeed(&format!("dump outdoors.ron --size 32x18 --quality low {flags} -o dump.png"));
        let picture = image::open(program.path("dump.png")).unwrap().into_rgb8();
        assert!(picture.pixels().any(|pixel| pixel != picture.get_pixel(0, 0)), "{flags} is blank");
        picture
    };
    levels("--after opaque.visibility --resource opaque.z-buffer");
    assert_eq!(levels("--after opaque.visibility --resource opaque.visibility --channel g").width(), 32);
    assert_eq!(levels("--after post.tone-map --resource bloom.chain --mip 1").width(), 8);
    assert_ne!(
        levels("--before clouds.march --resource clouds.shape"),
        levels("--before clouds.march --resource clouds.shape --slice 9")
    );
}

#[test]
fn a_dump_that_cannot_be_made_says_why() {
    let program = Program::new();
    let refuse = |flags: &str, status, words| program.refuse(&format!("dump {FIREBALL} {flags}"), status, words);
    refuse("--after bloom.dwn -o out.png", 2, "nearest are bloom.down");
    refuse("--after bloom.down --resource colour -o out.png", 2, "nearest are color");
    refuse("--before post.tone-map --resource display -o out.png", 1, "display holds nothing yet before post.tone-map");
    refuse("--after bloom.down --run 0 --mip 1 -o out.png", 1, "mip 1 of bloom.chain holds nothing yet");
    refuse("--after particles.simulate -o out.png", 2, "is a buffer");
    assert_eq!(program.files(), [""; 0]);
}
