// The encoding of the depth layers: up to four surfaces of one object at each pixel, one to a channel, in view space.
#ifndef DEPTH_LAYERS_GLSL
#define DEPTH_LAYERS_GLSL

#include "lib/common.glsl"

// These are the channels. The middle two bound a gap of air, where a closed object has one.
const int NEAREST = 0;
const int NEAREST_EXIT = 1;
const int FARTHEST_ENTRY = 2;
const int FARTHEST = 3;

// A normal is stored facing the camera, as a "tilt": its stereographic projection from the direction that the camera
// looks in. That map has no seam, so a tilt can be differentiated and extrapolated as it is.
const float MAX_TILT = 4.0;

uint pack_normal(vec3 normal) { return packUnorm2x16(0.5 + 0.5 * normal.xy / (MAX_TILT * max(1.0 - normal.z, 1e-6))); }

vec2 unpack_tilt(uint bits) { return MAX_TILT * (2.0 * unpackUnorm2x16(bits) - 1.0); }

vec3 normal_from_tilt(vec2 tilt) { return vec3(2.0 * tilt, dot(tilt, tilt) - 1.0) / (dot(tilt, tilt) + 1.0); }

#endif
