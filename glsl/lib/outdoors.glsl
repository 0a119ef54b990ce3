// The clear sky and the land under it.
#ifndef OUTDOORS_GLSL
#define OUTDOORS_GLSL

#include "lib/daylight.glsl"
#include "lib/noise.glsl"

// Woods and fields, as a factor on the ground's colour. Each scale fades out before it can alias.
vec3 land(vec2 at, float footprint) {
    const uint PERIOD = 4096;
    const float REGION = 9000.0, WOOD = 600.0, FIELD = 140.0, CROWN = 22.0;
    vec3 region = value_noise(at / REGION, PERIOD, 1);
    vec3 wood = value_noise(mat2(0.6, -0.8, 0.8, 0.6) * at / WOOD + 0.4 * region.yz, PERIOD, 2);
    vec3 crowns = value_noise(at / CROWN, PERIOD, 3);
    vec2 plot = mat2(0.85, 0.53, -0.53, 0.85) * at / FIELD + 2.0 * region.yz + 0.2 * wood.x;
    plot.x *= 0.7;
    plot.x += random(uvec3(int(floor(plot.y)), 0, 4)).x;
    vec3 crop = random(uvec3(ivec2(floor(plot)), 5));

    vec3 seen = 1.0 - smoothstep(0.2, 0.9, footprint / vec3(WOOD, FIELD, CROWN));
    vec3 field = mix(vec3(0.95, 1.1, 0.8), vec3(1.7, 1.35, 1.15), square(crop.x)) * (0.8 + 0.3 * crop.y + 0.1 * crowns.x * seen.z);
    float woodiness = wood.x + dot(vec3(0.6, 0.4 * seen.y, 0.06 * seen.z), vec3(region.x, crop.z, crowns.x) - 0.5);
    float soft = 0.01 + footprint / WOOD;
    float wooded = mix(0.45 * region.x, smoothstep(0.7 - soft, 0.7 + soft, woodiness), seen.x);
    return mix(mix(vec3(1.2, 1.17, 0.88), field, seen.y), vec3(0.55, 0.7, 0.62) * (1.0 + seen.z * (crowns.x - 0.5)), wooded);
}

// What a ray sees in a cone `spread` wide, apart from clouds and the sun. `distance` is to the ground, or T_MAX.
// `unshadowed` is the share of the sun that objects leave the ground there.
vec3 outdoors(vec3 direction, float spread, float unshadowed, out float distance) {
    distance = distance_to_ground(frame.sky.altitude, dot(direction, frame.sky.up));
    vec4 air = whole_air(direction);
    if (distance == T_MAX) return air.rgb;

    vec3 position = distance * direction, up = up_at(position);
    float footprint = spread * distance * inversesqrt(max(-dot(direction, up), 1e-3));
    // Clouds take away from the sky's blue, and give back more as white.
    vec3 sun = clear_sunlight(position) * max(dot(up, frame.sky.sun), 0.0);
    vec3 received = sun / PI * mix(frame.sky.cloud_glow, 1.0, unshadowed * cloud_transmittance(position));
    received += clear_skylight(position) * (1.0 - 0.7 * frame.sky.overcast);
    return through_air(air, received * min(frame.sky.ground * land(frame.sky.eye + position.xz, footprint), 1.0));
}

#endif
