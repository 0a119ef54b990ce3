// The cosine-weighted mean of the panorama round each normal: what a white matte surface would reflect.
#version 460
#include "lib/panorama.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// A level of at most 128 x 64 texels, which keeps the loop within what any driver runs.
layout(set = 1, binding = 0) uniform sampler2D coarse;
layout(set = 1, binding = 1, rgba16f) uniform writeonly image2D baked;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = max(textureSize(coarse, 0), 16);
    // The first and last rows lie on the poles themselves, so that a normal near one sees no seam.
    vec3 normal = panorama_direction((vec2(texel) + vec2(0.5, 0.0)) / vec2(imageSize(baked) - ivec2(0, 1)));
    vec4 sum = vec4(0.0);
    for (int i = 0; i < size.x * size.y; i++) {
        vec2 uv = (vec2(i % size.x, i / size.x) + 0.5) / vec2(size);
        sum += saturate(dot(normal, panorama_direction(uv))) * sin(PI * uv.y) * vec4(textureLod(coarse, uv, 0.0).rgb, 1.0);
    }
    imageStore(baked, texel, sum / sum.w);
}
