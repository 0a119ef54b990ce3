// Copies a shaded object from the canvas into the scene, behind the air that lies before it.
#version 460
#include "lib/lighting.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D canvas;
layout(set = 1, binding = 1, rgba32f) uniform writeonly image2D color;
layout(set = 1, binding = 2, r32f) uniform writeonly image2D depth;

layout(push_constant, scalar) uniform CompositePush {
    ivec2 corner;
    ivec2 end;
    uint view;
} area;

void main() {
    ivec2 pixel = area.corner + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, area.end))) return;
    vec4 shaded = texelFetch(canvas, pixel, 0);
    if (shaded.a == 0.0) return;
    // A negative depth is none: the object only tints what is behind it.
    if (HAS_SKY && shaded.a > 0.0 && area.view == VIEW_PICTURE) {
        vec4 air = aerial_perspective(camera_ray(pixel), length(camera_point(pixel, view_depth_at(shaded.a))));
        shaded.rgb = through_air(air, shaded.rgb);
    }
    imageStore(color, pixel, vec4(shaded.rgb, 0.0));
    if (shaded.a > 0.0) imageStore(depth, pixel, shaded.aaaa);
}
