// Raises the soil's mounds.
#version 460
#include "world/displace.glsl"
#include "materials/soil.glsl"

Relief relief_at(vec3 model) {
    material = materials[mesh.material];
    vec3 taper = rim_taper(model.xz, mesh.half_size.xz);
    return Relief(mound_height(model.xz, taper, mesh.spacing).x, taper);
}

#include "world/displace_main.glsl"
