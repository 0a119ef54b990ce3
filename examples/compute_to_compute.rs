//! Lesson 1: one compute shader reads what another has written.
//!
//! Commands start in the order in which they are recorded, but nothing makes one wait for the end of another, and a
//! write may stay in a cache. A barrier mends both. Its stages are the execution dependency, and its access masks the
//! memory dependency. Without it this is a read-after-write hazard.
//!
//!     cargo run --example compute_to_compute
//!     cargo run --example compute_to_compute -- --broken

use std::process::ExitCode;

use anyhow::Result;
use spellglass::cli::Lesson;
use spellglass::gpu::{Access, Buffer, BufferUsage, Descriptor, Memory, Pipeline, Queue, Shader, Stage, Workload};

const COUNT: u32 = 8;

const SQUARE: &str = "#version 460
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) writeonly buffer Squares { uint squares[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    squares[i] = (i + 1) * (i + 1);
}";

// Each invocation reads a value that another invocation wrote, so the two shaders could not be one.
const SUBTRACT: &str = "#version 460
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) readonly buffer Squares { uint squares[]; };
layout(set = 0, binding = 1) writeonly buffer Differences { uint differences[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    differences[i] = squares[i] - (i > 0 ? squares[i - 1] : 0);
}";

fn main() -> Result<ExitCode> {
    let lesson = Lesson::new("--drop-barrier odd.square-to-subtract");
    let mut frames = lesson.open()?;
    let device = frames.device.clone();

    let bytes = COUNT as usize * size_of::<u32>();
    let squares = Buffer::new(&device, "squares", bytes, BufferUsage::STORAGE_BUFFER, Memory::Device)?;
    let differences = Buffer::new(&device, "differences", bytes, BufferUsage::STORAGE_BUFFER, Memory::Readback)?;

    // A pipeline takes its layout from its shader, and a set names each binding as the GLSL does.
    let square = Pipeline::compute(&device, Shader::compile(&device, "square.comp", SQUARE)?)?;
    let subtract = Pipeline::compute(&device, Shader::compile(&device, "subtract.comp", SUBTRACT)?)?;
    let square_set = square.set(0, &[("squares", Descriptor::Buffer(squares.whole()))])?;
    let subtract_set = subtract.set(
        0,
        &[("squares", Descriptor::Buffer(squares.whole())), ("differences", Descriptor::Buffer(differences.whole()))],
    )?;

    frames.frame(|frames| {
        let mut commands = frames.commands("odd numbers", Queue::Graphics)?;
        commands.dispatch("odd.square", &square, &[&square_set], &(), Workload::row(COUNT, 1));
        commands.barrier(
            "odd.square-to-subtract",
            "The subtraction reads the squares that the first dispatch stored.",
            [squares
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_READ)],
        );
        commands.dispatch("odd.subtract", &subtract, &[&subtract_set], &(), Workload::row(COUNT, 1));
        commands.barrier(
            "odd.subtract-to-host",
            "A fence says that the dispatch is done, but only a barrier makes its writes visible to the host.",
            [differences
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::HOST, Access::HOST_READ)],
        );
        commands.submit()
    })?;
    frames.finish()?;

    // The differences between consecutive squares are the odd numbers.
    let found: Vec<u32> = frames.read(&differences);
    lesson.conclude(&mut frames, found, vec![1, 3, 5, 7, 9, 11, 13, 15])
}
