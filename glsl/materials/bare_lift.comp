// For moss on a material that has no relief of its own.
#version 460
#include "surface/object.glsl"

float lift_at(vec3 model, float spacing, out vec3 taper) {
    taper = vec3(1.0, 0.0, 0.0);
    return 0.0;
}

#include "surface/displace.glsl"
