#ifndef HASH_GLSL
#define HASH_GLSL

// pcg3d, from Jarzynski and Olano 2020, "Hash Functions for GPU Rendering".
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

// Three independent numbers in [0, 1), from the 24 bits that a float holds.
vec3 random(uvec3 key) { return vec3(ivec3(hash(key) >> 8)) / 16777216.0; }

#endif
