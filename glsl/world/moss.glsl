// Moss, which can lie on any procedural material. One mask says where it grows and how high, for the displacement of
// the vertices and for the shading alike.
#ifndef MOSS_GLSL
#define MOSS_GLSL

#include "lib/simplex.glsl"

// On the ground its maps are projected from above, and on a model along three axes.
const uint NO_MOSS = 0;
const uint MOSS_ON_GROUND = 1;
const uint MOSS_ON_MODEL = 2;
layout(constant_id = 11) const uint MOSS = NO_MOSS;
const bool HAS_MOSS = MOSS != NO_MOSS;

struct MossControls {
    uint seed;
    float texture_scale;
    vec3 tint;
    float coverage;
    float patch_scale;
    float patch_edge;
    float thickness;
    float upward;
    float relief;
    float relief_scale;
    float roughness;
    float normal_strength;
    float occlusion;
};

// This table has a row for each row of the group's material table. `main` loads one into `moss`.
layout(set = 3, binding = 1) readonly buffer MossTable { MossControls mosses[]; };
MossControls moss;

// Both are dual numbers: a value, and its derivatives along the model's x and z.
struct MossCushion {
    vec3 mask;
    vec3 height;
};

// `taper` is the fall of the ground at its rim, which the moss follows.
MossCushion moss_at(vec2 place, vec3 taper, float footprint) {
    vec3 patch_noise = plus(0.75 * fbm(place, moss.patch_scale, 5, footprint, moss.seed + 11), 0.5);
    vec3 mask = times(patches(patch_noise, moss.coverage, moss.patch_edge), taper);
    vec3 lump_noise = fbm(place, moss.relief_scale, 3, footprint, moss.seed + 12);
    vec3 lumps = plus(0.9 * moss.relief * lump_noise, 1.0 - 0.45 * moss.relief);
    return MossCushion(mask, moss.thickness * times(mask, lumps));
}

#endif
