//! Lesson 4: one dispatch decides the size of the next.
//!
//! An indirect dispatch takes its counts of workgroups from a buffer. No shader reads them: the device does, in the
//! stage `DRAW_INDIRECT`, which comes before the compute stage. So a barrier that only holds back the compute shader
//! comes too late. The broken run makes that classic mistake, with the barrier still in its place.
//!
//!     cargo run --example indirect_arguments
//!     cargo run --example indirect_arguments -- --broken

use std::process::ExitCode;

use anyhow::Result;
use spellglass::cli::Lesson;
use spellglass::gpu::{
    Access, Buffer, BufferUsage, Descriptor, Memory, Pipeline, Queue, STORAGE_READ_WRITE, Shader, Stage, Workload,
};

const MAX_NUMBERS: usize = 8;

const LIST: &str = "#version 460
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) writeonly buffer Numbers { uint numbers[]; };
layout(set = 0, binding = 1) writeonly buffer Arguments { uvec3 workgroups; };
layout(push_constant) uniform Push { uint multiple; };

// Lists the divisors of a number, and asks for a workgroup for each. The rest of the list is zero.
void main() {
    uint count = 0;
    for (uint i = 0; i < numbers.length(); i++) numbers[i] = 0;
    for (uint divisor = 1; divisor <= multiple && count < numbers.length(); divisor++) {
        if (multiple % divisor == 0) numbers[count++] = divisor;
    }
    workgroups = uvec3(count, 1, 1);
}";

const SQUARE: &str = "#version 460
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Numbers { uint numbers[]; };

void main() {
    uint i = gl_WorkGroupID.x;
    if (i < numbers.length()) numbers[i] *= numbers[i];
}";

fn main() -> Result<ExitCode> {
    let lesson = Lesson::new(
        "--edit-barrier divisors.list-to-square:arguments:dst_stage=COMPUTE_SHADER \
         --edit-barrier divisors.list-to-square:arguments:dst_access=SHADER_STORAGE_READ",
    );
    let mut frames = lesson.open()?;
    let device = frames.device.clone();

    let bytes = MAX_NUMBERS * size_of::<u32>();
    let numbers = Buffer::new(&device, "numbers", bytes, BufferUsage::STORAGE_BUFFER, Memory::Readback)?;
    let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::INDIRECT_BUFFER;
    let arguments = Buffer::new(&device, "arguments", size_of::<[u32; 3]>(), usage, Memory::Device)?;

    let list = Pipeline::compute(&device, Shader::compile(&device, "list.comp", LIST)?)?;
    let square = Pipeline::compute(&device, Shader::compile(&device, "square.comp", SQUARE)?)?;
    let descriptors =
        [("numbers", Descriptor::Buffer(numbers.whole())), ("workgroups", Descriptor::Buffer(arguments.whole()))];
    let list_set = list.set(0, &descriptors)?;
    let square_set = square.set(0, &[("numbers", Descriptor::Buffer(numbers.whole()))])?;

    let multiple: u32 = 12;
    frames.frame(|frames| {
        let mut commands = frames.commands("divisors", Queue::Graphics)?;
        commands.dispatch("divisors.list", &list, &[&list_set], &multiple, Workload::row(1, multiple.into()));
        commands.barrier(
            "divisors.list-to-square",
            "The device reads the counts of workgroups before the dispatch starts, and the shader updates the list.",
            [
                arguments
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ),
                numbers
                    .barrier()
                    .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                    .dst(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE),
            ],
        );
        let max_steps = MAX_NUMBERS as u64;
        commands.dispatch_indirect("divisors.square", &square, &[&square_set], &(), &arguments.whole(), max_steps);
        commands.barrier(
            "divisors.square-to-host",
            "The host reads the squares.",
            [numbers
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::HOST, Access::HOST_READ)],
        );
        commands.submit()
    })?;
    frames.finish()?;

    let found: Vec<u32> = frames.read(&numbers);
    lesson.conclude(&mut frames, found, vec![1, 4, 9, 16, 36, 144, 0, 0])
}
