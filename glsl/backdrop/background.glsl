// What lies behind the objects and the floor.
#include "lib/floor.glsl"
#include "lib/outdoors.glsl"
#include "lib/stars.glsl"

// No ray meets the ground, whose shading a CPU driver would otherwise run for every pixel.
layout(constant_id = 2) const bool LOOKS_UP = false;

// The radiance, and the depth. Clouds are laid over it later, except in a reflection, which takes them from the panorama.
vec4 background(vec3 ray) {
    vec3 starlight = HAS_STARS ? frame.stars * stars(ray, frame.sample_angle) : vec3(0.0);
    if (!HAS_SKY) return vec4(starlight + environment(ray, level_for(frame.sample_angle)), 0.0);
    float distance = LOOKS_UP ? T_MAX : distance_to_ground(frame.sky.altitude, dot(ray, frame.sky.up));
    vec3 radiance = LOOKS_UP ? whole_air(ray).rgb : outdoors(ray, frame.sample_angle, sun_visibility(min(distance, 1e9) * ray, frame.sky.up), distance);
    // Stars and airglow are drawn as an eye that is used to the dark sees them. It is not, under a bright sky.
    const vec3 AIRGLOW = vec3(0.005, 0.009, 0.022);
    starlight += HAS_STARS ? frame.stars * AIRGLOW * float(frame.sky.altitude < 9e4) : vec3(0.0);
    starlight /= 1.0 + square(luminance(radiance) / 0.006);
    vec3 sun = vec3(distance == T_MAX) * (starlight + frame.sky.sun_irradiance * sun_disc(ray, frame.sample_angle));
    // Seen from space, the sun is dimmed by the air from where the ray enters it.
    vec3 entry = span_in_air(frame.sky.altitude, dot(ray, frame.sky.up)).x * ray;
    sun *= sun_transmittance(transmittance, altitude_at(entry), dot(up_at(entry), ray));
    if (FLOOR == MIRROR && frame.lowest_seen > -T_MAX) return vec4(environment(ray, 0.0) + sun * cloud_transmittance(vec3(0.0)), 0.0);
    return vec4(radiance + sun, distance < T_MAX ? depth_of(distance * ray) : 0.0);
}
