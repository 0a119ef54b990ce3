// Displaces a planet's vertices by the height of its land.
#version 460
#include "world/displace.glsl"
#include "materials/planet.glsl"

Relief relief_at(vec3 model) {
    material = materials[mesh.material];
    float radius = max(length(model), 1e-20);
    Geology geology = geology_at(model / radius, mesh.spacing / radius);
    float height = material.relief * radius * geology.height.x;
    return Relief(height, NO_TAPER);
}

#include "world/displace_main.glsl"
