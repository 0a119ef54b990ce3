// Simplex noise (Perlin 2001, "Noise Hardware"), and the tools that procedural materials build their patterns with.
//
// Every noise comes with its analytic gradient, as a dual number: a vector with the value in x, and the gradient in the
// other components. Sums of dual numbers, and their products with a constant, are those of the vectors. `times`, `plus`
// and `dual_smoothstep` do the rest. A height that is built so brings its own gradient, and bump mapping
// needs no second sample.
#ifndef SIMPLEX_GLSL
#define SIMPLEX_GLSL

#include "lib/common.glsl"
#include "lib/hash.glsl"

// Noise in a plane, from about -1 to 1. It sums a kernel for each corner of the triangle that holds the position.
vec3 simplex(vec2 position, uint seed) {
    // Skewing takes a grid of equilateral triangles to a grid of squares, each of which holds two of them.
    const float SKEW = 0.366025404;
    const float UNSKEW = 0.211324865;
    const float TO_UNIT_RANGE = 90.0;
    vec2 cell = floor(position + SKEW * (position.x + position.y));
    vec2 from_first = position - cell + UNSKEW * (cell.x + cell.y);
    vec2 middle_corner = from_first.x > from_first.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    vec2 corners[3] = {vec2(0.0), middle_corner, vec2(1.0)};

    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec2 offset = from_first - corners[i] + UNSKEW * float(i);
        vec2 gradient = 2.0 * random(uvec3(ivec2(cell + corners[i]), seed)).xy - 1.0;
        float falloff = max(0.5 - dot(offset, offset), 0.0);
        float ramp = dot(gradient, offset);
        // The kernel is falloff^4 * ramp. It and its derivative share the factor falloff^3.
        sum += falloff * falloff * falloff * vec3(falloff * ramp, falloff * gradient - 8.0 * ramp * offset);
    }
    return TO_UNIT_RANGE * sum;
}

// Noise in space, from about -1 to 1. Here the skewed grid is of cubes, each of which holds six tetrahedra.
vec4 simplex(vec3 position, uint seed) {
    const float TO_UNIT_RANGE = 90.0;
    // A seed moves the grid by a multiple of these primes.
    const uvec3 SEED_STRIDE = uvec3(1013, 7919, 104729);
    vec3 cell = floor(position + (position.x + position.y + position.z) / 3.0);
    vec3 from_first = position - cell + (cell.x + cell.y + cell.z) / 6.0;

    // The tetrahedron's corners are reached by a step along each axis, from the largest coordinate to the smallest.
    vec3 beats_next = vec3(from_first.x >= from_first.y, from_first.y >= from_first.z, from_first.z > from_first.x);
    vec3 beats_previous = 1.0 - beats_next.zxy;
    vec3 corners[4] = {vec3(0.0), min(beats_next, beats_previous), max(beats_next, beats_previous), vec3(1.0)};

    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec3 offset = from_first - corners[i] + float(i) / 6.0;
        vec3 gradient = 2.0 * random(uvec3(ivec3(cell + corners[i])) + seed * SEED_STRIDE) - 1.0;
        float falloff = max(0.5 - dot(offset, offset), 0.0);
        float ramp = dot(gradient, offset);
        sum += falloff * falloff * falloff * vec4(falloff * ramp, falloff * gradient - 8.0 * ramp * offset);
    }
    return TO_UNIT_RANGE * sum;
}

// The share of a pattern to keep where one sample covers this many of its cycles. It falls to zero at about the Nyquist
// limit of half a cycle, so the pattern fades out before it can alias.
float resolved(float cycles) { return 1.0 - smoothstep(0.2, 0.6, cycles); }

// Band-limited noise, with a frequency for each axis. `footprint` is the width of a sample, in the units of `position`,
// and the gradient is with respect to `position` too.
vec4 noise_at(vec3 position, vec3 frequency, float footprint, uint seed) {
    float fade = resolved(max3(frequency) * footprint);
    vec4 chain_rule = vec4(1.0, frequency);
    return fade * chain_rule * simplex(frequency * position, seed);
}

vec4 noise_at(vec3 position, float frequency, float footprint, uint seed) {
    return noise_at(position, vec3(frequency), footprint, seed);
}

vec3 noise_at(vec2 position, float frequency, float footprint, uint seed) {
    float fade = resolved(frequency * footprint);
    vec3 chain_rule = vec3(1.0, vec2(frequency));
    return fade * chain_rule * simplex(frequency * position, seed);
}

// GLSL has no generics, so the macros below define their functions once for a plane and once for space.

// Fractional Brownian motion (fBm): octaves of noise, each at half the amplitude and about twice the frequency of the
// last. The frequencies are not exactly doubled, so that the octaves' grids do not line up.
#define DEFINE_FBM(Point, Dual) \
    Dual fbm(Point position, float frequency, int octaves, float footprint, uint seed) { \
        Dual sum = Dual(0.0); \
        for (int octave = 0; octave < octaves; octave++) { \
            float octave_scale = exp2(float(octave)); \
            float amplitude = 0.5 / octave_scale; \
            float octave_frequency = frequency * octave_scale * (1.0 + 0.03 * float(octave)); \
            sum += amplitude * noise_at(position, octave_frequency, footprint, 16 * seed + octave); \
        } \
        return sum; \
    }
DEFINE_FBM(vec2, vec3)
DEFINE_FBM(vec3, vec4)

// `times` multiplies two dual numbers, by the product rule.
// `plus` adds a constant, which leaves the gradient as it is.
// `dual_smoothstep` is `smoothstep`, with the chain rule for the gradient.
#define DEFINE_DUAL_ARITHMETIC(Dual) \
    Dual times(Dual a, Dual b) { \
        Dual product = a.x * b + b.x * a; \
        product.x = a.x * b.x; \
        return product; \
    } \
    Dual plus(Dual a, float constant) { \
        a.x += constant; \
        return a; \
    } \
    Dual dual_smoothstep(float from, float to, Dual a) { \
        float t = saturate((a.x - from) / (to - from)); \
        float derivative = 6.0 * t * (1.0 - t) / (to - from); \
        Dual result = a * derivative; \
        result.x = t * t * (3.0 - 2.0 * t); \
        return result; \
    }
DEFINE_DUAL_ARITHMETIC(vec3)
DEFINE_DUAL_ARITHMETIC(vec4)

// A mask of the places where a field from 0 to 1 is in the top `coverage` of that range, with a soft `edge`.
// A change of the coverage grows or shrinks the patches, and moves none.
vec3 patches(vec3 field, float coverage, float edge) {
    float threshold = mix(1.0 + edge, -edge, coverage);
    return dual_smoothstep(threshold - edge, threshold + edge, field);
}

// Bump mapping: tilts a normal by the part of a height's gradient that lies along the surface
// (Mikkelsen 2010, "Bump Mapping Unparametrized Surfaces on the GPU").
vec3 bump_normal(vec3 normal, vec3 gradient) { return normalize(normal - gradient + dot(gradient, normal) * normal); }

#endif
