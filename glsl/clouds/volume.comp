// Makes the shape or the detail volume, a column to each invocation. `field.comp` has the sources.
#version 460
#include "clouds/tiling_noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool IS_SHAPE = false;

layout(set = 1, binding = 0, r16f) uniform writeonly image3D baked;

// Perlin noise that Worley cells swell into billows, on which finer cells raise smaller ones.
float shape(vec3 at) {
    vec4 cells = vec4(worley(at, 4.0, 1), worley(at, 8.0, 2), worley(at, 16.0, 3), worley(at, 32.0, 4));
    float billows = mix(dot(cells.xyz, OCTAVE_WEIGHTS), 1.0, 0.5 * perlin_octaves(at, vec3(4.0), 2, 5) + 0.1);
    return saturate(0.78 + 0.6 * (billows - 0.73) + dot(cells.yzw - 0.7, vec3(0.26, 0.24, 0.15)));
}

float detail(vec3 at) {
    vec4 cells = vec4(worley(at, 2.0, 6), worley(at, 4.0, 7), worley(at, 8.0, 8), worley(at, 16.0, 9));
    vec3 bands = vec3(dot(cells.xyz, OCTAVE_WEIGHTS), dot(cells.yzw, OCTAVE_WEIGHTS), mix(cells.z, cells.w, 0.25));
    return saturate(0.55 + 2.2 * (dot(bands, OCTAVE_WEIGHTS) - 0.7));
}

void main() {
    int size = imageSize(baked).z;
    for (int z = 0; z < size; z++) {
        vec3 at = (vec3(gl_GlobalInvocationID.xy, z) + 0.5) / size;
        imageStore(baked, ivec3(gl_GlobalInvocationID.xy, z), vec4(IS_SHAPE ? shape(at) : detail(at)));
    }
}
