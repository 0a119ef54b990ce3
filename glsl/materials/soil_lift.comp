// Raises the soil's mounds.
#version 460
#include "materials/soil.glsl"

float lift_at(vec3 model, float spacing, out vec3 taper) {
    taper = rim_taper(model.xz);
    return mound_height(model.xz, spacing).x;
}

#include "surface/displace.glsl"
