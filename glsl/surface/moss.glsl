// One mask says where moss grows and how high, for the vertices and for the shading alike.
#ifndef MOSS_GLSL
#define MOSS_GLSL

#include "surface/object.glsl"

// On the ground its maps are laid from above, and on a model along three axes.
const uint BARE = 0, ON_GROUND = 1, ON_MODEL = 2;
layout(constant_id = 0) const uint MOSS = BARE;
const bool HAS_MOSS = MOSS != BARE;

// Dual numbers over the model's x and z.
struct Cushion {
    vec3 mask;
    vec3 height;
};

// `taper` is the ground's, which the moss falls with.
Cushion moss_at(vec2 place, vec3 taper, float footprint) {
    MossCover moss = object.moss;
    vec3 mask = patches(plus(0.75 * fbm(place, moss.patch_scale, 5, footprint, moss.seed + 11), 0.5), moss.coverage, moss.patch_edge);
    vec3 lumps = plus(0.9 * moss.relief * fbm(place, moss.relief_scale, 3, footprint, moss.seed + 12), 1.0 - 0.45 * moss.relief);
    mask = times(mask, taper);
    return Cushion(mask, moss.thickness * times(mask, lumps));
}

#endif
