// The surface of water: where a ray meets its waves, and the ripples and the foam that lie on them.
#include "water/waves.glsl"

// `Water` in `src/scene` documents the members from `absorption` to `foam`.
layout(push_constant, scalar) uniform WaterPush {
    Wave waves[WAVE_COUNT];
    vec2 eye;     // the eye's place over the ripples, wrapped to stay small
    float level;  // the height of the water at rest, relative to the eye
    vec3 absorption;
    float scattering;
    float ior;
    float ripples;
    float foam;
    uint view;
    uint object_row;
} water;

// Returns the distance along a ray to the waves, and leaves the rest position of the particle there in `rest_position`.
//
// The search steps down from the highest crest that there can be, and then closes in by false position. Each step is
// also one round of a fixed-point iteration for the particle that lies over the ray's point.
float intersect_waves(vec3 ray, float footprint, out vec2 rest_position) {
    const int STEPS = 11;
    const float STRIDES = 7.0;
    float max_height = 1e-4;
    [[unroll]] for (int i = 0; i < WAVE_COUNT; i++) {
        max_height += water.waves[i].amplitude * band_limit(water.waves[i], footprint);
    }
    float descent = max(-ray.y, 1e-5);
    // The hit lies between these two distances, at which the ray has these heights over the waves.
    float near = max((-water.level - max_height) / descent, 0.0);
    float far = (-water.level + max_height) / descent;
    float near_gap = max_height;
    float far_gap = 0.0;

    float stride = (far - near) / STRIDES;
    float distance = near;
    vec2 drift = vec2(0.0);
    for (int i = 0; i < STEPS; i++) {
        distance = far_gap < 0.0 ? mix(near, far, near_gap / (near_gap - far_gap)) : min(near + stride, far);
        vec3 displacement = sample_waves(water.waves, distance * ray.xz - drift, footprint).displacement;
        drift = displacement.xz;
        float gap = distance * ray.y - water.level - displacement.y;
        near = gap >= 0.0 ? distance : near;
        near_gap = gap >= 0.0 ? gap : near_gap;
        far = gap < 0.0 ? distance : far;
        far_gap = gap < 0.0 ? gap : far_gap;
    }
    rest_position = distance * ray.xz - drift;
    return distance;
}

struct RippledSurface {
    vec3 normal;
    float roughness;
};

// Adds the wind's ripples, which come in gusts, to the waves. Those that are too fine to see become roughness.
RippledSurface add_ripples(WaveSample waves, vec2 ripple_position, vec3 ray, float footprint) {
    vec2 wind = frame.time * normalize(water.waves[0].wave_vector);
    float gust = water.ripples * (1.0 + 0.6 * noise_at(ripple_position, 0.035, footprint, 0).x);
    float strength = 0.03 * gust;
    float slope_variance = waves.slope_variance + 3e-4;
    vec2 slope = vec2(0.0);
    for (int octave = 0; octave < 4; octave++) {
        // The octaves run with the wind and across it in turn, and longer ones run faster.
        float frequency = 0.22 * pow(2.6, float(octave));
        vec2 travel = octave % 2 == 0 ? wind : vec2(wind.y, -wind.x);
        vec2 carried = ripple_position - 0.5 * inversesqrt(frequency) * travel;
        slope += strength / frequency * noise_at(carried, frequency, footprint, 1 + octave).yz;
        slope_variance += 3.0 * square(strength) * (1.0 - square(resolved(frequency * footprint)));
    }
    vec3 normal = bump_normal(waves.normal, vec3(slope.x, 0.0, slope.y));
    // A facet that faces away is hidden, so what is seen leans towards the eye.
    normal = normalize(normal - ray * max(dot(normal, ray) + 0.02 + 0.7 * sqrt(slope_variance), 0.0));
    return RippledSurface(normal, sqrt(sqrt(2.0 * slope_variance)));
}

// The share of the surface that foam covers. It forms where the waves squeeze the surface, and along the shore.
float foam_coverage(WaveSample waves, vec2 ripple_position, float water_depth, float footprint) {
    float veins = noise_at(ripple_position, 1.1, footprint, 7).x + 0.5 * noise_at(ripple_position, 3.7, footprint, 8).x;
    float detail = resolved(1.1 * footprint);
    float lace = 1.0 - 2.2 * abs(veins) * detail - 0.7 * (1.0 - detail);
    float bubbles = noise_at(ripple_position, 14.0, footprint, 9).x;

    float breakers = 0.55 * exp(-1.3 * water_depth) * saturate(0.5 - 4.0 * (waves.jacobian - 1.0));
    float surf = exp(-5.0 * water_depth) + breakers;
    float whitecaps = 1.1 * saturate((0.76 - waves.jacobian) / 0.25);
    float amount = water.foam * (surf + whitecaps);
    float pattern = smoothstep(0.0, 0.5, 1.25 * amount - 0.95 + 0.6 * lace + 0.15 * bubbles);
    return pattern * saturate(4.0 * amount) * saturate(50.0 * water_depth);
}
