// Bakes the shape noise or the detail noise. Each invocation fills one column. `noise_2d.comp` cites the sources.
#version 460
#include "clouds/tiling_noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool IS_SHAPE = false;

layout(set = 1, binding = 0, rg8) uniform writeonly image2DArray baked;

// Returns four octaves of Worley noise, from the coarsest to the finest.
vec4 worley_octaves(vec3 position, float cells, uint seed) {
    return vec4(
        worley(position, cells, seed),
        worley(position, 2.0 * cells, seed + 1),
        worley(position, 4.0 * cells, seed + 2),
        worley(position, 8.0 * cells, seed + 3));
}

// This is Perlin-Worley noise: Worley cells swell Perlin noise into billows, on which finer cells raise smaller ones.
float shape(vec3 position) {
    vec4 octaves = worley_octaves(position, 4.0, 1);
    float billows = mix(dot(octaves.xyz, OCTAVE_WEIGHTS), 1.0, 0.5 * perlin_fbm(position, vec3(4.0), 2, 5) + 0.1);
    return saturate(0.78 + 0.6 * (billows - 0.73) + dot(octaves.yzw - 0.7, vec3(0.26, 0.24, 0.15)));
}

// This is Worley fBm at three frequencies, summed and stretched to fill the range from 0 to 1.
float detail(vec3 position) {
    vec4 octaves = worley_octaves(position, 2.0, 6);
    float coarse = dot(octaves.xyz, OCTAVE_WEIGHTS);
    float medium = dot(octaves.yzw, OCTAVE_WEIGHTS);
    float fine = mix(octaves.z, octaves.w, 0.25);
    return saturate(0.55 + 2.2 * (dot(vec3(coarse, medium, fine), OCTAVE_WEIGHTS) - 0.7));
}

void main() {
    // A texel holds its own slice and the next, so each value is stored twice. The last slice is followed by the first.
    int size = imageSize(baked).z;
    float previous = 0.0;
    for (int z = 0; z <= size; z++) {
        vec3 position = (vec3(gl_GlobalInvocationID.xy, z % size) + 0.5) / size;
        float value = IS_SHAPE ? shape(position) : detail(position);
        if (z > 0) imageStore(baked, ivec3(gl_GlobalInvocationID.xy, z - 1), vec4(previous, value, 0.0, 0.0));
        previous = value;
    }
}
