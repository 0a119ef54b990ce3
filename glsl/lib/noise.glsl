#ifndef NOISE_GLSL
#define NOISE_GLSL

#include "lib/common.glsl"
#include "lib/hash.glsl"

// Value noise in [0, 1] and its gradient, repeating every `period` cells, a power of two.
vec3 value_noise(vec2 p, uint period, uint seed) {
    uvec2 cell = uvec2(ivec2(floor(p)));
    vec2 f = fract(p), weight = f * f * (3.0 - 2.0 * f), slope = 6.0 * f * (1.0 - f);
    vec4 corners;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        corners[i] = random(uvec3((cell + uvec2(i & 1, i >> 1)) & (period - 1), seed)).x;
    }
    vec2 rows = mix(corners.xz, corners.yw, weight.x), columns = mix(corners.xy, corners.zw, weight.y);
    return vec3(mix(rows.x, rows.y, weight.y), slope * vec2(columns.y - columns.x, rows.y - rows.x));
}

// The curl of a vector potential of value noise: a swirling field with no sources or sinks
// (Bridson, Hourihan and Nordenstam 2007, "Curl-Noise for Procedural Fluid Flow").
vec3 curl_noise(vec3 p) {
    uvec3 cell = uvec3(ivec3(floor(p)));
    vec3 f = fract(p), weight = f * f * (3.0 - 2.0 * f), slope = 6.0 * f * (1.0 - f);
    vec3 potential[8];
    [[unroll]] for (uint i = 0; i < 8; i++) {
        potential[i] = 2.0 * random(cell + (uvec3(i, i >> 1, i >> 2) & 1)) - 1.0;
    }
    // Interpolate along x, then y, then z, carrying each axis's difference through the later ones.
    vec3 value[2], along_x[2], along_y[2];
    [[unroll]] for (uint z = 0; z < 2; z++) {
        vec3 low_step = potential[4 * z + 1] - potential[4 * z], high_step = potential[4 * z + 3] - potential[4 * z + 2];
        vec3 low = potential[4 * z] + weight.x * low_step, high = potential[4 * z + 2] + weight.x * high_step;
        along_x[z] = mix(low_step, high_step, weight.y);
        along_y[z] = high - low;
        value[z] = mix(low, high, weight.y);
    }
    vec3 dx = slope.x * mix(along_x[0], along_x[1], weight.z);
    vec3 dy = slope.y * mix(along_y[0], along_y[1], weight.z);
    vec3 dz = slope.z * (value[1] - value[0]);
    return vec3(dy.z - dz.y, dz.x - dx.z, dx.y - dy.x);
}

struct Cells {
    vec2 nearest;  // from the point to the nearest feature point
    vec2 second;   // and to the one after it
    float key;     // a random number of the nearest cell's own
};

// Worley 1996, "A Cellular Texture Basis Function", with one point a cell, repeating every `period` cells.
Cells cellular_noise(vec2 p, uint period, uint seed, float jitter) {
    Cells found = Cells(vec2(9.0), vec2(9.0), 0.0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        vec3 feature = random(uvec3(uvec2(ivec2(floor(p)) + offset) & (period - 1), seed));
        vec2 to = vec2(offset) + 0.5 + jitter * (feature.xy - 0.5) - fract(p);
        if (dot(to, to) < dot(found.nearest, found.nearest)) {
            found = Cells(to, found.nearest, feature.z);
        } else if (dot(to, to) < dot(found.second, found.second)) {
            found.second = to;
        }
    }
    return found;
}

#endif
