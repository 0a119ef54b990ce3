// Lays sprites that were drawn at half size over the picture. Each pixel takes from the four texels round it,
// and least from those that were tested against a depth unlike its own, so that outlines stay sharp.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D coarse;
layout(set = 0, binding = 1) uniform sampler2D depth;
layout(set = 0, binding = 2, rgba32f) uniform image2D color;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(color), coarse_size = textureSize(coarse, 0);
    if (any(greaterThanEqual(pixel, size))) return;
    vec2 texel_size = vec2(size) / vec2(coarse_size), place = (vec2(pixel) + 0.5) / texel_size - 0.5;
    float own = texelFetch(depth, pixel, 0).r, total = 0.0;
    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1), texel = clamp(ivec2(floor(place)) + corner, ivec2(0), coarse_size - 1);
        float tested = texelFetch(depth, ivec2((vec2(texel) + 0.5) * texel_size), 0).r;
        vec2 share = abs(1.0 - vec2(corner) - fract(place));
        float weight = (share.x * share.y + 1e-4) / (1e-3 + square(abs(tested - own) / max(max(tested, own), 1e-30)));
        sum += weight * texelFetch(coarse, texel, 0);
        total += weight;
    }
    sum /= total;
    imageStore(color, pixel, sum + (1.0 - sum.a) * imageLoad(color, pixel));
}
