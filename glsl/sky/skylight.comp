// The cosine-weighted mean radiance of the sky overhead, which lights the ground and the clouds.
#version 460
#include "sky/air.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D transmittance;
layout(set = 1, binding = 1) uniform sampler2D multiple;
layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D baked;

void main() {
    const uint DIRECTIONS = 48, STEPS = 12;
    vec4 sum = vec4(0.0);
    for (uint direction = 0; direction < DIRECTIONS; direction++) {
        Ray ray = spread_ray(by_sun_texel(gl_GlobalInvocationID.xy), direction, 2 * DIRECTIONS);
        vec2 span = span_in_air(ray.altitude, ray.mu);
        for (uint index = 0; index < STEPS; index++) scatter_all_orders(ray, step_of(span, index, STEPS), transmittance, multiple);
        sum += ray.mu * vec4(ray.light, 1.0);
    }
    imageStore(baked, ivec2(gl_GlobalInvocationID.xy), sum / sum.a);
}
