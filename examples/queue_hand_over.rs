//! Lesson 5: the compute queue hands a buffer to the graphics queue.
//!
//! A barrier orders nothing between two queues. That takes a semaphore. And a buffer with exclusive sharing belongs to
//! one queue family at a time, so it must also change owner: one barrier releases it, and its twin on the other queue
//! acquires it. The broken run keeps the semaphore and leaves out the acquire, so the contents are undefined.
//!
//!     cargo run --example queue_hand_over
//!     cargo run --example queue_hand_over -- --broken

use std::process::ExitCode;

use anyhow::{Result, ensure};
use spellglass::cli::Lesson;
use spellglass::gpu::{
    Access, Buffer, BufferUsage, Descriptor, Memory, Pipeline, Queue, QueueMode, Shader, Stage, Workload,
};

const COUNT: u32 = 8;

const POWERS: &str = "#version 460
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) writeonly buffer Powers { uint powers[]; };

void main() { powers[gl_GlobalInvocationID.x] = 1u << gl_GlobalInvocationID.x; }";

fn main() -> Result<ExitCode> {
    let lesson = Lesson::new("--drop-barrier powers.acquire");
    ensure!(lesson.setup.queues != QueueMode::Single, "this lesson needs two queues, real or emulated");
    let mut frames = lesson.open()?;
    if !frames.has_compute_queue() {
        frames.queue_mode = QueueMode::Emulated;
    }
    let device = frames.device.clone();

    let bytes = COUNT as usize * size_of::<u32>();
    let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::TRANSFER_SRC;
    let powers = Buffer::new(&device, "powers", bytes, usage, Memory::Device)?;
    let result = Buffer::new(&device, "result", bytes, BufferUsage::TRANSFER_DST, Memory::Readback)?;

    let pipeline = Pipeline::compute(&device, Shader::compile(&device, "powers.comp", POWERS)?)?;
    let set = pipeline.set(0, &[("powers", Descriptor::Buffer(powers.whole()))])?;

    frames.frame(|frames| {
        let mut commands = frames.commands("produce", Queue::Compute)?;
        commands.dispatch("powers.compute", &pipeline, &[&set], &(), Workload::row(COUNT, 1));
        commands.barrier(
            "powers.release",
            "The compute family makes its writes available and gives the buffer up. A release has only a source scope.",
            [powers
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .transfer(Queue::Compute, Queue::Graphics)],
        );
        let produced = commands.submit()?;

        let mut commands = frames.commands("consume", Queue::Graphics)?;
        // An acquire belongs to no stage, so nothing narrower would order it after the release.
        commands.wait_for(produced, Stage::ALL_COMMANDS);
        commands.barrier(
            "powers.acquire",
            "The graphics family takes the buffer, and makes it visible to the copy. An acquire has no source scope.",
            [powers.barrier().dst(Stage::COPY, Access::TRANSFER_READ).transfer(Queue::Compute, Queue::Graphics)],
        );
        commands.copy_buffer("powers.copy", &powers.whole(), &result.whole());
        commands.barrier(
            "powers.copy-to-host",
            "The host reads the copy.",
            [result.barrier().src(Stage::COPY, Access::TRANSFER_WRITE).dst(Stage::HOST, Access::HOST_READ)],
        );
        commands.submit()
    })?;
    frames.finish()?;

    let found: Vec<u32> = frames.read(&result);
    lesson.conclude(&mut frames, found, vec![1, 2, 4, 8, 16, 32, 64, 128])
}
