// The skylight LUT holds the cosine-weighted mean radiance of the sky overhead, which is its irradiance divided by pi.
// It lights the ground and the clouds.
#version 460
#include "sky/air.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D transmittance;
layout(set = 1, binding = 1) uniform sampler2D multiple_scattering;
layout(set = 1, binding = 2, rgba32f) uniform writeonly image2D lut;

void main() {
    const uint DIRECTIONS = 48;
    const uint STEPS = 12;
    // The fourth component sums the weights.
    vec4 weighted_sum = vec4(0.0);
    for (uint direction = 0; direction < DIRECTIONS; direction++) {
        // The first half of the spiral covers the upper hemisphere.
        Ray ray = fibonacci_ray(point_of_texel(), direction, 2 * DIRECTIONS);
        vec2 span = span_in_air(ray.origin.altitude, ray.mu);
        for (uint index = 0; index < STEPS; index++) {
            integrate_all_orders(ray, segment_of(span, index, STEPS), transmittance, multiple_scattering);
        }
        weighted_sum += ray.mu * vec4(ray.radiance, 1.0);
    }
    imageStore(lut, ivec2(gl_GlobalInvocationID.xy), weighted_sum / weighted_sum.a);
}
