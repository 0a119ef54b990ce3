// The air round the camera: either all of it in each direction, or slices of it by distance.
#version 460
#include "lib/daylight.glsl"
#include "sky/air.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool SLICED = false;

layout(set = 1, binding = 0) uniform sampler2D multiple;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D baked;

void store(uint slice, Ray ray) {
    vec3 light = ray.light * frame.sky.sun_irradiance / frame.panorama_scale;
    // The weights are those of luminance, so that what is seen through the air is as bright as it should be.
    imageStore(baked, ivec2(gl_GlobalInvocationID.xy) + ivec2(slice * AERIAL_SIZE.x, 0), vec4(light, luminance(ray.transmittance)));
}

void main() {
    vec2 size = vec2(imageSize(baked)) / vec2(SLICED ? AERIAL_SLICES : 1.0, 1.0);
    if (gl_GlobalInvocationID.y >= size.y) return;
    vec3 direction = sky_direction(vec2(gl_GlobalInvocationID.xy) / (size - 1.0), size.y), up = frame.sky.up;
    Ray ray = ray_from(frame.sky.altitude, dot(direction, up), dot(frame.sky.sun, up), dot(frame.sky.sun, direction));
    vec2 span = span_in_air(ray.altitude, ray.mu);
    const uint STEPS = uint(AERIAL_SLICES) - 1;
    for (uint index = 0; index < STEPS; index++) {
        if (SLICED) store(index, ray);
        scatter_all_orders(ray, step_of(span, index, STEPS), transmittance, multiple);
    }
    store(SLICED ? STEPS : 0, ray);
}
