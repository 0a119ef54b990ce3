// The images of set 0: the environment map, the sky's LUTs and the shadow maps.
// A shader that includes this is given the lit frame set. Any other gets a set that holds only the frame's uniforms.
#ifndef LIGHT_MAPS_GLSL
#define LIGHT_MAPS_GLSL

#include "lib/frame.glsl"
#include "lib/panorama.glsl"

layout(set = 0, binding = 2) uniform sampler2D panorama;
layout(set = 0, binding = 3) uniform sampler2D irradiance;
layout(set = 0, binding = 4) uniform sampler2D transmittance;
layout(set = 0, binding = 5) uniform sampler2D skylight;
layout(set = 0, binding = 6) uniform sampler2D sky_view;
layout(set = 0, binding = 7) uniform sampler2D aerial;
layout(set = 0, binding = 8) uniform sampler2D cloud_shadow;
layout(set = 0, binding = 9) uniform sampler2D sun_shadow;

// The mip level of the panorama that averages a cone `spread` radians wide. Levels are explicit, since
// derivatives mean nothing in compute or across a facet's edge.
float level_for(float spread) { return log2(max(spread / frame.panorama_texel_angle, 1.0)); }

// The radiance that arrives from afar.
vec3 environment(vec3 direction, float level) {
    return frame.panorama_scale * textureLod(panorama, panorama_uv(frame.to_panorama * direction), level).rgb;
}

// What a white matte surface with this normal reflects of the environment.
vec3 ambient(vec3 normal) {
    const float ROWS = 32.0;
    vec2 uv = panorama_uv(frame.to_panorama * normal);
    return frame.panorama_scale * textureLod(irradiance, vec2(uv.x, (uv.y * (ROWS - 1.0) + 0.5) / ROWS), 0.0).rgb;
}

#endif
