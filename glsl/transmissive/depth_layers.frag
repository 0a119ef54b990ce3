// Writes a surface's view depth and its normal to every channel. The pipeline's write mask picks the layer.
#version 460
#include "transmissive/depth_layers.glsl"
#include "transmissive/layer_push.glsl"

layout(location = 0) in vec3 offset_from_centre;
layout(location = 1) in vec3 shading_normal;

layout(location = 0) out vec4 view_depths;
layout(location = 1) out uvec4 normals;

void main() {
    // The triangle itself says which side faces the camera, so neither winding nor a file's normals need to.
    vec3 across = safe_normalize(dFdx(offset_from_centre));
    vec3 down = safe_normalize(dFdy(offset_from_centre));
    vec3 face_normal = cross(across, down);
    float agreement = dot(shading_normal, face_normal);
    vec3 normal = agreement == 0.0 ? face_normal : sign(agreement) * shading_normal;
    normals = uvec4(pack_normal(safe_normalize(normal)));

    // Where the nearest surface is seen from within, the object starts at the eye.
    bool starts_at_eye = push.may_enclose_eye != 0 && !gl_FrontFacing;
    view_depths = vec4(starts_at_eye ? 0.0 : push.centre.z + offset_from_centre.z);
}
