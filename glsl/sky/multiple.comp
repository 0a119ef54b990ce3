// The glow of light that has been scattered twice or more. It is taken to be the same from every side, which makes
// the orders a geometric series (Hillaire 2020, section 5.5).
#version 460
#include "sky/air.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D transmittance;
layout(set = 1, binding = 1, rgba32f) uniform writeonly image2D baked;

void main() {
    const uint DIRECTIONS = 48, STEPS = 16;
    vec3 second_order = vec3(0.0), ratio = vec3(0.0);
    for (uint direction = 0; direction < DIRECTIONS; direction++) {
        Ray ray = spread_ray(by_sun_texel(gl_GlobalInvocationID.xy), direction, DIRECTIONS);
        vec2 span = span_in_air(ray.altitude, ray.mu);
        for (uint index = 0; index < STEPS; index++) {
            vec2 step = step_of(span, index, STEPS), at = place_along(ray, 0.5 * (step.x + step.y));
            scatter(ray, step.y - step.x, at.x, sun_transmittance(transmittance, at.x, at.y), vec3(0.0), vec2(ISOTROPIC));
        }
        if (distance_to_ground(ray.altitude, ray.mu) < T_MAX) {
            float sun_mu = place_along(ray, span.y).y;
            ray.light += ray.transmittance * planet.ground / PI * max(sun_mu, 0.0) * sun_transmittance(transmittance, 0.0, sun_mu);
        }
        second_order += ray.light / DIRECTIONS;
        ratio += ray.rescattered / DIRECTIONS;
    }
    imageStore(baked, ivec2(gl_GlobalInvocationID.xy), vec4(second_order / (1.0 - ratio), 1.0));
}
