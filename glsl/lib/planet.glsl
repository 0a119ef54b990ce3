// Rays and altitudes over a round planet, in metres. `mu` is the cosine of a direction's angle from straight up.
//
// An altitude is never found by subtracting the planet's radius, which would leave a float nothing finer than half a
// metre. These functions work with the "excess": the squared distance from the centre, less the squared radius.
#ifndef PLANET_GLSL
#define PLANET_GLSL

#include "lib/common.glsl"

const float PLANET_RADIUS = 6360e3;
const float AIR_HEIGHT = 100e3;

// The excess at an altitude, which is also the square of the distance to the horizon.
float excess_at(float altitude) { return altitude * (2.0 * PLANET_RADIUS + altitude); }

// The inverse of `excess_at`.
float altitude_of(float excess) {
    float from_centre = sqrt(max(square(PLANET_RADIUS) + excess, 0.0));
    return excess / (PLANET_RADIUS + from_centre);
}

// The altitude at `distance` along a ray that starts at `altitude`.
float altitude_along(float altitude, float mu, float distance) {
    float added_excess = distance * (2.0 * (PLANET_RADIUS + altitude) * mu + distance);
    return altitude_of(excess_at(altitude) + added_excess);
}

// Intersects a line with the sphere at the altitude `shell`. It returns the distance at which the line enters in x, and
// that at which it leaves in y. If the line misses, x is greater than y.
vec2 intersect_shell(float altitude, float mu, float shell) {
    // The distances are the roots of t^2 + 2 b t + c.
    float b = (PLANET_RADIUS + altitude) * mu;
    float c = (altitude - shell) * (2.0 * PLANET_RADIUS + altitude + shell);
    // The larger root has no cancellation, and the product of the roots is c.
    float large_root = -b - (b < 0.0 ? -1.0 : 1.0) * sqrt(max(b * b - c, 1e-6));
    float small_root = c / large_root;
    bool misses = b * b < c;
    return misses ? vec2(T_MAX, -T_MAX) : vec2(min(large_root, small_root), max(large_root, small_root));
}

// The distance along a ray to the ground, or T_MAX.
float distance_to_ground(float altitude, float mu) {
    return mu < 0.0 ? max(intersect_shell(altitude, mu, 0.0).x, 0.0) : T_MAX;
}

// The distances at which a ray's path through the air starts (x) and ends (y). Both are zero if it has none.
vec2 span_in_air(float altitude, float mu) {
    vec2 in_shell = intersect_shell(altitude, mu, AIR_HEIGHT);
    vec2 span = vec2(0.0);
    if (in_shell.y > 0.0) span = vec2(max(in_shell.x, 0.0), min(in_shell.y, distance_to_ground(altitude, mu)));
    return span;
}

// The mu of the horizon, which sinks below zero as the altitude grows.
float horizon_mu(float altitude) { return -sqrt(excess_at(max(altitude, 0.0))) / (PLANET_RADIUS + altitude); }

#endif
