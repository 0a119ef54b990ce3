// Noises on a square lattice: value noise, curl noise and cellular noise. `lib/simplex.glsl` has gradient noise.
#ifndef NOISE_GLSL
#define NOISE_GLSL

#include "lib/common.glsl"
#include "lib/hash.glsl"

// Returns a value from 0 to 1 in x, and its gradient in yz. It repeats every `period` cells, which is a power of two.
vec3 value_noise(vec2 position, uint period, uint seed) {
    uvec2 cell = uvec2(ivec2(floor(position)));
    vec4 corners;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        uvec2 corner = (cell + uvec2(i & 1, i >> 1)) & (period - 1);
        corners[i] = random(uvec3(corner, seed)).x;
    }

    // The weight is a smoothstep, so the gradient has no jump at a cell's border.
    vec2 t = fract(position);
    vec2 weight = t * t * (3.0 - 2.0 * t);
    vec2 weight_slope = 6.0 * t * (1.0 - t);
    vec2 rows = mix(corners.xz, corners.yw, weight.x);
    vec2 columns = mix(corners.xy, corners.zw, weight.y);
    float value = mix(rows.x, rows.y, weight.y);
    vec2 gradient = weight_slope * vec2(columns.y - columns.x, rows.y - rows.x);
    return vec3(value, gradient);
}

// The curl of a vector potential of value noise, which is a swirling field with no sources or sinks
// (Bridson, Hourihan and Nordenstam 2007, "Curl-Noise for Procedural Fluid Flow").
vec3 curl_noise(vec3 position) {
    uvec3 cell = uvec3(ivec3(floor(position)));
    vec3 potential[8];
    [[unroll]] for (uint i = 0; i < 8; i++) {
        uvec3 corner = cell + (uvec3(i, i >> 1, i >> 2) & 1);
        potential[i] = 2.0 * random(corner) - 1.0;
    }

    vec3 t = fract(position);
    vec3 weight = t * t * (3.0 - 2.0 * t);
    vec3 weight_slope = 6.0 * t * (1.0 - t);

    // Each of the cell's two faces along z gets a value, and its differences along x and y.
    vec3 value[2];
    vec3 along_x[2];
    vec3 along_y[2];
    [[unroll]] for (uint z = 0; z < 2; z++) {
        vec3 low_difference = potential[4 * z + 1] - potential[4 * z];
        vec3 high_difference = potential[4 * z + 3] - potential[4 * z + 2];
        vec3 low = potential[4 * z] + weight.x * low_difference;
        vec3 high = potential[4 * z + 2] + weight.x * high_difference;
        along_x[z] = mix(low_difference, high_difference, weight.y);
        along_y[z] = high - low;
        value[z] = mix(low, high, weight.y);
    }

    // These are the partial derivatives of the potential.
    vec3 dx = weight_slope.x * mix(along_x[0], along_x[1], weight.z);
    vec3 dy = weight_slope.y * mix(along_y[0], along_y[1], weight.z);
    vec3 dz = weight_slope.z * (value[1] - value[0]);
    return vec3(dy.z - dz.y, dz.x - dx.z, dx.y - dy.x);
}

struct WorleyCells {
    vec2 nearest;  // the vector from the position to the nearest feature point, whose length is Worley's F1
    vec2 second;   // the vector to the second nearest, whose length is F2
    float key;     // a random number from 0 to 1 that belongs to the nearest feature point
};

// Worley 1996, "A Cellular Texture Basis Function", with one feature point in each cell. It repeats every `period`
// cells, which is a power of two. `jitter` runs from 0 for a regular grid to 1 for points anywhere in their cells.
WorleyCells cellular_noise(vec2 position, uint period, uint seed, float jitter) {
    const vec2 FAR_AWAY = vec2(9.0);
    WorleyCells found = WorleyCells(FAR_AWAY, FAR_AWAY, 0.0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        uvec2 cell = uvec2(ivec2(floor(position)) + offset) & (period - 1);
        vec3 chance = random(uvec3(cell, seed));
        vec2 to_feature = vec2(offset) + 0.5 + jitter * (chance.xy - 0.5) - fract(position);
        float distance_squared = dot(to_feature, to_feature);
        if (distance_squared < dot(found.nearest, found.nearest)) {
            found.second = found.nearest;
            found.nearest = to_feature;
            found.key = chance.z;
        } else if (distance_squared < dot(found.second, found.second)) {
            found.second = to_feature;
        }
    }
    return found;
}

#endif
