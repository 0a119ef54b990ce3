// The vertex shader of the visibility pass, for solid materials.
#version 460
#include "opaque/visibility_vertex.glsl"

void main() {
    place_before_camera();
}
