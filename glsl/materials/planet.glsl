// A rocky planet's controls and its geology. One height both displaces its vertices and tilts its normals.
// Every field is a function of the direction from the centre, which the displacement does not change.
#include "lib/simplex.glsl"

struct PlanetControls {
    uint seed;
    float continent_scale;  // a frequency, so a greater one gives more and smaller continents
    float ocean;            // about the share of the surface that is sea
    float mountains;
    float relief;  // the height of the highest land, in radii
    float bump;    // how much steeper the land is shaded than it is
    float warmth;
    float moisture;
    float clouds;
    vec3 sea;
    vec3 forest;
    vec3 desert;
    vec3 rock;
    vec3 air_depth;  // the optical depth of the air, straight up
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { PlanetControls materials[]; };
PlanetControls material;

// All three are dual numbers: `.x` is the value, and `.yzw` is its gradient. Heights run from 0 at the sea to about 1.
struct Geology {
    vec4 crust;  // how far the continent stands out of the sea, and negative on the sea floor
    vec4 mountains;
    vec4 height;
};

// Gives each of a planet's noises a seed of its own.
uint noise_seed(uint index) { return 16 * material.seed + index; }

// The continents are an fBm whose domain is warped by `drift`, which has a dual number for each axis.
vec4 crust_at(vec3 direction, vec4 drift[3], float footprint) {
    vec3 warped = direction + vec3(drift[0].x, drift[1].x, drift[2].x);
    vec4 crust = fbm(warped, 0.8 * material.continent_scale, 8, footprint, noise_seed(3));
    // The chain rule carries the gradient back through the warp.
    crust.yzw += mat3(drift[0].yzw, drift[1].yzw, drift[2].yzw) * crust.yzw;
    // This offset leaves about the share `ocean` of the noise below zero.
    float offset = 0.72 * (0.5 - material.ocean) * (1.0 + 6.0 * square(material.ocean - 0.5));
    return plus(crust, offset);
}

// A ridged multifractal: each octave of ridges is roughest on the crests of the last
// (Musgrave 1994, in "Texturing and Modeling: A Procedural Approach").
vec4 ridges_at(vec3 direction, float footprint) {
    const int OCTAVES = 7;
    const vec4 MEAN_RIDGE = vec4(0.5, 0.0, 0.0, 0.0);
    vec4 sum = vec4(0.0);
    vec4 weight = vec4(1.0, 0.0, 0.0, 0.0);
    for (int octave = 0; octave < OCTAVES; octave++) {
        float octave_scale = exp2(float(octave));
        float frequency = 5.0 * material.continent_scale * octave_scale;
        vec4 noise = vec4(1.0, vec3(frequency)) * simplex(frequency * direction, noise_seed(4) + 1000 * octave);
        // 1 - |noise| has a crease where the noise crosses zero, and its square has a sharper one.
        vec4 crease = plus(-sign(noise.x) * noise, 1.0);
        vec4 ridge = mix(MEAN_RIDGE, times(crease, crease), resolved(1.4 * frequency * footprint));
        vec4 weighted_ridge = times(ridge, weight);
        sum += 0.55 / pow(octave_scale, 0.9) * weighted_ridge;
        weight = plus(0.75 * weighted_ridge, 0.25);
    }
    return sum;
}

// `footprint` is in radii. Whatever is finer fades out, so the detail follows the altitude of the camera.
Geology geology_at(vec3 direction, float footprint) {
    float scale = material.continent_scale;
    vec4 drift[3];
    [[unroll]] for (uint axis = 0; axis < 3; axis++) {
        drift[axis] = 0.13 / scale * noise_at(direction, 1.4 * scale, 0.0, noise_seed(axis));
    }
    Geology geology;
    geology.crust = crust_at(direction, drift, footprint);

    // Mountains stand inland, and mostly along the lines where plates meet. Those are where this noise is zero.
    vec4 plates = drift[0] + drift[1];
    vec4 plate_boundary = plus(-dual_smoothstep(0.0, 0.02 / square(scale), times(plates, plates)), 1.0);
    vec4 inland = dual_smoothstep(0.0, 0.16, geology.crust);
    vec4 mountain_mask = times(plus(0.85 * plate_boundary, 0.15), inland);
    geology.mountains = material.mountains * times(mountain_mask, ridges_at(direction, footprint));

    // The sea is flat.
    bool is_land = geology.crust.x > 0.0;
    geology.height = float(is_land) * (0.45 * geology.crust + geology.mountains);
    return geology;
}
