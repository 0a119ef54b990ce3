// An even surface.
#version 460
#include "opaque/material.glsl"

struct LitControls {
    vec3 color;
    float roughness;
    float metalness;
    float clearcoat;
    float clearcoat_roughness;
    float emission;
};

layout(set = 3, binding = 0) readonly buffer MaterialTable { LitControls materials[]; };
LitControls material;

MaterialInputs evaluate_material(SurfacePoint point) {
    vec3 emission = material.emission * material.color * point.instance.tint;
    return MaterialInputs(material.color, material.metalness, point.normal, material.roughness, 1.0, 0.0, material.clearcoat, material.clearcoat_roughness, emission, 0.0);
}

#include "opaque/material_main.glsl"
