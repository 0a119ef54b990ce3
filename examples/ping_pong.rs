//! Lesson 2: a simulation steps back and forth between two buffers.
//!
//! Each step reads one buffer and writes the other, and then they swap. So there are two hazards between any two steps:
//! a read after a write on the buffer that was just filled, and a write after a read on the buffer that is filled next.
//! The second needs only an execution dependency, since a read leaves nothing in a cache to make available.
//!
//!     cargo run --example ping_pong
//!     cargo run --example ping_pong -- --broken

use std::process::ExitCode;

use anyhow::Result;
use spellglass::cli::Lesson;
use spellglass::gpu::{Access, Buffer, BufferUsage, Descriptor, Memory, Pipeline, Queue, Shader, Stage, Workload};

const WIDTH: u32 = 8;
const STEPS: usize = 4;

const NEXT_ROW: &str = "#version 460
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) readonly buffer Above { uint above[]; };
layout(set = 0, binding = 1) writeonly buffer Row { uint row[]; };

// In Pascal's triangle, each number is the sum of the two above it.
void main() {
    uint i = gl_GlobalInvocationID.x;
    row[i] = above[i] + (i > 0 ? above[i - 1] : 0);
}";

fn main() -> Result<ExitCode> {
    let lesson = Lesson::new("--drop-barrier pascal.step-to-step");
    let mut frames = lesson.open()?;
    let device = frames.device.clone();

    let first_row: [u32; WIDTH as usize] = [1, 0, 0, 0, 0, 0, 0, 0];
    let bytes = size_of_val(&first_row);
    let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::TRANSFER_DST;
    let ping = Buffer::new(&device, "ping", bytes, usage, Memory::Readback)?;
    let pong = Buffer::new(&device, "pong", bytes, usage, Memory::Readback)?;
    let rows = [&ping, &pong];

    // There is a set for each direction, so swapping the buffers writes no descriptor.
    let next_row = Pipeline::compute(&device, Shader::compile(&device, "next_row.comp", NEXT_ROW)?)?;
    let set_between = |above: &Buffer, row: &Buffer| {
        next_row.set(0, &[("above", Descriptor::Buffer(above.whole())), ("row", Descriptor::Buffer(row.whole()))])
    };
    let sets = [set_between(&ping, &pong)?, set_between(&pong, &ping)?];

    let last_row = rows[STEPS % 2];
    frames.frame(|frames| {
        let mut commands = frames.commands("Pascal's triangle", Queue::Graphics)?;
        commands.upload_buffer("pascal.upload", &first_row, &ping.whole())?;
        commands.barrier(
            "pascal.upload-to-step",
            "The first step reads the row that the copy wrote.",
            [ping
                .barrier()
                .src(Stage::COPY, Access::TRANSFER_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ)],
        );
        for step in 0..STEPS {
            let source = rows[step % 2];
            let target = rows[(step + 1) % 2];
            if step > 0 {
                commands.barrier(
                    "pascal.step-to-step",
                    "A step reads the row that the last one stored, and overwrites the row that the last one read.",
                    [
                        source
                            .barrier()
                            .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                            .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ),
                        target
                            .barrier()
                            .src(Stage::COMPUTE_SHADER, Access::NONE)
                            .dst(Stage::COMPUTE_SHADER, Access::NONE),
                    ],
                );
            }
            commands.dispatch("pascal.step", &next_row, &[&sets[step % 2]], &(), Workload::row(WIDTH, 1));
        }
        commands.barrier(
            "pascal.step-to-host",
            "The host reads the last row.",
            [last_row
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::HOST, Access::HOST_READ)],
        );
        commands.submit()
    })?;
    frames.finish()?;

    let found: Vec<u32> = frames.read(last_row);
    lesson.conclude(&mut frames, found, vec![1, 4, 6, 4, 1, 0, 0, 0])
}
