// Raises a planet's land.
#version 460
#include "materials/planet.glsl"

float lift_at(vec3 model, float spacing, out vec3 taper) {
    taper = vec3(1.0, 0.0, 0.0);
    float radius = max(length(model), 1e-20);
    return material.relief * radius * geology(model / radius, spacing / radius).height.x;
}

#include "surface/displace.glsl"
