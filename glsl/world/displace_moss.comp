// Raises moss on a material that has no relief of its own.
#version 460
#include "world/displace.glsl"

Relief relief_at(vec3 model) { return Relief(0.0, NO_TAPER); }

#include "world/displace_main.glsl"
