// The images of set 0: the environment map, the sky's LUTs and the shadow maps.
// A shader that includes this is given the lit frame set. Any other gets a set that holds only the frame's uniforms.
#ifndef LIGHT_MAPS_GLSL
#define LIGHT_MAPS_GLSL

#include "lib/frame.glsl"
#include "lib/panorama.glsl"

// The environment map with its mip chain, and its irradiance map. Both are equirectangular.
layout(set = 0, binding = 2) uniform sampler2D panorama;
layout(set = 0, binding = 3) uniform sampler2D irradiance;
// The sky's LUTs, which `lib/air_tables.glsl` and `lib/daylight.glsl` sample.
layout(set = 0, binding = 4) uniform sampler2D transmittance;
layout(set = 0, binding = 5) uniform sampler2D skylight;
layout(set = 0, binding = 6) uniform sampler2D sky_view;
layout(set = 0, binding = 7) uniform sampler2D aerial;
// The shadow maps of the clouds and of the objects.
layout(set = 0, binding = 8) uniform sampler2D cloud_shadow;
layout(set = 0, binding = 9) uniform sampler2D sun_shadow;

// The mip level of the environment map that averages a cone `spread` radians wide. Levels are explicit, since
// derivatives mean nothing in compute or across a facet's edge.
float environment_level_for(float spread) { return log2(max(spread / frame.panorama_texel_angle, 1.0)); }

// The radiance of the environment map in a direction.
vec3 environment(vec3 direction, float level) {
    vec2 uv = panorama_uv(frame.to_panorama * direction);
    return frame.panorama_scale * textureLod(panorama, uv, level).rgb;
}

// The diffuse part of IBL: the radiance that a white matte surface with this normal reflects of the environment.
vec3 ambient(vec3 normal) {
    const float ROWS = 32.0;
    vec2 uv = panorama_uv(frame.to_panorama * normal);
    // The centres of the first and the last row lie on the poles.
    uv.y = (uv.y * (ROWS - 1.0) + 0.5) / ROWS;
    return frame.panorama_scale * textureLod(irradiance, uv, 0.0).rgb;
}

#endif
