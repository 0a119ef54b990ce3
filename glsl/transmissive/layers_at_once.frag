// The only pass for a convex or a flat object, which has at most one fragment for each layer of a pixel.
#version 460
#include "transmissive/layer_fragment.glsl"

layout(location = 0) out vec4 depths;
layout(location = 1) out vec4 normals;

void main() {
    depths = offered_depths();
    normals = offered_normal() * sign(depths);
}
