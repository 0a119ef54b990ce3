// Raises a planet's land.
#version 460
#include "world/displace.glsl"
#include "materials/planet.glsl"

Relief relief_at(vec3 model) {
    material = materials[mesh.material];
    float radius = max(length(model), 1e-20);
    return Relief(material.relief * radius * geology(model / radius, mesh.spacing / radius).height.x, NO_TAPER);
}

#include "world/displace_main.glsl"
