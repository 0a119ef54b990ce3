// The vertex shader of the shadow pass, for materials with holes.
#version 460
#include "opaque/shadow_vertex.glsl"
#include "opaque/mask_vertex.glsl"

void main() {
    place_before_sun();
    write_mask_varyings();
}
