// The first of two passes for an object whose surfaces may hide each other. Blending keeps each layer's depth.
#version 460
#include "transmissive/layer_fragment.glsl"

layout(location = 0) out vec4 depths;

void main() { depths = offered_depths(); }
