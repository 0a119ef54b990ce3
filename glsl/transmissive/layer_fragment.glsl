// What a fragment offers to the four depth layers.
#include "transmissive/depth_layers.glsl"
#include "transmissive/layer_push.glsl"

layout(location = 0) in vec3 offset_from_centre;
layout(location = 1) in vec3 shading_normal;

// Its value for each layer that it may belong to, and zero for the others.
vec4 offered_depths() {
    bool is_entry = gl_FrontFacing != (push.is_clockwise != 0);
    bool is_two_sided = push.is_two_sided != 0;
    vec4 may_belong = vec4(is_entry || is_two_sided, !is_entry, is_entry, !is_entry || is_two_sided);
    float view_depth = max(push.centre.z + offset_from_centre.z, 1e-30);
    return may_belong * vec4(vec2(1.0 / view_depth), vec2(view_depth));
}

float offered_normal() {
    // The triangle itself says which side faces the camera, so neither winding nor a file's normals need to.
    vec3 across = safe_normalize(dFdx(offset_from_centre));
    vec3 down = safe_normalize(dFdy(offset_from_centre));
    vec3 face_normal = cross(across, down);
    float agreement = dot(shading_normal, face_normal);
    vec3 normal = agreement == 0.0 ? face_normal : sign(agreement) * shading_normal;
    return pack_normal(safe_normalize(normal));
}
