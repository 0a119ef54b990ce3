// Where a point is on the round planet. Positions are relative to the camera.
#ifndef ALTITUDE_GLSL
#define ALTITUDE_GLSL

#include "lib/frame.glsl"
#include "lib/planet.glsl"

float altitude_at(vec3 position) {
    float radial = 2.0 * (PLANET_RADIUS + frame.sky.altitude) * dot(frame.sky.up, position);
    return altitude_of(excess_at(frame.sky.altitude) + radial + dot(position, position));
}

vec3 up_at(vec3 position) { return normalize(frame.sky.up + position / (PLANET_RADIUS + frame.sky.altitude)); }

#endif
