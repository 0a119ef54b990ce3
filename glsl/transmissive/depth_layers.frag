// Stores a surface's distance ahead and its normal. The pipeline's write mask picks the layer.
#version 460
#include "transmissive/depth_layers.glsl"
#include "transmissive/layer_push.glsl"

layout(location = 0) in vec3 offset;
layout(location = 1) in vec3 shading_normal;

layout(location = 0) out vec4 distances;
layout(location = 1) out uvec4 normals;

void main() {
    // The triangle itself says which side faces the camera, so neither winding nor a file's normals need to.
    vec3 along = safe_normalize(dFdx(offset));
    vec3 down = safe_normalize(dFdy(offset));
    vec3 facing = cross(along, down);
    float agreement = dot(shading_normal, facing);
    normals = uvec4(pack_normal(safe_normalize(agreement == 0.0 ? facing : sign(agreement) * shading_normal)));
    // Where the nearest surface is seen from within, the body starts at the eye.
    distances = vec4(layer.may_enclose_eye != 0 && !gl_FrontFacing ? 0.0 : layer.centre.z + offset.z);
}
