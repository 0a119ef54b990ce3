//! Lesson 3: a shader samples an image that a render pass has drawn.
//!
//! An image also has a layout, which is how the driver has arranged and compressed its texels. Drawing needs one layout
//! and sampling another, so the barrier between the two passes also performs a layout transition. Without it the
//! sampler may not be able to make sense of the texels at all.
//!
//!     cargo run --example attachment_to_sample
//!     cargo run --example attachment_to_sample -- --broken

use std::process::ExitCode;

use anyhow::Result;
use spellglass::cli::Lesson;
use spellglass::glam::UVec2;
use spellglass::gpu::{
    Access, Attachments, BlendDepthState, Buffer, BufferUsage, Constants, Descriptor, Format, Image, ImageUsage,
    Layout, Load, Memory, Pipeline, Queue, Raster, Sampler, Shader, Sprites, Stage, VertexLayout, Workload,
};

const SIDE: u32 = 8;

// The triangle covers the upper left half of the image. Its long side just clears the centres of the diagonal's pixels.
const TRIANGLE: &str = "#version 460
const vec2 CORNERS[] = {vec2(-1.0, -1.0), vec2(1.125, -1.0), vec2(-1.0, 1.125)};

void main() { gl_Position = vec4(CORNERS[gl_VertexIndex], 0.0, 1.0); }";

const WHITE: &str = "#version 460
layout(location = 0) out vec4 color;

void main() { color = vec4(1.0); }";

const COUNT: &str = "#version 460
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) uniform sampler2D canvas;
layout(set = 0, binding = 1) writeonly buffer Counts { uint counts[]; };

// Counts the white pixels of one row.
void main() {
    uint y = gl_GlobalInvocationID.x;
    uint count = 0;
    for (int x = 0; x < textureSize(canvas, 0).x; x++) {
        if (texelFetch(canvas, ivec2(x, y), 0) == vec4(1.0)) count++;
    }
    counts[y] = count;
}";

fn main() -> Result<ExitCode> {
    let lesson = Lesson::new("--drop-barrier triangle.draw-to-sample");
    let mut frames = lesson.open()?;
    let device = frames.device.clone();

    let usage = ImageUsage::COLOR_ATTACHMENT | ImageUsage::SAMPLED;
    let canvas = Image::new(&device, "canvas", UVec2::splat(SIDE), Format::R8G8B8A8_UNORM, usage)?;
    let bytes = SIDE as usize * size_of::<u32>();
    let counts = Buffer::new(&device, "counts", bytes, BufferUsage::STORAGE_BUFFER, Memory::Readback)?;

    let raster = Raster {
        vertex: Shader::compile(&device, "triangle.vert", TRIANGLE)?,
        fragment: Some(Shader::compile(&device, "white.frag", WHITE)?),
        targets: &[canvas.format],
        state: BlendDepthState::Replace,
        vertices: VertexLayout::NONE,
        constants: &Constants::default(),
    };
    let draw = Pipeline::raster(&device, &raster)?;
    let count = Pipeline::compute(&device, Shader::compile(&device, "count.comp", COUNT)?)?;
    let descriptors = [
        ("canvas", Descriptor::Sampled(canvas.whole(), Sampler::Nearest)),
        ("counts", Descriptor::Buffer(counts.whole())),
    ];
    let count_set = count.set(0, &descriptors)?;

    frames.frame(|frames| {
        let mut commands = frames.commands("triangle", Queue::Graphics)?;
        commands.barrier(
            "triangle.before-draw",
            "A new image has no layout, and an attachment needs one. Nothing came before, so there is no source scope.",
            [canvas
                .barrier()
                .dst(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .layout(Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL)],
        );
        commands.render_pass("triangle.draw", Attachments::whole(&[canvas.whole()], Load::Clear), |pass| {
            pass.bind(&draw, &[], &());
            pass.draw_sprites(Sprites { count: 1, vertices_each: 3, pixels_each: u64::from(SIDE * SIDE / 2) });
        });
        commands.barrier(
            "triangle.draw-to-sample",
            "The count samples what was drawn. Attachments are written in a stage that follows the fragment shader.",
            [canvas
                .barrier()
                .src(Stage::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE)
                .dst(Stage::COMPUTE_SHADER, Access::SHADER_SAMPLED_READ)
                .layout(Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL)],
        );
        commands.dispatch("triangle.count", &count, &[&count_set], &(), Workload::row(SIDE, SIDE.into()));
        commands.barrier(
            "triangle.count-to-host",
            "The host reads the counts.",
            [counts
                .barrier()
                .src(Stage::COMPUTE_SHADER, Access::SHADER_STORAGE_WRITE)
                .dst(Stage::HOST, Access::HOST_READ)],
        );
        commands.submit()
    })?;
    frames.finish()?;

    let found: Vec<u32> = frames.read(&counts);
    lesson.conclude(&mut frames, found, vec![8, 7, 6, 5, 4, 3, 2, 1])
}
