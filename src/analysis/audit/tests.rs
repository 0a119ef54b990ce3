//! One small log for each rule.

use super::{Audit, Fault};
use crate::analysis::fixtures::*;
use crate::analysis::log::{
    Command, Event, FrameLog, OwnershipTransfer, Queue, Region, Scope, Semaphore, SemaphoreOperation, Signal, Usage,
};
use crate::analysis::masks::{Access, Layout, STORAGE_READ_WRITE, Stage};

const VERTEX_READ: Usage = usage(Stage::VERTEX_SHADER, Access::SHADER_STORAGE_READ);
const DRAW: Usage = usage(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE);

fn faults(events: impl Into<Vec<Event>>) -> Vec<Fault> {
    Audit::run(&frame(events), &[]).iter().map(|finding| finding.fault).collect()
}

fn on_one_queue(commands: impl Into<Vec<Command>>) -> Vec<Fault> {
    faults([graphics(1, commands)])
}

#[test]
fn unordered_accesses_are_hazards_unless_both_read() {
    let data = buffer("data");
    let pair = |first, second| on_one_queue([pass("first", &data, first), pass("second", &data, second)]);
    assert_eq!(pair(WRITE, READ), [Fault::ReadAfterWrite]);
    assert_eq!(pair(WRITE, WRITE), [Fault::WriteAfterWrite]);
    assert_eq!(pair(READ, WRITE), [Fault::WriteAfterRead]);
    assert_eq!(pair(READ, READ), []);
    let atomic = usage(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE);
    assert_eq!(pair(atomic, usage(Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ)), [Fault::ReadAfterWrite]);
}

#[test]
fn a_finding_names_both_passes_and_the_mend() {
    let data = buffer("data");
    let frames = frame([graphics(1, [pass("simulate", &data, WRITE), pass("draw", &data, VERTEX_READ)])]);
    assert_eq!(
        Audit::run(&frames, &[])[0].to_string(),
        "read after write on data: simulate, then draw\n    mend: data.barrier()\
         .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE).dst(Stage::VERTEX_SHADER, Access::SHADER_STORAGE_READ)"
    );
}

#[test]
fn a_later_stage_is_held_back_but_does_not_see_the_write() {
    let data = buffer("data");
    let fragment_read = usage(Stage::FRAGMENT_SHADER, Access::SHADER_STORAGE_READ);
    let steps =
        [pass("fill", &data, WRITE), barrier("b", &data, WRITE, VERTEX_READ), pass("use", &data, fragment_read)];
    assert_eq!(on_one_queue(steps), [Fault::ReadAfterWrite]);
}

#[test]
fn ranges_and_mip_levels_are_tracked_apart() {
    let data = buffer("data");
    let low = data.part(0..32);
    let high = data.part(32..64);
    assert_eq!(on_one_queue([pass("fill", &low, WRITE), pass("use", &high, READ)]), []);
    let half_guarded = [pass("fill", &data, WRITE), barrier("b", &low, WRITE, READ), pass("use", &data, READ)];
    assert_eq!(on_one_queue(half_guarded), [Fault::ReadAfterWrite]);

    let chain = image("chain");
    let store = in_layout(WRITE, Layout::GENERAL);
    let with_mip =
        |mip| [barrier("b", &chain.part(0..1), NOTHING, store), pass("fill", &chain.part(mip..mip + 1), store)];
    assert_eq!(on_one_queue(with_mip(0)), []);
    assert_eq!(on_one_queue(with_mip(1)), [Fault::WrongLayout]);
}

#[test]
fn one_render_pass_must_be_ordered_after_another() {
    let target = image("target");
    let draw = in_layout(DRAW, Layout::COLOR_ATTACHMENT_OPTIMAL);
    let load = Usage { access: Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE, ..draw };
    let steps = [barrier("b", &target, NOTHING, draw), pass("opaque", &target, draw), pass("blend", &target, load)];
    assert_eq!(on_one_queue(steps), [Fault::ReadAfterWrite]);
}

#[test]
fn a_split_barrier_orders_what_is_before_its_set_against_what_is_after_its_wait() {
    let data = buffer("data");
    let [set, wait] = split_barrier("b", 0, &data, WRITE, READ);
    let fill = pass("fill", &data, WRITE);
    let read = pass("use", &data, READ);
    let in_order = |commands: [&Command; 4]| on_one_queue(commands.map(Command::clone));
    assert_eq!(in_order([&fill, &set, &wait, &read]), []);
    assert_eq!(in_order([&set, &fill, &wait, &read]), [Fault::ReadAfterWrite]);
    assert_eq!(in_order([&fill, &set, &read, &wait]), [Fault::ReadAfterWrite]);
    let [_, other_wait] = split_barrier("other", 1, &data, WRITE, READ);
    assert_eq!(in_order([&fill, &set, &other_wait, &read]), [Fault::ReadAfterWrite]);
    assert_eq!(faults([graphics(1, [fill, set]), graphics(2, [wait, read])]), []);
}

