// An even surface.
#version 460
#include "surface/material.glsl"

struct LitControls {
    vec3 color;
    float roughness;
    float metalness;
    float clearcoat;
    float clearcoat_roughness;
    float emission;
};

layout(set = 3, binding = 0) uniform MaterialBlock { LitControls material; };

Finish finish_of(Point point) {
    vec3 emission = material.emission * material.color * point.instance.tint;
    return Finish(material.color, material.metalness, point.normal, material.roughness, 1.0, 0.0, material.clearcoat, material.clearcoat_roughness, emission, 0.0);
}

#include "surface/finish.glsl"
