// The equirectangular mapping between directions and the texture coordinates of an environment map.
#ifndef PANORAMA_GLSL
#define PANORAMA_GLSL

#include "lib/common.glsl"

// atan(y, x) to 1e-5 radians, by the polynomial of Abramowitz and Stegun, "Handbook of Mathematical Functions", 4.4.47.
// The built-in one has no error bound that is useful for addressing texels, and no value at (0, 0).
float precise_atan2(float y, float x) {
    // The polynomial covers the first octant, and symmetry gives the other seven.
    float t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-20);
    float t2 = t * t;
    float angle = t * (0.9998660 + t2 * (-0.3302995 + t2 * (0.1801410 + t2 * (-0.0851330 + t2 * 0.0208351))));
    angle = abs(y) > abs(x) ? 0.5 * PI - angle : angle;
    angle = x < 0.0 ? PI - angle : angle;
    return y < 0.0 ? -angle : angle;
}

// The top row is +Y and the middle column is +X. The direction need not have unit length.
vec2 panorama_uv(vec3 direction) {
    float longitude = precise_atan2(direction.z, direction.x);
    float zenith_angle = precise_atan2(length(direction.xz), direction.y);
    return vec2(0.5 + longitude / TAU, zenith_angle / PI);
}

// The inverse of `panorama_uv`.
vec3 panorama_direction(vec2 uv) {
    float longitude = (uv.x - 0.5) * TAU;
    float zenith_angle = uv.y * PI;
    return vec3(cos(longitude) * sin(zenith_angle), cos(zenith_angle), sin(longitude) * sin(zenith_angle));
}

#endif
