// Empties a rectangle of the transmission target, for shading that will store to only some of its pixels.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0, r32f) uniform writeonly image2D target_depth;

layout(push_constant, scalar) uniform ClearTargetPush {
    ivec2 pixel_start;
    ivec2 pixel_end;
} push;

void main() {
    ivec2 pixel = push.pixel_start + ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, push.pixel_end))) imageStore(target_depth, pixel, vec4(0.0));
}
