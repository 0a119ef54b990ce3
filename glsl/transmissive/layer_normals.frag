// The second of those passes. A fragment gives its normal to each layer that has kept its depth.
#version 460
#include "transmissive/layer_fragment.glsl"

layout(set = 1, binding = 0, rgba32f) uniform readonly image2D layer_depths;

layout(location = 0) out vec4 normals;

void main() {
    // The two pipelines may round a depth differently.
    const float TOLERANCE = 1e-6;
    vec4 kept = imageLoad(layer_depths, ivec2(gl_FragCoord.xy));
    normals = offered_normal() * vec4(greaterThan(offered_depths(), (1.0 - TOLERANCE) * kept));
}
