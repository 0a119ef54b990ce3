// Bakes the irradiance map for diffuse image-based lighting. Each texel stands for a normal, and holds the
// cosine-weighted mean of the environment map round it, which is what a white matte surface would reflect.
#version 460
#include "lib/panorama.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// This is a mip level of at most 128 x 64 texels, which keeps the loop within what any driver runs.
layout(set = 1, binding = 0) uniform sampler2D coarse;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D baked;

// Even a map of one texel is sampled this many times each way, so that every normal has samples in front of it.
const int MIN_GRID_SIZE = 16;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    // The first and last rows lie on the poles themselves, so that a normal near one sees no seam.
    vec2 normal_uv = (vec2(texel) + vec2(0.5, 0.0)) / vec2(imageSize(baked) - ivec2(0, 1));
    vec3 normal = panorama_direction(normal_uv);

    // Alpha sums the weights.
    ivec2 grid = max(textureSize(coarse, 0), MIN_GRID_SIZE);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < grid.x * grid.y; i++) {
        vec2 uv = (vec2(i % grid.x, i / grid.x) + 0.5) / vec2(grid);
        float cosine = saturate(dot(normal, panorama_direction(uv)));
        float relative_solid_angle = sin(PI * uv.y);
        sum += cosine * relative_solid_angle * vec4(textureLod(coarse, uv, 0.0).rgb, 1.0);
    }
    imageStore(baked, texel, sum / sum.a);
}
