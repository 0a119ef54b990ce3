// What wood, gold, plaster and stone share: each has one colour, and a procedural pattern that `grain` magnifies.
//
// Their noise comes as dual numbers (see `lib/simplex.glsl`): `.x` is the value, and `.yzw` is its gradient.
#include "opaque/material.glsl"

struct GrainedControls {
    vec3 color;
    float roughness;
    float metalness;
    float clearcoat;
    float clearcoat_roughness;
    float bump;   // a factor on the gradient of the pattern's height
    float grain;  // the magnification of the pattern
    uint seed;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { GrainedControls materials[]; };
GrainedControls material;

const uint VIEW_GRAIN = 1;

// How deep a point lies in a hollow of a moulding, from 0 to 1. A generated mesh stores it in its vertex colour.
float cavity_at(SurfacePoint point) { return point.vertex_color.x; }

// Combines a pattern's albedo, height gradient and roughness with the controls that no pattern changes.
MaterialInputs grained_inputs(SurfacePoint point, vec3 albedo, vec3 gradient, float roughness) {
    const float CAVITY_OCCLUSION = 0.65;
    vec3 normal = bump_normal(point.normal, material.bump * gradient);
    MaterialInputs inputs = matte(albedo, normal, saturate(roughness));
    inputs.metalness = material.metalness;
    inputs.occlusion = 1.0 - CAVITY_OCCLUSION * cavity_at(point);
    inputs.clearcoat = material.clearcoat;
    inputs.clearcoat_roughness = material.clearcoat_roughness;
    return inputs;
}
