// Copies a shaded object from the transmission target into the scene, and adds the aerial perspective in front of it.
#version 460
#include "lib/lighting.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D target_color;
layout(set = 1, binding = 3) uniform sampler2D target_depth;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D color;
layout(set = 1, binding = 2, r32f) uniform writeonly image2D depth;

layout(push_constant, scalar) uniform CompositePush {
    ivec2 pixel_start;
    ivec2 pixel_end;
    uint view;
} push;

void main() {
    ivec2 pixel = push.pixel_start + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, push.pixel_end))) return;

    // The depth is zero where the object does not show, and negative where it only tints what is behind it.
    float shaded_depth = texelFetch(target_depth, pixel, 0).r;
    if (shaded_depth == 0.0) return;
    bool has_depth = shaded_depth > 0.0;

    vec3 shaded = texelFetch(target_color, pixel, 0).rgb;
    if (HAS_SKY && has_depth && push.view == VIEW_PICTURE) {
        float distance = length(camera_point(pixel, view_depth_at(shaded_depth)));
        shaded = pre_expose(through_air(aerial_perspective(camera_ray(pixel), distance), undo_pre_exposure(shaded)));
    }
    imageStore(color, pixel, vec4(shaded, 1.0));
    if (has_depth) imageStore(depth, pixel, vec4(shaded_depth));
}
