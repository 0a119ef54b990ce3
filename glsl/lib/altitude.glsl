// Where a point is on the round planet. Positions are relative to the camera.
#ifndef ALTITUDE_GLSL
#define ALTITUDE_GLSL

#include "lib/frame.glsl"
#include "lib/planet.glsl"

// With the camera at c from the planet's centre, the point's squared distance from there is c.c + 2 c.p + p.p.
float excess_at_point(vec3 position) {
    float cross_term = 2.0 * (PLANET_RADIUS + frame.sky.altitude) * dot(frame.sky.up, position);
    return excess_at(frame.sky.altitude) + cross_term + dot(position, position);
}

float altitude_at(vec3 position) { return altitude_of(excess_at_point(position)); }

// The same by two terms of a series, with no root and no division. It is 1 cm short at 9 km, and 33 cm at 30 km.
float low_altitude_at(vec3 position) {
    float first_term = excess_at_point(position) * (0.5 / PLANET_RADIUS);
    return first_term * (1.0 - first_term * (0.5 / PLANET_RADIUS));
}

// The direction away from the planet's centre.
vec3 up_at(vec3 position) { return normalize(frame.sky.up + position / (PLANET_RADIUS + frame.sky.altitude)); }

#endif
