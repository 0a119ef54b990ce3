// Blurs the photons' sums into the caustic map. That has in RGB the sunlight that the jelly adds to the floor, and in
// alpha the share that it takes away. Both fall to zero before the edge, since the sampler clamps to that.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// The four channels lie side by side, each in a square.
layout(set = 1, binding = 0) uniform usampler2D sums;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D baked;

layout(push_constant, scalar) uniform CausticBlurPush {
    float full_sun;  // the sum in a texel that takes all its photons
} push;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    int side = textureSize(sums, 0).y;
    // The filter is a 3 x 3 tent.
    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        ivec2 tap = clamp(texel + offset, 0, side - 1);
        float weight = float((2 - abs(offset.x)) * (2 - abs(offset.y))) / 16.0;
        [[unroll]] for (int channel = 0; channel < 4; channel++) {
            sum[channel] += weight * float(texelFetch(sums, tap + ivec2(channel * side, 0), 0).r);
        }
    }
    ivec2 margin = min(texel, side - 1 - texel);
    float edge_fade = smoothstep(1.0, 0.1 * float(side), float(min(margin.x, margin.y)));
    imageStore(baked, texel, sum / push.full_sun * edge_fade);
}
