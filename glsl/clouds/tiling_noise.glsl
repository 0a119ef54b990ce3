// Noise over the unit cube that repeats in every direction. `cells` is how many cells span it.
#include "lib/common.glsl"
#include "lib/hash.glsl"

// The lattice wraps in integers. A GPU's division is inexact, so a float mod(n, n) can give n, and tear the tile.
vec3 random_at(vec3 cell, vec3 cells, uint seed) {
    ivec3 period = ivec3(round(cells));
    // GLSL leaves % undefined for a negative operand. No caller strays more than one period below zero.
    ivec3 wrapped = (ivec3(cell) + period) % period;
    return random(uvec3(wrapped) + uvec3(0, 0, 256 * seed));
}

// One less the squared distance to the nearest feature point (Worley 1996, "A Cellular Texture Basis Function").
float worley(vec3 at, float cells, uint seed) {
    vec3 cell = floor(at * cells), within = at * cells - cell;
    float nearest = 1.0;
    for (int i = 0; i < 27; i++) {
        vec3 offset = vec3(i % 3, i / 3 % 3, i / 9) - 1.0, to = offset + random_at(cell + offset, vec3(cells), seed) - within;
        nearest = min(nearest, dot(to, to));
    }
    return 1.0 - nearest;
}

// From about -1 to 1 (Perlin 2002, "Improving Noise").
float perlin(vec3 at, vec3 cells, uint seed) {
    vec3 cell = floor(at * cells), within = at * cells - cell;
    vec3 weight = within * within * within * (within * (6.0 * within - 15.0) + 10.0);
    float sum = 0.0;
    for (int i = 0; i < 8; i++) {
        vec3 corner = vec3(ivec3(i, i >> 1, i >> 2) & 1), share = mix(1.0 - weight, weight, corner);
        sum += share.x * share.y * share.z * dot(2.0 * random_at(cell + corner, cells, seed) - 1.0, within - corner);
    }
    return 2.0 * sum;
}

float perlin_octaves(vec3 at, vec3 cells, uint octaves, uint seed) {
    float sum = 0.0;
    for (uint octave = 0; octave < octaves; octave++) sum += perlin(at, cells * exp2(octave), seed + octave) * exp2(-float(octave));
    return sum / (2.0 - exp2(1.0 - octaves));
}

const vec3 OCTAVE_WEIGHTS = vec3(0.625, 0.25, 0.125);
