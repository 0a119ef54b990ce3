// The controls of the materials that have one colour and a grain.
#include "opaque/material.glsl"

struct GrainedControls {
    vec3 color;
    float roughness;
    float metalness;
    float clearcoat;
    float clearcoat_roughness;
    float bump;
    float grain;
    uint seed;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { GrainedControls materials[]; };
GrainedControls material;

const uint VIEW_GRAIN = 1;

// In a moulding's hollows less of the room is seen.
MaterialInputs grained(SurfacePoint point, vec3 albedo, vec3 slope, float roughness) {
    float occlusion = 1.0 - 0.65 * point.vertex_color.x;
    vec3 normal = bumped(point.normal, material.bump * slope);
    return MaterialInputs(albedo, material.metalness, normal, saturate(roughness), occlusion, 0.0, material.clearcoat, material.clearcoat_roughness, vec3(0.0), 0.0);
}
