// Adds the light that `splat.comp` counted to the picture.
#version 460
#include "lib/common.glsl"
#include "lib/motion_mark.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 0) const int CHANNELS = 3;

layout(set = 0, binding = 0) uniform usampler2D counts;
layout(set = 0, binding = 1, rgba32f) uniform image2D color;

layout(push_constant, scalar) uniform TallyPush {
    vec3 unit;        // the radiance of one count in each channel
    float per_sprite;  // the most that one sprite adds
} tally;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(color)))) return;
    vec3 counted;
    [[unroll]] for (int channel = 0; channel < CHANNELS; channel++) {
        ivec2 texel = ivec2(CHANNELS * pixel.x + channel, pixel.y);
        counted[channel] = float(texelFetch(counts, texel, 0).r + texelFetch(counts, texel + ivec2(0, imageSize(color).y), 0).r);
    }
    if (CHANNELS == 1) counted = counted.rrr;
    imageStore(color, pixel, imageLoad(color, pixel) + vec4(counted * tally.unit, motion_mark(min(max3(counted) / tally.per_sprite, 1.0))));
}
