// Draws the sky with its clouds into the environment map. The sun is left out, since shaders add it at its true size.
#version 460
#define FRAME_IS_HOT
#include "clouds/march.glsl"
#include "lib/invocation.glsl"
#include "lib/outdoors.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, rgba16f) uniform writeonly image2D environment_map;

void main() {
    // The map has no history to average noise away, so each step is sampled at its middle.
    const float JITTER = 0.5;
    ivec2 texel = balanced_invocation(imageSize(environment_map));
    vec3 direction = panorama_direction((vec2(texel) + 0.5) / vec2(imageSize(environment_map)));
    MarchResult cloud = march(direction, clip_to_shell(direction, T_MAX), 0.25 * frame.panorama_texel_angle, JITTER);
    float ground_distance;
    vec3 background = outdoors(direction, frame.panorama_texel_angle, 1.0, ground_distance);
    vec3 radiance = cloud.radiance + cloud.transmittance * background;
    imageStore(environment_map, texel, vec4(radiance / frame.panorama_scale, 1.0));
}
