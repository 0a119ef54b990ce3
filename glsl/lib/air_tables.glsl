// How the sky's tables are laid out, after Hillaire 2020, "A Scalable and Production Ready Sky and Atmosphere
// Rendering Technique". Each is addressed from 0 to 1 between the centres of its outermost texels.
#ifndef AIR_TABLES_GLSL
#define AIR_TABLES_GLSL

#include "lib/planet.glsl"

const float SUN_RADIUS = 0.00467;
const vec2 TRANSMITTANCE_SIZE = vec2(256.0, 64.0), BY_SUN_SIZE = vec2(64.0, 32.0), SKY_VIEW_SIZE = vec2(96.0, 108.0);
// Slices by distance lie side by side.
const vec2 AERIAL_SIZE = vec2(32.0, 48.0);
const float AERIAL_SLICES = 32.0;

vec2 table_uv(vec2 at, vec2 size) { return (clamp(at, 0.0, 1.0) * (size - 1.0) + 0.5) / size; }

// The share of sunlight that reaches a point. The table follows Bruneton and Neyret 2008, "Precomputed Atmospheric
// Scattering": across it runs the distance to the top of the air, and down it the distance to the horizon.
vec3 sun_transmittance(sampler2D table, float altitude, float mu) {
    altitude = clamp(altitude, 0.0, AIR_HEIGHT);
    float to_horizon = sqrt(excess_at(altitude)), beyond = sqrt(excess_at(AIR_HEIGHT)), least = AIR_HEIGHT - altitude;
    float across = (under_shell(altitude, mu, AIR_HEIGHT).y - least) / (to_horizon + beyond - least);
    float risen = smoothstep(-SUN_RADIUS, SUN_RADIUS, mu - horizon_mu(altitude));
    return risen * textureLod(table, table_uv(vec2(across, to_horizon / beyond), TRANSMITTANCE_SIZE), 0.0).rgb;
}

// Tables by the sun's height and the altitude have most of their texels near sunset and near the ground.
vec3 by_sun(sampler2D table, float altitude, float mu) {
    vec2 at = vec2(0.5 + 0.5 * sign(mu) * sqrt(abs(mu)), sqrt(max(altitude, 0.0) / AIR_HEIGHT));
    return textureLod(table, table_uv(at, BY_SUN_SIZE), 0.0).rgb;
}

// The altitude and the sun's mu at one of their texels.
vec2 by_sun_texel(uvec2 texel) {
    vec2 at = vec2(texel) / (BY_SUN_SIZE - 1.0);
    return vec2(max(square(at.y) * AIR_HEIGHT, 1.0), (2.0 * at.x - 1.0) * abs(2.0 * at.x - 1.0));
}

#endif
