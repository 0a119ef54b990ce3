// How the sky's LUTs are parameterised, after Hillaire 2020, "A Scalable and Production Ready Sky and Atmosphere
// Rendering Technique". `mu` is the cosine of a direction's angle from straight up.
#ifndef AIR_TABLES_GLSL
#define AIR_TABLES_GLSL

#include "lib/planet.glsl"

// The angular radius of the sun, in radians.
const float SUN_RADIUS = 0.00467;

const vec2 TRANSMITTANCE_SIZE = vec2(256.0, 64.0);
// The size of the LUTs that are indexed by the sun's height and the altitude.
const vec2 BY_SUN_SIZE = vec2(64.0, 32.0);
const vec2 SKY_VIEW_SIZE = vec2(96.0, 108.0);
// The aerial perspective LUT has a slice of this size for each distance, and the slices lie side by side.
const vec2 AERIAL_SIZE = vec2(32.0, 48.0);
const float AERIAL_SLICES = 32.0;

// A LUT's parameters run from 0 to 1 between the centres of its outermost texels. This gives their texture coordinates.
vec2 lut_uv(vec2 parameters, vec2 size) { return (clamp(parameters, 0.0, 1.0) * (size - 1.0) + 0.5) / size; }

// The share of sunlight that reaches a point. The LUT follows Bruneton and Neyret 2008, "Precomputed Atmospheric
// Scattering": across it runs the distance to the top of the air, and down it the distance to the horizon.
vec3 sun_transmittance(sampler2D lut, float altitude, float mu) {
    altitude = clamp(altitude, 0.0, AIR_HEIGHT);
    float to_horizon = sqrt(excess_at(altitude));
    float horizon_to_top = sqrt(excess_at(AIR_HEIGHT));

    // The way to the top of the air is shortest straight up, and longest past the horizon.
    float to_top = intersect_shell(altitude, mu, AIR_HEIGHT).y;
    float shortest = AIR_HEIGHT - altitude;
    float longest = to_horizon + horizon_to_top;
    vec2 parameters = vec2((to_top - shortest) / (longest - shortest), to_horizon / horizon_to_top);

    float share_above_horizon = smoothstep(-SUN_RADIUS, SUN_RADIUS, mu - horizon_mu(altitude));
    return share_above_horizon * textureLod(lut, lut_uv(parameters, TRANSMITTANCE_SIZE), 0.0).rgb;
}

// Samples a LUT that is indexed by the sun's height and the altitude. The square roots put most of its texels near
// sunset and near the ground.
vec3 sample_by_sun_lut(sampler2D lut, float altitude, float mu) {
    float across = 0.5 + 0.5 * sign(mu) * sqrt(abs(mu));
    float down = sqrt(max(altitude, 0.0) / AIR_HEIGHT);
    return textureLod(lut, lut_uv(vec2(across, down), BY_SUN_SIZE), 0.0).rgb;
}

// The inverse of that mapping. It returns the altitude of a texel in x, and the sun's mu in y.
vec2 by_sun_lut_parameters(uvec2 texel) {
    vec2 parameters = vec2(texel) / (BY_SUN_SIZE - 1.0);
    float altitude = max(square(parameters.y) * AIR_HEIGHT, 1.0);
    float signed_root = 2.0 * parameters.x - 1.0;
    return vec2(altitude, signed_root * abs(signed_root));
}

#endif
