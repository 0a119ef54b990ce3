// Up to four surfaces of one object at each pixel, one to a channel. Everything is in the camera's axes.
#ifndef LAYERS_GLSL
#define LAYERS_GLSL

#include "lib/common.glsl"

// The middle two bound a gap of air, where a closed body has one.
const int NEAREST = 0, NEAREST_EXIT = 1, FARTHEST_ENTRY = 2, FARTHEST = 3;

// Normals are stored facing the camera, projected stereographically from the direction that it looks in.
// That map has no seam, so it can be differentiated and extrapolated as it is.
const float NORMAL_RANGE = 4.0;

uint pack_normal(vec3 normal) { return packUnorm2x16(0.5 + 0.5 * normal.xy / (NORMAL_RANGE * max(1.0 - normal.z, 1e-6))); }
vec2 unpack_tilt(uint bits) { return NORMAL_RANGE * (2.0 * unpackUnorm2x16(bits) - 1.0); }
vec3 normal_of(vec2 tilt) { return vec3(2.0 * tilt, dot(tilt, tilt) - 1.0) / (dot(tilt, tilt) + 1.0); }

#endif
