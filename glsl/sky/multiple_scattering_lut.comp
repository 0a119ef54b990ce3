// The multiple-scattering LUT holds the light that has been scattered twice or more. That light is taken to be the same
// from every side, which makes the orders of scattering a geometric series (Hillaire 2020, section 5.5).
#version 460
#include "sky/air.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D transmittance;
layout(set = 1, binding = 1, rgba32f) uniform writeonly image2D lut;

// Gathers the sunlight that is scattered once towards the ray's origin, by the air or by the ground.
void gather_single_scattering(inout Ray ray) {
    const uint STEPS = 16;
    vec2 span = span_in_air(ray.origin.altitude, ray.mu);
    for (uint index = 0; index < STEPS; index++) {
        Segment segment = segment_of(span, index, STEPS);
        AirPoint point = point_along(ray, segment.middle);
        vec3 sunlight = sun_transmittance(transmittance, point.altitude, point.sun_mu);
        Illumination light = Illumination(sunlight, ISOTROPIC, ISOTROPIC, vec3(0.0));
        integrate_step(ray, segment.size, medium_at(point.altitude), light);
    }
    if (distance_to_ground(ray.origin.altitude, ray.mu) < T_MAX) {
        float sun_mu = point_along(ray, span.y).sun_mu;
        vec3 sunlight = sun_transmittance(transmittance, 0.0, sun_mu);
        ray.radiance += ray.transmittance * planet.ground_albedo / PI * max(sun_mu, 0.0) * sunlight;
    }
}

void main() {
    const uint DIRECTIONS = 48;
    vec3 second_order = vec3(0.0);
    // Each order is this many times as bright as the one before.
    vec3 transfer = vec3(0.0);
    for (uint direction = 0; direction < DIRECTIONS; direction++) {
        Ray ray = fibonacci_ray(point_of_texel(), direction, DIRECTIONS);
        gather_single_scattering(ray);
        second_order += ray.radiance / DIRECTIONS;
        transfer += ray.transfer / DIRECTIONS;
    }
    imageStore(lut, ivec2(gl_GlobalInvocationID.xy), vec4(second_order / (1.0 - transfer), 1.0));
}
