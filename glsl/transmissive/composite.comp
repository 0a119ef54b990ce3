// Copies a shaded object from the transmission target into the scene, and adds the aerial perspective in front of it.
#version 460
#include "lib/lighting.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D target;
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

    // Alpha is a depth. It is zero where the object does not show, and negative where it only tints what is behind it.
    vec4 shaded = texelFetch(target, pixel, 0);
    if (shaded.a == 0.0) return;
    bool has_depth = shaded.a > 0.0;

    if (HAS_SKY && has_depth && push.view == VIEW_PICTURE) {
        float distance = length(camera_point(pixel, view_depth_at(shaded.a)));
        shaded.rgb = through_air(aerial_perspective(camera_ray(pixel), distance), shaded.rgb);
    }
    imageStore(color, pixel, vec4(pre_expose(shaded.rgb), 1.0));
    if (has_depth) imageStore(depth, pixel, shaded.aaaa);
}
