// A rocky planet's controls and its geology. All fields are of the undeformed direction from its centre, so they have no
// seam and no pole, and the one height lifts its vertices and tilts its normals.
#include "lib/simplex.glsl"

struct PlanetControls {
    uint seed;
    float continent_scale;
    float ocean;
    float mountains;
    float relief;
    float bump;
    float warmth;
    float moisture;
    float clouds;
    vec3 sea;
    vec3 forest;
    vec3 desert;
    vec3 rock;
    vec3 air_depth;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { PlanetControls materials[]; };
PlanetControls material;

// Dual numbers. Heights run from 0 at the sea to about 1.
struct Geology {
    vec4 crust;  // how far the continent stands out of the sea
    vec4 ranges;
    vec4 height;
};

uint stream(uint which) { return 16 * material.seed + which; }

// `footprint` is in radii. Whatever is finer fades out, so the detail follows the altitude of the eye.
Geology geology(vec3 direction, float footprint) {
    float scale = material.continent_scale;
    vec4 drift[3];
    [[unroll]] for (uint axis = 0; axis < 3; axis++) drift[axis] = 0.13 / scale * noise_at(direction, 1.4 * scale, 0.0, stream(axis));
    vec4 crust = fbm(direction + vec3(drift[0].x, drift[1].x, drift[2].x), 0.8 * scale, 8, footprint, stream(3));
    crust.yzw += mat3(drift[0].yzw, drift[1].yzw, drift[2].yzw) * crust.yzw;
    crust = plus(crust, 0.72 * (0.5 - material.ocean) * (1.0 + 6.0 * square(material.ocean - 0.5)));

    // Ranges stand along the lines where plates meet. Each octave of ridges is roughest on the crests of the last
    // (Musgrave 1994, in "Texturing and Modeling: A Procedural Approach").
    vec4 belt = plus(-eased(0.0, 0.02 / square(scale), times(drift[0] + drift[1], drift[0] + drift[1])), 1.0);
    vec4 ridges = vec4(0.0), weight = vec4(1.0, 0.0, 0.0, 0.0);
    for (int octave = 0; octave < 7; octave++) {
        float gain = exp2(float(octave)), frequency = 5.0 * scale * gain;
        vec4 noise = vec4(1.0, vec3(frequency)) * simplex(frequency * direction, stream(4) + 1000 * octave);
        vec4 ridge = plus(-sign(noise.x) * noise, 1.0);
        ridge = mix(vec4(0.5, 0.0, 0.0, 0.0), times(ridge, ridge), resolved(1.4 * frequency * footprint));
        ridges += 0.55 / pow(gain, 0.9) * times(ridge, weight);
        weight = plus(0.75 * times(ridge, weight), 0.25);
    }
    vec4 ranges = material.mountains * times(times(plus(0.85 * belt, 0.15), eased(0.0, 0.16, crust)), ridges);
    return Geology(crust, ranges, float(crust.x > 0.0) * (0.45 * crust + ranges));
}
