// Simplex noise (Perlin 2001, "Noise Hardware") with its gradient, as a dual number: the value, from -1 to 1, comes first.
#ifndef SIMPLEX_GLSL
#define SIMPLEX_GLSL

#include "lib/common.glsl"
#include "lib/hash.glsl"

vec3 simplex(vec2 p, uint seed) {
    const float SKEW = 0.366025404, UNSKEW = 0.211324865;
    vec2 cell = floor(p + SKEW * (p.x + p.y)), first = p - cell + UNSKEW * (cell.x + cell.y);
    vec2 corners[3] = {vec2(0.0), first.x > first.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0), vec2(1.0)};
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec2 from = first - corners[i] + UNSKEW * float(i);
        vec2 slope = 2.0 * random(uvec3(ivec2(cell + corners[i]), seed)).xy - 1.0;
        float near = max(0.5 - dot(from, from), 0.0), rise = dot(slope, from);
        sum += near * near * near * vec3(near * rise, near * slope - 8.0 * rise * from);
    }
    return 90.0 * sum;
}

vec4 simplex(vec3 p, uint seed) {
    vec3 cell = floor(p + (p.x + p.y + p.z) / 3.0), first = p - cell + (cell.x + cell.y + cell.z) / 6.0;
    vec3 ahead = vec3(first.x >= first.y, first.y >= first.z, first.z > first.x), behind = 1.0 - ahead.zxy;
    vec3 corners[4] = {vec3(0.0), min(ahead, behind), max(ahead, behind), vec3(1.0)};
    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec3 from = first - corners[i] + float(i) / 6.0;
        vec3 slope = 2.0 * random(uvec3(ivec3(cell + corners[i])) + seed * uvec3(1013, 7919, 104729)) - 1.0;
        float near = max(0.5 - dot(from, from), 0.0), rise = dot(slope, from);
        sum += near * near * near * vec4(near * rise, near * slope - 8.0 * rise * from);
    }
    return 90.0 * sum;
}

// The share of a pattern that survives where a sample covers this many of its cycles.
float resolved(float cycles) { return 1.0 - smoothstep(0.2, 0.6, cycles); }

// Noise at a frequency for each axis, with its gradient by `p`. It fades to its mean before it can alias.
vec4 noise_at(vec3 p, vec3 frequency, float footprint, uint seed) {
    return resolved(max3(frequency) * footprint) * vec4(1.0, frequency) * simplex(frequency * p, seed);
}

vec4 noise_at(vec3 p, float frequency, float footprint, uint seed) { return noise_at(p, vec3(frequency), footprint, seed); }

vec3 noise_at(vec2 p, float frequency, float footprint, uint seed) {
    return resolved(frequency * footprint) * vec3(1.0, vec2(frequency)) * simplex(frequency * p, seed);
}

// Octaves, each at about twice the frequency and half the height of the last.
#define FBM(Point, Dual) \
    Dual fbm(Point p, float frequency, int octaves, float footprint, uint seed) { \
        Dual sum = Dual(0.0); \
        for (int octave = 0; octave < octaves; octave++) { \
            float gain = exp2(float(octave)); \
            sum += 0.5 / gain * noise_at(p, frequency * gain * (1.0 + 0.03 * float(octave)), footprint, 16 * seed + octave); \
        } \
        return sum; \
    }
FBM(vec2, vec3)
FBM(vec3, vec4)

// The product rule and the chain rule.
#define DUAL(Dual) \
    Dual times(Dual a, Dual b) { Dual product = a.x * b + b.x * a; product.x = a.x * b.x; return product; } \
    Dual plus(Dual a, float constant) { a.x += constant; return a; } \
    Dual eased(float from, float to, Dual a) { \
        float share = saturate((a.x - from) / (to - from)); \
        a *= 6.0 * share * (1.0 - share) / (to - from); \
        a.x = share * share * (3.0 - 2.0 * share); \
        return a; \
    }
DUAL(vec3)
DUAL(vec4)

// Where a field from 0 to 1 is in its highest `coverage`, with an edge. Changing the coverage moves no patch.
vec3 patches(vec3 field, float coverage, float edge) {
    float threshold = mix(1.0 + edge, -edge, coverage);
    return eased(threshold - edge, threshold + edge, field);
}

// A normal that leans with the slope of a height along its surface (Mikkelsen 2010, "Bump Mapping Unparametrized
// Surfaces on the GPU").
vec3 bumped(vec3 normal, vec3 gradient) { return normalize(normal - gradient + dot(gradient, normal) * normal); }

#endif
