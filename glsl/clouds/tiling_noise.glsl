// Noise over the unit cube that repeats along every axis. In each function, `cells` is how many cells span the cube.
#include "lib/common.glsl"
#include "lib/hash.glsl"

// These weights sum three octaves of Worley noise.
const vec3 OCTAVE_WEIGHTS = vec3(0.625, 0.25, 0.125);

// The lattice wraps in integers. A GPU's division is inexact, so a float mod(n, n) can give n, and tear the tile.
vec3 lattice_random(vec3 cell, vec3 cells, uint seed) {
    ivec3 period = ivec3(round(cells));
    // GLSL leaves % undefined for a negative operand. No caller strays more than one period below zero.
    ivec3 wrapped = (ivec3(cell) + period) % period;
    return random(uvec3(wrapped) + uvec3(0, 0, 256 * seed));
}

// Returns 1 minus the squared distance to the nearest feature point (Worley 1996, "A Cellular Texture Basis Function").
float worley(vec3 position, float cells, uint seed) {
    vec3 cell = floor(position * cells);
    vec3 within_cell = position * cells - cell;
    float min_squared_distance = 1.0;
    for (int index = 0; index < 27; index++) {
        vec3 neighbour = vec3(index % 3, index / 3 % 3, index / 9) - 1.0;
        vec3 to_feature = neighbour + lattice_random(cell + neighbour, vec3(cells), seed) - within_cell;
        min_squared_distance = min(min_squared_distance, dot(to_feature, to_feature));
    }
    return 1.0 - min_squared_distance;
}

// Returns gradient noise from about -1 to 1 (Perlin 2002, "Improving Noise").
float perlin(vec3 position, vec3 cells, uint seed) {
    vec3 cell = floor(position * cells);
    vec3 within_cell = position * cells - cell;
    vec3 fade = within_cell * within_cell * within_cell * (within_cell * (6.0 * within_cell - 15.0) + 10.0);
    float total = 0.0;
    for (int index = 0; index < 8; index++) {
        vec3 corner = vec3(ivec3(index, index >> 1, index >> 2) & 1);
        vec3 weights = mix(1.0 - fade, fade, corner);
        vec3 gradient = 2.0 * lattice_random(cell + corner, cells, seed) - 1.0;
        total += weights.x * weights.y * weights.z * dot(gradient, within_cell - corner);
    }
    return 2.0 * total;
}

// Returns fractional Brownian motion (fBm): each octave has twice the frequency and half the weight of the last.
float perlin_fbm(vec3 position, vec3 cells, uint octaves, uint seed) {
    float total = 0.0;
    for (uint octave = 0; octave < octaves; octave++) {
        total += perlin(position, cells * exp2(octave), seed + octave) * exp2(-float(octave));
    }
    float total_weight = 2.0 - exp2(1.0 - octaves);
    return total / total_weight;
}
