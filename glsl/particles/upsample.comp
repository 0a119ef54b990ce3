// Blends the half-resolution sprites over the picture with a bilateral filter. Each pixel takes from the four texels
// round it, and least from those that were tested against a depth unlike its own, so that outlines stay sharp.
#version 460
#include "lib/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D half_resolution;
layout(set = 0, binding = 1) uniform sampler2D depth;
layout(set = 0, binding = 2, rgba32f) uniform image2D color;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(color);
    if (any(greaterThanEqual(pixel, size))) return;
    ivec2 half_size = textureSize(half_resolution, 0);
    vec2 pixels_per_texel = vec2(size) / vec2(half_size);
    vec2 texel_position = (vec2(pixel) + 0.5) / pixels_per_texel - 0.5;
    float own_depth = texelFetch(depth, pixel, 0).r;

    vec4 sum = vec4(0.0);
    float total_weight = 0.0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        ivec2 texel = clamp(ivec2(floor(texel_position)) + corner, ivec2(0), half_size - 1);
        float tested_depth = texelFetch(depth, ivec2((vec2(texel) + 0.5) * pixels_per_texel), 0).r;
        float relative_difference = abs(tested_depth - own_depth) / max(max(tested_depth, own_depth), 1e-30);
        vec2 bilinear = abs(1.0 - vec2(corner) - fract(texel_position));
        // The small terms let a far corner win when it alone matches, and keep a perfect match finite.
        float weight = (bilinear.x * bilinear.y + 1e-4) / (1e-3 + square(relative_difference));
        sum += weight * texelFetch(half_resolution, texel, 0);
        total_weight += weight;
    }
    vec4 sprites = sum / total_weight;
    imageStore(color, pixel, sprites + (1.0 - sprites.a) * imageLoad(color, pixel));
}
