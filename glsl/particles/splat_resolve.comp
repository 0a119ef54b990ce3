// Turns the counts of `splat.comp` back into radiance, and adds that to the picture.
// It leaves the counts at zero for the next splat, so no pass has to clear them.
#version 460
#include "lib/common.glsl"

layout(STREAMING_WORKGROUP) in;

layout(constant_id = 0) const int CHANNELS = 3;
layout(constant_id = 1) const int COPIES = 1;

layout(set = 0, binding = 0, r32ui) uniform uimage2DArray counts;
layout(set = 0, binding = 1, rgba16f) uniform image2D color;

layout(push_constant, scalar) uniform SplatResolvePush {
    vec3 pre_exposed_per_count;
} push;

uint take_count(ivec3 texel) {
    uint count = imageLoad(counts, texel).r;
    if (count != 0 || MAKES_IDLE_STORES) imageStore(counts, texel, uvec4(0));
    return count;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(color)))) return;
    uvec3 sums = uvec3(0);
    [[unroll]] for (int layer = 0; layer < COPIES * CHANNELS; layer++) {
        sums[layer % CHANNELS] += take_count(ivec3(pixel, layer));
    }
    vec3 total = vec3(sums);
    if (CHANNELS == 1) total = total.rrr;
    if (total == vec3(0.0) && !MAKES_IDLE_STORES) return;
    vec4 behind = imageLoad(color, pixel);
    imageStore(color, pixel, vec4(min(behind.rgb + total * push.pre_exposed_per_count, MAX_PRE_EXPOSED), behind.a));
}
