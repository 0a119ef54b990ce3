// The floor, as far as it can be known without the screen.
#ifndef FLOOR_GLSL
#define FLOOR_GLSL

#include "lib/lighting.glsl"

const uint NO_FLOOR = 0, PAVED = 1, MIRROR = 2;
layout(constant_id = 20) const uint FLOOR = NO_FLOOR;

float distance_to_floor(vec3 origin, vec3 direction) {
    // Within a millionth of a radian of the horizon, any floor has long merged with it.
    bool meets = FLOOR != NO_FLOOR && direction.y < -1e-6 && origin.y > frame.floor_y - frame.near;
    return meets ? max(origin.y - frame.floor_y, 0.0) / -direction.y : T_MAX;
}

vec3 mirror_reflectance(vec3 direction) { return schlick(frame.floor_color, abs(direction.y)); }

// How much of the paving at a point is left by the haze.
float paving_clarity(vec3 position) { return exp(-dot(position.xz, position.xz) / square(frame.floor_fade)); }

// The sunlight that `shade_miss` takes the sun to give. A shader that lights by the sun itself leaves it at zero.
vec3 sun_in_view = vec3(0.0);

// What a ray sees that meets no object. Paving counts by its mean colour.
vec3 shade_miss(vec3 origin, vec3 direction, float level) {
    float distance = distance_to_floor(origin, direction);
    bool is_mirrored = FLOOR == MIRROR && distance < T_MAX;
    vec3 outwards = is_mirrored ? direction * vec3(1.0, -1.0, 1.0) : direction;
    vec3 radiance = environment(outwards, level);
    if (HAS_SKY) {
        float spread = frame.sample_angle + frame.panorama_texel_angle * (exp2(level) - 1.0);
        radiance += sun_in_view * sun_disc(normalize(outwards), spread);
    }
    if (is_mirrored) radiance *= mirror_reflectance(direction);
    if (FLOOR == PAVED && distance < T_MAX) {
        vec3 received = ambient(vec3(0.0, 1.0, 0.0)) + sun_in_view * max(frame.sky.sun.y, 0.0) / PI;
        radiance = mix(radiance, frame.floor_color * received, paving_clarity(origin + distance * direction));
    }
    return radiance;
}

#endif
