// The encoding of the depth layers: up to four surfaces of one object at each pixel, one to a channel, in view space.
//
// Blending keeps the greatest value of each channel, over zero. So the two near layers hold the inverse of their view
// depth, and one draw finds the nearest and the farthest surfaces together.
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

// A tilt takes 15 bits for each axis. Adding this makes those the bits of an ordinary positive float, which blending
// with zero leaves as it is.
const uint TILT_BIAS = 0x20000000;
const float TILT_LEVELS = 32766.0;

float pack_normal(vec3 normal) {
    vec2 tilt = normal.xy / max(1.0 - normal.z, 1e-6);
    ivec2 levels = ivec2(TILT_LEVELS * clamp(0.5 + 0.5 * tilt / MAX_TILT, 0.0, 1.0) + 0.5);
    return uintBitsToFloat(TILT_BIAS + uint(levels.x | levels.y << 15));
}

vec2 unpack_tilt(float packed_tilt) {
    int bits = floatBitsToInt(packed_tilt) - int(TILT_BIAS);
    return vec2(bits & 0x7fff, bits >> 15) * (2.0 * MAX_TILT / TILT_LEVELS) - MAX_TILT;
}

vec3 normal_from_tilt(vec2 tilt) { return vec3(2.0 * tilt, dot(tilt, tilt) - 1.0) / (dot(tilt, tilt) + 1.0); }

#endif
