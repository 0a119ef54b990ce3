// What the two drawing stages share. The includer defines VARYING as `out` or `in`.
#include "lib/frame.glsl"

const uint CAPSULE = 0, PUFF = 1, GLOW = 2, SHOCKWAVE = 3;
layout(constant_id = 0) const uint SHAPE = CAPSULE;

// Two rows a layer, over a life: radiance and alpha, then growth.
layout(set = 1, binding = 0) uniform sampler2D curves;

layout(push_constant, scalar) uniform SpritePush {
    vec3 origin;  // of the layer's positions, from the camera
    vec2 size;
    float stretch;
    uint layer;
    uint occludes;  // alpha-blended, and not additive
    uint view;
} style;

layout(location = 0) VARYING vec2 at;  // in radii from the centre; a capsule lies along x
layout(location = 1) VARYING float distance_ahead;
layout(location = 2) flat VARYING vec4 tint;
layout(location = 3) flat VARYING vec4 traits;  // age, radius in metres, a capsule's half-length in radii, turn
layout(location = 4) flat VARYING vec2 noise_offset;

vec4 curve(uint row, float age) {
    vec2 size = vec2(textureSize(curves, 0));
    return textureLod(curves, (vec2(age * (size.x - 1.0), 2 * style.layer + row) + 0.5) / size, 0.0);
}
