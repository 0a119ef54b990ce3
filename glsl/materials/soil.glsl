// The soil's controls and its height field. One height both displaces its vertices and tilts its normals.
//
// Each function here returns a dual number: `.x` is the value, and `.yz` are its derivatives along x and z.
#include "lib/simplex.glsl"

// Each `_scale` is a frequency, in cycles a metre. `docs/surfaces.md` describes the controls.
struct SoilControls {
    uint seed;
    float texture_scale;
    vec3 tint;
    float normal_strength;
    float mound_scale;
    float mound_depth;
    float mound_coverage;
    float mound_edge;
    float relief_scale;
    float relief;
    float taper;
    float macro_normal;
    float tone_scale;
    float tone;
    float moisture_scale;
    float moisture;
    float wet_darkening;
    float wet_roughness;
    float cracks;
    float crack_scale;
    float crack_width;
    float crack_depth;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { SoilControls materials[]; };
SoilControls material;

// An fBm that runs from about 0 to 1.
vec3 soil_noise(vec2 position, float frequency, int octaves, float footprint, uint seed_offset) {
    vec3 noise = fbm(position, frequency, octaves, footprint, material.seed + seed_offset);
    return plus(0.75 * noise, 0.5);
}

// A factor on the height, which falls from 1 to 0 towards the rim of the mesh.
vec3 rim_taper(vec2 position, vec2 half_size) {
    vec2 to_rim = half_size - abs(position);
    vec3 along_x = dual_smoothstep(0.0, material.taper, vec3(to_rim.x, -sign(position.x), 0.0));
    vec3 along_z = dual_smoothstep(0.0, material.taper, vec3(to_rim.y, 0.0, -sign(position.y)));
    return times(along_x, along_z);
}

// The height of the ground, in metres.
vec3 mound_height(vec2 position, vec3 taper, float footprint) {
    vec3 mounds = soil_noise(position, material.mound_scale, 5, footprint, 0);
    vec3 lump_noise = soil_noise(position, material.relief_scale, 5, footprint, 1);
    vec3 lumps = plus(0.4 * material.relief * lump_noise, 1.0 - 0.4 * material.relief);
    vec3 mask = patches(mounds, material.mound_coverage, material.mound_edge);

    vec3 height = times(mounds, lumps);
    height = times(height, mask);
    height = times(height, taper);
    return material.mound_depth * height;
}
