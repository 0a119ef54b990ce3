// The images between the passes.
//
// places:   the point in the model or on its textures, and its distance ahead
// facts:    the smooth normal, the object and the instance, the vertex's paint, and the triangle's normal
// finishes: what the material makes of it; its emission goes straight into the colour target
#ifndef PACKING_GLSL
#define PACKING_GLSL

#include "lib/common.glsl"

// Objects count from 1, and 0 is none.
const uint OBJECT_BITS = 9;

uint object_of(uvec4 facts) { return facts.y & (1u << OBJECT_BITS) - 1; }
uint instance_of(uvec4 facts) { return facts.y >> OBJECT_BITS; }

// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".
vec2 fold_octahedron(vec2 v) { return (1.0 - abs(v.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(v, vec2(0.0))); }

uint pack_direction(vec3 v) {
    v /= max(abs(v.x) + abs(v.y) + abs(v.z), 1e-30);
    return packSnorm2x16(v.y < 0.0 ? fold_octahedron(v.xz) : v.xz);
}

vec3 unpack_direction(uint bits) {
    vec2 v = unpackSnorm2x16(bits);
    float y = 1.0 - abs(v.x) - abs(v.y);
    v = y < 0.0 ? fold_octahedron(v) : v;
    return normalize(vec3(v.x, y, v.y));
}

struct Finish {
    vec3 albedo;
    float metalness;
    vec3 normal;
    float roughness;
    float occlusion;
    float wrap;  // how far light creeps past the terminator
    float clearcoat;
    float clearcoat_roughness;
    vec3 emission;
    float absence;  // the share of the pixel that is not lit, and has only its emission
};

uvec4 pack_finish(Finish it) {
    uint albedo = packUnorm4x8(vec4(sqrt(max(it.albedo, 0.0)), it.metalness));
    uint rest = packUnorm4x8(vec4(it.occlusion, it.wrap, it.clearcoat, it.absence));
    return uvec4(albedo, pack_direction(it.normal), packUnorm2x16(vec2(it.roughness, it.clearcoat_roughness)), rest);
}

Finish unpack_finish(uvec4 bits, vec3 emission) {
    vec4 albedo = unpackUnorm4x8(bits.x), rest = unpackUnorm4x8(bits.w);
    vec2 roughness = unpackUnorm2x16(bits.z);
    return Finish(albedo.rgb * albedo.rgb, albedo.a, unpack_direction(bits.y), roughness.x, rest.x, rest.y, rest.z, roughness.y, emission, rest.w);
}

// Each object has a list of the tiles that it shows in, and list 0 is of those that any does.
struct TileLists {
    uint capacity;
    uint blocks;  // of 8 x 8 pixels, along the side of a tile
};

#endif
