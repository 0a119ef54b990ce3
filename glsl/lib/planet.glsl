// A round planet, in metres. Altitudes are never found by subtracting its radius, which would leave a float
// nothing finer than half a metre. `mu` is the cosine of a direction's angle from straight up.
#ifndef PLANET_GLSL
#define PLANET_GLSL

#include "lib/common.glsl"

const float PLANET_RADIUS = 6360e3, AIR_HEIGHT = 100e3;

// The squared distance from the centre, less the squared radius; and its inverse.
float excess_at(float altitude) { return altitude * (2.0 * PLANET_RADIUS + altitude); }
float altitude_of(float excess) { return excess / (PLANET_RADIUS + sqrt(max(square(PLANET_RADIUS) + excess, 0.0))); }

float altitude_along(float altitude, float mu, float distance) {
    return altitude_of(excess_at(altitude) + distance * (2.0 * (PLANET_RADIUS + altitude) * mu + distance));
}

// Where a line goes under the altitude `shell` and where it comes out. If it never does, the first is the greater.
vec2 under_shell(float altitude, float mu, float shell) {
    float b = (PLANET_RADIUS + altitude) * mu, c = (altitude - shell) * (2.0 * PLANET_RADIUS + altitude + shell);
    // This form of the quadratic formula has no cancellation.
    float root = -b - (b < 0.0 ? -1.0 : 1.0) * sqrt(max(b * b - c, 1e-6));
    return b * b < c ? vec2(T_MAX, -T_MAX) : vec2(min(root, c / root), max(root, c / root));
}

float distance_to_ground(float altitude, float mu) { return mu < 0.0 ? max(under_shell(altitude, mu, 0.0).x, 0.0) : T_MAX; }

// The stretch of a ray that is in the air.
vec2 span_in_air(float altitude, float mu) {
    vec2 air = under_shell(altitude, mu, AIR_HEIGHT);
    return air.y > 0.0 ? vec2(max(air.x, 0.0), min(air.y, distance_to_ground(altitude, mu))) : vec2(0.0);
}

float horizon_mu(float altitude) { return -sqrt(excess_at(max(altitude, 0.0))) / (PLANET_RADIUS + altitude); }

#endif