#[test]
fn nothing_may_use_an_image_between_the_halves_of_its_transition() {
    let target = image("target");
    let store = in_layout(WRITE, Layout::GENERAL);
    let [set, wait] = split_barrier("b", 0, &target, NOTHING, store);
    let fill = pass("fill", &target, store);
    assert_eq!(on_one_queue([set.clone(), wait.clone(), fill.clone()]), []);
    assert_eq!(on_one_queue([set.clone(), fill, wait.clone()]), [Fault::WriteAfterWrite]);
    let everything = in_layout(usage(Stage::ALL_COMMANDS, Access::MEMORY_WRITE), Layout::GENERAL);
    let transition = barrier("again", &target, everything, in_layout(READ, Layout::SHADER_READ_ONLY_OPTIMAL));
    assert_eq!(on_one_queue([set, transition, wait]), [Fault::WriteAfterWrite]);
}

#[test]
fn the_host_needs_both_a_barrier_and_a_fence() {
    let data = buffer("data");
    let to_host = barrier("b", &data, WRITE, usage(Stage::HOST, Access::HOST_READ));
    let fill = pass("fill", &data, WRITE);
    let read = Event::HostRead(data.clone());
    let fence = Event::HostWait(timeline(Queue::Graphics, 1));
    assert_eq!(faults([graphics(1, [fill.clone(), to_host.clone()]), fence.clone(), read.clone()]), []);
    assert_eq!(faults([graphics(1, [fill.clone(), to_host]), read.clone()]), [Fault::MissingFence]);
    assert_eq!(faults([graphics(1, [fill]), fence, read]), [Fault::ReadAfterWrite]);
}

#[test]
fn frames_in_flight_cannot_share_what_the_host_writes() {
    let uniforms = buffer("uniforms");
    let frame = |number| FrameLog {
        number,
        events: vec![Event::HostWrite(uniforms.clone()), graphics(number + 1, [pass("use", &uniforms, READ)])],
    };
    let findings = Audit::run(&[frame(0), frame(1)], &[]);
    assert_eq!(findings.len(), 1);
    assert_eq!(findings[0].fault, Fault::MissingFence);
    assert_eq!(findings[0].frames_apart, 1);
}

#[test]
fn an_ownership_transfer_needs_a_release_a_semaphore_and_an_equal_acquire() {
    let data = buffer("data");
    let transfer = Some(OwnershipTransfer { from: Queue::Compute, to: Queue::Graphics });
    let transfer_barrier =
        |name, region: &Region, src, dst| barrier_of(name, vec![Scope { region: region.clone(), src, dst, transfer }]);
    let hand_over = |released: Option<&Region>, wait_stage: Stage, acquired: Option<&Region>| {
        let mut producer = vec![pass("fill", &data, WRITE)];
        if let Some(region) = released {
            producer.push(transfer_barrier("release", region, WRITE, NOTHING));
        }
        let mut consumer = Vec::new();
        if let Some(region) = acquired {
            consumer.push(transfer_barrier("acquire", region, NOTHING, VERTEX_READ));
        }
        consumer.push(pass("draw", &data.part(0..32), VERTEX_READ));
        let wait = SemaphoreOperation { signal: timeline(Queue::Compute, 1), stage: wait_stage };
        faults([batch(Queue::Compute, 1, &[], producer), batch(Queue::Graphics, 1, &[wait], consumer)])
    };
    let whole = Some(&data);
    assert_eq!(hand_over(whole, Stage::ALL_COMMANDS, whole), []);
    assert_eq!(hand_over(whole, Stage::NONE, whole), [Fault::MissingSemaphore]);
    assert_eq!(hand_over(whole, Stage::VERTEX_SHADER, whole), [Fault::MissingSemaphore]);
    for (released, acquired) in [(None, whole), (whole, None), (None, None), (whole, Some(&data.part(0..32)))] {
        assert_eq!(hand_over(released, Stage::ALL_COMMANDS, acquired), [Fault::UnmatchedOwnership]);
    }
}

#[test]
fn a_swapchain_image_is_ordered_by_its_two_semaphores() {
    let image = image("swapchain");
    let draw = in_layout(DRAW, Layout::COLOR_ATTACHMENT_OPTIMAL);
    let free = Signal { semaphore: Semaphore::Acquire(0), value: 0 };
    let drawn = Signal { semaphore: Semaphore::Present(0), value: 0 };
    let present = |first_src: Stage, last_layout: Layout, signal_stage: Stage| {
        let commands = [
            barrier("in", &image, usage(first_src, Access::NONE), draw),
            pass("draw", &image, draw),
            barrier("out", &image, draw, in_layout(NOTHING, last_layout)),
        ];
        let wait = SemaphoreOperation { signal: free, stage: DRAW.stage };
        let Event::Submit(mut batch) = batch(Queue::Graphics, 1, &[wait], commands) else { unreachable!() };
        batch.signals.push(SemaphoreOperation { signal: drawn, stage: signal_stage });
        faults([
            Event::Acquire { image: image.clone(), signal: free },
            Event::Submit(batch),
            Event::Present { image: image.clone(), signal: drawn },
        ])
    };
    assert_eq!(present(DRAW.stage, Layout::PRESENT_SRC_KHR, Stage::ALL_COMMANDS), []);
    assert_eq!(present(Stage::NONE, Layout::PRESENT_SRC_KHR, Stage::ALL_COMMANDS), [Fault::WriteAfterRead]);
    assert_eq!(present(DRAW.stage, Layout::GENERAL, Stage::ALL_COMMANDS), [Fault::WrongLayout]);
    assert_eq!(present(DRAW.stage, Layout::PRESENT_SRC_KHR, DRAW.stage), [Fault::MissingSemaphore]);
}
