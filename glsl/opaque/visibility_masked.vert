// The vertex shader of the visibility pass, for materials with holes.
#version 460
#include "opaque/visibility_vertex.glsl"
#include "opaque/mask_vertex.glsl"

void main() {
    place_before_camera();
    write_mask_varyings();
}
