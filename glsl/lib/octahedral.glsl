// Unit vectors in 32 bits: the sphere is projected onto an octahedron, whose lower half is folded up
// (Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors").
// `encode_octahedral` in `src/geometry/render_mesh.rs` is the host's side.
#ifndef OCTAHEDRAL_GLSL
#define OCTAHEDRAL_GLSL

#include "lib/common.glsl"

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

#endif
