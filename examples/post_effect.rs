//! Lesson 6: a pass of your own in the renderer's frame. It lays a mist round the showcase's standing stones.
//!
//! The pass cannot know what touched the colour and the depth before it, since that depends on the scene. So those two
//! are `Target`s, which remember their last use: the pass states its own scope, and the target supplies the source.
//! The renderer's next barrier then waits for this pass in the same way.
//!
//!     cargo run --example post_effect -- -o mist.png
//!     cargo run --example post_effect -- -o broken.png --broken

use std::process::ExitCode;

use anyhow::Result;
use spellglass::assets::output::{Picture, PictureKind};
use spellglass::cli::Lesson;
use spellglass::gpu::{
    Access, Commands, Descriptor, DescriptorSet, Layout, STORAGE_READ_WRITE, Sampler, Shader, Stage, Variants, Workload,
};
use spellglass::renderer::{CustomPass, FrameInputs, Offscreen, Request, SceneTargets};

/// The altitude of the showcase's hilltop, in metres.
const GROUND_ALTITUDE: f32 = 150.3;
/// An estimate of the shader's work for one pixel, by which a long dispatch is cut.
const WORK_PER_PIXEL: u64 = 600;

const MIST: &str = r#"#version 460
#include "lib/lighting.glsl"
#include "lib/phase.glsl"
#include "lib/simplex.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 1, binding = 0, rgba16f) uniform image2D color;
layout(set = 1, binding = 1) uniform sampler2D depth;
layout(push_constant) uniform Push { float ground_altitude; };

const int STEPS = 40;
const float REACH = 14.0;     // how far the march goes, in metres
const float THICKNESS = 0.9;  // the height of the highest wisps over the ground, in metres

// The mist's extinction per metre. Positions are relative to the camera.
float density_at(vec3 position) {
    float height = (altitude_at(position) - ground_altitude) / THICKNESS;
    vec3 drifting = vec3(frame.sky.eye + position.xz + frame.time * vec2(0.12, 0.05), 2.0 * height);
    float wisps = 0.7 * simplex(0.8 * drifting, 1).x + 0.3 * simplex(1.7 * drifting, 2).x;
    return 1.6 * square(saturate(0.3 + 0.8 * wisps - height));
}

// The radiance that the mist at a point scatters back along a ray: from the sky, the sun and the spell's light.
vec3 scattered_at(vec3 position, vec3 ray) {
    vec3 to_sun = frame.sun.axes[2];
    vec3 radiance = ambient(vec3(0.0, 1.0, 0.0));
    radiance += sun_at(position) * sun_visibility(position, to_sun) * henyey_greenstein(dot(ray, to_sun), 0.1);
    for (uint i = 0; i < light_count(); i++) {
        vec3 to_light;
        radiance += light_at(lights[i], position, to_light) * ISOTROPIC;
    }
    return radiance;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(color)))) return;
    vec3 ray = camera_ray(pixel);
    float to_surface = view_depth_at(texelFetch(depth, pixel, 0).r) / dot(ray, frame.axes[2]);
    float stride = min(to_surface, REACH) / STEPS;
    // Each pixel starts at another offset, which turns the bands of the steps into fine grain.
    float offset = fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403)));

    vec3 added = vec3(0.0);
    float transmitted = 1.0;
    for (int i = 0; i < STEPS; i++) {
        vec3 position = (i + offset) * stride * ray;
        float opacity = 1.0 - exp(-density_at(position) * stride);
        added += transmitted * opacity * scattered_at(position, ray);
        transmitted *= 1.0 - opacity;
    }
    vec4 scene = imageLoad(color, pixel);
    imageStore(color, pixel, vec4(pre_expose(added) + transmitted * scene.rgb, scene.a));
}"#;

struct Mist {
    /// The shader's pipelines, one for each combination of the scene's specialization constants.
    pipelines: Variants,
    set: Option<DescriptorSet>,
}

impl CustomPass for Mist {
    fn attach(&mut self, _: &mut Commands, scene: &SceneTargets) -> Result<()> {
        let descriptors = [
            ("color", Descriptor::Storage(scene.color.whole())),
            ("depth", Descriptor::Sampled(scene.depth.whole(), Sampler::Nearest)),
        ];
        self.set = Some(self.pipelines.get(&scene.constants)?.set(1, &descriptors)?);
        Ok(())
    }

    fn draw(&mut self, commands: &mut Commands, scene: &SceneTargets, frame: &FrameInputs) -> Result<()> {
        commands.barrier(
            "mist.scene-to-march",
            "The march samples the scene's depth, and updates its colour in place.",
            [
                scene.color.next_use(Stage::COMPUTE_SHADER, STORAGE_READ_WRITE, Layout::GENERAL),
                scene.depth.next_use(
                    Stage::COMPUTE_SHADER,
                    Access::SHADER_SAMPLED_READ,
                    Layout::SHADER_READ_ONLY_OPTIMAL,
                ),
            ],
        );
        let pipeline = self.pipelines.get(&scene.constants)?;
        let set = self.set.as_ref().expect("the renderer attaches a pass before it draws it");
        let work = Workload { invocations: scene.color.extent(), steps_each: WORK_PER_PIXEL };
        commands.dispatch("mist.march", pipeline, &[frame.lit_frame_set, set], &GROUND_ALTITUDE, work);
        Ok(())
    }
}

/// How the mist has changed the top row of the picture, and its lower half.
#[derive(Debug, PartialEq)]
struct Change {
    sky_is_clear: bool,
    ground_is_misty: bool,
}

impl Change {
    fn between(plain: &Picture, misty: &Picture) -> Self {
        let (Picture::Display(size, plain), Picture::Display(_, misty)) = (plain, misty) else {
            unreachable!("both are displayed pictures");
        };
        // This is the mean difference of a row's bytes, from 0 to 255.
        let difference_in_row = |y: u32| {
            let row = (y * size.x) as usize..((y + 1) * size.x) as usize;
            let bytes = plain[row.clone()].as_flattened().iter().zip(misty[row].as_flattened());
            bytes.map(|(&before, &after)| u32::from(before.abs_diff(after))).sum::<u32>() / (4 * size.x)
        };
        let ground_is_misty = (size.y / 2..size.y).any(|y| difference_in_row(y) >= 8);
        Self { sky_is_clear: difference_in_row(0) <= 2, ground_is_misty }
    }
}

fn main() -> Result<ExitCode> {
    let lesson = Lesson::with_scene("mist.march", "--drop-barrier mist.scene-to-march");
    let showcase = lesson.load("showcase")?;
    let mut offscreen = Offscreen::with_frames(lesson.open()?, &lesson.setup, showcase)?;
    let request = Request::at(lesson.time());
    let plain = offscreen.still(request, 1, PictureKind::Display)?;

    let device = &offscreen.frames.device;
    let shader = Shader::compile(device, "mist.comp", MIST)?;
    offscreen.renderer.add_pass(Mist { pipelines: Variants::new(device, shader), set: None });
    let misty = offscreen.still(request, 1, PictureKind::Display)?;
    if let Some(path) = lesson.output() {
        misty.save(path)?;
    }

    let expected = Change { sky_is_clear: true, ground_is_misty: true };
    lesson.conclude(&mut offscreen.frames, Change::between(&plain, &misty), expected)
}
