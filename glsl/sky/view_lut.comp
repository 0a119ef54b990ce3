// Draws either of the LUTs of the air round the camera. The sky-view LUT holds all the air in each direction. The
// aerial-perspective LUT holds the air up to each of several distances, in slices that lie side by side.
#version 460
#include "lib/daylight.glsl"
#include "sky/air.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool IS_AERIAL_PERSPECTIVE = false;

layout(set = 1, binding = 0) uniform sampler2D multiple_scattering;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D lut;

void store_slice(uint slice, Ray ray) {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy) + ivec2(slice * AERIAL_SIZE.x, 0);
    vec3 radiance = ray.radiance * frame.sky.sun_irradiance / frame.panorama_scale;
    // One channel is left for the transmittance. Its luminance keeps what is seen through the air rightly bright.
    imageStore(lut, texel, vec4(radiance, luminance(ray.transmittance)));
}

void main() {
    const uint STEPS = uint(AERIAL_SLICES) - 1;
    vec2 slice_size = vec2(imageSize(lut)) / vec2(IS_AERIAL_PERSPECTIVE ? AERIAL_SLICES : 1.0, 1.0);
    if (gl_GlobalInvocationID.y >= slice_size.y) return;

    vec3 direction = sky_direction(vec2(gl_GlobalInvocationID.xy) / (slice_size - 1.0), slice_size.y);
    AirPoint eye = AirPoint(frame.sky.altitude, dot(frame.sky.sun, frame.sky.up));
    Ray ray = new_ray(eye, dot(direction, frame.sky.up), dot(frame.sky.sun, direction));
    vec2 span = span_in_air(eye.altitude, ray.mu);
    for (uint index = 0; index < STEPS; index++) {
        if (IS_AERIAL_PERSPECTIVE) store_slice(index, ray);
        integrate_all_orders(ray, segment_of(span, index, STEPS), transmittance, multiple_scattering);
    }
    store_slice(IS_AERIAL_PERSPECTIVE ? STEPS : 0, ray);
}
