// Gerstner's waves, in which each drop of the surface goes round a circle (Fournier and Reeves 1986, "A Simple Model of
// Ocean Waves"). Places are relative to the camera.
#include "lib/simplex.glsl"

struct Wave {
    vec2 number;  // radians a metre, along its way
    float amplitude;
    float phase;  // under the camera, now
};

struct Swell {
    vec3 shift;      // of the drop whose rest is here
    vec3 normal;
    float squeeze;   // the area of the surface, over its area at rest
    float variance;  // of the slopes that are too fine to see
};

// Five waves alone would repeat along straight rows. So the sea is slid sideways, by a little more here and less there.
vec2 wander = vec2(0.0);

Swell swell_at(Wave waves[5], vec2 rest, float footprint) {
    vec3 shift = vec3(0.0), by_x = vec3(1.0, 0.0, 0.0), by_z = vec3(0.0, 0.0, 1.0);
    float variance = 0.0;
    [[unroll]] for (int i = 0; i < 5; i++) {
        float number = length(waves[i].number), kept = resolved(2.0 * footprint * number / TAU);
        float angle = dot(waves[i].number, rest + wander) + waves[i].phase, c = cos(angle), s = sin(angle);
        vec2 way = waves[i].number / number;
        float amplitude = kept * waves[i].amplitude;
        shift += amplitude * vec3(c * way.x, s, c * way.y);
        vec3 turning = amplitude * vec3(-s * way.x, c, -s * way.y);
        by_x += waves[i].number.x * turning;
        by_z += waves[i].number.y * turning;
        variance += 0.5 * (1.0 - kept * kept) * square(number * waves[i].amplitude);
    }
    vec3 area = cross(by_z, by_x);
    return Swell(shift, normalize(area), area.y, variance);
}
