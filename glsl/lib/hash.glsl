// Random numbers with no state: the same key always gives the same numbers.
#ifndef HASH_GLSL
#define HASH_GLSL

// This is pcg3d, from Jarzynski and Olano 2020, "Hash Functions for GPU Rendering".
uvec3 hash(uvec3 v) {
    v = v * 1664525u + 1013904223u;
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    v ^= v >> 16;
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    return v;
}

// Three independent numbers in [0, 1).
vec3 random(uvec3 key) {
    // A float holds 24 bits exactly. With more, rounding could give 1.
    const float TWO_TO_THE_24 = 16777216.0;
    ivec3 top_bits = ivec3(hash(key) >> 8);
    return vec3(top_bits) / TWO_TO_THE_24;
}

#endif
