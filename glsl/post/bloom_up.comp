// Mixes one level of the chain with the smoothed sum of all the coarser ones. The shares add up to 1, so
// bloom moves light and makes none (Jimenez 2014, "Next Generation Post Processing in Call of Duty").
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 1, binding = 0) uniform sampler2D coarser;
layout(set = 1, binding = 1) uniform sampler2D level;
layout(set = 1, binding = 2, rgba16f) uniform writeonly image2D mixed;

const float COARSER_SHARE = 0.72;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(mixed);
    if (any(greaterThanEqual(texel, size))) return;
    vec2 uv = (vec2(texel) + 0.5) / vec2(size), reach = 1.0 / vec2(size);
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) sum += textureLod(coarser, uv + reach * vec2(2 * (i & 1) - 1, (i & 2) - 1), 0.0).rgb;
    imageStore(mixed, texel, vec4(mix(texelFetch(level, texel, 0).rgb, sum / 4.0, COARSER_SHARE), 1.0));
}
