// The light of the sky and the sun, from the tables of set 0. Positions are relative to the camera.
#ifndef DAYLIGHT_GLSL
#define DAYLIGHT_GLSL

#include "lib/air_tables.glsl"
#include "lib/altitude.glsl"
#include "lib/light_maps.glsl"

// Irradiance on a surface that faces the sun, with no clouds.
vec3 clear_sunlight(vec3 position) {
    return frame.sky.sun_irradiance * sun_transmittance(transmittance, altitude_at(position), dot(up_at(position), frame.sky.sun));
}

// The mean radiance of the clear sky overhead.
vec3 clear_skylight(vec3 position) {
    return frame.sky.sun_irradiance * by_sun(skylight, altitude_at(position), dot(up_at(position), frame.sky.sun));
}

// The finest cascade that holds a point, and the point's place in it. Past the last, the index is their number.
vec3 cascade_at(vec3 position) {
    vec2 across = (position * frame.sky.light_axes).xy;
    vec3 found = vec3(0.0, 0.0, frame.sky.cascade_count);
    [[unroll]] for (int index = 2; index >= 0; index--) {
        vec2 at = (across + frame.sky.cascades[index].offset) * frame.sky.cascades[index].inverse_size;
        if (index < frame.sky.cascade_count && max(abs(at.x), abs(at.y)) < 0.495) found = vec3(at + 0.5, index);
    }
    return found;
}

// Front depth in km, mean extinction per km, optical depth, and an estimate of what lay beyond the march.
vec4 shadow_texel(vec3 position) {
    vec3 at = cascade_at(position);
    if (at.z >= frame.sky.cascade_count) return vec4(0.0);
    return textureLod(cloud_shadow, vec2((at.x + at.z) / frame.sky.cascade_count, at.y), 0.0);
}

// The optical depth of cloud between a point and the sun (Hillaire 2020, "Beer shadow maps").
float depth_to_sun(vec3 position) {
    vec4 texel = shadow_texel(position);
    float behind_front = texel.r - 1e-3 * (dot(position, frame.sky.light_axes[2]) + frame.sky.light_depth);
    return min(texel.b + texel.a, texel.g * max(behind_front, 0.0));
}

// Droplets scatter most light by only a few degrees, so far more gets through than the optical depth says.
float cloud_transmittance(vec3 position) {
    const float NOT_FORWARD = 0.15;
    return exp(-NOT_FORWARD * depth_to_sun(position));
}

vec3 sunlight(vec3 position) { return clear_sunlight(position) * cloud_transmittance(position); }

// A direction's place in the sky's tables: across, from the sun to its opposite; down, from the top of the air to the
// nadir, with the horizon in the middle. Each half keeps to its own `rows`, so that the horizon stays sharp.
vec2 sky_place(vec3 direction, float rows) {
    float mu = dot(direction, frame.sky.up), level = sqrt(max(1.0 - mu * mu, 1e-12));
    float past_horizon = angle_of(level, mu) - frame.sky.horizon;
    float from_middle = sqrt(saturate(past_horizon / (past_horizon < 0.0 ? -frame.sky.dome : PI - frame.sky.horizon)));
    float gap = 0.5 / (rows - 1.0), across = sqrt(saturate(0.5 - 0.5 * dot(direction, frame.sky.sunward) / level));
    return vec2(across, 0.5 + (past_horizon < 0.0 ? -1.0 : 1.0) * mix(gap, 0.5, from_middle));
}

vec3 sky_direction(vec2 place, float rows) {
    float gap = 0.5 / (rows - 1.0), from_middle = square((abs(place.y - 0.5) - gap) / (0.5 - gap));
    // The two middle rows stay just clear of the horizon, each on its own side.
    float polar = frame.sky.horizon + max(from_middle, 1e-4) * (place.y < 0.5 ? -frame.sky.dome : PI - frame.sky.horizon);
    float azimuth = 2.0 * asin(min(place.x, 1.0));
    vec3 level = cos(azimuth) * frame.sky.sunward + sin(azimuth) * cross(frame.sky.up, frame.sky.sunward);
    return cos(polar) * frame.sky.up + sin(polar) * level;
}

// The light that the air scatters into a ray, all the way to the ground or to space, and its mean transmittance.
vec4 whole_air(vec3 direction) {
    vec4 air = textureLod(sky_view, table_uv(sky_place(direction, SKY_VIEW_SIZE.y), SKY_VIEW_SIZE), 0.0);
    return vec4(air.rgb * frame.panorama_scale, air.a);
}

// The same, as far as `distance`.
vec4 aerial_perspective(vec3 direction, float distance) {
    vec2 span = span_in_air(frame.sky.altitude, dot(direction, frame.sky.up));
    float slice = sqrt(saturate((distance - span.x) / max(span.y - span.x, 1.0))) * (AERIAL_SLICES - 1.0);
    float first = min(floor(slice), AERIAL_SLICES - 2.0);
    vec2 uv = table_uv(sky_place(direction, AERIAL_SIZE.y), AERIAL_SIZE);
    vec4 near = textureLod(aerial, vec2((uv.x + first) / AERIAL_SLICES, uv.y), 0.0);
    vec4 far = textureLod(aerial, vec2((uv.x + first + 1.0) / AERIAL_SLICES, uv.y), 0.0);
    vec4 air = mix(near, far, (square(slice) - square(first)) / (2.0 * first + 1.0));
    return vec4(air.rgb * frame.panorama_scale, air.a);
}

// What is seen of `radiance` through some air.
vec3 through_air(vec4 air, vec3 radiance) { return air.rgb + pow(vec3(max(air.a, 1e-6)), frame.sky.reddening) * radiance; }

// The sun's radiance over its irradiance, averaged over a cone `spread` wide.
float sun_disc(vec3 direction, float spread) {
    float radius = length(vec2(SUN_RADIUS, 0.5 * spread)), edge = min(max(spread, 0.1 * radius), 0.9 * radius);
    float solid_angle = PI * (square(radius) + 0.2 * square(edge));
    return (1.0 - smoothstep(radius - edge, radius + edge, distance(direction, frame.sky.sun))) / solid_angle;
}

#endif
