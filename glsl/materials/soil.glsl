// The soil's controls and its height, which lifts its vertices and tilts its normals.
#include "lib/simplex.glsl"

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

// All are dual numbers over x and z.
vec3 field(vec2 place, float scale, int octaves, float footprint, uint which) {
    return plus(0.75 * fbm(place, scale, octaves, footprint, material.seed + which), 0.5);
}

vec3 rim_taper(vec2 place, vec2 half_size) {
    vec2 inside = half_size - abs(place);
    return times(eased(0.0, material.taper, vec3(inside.x, -sign(place.x), 0.0)), eased(0.0, material.taper, vec3(inside.y, 0.0, -sign(place.y))));
}

vec3 mound_height(vec2 place, vec3 taper, float footprint) {
    vec3 base = field(place, material.mound_scale, 5, footprint, 0), drift = field(place, material.relief_scale, 5, footprint, 1);
    vec3 height = times(base, plus(0.4 * material.relief * drift, 1.0 - 0.4 * material.relief));
    return material.mound_depth * times(times(height, patches(base, material.mound_coverage, material.mound_edge)), taper);
}
