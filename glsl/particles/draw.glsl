// What the vertex and fragment stages share. The includer defines VARYING as `out` or `in`.
#include "particles/style.glsl"
#include "particles/surroundings.glsl"

const uint CAPSULE = 0, PUFF = 1, MIST = 2, GLOW = 3, FLARE = 4, RING = 5, SHOCKWAVE = 6, SIGIL = 7, ORB = 8;
const uint SHARD = 9, ROCK = 10, PETAL = 11, RIBBON = 12;
layout(constant_id = 0) const uint SHAPE = CAPSULE;
const uint FACE_CAMERA = 0, FACE_AXIS = 1, FACE_VELOCITY = 2, TUMBLE = 3;
layout(constant_id = 1) const uint FACING = FACE_CAMERA;
layout(constant_id = 2) const bool IS_LIT = false;

// On a flat sprite, in radii from the centre. On a facet, two barycentric coordinates. On a strip, along and across it.
layout(location = 0) VARYING vec2 at;
layout(location = 1) VARYING vec3 position;
// On a stone, the place within it. On a petal, the normal. On a ribbon, the age, the dimming and the radius.
layout(location = 2) VARYING vec3 local;
layout(location = 3) flat VARYING vec4 tint;
layout(location = 4) flat VARYING vec4 traits;  // age, radius in metres, a capsule's half-length in radii, turn
layout(location = 5) flat VARYING vec2 noise_offset;
// For smoke: what it would reflect of the spells' lights, whence they shine in its own axes, and of the rest.
layout(location = 6) flat VARYING vec3 direct_light;
layout(location = 7) flat VARYING vec3 to_light;
layout(location = 8) flat VARYING vec3 ambient_light;
