// The vertex shader of the shadow pass, for solid materials. They need no fragment shader.
#version 460
#include "opaque/shadow_vertex.glsl"

void main() {
    place_before_sun();
}
