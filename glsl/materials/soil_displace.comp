// Displaces the soil's vertices by the height of its mounds.
#version 460
#include "world/displace.glsl"
#include "materials/soil.glsl"

Relief relief_at(vec3 model) {
    material = materials[mesh.material];
    vec3 taper = rim_taper(model.xz, mesh.half_size.xz);
    float height = mound_height(model.xz, taper, mesh.spacing).x;
    return Relief(height, taper);
}

#include "world/displace_main.glsl"
