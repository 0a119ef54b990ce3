// Mixes one level of the bloom's mip chain with the blurred mix of all the coarser ones. The shares add up to 1, so
// bloom moves light and makes none (Jimenez 2014, "Next Generation Post Processing in Call of Duty").
#version 460
#include "lib/common.glsl"

layout(STREAMING_WORKGROUP) in;

layout(set = 1, binding = 0) uniform sampler2D coarser;
layout(set = 1, binding = 1, rgba16f) uniform image2D level;

// A greater share spreads the bloom wider.
const float COARSER_SHARE = 0.72;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(level);
    if (any(greaterThanEqual(texel, size))) return;
    vec2 uv = (vec2(texel) + 0.5) / vec2(size);
    vec2 texel_size = 1.0 / vec2(size);

    // Four bilinear taps on the diagonals blur the coarser level as they enlarge it.
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(2 * (i & 1) - 1, (i & 2) - 1);
        sum += textureLod(coarser, uv + texel_size * corner, 0.0).rgb;
    }
    vec3 blurred = sum / 4.0;
    vec3 sharp = imageLoad(level, texel).rgb;
    imageStore(level, texel, vec4(mix(sharp, blurred, COARSER_SHARE), 1.0));
}
