// Blends the half-resolution sprites over the picture.
#version 460
#include "lib/common.glsl"
#include "particles/bilateral.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform sampler2D half_resolution;
layout(set = 0, binding = 1) uniform sampler2D depth;
layout(set = 0, binding = 2, rgba16f) uniform image2D color;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(color)))) return;
    vec4 sprites = upsample(half_resolution, bilateral_taps(depth, pixel));
    imageStore(color, pixel, sprites + (1.0 - sprites.a) * imageLoad(color, pixel));
}
